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
mod rewinder;
mod sieve;
mod space;

use std::time::Instant;

use crate::engine::{Flood, NoticeKind, Supervisor};
use crate::model::{NetTransition, PetriNet};
use crate::outcome::{Exploration, Extent};
use guess::Guess;
use layout::Layout;
use space::{Markings, Tally};

/// The longest packed marking, in words of 64 bits.
const MOST_WORDS: usize = 256;

/// Searches `net` on the threads of the current rayon pool, unless it has more than `most_states`.
pub fn explore(net: &PetriNet, most_states: Option<u64>, supervisor: &Supervisor) -> Exploration {
    let (began, mut explorer) = (Instant::now(), Explorer { net, most_states, supervisor, deadlock: None });
    let (extent, early_deadlock) = match supervisor.guard(|| supervisor.once("net", || explorer.extent())) {
        Ok(extent) => (extent, None),
        Err(halt) => (Extent::cut_short(&halt, supervisor.remedy(&halt).as_deref()), explorer.deadlock),
    };
    Exploration { extent, early_deadlock, elapsed: began.elapsed() }
}

struct Explorer<'a> {
    net: &'a PetriNet,
    most_states: Option<u64>,
    supervisor: &'a Supervisor,
    /// A shortest run to a deadlock, once one has been met.
    deadlock: Option<Vec<usize>>,
}

/// Where a guess was wrong.
#[derive(serde::Serialize, serde::Deserialize)]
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

impl Explorer<'_> {
    fn extent(&mut self) -> Extent {
        if let Some(extent) = paths::early_pump(self.net) {
            return extent;
        }
        let (mut guess, mut attempt) = (Guess::new(self.net), 0);
        loop {
            let layout = match Layout::new(self.net, &guess) {
                Ok(layout) => layout,
                Err(limit) => return Extent::Unknown(limit),
            };
            attempt += 1;
            let name = format!("attempt {attempt} in {} words", layout.words);
            let searched = self.supervisor.once(&name, || match layout.words {
                1 => self.search::<1>(&layout),
                2 => self.search::<2>(&layout),
                3 => self.search::<3>(&layout),
                4 => self.search::<4>(&layout),
                5..=8 => self.search::<8>(&layout),
                9..=16 => self.search::<16>(&layout),
                17..=64 => self.search::<64>(&layout),
                _ => self.search::<MOST_WORDS>(&layout),
            });
            match searched {
                Ok(extent) => return extent,
                Err(misfit) => guess.widen(layout.stored, &misfit),
            }
        }
    }

    fn search<const N: usize>(&mut self, layout: &Layout) -> Result<Extent, Misfit> {
        let (net, markings) = (self.net, Markings::<N>::new(self.net, layout));
        let mut flood = Flood::new(&markings, layout.spare, self.supervisor);
        let (mut total, mut next_look) = (Tally::default(), 0);
        for depth in 0.. {
            let next = flood.advance();
            let (round, states) = (markings.take_tally(flood.contexts()), flood.states());
            // A net is unbounded exactly if its markings get ever fuller, and then the way to a full one holds a pump.
            let (tokens, fullest) = round.fullest;
            if tokens > total.fullest.0 && depth >= next_look {
                next_look = depth + depth / 2 + 1;
                let run = flood.look_back(|depths| paths::shortest_run(net, layout, depths, &fullest, depth));
                if let Some(pump) = paths::pump(net, &run, states) {
                    return Ok(pump);
                }
            }
            let first_deadlock = round.deadlock.filter(|_| total.deadlock.is_none());
            total.absorb(round);
            if let Some(misfit) = total.misfit(states) {
                return Err(misfit);
            }
            if let Some(state) = first_deadlock {
                let run = flood.look_back(|depths| paths::shortest_run(net, layout, depths, &state, depth));
                if self.deadlock.replace(run).is_none() {
                    let message = format!("`{}` has a deadlock at depth {depth}", net.name);
                    self.supervisor.progress.announce(NoticeKind::Fault, message);
                }
            }
            match self.most_states.filter(|&most| states + next > most) {
                _ if next == 0 => break,
                Some(most) => flood.halt_at(most),
                None => {}
            }
        }
        let Tally { edges, max_place, fullest: (max_marking, _), .. } = total;
        Ok(Extent::Bounded { states: flood.states(), edges, max_place, max_marking, deadlock: self.deadlock.clone() })
    }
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
