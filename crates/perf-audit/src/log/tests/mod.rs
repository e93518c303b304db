//! Tables and logs, as people really save them.

mod arrow;
mod csv;
mod layouts;
mod numbers;
mod outcomes;
mod rows;
mod support;
mod write;
