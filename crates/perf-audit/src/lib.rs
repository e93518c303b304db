//! Tables in, findings out: the analyses behind the performative command.
//!
//! Each command is a module that takes plain options and returns findings that serialise.
//! They all read through [`table`], which turns files and Arrow batches into typed columns, and
//! most through [`log`], which turns those columns into valid rows and counts the rest.

pub mod analyze;
pub mod audit;
pub mod check;
pub mod compare;
pub mod decisions;
pub mod demo;
pub mod fit;
pub mod log;
pub mod model_file;
pub mod monitor;
pub mod retrain;
pub mod table;

pub mod atomic;
mod codes;
pub mod json;
mod suggest;
mod text_file;
mod vector_laws;
