//! The control structure that plans, protocols and scenarios share.

use crate::source::Span;

/// Steps that run in order. `L` is the type of the steps that are not blocks themselves.
pub type Block<L> = Vec<Step<L>>;

/// One step of a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step<L> {
    /// What it does.
    pub shape: Shape<L>,
    /// The whole of a leaf, or the keyword that opens a block.
    pub span: Span,
}

/// What a step does. A statement with a list, such as `post A, B`, is a `Par` of leaves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape<L> {
    /// One statement, or one entry of a reference.
    Leaf(L),
    /// All regions, side by side.
    Par(Vec<Block<L>>),
    /// Exactly one region.
    Alt(Vec<Block<L>>),
    /// The block, or nothing.
    Opt(Block<L>),
    /// The block, one or more times.
    Loop(Block<L>),
    /// The block, again and again, with no way out. Only plans have it.
    Forever(Block<L>),
}

impl<L> Shape<L> {
    /// The blocks directly inside.
    pub fn regions(&self) -> &[Block<L>] {
        match self {
            Shape::Leaf(_) => &[],
            Shape::Par(regions) | Shape::Alt(regions) => regions,
            Shape::Opt(body) | Shape::Loop(body) | Shape::Forever(body) => std::slice::from_ref(body),
        }
    }

    /// The same shape, with its leaf or its regions replaced.
    pub fn map<M>(&self, leaf: impl FnOnce(&L) -> Shape<M>, mut region: impl FnMut(&Block<L>) -> Block<M>) -> Shape<M> {
        match self {
            Shape::Leaf(it) => leaf(it),
            Shape::Par(regions) => Shape::Par(regions.iter().map(region).collect()),
            Shape::Alt(regions) => Shape::Alt(regions.iter().map(region).collect()),
            Shape::Opt(body) => Shape::Opt(region(body)),
            Shape::Loop(body) => Shape::Loop(region(body)),
            Shape::Forever(body) => Shape::Forever(region(body)),
        }
    }
}

/// Every leaf of `block` with its span, at any depth, in the order written.
pub fn leaves<L>(block: &[Step<L>]) -> impl Iterator<Item = (&L, Span)> {
    let mut open = smallvec::SmallVec::<[_; 8]>::from_iter([block.iter()]);
    std::iter::from_fn(move || {
        loop {
            match open.last_mut()?.next() {
                Some(Step { shape: Shape::Leaf(leaf), span }) => return Some((leaf, *span)),
                Some(step) => open.extend(step.shape.regions().iter().rev().map(|region| region.iter())),
                None => drop(open.pop()),
            }
        }
    })
}
