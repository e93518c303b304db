//! The anytime-valid alarm.
