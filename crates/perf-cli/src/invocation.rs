//! The command line, as a reader would type it again.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fmt;

pub const PROGRAM: &str = "performative";

/// Displays as a line for a POSIX shell, without the folder that the program was run from.
#[derive(Debug)]
pub struct Invocation(String);

impl Invocation {
    pub fn new(args: &[OsString]) -> Self {
        let mut line = PROGRAM.to_owned();
        for arg in args.iter().skip(1).map(|arg| arg.to_string_lossy()) {
            line.push(' ');
            // Quoting fails only on a NUL, which no shell can pass.
            line += &shlex::try_quote(&arg).unwrap_or(Cow::Borrowed(&arg));
        }
        Self(line)
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_the_same_arguments() {
        let args = [
            "/opt/bin/pf",
            "audit",
            "Ann's log.csv",
            "f_{action}",
            "$HOME; *",
            "",
        ];
        let line = Invocation::new(&args.map(OsString::from)).to_string();
        assert!(
            line.starts_with("performative audit ") && line.contains("'$HOME; *'"),
            "{line}"
        );
        assert_eq!(shlex::split(&line).unwrap()[1..], args[1..]);
    }
}
