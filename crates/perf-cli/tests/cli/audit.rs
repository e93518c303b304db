//! `performative audit`, run as a user runs it.
