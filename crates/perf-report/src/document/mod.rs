//! What a report says, apart from how a terminal or a page shows it.

mod html;
mod table;
#[cfg(test)]
mod tests;
mod text;

use std::fmt::Display;

pub(crate) use table::Table;

use crate::chart::Chart;
use crate::format::visible;
use crate::keywords::with_keywords;

/// A report: a title, headline verdicts, then sections of paragraphs, lists, tables and figures.
///
/// Methods append in reading order and can be chained. Verdicts always come first, figures appear
/// only on the page, and a section with nothing to show loses its heading.
#[derive(Clone, Debug)]
pub struct Document {
    title: String,
    subtitle: Option<String>,
    verdicts: Vec<Verdict>,
    blocks: Vec<(Block, Option<Medium>)>,
    /// The only medium that shows the blocks now being added, if not both do.
    only: Option<Medium>,
}

/// How a verdict or a table row should strike the reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    /// Good news.
    Pass,
    /// Bad news.
    Fail,
    /// The evidence does not settle it.
    Unsure,
    /// A fact that is neither good nor bad.
    Neutral,
}

#[derive(Clone, Debug)]
struct Verdict {
    tone: Tone,
    question: String,
    answer: String,
    detail: String,
}

#[derive(Clone, Debug)]
enum Block {
    Heading(String),
    Paragraph(String),
    Note(String),
    List(Vec<String>),
    Table(Table),
    /// Neighbouring figures, which a wide page sets side by side.
    Figures(Vec<Figure>),
    Code(String),
}

#[derive(Clone, Debug)]
struct Figure {
    svg: String,
    caption: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Medium {
    Terminal,
    Page,
}

impl Document {
    /// A report with only a title.
    pub fn new(title: impl Display) -> Self {
        Self {
            title: visible(title),
            subtitle: None,
            verdicts: Vec::new(),
            blocks: Vec::new(),
            only: None,
        }
    }

    /// Sets the line under the title, such as what was read.
    pub(crate) fn subtitle(&mut self, text: impl Display) -> &mut Self {
        self.subtitle = Some(visible(text));
        self
    }

    /// Adds a headline: a question, its answer in a few words, and the reason, which may be empty.
    ///
    /// The terminal has no colour, so the answer itself must carry the tone.
    pub(crate) fn verdict(
        &mut self,
        tone: Tone,
        question: impl Display,
        answer: impl Display,
        detail: impl Display,
    ) -> &mut Self {
        self.verdicts.push(Verdict {
            tone,
            question: visible(question),
            answer: visible(answer),
            detail: visible(detail),
        });
        self
    }

    /// Starts a section, which runs to the next one.
    pub fn section(&mut self, heading: impl Display) -> &mut Self {
        self.push(Block::Heading(visible(heading)))
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl Display) -> &mut Self {
        self.push(Block::Paragraph(visible(text)))
    }

    /// Adds small print about the block before it.
    pub fn note(&mut self, text: impl Display) -> &mut Self {
        self.push(Block::Note(visible(text)))
    }

    /// Adds a bulleted list, unless it is empty.
    pub(crate) fn list(&mut self, items: impl IntoIterator<Item: Display>) -> &mut Self {
        let items: Vec<String> = items.into_iter().map(visible).collect();
        if items.is_empty() {
            return self;
        }
        self.push(Block::List(items))
    }

    /// Adds a table, unless it has no rows.
    pub(crate) fn table(&mut self, table: Table) -> &mut Self {
        if table.rows.is_empty() {
            return self;
        }
        self.push(Block::Table(table))
    }

    /// Adds a chart to the page. The caption also describes it to a screen reader.
    pub(crate) fn figure(&mut self, chart: &dyn Chart, caption: impl Display) -> &mut Self {
        let figure = Figure {
            svg: chart.to_svg(),
            caption: visible(caption),
        };
        match self.blocks.last_mut() {
            Some((Block::Figures(figures), _)) => figures.push(figure),
            _ => (self.blocks).push((Block::Figures(vec![figure]), Some(Medium::Page))),
        }
        self
    }

    /// Adds a command or the like, in a fixed-width font and with its line breaks kept.
    pub fn code(&mut self, text: impl Display) -> &mut Self {
        let lines: Vec<String> = text.to_string().lines().map(visible).collect();
        self.push(Block::Code(lines.join("\n")))
    }

    /// Keeps the blocks that `add` adds out of the terminal, so that it stays at one screen.
    pub fn page_only(&mut self, add: impl FnOnce(&mut Self)) -> &mut Self {
        self.only_in(Medium::Page, add)
    }

    /// Keeps the blocks that `add` adds off the page, such as a summary of what it shows in full.
    pub(crate) fn terminal_only(&mut self, add: impl FnOnce(&mut Self)) -> &mut Self {
        self.only_in(Medium::Terminal, add)
    }

    /// The same report for a Python user: see [`with_keywords`]. Only sentences name options, so
    /// titles, headings, labels and code stay as they are.
    #[must_use]
    pub fn with_keywords(mut self) -> Self {
        let respell = |text: &mut String| *text = with_keywords(text);
        for verdict in &mut self.verdicts {
            respell(&mut verdict.detail);
        }
        for (block, _) in &mut self.blocks {
            match block {
                Block::Paragraph(text) | Block::Note(text) => respell(text),
                Block::List(items) => items.iter_mut().for_each(respell),
                Block::Table(table) => table.sentences_mut().for_each(respell),
                Block::Heading(_) | Block::Figures(_) | Block::Code(_) => {}
            }
        }
        self
    }

    fn only_in(&mut self, medium: Medium, add: impl FnOnce(&mut Self)) -> &mut Self {
        let outer = self.only.replace(medium);
        add(self);
        self.only = outer;
        self
    }

    fn push(&mut self, block: Block) -> &mut Self {
        self.blocks.push((block, self.only));
        self
    }

    /// The blocks that `medium` shows, without the headings of sections left empty.
    fn blocks_in(&self, medium: Medium) -> Vec<&Block> {
        let shown = (self.blocks.iter()).filter(|(_, only)| only.is_none_or(|only| only == medium));
        let mut blocks = Vec::new();
        let mut heading = None;
        for (block, _) in shown {
            match block {
                Block::Heading(_) => heading = Some(block),
                _ => blocks.extend(heading.take().into_iter().chain([block])),
            }
        }
        blocks
    }
}
