//! A progress bar for long runs, shown only on a terminal.

use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use perf_report::format::plural;

/// A run that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const STEPS: u64 = 1_000;

/// Progress through the input, on standard error. Dropping it erases the bar.
pub struct Progress {
    bar: ProgressBar,
    started: Instant,
}

impl Progress {
    /// `None` unless standard error is a terminal.
    pub fn on_terminal() -> Option<Self> {
        let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden());
        stderr().is_terminal().then(|| Self {
            bar: bar.with_finish(ProgressFinish::AndClear),
            started: Instant::now(),
        })
    }

    /// Shows that `rows` have been read, which are `share` of the input if its size is known.
    /// A `finished` read leaves the screen clear for the report, or for another read's bar.
    pub fn show(&self, rows: u64, share: Option<f64>, finished: bool) {
        if finished {
            self.bar.finish_and_clear();
            return;
        }
        if self.started.elapsed() < PATIENCE {
            return;
        }
        if self.bar.is_hidden() || self.bar.is_finished() {
            let template = match share {
                Some(_) => "Reading {bar:30} {percent}%, {msg}",
                None => "Reading {msg}",
            };
            if let Ok(style) = ProgressStyle::with_template(template) {
                self.bar.set_style(style);
            }
            self.bar.reset();
        }
        let steps = share.unwrap_or_default() * STEPS as f64;
        self.bar.set_position(steps as u64);
        self.bar.set_message(plural(rows, "row"));
        // Only once: a new target would not know of the line that the old one has to erase.
        if self.bar.is_hidden() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}
