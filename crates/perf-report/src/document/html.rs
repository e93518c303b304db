//! A document as HTML that needs no script and no network.

use askama::Template;

use super::{Block, Document, Medium, Tone};
use crate::keywords::unguarded;

#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    document: &'a Document,
    blocks: Vec<&'a Block>,
    whole_page: bool,
}

impl Document {
    /// The report as one self-contained, printable page.
    pub fn to_html(&self) -> String {
        self.html(true)
    }

    /// The report as one element for a notebook or another page. Its styles reach nothing else.
    pub fn to_html_fragment(&self) -> String {
        self.html(false)
    }

    fn html(&self, whole_page: bool) -> String {
        let report = Report {
            document: self,
            blocks: self.blocks_in(Medium::Page),
            whole_page,
        };
        unguarded(&report.to_string())
    }
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Self::Pass => "pf-pass",
            Self::Fail => "pf-fail",
            Self::Unsure => "pf-unsure",
            Self::Neutral => "pf-neutral",
        }
    }

    /// Tells the tones apart without colour, as on paper.
    fn sign(self) -> char {
        match self {
            Self::Pass => '✓',
            Self::Fail => '✕',
            Self::Unsure => '?',
            Self::Neutral => 'i',
        }
    }
}
