//! Lowers a plan graph to a Petri net.
//!
//! A token in a control place is a running thread. Threads at one place are alike, so any number of instances of a
//! plan share its places. What an instance must remember is built into the net instead: a plan is lowered once for
//! each place that it returns to, and a `par` that is joined has copies, each held by one instance at a time. So have
//! the retries among many plans.

mod beliefs;
mod blocks;
mod builder;
mod calls;
mod gates;
mod joins;
mod lookahead;
mod outline;
mod relevance;
mod selection;
mod spared;
mod store;
mod trials;
mod watched;

use std::collections::BTreeMap;

use ahash::{AHashMap, AHashSet};
use fixedbitset::FixedBitSet;

pub(super) use lookahead::Lookahead;
pub(super) use watched::{Stage, Watched};

use super::graph::{PlanGraph, Way};
use super::index::{AgentId, BodyId, FormulaId, InboxId, SiteId, VariableId};
use super::{Loops, Settings};
use crate::data::Value;
use crate::engine::Label;
use crate::reduce::{self, Reductions, Slice};
use crate::source::Name;
use crate::system::{Cut, Marking, Net, PlaceId, TransitionId, bypass};
use builder::Builder;
use outline::{Dropped, Outline};
use relevance::Relevance;

/// Places in a net, past which it is not extended. A large design starts with more.
pub(super) const MOST_PLACES: usize = 1 << 20;
/// Likewise for a recursion, unless the user gives a bound, and for the chains through a cycle under `--loops once`.
pub(super) const MOST_PLACES_FOR_RECURSION: usize = 1 << 15;
/// Copies of a `par` in a plan that no cycle leads to.
pub(super) const MOST_COPIES: u32 = 256;

/// How much of the net is built. It starts small, and grows where a search meets its edge.
#[derive(Clone)]
pub(super) struct Extent {
    /// The copies of a plan's joined `par`s and of an event's trials, where there is more than one, by the last one's lock.
    copies: BTreeMap<Meaning, u32>,
    most_places: usize,
}

/// What a place stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    /// A thread in this body, between statements.
    Within(BodyId),
    /// A delivery that has yet to start a plan.
    Choosing(InboxId),
    /// Deliveries kept for a wait.
    Mailbox(InboxId),
    /// The last copy of a `par` in this body is held.
    LastCopy(BodyId),
    /// A call of this plan that is not built.
    Unbuilt { plan: BodyId, is_recursive: bool, is_too_deep: bool },
    /// Another copy of a `par` in this body is held, or is free; or a region of one has failed, or none has.
    Lock(BodyId),
    /// A copy of the retries on an event is held, or is free.
    Trial { inbox: InboxId, is_last: bool },
    /// The plan that is chosen at this place has been tried.
    Tried(PlaceId),
    /// A formula has had no value, or one that its variable cannot hold. The net ends here.
    Misstep(FormulaId),
    /// A bit of a variable's value, from 1.
    Value(VariableId, Value),
    /// What a transition holds to use a variable, or this member of a set.
    Cell(VariableId, Value),
    /// A goal that the environment has yet to give.
    Other,
}

/// What a transition stands for. Its `origin` is a position in [`Lowered::deeds`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Deed {
    /// A choice, a fork, a join or an opening.
    Control,
    Statement(SiteId, Way),
    /// A `wait` passes, as another conversation is taken to serve it.
    Assumed(SiteId),
    /// The environment delivers here.
    Gift(InboxId),
    /// This and the following are only in a lowering that is [`Watched`].
    Plan(BodyId, Stage),
    /// A delivery that no plan waits for has failed.
    Unhandled(InboxId),
    /// Another plan is chosen for a delivery, or none is left.
    Retry(InboxId),
    /// A region that has failed ends the others.
    Abort,
}

impl Deed {
    /// Whether it only shows what the step before it has brought about.
    pub fn is_consequence(self) -> bool {
        matches!(self, Deed::Plan(..) | Deed::Unhandled(_))
    }
}

pub(super) struct Lowered<'a> {
    pub graph: &'a PlanGraph<'a>,
    /// As written, but for the work that is sliced away.
    pub net: Net,
    pub meanings: Vec<Meaning>,
    pub deeds: Vec<Deed>,
    /// For each goal that comes from outside, the place that is marked until it first occurs.
    pub awaited: BTreeMap<Label, PlaceId>,
    /// Each place at which a thread waits, with the `wait` or `wait until`.
    pub waits: Vec<(PlaceId, SiteId)>,
    pub lookahead: Lookahead<'a>,
    heeded: AHashSet<InboxId>,
    stored: AHashMap<VariableId, store::Stored>,
    /// The places of the plans and events that reductions have dropped.
    dropped: FixedBitSet,
    /// The lowering without any idle work, if this one has some.
    sliced: Option<Box<Lowered<'a>>>,
    extent: Extent,
    pub settings: Settings,
}

/// The plan graph as plain data, with the marks of `reductions`.
pub(super) fn reduced_plan_graph(graph: &PlanGraph, reductions: &Reductions) -> reduce::PlanGraph {
    Outline::new(graph, &Relevance::new(graph), reductions).graph
}

/// Likewise, with the body of each plan, and each event's name and the agent that gets it or does it.
pub(super) fn reduced_outline(
    graph: &PlanGraph,
    reductions: &Reductions,
) -> (reduce::PlanGraph, Vec<BodyId>, Vec<(AgentId, Name)>) {
    let outline = Outline::new(graph, &Relevance::new(graph), reductions);
    let events = outline.occurrences();
    (outline.graph, outline.bodies, events)
}

impl<'a> Lowered<'a> {
    pub fn new(graph: &'a PlanGraph<'a>, extent: &Extent, settings: &Settings) -> Self {
        let relevance = Relevance::new(graph);
        let outline = Outline::new(graph, &relevance, &settings.reduce);
        let lower = |relevance: &Relevance| Builder::new(graph, relevance, extent, settings).build(&outline.dropped());
        let sliced = lower(&relevance);
        if outline.graph.drops_idle_work {
            return sliced;
        }
        Self { sliced: Some(Box::new(sliced)), ..lower(&relevance.sparing(graph, spared::bodies(graph))) }
    }

    /// With what is `watched`, but with no other work that can affect no token.
    pub fn watching(graph: &'a PlanGraph<'a>, extent: &Extent, settings: &Settings, watched: &Watched) -> Self {
        Builder::new(graph, &Relevance::watching(graph, watched.clone()), extent, settings).build(&Dropped::default())
    }

    /// What a transition of [`Lowered::net`] stands for.
    pub fn deed(&self, id: TransitionId) -> Deed {
        self.deeds[self.net.transitions[id as usize].origin as usize]
    }

    /// A variable that the net does not use keeps its first value.
    pub fn value(&self, variable: VariableId, marking: &Marking) -> Value {
        let initial = self.graph.wiring.index.variables[variable].initial;
        self.stored.get(&variable).map_or(initial, |stored| stored.get(marking))
    }

    /// Whether a larger extent than its own would do away with this cut.
    pub fn is_extendable(&self, cut: Cut) -> bool {
        self.can_extend(cut, &self.extent, &self.settings)
    }

    /// Its extent, with more room wherever there can be.
    pub fn widened_extent(&self) -> Extent {
        let edges = (0..).zip(&self.meanings).filter(|&(place, _)| self.is_extendable(Cut::Unbuilt(place)));
        let mut extent = self.extent.clone();
        extent.extend(edges.map(|(_, &meaning)| meaning).collect(), self.graph, &self.settings);
        extent
    }

    /// The net to search. Its places have the numbers that they have in [`Lowered::net`].
    pub fn reduced_net(&self, reductions: &Reductions) -> Net {
        let mut net = self.net.clone();
        bypass(&mut net, &self.dropped);
        reductions.iter().for_each(|reduction| reduction.simplify_net(&mut net));
        net
    }

    /// The lowering without the work that can affect no token. Reports are made from it, so that they are the same
    /// whatever was searched. Its places may have other numbers.
    pub fn sliced(&self) -> &Self {
        self.sliced.as_deref().unwrap_or(self)
    }

    /// If copies were added to this lowering, a sliced one with only those that the cuts from `cuts_in` call
    /// for. How many copies a search needs depends on its reductions, and a report must not.
    pub fn with_fewest_copies(&self, cuts_in: impl Fn(&Lowered) -> Vec<Cut>) -> Option<Self> {
        if self.extent.copies.is_empty() {
            return None;
        }
        let settings = Settings { reduce: Reductions::none().with(Slice), ..self.settings.clone() };
        let mut extent = Extent { copies: BTreeMap::new(), ..self.extent };
        loop {
            let lowered = Self::new(self.graph, &extent, &settings);
            let places = cuts_in(&lowered).into_iter().filter_map(Cut::place);
            let has_more = |it: &Meaning| extent.copies(*it) < self.extent.copies(*it);
            let too_few = Vec::from_iter(places.map(|place| lowered.meanings[place as usize]).filter(has_more));
            if too_few.is_empty() {
                return Some(lowered);
            }
            extent.extend(too_few, self.graph, &settings);
        }
    }

    /// Whether a delivery to this inbox can affect a token.
    pub fn heeds(&self, inbox: InboxId) -> bool {
        self.heeded.contains(&inbox)
    }

    /// Whether a larger extent would do away with this cut.
    pub fn can_extend(&self, cut: Cut, extent: &Extent, settings: &Settings) -> bool {
        let Some(place) = cut.place() else { return false };
        match self.meanings[place as usize] {
            lock @ Meaning::LastCopy(body) if self.graph.recurring[body] => extent.copies(lock) < settings.bound(),
            lock @ Meaning::LastCopy(_) => extent.copies(lock) < MOST_COPIES.max(settings.bound()),
            Meaning::Trial { is_last, .. } => is_last,
            Meaning::Unbuilt { is_too_deep: false, is_recursive, .. } => {
                extent.most_places
                    < if is_recursive && (settings.bound.is_none() || settings.loops == Loops::Once) {
                        MOST_PLACES_FOR_RECURSION
                    } else {
                        MOST_PLACES
                    }
            }
            _ => false,
        }
    }
}

impl Extent {
    pub fn new(graph: &PlanGraph) -> Self {
        Self { copies: BTreeMap::new(), most_places: 8 * (graph.sites().count() + graph.bodies.count_ones(..)) + 1024 }
    }

    fn copies(&self, last_lock: Meaning) -> u32 {
        self.copies.get(&last_lock).copied().unwrap_or(1)
    }

    /// Makes more room at these places, for each of which [`Lowered::can_extend`] holds.
    pub fn extend(&mut self, places: Vec<Meaning>, graph: &PlanGraph, settings: &Settings) {
        let mut needs_places = false;
        let mut doubled = BTreeMap::new();
        for meaning in places {
            let twice = 2 * self.copies(meaning);
            match meaning {
                Meaning::LastCopy(body) if graph.recurring[body] => {
                    _ = doubled.insert(meaning, twice.min(settings.bound()))
                }
                Meaning::LastCopy(_) | Meaning::Trial { .. } => _ = doubled.insert(meaning, twice),
                _ => needs_places = true,
            }
        }
        self.copies.extend(doubled);
        self.most_places *= if needs_places { 4 } else { 1 };
    }
}

/// The bodies that can affect a token.
pub(super) fn bodies_that_count(graph: &PlanGraph) -> fixedbitset::FixedBitSet {
    Relevance::new(graph).bodies
}
