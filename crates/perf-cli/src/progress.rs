//! A progress bar for long runs, shown only on a terminal.

use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// A run that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);

/// Progress through the input, on standard error. Clones share one bar, which is erased when the
/// last is dropped: do that before printing the report.
#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    started: Instant,
}

impl Progress {
    pub fn start() -> Self {
        Self {
            bar: ProgressBar::hidden().with_finish(ProgressFinish::AndClear),
            started: Instant::now(),
        }
    }

    /// Records that `done` bytes have been read, out of `total` if that is known.
    pub fn set(&self, done: u64, total: Option<u64>) {
        if let Some(total) = total {
            self.bar.set_length(total);
        }
        self.bar.set_position(done);
        if self.started.elapsed() >= PATIENCE && self.bar.is_hidden() && stderr().is_terminal() {
            let template = match total {
                Some(_) => "Reading {bar:40} {percent}% of {decimal_total_bytes}, {eta} left",
                None => "Reading {spinner} {decimal_bytes}",
            };
            let style = ProgressStyle::with_template(template);
            self.bar
                .set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}
