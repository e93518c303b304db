//! The report of `performative demo`.
