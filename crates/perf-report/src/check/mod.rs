//! The report of `performative check`.
