//! The words and signs of graph text.

use std::borrow::Cow;

use winnow::Parser;
use winnow::combinator::{alt, opt};
use winnow::error::EmptyError;
use winnow::token::{take_till, take_until, take_while};

use super::Fault;
use crate::{Arrow, Error};

type Match<T> = winnow::Result<T, EmptyError>;

/// A cursor in the text. Each method that takes a token also skips the space after it.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'t> {
    rest: &'t str,
    len: usize,
    /// Whether the text is DOT and not dagitty's.
    pub dot: bool,
}

/// A name, a keyword or a value.
pub(super) struct Word<'t> {
    pub text: Cow<'t, str>,
    pub quoted: bool,
    pub offset: usize,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut tokens = Self {
            rest: text,
            len: text.len(),
            dot: false,
        };
        tokens.skip_space();
        tokens
    }

    pub fn offset(&self) -> usize {
        self.len - self.rest.len()
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn sees(&self, sign: char) -> bool {
        self.rest.starts_with(sign)
    }

    /// Takes `sign` if it comes next.
    pub fn take(&mut self, sign: char) -> bool {
        let Some(rest) = self.rest.strip_prefix(sign) else {
            return false;
        };
        self.rest = rest;
        self.skip_space();
        true
    }

    /// The error for finding what comes next in place of `expected`.
    pub fn expected(&self, expected: &'static str) -> Fault {
        let found = match self.rest.chars().next() {
            None => "the end of the text".into(),
            Some('/') if self.rest.starts_with("/*") => "a comment with no closing */".into(),
            Some('\'' | '‘' | '’' | '“' | '”') => {
                "a quote other than the plain double quote".into()
            }
            Some(first) if is_name_char(first) => {
                let word = self.rest.chars().take_while(|&c| is_name_char(c)).take(40);
                format!("`{}`", word.collect::<String>())
            }
            Some(first) => format!("`{}`", first.escape_debug()),
        };
        Error::Syntax { expected, found }.at(self.offset())
    }

    /// Takes an edge operator if one comes next.
    pub fn arrow(&mut self) -> Result<Option<Arrow>, Fault> {
        let offset = self.offset();
        let Ok(written) = operator(&mut self.rest) else {
            return Ok(None);
        };
        self.skip_space();
        let kind = match written {
            "->" => return Ok(Some(Arrow::Forward)),
            "<-" => return Ok(Some(Arrow::Backward)),
            "<->" => return Ok(Some(Arrow::Bidirected)),
            "<--" | "-->" => {
                let (expected, found) = ("`->`, `<-` or `<->`", format!("`{written}`"));
                return Err(Error::Syntax { expected, found }.at(offset));
            }
            "--" => "an undirected",
            _ => "a partly oriented",
        };
        Err(Error::UnsupportedEdge {
            written: written.into(),
            kind,
        }
        .at(offset))
    }

    /// Takes a name or keyword if one comes next.
    pub fn word(&mut self) -> Result<Option<Word<'t>>, Fault> {
        let (start, offset) = (self.rest, self.offset());
        let Ok(name) = bare_name(&mut self.rest) else {
            self.rest = start;
            return self.quoted();
        };
        // Left alone, `income-gap` would be two names and `item#1` a name and a comment.
        if self.sees('#') || (self.sees('-') && operator(&mut { self.rest }).is_err()) {
            let whole = start
                .split(|c| !is_name_char(c) && c != '-' && c != '#')
                .next();
            let whole = whole.unwrap_or(name);
            let before_arrow = whole
                .strip_suffix('-')
                .filter(|_| start[whole.len()..].starts_with('>'));
            return Err(Error::NeedsQuotes {
                name: before_arrow.unwrap_or(whole).into(),
            }
            .at(offset));
        }
        self.skip_space();
        Ok(Some(Word {
            text: name.into(),
            quoted: false,
            offset,
        }))
    }

    /// Takes `= value` if it comes next. A bare value may also be like `1e-3` or `#56B4E9`.
    pub fn assignment(&mut self) -> Result<Option<Cow<'t, str>>, Fault> {
        let Some(rest) = self.rest.strip_prefix('=') else {
            return Ok(None);
        };
        self.rest = rest.trim_start();
        let is_value_char = |c| is_name_char(c) || matches!(c, '-' | '+' | '#' | '%');
        let bare: Match<&str> = take_while(1.., is_value_char).parse_next(&mut self.rest);
        self.skip_space();
        match bare {
            Ok(value) => Ok(Some(value.into())),
            Err(EmptyError) => match self.quoted()? {
                Some(word) => Ok(Some(word.text)),
                None => Err(self.expected("a value after `=`")),
            },
        }
    }

    /// Takes a string in quotes, or several joined by `+`, or one of DOT's HTML strings.
    fn quoted(&mut self) -> Result<Option<Word<'t>>, Fault> {
        let offset = self.offset();
        let Some(mut text) = self.string()? else {
            return Ok(None);
        };
        while self.take('+') {
            let more = self
                .string()?
                .ok_or_else(|| self.expected("a quoted string after `+`"))?;
            text.to_mut().push_str(&more);
        }
        Ok(Some(Word {
            text,
            quoted: true,
            offset,
        }))
    }

    fn string(&mut self) -> Result<Option<Cow<'t, str>>, Fault> {
        let (offset, dot) = (self.offset(), self.dot);
        let (text, expected) = match self.rest.chars().next() {
            Some('"') if !dot => (
                string(&mut self.rest, '"', dot),
                "a closing quote on the same line",
            ),
            Some(quote @ ('"' | '\'')) if dot => {
                (string(&mut self.rest, quote, dot), "a closing quote")
            }
            Some('<') if dot && !self.rest.starts_with("<-") => {
                (html(&mut self.rest), "a closing `>`")
            }
            _ => return Ok(None),
        };
        let found = "none for the one that opens here";
        let text = text.ok_or_else(|| {
            Error::Syntax {
                expected,
                found: found.into(),
            }
            .at(offset)
        })?;
        self.skip_space();
        Ok(Some(text))
    }

    /// Skips spaces, semicolons and comments, none of which ends a statement.
    fn skip_space(&mut self) {
        loop {
            self.rest = self
                .rest
                .trim_start_matches(|c: char| c.is_whitespace() || c == ';');
            if !self.rest.starts_with(['/', '#'])
                || !matches!(opt(comment).parse_next(&mut self.rest), Ok(Some(())))
            {
                return;
            }
        }
    }
}

pub(super) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

/// A minus sign can start only a number.
fn bare_name<'t>(input: &mut &'t str) -> Match<&'t str> {
    let minus = (
        '-',
        take_while(1.., ('0'..='9', '.')),
        take_while(0.., is_name_char),
    );
    alt((take_while(1.., is_name_char), minus.take())).parse_next(input)
}

fn operator<'t>(input: &mut &'t str) -> Match<&'t str> {
    // Longer operators come before those that they start with.
    const OPERATORS: [&str; 11] = [
        "->", "<->", "<-@", "<--", "<-", "-->", "--@", "--", "@->", "@-@", "@--",
    ];
    let found = OPERATORS
        .iter()
        .find(|&operator| input.starts_with(operator));
    let mut operator = *found.ok_or(EmptyError)?;
    operator.parse_next(input)
}

fn comment(input: &mut &str) -> Match<()> {
    let line = (alt(("//", "#")), take_till(0.., ['\n', '\r'])).void();
    let block = ("/*", take_until(0.., "*/"), "*/").void();
    alt((line, block)).parse_next(input)
}

/// A backslash escapes the quote or a line break, and is otherwise itself. In DOT a pair of them
/// stays a pair and escapes nothing, and a string may hold control characters.
fn string<'t>(input: &mut &'t str, quote: char, dot: bool) -> Option<Cow<'t, str>> {
    let special = |c: char| c == quote || c == '\\' || (!dot && c.is_control());
    let mut rest = &input[1..];
    let mut text = Cow::Borrowed("");
    loop {
        let (plain, after) = rest.split_at(rest.find(special)?);
        text += plain;
        if let Some(after) = after.strip_prefix(quote) {
            *input = after;
            return Some(text);
        }
        let after = after.strip_prefix('\\')?;
        let (meaning, used) = match after.as_bytes() {
            [b'\r', b'\n', ..] => ("", 2),
            [b'\n' | b'\r', ..] => ("", 1),
            [b'\\', ..] if dot => ("\\\\", 1),
            _ if after.starts_with(quote) => (&after[..1], 1),
            _ => ("\\", 0),
        };
        text += meaning;
        rest = &after[used..];
    }
}

fn html<'t>(input: &mut &'t str) -> Option<Cow<'t, str>> {
    let mut depth = 0;
    let end = input.bytes().position(|byte| {
        depth += i64::from(byte == b'<') - i64::from(byte == b'>');
        depth == 0
    })?;
    let text = &input[1..end];
    *input = &input[end + 1..];
    Some(text.into())
}
