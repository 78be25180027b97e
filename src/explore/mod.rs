//! Visits every reachable marking of a Petri net.
//!
//! The bounds of the places are not known, so they are guessed, and each firing checks the guess. A wrong guess is
//! widened, and the search starts again.

mod dependents;
mod firing;
mod groups;
mod guess;
mod layout;
mod paths;
mod sieve;
mod space;

use std::time::Instant;

use crate::engine::{Flood, Progress};
use crate::model::{NetTransition, PetriNet};
use crate::outcome::{Exploration, Extent};
use guess::Guess;
use layout::Layout;
use space::{Markings, Tally};

/// The longest packed marking, in words of 64 bits.
const MOST_WORDS: usize = 256;

/// Searches `net` on the threads of the current rayon pool.
pub fn explore(net: &PetriNet, progress: &Progress) -> Exploration {
    let began = Instant::now();
    if let Some(extent) = paths::early_pump(net) {
        return Exploration { extent, elapsed: began.elapsed() };
    }
    let mut guess = Guess::new(net);
    let extent = loop {
        let layout = match Layout::new(net, &guess) {
            Ok(layout) => layout,
            Err(limit) => break Extent::Unknown(limit),
        };
        let searched = match layout.words {
            1 => search::<1>(net, &layout, progress),
            2 => search::<2>(net, &layout, progress),
            3 => search::<3>(net, &layout, progress),
            4 => search::<4>(net, &layout, progress),
            5..=8 => search::<8>(net, &layout, progress),
            9..=16 => search::<16>(net, &layout, progress),
            17..=64 => search::<64>(net, &layout, progress),
            _ => search::<MOST_WORDS>(net, &layout, progress),
        };
        match searched {
            Ok(extent) => break extent,
            Err(misfit) => guess.widen(layout.stored, &misfit),
        }
    };
    Exploration { extent, elapsed: began.elapsed() }
}

/// Where a guess was wrong.
struct Misfit {
    /// The states expanded in vain.
    states: u64,
    /// The bits that are set in any marking met.
    bits: Vec<u64>,
    /// The fields that overflowed, each shown by the bit above it.
    carries: Vec<u64>,
    /// Bits of the groups that got a second token.
    clashes: Vec<u64>,
}

fn search<const N: usize>(net: &PetriNet, layout: &Layout, progress: &Progress) -> Result<Extent, Misfit> {
    let markings = Markings::<N>::new(net, layout);
    let mut flood = Flood::new(&markings, layout.spare, progress);
    let mut total = Tally::default();
    let mut deadlock = None;
    let mut next_look = 0;
    for depth in 0.. {
        let goes_on = flood.advance();
        let mut round = Tally::default();
        flood.contexts().for_each(|context| round.absorb(std::mem::take(&mut context.tally)));
        deadlock = deadlock.or(round.deadlock.map(|state| (state, depth)));
        // A net is unbounded exactly if its markings get ever fuller, and then the way to a full one holds a pump.
        let (tokens, fullest) = round.fullest;
        if tokens > total.fullest.0 && depth >= next_look {
            next_look = depth + depth / 2 + 1;
            let run = paths::shortest_run(net, layout, &flood, &fullest, depth);
            if let Some(pump) = paths::pump(net, &run, flood.states()) {
                return Ok(pump);
            }
        }
        total.absorb(round);
        if let Some(misfit) = total.misfit(flood.states()) {
            return Err(misfit);
        }
        if !goes_on {
            break;
        }
    }
    Ok(Extent::Bounded {
        states: flood.states(),
        edges: total.edges,
        max_place: total.max_place,
        max_marking: total.fullest.0,
        deadlock: deadlock.map(|(state, depth)| paths::shortest_run(net, layout, &flood, &state, depth)),
    })
}

/// The places whose tokens a transition changes, in order, each with the change.
fn effect(transition: &NetTransition) -> Vec<(usize, i128)> {
    let mut changes = std::collections::BTreeMap::new();
    transition.inputs.iter().for_each(|&(place, weight)| *changes.entry(place).or_default() -= i128::from(weight));
    transition.outputs.iter().for_each(|&(place, weight)| *changes.entry(place).or_default() += i128::from(weight));
    changes.into_iter().filter(|&(_, change)| change != 0).collect()
}

/// Takes `taken` from a plain marking and adds `given`, if it has those tokens and no count wraps.
fn shift(marking: &mut [u64], taken: &[(usize, u64)], given: &[(usize, u64)]) -> bool {
    let can = taken.iter().all(|&(place, weight)| marking[place] >= weight)
        && given.iter().all(|&(place, weight)| marking[place].checked_add(weight).is_some());
    if can {
        taken.iter().for_each(|&(place, weight)| marking[place] -= weight);
        given.iter().for_each(|&(place, weight)| marking[place] += weight);
    }
    can
}

fn initial(net: &PetriNet) -> Vec<u64> {
    net.places.iter().map(|place| place.tokens).collect()
}
