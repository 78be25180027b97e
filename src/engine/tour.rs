//! A search that visits every state and tells what endings it meets, but counts no runs.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::chart::Chart;
use super::cycles::Census;
use super::escapes::{all_can_escape, escape_bytes};
use super::expander::Marked;
use super::numbered::Numbered;
use super::peers::Peers;
use super::rounds::{Pass, Rounds};
use super::shelf::{Ledger, read_all};
use super::space::{Class, Label, Space, State};
use super::tips::Tips;
use super::trail::first_shortest_runs;
use super::trapped::find_trapped;
use super::weights::Admit;
use super::{Phase, Supervisor, to_bytes};

/// A breadth-first search that its caller advances round by round. Nothing that it tells depends on threads or hosts.
pub struct Tour<'a, S: Space<N>, const N: usize> {
    rounds: Rounds<'a, S, Numbered<N>, N>,
    supervisor: &'a Supervisor,
    tips: Tips,
    /// The states expanded so far.
    pub states: u64,
    /// Their edges.
    pub edges: u64,
}

/// Finds runs among the states that a tour has met.
pub struct Tracer<'a> {
    supervisor: &'a Supervisor,
    /// What the checkpoints call the tour.
    name: Option<String>,
}

/// How the traps are found.
#[derive(Clone, Copy, Serialize, serde::Deserialize)]
enum Traps {
    None,
    InMemory,
    OnShelves,
}

impl<'a, S: Space<N>, const N: usize> Tour<'a, S, N> {
    /// `asks_for_traps` says whether [`Self::into_traps`] is likely to follow. It changes only the cost.
    pub fn new(space: &'a S, asks_for_traps: bool, supervisor: &'a Supervisor) -> Self {
        let tips = if asks_for_traps && supervisor.peers().0.is_none() { Tips::new() } else { Tips::default() };
        let pass = Pass::new(supervisor, Admit::First, Phase::Searching);
        let rounds = Rounds::new(space, pass, Numbered::new(Admit::First), &Tips::default(), 0);
        Self { rounds, supervisor, tips, states: 0, edges: 0 }
    }

    /// The states of the next layer. With none, the search is complete.
    pub fn waiting(&self) -> u64 {
        self.rounds.front().states
    }

    /// Expands one layer, and gives the classes of its endings. A class may come more than once.
    pub fn advance(&mut self) -> Vec<Class> {
        if self.tips.are_kept() {
            match self.rounds.tables_with_room_for(0).map(<[_]>::len) {
                Some(shards) => self.tips.begin_round(self.rounds.layer(), shards),
                None => self.tips = Tips::default(),
            }
        }
        let round = self.rounds.advance(&self.tips).expect("the space of a tour is never spent");
        self.tips.end_round();
        (self.states, self.edges) = (self.states + round.states, self.edges + round.edges);
        round.endings.into_iter().map(|(class, _)| class).collect()
    }

    /// Lets the space take the notes of its workers.
    pub fn take_notes(&mut self) {
        self.rounds.take_notes();
    }

    /// It is good for the classes that have been met by now.
    pub fn tracer(&self) -> Tracer<'a> {
        Tracer { supervisor: self.supervisor, name: self.rounds.name().map(str::to_owned) }
    }

    /// Does other work between two rounds. If that halts, the search is saved first.
    pub fn pause<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        super::Halt::catch(|| work(self)).unwrap_or_else(|halt| self.rounds.pause(|_| halt.raise()))
    }

    /// What `look` makes of a chart of the states met so far that `keeps` holds of. `twin` has the same edges.
    ///
    /// If it `is_planned`, it comes at the same round whatever the limits are, and a checkpoint remembers its answer.
    pub fn look<T: Serialize + DeserializeOwned>(
        &mut self,
        twin: &S,
        keeps: &dyn Fn(&State<N>) -> bool,
        is_planned: bool,
        look: impl FnOnce(&Chart<S, N>) -> T,
    ) -> T
    where
        S: Marked<N>,
    {
        let (supervisor, degree) = (self.supervisor, self.degree());
        let work = |rounds: &mut Rounds<S, Numbered<N>, N>| {
            rounds.pause(|rounds| {
                let (peers, (tables, ledger)) = (rounds.peers(), rounds.stores());
                look(&Chart::new(twin, gather(tables, ledger, keeps, peers, supervisor), degree, supervisor))
            })
        };
        if is_planned { self.rounds.agree(work).swap_remove(0) } else { work(&mut self.rounds) }
    }

    /// Ends a complete search. It gives a chart that has every *trap*: a state after which `twin` has no ending, and some
    /// mark never comes. It may give nothing if there is none.
    ///
    /// `twin` has an ending wherever the tour's space has one, and the same edges where it has none. So have the `aims`,
    /// and a state that reaches an ending in each of them is no trap. They serve where the states are not in memory.
    pub fn into_traps<'t>(mut self, twin: &'t S, aims: &[S]) -> Option<Chart<'t, S, N>>
    where
        S: Marked<N>,
        'a: 't,
    {
        let (supervisor, states, degree) = (self.supervisor, self.states, self.degree());
        let tips = Some(std::mem::take(&mut self.tips)).filter(Tips::are_kept);
        let choose = |rounds: &mut Rounds<S, Numbered<N>, N>| {
            let tables = rounds.tables_with_room_for(states * escape_bytes(twin));
            if tables.zip(tips).is_some_and(|(tables, tips)| all_can_escape(twin, tables, tips, supervisor)) {
                Traps::None
            } else if rounds.tables_with_room_for(Chart::bytes(twin, states, degree)).is_some() {
                Traps::InMemory
            } else {
                Traps::OnShelves
            }
        };
        let traps = self.rounds.agree(|rounds| rounds.pause(choose))[0];
        if let Traps::None = traps {
            self.finish();
            return None;
        }
        let (Tracer { name, .. }, peers) = (self.tracer(), self.rounds.peers());
        let ledger = self.rounds.into_ledger(&self.tips);
        let doubtful = if let Traps::InMemory = traps {
            gather(&[], Some(&ledger), &|_| true, peers, supervisor)
        } else {
            let mut doubtful = ahash::AHashSet::new();
            for (at, space) in aims.iter().enumerate() {
                let (name, ledger) = (name.as_ref().map(|name| format!("{name} aim {at}")), ledger.clone());
                let census =
                    Census { space, supervisor, name: name.as_deref(), peers, ledger, states, has_no_traps: false };
                doubtful.extend(find_trapped(&census).into_iter().flat_map(|trapped| trapped.states));
            }
            Vec::from_iter(doubtful)
        };
        Some(Chart::new(twin, doubtful, degree, supervisor))
    }

    /// Ends the search.
    pub fn finish(self) {
        self.rounds.finish();
    }

    fn degree(&self) -> u64 {
        self.edges.div_ceil(self.states.max(1))
    }
}

impl Tracer<'_> {
    /// For each of `classes`, which have been met, the first of its shortest runs in the order of labels.
    pub fn shortest_runs<S: Space<N>, const N: usize>(
        &self,
        twin: &S,
        classes: &[Class],
    ) -> BTreeMap<Class, Vec<Label>> {
        let mut spellings = Vec::from_iter(classes.iter().map(|&class| twin.spell(class)));
        spellings.sort_unstable();
        let title = format!("trail {:x}", twox_hash::XxHash3_128::oneshot(&to_bytes(&spellings)));
        let runs = first_shortest_runs(twin, Some(classes), None, self.supervisor, (self.name.as_deref(), &title));
        assert_eq!(runs.len(), classes.len(), "successors are the same in every pass");
        runs
    }

    /// The same for every class of `twin`. `title` tells the pass from all others after this tour.
    pub fn all_shortest_runs<S: Space<N>, const N: usize>(&self, twin: &S, title: &str) -> BTreeMap<Class, Vec<Label>> {
        first_shortest_runs(twin, None, None, self.supervisor, (self.name.as_deref(), title))
    }

    /// The same for one class that `twin` is sure to have.
    pub fn shortest_run<S: Space<N>, const N: usize>(&self, twin: &S, class: Class, title: &str) -> Vec<Label> {
        let mut runs = first_shortest_runs(twin, Some(&[class]), None, self.supervisor, (self.name.as_deref(), title));
        runs.remove(&class).expect("successors are the same in every pass")
    }
}

/// The states of all hosts that `keeps` holds of.
fn gather<const N: usize>(
    tables: &[Numbered<N>],
    ledger: Option<&Ledger>,
    keeps: &dyn Fn(&State<N>) -> bool,
    peers: Peers,
    supervisor: &Supervisor,
) -> Vec<State<N>> {
    let mut own: Vec<State<N>> = Vec::new();
    let mut add = |state: &State<N>| {
        if keeps(state) && peers.owns(state) {
            if own.len() == own.capacity() {
                supervisor.poll();
                supervisor.budget.insist_on((size_of_val(&own[..]) * peers.count()) as u64);
            }
            own.push(*state);
        }
    };
    tables.iter().flat_map(Numbered::states).for_each(&mut add);
    for segment in ledger.iter().flat_map(|ledger| ledger.partitions.iter().flatten()) {
        read_all(&segment.sheets, |record| add(&std::array::from_fn(|word| record[word])));
    }
    if peers.0.is_none() {
        return own;
    }
    peers.gather(own.into_flattened()).iter().flat_map(|words| words.as_chunks().0).copied().collect()
}
