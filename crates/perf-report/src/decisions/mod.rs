//! The decisions section of an audit.
