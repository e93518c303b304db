//! The report of `performative retrain`.
