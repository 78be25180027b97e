//! The lines of source that labels point at, with a little of what stands around them.

use std::collections::BTreeMap;
use std::ops::Range;

use maud::{Markup, html};

use super::prose::sentence;
use crate::source::{FileId, Label, Sources};

const LINES_AROUND: usize = 2;

/// The most bytes of a line that are shown, and how many of them stand before its first label if it is cut.
const WIDTH: usize = 200;
const MARGIN: usize = 40;

/// Deeper indentation says nothing more, and a `.pd` file has hundreds of tabs.
const MOST_INDENTATION: usize = 12;

/// A line, or a piece of a long one.
struct Line<'a> {
    bytes: Range<usize>,
    labels: Vec<&'a Label>,
}

/// One box for each file.
pub(super) fn excerpts(sources: &Sources, labels: &[Label]) -> Markup {
    let mut files = BTreeMap::<FileId, Vec<&Label>>::new();
    labels.iter().for_each(|label| files.entry(label.span.file).or_default().push(label));
    html! {
        @for (file, labels) in files {
            @let (text, at) = (sources.text(file), sources.locate(labels[0].span));
            @let lines = lines(sources, labels);
            @let indentation = |line: &Line| text[line.bytes.clone()].find(|it| it != ' ' && it != '\t');
            @let least = lines.values().filter_map(indentation).min().unwrap_or(0);
            div.source {
                p.aside { (at.file) ":" (at.line) }
                pre {
                    @for (&(number, _), line) in &lines {
                        @let skipped = indentation(line).map_or(0, |it| least.max(it.saturating_sub(MOST_INDENTATION)));
                        @let previous = lines.range(..(number, 0)).next_back();
                        span.apart[previous.is_some_and(|(it, _)| it.0 + 1 < number)] data-line=(number) {
                            (marked(text, line.bytes.start + skipped..line.bytes.end, &line.labels))
                        }
                    }
                }
            }
        }
    }
}

/// The lines to show, by number and start.
fn lines<'a>(sources: &Sources, mut labels: Vec<&'a Label>) -> BTreeMap<(usize, usize), Line<'a>> {
    labels.sort_by_key(|label| label.span);
    let mut lines = BTreeMap::new();
    for label in labels {
        let (text, number) = (sources.text(label.span.file), sources.locate(label.span).line);
        let at = text.floor_char_boundary(label.span.range().start);
        let numbered = |number| Some((number, sources.line(label.span.file, number)?));
        let (_, own) = numbered(number).expect("the span starts on it");
        let indented = own.end - text[own.clone()].trim_start().len();
        let start = if at <= indented + WIDTH - MARGIN { own.start } else { text.ceil_char_boundary(at - MARGIN) };
        let bytes = start..text.floor_char_boundary(own.end.min(start.max(indented) + WIDTH));
        lines.entry((number, start)).or_insert(Line { bytes, labels: Vec::new() }).labels.push(label);

        let around = (number.saturating_sub(LINES_AROUND)..=number + LINES_AROUND).filter(|&other| other != number);
        let fits = |bytes: &Range<usize>| bytes.start < text.len() && text[bytes.clone()].trim().len() <= WIDTH;
        for (number, bytes) in around.filter_map(numbered).filter(|(_, bytes)| fits(bytes)) {
            lines.entry((number, bytes.start)).or_insert(Line { bytes, labels: Vec::new() });
        }
    }
    lines
}

/// `labels` are in order. Their words follow the line.
fn marked(text: &str, shown: Range<usize>, labels: &[&Label]) -> Markup {
    let (mut pieces, mut done) = (Vec::new(), shown.start);
    for label in labels {
        let start = text.floor_char_boundary(label.span.range().start.clamp(done, shown.end));
        let end = text.floor_char_boundary(label.span.range().end.clamp(start, shown.end));
        pieces.push((&text[done..start], &text[start..end]));
        done = end;
    }
    html! {
        @for (plain, marked) in pieces { (plain) @if !marked.is_empty() { mark { (marked) } } }
        (text[done..shown.end].trim_end())
        @for label in labels.iter().filter(|label| !label.text.is_empty()) {
            em.listed[labels.len() > 1] { "\u{2190} " (sentence(&label.text)) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::excerpts;
    use crate::source::{Label, Sources, Span};

    #[test]
    fn any_span_can_be_shown() {
        let text = format!("é<\r\n\n\t 日本\n  \n{}end", "é".repeat(120));
        let mut sources = Sources::default();
        let file = sources.add("a.mas", &text);
        let offsets = || (0..22).chain(text.len() - 6..text.len() + 3);
        for (start, end) in offsets().flat_map(|start| offsets().map(move |end| (start, end))) {
            let labels = [start..end, end..start].map(|it| Label { span: Span::new(file, it), text: "here".into() });
            assert_eq!(excerpts(&sources, &labels).0.matches("here").count(), 2, "{start}..{end}");
        }
    }
}
