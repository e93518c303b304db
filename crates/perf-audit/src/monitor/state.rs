//! All that the monitor remembers, and the file that it is kept in.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use perf_scoring::monitor::Monitor;
use serde::{Deserialize, Serialize};

use super::repeats::Fed;
use super::{DEFAULT_ALPHA, Error, Options, Point};
use crate::atomic::Draft;
use crate::log;
use crate::table::{Place, same_text};

const FORMAT: &str = "performative monitor";
pub(super) const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct State {
    format: String,
    version: u32,
    pub settings: Settings,
    /// The labels behind the monitor's ids. An action has one, and a group one for each column.
    pub actions: Vec<Vec<String>>,
    pub groups: Vec<Vec<String>>,
    pub files: Vec<Fed>,
    pub left_out: u64,
    pub alarm_place: Option<Place>,
    pub history: Vec<Point>,
    pub monitor: Monitor,
}

/// The options that say what question is asked, which may not change between runs.
#[derive(Serialize, Deserialize)]
pub(super) struct Settings {
    action: String,
    outcome: Vec<String>,
    event: Vec<String>,
    pub by: Vec<String>,
}

impl Settings {
    fn of(options: &log::Options) -> Self {
        let trimmed = |names: &[String]| names.iter().map(|name| name.trim().to_owned()).collect();
        let mut event = log::outcome_codes(&options.event);
        event.sort_unstable();
        event.dedup();
        Self {
            action: options.action.trim().to_owned(),
            outcome: trimmed(&options.outcome),
            event,
            by: trimmed(&options.by),
        }
    }
}

impl State {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let alpha = options.alpha.unwrap_or(DEFAULT_ALPHA);
        let monitor = if options.log.count.is_some() {
            Monitor::for_counts(alpha)
        } else {
            Monitor::new(alpha)
        }?;
        Ok(Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            settings: Settings::of(&options.log),
            actions: Vec::new(),
            groups: Vec::new(),
            files: Vec::new(),
            left_out: 0,
            alarm_place: None,
            history: Vec::new(),
            monitor,
        })
    }

    /// The state in `text`, if it was started with the same `options`.
    pub fn restore(path: &Path, text: &[u8], options: &Options) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Heading {
            format: String,
            version: u32,
        }

        let file = path.display().to_string();
        let damaged = |cause: &dyn ToString| Error::NotAState {
            file: file.clone(),
            cause: cause.to_string(),
        };
        let heading: Heading = serde_json::from_slice(text).map_err(|cause| damaged(&cause))?;
        if heading.format != FORMAT {
            return Err(damaged(&"it names another format"));
        }
        if heading.version != VERSION {
            return Err(Error::Version {
                file,
                found: heading.version,
            });
        }
        let state: Self = serde_json::from_slice(text).map_err(|cause| damaged(&cause))?;
        if !state.has_every_label() {
            return Err(damaged(&"a cell has no label"));
        }
        match state.difference(options) {
            Some([started, given]) => Err(Error::Changed {
                file,
                started,
                given,
            }),
            None => Ok(state),
        }
    }

    fn has_every_label(&self) -> bool {
        let is_among = |id: Option<u32>, labels: &[Vec<String>]| {
            id.is_none_or(|id| (id as usize) < labels.len())
        };
        (self
            .monitor
            .cells()
            .chain(self.monitor.alarm().map(|alarm| alarm.evidence)))
        .all(|evidence| {
            is_among(evidence.cell.action, &self.actions)
                && is_among(evidence.cell.group, &self.groups)
        })
    }

    /// The first option that differs, as it was and as it is.
    fn difference(&self, options: &Options) -> Option<[String; 2]> {
        let (started, given) = (&self.settings, Settings::of(&options.log));
        let show = |option: &str, values: &[String]| match values {
            [] => format!("no {option}"),
            _ => format!("{option} {}", values.join(",")),
        };
        let columns = [
            (
                "--action",
                std::slice::from_ref(&started.action),
                std::slice::from_ref(&given.action),
            ),
            ("--outcome", &started.outcome, &given.outcome),
            ("--by", &started.by, &given.by),
        ];
        let columns = columns
            .into_iter()
            .map(|(option, was, is)| [show(option, was), show(option, is)]);
        let alpha = self.monitor.alpha();
        let others = [
            [&started.event, &given.event].map(|event| show("--event", event)),
            [alpha, options.alpha.unwrap_or(alpha)].map(|alpha| format!("--alpha {alpha}")),
            [self.monitor.is_for_counts(), options.log.count.is_some()]
                .map(|has| if has { "--count" } else { "no --count" }.to_owned()),
        ];
        columns
            .filter(|[was, is]| !same_text(was, is))
            .chain(others)
            .find(|[was, is]| was != is)
    }

    /// Drafts the file, unless it no longer holds the `earlier` text that this state came from.
    pub fn draft(&self, path: &Path, earlier: Option<&[u8]>) -> Result<Replacement, Error> {
        let file = path.display().to_string();
        // The file is replaced, so the lock is on its folder. Where folders take no lock, the
        // comparison still catches all but simultaneous runs.
        let absolute = fs::canonicalize(path).or_else(|_| std::path::absolute(path));
        let lock = absolute
            .ok()
            .and_then(|path| File::open(path.parent()?).ok())
            .filter(|folder| folder.lock().is_ok());
        if read(path)?.as_deref() != earlier {
            return Err(Error::Raced { file });
        }
        let write = |out: &mut dyn io::Write| {
            serde_json::to_writer(&mut *out, self)?;
            writeln!(out)
        };
        match Draft::write(path, write) {
            Ok((draft, ())) => Ok(Replacement { file, draft, lock }),
            Err(cause) => Err(Error::WriteState { file, cause }),
        }
    }
}

/// The next state file, and the lock that keeps the present one as it is meanwhile.
#[derive(Debug)]
pub(super) struct Replacement {
    file: String,
    draft: Draft,
    lock: Option<File>,
}

impl Replacement {
    pub fn commit(self) -> Result<(), Error> {
        let Self { file, draft, lock } = self;
        let committed = draft.commit();
        drop(lock);
        committed.map_err(|cause| Error::WriteState { file, cause })
    }
}

/// The text of a state file, if there is one.
pub(super) fn read(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    let text = fs::metadata(path).and_then(|file| match file.is_file() {
        true => read_if_json(path),
        false => Err(io::Error::other("it is not a regular file")),
    });
    match text {
        Ok(text) => Ok(Some(text)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::ReadState {
            file: path.display().to_string(),
            cause,
        }),
    }
}

/// Only the start of what is no JSON object, since a log named by mistake may not fit in memory.
fn read_if_json(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut text) = (File::open(path)?, Vec::new());
    (&mut file).take(4096).read_to_end(&mut text)?;
    if text.trim_ascii_start().starts_with(b"{") {
        file.read_to_end(&mut text)?;
    }
    Ok(text)
}
