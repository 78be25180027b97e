//! A protocol or a scenario as written, as a sequence diagram.

use ahash::AHashMap;

use crate::conformance::index::Index;
use crate::conformance::reference::Library;
use crate::model::{Block, Construct, Entry, Occurrence, Reference, Shape};
use crate::picture::{Caption, Lifeline, Quoter, Row, Sequence};
use crate::source::{Name, Sources, Span};

/// A role that `binding` has goes by the name of its agent.
pub(super) fn sequence(
    sources: &Sources,
    index: &Index,
    library: &Library,
    reference: &Reference,
    binding: &[(String, String)],
) -> Sequence {
    let mut writer = Writer {
        quoter: Quoter { sources, names: &index.design.names },
        index,
        library,
        binding,
        sequence: Sequence::default(),
        parties: AHashMap::new(),
    };
    writer.block(&reference.body);
    writer.sequence
}

/// The number of steps in `block`, at any depth.
pub(super) fn steps(block: &Block<Entry>) -> usize {
    block.len() + block.iter().flat_map(|step| step.shape.regions()).map(steps).sum::<usize>()
}

struct Writer<'a> {
    quoter: Quoter<'a>,
    index: &'a Index<'a>,
    library: &'a Library<'a>,
    binding: &'a [(String, String)],
    sequence: Sequence,
    parties: AHashMap<Name, usize>,
}

impl Writer<'_> {
    fn block(&mut self, block: &Block<Entry>) {
        for step in block {
            let (keyword, divider) = match step.shape {
                Shape::Leaf(entry) => {
                    self.entry(entry, step.span);
                    continue;
                }
                Shape::Par(_) => ("par", "and"),
                Shape::Alt(_) => ("alt", "or"),
                Shape::Opt(_) => ("opt", ""),
                Shape::Loop(_) | Shape::Forever(_) => ("loop", ""),
                Shape::Derived(ref construct, ref blocks) if matches!(**construct, Construct::Let(..)) => {
                    self.block(&blocks[0]);
                    continue;
                }
                Shape::Derived(ref construct, _) => (construct.keyword(), ""),
            };
            let caption = match &step.shape {
                Shape::Derived(construct, _) => Caption::new(self.head(construct)),
                _ => Caption::default(),
            };
            let caption = caption.at([step.span]);
            self.sequence.rows.push(Row::Open(keyword, caption.clone()));
            for (position, region) in step.shape.regions().iter().enumerate() {
                self.sequence.rows.extend((position > 0).then(|| Row::Divide(divider, caption.clone())));
                self.block(region);
            }
            self.sequence.rows.push(Row::Close);
        }
    }

    /// What is written between a construct's keyword and its block.
    fn head(&self, construct: &Construct) -> String {
        let parts = Vec::from_iter(construct.expressions().iter().map(|it| self.quoter.text(it.span)));
        match (construct.binding(), &parts[..]) {
            (Some((name, _)), [among]) => format!("{}: {among}", self.quoter.name(name)),
            (Some((name, _)), [among, except @ ..]) => {
                format!("{}: {among} except {}", self.quoter.name(name), except.join(", "))
            }
            _ => parts.join(".."),
        }
    }

    fn entry(&mut self, entry: Entry, span: Span) {
        let caption = |name| Caption::new(self.index.spelling(name)).at([span]);
        let row = match entry {
            Entry::Arrow { from, to, name } => {
                Row::Arrow { caption: caption(name), from: self.party(from.name), to: self.party(to.name) }
            }
            Entry::Occurs { kind, name, by } => {
                let caption = caption(name);
                let outside = (kind != Occurrence::Goal).then(|| self.sequence.lifeline(Lifeline::environment()));
                let inside = match by {
                    Some(role) => self.party(role.name),
                    None => {
                        self.sequence.lifeline(Lifeline { caption: Caption::new("(any agent)"), is_outside: false })
                    }
                };
                match outside {
                    Some(from) if kind == Occurrence::Percept => Row::Arrow { from, to: inside, caption },
                    Some(to) => Row::Arrow { from: inside, to, caption },
                    None => Row::Within(inside, caption),
                }
            }
            Entry::Ref(target) => {
                self.sequence.rows.push(Row::Open("ref", Caption::new(self.index.spelling(target.name))));
                self.library.named(target.name).into_iter().for_each(|target| self.block(&target.body));
                Row::Close
            }
            Entry::Stop => Row::Banner(Caption::new("stop")),
        };
        self.sequence.rows.push(row);
    }

    fn party(&mut self, name: Name) -> usize {
        *self.parties.entry(name).or_insert_with(|| {
            let written = self.index.spelling(name);
            let caption = match self.binding.iter().find(|(role, _)| role == written) {
                Some((role, agent)) => Caption::new(agent).noted(format!("as {role}")),
                None => Caption::new(written),
            };
            self.sequence.lifelines.push(Lifeline { caption, is_outside: self.index.actors.contains(&name) });
            self.sequence.lifelines.len() - 1
        })
    }
}
