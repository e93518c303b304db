//! An audit of one partition of a log, which travels as bytes and merges with others.

use perf_scoring::estimate::Summary;
use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::ledger::Ledger;
use super::{Audit, Error, Findings, Options, Which};
use crate::decisions::{self, Collector};
use crate::log::{self, Kind, Log, Shape};
use crate::table::Input;

/// What the bytes start with, followed by one byte of version.
const MAGIC: &[u8] = b"performative partial audit ";
const VERSION: u8 = 1;

/// All that an audit needs to know of some rows.
///
/// Partitions merged in order give the findings of [`audit`](super::audit) on all of them, but for
/// rounding. Labels are matched by their text, so a partition may be empty, or lack some actions,
/// groups or events, and a cluster may span partitions.
///
/// ```
/// use perf_audit::audit::{Options, PartialAudit, partial_audit};
/// use perf_audit::{log, table::Input};
///
/// let log = log::Options {
///     action: "arm".into(),
///     outcome: vec!["died".into()],
///     forecast: Some("risk".into()),
///     ..log::Options::default()
/// };
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("part.csv");
/// let mut sent = Vec::new();
/// for rows in ["wait,1,0.5\ntreat,0,0.25", "treat,1,0.25\nwait,1,0.5"] {
///     std::fs::write(&path, format!("arm,died,risk\n{rows}\n"))?;
///     sent.push(partial_audit(&Input::files([&path]), &log, &Default::default())?.to_bytes()?);
/// }
/// let whole = PartialAudit::from_bytes(&sent[0])?.merge(PartialAudit::from_bytes(&sent[1])?)?;
/// // The cells' terms are 0.5 · 0.5 and −0.25 · 0.75.
/// assert_eq!(whole.finish(&Options::default())?.unbinned.estimate, 0.03125);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartialAudit {
    terms: Terms,
    ledger: Ledger,
    summary: Summary,
    decisions: Collector,
    weights: [f64; 2],
    covers_every_action: bool,
}

/// Reads one partition. The checks that need the whole log wait for [`PartialAudit::finish`].
pub fn partial_audit(
    input: &Input,
    columns: &log::Options,
    utility: &decisions::Options,
) -> Result<PartialAudit, Error> {
    if columns.kind.is_real_law() {
        return Err(Error::NotMergeable(columns.kind));
    }
    let log = Log::open_keeping_blank_propensities(input, columns)?;
    let options = Options {
        log: columns.clone(),
        decisions: utility.clone(),
        ..Options::default()
    };
    let mut audit = Audit::new(&options, log.shape(), Which::Forecast)?;
    let piece = log.read_piece(|rows| audit.observe(rows))?;
    let Evidence::Sums(summary) = audit.evidence else {
        return Err(Error::NotMergeable(columns.kind));
    };
    Ok(PartialAudit {
        terms: Terms::new(columns, log.shape()),
        ledger: Ledger::new(piece, input.paths()),
        summary,
        decisions: audit.decisions,
        weights: audit.weights,
        covers_every_action: audit.covers_every_action,
    })
}

impl PartialAudit {
    /// The rows that were read.
    pub fn rows(&self) -> u64 {
        self.ledger.read
    }

    /// These rows followed by those of `later`, which must have been read with the same options.
    pub fn merge(mut self, later: Self) -> Result<Self, Error> {
        if let Some(option) = self.terms.difference(&later.terms) {
            return Err(Error::Unlike(option));
        }
        if !self.decisions.has_utility_of(&later.decisions) {
            return Err(Error::Unlike("value or cost"));
        }
        let ids = self.ledger.merge(later.ledger)?;
        self.summary.merge(later.summary, &ids.relabel())?;
        self.decisions.merge(&later.decisions, &ids.relabel())?;
        self.weights = [0, 1].map(|sum| self.weights[sum] + later.weights[sum]);
        self.covers_every_action |= later.covers_every_action;
        Ok(self)
    }

    /// The findings. The `log` and `decisions` of `options` are not read, since the partitions
    /// have their own.
    pub fn finish(self, options: &Options) -> Result<Findings, Error> {
        let options = Options {
            log: self.terms.columns(),
            decisions: decisions::Options::default(),
            ..options.clone()
        };
        let audit = Audit {
            evidence: Evidence::Sums(self.summary),
            decisions: self.decisions,
            weights: self.weights,
            covers_every_action: self.covers_every_action,
            ..Audit::new(&options, &self.terms.shape(), Which::Forecast)?
        };
        let files = self.ledger.files.clone();
        audit.conclude(self.ledger.close(&options.log, self.terms.classes)?, files)
    }

    /// CBOR, between a versioned heading and a checksum.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = [MAGIC, &[VERSION]].concat();
        ciborium::into_writer(self, &mut bytes).map_err(unreadable)?;
        bytes.extend(checksum(&bytes));
        Ok(bytes)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        match bytes.strip_prefix(MAGIC).and_then(<[u8]>::first) {
            Some(&VERSION) => {}
            Some(other) => {
                return Err(unreadable(format!(
                    "its format has version {other}, and this release reads {VERSION}; \
                     use one release on every machine"
                )));
            }
            None => return Err(unreadable("it does not start as one does")),
        }
        let body = (bytes.split_last_chunk())
            .filter(|(content, sum)| checksum(content) == **sum)
            .and_then(|(content, _)| content.get(MAGIC.len() + 1..))
            .ok_or_else(|| unreadable("it is damaged or cut short"))?;
        ciborium::from_reader(body).map_err(unreadable)
    }
}

fn checksum(bytes: &[u8]) -> [u8; 16] {
    twox_hash::XxHash3_128::oneshot(bytes).to_le_bytes()
}

fn unreadable(reason: impl ToString) -> Error {
    Error::Unreadable(reason.to_string())
}

/// Makes the options that partitions must share from a list of fields of [`log::Options`].
macro_rules! terms {
    ($($field:ident: $kind:ty,)*) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        struct Terms {
            $($field: $kind,)*
            classes: Vec<String>,
        }

        impl Terms {
            fn new(columns: &log::Options, shape: &Shape) -> Self {
                Self { $($field: columns.$field.clone(),)* classes: shape.classes.clone() }
            }

            fn columns(&self) -> log::Options {
                log::Options { $($field: self.$field.clone(),)* ..log::Options::default() }
            }

            fn difference(&self, other: &Self) -> Option<&'static str> {
                $(if self.$field != other.$field {
                    return Some(stringify!($field));
                })*
                (self.classes != other.classes).then_some("the order or the names of the classes")
            }
        }
    };
}

terms! {
    action: String,
    outcome: Vec<String>,
    kind: Kind,
    forecast: Option<String>,
    event: Vec<String>,
    missing: Vec<String>,
    by: Vec<String>,
    count: Option<String>,
    weight: Option<String>,
    cluster: Option<String>,
    propensity: Option<String>,
    version_column: Option<String>,
    exact_labels: bool,
}

impl Terms {
    fn shape(&self) -> Shape {
        Shape {
            kind: self.kind,
            dimensions: 1,
            width: self.classes.len().max(1),
            classes: self.classes.clone(),
            ..Shape::default()
        }
    }
}
