//! The report of `performative audit`.
