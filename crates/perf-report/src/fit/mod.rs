//! The report of `performative fit`.
