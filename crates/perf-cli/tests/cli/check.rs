//! `performative check`, run as a user runs it.
