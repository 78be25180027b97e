//! What a sequence diagram is made of, and a reference in those terms.

use crate::model::{Entry, Occurrence, Shape, Step};
use crate::read::limits::BLOCK_DEPTH;
use crate::source::{Diagnostic, Name, Span};

/// Who stands at one end of an arrow.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Party {
    Named(Name),
    /// Where a scenario's percepts come from, and its actions go.
    Environment,
    /// The agent of a scenario's step that names no role.
    Anyone,
}

#[derive(Clone)]
pub(super) enum Part {
    Arrow(Party, Party, Name),
    Ref(Name),
    Stop,
    Frame(Frame),
}

#[derive(Clone)]
pub(super) struct Frame {
    pub kind: Kind,
    pub regions: Vec<Vec<Part>>,
    pub span: Span,
    /// The levels of blocks that it is read back as.
    height: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Alt,
    Opt,
    Par,
    /// One or more times.
    Loop,
    /// Zero or more times, as UML's loop.
    AnyTimes,
    /// The contents and then the end of the protocol, or else nothing. It stands in no other frame.
    Break,
}

impl Kind {
    pub fn keyword(self) -> &'static str {
        match self {
            Kind::Alt => "alt",
            Kind::Opt => "opt",
            Kind::Par => "par",
            Kind::Loop | Kind::AnyTimes => "loop",
            Kind::Break => "break",
        }
    }
}

/// The parts of steps that have no [`Shape::Derived`] among them.
pub(super) fn parts(block: &[Step<Entry>]) -> Result<Vec<Part>, Diagnostic> {
    let mut all = Vec::new();
    for Step { shape, span } in block {
        let kind = match *shape {
            Shape::Leaf(entry) => {
                all.push(leaf(entry));
                continue;
            }
            Shape::Par(_) => Kind::Par,
            Shape::Alt(_) => Kind::Alt,
            Shape::Opt(_) => Kind::Opt,
            Shape::Loop(_) | Shape::Forever(_) => Kind::Loop,
            Shape::Derived(..) => unreachable!("the copies are written out"),
        };
        all.extend(framed(kind, shape.regions().iter().map(|it| parts(it)).collect::<Result<_, _>>()?, *span)?);
    }
    Ok(all)
}

pub(super) fn leaf(entry: Entry) -> Part {
    match entry {
        Entry::Arrow { from, to, name } => Part::Arrow(Party::Named(from.name), Party::Named(to.name), name),
        Entry::Occurs { kind, name, by } => match (kind, by.map_or(Party::Anyone, |role| Party::Named(role.name))) {
            (Occurrence::Percept, agent) => Part::Arrow(Party::Environment, agent, name),
            (Occurrence::Action, agent) => Part::Arrow(agent, Party::Environment, name),
            (Occurrence::Goal, agent) => Part::Arrow(agent, agent, name),
        },
        Entry::Ref(target) => Part::Ref(target.name),
        Entry::Stop => Part::Stop,
    }
}

/// A frame, unless it would say no more than its contents. An `alt` of one region would be read as an `opt`.
pub(super) fn framed(kind: Kind, mut regions: Vec<Vec<Part>>, span: Span) -> Result<Vec<Part>, Diagnostic> {
    if kind == Kind::Par {
        regions.retain(|region| !region.is_empty());
    }
    let is_idle = kind != Kind::Break && regions.iter().all(Vec::is_empty);
    if is_idle || regions.len() == 1 && matches!(kind, Kind::Alt | Kind::Par) {
        return Ok(regions.pop().unwrap_or_default());
    }
    let inner = regions.iter().flatten().map(|part| if let Part::Frame(frame) = part { frame.height } else { 0 });
    let height = inner.max().unwrap_or(0) + if kind == Kind::AnyTimes { 2 } else { 1 };
    if height >= BLOCK_DEPTH {
        let message = format!("the diagram's frames would be nested deeper than the limit of {BLOCK_DEPTH}");
        return Err(Diagnostic::new(message).at(span, ""));
    }
    Ok(vec![Part::Frame(Frame { kind, regions, span, height })])
}

/// Calls `each` with every part, at any depth, in the order written.
pub(super) fn visit(parts: &[Part], each: &mut dyn FnMut(&Part)) {
    for part in parts {
        each(part);
        if let Part::Frame(frame) = part {
            frame.regions.iter().for_each(|region| visit(region, each));
        }
    }
}
