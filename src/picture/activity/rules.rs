//! The first three rules that shrink an activity diagram and keep its traces. The fourth changes no term, only what is
//! drawn twice, so it is in `wiring`.

use indexmap::IndexMap;

use super::terms::{Flow, Piece, PieceId, Region, Terms};

/// The end of a region at which others may agree with it.
#[derive(Clone, Copy)]
enum Side {
    Prefix,
    Suffix,
}

/// A choice between `regions`, to whose flows the rules have been applied already.
pub(super) fn alt(terms: &mut Terms, mut regions: Vec<Region>) -> Flow {
    loop {
        let before = regions.len();
        // Prefixes go first. They give a goal the form in which rule 4 draws its children once.
        regions = factor(terms, regions, Side::Prefix);
        regions = factor(terms, regions, Side::Suffix);
        if regions.len() == before {
            break;
        }
    }
    match <[Region; 1]>::try_from(regions) {
        // Rule 3.
        Ok([only]) => only.flow,
        Err(regions) => vec![terms.add(Piece::Alt(regions))],
    }
}

/// Rules 1 and 2: regions that agree at this side become one.
fn factor(terms: &mut Terms, regions: Vec<Region>, side: Side) -> Vec<Region> {
    let mut groups = IndexMap::<_, Vec<Region>>::new();
    regions.into_iter().for_each(|region| groups.entry(side.piece(&region.flow, 0)).or_default().push(region));
    groups.into_values().map(|group| join(terms, group, side)).collect()
}

fn join(terms: &mut Terms, mut group: Vec<Region>, side: Side) -> Region {
    let ways = group.iter().flat_map(|region| region.ways.iter().cloned()).collect();
    let first = group[0].flow.clone();
    if group.iter().all(|region| region.flow == first) {
        return Region { ways, flow: first };
    }
    let is_common = |&offset: &usize| group.iter().all(|it| side.piece(&it.flow, offset) == side.piece(&first, offset));
    let length = (0..first.len()).take_while(is_common).count();
    let flow = match side {
        Side::Prefix => {
            group.iter_mut().for_each(|region| drop(region.flow.drain(..length)));
            [&first[..length], &alt(terms, group)].concat()
        }
        Side::Suffix => {
            group.iter_mut().for_each(|region| region.flow.truncate(region.flow.len() - length));
            [&alt(terms, group), &first[first.len() - length..]].concat()
        }
    };
    Region { ways, flow }
}

impl Side {
    /// The piece that lies so far in from this side.
    fn piece(self, flow: &[PieceId], offset: usize) -> Option<PieceId> {
        match self {
            Side::Prefix => flow.get(offset).copied(),
            Side::Suffix => flow.iter().rev().nth(offset).copied(),
        }
    }
}
