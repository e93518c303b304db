//! The statements of graph text.
//!
//! ```text
//! file       = [ [strict] type [name] { ] statement… [ } ]
//! statement  = name = value  |  (graph | node | edge) attributes  |  term (arrow term)… [attributes]
//! term       = name (, name)…  |  [subgraph [name]] { statement… }
//! ```
//!
//! Only groups recurse, to a fixed depth. A chain of any length is a loop.

use std::ops::Range;

use foldhash::HashMap;

use super::attributes::{self, Attribute, EdgeStyle, Tag};
use super::tokens::{Tokens, Word};
use super::{Fault, MAX_NESTING, Parsed, Place, Warning};
use crate::graph::as_set;
use crate::{Arrow, Error, GraphBuilder, Node};

const MAX_WARNINGS: usize = 20;
const TYPES: [&str; 6] = ["dag", "digraph", "graph", "mag", "pag", "pdag"];
pub(super) const KEYWORDS: [&str; 4] = ["graph", "node", "edge", "subgraph"];

pub(super) fn read(text: &str) -> Result<Parsed, Fault> {
    let mut reader = Reader {
        tokens: Tokens::new(text),
        builder: GraphBuilder::new(),
        mentions: Vec::new(),
        links: Vec::new(),
        edge_offsets: Vec::new(),
        subgraphs: HashMap::default(),
        adjusted: Vec::new(),
        warnings: Vec::new(),
        warning_count: 0,
    };
    reader.file()?;
    let Reader {
        builder,
        edge_offsets,
        adjusted,
        mut warnings,
        warning_count,
        ..
    } = reader;
    let graph =
        (builder.finish()).map_err(|cycle| cycle.error.at(edge_offsets[cycle.closed_by]))?;
    if let Some((_, message)) = warnings.get_mut(MAX_WARNINGS) {
        *message = format!(
            "warnings not shown from here on: {}",
            warning_count - MAX_WARNINGS
        );
    }
    let place = |(offset, message)| Warning {
        place: Place::find(text, offset),
        message,
    };
    let warnings = warnings.into_iter().map(place).collect();
    Ok(Parsed {
        graph,
        adjusted: as_set(&adjusted),
        warnings,
    })
}

struct Reader<'t> {
    tokens: Tokens<'t>,
    builder: GraphBuilder,
    /// The nodes named in the open statements. A term is a range of it.
    mentions: Vec<Node>,
    /// The arrows of the open chains, which wait for the attributes at a chain's end.
    links: Vec<Link>,
    /// Where each directed edge was written, to place a cycle.
    edge_offsets: Vec<usize>,
    /// Named subgraphs can be opened again, and then go on with their defaults.
    subgraphs: HashMap<String, Scope>,
    adjusted: Vec<Node>,
    warnings: Vec<(usize, String)>,
    warning_count: usize,
}

/// An arrow and the term after it, which ends at this index of the mentions.
struct Link {
    arrow: Arrow,
    offset: usize,
    end: usize,
}

/// What `node [...]` and `edge [...]` have set for the rest of a group.
#[derive(Clone, Copy, Default)]
struct Scope {
    depth: usize,
    hidden: bool,
    edge: EdgeStyle,
}

#[derive(PartialEq)]
enum Term {
    Names,
    Group,
    /// A subgraph that was opened before, and so has more nodes than are written here.
    Reopened,
}

impl<'t> Reader<'t> {
    fn file(&mut self) -> Result<(), Fault> {
        let start = self.tokens;
        let wrapped = self.header()?;
        self.statements(&mut Scope::default())?;
        if wrapped && !self.tokens.take('}') {
            return Err(self.tokens.expected("a node, an edge or the closing `}`"));
        }
        if !self.tokens.is_done() {
            let expected = if wrapped {
                "nothing after the closing `}`"
            } else {
                "a node or an edge"
            };
            return Err(self.tokens.expected(expected));
        }
        if !wrapped && !self.builder.has_edges() {
            return Err(start.expected("a graph, such as `dag { a -> b }` or `digraph { a -> b }`"));
        }
        Ok(())
    }

    /// Takes the words up to and with the first brace, if the text has such a wrapper.
    fn header(&mut self) -> Result<bool, Fault> {
        let is = |word: &Word<'_>, name: &str| !word.quoted && word.text.eq_ignore_ascii_case(name);
        let mut ahead = self.tokens;
        let Some(mut kind) = ahead.word()? else {
            return Ok(false);
        };
        ahead.dot = is(&kind, "digraph") || is(&kind, "strict");
        if is(&kind, "strict") {
            kind = ahead.word()?.ok_or_else(|| ahead.expected("`digraph`"))?;
        }
        ahead.word()?;
        if !ahead.take('{') {
            return if ahead.dot {
                Err(ahead.expected("`{`"))
            } else {
                Ok(false)
            };
        }
        if !TYPES.iter().any(|name| is(&kind, name)) {
            return Err(self
                .tokens
                .expected("`dag` or `digraph` before the first `{`"));
        }
        if is(&kind, "mag") || is(&kind, "pag") {
            let stands_for_many = "stands for many causal graphs, but its edges are read as one's";
            self.warn(kind.offset, |_| {
                format!("a `{}` {stands_for_many}", kind.text)
            });
        }
        self.tokens = ahead;
        Ok(true)
    }

    /// Reads statements up to the first token that cannot start one.
    fn statements(&mut self, scope: &mut Scope) -> Result<(), Fault> {
        loop {
            let word = self.tokens.word()?;
            match &word {
                None if !self.tokens.sees('{') => return Ok(()),
                Some(_) if self.tokens.sees('=') => drop(self.tokens.assignment()?),
                Some(word) if self.tokens.sees('[') && self.keyword(word).is_some() => {
                    self.defaults(word, scope)?
                }
                _ => self.chain(word, scope)?,
            }
            if scope.depth == 0 {
                self.mentions.clear();
            }
            if self.tokens.dot {
                self.tokens.take(',');
            }
        }
    }

    fn keyword(&self, word: &Word<'_>) -> Option<&'static str> {
        let same = |keyword: &&str| {
            word.text == *keyword || (self.tokens.dot && word.text.eq_ignore_ascii_case(keyword))
        };
        KEYWORDS.into_iter().find(same).filter(|_| !word.quoted)
    }

    fn defaults(&mut self, word: &Word<'_>, scope: &mut Scope) -> Result<(), Fault> {
        for attribute in attributes::lists(&mut self.tokens)? {
            match self.keyword(word) {
                Some("edge") => self.style_edge(&mut scope.edge, &attribute)?,
                Some("node") => {
                    scope.hidden = self.tag_nodes(0..0, &attribute)?.unwrap_or(scope.hidden)
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads terms joined by arrows, or a single term, with the attributes that follow.
    fn chain(&mut self, first: Option<Word<'t>>, scope: &Scope) -> Result<(), Fault> {
        let (start, first_link) = (self.mentions.len(), self.links.len());
        let mut term = self.term(first, scope)?;
        let mut left = start..self.mentions.len();
        let mut offset = self.tokens.offset();
        while let Some(arrow) = self.tokens.arrow()? {
            let word = self.tokens.word()?;
            let before = std::mem::replace(&mut term, self.term(word, scope)?);
            if before == Term::Reopened || term == Term::Reopened {
                let found = "a subgraph that was opened before".into();
                return Err(Error::Syntax {
                    expected: "a node or a new group beside this arrow",
                    found,
                }
                .at(offset));
            }
            self.links.push(Link {
                arrow,
                offset,
                end: self.mentions.len(),
            });
            offset = self.tokens.offset();
        }
        if self.links.len() == first_link {
            if term != Term::Names && self.tokens.sees('[') {
                return Err(self
                    .tokens
                    .expected("attributes on each node, since a group takes none"));
            }
            for attribute in attributes::lists(&mut self.tokens)? {
                self.tag_nodes(left.clone(), &attribute)?;
            }
            return Ok(());
        }

        let mut style = scope.edge;
        for attribute in attributes::lists(&mut self.tokens)? {
            self.style_edge(&mut style, &attribute)?;
        }
        for link in first_link..self.links.len() {
            let Link { arrow, offset, end } = self.links[link];
            let right = left.end..end;
            if style.invisible {
                self.warn(offset, |_| {
                    "this edge is invisible (style=invis), so it is left out".into()
                });
            } else {
                let arrow = style.resolve(arrow).map_err(|error| error.at(offset))?;
                (self.join(left, arrow, right.clone(), offset))
                    .map_err(|error| error.at(offset))?;
            }
            left = right;
        }
        self.links.truncate(first_link);
        Ok(())
    }

    fn join(
        &mut self,
        left: Range<usize>,
        arrow: Arrow,
        right: Range<usize>,
        offset: usize,
    ) -> Result<(), Error> {
        self.builder
            .check_room(left.len().saturating_mul(right.len()))?;
        for &one in &self.mentions[left] {
            for &other in &self.mentions[right.clone()] {
                match arrow {
                    Arrow::Forward => self.builder.directed(one, other),
                    Arrow::Backward => self.builder.directed(other, one),
                    Arrow::Bidirected => self.builder.bidirected(one, other),
                }?;
                if arrow != Arrow::Bidirected {
                    self.edge_offsets.push(offset);
                }
            }
        }
        Ok(())
    }

    /// Reads a term, whose first word has been taken, and adds its nodes to the mentions.
    fn term(&mut self, first: Option<Word<'t>>, scope: &Scope) -> Result<Term, Fault> {
        let mut word = match first {
            None => return self.group(None, scope),
            Some(word) if self.keyword(&word) == Some("subgraph") => {
                let name = self.tokens.word()?;
                return self.group(name, scope);
            }
            Some(word) => word,
        };
        loop {
            self.mention(&word, scope)?;
            // A port says only where on a node's outline an edge ends.
            while self.tokens.dot && self.tokens.take(':') {
                self.tokens
                    .word()?
                    .ok_or_else(|| self.tokens.expected("a port after `:`"))?;
            }
            if !(self.tokens.dot && self.tokens.take(',')) {
                return Ok(Term::Names);
            }
            match self.tokens.word()? {
                Some(next) => word = next,
                None if self.tokens.sees('}') => return Ok(Term::Names),
                None => return Err(self.tokens.expected("a node after `,`")),
            }
        }
    }

    fn mention(&mut self, word: &Word<'_>, scope: &Scope) -> Result<(), Fault> {
        if self.keyword(word).is_some() {
            return Err(Error::NeedsQuotes {
                name: word.text.to_string(),
            }
            .at(word.offset));
        }
        let (known, here) = (self.builder.node_count(), |error: Error| {
            error.at(word.offset)
        });
        let node = self.builder.node(&word.text).map_err(here)?;
        // As in Graphviz, a default reaches only the nodes that first appear after it.
        if scope.hidden && node.index() == known {
            self.builder.set_hidden(node, true).map_err(here)?;
        }
        self.mentions.push(node);
        Ok(())
    }

    fn group(&mut self, name: Option<Word<'t>>, outer: &Scope) -> Result<Term, Fault> {
        if outer.depth == MAX_NESTING {
            return Err(Error::TooDeep.at(self.tokens.offset()));
        }
        if !self.tokens.take('{') {
            return Err(self.tokens.expected("a node or a group in braces"));
        }
        let earlier = name
            .as_ref()
            .and_then(|name| self.subgraphs.get(&*name.text).copied());
        let mut scope = Scope {
            depth: outer.depth + 1,
            ..earlier.unwrap_or(*outer)
        };
        let start = self.mentions.len();
        self.statements(&mut scope)?;
        if !self.tokens.take('}') {
            return Err(self
                .tokens
                .expected("a node, an edge or the group's closing `}`"));
        }
        let members = as_set(&self.mentions[start..]);
        self.mentions.splice(start.., members);
        if let Some(name) = name {
            self.subgraphs.insert(name.text.into(), scope);
        }
        Ok(if earlier.is_some() {
            Term::Reopened
        } else {
            Term::Group
        })
    }

    /// Applies an attribute to a range of the mentions, and returns what it says of being hidden.
    fn tag_nodes(
        &mut self,
        nodes: Range<usize>,
        attribute: &Attribute<'_>,
    ) -> Result<Option<bool>, Fault> {
        let Word {
            text: key, offset, ..
        } = &attribute.key;
        match attribute.tag(self.tokens.dot)? {
            Tag::Hidden(hidden) => {
                for &node in &self.mentions[nodes] {
                    (self.builder.set_hidden(node, hidden)).map_err(|error| error.at(*offset))?;
                }
                return Ok(Some(hidden));
            }
            Tag::Adjusted => self.adjusted.extend(&self.mentions[nodes]),
            Tag::Resembles(tag) => {
                let first = self.mentions[nodes].first().copied();
                self.warn(*offset, |builder| {
                    let name = first.map_or("each node", |node| builder.name(node));
                    let key = key.escape_debug();
                    format!("`{key}` is no tag, so {name} stays an ordinary observed node; did you mean `{tag}`?")
                });
            }
            Tag::Other => {}
        }
        Ok(None)
    }

    fn style_edge(
        &mut self,
        style: &mut EdgeStyle,
        attribute: &Attribute<'_>,
    ) -> Result<(), Fault> {
        if let Ok(Tag::Hidden(true)) = attribute.tag(true) {
            let Word {
                text: key, offset, ..
            } = &attribute.key;
            self.warn(*offset, |_| format!("`{key}` is on an edge, so it hides no node; tag the node in a statement of its own"));
        }
        style.apply(attribute)
    }

    fn warn(&mut self, offset: usize, message: impl FnOnce(&GraphBuilder) -> String) {
        if self.warning_count <= MAX_WARNINGS {
            self.warnings.push((offset, message(&self.builder)));
        }
        self.warning_count += 1;
    }
}
