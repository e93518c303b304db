//! The `performative` command, tested through its binary.

mod analyze;
mod audit;
mod blanks;
mod check;
mod compare;
mod demo;
mod docs;
mod faults;
mod fit;
mod logs;
mod misleading;
mod monitor;
mod retrain;
mod streams;
mod support;
