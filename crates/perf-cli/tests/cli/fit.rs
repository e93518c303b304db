//! `performative fit`, run as a user runs it.
