//! A document as plain text for a terminal.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, presets};
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

use super::{Block, Document, Medium, Table, Verdict};
use crate::keywords::unguarded;

const WIDTH: usize = 100;
const INDENT: &str = "  ";

impl Document {
    /// The report as plain text, ending in a newline. Only a command can be over 100 columns wide.
    pub fn to_text(&self) -> String {
        let mut text = wrapped(&self.title, "", "");
        text.extend(self.subtitle.iter().map(|line| wrapped(line, "", "")));
        if !self.verdicts.is_empty() {
            text.push('\n');
            text.extend(self.verdicts.iter().map(headline));
        }
        let mut previous = None;
        for block in self.blocks_in(Medium::Terminal) {
            let attached = matches!(
                (previous, block),
                (Some(&Block::Heading(_)), _)
                    | (Some(&Block::Paragraph(_)), Block::List(_) | Block::Code(_))
                    | (Some(_), Block::Note(_))
            );
            if !attached {
                text.push('\n');
            }
            text += &lines_of(block);
            previous = Some(block);
        }
        unguarded(&text)
    }
}

fn headline(verdict: &Verdict) -> String {
    let line = format!("{} {}", verdict.question, verdict.answer);
    let mut text = wrapped(line.trim(), "", INDENT);
    if !verdict.detail.is_empty() {
        text += &wrapped(&verdict.detail, INDENT, INDENT);
    }
    text
}

fn lines_of(block: &Block) -> String {
    match block {
        Block::Heading(text) | Block::Paragraph(text) => wrapped(text, "", ""),
        Block::Note(text) => wrapped(text, INDENT, INDENT),
        // A command that is broken over lines cannot be pasted.
        Block::Code(text) => textwrap::indent(text, INDENT) + "\n",
        Block::List(items) => (items.iter().map(|item| wrapped(item, "  - ", "    "))).collect(),
        Block::Table(table) => laid_out(table),
        Block::Figures(_) => String::new(),
    }
}

fn laid_out(table: &Table) -> String {
    let (rows, remark) = table.capped(table.terminal_rows);
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(WIDTH as u16);
    if table.has_header() {
        grid.set_header(table.columns.iter().map(|column| &column.heading));
    }
    grid.add_rows(rows.iter().map(|row| row.iter().map(|cell| &cell.text)));
    let widths = grid.column_max_content_widths();
    for (index, column) in grid.column_iter_mut().enumerate() {
        column.set_padding((INDENT.len() as u16, 0));
        if table.is_right(index) {
            column.set_cell_alignment(CellAlignment::Right);
            // A number split over two lines reads as two numbers, so words give way first.
            if widths[index] <= 16 {
                column.set_constraint(ColumnConstraint::ContentWidth);
            }
        }
    }
    let lines = grid
        .lines()
        .chain(remark.map(|more| INDENT.to_owned() + &more));
    // Only a table with more columns than a screen can hold is still too wide here.
    let fitted = |line: String| match line.trim_end() {
        line if display_width(line) <= WIDTH => format!("{line}\n"),
        line => wrapped(line, "", "    "),
    };
    lines.map(fitted).collect()
}

fn wrapped(text: &str, first_indent: &str, later_indent: &str) -> String {
    let options = Options::new(WIDTH)
        .initial_indent(first_indent)
        .subsequent_indent(later_indent)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(text, options) + "\n"
}
