//! Makes and measures blocks. A block with no steps in it leaves nothing behind, so that it is no choice to cover.

use crate::model::{Block, Shape, Step};
use crate::source::Span;

/// The block, or nothing.
pub(super) fn maybe<L>(block: Block<L>, span: Span) -> Block<L> {
    if block.is_empty() { block } else { vec![Step { shape: Shape::Opt(block), span }] }
}

/// One round or more.
pub(super) fn repeated<L>(block: Block<L>, span: Span) -> Block<L> {
    if block.is_empty() { block } else { vec![Step { shape: Shape::Loop(block), span }] }
}

/// Any number of rounds.
pub(super) fn rounds<L>(block: Block<L>, span: Span) -> Block<L> {
    maybe(repeated(block, span), span)
}

/// A choice, which is optional if a region is empty.
pub(super) fn one_of<L>(mut regions: Vec<Block<L>>, span: Span) -> Block<L> {
    let is_optional = regions.iter().any(Vec::is_empty);
    regions.retain(|region| !region.is_empty());
    let chosen = several(regions, Shape::Alt, span);
    if is_optional { maybe(chosen, span) } else { chosen }
}

pub(super) fn side_by_side<L>(mut regions: Vec<Block<L>>, span: Span) -> Block<L> {
    regions.retain(|region| !region.is_empty());
    several(regions, Shape::Par, span)
}

/// An `Alt` or a `Par` that keeps its empty regions. One region stands for itself.
pub(super) fn several<L>(mut regions: Vec<Block<L>>, shape: fn(Vec<Block<L>>) -> Shape<L>, span: Span) -> Block<L> {
    if regions.len() == 1 || regions.iter().all(Vec::is_empty) {
        return regions.pop().unwrap_or_default();
    }
    vec![Step { shape: shape(regions), span }]
}

/// The leaves in any order, as one step at `span`.
pub(super) fn any_order<L>(leaves: impl IntoIterator<Item = (L, Span)>, span: Span) -> Step<L> {
    let regions = leaves.into_iter().map(|(leaf, span)| vec![Step { shape: Shape::Leaf(leaf), span }]);
    Step { shape: Shape::Par(regions.collect()), span }
}

pub(super) struct Size {
    pub steps: usize,
    /// Blocks inside one another, the outermost included.
    pub depth: usize,
}

pub(super) fn measure<L>(block: &[Step<L>]) -> Size {
    let regions = block.iter().flat_map(|step| step.shape.regions()).map(|region| measure(region));
    regions.fold(Size { steps: block.len(), depth: 1 }, |all, region| Size {
        steps: all.steps + region.steps,
        depth: all.depth.max(region.depth + 1),
    })
}
