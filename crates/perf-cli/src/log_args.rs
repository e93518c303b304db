//! The options that say how to read a log, shared by the commands that take one.
