//! What the hosts of a search agree on, and how a checkpoint brings it back.
//!
//! A search begins by itself in each process. Once it has grown it *enrols*: it gets a name from the states met so far,
//! each host keeps its own share, and the rounds are logged. A resumed search reads its rounds from the log, so its
//! caller sees and decides all that it did before.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Front, Round, Rounds, workers};
use crate::engine::Halt;
use crate::engine::checkpoint::{Chronicle, Snapshot};
use crate::engine::layer::Layer;
use crate::engine::peers::{Pulse, take};
use crate::engine::shard::{Shard, hash};
use crate::engine::shelf::Shelves;
use crate::engine::space::Space;
use crate::engine::weights::Weigh;

/// A smaller search is done again sooner than it is saved or shared. Stored names depend on this.
const STATES_BEFORE_ENROLLING: usize = 1000;

/// The states of a search that has yet to enrol.
#[derive(Default)]
pub(super) struct WarmUp {
    states: usize,
    fingerprint: u64,
}

/// What one host has met in a round.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Part {
    pub states: u64,
    pub edges: u64,
    /// Each class as it is spelled, with a weight.
    pub endings: Vec<(Vec<u32>, Vec<u64>)>,
    pub notes: Vec<Vec<u8>>,
    pub next: Front,
    pub is_spent: bool,
}

impl<'a, S: Space<N>, H: Shard<N>, const N: usize> Rounds<'a, S, H, N> {
    /// The name under which it has enrolled.
    pub fn name(&self) -> Option<&str> {
        self.chronicle.as_ref().map(|chronicle| &chronicle.name[..])
    }

    /// Makes it a further pass of the search of that `name`. It enrols at once if that has, and else never.
    pub fn part_of(mut self, name: Option<&str>, pass: &str) -> Self {
        self.warm_up = None;
        if let Some(name) = name {
            self.enrol(Chronicle::named(self.pass.supervisor, format!("{name} {pass}")));
        }
        self
    }

    /// What `own` gives on each host. It is not called if the checkpoint has the answer.
    pub fn agree<T: Serialize + DeserializeOwned>(&mut self, own: impl FnOnce(&mut Self) -> T) -> Vec<T> {
        let all = self.chronicle.as_mut().and_then(Chronicle::read).unwrap_or_else(|| self.peers().gather(own(self)));
        self.chronicle.iter_mut().for_each(|chronicle| chronicle.write(&all));
        all
    }

    /// Does other work between two rounds. If that halts, the search is saved first.
    pub fn pause<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        Halt::catch(|| work(self)).unwrap_or_else(|halt| {
            // Only a limit on states is sure to halt all hosts here.
            if matches!(halt, Halt::States(_)) || self.peers().0.is_none() && !matches!(halt, Halt::Disk(_)) {
                self.save();
            }
            halt.raise()
        })
    }

    pub(super) fn warm_up(&mut self) {
        let Some(WarmUp { states, fingerprint }) = &mut self.warm_up else { return };
        let layer = self.layer.states.iter().map(hash).fold(N as u64, u64::wrapping_add);
        (*states, *fingerprint) = (*states + self.layer.states.len(), hash(&[*fingerprint, layer]));
        if *states > self.pass.supervisor.budget.trifle(STATES_BEFORE_ENROLLING) {
            let chronicle = Chronicle::of_new_search(self.pass.supervisor, *fingerprint);
            self.warm_up = None;
            self.enrol(chronicle);
        }
    }

    fn enrol(&mut self, (chronicle, snapshot): (Chronicle<'a>, Option<Snapshot>)) {
        self.chronicle = Some(chronicle);
        let Some(Snapshot { shelves, place, .. }) = snapshot else {
            let peers = self.peers();
            return self.layer.keep_own(peers);
        };
        self.release_tables();
        (self.layer, self.shelves) = (Layer::default(), Some(shelves));
        (self.part, self.earlier_labels) = take(&mut &place[..]);
    }

    /// Searches a round or reads it back, and adds up the hosts' parts.
    pub(super) fn share_round(&mut self, weigh: &dyn Weigh) -> Option<(Round, Front)> {
        let mut is_searched = false;
        let parts = self.agree(|rounds| {
            is_searched = true;
            // These are from before the checkpoint.
            rounds.part.notes.iter().for_each(|notes| rounds.space.read_notes(notes));
            rounds.search_round(weigh)
        });
        let (mut round, mut front, mut is_spent) = (Round::default(), Front::default(), false);
        for (host, part) in parts.into_iter().enumerate() {
            if !is_searched || host != self.peers().index() {
                part.notes.iter().for_each(|notes| self.space.read_notes(notes));
            }
            let endings = part.endings.into_iter();
            round.endings.extend(endings.map(|(spelling, weight)| (self.space.class_spelled(&spelling), weight)));
            (round.states, round.edges) = (round.states + part.states, round.edges + part.edges);
            front = Front { states: front.states + part.next.states, bits: front.bits.max(part.next.bits) };
            is_spent |= part.is_spent;
        }
        (!is_spent && !self.is_spent()).then_some((round, front))
    }

    /// Takes a checkpoint or halts, if the hosts have agreed to.
    pub(super) fn obey(&mut self, pulse: &Pulse) {
        if pulse.is_due || pulse.halt.as_ref().is_some_and(|halt| !matches!(halt, Halt::Cluster(_))) {
            self.save();
        }
        if let Some(halt) = &pulse.halt {
            halt.clone().raise();
        }
    }

    pub(super) fn finish_with(&self, shelves: Shelves) {
        if let Some(chronicle) = &self.chronicle {
            chronicle.record(shelves, &(Part::default(), Vec::<usize>::new()));
        }
    }

    pub(super) fn take_part(&mut self) -> Part {
        let mut endings = Vec::new();
        workers(&mut self.workers).for_each(|worker| worker.give_endings(&mut endings));
        self.part.endings.extend(endings.into_iter().map(|(class, weight)| (self.space.spell(class), weight)));
        if self.chronicle.is_some() {
            let notes = self.take_notes();
            self.part.notes.extend((!notes.is_empty()).then_some(notes));
        }
        std::mem::take(&mut self.part)
    }

    pub fn take_notes(&mut self) -> Vec<u8> {
        let space = self.space;
        space.take_notes(&mut self.contexts())
    }

    fn save(&mut self) {
        if !self.chronicle.as_ref().is_some_and(Chronicle::can_record) {
            return;
        }
        let supervisor = self.pass.supervisor;
        supervisor.progress.while_saving(|| {
            self.part = self.take_part();
            let (shelves, labels) = (self.shelve_all().clone(), self.own_labels());
            self.chronicle.iter().for_each(|chronicle| chronicle.record(shelves.clone(), &(&self.part, &labels)));
            supervisor.publish();
        });
    }
}
