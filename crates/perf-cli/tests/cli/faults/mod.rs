//! Damaged input and failed writes, on every command: a clear error, and nothing lost.

mod reading;
#[cfg(target_os = "linux")]
mod writing;
