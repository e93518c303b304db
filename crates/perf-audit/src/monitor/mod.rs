//! The alarm on a live log.
