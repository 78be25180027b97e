//! A product as the engine's space. An edge's label is the position of its turn.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dashmap::DashSet;

use super::guide::Place;
use super::product::{MOST_TURNS, Product, Spot, Turns};
use super::world::Moment;
use crate::engine::{Class, Label, Marked, Space, State, Successors};
use crate::model::purpose::End;
use crate::source::Diagnostic;

pub(super) const WORDS: usize = 2;

pub(super) type Packed = State<WORDS>;

/// The classes of the runs that are over. Those that end in `success` or `failure` are [`ending_in`] it.
pub(super) const STUCK: Class = 2;
pub(super) const TOO_DEEP: Class = 3;
/// It has come to a state that [`Runs::goal`] holds of.
pub(super) const GOAL: Class = 4;

pub(super) fn ending_in(end: End) -> Class {
    end as Class
}

/// What all passes over one product share.
pub(super) struct Notes {
    /// For each state of the purpose.
    pub is_reached: Vec<AtomicBool>,
    /// Of the limits that have left turns out, the one whose message comes first.
    pub limit: Mutex<Option<Diagnostic>>,
    /// While it is set, the states that are expanded lie at the greatest depth.
    pub is_deepest: AtomicBool,
    /// Those states. No pass goes on from them.
    deepest: DashSet<Packed, ahash::RandomState>,
}

#[derive(Clone, Copy)]
pub(super) struct Runs<'a> {
    pub product: &'a Product<'a>,
    pub notes: &'a Notes,
    pub goal: Option<&'a (dyn Fn(&Packed) -> bool + Sync)>,
}

impl Notes {
    pub fn new(states: usize) -> Self {
        let (limit, is_deepest, deepest) = Default::default();
        Self { is_reached: (0..states).map(|_| AtomicBool::new(false)).collect(), limit, is_deepest, deepest }
    }
}

pub(super) fn pack(spot: Spot) -> Packed {
    let Place::In(state) = spot.place else { unreachable!("an end is no state of the engine's") };
    [u64::from(spot.moment.world) << 32 | u64::from(spot.moment.due), state.into()]
}

impl Space<WORDS> for Runs<'_> {
    type Context = ();

    fn context(&self) {}

    fn initial(&self) -> Packed {
        pack(Spot::START)
    }

    fn labels(&self) -> usize {
        MOST_TURNS
    }

    fn successors(&self, (): &mut (), packed: &Packed, out: &mut Successors<WORDS>) {
        let (Self { product, notes, goal }, state) = (self, packed[1] as u32);
        let spot =
            Spot { moment: Moment { world: (packed[0] >> 32) as u32, due: packed[0] as u32 }, place: Place::In(state) };
        if !notes.is_reached[state as usize].load(Relaxed) {
            notes.is_reached[state as usize].store(true, Relaxed);
        }
        if goal.is_some_and(|is_goal| is_goal(packed)) {
            return out.ending(GOAL, None);
        }
        if notes.is_deepest.load(Relaxed) {
            notes.deepest.insert(*packed);
        }
        if notes.deepest.contains(packed) {
            return out.ending(if product.can_go_on(spot) { TOO_DEEP } else { STUCK }, None);
        }
        let Turns { each, limit } = product.turns(spot);
        match limit {
            None if each.is_empty() => out.ending(STUCK, None),
            None => {}
            Some(limit) => {
                let mut first = notes.limit.lock().expect("nothing halts with it");
                *first = first.take().into_iter().chain([limit]).min_by_key(|it| (it.message.clone(), it.span()));
            }
        }
        for (label, turn) in (0 as Label..).zip(each) {
            match turn.to.place {
                Place::In(_) => out.edge(label, pack(turn.to)),
                Place::At(end) => out.ending(ending_in(end), Some(label)),
            }
        }
    }
}

/// Every edge has all marks, so every cycle is accepting.
impl Marked<WORDS> for Runs<'_> {
    fn mark_words(&self) -> usize {
        1
    }

    fn marks<'c>(&'c self, (): &'c (), _: usize) -> &'c [u64] {
        &[u64::MAX]
    }

    fn passed_over(&self, (): &(), _: usize, _: &mut Vec<usize>) {}
}
