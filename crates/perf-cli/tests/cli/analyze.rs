//! `performative analyze`, run as a user runs it.
