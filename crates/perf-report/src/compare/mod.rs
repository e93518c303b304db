//! The report of `performative compare`.
