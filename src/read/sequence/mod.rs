//! What PlantUML and Mermaid share: a reader tells a [`Drawing`] what it sees, and that becomes a protocol.

mod catalogue;
mod fragments;
mod lifelines;
mod markup;

use std::ops::Range;

use super::errors::Errors;
use crate::source::{Diagnostic, FileId, Span, is_name};
pub(super) use catalogue::{Catalogue, declare};
pub(super) use fragments::Kind;
use fragments::{Fragments, Mark};
pub(super) use lifelines::Lifeline;
use lifelines::Lifelines;
pub(super) use markup::{label, plain};

/// The name of an arrow that has no text.
const UNLABELLED: &str = "unlabelled";

/// The text of a diagram. Its bytes stand where those of its file do, but what only frames it may be blanked.
pub(super) struct Excerpt {
    pub file: FileId,
    pub start: usize,
    pub text: String,
}

impl Excerpt {
    /// Every line break becomes a line feed.
    pub fn whole(file: FileId, text: &str) -> Self {
        Self { file, start: 0, text: text.replace("\r\n", " \n").replace('\r', "\n") }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, self.start + range.start..self.start + range.end)
    }
}

/// Replaces a part of `text` by as many spaces, so that all else keeps its place. Line breaks stay.
pub(super) fn blank_out(text: &mut String, range: Range<usize>) {
    let blanks = String::from_iter(text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
    text.replace_range(range, &blanks);
}

/// Each line without the white space round it, and where that stands.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let mut end = 0;
    text.split_inclusive('\n').map(move |line| {
        end += line.len();
        let start = end - line.trim_start().len();
        (line.trim(), start..start + line.trim().len())
    })
}

/// The note on a diagram that is no sequence diagram.
pub(super) fn other_kind(start: Span) -> Diagnostic {
    Diagnostic::new("diagrams that are no sequence diagrams are passed by").at(start, "")
}

pub(super) fn no_end(opening: Span) -> Diagnostic {
    Diagnostic::new("this has no `end`").at(opening, "")
}

/// One sequence diagram, as far as it has been read.
pub(super) struct Drawing {
    /// Its first line.
    pub start: Span,
    pub title: Option<(String, Span)>,
    pub lifelines: Lifelines,
    pub fragments: Fragments,
    pub errors: Errors,
    notes: Vec<Diagnostic>,
    /// What could not be read, and may have held messages.
    doubt: Option<Diagnostic>,
    labels: Vec<String>,
}

impl Drawing {
    pub fn new(start: Span) -> Self {
        let (lifelines, fragments, errors, notes, doubt, labels) = Default::default();
        Self { start, title: None, lifelines, fragments, errors, notes, doubt, labels }
    }

    /// `written` may have markup.
    pub fn entitle(&mut self, written: &str, span: Span) {
        self.title = Some((plain(written), span)).filter(|(title, _)| is_name(title));
    }

    /// One line's arrow, which has several `ends` if it has several heads. They may then come in any order.
    pub fn arrow(&mut self, ends: &[[Lifeline; 2]], written: &str, span: Span) {
        let mut name = label(written);
        if !is_name(&name) {
            name = UNLABELLED.to_owned();
            let help = "give it a label, or leave such arrows out with `hide label unlabelled` in a .mas file";
            self.assume("an arrow with no text is a message called `unlabelled`", help, span);
        }
        if ends.iter().any(|[from, to]| from == to) {
            let help = "if such arrows show inner work, write `hide self` in a .mas file";
            self.assume("an arrow from a lifeline to itself is a message that the agent sends to itself", help, span);
        }
        let label = self.keep(name);
        self.fragments.add(ends.iter().map(|&[from, to]| Mark::Arrow { from, to, label }), span);
    }

    /// The ends of an arrow with a head at each.
    pub fn both_ways(&mut self, [one, other]: [Lifeline; 2], span: Span) -> Vec<[Lifeline; 2]> {
        let help = "draw two arrows to give their order";
        self.assume("an arrow with two heads is a message each way, in any order", help, span);
        if one == other { vec![[one, one]] } else { vec![[one, other], [other, one]] }
    }

    /// The steps of the protocol that `written` names.
    pub fn refer(&mut self, written: &str, span: Span) {
        let label = self.keep(plain(written));
        self.fragments.add([Mark::Ref { label }], span);
    }

    pub fn open(&mut self, kind: Kind, guard: &str, span: Span) {
        if !guard.trim().is_empty() && !matches!(kind, Kind::Group | Kind::Par) {
            let note =
                "the conditions of diagrams are not evaluated: any region may be taken, and a loop any number of times";
            self.assume(note, None, span);
        }
        self.errors.extend(self.fragments.open(kind, span).err());
    }

    /// Begins a further region of the open fragment.
    pub fn divide(&mut self, span: Span) {
        match self.fragments.divide(span) {
            Ok(Kind::Alt | Kind::Par) => {}
            Ok(_) => self.assume("the regions of a divided fragment that is no `par` are alternatives", None, span),
            Err(error) => self.errors.push(error),
        }
    }

    pub fn close(&mut self, span: Span) {
        self.errors.extend(self.fragments.close(span).err());
    }

    /// Whether reading on is pointless.
    pub fn is_hopeless(&self) -> bool {
        self.errors.is_full() || self.fragments.is_past_limit()
    }

    /// Says what was assumed, at the first place that needs it.
    pub fn assume(&mut self, what: &str, help: impl Into<Option<&'static str>>, span: Span) {
        if self.notes.iter().all(|note| note.message != what) {
            self.notes.push(Diagnostic::new(what).at(span, "").help(help.into().map(str::to_owned)));
        }
    }

    /// Says what could not be read. The diagram is still checked, but cannot pass.
    pub fn doubt(&mut self, doubt: Diagnostic) {
        self.doubt.get_or_insert(doubt);
    }

    fn keep(&mut self, label: String) -> usize {
        self.labels.push(label);
        self.labels.len() - 1
    }
}
