//! Whether an objective rewards honesty.
