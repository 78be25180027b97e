//! Nests the fragments of a diagram, and gives each its meaning in the model's blocks.

use std::mem::take;

use super::Lifeline;
use crate::model::{Block, Shape, Step};
use crate::read::blocks::{maybe, measure, rounds, several};
use crate::read::errors::too_deep;
use crate::read::limits;
use crate::source::{Diagnostic, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::read) enum Kind {
    Alt,
    Opt,
    Par,
    /// Zero or more times.
    Loop,
    /// May be taken in place of the rest of the fragment round it.
    Break,
    /// Means no more than its contents.
    Group,
}

/// A step whose names are not yet the design's. A label is a position in the drawing's list.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    Arrow { from: Lifeline, to: Lifeline, label: usize },
    Ref { label: usize },
}

enum Item {
    Step(Step<Mark>),
    Break(Block<Mark>, Span),
}

/// A fragment whose `end` is still to come.
struct Open {
    kind: Kind,
    span: Span,
    finished_regions: Vec<Vec<Item>>,
    /// The items before it, in the region that holds it.
    before: Vec<Item>,
    beside: Option<usize>,
}

#[derive(Default)]
pub(in crate::read) struct Fragments {
    open: Vec<Open>,
    region: Vec<Item>,
    /// Where in the region the last thing drawn begins, if it has steps.
    last: Option<usize>,
    /// The same, if the next thing runs beside it.
    beside: Option<usize>,
    /// The steps that were doubled for the sake of a `break`.
    pub(super) copies: usize,
    is_past_limit: bool,
}

impl Fragments {
    pub(super) fn add(&mut self, marks: impl IntoIterator<Item = Mark>, span: Span) {
        let leaves = Vec::from_iter(marks.into_iter().map(|mark| vec![Step { shape: Shape::Leaf(mark), span }]));
        self.append(items(several(leaves, Shape::Par, span)));
    }

    /// Says whether the next thing drawn runs beside the last.
    pub fn set_beside(&mut self, is_beside: bool) {
        self.beside = self.last.filter(|_| is_beside);
    }

    /// Something was drawn that has no steps, such as a note.
    pub fn add_blank(&mut self) {
        self.last = self.beside.take();
    }

    /// The innermost fragment that has not ended.
    pub fn unclosed(&self) -> Option<(Kind, Span)> {
        self.open.last().map(|open| (open.kind, open.span))
    }

    pub(super) fn is_past_limit(&self) -> bool {
        self.is_past_limit
    }

    pub(super) fn open(&mut self, kind: Kind, span: Span) -> Result<(), Diagnostic> {
        let (before, beside) = (take(&mut self.region), self.beside.take());
        self.open.push(Open { kind, span, finished_regions: Vec::new(), before, beside });
        self.last = None;
        self.within_depth(self.open.len() + 1, span)
    }

    pub(super) fn divide(&mut self, span: Span) -> Result<Kind, Diagnostic> {
        let open = self.open.last_mut().ok_or_else(|| outside_any_fragment(span))?;
        open.finished_regions.push(take(&mut self.region));
        self.last = None;
        Ok(open.kind)
    }

    pub(super) fn close(&mut self, end: Span) -> Result<(), Diagnostic> {
        let Open { kind, span, finished_regions: mut regions, before, beside } =
            self.open.pop().ok_or_else(|| outside_any_fragment(end))?;
        regions.push(std::mem::replace(&mut self.region, before));
        let made = match (kind, &mut regions[..]) {
            (Kind::Group, [only]) => take(only),
            (Kind::Loop, [only]) => items(self.loop_of(take(only), span)?),
            _ => {
                let regions = regions.into_iter().map(|it| self.block(it, span)).collect::<Result<Vec<_>, _>>()?;
                let is_single = regions.len() == 1;
                let body = several(regions, if kind == Kind::Par { Shape::Par } else { Shape::Alt }, span);
                match kind {
                    Kind::Break => vec![Item::Break(body, span)],
                    Kind::Loop => items(rounds(body, span)),
                    Kind::Opt => items(maybe(body, span)),
                    Kind::Alt if is_single => items(maybe(body, span)),
                    Kind::Alt | Kind::Par | Kind::Group => items(body),
                }
            }
        };
        self.beside = beside;
        self.append(made);
        Ok(())
    }

    /// The steps of the whole diagram.
    pub(super) fn finish(&mut self, span: Span) -> Result<Block<Mark>, Diagnostic> {
        let region = take(&mut self.region);
        self.block(region, span)
    }

    fn append(&mut self, made: Vec<Item>) {
        let is_step = |item: &Item| matches!(item, Item::Step(_));
        match self.beside.take() {
            Some(start) if made.is_empty() => self.last = Some(start),
            Some(start) if made.iter().chain(&self.region[start..]).all(is_step) => {
                let (mut earlier, later) = (steps(self.region.split_off(start)), steps(made));
                match &mut earlier[..] {
                    [Step { shape: Shape::Par(regions), .. }] => regions.push(later),
                    _ => earlier = vec![Step { span: later[0].span, shape: Shape::Par(vec![earlier, later]) }],
                }
                self.region.extend(items(earlier));
                self.last = Some(start);
            }
            _ => {
                self.last = (!made.is_empty()).then_some(self.region.len());
                self.region.extend(made);
            }
        }
    }

    /// A region in which each `break` is an alternative to all that follows it.
    fn block(&mut self, region: Vec<Item>, span: Span) -> Result<Block<Mark>, Diagnostic> {
        let breaks = region.iter().filter(|item| matches!(item, Item::Break(..))).count();
        self.within_depth(breaks, span)?;
        let mut backwards = Vec::new();
        for item in region.into_iter().rev() {
            match item {
                Item::Step(step) => backwards.push(step),
                Item::Break(body, span) => {
                    backwards.reverse();
                    backwards = match (body, backwards) {
                        (only, none) | (none, only) if none.is_empty() => maybe(only, span),
                        (body, rest) => several(vec![body, rest], Shape::Alt, span),
                    };
                }
            }
        }
        backwards.reverse();
        self.within_depth(measure(&backwards).depth, span).map(|()| backwards)
    }

    /// Any number of whole rounds, and then perhaps one that a `break` cuts short.
    fn loop_of(&mut self, mut region: Vec<Item>, span: Span) -> Result<Block<Mark>, Diagnostic> {
        let Some(last_break) = region.iter().rposition(|item| matches!(item, Item::Break(..))) else {
            return Ok(rounds(self.block(region, span)?, span));
        };
        let copy = |item: &Item| if let Item::Step(step) = item { Some(step.clone()) } else { None };
        let whole = Vec::from_iter(region.iter().filter_map(copy));
        self.copies += measure(&whole).steps;
        if self.copies > limits::COPIED_STEPS {
            self.is_past_limit = true;
            return Err(limits::too_many_copies(span));
        }
        region.truncate(last_break + 1);
        if let Some(Item::Break(body, _)) = region.pop() {
            region.extend(items(body));
        }
        let cut_short = maybe(self.block(region, span)?, span);
        Ok(rounds(whole, span).into_iter().chain(cut_short).collect())
    }

    fn within_depth(&mut self, depth: usize, span: Span) -> Result<(), Diagnostic> {
        self.is_past_limit |= depth > limits::BLOCK_DEPTH;
        if depth > limits::BLOCK_DEPTH { Err(too_deep(span)) } else { Ok(()) }
    }
}

fn items(block: Block<Mark>) -> Vec<Item> {
    block.into_iter().map(Item::Step).collect()
}

fn steps(items: Vec<Item>) -> Block<Mark> {
    items.into_iter().filter_map(|item| if let Item::Step(step) = item { Some(step) } else { None }).collect()
}

fn outside_any_fragment(span: Span) -> Diagnostic {
    Diagnostic::new("this stands outside any fragment").at(span, "")
}
