//! Tables in, findings out: the analyses behind the performative command.

pub mod analyze;
pub mod check;
pub mod fit;
pub mod log;
pub mod monitor;
pub mod retrain;
pub mod table;
