//! `performative compare`, run as a user runs it.
