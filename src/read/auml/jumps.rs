//! Turns `label` and `goto` into blocks with the same traces.
//!
//! The boxes that a jump enters or leaves are laid out as a graph, which [`Paths`] folds back into a block. All other
//! boxes stay as they were written. Each region of a `par` is a graph of its own, as no jump crosses its border.

use ahash::{AHashMap, AHashSet};

use super::paths::{Junction, Paths};
use crate::model::{Block, Entry, Shape, Step, leaves};
use crate::read::blocks::measure;
use crate::read::builder::Builder;
use crate::read::errors::too_deep;
use crate::read::limits;
use crate::source::{Diagnostic, Name, Names, Span};

/// A step of a protocol as AUML has it.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Entry(Entry),
    Label(Name),
    Goto(Name),
}

pub(super) fn remove(items: &Block<Item>, builder: &mut Builder) -> Result<Block<Entry>, Diagnostic> {
    let jumps = Jumps::find(items, builder.names())?;
    let body = jumps.region(items)?;
    if let Some(first) = items.first().filter(|_| !jumps.targets.is_empty()) {
        let (written, made) = (measure(items), measure(&body));
        if made.depth > limits::BLOCK_DEPTH {
            return Err(too_deep(first.span));
        }
        builder.reserve_copies(made.steps.saturating_sub(written.steps), first.span)?;
    }
    Ok(body)
}

struct Jumps {
    labels: AHashMap<Name, Span>,
    /// The labels that some `goto` names.
    targets: AHashSet<Name>,
}

impl Jumps {
    fn find(items: &Block<Item>, names: &Names) -> Result<Self, Diagnostic> {
        let written = || {
            leaves(items).filter_map(|(item, span)| if let Item::Label(it) = *item { Some((it, span)) } else { None })
        };
        let mut labels = AHashMap::new();
        for (label, span) in written() {
            if let Some(first) = labels.insert(label, span) {
                let error = Diagnostic::new(format!("the label `{}` is declared twice", &names[label]));
                return Err(error.at(span, "declared again").at(first, "declared before"));
            }
        }
        let mut targets = AHashSet::new();
        for (item, span) in leaves(items) {
            let Item::Goto(label) = *item else { continue };
            if !labels.contains_key(&label) {
                let help = names.suggest(label, written().map(|(it, _)| it));
                return Err(Diagnostic::new(format!("there is no label `{}`", &names[label])).at(span, "").help(help));
            }
            targets.insert(label);
        }
        Ok(Self { labels, targets })
    }

    /// The whole protocol, or one region of a `par`.
    fn region(&self, items: &Block<Item>) -> Result<Block<Entry>, Diagnostic> {
        let is_jump = |item: &Item| self.is_jump(item);
        let Some(first) = items.iter().find(|step| holds(step, &is_jump)) else { return self.as_written(items) };
        let mut layout = Layout { jumps: self, paths: Paths::new(first.span), labels: AHashMap::new(), gotos: vec![] };
        layout.block(items, Paths::ENTRY, Paths::EXIT)?;
        layout.join_gotos()?;
        layout.paths.fold()
    }

    fn is_jump(&self, item: &Item) -> bool {
        matches!(item, Item::Label(label) | Item::Goto(label) if self.targets.contains(label))
    }

    /// Steps with no jump in them, except inside a `par`.
    fn as_written(&self, items: &[Step<Item>]) -> Result<Block<Entry>, Diagnostic> {
        let mut block = Vec::new();
        for step in items {
            let shape = match &step.shape {
                Shape::Leaf(Item::Entry(entry)) => Shape::Leaf(*entry),
                Shape::Leaf(Item::Label(_) | Item::Goto(_)) => continue,
                Shape::Par(regions) => Shape::Par(regions.iter().map(|it| self.region(it)).collect::<Result<_, _>>()?),
                Shape::Alt(regions) => {
                    Shape::Alt(regions.iter().map(|it| self.as_written(it)).collect::<Result<_, _>>()?)
                }
                Shape::Opt(body) => Shape::Opt(self.as_written(body)?),
                Shape::Loop(body) | Shape::Forever(body) => Shape::Loop(self.as_written(body)?),
                Shape::Derived(..) => unreachable!("AUML has no such block"),
            };
            block.push(Step { shape, span: step.span });
        }
        Ok(block)
    }
}

/// Whether such an item stands in `step`, outside any `par`.
fn holds(step: &Step<Item>, wanted: &impl Fn(&Item) -> bool) -> bool {
    match &step.shape {
        Shape::Leaf(item) => wanted(item),
        Shape::Par(_) => false,
        shape => shape.regions().iter().flatten().any(|step| holds(step, wanted)),
    }
}

/// The graph of one region, as it is being drawn.
struct Layout<'a> {
    jumps: &'a Jumps,
    paths: Paths,
    labels: AHashMap<Name, Junction>,
    gotos: Vec<(Junction, Name, Span)>,
}

impl Layout<'_> {
    fn block(&mut self, items: &[Step<Item>], mut from: Junction, to: Junction) -> Result<(), Diagnostic> {
        // A `stop` is a jump to the exit, and may be the only way out of a loop made by `goto`.
        let jumps = self.jumps;
        let leaves_or_enters = |item: &Item| jumps.is_jump(item) || matches!(item, Item::Entry(Entry::Stop));
        let mut rest = items;
        while let Some(position) = rest.iter().position(|step| holds(step, &leaves_or_enters)) {
            let step = &rest[position];
            let before = self.paths.junction(step.span)?;
            self.paths.add(from, before, jumps.as_written(&rest[..position])?)?;
            from = self.step(step, before)?;
            rest = &rest[position + 1..];
        }
        self.paths.add(from, to, jumps.as_written(rest)?)
    }

    /// Returns the junction after the step.
    fn step(&mut self, step: &Step<Item>, before: Junction) -> Result<Junction, Diagnostic> {
        if let Shape::Leaf(Item::Label(label)) = step.shape {
            self.labels.insert(label, before);
            return Ok(before);
        }
        let after = self.paths.junction(step.span)?;
        match &step.shape {
            Shape::Leaf(Item::Goto(label)) => self.gotos.push((before, *label, step.span)),
            Shape::Leaf(_) => {
                self.paths.add(before, Paths::EXIT, self.jumps.as_written(std::slice::from_ref(step))?)?
            }
            Shape::Opt(_) => self.paths.add(before, after, Vec::new())?,
            Shape::Loop(_) => self.paths.add(after, before, Vec::new())?,
            _ => {}
        }
        for region in step.shape.regions() {
            self.block(region, before, after)?;
        }
        Ok(after)
    }

    fn join_gotos(&mut self) -> Result<(), Diagnostic> {
        for &(from, label, span) in &self.gotos {
            let Some(&to) = self.labels.get(&label) else {
                let error = Diagnostic::new("a `goto` cannot jump into or out of a region of a `par`").at(span, "");
                return Err(error.at(self.jumps.labels[&label], "its label"));
            };
            self.paths.add(from, to, Vec::new())?;
        }
        Ok(())
    }
}
