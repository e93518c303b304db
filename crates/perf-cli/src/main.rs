//! The `performative` command.

fn main() {}
