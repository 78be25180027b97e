//! The steps of one protocol, with the rules applied.

use super::Meaning;
use super::book::Book;
use super::lifelines::{End, Lifelines};
use crate::model::{Block, Construct, Entry, Expression, Form, Ident, Reference, Shape, Step};
use crate::read::errors::note_on;
use crate::read::mas::with_instances;
use crate::source::{Diagnostic, Name, Span};

pub(super) fn body(
    reference: &Reference,
    lifelines: &mut Lifelines,
    book: &mut Book,
    notes: &mut Vec<Diagnostic>,
) -> Block<Entry> {
    let protocol = lifelines.protocol(book);
    let mut rewriter = Rewriter { lifelines, book, protocol, bound: Vec::new(), outside: Vec::new() };
    let body = rewriter.block(&reference.body);
    notes.extend(note_on("arrows with both ends outside are hidden", &rewriter.outside, rewriter.lifelines.names));
    body
}

struct Rewriter<'r, 'a, 'b> {
    lifelines: &'r mut Lifelines<'a>,
    book: &'r mut Book<'b>,
    protocol: Option<Name>,
    /// The names that the blocks around give to instances, each with its type.
    bound: Vec<(Name, Ident)>,
    /// The labels of the arrows in which no agent takes part any more.
    outside: Vec<Ident>,
}

impl Rewriter<'_, '_, '_> {
    fn block(&mut self, block: &Block<Entry>) -> Block<Entry> {
        block.iter().filter_map(|step| self.step(step)).collect()
    }

    /// A block whose steps are all hidden goes too, so that it is no choice to cover.
    fn step(&mut self, step: &Step<Entry>) -> Option<Step<Entry>> {
        let outer = self.bound.len();
        match &step.shape {
            &Shape::Leaf(Entry::Arrow { from, to, name }) => return self.arrow([from, to], name, step.span),
            &Shape::Leaf(Entry::Ref(target)) => return self.reference(target, step.span),
            Shape::Derived(construct, _) => self.bound.extend(construct.bound_type()),
            _ => {}
        }
        let mut shape = step.shape.map(|&leaf| Shape::Leaf(leaf), |region| self.block(region));
        self.bound.truncate(outer);
        if let Shape::Derived(construct, _) = &mut shape {
            match &mut **construct {
                Construct::Each(it) | Construct::Some(it) => {
                    it.except.iter_mut().chain([&mut it.among]).for_each(|it| self.rename_type(it));
                }
                Construct::Let(_, instance) => self.rename_type(instance),
                Construct::If(_) | Construct::Times(..) => {}
            }
        }
        let is_empty = |shape: &Shape<Entry>| shape.regions().iter().all(Vec::is_empty);
        (is_empty(&step.shape) || !is_empty(&shape)).then_some(Step { shape, span: step.span })
    }

    fn rename_type(&mut self, expression: &mut Expression) {
        let written = match &mut expression.form {
            Form::All(role) => role,
            Form::Path(path) if self.type_of(path[0].name).is_none() => &mut path[0].name,
            _ => return,
        };
        if let Meaning::Name(name) = self.lifelines.settle(*written, self.book).meaning {
            *written = name;
        }
    }

    fn type_of(&self, name: Ident) -> Option<Ident> {
        self.bound.iter().rfind(|bound| bound.0 == name.name).map(|bound| bound.1)
    }

    fn arrow(&mut self, drawn: [Ident; 2], label: Name, span: Span) -> Option<Step<Entry>> {
        let ends = drawn.map(|it| self.end(it));
        let [from, to] = [0, 1].map(|at| ends[at].meaning.name().unwrap_or(drawn[at]));
        let words = ends.each_ref().map(|end| &end.words[..]);
        let meaning = self.book.label(&self.lifelines.names[label], words, self.protocol);
        let is_hidden_self = from.name == to.name && self.book.hides_self_arrows(self.protocol);
        let mut meanings = ends.iter().map(|end| &end.meaning).chain(meaning);
        if is_hidden_self || meanings.any(|it| matches!(it, Meaning::Hidden)) {
            return None;
        }
        if ends.iter().any(|end| end.is_declared) && [from, to].iter().all(|it| self.lifelines.is_outside(it.name)) {
            self.outside.push(Ident { name: label, span });
            return None;
        }
        let name = meaning.and_then(Meaning::name).map_or(label, |it| it.name);
        let instances = ends.into_iter().filter_map(|end| match end.meaning {
            Meaning::Instance(_, instance) => Some(instance),
            _ => None,
        });
        Some(with_instances(Step { shape: Shape::Leaf(Entry::Arrow { from, to, name }), span }, instances.collect()))
    }

    /// The text of a diagram's `ref` is a label too, and is often prose.
    fn reference(&mut self, drawn: Ident, span: Span) -> Option<Step<Entry>> {
        let meaning = self.book.label(&self.lifelines.names[drawn.name], [&[]; 2], self.protocol);
        let target = meaning.map_or(Some(drawn), Meaning::name)?;
        Some(Step { shape: Shape::Leaf(Entry::Ref(target)), span })
    }

    /// An instance keeps its name, and is hidden with its type.
    fn end(&mut self, drawn: Ident) -> End {
        let Some(kind) = self.type_of(drawn) else { return self.lifelines.settle(drawn, self.book) };
        let end = self.lifelines.settle(kind, self.book);
        if matches!(end.meaning, Meaning::Hidden) { end } else { End { meaning: Meaning::Name(drawn), ..end } }
    }
}
