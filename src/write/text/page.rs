//! The one place where text is styled. Whatever is written to a page is made printable first.

use ahash::AHashSet;
use annotate_snippets::renderer::{
    DEFAULT_ADDITION_STYLE, DEFAULT_EMPHASIS_STYLE, DEFAULT_ERROR_STYLE, DEFAULT_HELP_STYLE, DEFAULT_NOTE_STYLE,
    DEFAULT_REMOVAL_STYLE, DEFAULT_WARNING_STYLE, Style,
};
use annotate_snippets::{Group, Level, Origin, Renderer};

use super::excerpt::{Excerpt, excerpts};
use crate::outcome::Verdict;
use crate::source::{Diagnostic, Label, Sources, Span};
use crate::write::words::{number_of, printable, verdict_name};

/// The most places that one diagnostic underlines.
const MOST_LABELS: usize = 6;

/// Wider than any excerpt with a label, so that the renderer cuts nothing further.
const RENDERER_WIDTH: usize = 1_000;

/// The coloured word that opens a message.
#[derive(Clone, Copy)]
pub(super) struct Heading<'a> {
    word: &'a str,
    style: Style,
}

impl<'a> Heading<'a> {
    pub const ERROR: Self = Self { word: "error", style: DEFAULT_ERROR_STYLE };
    pub const LIMIT: Self = Self { word: "limit", style: DEFAULT_WARNING_STYLE };
    pub const CAUSE: Self = Self { word: "likely cause", style: DEFAULT_HELP_STYLE };
    pub const FIX: Self = Self { word: "fix", style: DEFAULT_NOTE_STYLE };
    pub const FIX_BY_HAND: Self = Self { word: "fix by hand", style: DEFAULT_NOTE_STYLE };
    pub const NOTE: Self = Self { word: "note", style: DEFAULT_HELP_STYLE };
    pub const SIMULATION: Self = Self { word: "simulation", style: DEFAULT_EMPHASIS_STYLE };
    pub const SUMMARY: Self = Self { word: "summary", style: DEFAULT_EMPHASIS_STYLE };

    pub fn fault(word: &'a str) -> Self {
        Self { word, style: DEFAULT_ERROR_STYLE }
    }

    pub fn warning(word: &'a str) -> Self {
        Self { word, style: DEFAULT_WARNING_STYLE }
    }

    pub fn verdict(verdict: Verdict) -> Self {
        Self::styled_as(verdict, verdict_name(verdict))
    }

    pub fn styled_as(verdict: Verdict, word: &'a str) -> Self {
        let style = match verdict {
            Verdict::Pass => DEFAULT_NOTE_STYLE,
            Verdict::Inconclusive => DEFAULT_WARNING_STYLE,
            Verdict::Fail | Verdict::Error => DEFAULT_ERROR_STYLE,
        };
        Self { word, style }
    }
}

/// Text that grows downwards.
pub(super) struct Page<'a> {
    sources: &'a Sources,
    text: String,
    seen: AHashSet<(String, Option<Span>)>,
}

impl<'a> Page<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, text: String::new(), seen: AHashSet::new() }
    }

    pub fn sources(&self) -> &'a Sources {
        self.sources
    }

    pub fn finish(self) -> String {
        self.text
    }

    /// Whether this page is asked about the diagnostic for the first time.
    pub fn is_new(&mut self, diagnostic: &Diagnostic) -> bool {
        self.seen.insert((diagnostic.message.clone(), diagnostic.span()))
    }

    pub fn line(&mut self, line: &str) {
        self.styled_line(Style::new(), line);
    }

    pub fn emphasised_line(&mut self, line: &str) {
        self.styled_line(DEFAULT_EMPHASIS_STYLE, line);
    }

    /// A line of a unified diff.
    pub fn diff_line(&mut self, margin: &str, line: &str) {
        let style = match line.chars().next() {
            Some('+') => DEFAULT_ADDITION_STYLE,
            Some('-') => DEFAULT_REMOVAL_STYLE,
            _ => Style::new(),
        };
        self.styled_line(style, &format!("{margin}{}", line.replace('\t', "    ")));
    }

    /// An empty line, unless there is one already.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn title(&mut self, heading: Heading, message: &str) {
        self.heading(heading);
        self.emphasised_line(&format!(": {message}"));
    }

    /// A diagnostic between empty lines.
    pub fn diagnostic(&mut self, heading: Heading, diagnostic: &Diagnostic) {
        self.gap();
        self.attach(heading, diagnostic);
        self.gap();
    }

    /// A diagnostic that belongs to the lines above it.
    pub fn attach(&mut self, heading: Heading, diagnostic: &Diagnostic) {
        self.title(heading, &diagnostic.message);
        self.underline(heading, &diagnostic.labels);
        self.help(diagnostic);
    }

    /// A diagnostic with its place named, but not shown.
    pub fn briefly(&mut self, heading: Heading, diagnostic: &Diagnostic) {
        let place = diagnostic.span().map(|span| self.sources.locate(span));
        let place = place.map_or_else(String::new, |at| format!(" ({}:{})", at.file, at.line));
        self.heading(heading);
        self.line(&format!(": {}{place}", diagnostic.message));
        self.help(diagnostic);
    }

    pub fn help(&mut self, diagnostic: &Diagnostic) {
        if let Some(help) = &diagnostic.help {
            self.line(&format!("  help: {help}"));
        }
    }

    /// The source lines of `labels`, with the first label in the colour of `heading`.
    pub fn underline(&mut self, heading: Heading, labels: &[Label]) {
        let (shown, left_out) = labels.split_at(labels.len().min(MOST_LABELS));
        if shown.is_empty() {
            return;
        }
        let excerpts = excerpts(self.sources, shown);
        let mut groups = Vec::new();
        for in_one_file in excerpts.chunk_by(|one, next| one.main().file == next.main().file) {
            let first = in_one_file.iter().min_by_key(|excerpt| excerpt.rank()).expect("a chunk is not empty");
            let at = self.sources.locate(first.main());
            let origin = Origin::path(printable(at.file)).line(at.line).char_column(at.column);
            groups.push(Group::with_level(Level::ERROR).element(origin));
            groups
                .extend(in_one_file.iter().map(Excerpt::snippet).map(|it| Group::with_level(Level::ERROR).element(it)));
        }
        // The renderer closes the first of several groups with a bar, which would double the one that follows.
        groups.insert(0, Group::with_level(Level::ERROR));
        let rendered = Renderer::styled().error(heading.style).term_width(RENDERER_WIDTH).render(&groups);
        self.text += rendered.trim_start_matches('\n');
        self.text.push('\n');
        self.more(left_out.len(), "place");
    }

    /// Says how many items a list leaves out, if any.
    pub fn more(&mut self, left_out: usize, noun: &str) {
        if left_out > 0 {
            self.line(&format!(
                "  ... and {}, which `--format json` lists",
                number_of(left_out, &format!("more {noun}"))
            ));
        }
    }

    fn heading(&mut self, Heading { word, style }: Heading) {
        self.text += &format!("{style}{word}{style:#}");
    }

    fn styled_line(&mut self, style: Style, line: &str) {
        self.text += &format!("{style}{}{style:#}\n", printable(line.trim_end()));
    }
}
