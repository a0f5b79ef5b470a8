//! Text for a terminal: wrapped, and coloured if that is wanted.

use anstyle::{AnsiColor, Style};
use textwrap::{WordSeparator, WordSplitter};

use crate::outcome::{NotChecked, Severity};
use crate::report::inert::defuse_commands;
use crate::report::{Options, wording};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

pub fn colour_of(severity: Severity) -> Style {
    match severity {
        Severity::Error => RED.bold(),
        Severity::Warning => YELLOW.bold(),
        Severity::Note => CYAN.bold(),
    }
}

/// Takes text that is already inert.
pub struct Page {
    text: String,
    pub colour: bool,
    /// The width that source lines may use.
    pub width: usize,
}

impl Page {
    /// Prose that is wider is hard to read.
    const WIDEST_PROSE: usize = 100;

    pub fn new(options: &Options) -> Self {
        Self { text: String::new(), colour: options.colour, width: options.width.clamp(40, 400) }
    }

    pub fn paint(&self, style: Style, text: &str) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    pub fn line(&mut self, text: &str) {
        self.text.extend([text.trim_end(), "\n"]);
    }

    /// An empty line, unless the page is empty or ends in one.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Wraps `text`, with `lead` before its first line and `indent` columns before the others.
    pub fn paragraph(&mut self, lead: &str, indent: usize, text: &str) {
        let indent = " ".repeat(indent);
        let options = wrapping(self.width.min(Self::WIDEST_PROSE));
        self.line(&textwrap::fill(text, options.initial_indent(lead).subsequent_indent(&indent)));
    }

    pub fn not_checked(&mut self, gaps: &[NotChecked]) {
        const MOST_REASONS: usize = 3;
        if gaps.is_empty() {
            return;
        }
        self.gap();
        self.line(&self.paint(BOLD, "Not checked"));
        let (listed, rest) = wording::not_checked(gaps, MOST_REASONS);
        for (location, reason) in listed {
            match wording::place(location).as_str() {
                "" => self.paragraph("  ", 4, &reason),
                place => self.paragraph("  ", 4, &format!("{} {reason}", self.paint(CYAN, place))),
            }
        }
        if let Some(rest) = rest {
            self.paragraph("  ", 4, &rest);
        }
    }

    pub fn finish(self) -> String {
        // Wrapping can bring any word to the start of a line.
        defuse_commands(&self.text)
    }
}

/// Breaks only at spaces, so that paths and names can be copied whole.
pub fn wrapping<'a>(width: usize) -> textwrap::Options<'a> {
    textwrap::Options::new(width)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation)
        .break_words(false)
}
