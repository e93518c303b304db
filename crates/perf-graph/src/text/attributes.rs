//! The attributes that change what a graph means.

use std::borrow::Cow;

use super::Fault;
use super::tokens::{Tokens, Word};
use crate::{Arrow, Error};

/// `key` or `key=value`, from a list in square brackets.
pub(super) struct Attribute<'t> {
    pub key: Word<'t>,
    pub value: Option<Cow<'t, str>>,
}

/// What an attribute says of a node.
pub(super) enum Tag {
    Hidden(bool),
    Adjusted,
    /// Nothing, but it looks like this tag, which would.
    Resembles(&'static str),
    Other,
}

/// Takes any bracketed lists that come next.
pub(super) fn lists<'t>(tokens: &mut Tokens<'t>) -> Result<Vec<Attribute<'t>>, Fault> {
    let mut attributes = Vec::new();
    while tokens.take('[') {
        while !tokens.take(']') {
            let key = tokens
                .word()?
                .ok_or_else(|| tokens.expected("an attribute or `]`"))?;
            attributes.push(Attribute {
                key,
                value: tokens.assignment()?,
            });
            tokens.take(',');
        }
    }
    Ok(attributes)
}

impl Attribute<'_> {
    pub fn tag(&self, dot: bool) -> Result<Tag, Fault> {
        let key = &*self.key.text;
        // DOT files have attributes of their own, so there `u=3` is no abbreviation.
        let short = |letter: &str| key == letter && !(dot && self.value.is_some());
        Ok(
            if self.is("latent") || self.is("unobserved") || short("l") || short("u") {
                Tag::Hidden(self.flag()?)
            } else if self.is("observed") {
                Tag::Hidden(!self.flag()?)
            } else if (self.is("selected") || short("s")) && self.flag()? {
                return Err(Error::SelectionNode { tag: key.into() }.at(self.key.offset));
            } else if (self.is("adjusted") || short("a")) && self.flag().unwrap_or(false) {
                Tag::Adjusted
            } else {
                self.lookalike().map_or(Tag::Other, Tag::Resembles)
            },
        )
    }

    fn lookalike(&self) -> Option<&'static str> {
        if matches!(&*self.key.text, "L" | "U") {
            return Some("latent");
        }
        if !(5..=32).contains(&self.key.text.len()) || self.is("label") || self.is("selected") {
            return None;
        }
        let key = self.key.text.to_lowercase();
        let near = |tag: &str, edits| {
            key.len().abs_diff(tag.len()) <= edits && strsim::osa_distance(&key, tag) <= edits
        };
        let has = |parts: &[&str]| parts.iter().any(|part| key.contains(part));
        if self.value.is_some() && near("observed", 2) {
            Some("observed")
        } else if near("unobserved", 2) || has(&["unobs"]) {
            Some("unobserved")
        } else if near("latent", 2) || has(&["latent", "hidden", "unmeasured"]) {
            Some("latent")
        } else if near("selected", 2) || has(&["select"]) {
            Some("selected")
        } else {
            None
        }
    }

    fn is(&self, key: &str) -> bool {
        self.key.text.eq_ignore_ascii_case(key)
    }

    fn lowercase_value(&self) -> String {
        self.value
            .as_deref()
            .unwrap_or_default()
            .trim()
            .to_lowercase()
    }

    fn flag(&self) -> Result<bool, Fault> {
        match &*self.lowercase_value() {
            _ if self.value.is_none() => Ok(true),
            "yes" | "true" | "1" => Ok(true),
            "no" | "false" | "0" => Ok(false),
            _ => Err(self.invalid("yes, no, true, false, 1 or 0")),
        }
    }

    fn invalid(&self, valid: &'static str) -> Fault {
        let (key, value) = (
            self.key.text.to_string(),
            self.value.as_deref().unwrap_or_default().into(),
        );
        Error::AttributeValue { key, value, valid }.at(self.key.offset)
    }
}

/// The attributes that decide which arrowheads Graphviz draws on an edge.
#[derive(Clone, Copy, Default)]
pub(super) struct EdgeStyle {
    /// Whether `dir` asks for a mark at the (left, right) end.
    ends: Option<(bool, bool)>,
    left: Mark,
    right: Mark,
    pub invisible: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Mark {
    #[default]
    Head,
    Nothing,
    /// An end of unknown direction, as programs that learn graphs draw it.
    Circle,
}

impl EdgeStyle {
    pub fn apply(&mut self, attribute: &Attribute<'_>) -> Result<(), Fault> {
        let mark = || match &*attribute.lowercase_value() {
            "none" => Mark::Nothing,
            "odot" => Mark::Circle,
            _ => Mark::Head,
        };
        if attribute.is("dir") {
            self.ends = match &*attribute.lowercase_value() {
                "forward" | "" => None,
                "back" => Some((true, false)),
                "both" => Some((true, true)),
                "none" => Some((false, false)),
                _ => return Err(attribute.invalid("forward, back or both")),
            };
        } else if attribute.is("arrowhead") {
            self.right = mark();
        } else if attribute.is("arrowtail") {
            self.left = mark();
        } else if attribute.is("style") {
            self.invisible = attribute.lowercase_value().contains("invis");
        }
        Ok(())
    }

    /// The edge that `written` makes in this style.
    pub fn resolve(&self, written: Arrow) -> Result<Arrow, Error> {
        let own = (written != Arrow::Forward, written != Arrow::Backward);
        let (left, right) = self.ends.unwrap_or(own);
        if written != Arrow::Forward && (left, right) != own {
            let found = "a `dir` that contradicts its arrow".into();
            return Err(Error::Syntax {
                expected: "`->` on an edge with a `dir`",
                found,
            });
        }
        let drawn = |asked, mark| if asked { mark } else { Mark::Nothing };
        let (written, kind) = match (drawn(left, self.left), drawn(right, self.right)) {
            (Mark::Nothing, Mark::Head) => return Ok(Arrow::Forward),
            (Mark::Head, Mark::Nothing) => return Ok(Arrow::Backward),
            (Mark::Head, Mark::Head) => return Ok(Arrow::Bidirected),
            (_, Mark::Circle) => ("arrowhead=odot", "a partly oriented"),
            (Mark::Circle, _) => ("arrowtail=odot", "a partly oriented"),
            _ if right => ("arrowhead=none", "an undirected"),
            _ if left => ("arrowtail=none", "an undirected"),
            _ => ("dir=none", "an undirected"),
        };
        Err(Error::UnsupportedEdge {
            written: written.into(),
            kind,
        })
    }
}
