//! The parts of an activity. Each is kept once, so that two are the same if their numbers are.

use indexmap::IndexMap;

use crate::engine::Label;

pub(super) type PieceId = usize;

/// Pieces in sequence.
pub(super) type Flow = Vec<PieceId>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Piece {
    Action(Label),
    Par(Vec<Flow>),
    Alt(Vec<Region>),
    Loop(Flow),
    Stop,
}

/// One edge out of a decision, and what follows it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Region {
    /// The ways of realising a goal, or the variations, that take it.
    pub ways: Vec<String>,
    pub flow: Flow,
}

#[derive(Default)]
pub(super) struct Terms {
    /// Each with whether it always stops.
    pieces: IndexMap<Piece, bool, ahash::RandomState>,
}

impl Terms {
    pub fn add(&mut self, piece: Piece) -> PieceId {
        let always_stops = match &piece {
            Piece::Action(_) => false,
            Piece::Par(flows) => flows.iter().any(|flow| self.always_stops(flow)),
            Piece::Alt(regions) => regions.iter().all(|region| self.always_stops(&region.flow)),
            Piece::Loop(body) => self.always_stops(body),
            Piece::Stop => true,
        };
        self.pieces.insert_full(piece, always_stops).0
    }

    pub fn get(&self, id: PieceId) -> &Piece {
        self.pieces.get_index(id).expect("it was added").0
    }

    /// Whether every way through the flow meets a `stop`.
    pub fn always_stops(&self, flow: &[PieceId]) -> bool {
        flow.iter().any(|&piece| self.pieces[piece])
    }
}
