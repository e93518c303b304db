//! Special functions and vector kernels for the performative crates.
