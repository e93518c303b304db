//! `performative retrain`, run as a user runs it.
