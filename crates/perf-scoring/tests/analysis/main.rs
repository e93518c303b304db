//! The objectives, and the analyzer against brute force and against itself.

mod advice;
mod exact;
mod marginal;
mod objectives;
mod problems;
mod search;
