//! The parts of an activity. Each is kept once, so that two are the same if their numbers are.

use ahash::AHashMap;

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
    pieces: Vec<Piece>,
    always_stops: Vec<bool>,
    ids: AHashMap<Piece, PieceId>,
}

impl Terms {
    pub fn add(&mut self, piece: Piece) -> PieceId {
        if let Some(&id) = self.ids.get(&piece) {
            return id;
        }
        self.always_stops.push(match &piece {
            Piece::Action(_) => false,
            Piece::Par(flows) => flows.iter().any(|flow| self.always_stops(flow)),
            Piece::Alt(regions) => regions.iter().all(|region| self.always_stops(&region.flow)),
            Piece::Loop(body) => self.always_stops(body),
            Piece::Stop => true,
        });
        self.ids.insert(piece.clone(), self.pieces.len());
        self.pieces.push(piece);
        self.pieces.len() - 1
    }

    pub fn get(&self, id: PieceId) -> &Piece {
        &self.pieces[id]
    }

    /// Whether every way through the flow meets a `stop`.
    pub fn always_stops(&self, flow: &[PieceId]) -> bool {
        flow.iter().any(|&piece| self.always_stops[piece])
    }
}
