//! A protocol or a scenario as the text of a sequence diagram: PlantUML, Mermaid or AUML.
//!
//! The steps become [`parts`], which [`uml`] rewrites where `loop` and `stop` mean something else. One walk then writes
//! them, and [`notations`] has the words.

mod lifelines;
mod notations;
mod parts;
mod uml;

use ahash::AHashSet;

pub(crate) use notations::{Notation, fenced};

use crate::model::{Entry, Ident, Step};
use crate::source::{Diagnostic, Name, Names};
use lifelines::Lifelines;
use parts::Part;

/// What the diagrams of one file share.
pub(crate) struct Diagrams<'a> {
    pub notation: Notation,
    pub names: &'a Names,
    pub actors: AHashSet<Name>,
}

impl Diagrams<'_> {
    /// The diagram of `steps`, whose copies are written out. It has the lifelines of `whole`, which is the same with
    /// each `ref` written out too.
    pub fn write(&self, title: Ident, steps: &[Step<Entry>], whole: &[Step<Entry>]) -> Result<String, Diagnostic> {
        let Self { notation, names, .. } = *self;
        let lifelines = Lifelines::of(whole, names, &self.actors);
        let mut parts = parts::parts(steps)?;
        if notation.is_uml() {
            parts = uml::rewrite(parts, title.span)?;
        }
        let mut has_message = false;
        parts::visit(&parts, &mut |part| has_message |= matches!(part, Part::Arrow(..) | Part::Ref(_)));
        if !has_message {
            return Err(Diagnostic::new("a diagram needs a message, and this has none").at(title.span, ""));
        }
        let (head, tail) = notation.covers(&names[title.name]);
        let mut page = Page { notation, names, lifelines: &lifelines, text: head };
        let depth = usize::from(notation == Notation::Mermaid);
        lifelines.all.iter().for_each(|lifeline| page.line(depth, &notation.lifeline(lifeline)));
        page.parts(&parts, depth);
        Ok(page.text + tail)
    }
}

struct Page<'a> {
    notation: Notation,
    names: &'a Names,
    lifelines: &'a Lifelines<'a>,
    text: String,
}

impl Page<'_> {
    fn parts(&mut self, parts: &[Part], depth: usize) {
        let Self { notation, names, lifelines, .. } = *self;
        for part in parts {
            let line = match *part {
                Part::Arrow(from, to, name) => notation.arrow(&lifelines[from], &lifelines[to], &names[name]),
                Part::Ref(target) => notation.reference(&names[target], &lifelines.all),
                Part::Stop => "stop".to_owned(),
                Part::Frame(ref frame) => {
                    let [open, divide, close] = notation.frame(frame.kind);
                    for (position, region) in frame.regions.iter().enumerate() {
                        self.line(depth, if position == 0 { &open } else { &divide });
                        self.parts(region, depth + 1);
                    }
                    close
                }
            };
            self.line(depth, &line);
        }
    }

    fn line(&mut self, depth: usize, line: &str) {
        self.text.extend(std::iter::repeat_n("  ", depth).chain([line, "\n"]));
    }
}
