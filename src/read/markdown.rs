//! Finds the PlantUML and Mermaid diagrams of a Markdown page, each with the heading that it stands under.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::builder::Builder;
use super::includes::Files;
use super::sequence::{Excerpt, blank_out, lines};
use super::{mermaid, plantuml};
use crate::source::{Diagnostic, FileId, Span};

type Reader = fn(Excerpt, Option<&str>, &mut Files, &mut Builder);

const LANGUAGES: &[(&str, Reader)] = &[
    ("mermaid", mermaid::read),
    ("mermaidjs", mermaid::read),
    ("mmd", mermaid::read),
    ("kroki-mermaid", mermaid::read),
    ("plantuml", plantuml::read),
    ("plantuml-svg", plantuml::read),
    ("puml", plantuml::read),
    ("uml", plantuml::read),
    ("kroki-plantuml", plantuml::read),
];

#[derive(Default)]
struct Page {
    /// Each with the place where it begins.
    headings: Vec<(usize, String)>,
    diagrams: Vec<(Reader, Excerpt)>,
    /// Code, and comments.
    quoted: Vec<Range<usize>>,
    /// The first fence that holds a diagram but names no language.
    nameless: Option<Span>,
}

pub(super) fn read(file: FileId, files: &mut Files, builder: &mut Builder) {
    let mut text = Excerpt::whole(file, files.sources.text(file)).text;
    if let Some(range) = front_matter(&text) {
        blank_out(&mut text, range);
    }
    // MDX has no indented code, and MkDocs indents what stands in its boxes and tabs.
    let may_indent = files.sources.path(file).to_ascii_lowercase().ends_with(".mdx")
        || text.lines().any(|line| ["!!! ", "??? ", "???+ ", "=== \""].iter().any(|it| line.starts_with(it)));
    let mut page = Page::parse(file, &text, may_indent);
    page.add_embedded(file, &text);
    page.diagrams.sort_by_key(|(_, excerpt)| excerpt.start);
    for (reader, excerpt) in page.diagrams {
        let before = page.headings.partition_point(|&(start, _)| start < excerpt.start);
        reader(excerpt, page.headings[..before].last().map(|(_, heading)| &heading[..]), files, builder);
    }
    if let Some(span) = page.nameless {
        let note = Diagnostic::new("a fence that names no language is passed by").at(span, "");
        builder.note(note.help("write `mermaid` or `plantuml` after its opening backticks".to_owned()));
    }
}

/// Whether the page may have a fence of PlantUML, which needs no `@startuml`.
pub(super) fn may_have_plantuml(text: &str) -> bool {
    let infos = text.lines().flat_map(|line| ["```", "~~~", ":::"].map(|fence| line.rsplit_once(fence))).flatten();
    infos.filter_map(|(_, info)| language(info)).any(|(name, _)| name.contains("uml"))
}

/// The parser would take any two rules `---` for front matter, wherever they stand, and pass by all between them.
fn front_matter(text: &str) -> Option<Range<usize>> {
    let parse = || Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter();
    let (first, range) = text.trim_start().starts_with("---").then(parse)?.next()?;
    matches!(first, Event::Start(Tag::MetadataBlock(_))).then_some(range)
}

impl Page {
    fn parse(file: FileId, text: &str, may_indent: bool) -> Self {
        let mut page = Self::default();
        let mut events = Parser::new(text).into_offset_iter();
        while let Some((event, range)) = events.next() {
            let is_inside =
                |(event, _): &(Event, _)| !matches!(event, Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock));
            let inside = events.by_ref().take_while(is_inside);
            match event {
                Event::Start(Tag::Heading { .. }) => page.headings.push((range.start, heading(inside))),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    let excerpt = join(file, text, inside.map(|(_, line)| line), range.start);
                    if info.is_empty() && ["sequenceDiagram", "@startuml"].iter().any(|it| excerpt.text.contains(it)) {
                        page.nameless.get_or_insert(Span::new(file, range.start..range.start + 3));
                    }
                    page.diagrams.extend(reader(&info).map(|reader| (reader, excerpt)));
                    page.quoted.push(range);
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) if !may_indent => page.quoted.push(range),
                Event::Start(Tag::HtmlBlock) if text[range.clone()].trim_start().starts_with("<!--") => {
                    page.quoted.push(range);
                }
                _ => {}
            }
        }
        page
    }

    /// Adds what only the dialects of Markdown draw: indented fences, those in tags, `::: mermaid`, and tags of the
    /// class `mermaid`.
    fn add_embedded(&mut self, file: FileId, text: &str) {
        let mut prose = text.to_owned();
        self.quoted.drain(..).for_each(|range| blank_out(&mut prose, range));
        let mut lines = lines(&prose);
        while let Some((line, opening)) = lines.next() {
            let info = line.trim_start_matches(['`', '~', ':']);
            let fence = &line[..line.len() - info.len()];
            let (reader, closing) = match line {
                _ if fence.len() >= 3 && !info.contains('`') && !fence.starts_with(':') => (reader(info), fence),
                _ if fence.len() >= 3 && reader(info).is_some() && fence.starts_with(':') => (reader(info), fence),
                r#"<div class="mermaid">"# => (reader("mermaid"), "</div>"),
                r#"<pre class="mermaid">"# => (reader("mermaid"), "</pre>"),
                _ => continue,
            };
            let close = lines.find(|(line, _)| line.starts_with(closing)).map_or(text.len(), |(_, range)| range.start);
            let excerpt = Excerpt { file, start: opening.end, text: text[opening.end..close].to_owned() };
            self.diagrams.extend(reader.map(|reader| (reader, excerpt)));
        }
    }
}

fn reader(info: &str) -> Option<Reader> {
    language(info).map(|(_, reader)| reader)
}

/// It may be dressed, as in `{.mermaid}` and `mermaid title="Sale"`.
fn language(info: &str) -> Option<(&'static str, Reader)> {
    let language = info.trim_start_matches([' ', '{', '.']).split([' ', '\t', '{', '}', ',', ':']).next()?;
    LANGUAGES.iter().find(|(known, _)| language.eq_ignore_ascii_case(known)).copied()
}

fn heading<'a>(events: impl Iterator<Item = (Event<'a>, Range<usize>)>) -> String {
    let words = String::from_iter(events.filter_map(|(event, _)| match event {
        Event::Text(text) | Event::Code(text) => Some(text.into_string()),
        Event::SoftBreak => Some(" ".to_owned()),
        _ => None,
    }));
    words.split(" {#").next().unwrap_or_default().trim().to_owned()
}

/// The lines of a fence, with blanks for the `>` and the indentation of the quotes and lists that it stands in.
fn join(file: FileId, text: &str, lines: impl Iterator<Item = Range<usize>>, start: usize) -> Excerpt {
    let mut joined = String::new();
    for line in lines {
        joined.extend(std::iter::repeat_n(' ', line.start.saturating_sub(start + joined.len())));
        joined += text.get(start + joined.len()..line.end).unwrap_or_default();
    }
    Excerpt { file, start, text: joined }
}
