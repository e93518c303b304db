//! `performative monitor`, run as a user runs it.
