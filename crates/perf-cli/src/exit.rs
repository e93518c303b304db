//! Exit codes, and the option that turns a verdict into one.

use perf_report::Tone;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Exit {
    Ran = 0,
    Failed = 1,
    BadInput = 2,
    Inconclusive = 3,
}

// Flattened into the commands that reach a verdict.
#[derive(clap::Args, Debug)]
pub struct Gate {
    /// Exit with 1 on a fail and 3 when inconclusive, to stop a pipeline
    #[arg(long, help_heading = "Output")]
    gate: bool,
}

impl Gate {
    /// The exit code of a run that reached `verdict`.
    pub fn exit(&self, verdict: Tone) -> Exit {
        match verdict {
            Tone::Fail if self.gate => Exit::Failed,
            Tone::Unsure if self.gate => Exit::Inconclusive,
            _ => Exit::Ran,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_gate_turns_a_verdict_into_a_code() {
        let codes =
            |gate| [Tone::Pass, Tone::Fail, Tone::Unsure].map(|v| Gate { gate }.exit(v) as u8);
        assert_eq!(codes(true), [0, 1, 3]);
        assert_eq!(codes(false), [0, 0, 0]);
    }
}
