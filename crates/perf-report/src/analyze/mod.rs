//! The report of `performative analyze`.
