//! Cuts out the pieces of source lines that labels point at.
//!
//! The renderer is given only these. Given a file, it would scan all of it for each message, panic on a span out of
//! range, and show the hundreds of tabs that open a line of a `.pd` file.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Snippet};

use crate::source::{Label, Sources, Span};
use crate::write::words::printable;

/// The most bytes of a line that are shown.
const WIDTH: usize = 120;

/// The bytes that are shown on either side of a label's start, at least, if its line is cut.
const MARGIN: usize = 30;

const CUT: &str = "...";

/// A piece of one line, with the labels in it.
pub(super) struct Excerpt<'a> {
    source: &'a str,
    line_number: usize,
    /// The line without the white space around it.
    line: Range<usize>,
    shown: Range<usize>,
    /// Each with its position among the labels of its diagnostic, in that order. There is at least one.
    labels: Vec<(usize, &'a Label)>,
}

/// The excerpts that show all `labels`: file by file, the first label's first, and in each from the top down.
pub(super) fn excerpts<'a>(sources: &'a Sources, labels: &'a [Label]) -> Vec<Excerpt<'a>> {
    let mut excerpts: Vec<Excerpt> = Vec::new();
    for (rank, label) in labels.iter().enumerate() {
        match excerpts.iter_mut().find(|excerpt| excerpt.shows(label.span)) {
            Some(excerpt) => excerpt.labels.push((rank, label)),
            None => excerpts.push(Excerpt::around(sources, rank, label)),
        }
    }
    excerpts.sort_by_key(|excerpt| (excerpt.main().file != labels[0].span.file, excerpt.main()));
    excerpts
}

impl<'a> Excerpt<'a> {
    fn around(sources: &'a Sources, rank: usize, label: &'a Label) -> Self {
        let source = sources.text(label.span.file);
        let at = source.floor_char_boundary(label.span.range().start);
        let line_number = sources.locate(label.span).line;
        let whole = sources.line(label.span.file, line_number).expect("the span starts on it");
        let (before, after) = (source[whole.start..at].trim_start(), source[at..whole.end.max(at)].trim_end());
        let line = at - before.len()..at + after.len();
        let fits_from_start = line.len() <= WIDTH || before.len() + MARGIN <= WIDTH;
        let start = if fits_from_start { line.start } else { source.ceil_char_boundary(at - MARGIN) };
        let shown = start..source.floor_char_boundary(line.end.min(start + WIDTH));
        Self { source, line_number, line, shown, labels: vec![(rank, label)] }
    }

    /// The position of its first label among those of the diagnostic.
    pub fn rank(&self) -> usize {
        self.labels[0].0
    }

    /// The span of its first label.
    pub fn main(&self) -> Span {
        self.labels[0].1.span
    }

    fn shows(&self, span: Span) -> bool {
        span.file == self.main().file && self.shown.contains(&span.range().start)
    }

    pub fn snippet(&self) -> Snippet<'static, Annotation<'static>> {
        let cut_if = |cut| if cut { CUT } else { "" };
        let opening = cut_if(self.line.start < self.shown.start);
        let text_until = |offset: usize| {
            let end = self.source.floor_char_boundary(offset.clamp(self.shown.start, self.shown.end));
            opening.to_owned() + &printable(&self.source[self.shown.start..end])
        };
        // A `.pd` file has one place for a plan and all its steps, so labels often share a span.
        let mut labels = self.labels.clone();
        labels.sort_by_key(|&(rank, label)| (label.span, rank));
        let annotations = labels.chunk_by(|one, next| one.1.span == next.1.span).map(|at_one_span| {
            let (rank, label) = at_one_span[0];
            let kind = if rank == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let Range { start, end } = label.span.range();
            let texts: Vec<_> = at_one_span.iter().map(|it| it.1.text.as_str()).filter(|it| !it.is_empty()).collect();
            let text = (!texts.is_empty()).then(|| printable(&texts.join("; ")));
            kind.span(text_until(start).len()..text_until(end.max(start)).len()).label(text)
        });
        let text = text_until(self.shown.end) + cut_if(self.shown.end < self.line.end);
        Snippet::source(text).line_start(self.line_number).annotations(annotations)
    }
}

#[cfg(test)]
mod tests {
    use crate::source::{Diagnostic, Sources, Span};
    use crate::write::{Severity, diagnostics};

    fn rendered(text: &str, ranges: &[(usize, usize)]) -> String {
        let mut sources = Sources::default();
        let file = sources.add("a.mas", text);
        let error =
            ranges.iter().fold(Diagnostic::new("wrong"), |it, range| it.at(Span::new(file, range.0..range.1), "here"));
        diagnostics(&sources, [(Severity::Error, &error)]).to_string()
    }

    #[test]
    fn indentation_is_dropped_but_counts_for_the_column() {
        let text = format!("first\r\n{}send Quote\r\n", "\t".repeat(300));
        let expected = "error: wrong\n --> a.mas:2:306\n  |\n2 | send Quote\n  |      ^^^^^ here\n\n";
        assert_eq!(rendered(&text, &[(312, 317)]), expected);
    }

    #[test]
    fn a_long_line_is_cut_around_each_label() {
        let text = format!("{0}One{0}Two{0}", "é".repeat(5_000));
        let shown = rendered(&text, &[(10_000, 10_003), (20_003, 20_006)]);
        assert!(shown.contains("éOneé") && shown.contains("éTwoé"), "{shown}");
        assert!(shown.lines().all(|line| line.chars().count() < 140), "{shown}");
    }

    #[test]
    fn any_span_can_be_shown() {
        let text = "é\u{1b}[2J \n\n\t日本";
        for start in 0..text.len() + 3 {
            for end in 0..text.len() + 3 {
                let shown = rendered(text, &[(start, end), (end, start)]);
                assert!(shown.contains("here") && shown.contains(" --> a.mas:"), "{start}..{end}: {shown}");
            }
        }
    }
}
