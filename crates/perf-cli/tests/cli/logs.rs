//! Logs as people really save them, read through the command.
