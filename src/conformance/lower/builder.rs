//! The net under construction, its openings, and the environment's transitions.

use std::collections::{BTreeMap, VecDeque};

use ahash::{AHashMap, AHashSet};
use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::calls::{Call, Pending};
use super::outline::Dropped;
use super::relevance::Relevance;
use super::selection::Attempt;
use super::store::Store;
use super::trials::{self, Trial};
use super::{Deed, Extent, Lookahead, Lowered, Meaning};
use crate::conformance::Settings;
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{BodyId, InboxId, SiteId};
use crate::engine::Label;
use crate::system::{Effect, Net, Place, PlaceId, Places, Timing, Transition, slice};

/// Where a thread goes on, or nothing if it ends.
pub(super) type Next = Option<PlaceId>;

pub(super) struct Builder<'a, 'b> {
    pub graph: &'a PlanGraph<'a>,
    pub relevance: &'b Relevance,
    pub extent: &'b Extent,
    pub settings: &'b Settings,
    pub net: Net,
    meanings: Vec<Meaning>,
    pub deeds: Vec<Deed>,
    /// For each place, the transitions that it leads.
    pub led: Vec<SmallVec<[usize; 2]>>,
    /// For each place, the waits that a thread there may be held up by.
    pub waits: AHashMap<PlaceId, Vec<SiteId>>,
    /// Each place with a statement that stands next there, as written.
    pub standing: Vec<(PlaceId, SiteId)>,
    /// What follows a place as written, where no transition may show it.
    pub follows: Vec<(PlaceId, PlaceId)>,
    /// The places that every opening marks.
    pub initially: Places,
    mailboxes: AHashMap<InboxId, PlaceId>,
    pub entered: AHashMap<(BodyId, Call), PlaceId>,
    pub choosing: AHashMap<Attempt, PlaceId>,
    pub retries: AHashMap<Attempt, PlaceId>,
    /// The events that get trials.
    pub crowded: AHashSet<InboxId>,
    /// Where the plans that have trials start, each as the first.
    pub first_tries: AHashMap<Attempt, AHashMap<BodyId, PlaceId>>,
    /// Each under the place that its plans fail to.
    pub trials: BTreeMap<PlaceId, Trial>,
    pub unhandled: AHashMap<InboxId, PlaceId>,
    pub store: Store,
    /// Plans are lowered from a queue, as a chain of them may be longer than the stack allows.
    pub pending: VecDeque<Pending>,
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn new(graph: &'a PlanGraph<'a>, relevance: &'b Relevance, extent: &'b Extent, settings: &'b Settings) -> Self {
        Self {
            graph,
            relevance,
            extent,
            settings,
            net: Net::default(),
            meanings: Vec::new(),
            deeds: vec![Deed::Control],
            led: Vec::new(),
            waits: AHashMap::new(),
            standing: Vec::new(),
            follows: Vec::new(),
            initially: Places::new(),
            mailboxes: AHashMap::new(),
            entered: AHashMap::new(),
            choosing: AHashMap::new(),
            retries: AHashMap::new(),
            crowded: trials::crowded(graph),
            first_tries: AHashMap::new(),
            trials: BTreeMap::new(),
            unhandled: AHashMap::new(),
            store: Store::default(),
            pending: VecDeque::new(),
        }
    }

    pub fn build(mut self, dropped: &Dropped) -> Lowered<'a> {
        let graph = self.graph;
        let starts: Places = graph.starts.iter().filter_map(|&body| self.start(body)).collect();
        let entry_sets = graph.entry_sets.iter().map(|entries| (&entries[..], graph.is_together()));
        let openings: Vec<(&[InboxId], Places, bool)> = entry_sets
            .chain(graph.opens_bare.then_some((&[][..], true)))
            .map(|(entries, listens)| (entries, entries.iter().filter_map(|&it| self.open(it)).collect(), listens))
            .collect();

        let mut awaited = BTreeMap::new();
        let comes_again = graph.gives_without_end();
        for &(label, inbox) in &graph.environment.gifts {
            let is_goal = !graph.wiring.tokens[label].is_percept;
            let not_yet = is_goal.then(|| *awaited.entry(label).or_insert_with(|| self.marked_place(Meaning::Other)));
            for (access, first) in self.trigger_afresh(inbox) {
                let outputs = first.into_iter().chain(self.mailbox(inbox, comes_again)).collect();
                let gift = self.made(not_yet.into_iter().collect(), outputs, Effect::Given(label), Deed::Gift(inbox));
                self.push_with(gift, &access);
            }
        }
        while let Some(pending) = self.pending.pop_front() {
            self.lower(pending);
        }
        self.end_trials();
        let gates = Vec::from_iter(graph.gates.iter().map(|gate| self.lower_gate(gate)));
        for (entries, entered, listens) in openings {
            let marked = [&starts, &entered, &self.initially].into_iter().flatten().copied();
            let outputs = marked.chain(gates.iter().map(|gate| gate.after(entries))).collect();
            self.transition(Places::new(), outputs, Effect::Opens { listens }, Deed::Control);
        }

        let (dropped, spared, watched) = (self.places_of(dropped), self.spared_places(), self.watched_places());
        let lookahead = Lookahead::new(graph, &self.net, self.standing, &self.follows, &self.trials);
        let mut observed = lookahead.places_before(0..graph.wiring.tokens.all.len() as Label);
        observed.extend(watched);
        slice(&mut self.net, &observed, &spared);
        let mut waits: Vec<_> =
            self.waits.iter().flat_map(|(&place, sites)| sites.iter().map(move |&it| (place, it))).collect();
        waits.sort_unstable();
        Lowered {
            graph,
            net: self.net,
            meanings: self.meanings,
            deeds: self.deeds,
            awaited,
            waits,
            lookahead,
            heeded: self.relevance.inboxes.clone(),
            stored: self.store.stored,
            dropped,
            sliced: None,
            extent: self.extent.clone(),
            settings: self.settings.clone(),
        }
    }

    fn places_of(&self, dropped: &Dropped) -> FixedBitSet {
        let is_dropped = |meaning: &Meaning| matches!(*meaning, Meaning::Within(body) if dropped.plans[body]);
        let within = (0..).zip(&self.meanings).filter(|(_, meaning)| is_dropped(meaning)).map(|(place, _)| place);
        let posting = self.standing.iter().filter(|(_, site)| dropped.statements[*site]).map(|(place, _)| *place);
        let entries = self.entered.iter().filter(|((body, _), _)| dropped.beginnings[*body]).map(|(_, place)| *place);
        within.chain(posting).chain(entries).map(|place| place as usize).collect()
    }

    /// The places that stay even if they can affect no token.
    fn spared_places(&self) -> FixedBitSet {
        let (spared, index) = (&self.relevance.spared, self.graph.wiring.index);
        let is_spared = |&place: &usize| match self.meanings[place] {
            Meaning::Within(body) | Meaning::LastCopy(body) | Meaning::Lock(body) => spared.contains(body),
            Meaning::Choosing(inbox) | Meaning::Trial { inbox, .. } => {
                index.inboxes[inbox].plans.iter().all(|&plan| spared.contains(plan))
            }
            Meaning::Mailbox(_) => !spared.is_empty() && self.net.places[place].capacity == u32::MAX,
            Meaning::Cell(..) => !spared.is_empty(),
            Meaning::Unbuilt { .. } | Meaning::Misstep(_) | Meaning::Value(..) | Meaning::Tried(_) | Meaning::Other => {
                false
            }
        };
        (0..self.meanings.len()).filter(is_spared).collect()
    }

    pub fn place(&mut self, meaning: Meaning, recurs: bool) -> PlaceId {
        let is_control = matches!(
            meaning,
            Meaning::Within(_) | Meaning::Choosing(_) | Meaning::Unbuilt { .. } | Meaning::Misstep(_)
        );
        self.net.places.push(Place::unlimited(is_control));
        self.meanings.push(meaning);
        self.led.push(SmallVec::new());
        let place = self.net.places.len() as PlaceId - 1;
        if recurs {
            self.limit(place);
        }
        place
    }

    /// A place that is no thread's, and that every run starts with a token in.
    pub fn marked_place(&mut self, meaning: Meaning) -> PlaceId {
        let place = self.place(meaning, false);
        self.initially.push(place);
        place
    }

    /// The place that keeps a delivery, if a wait needs it. `recurs` says that it may be filled without end.
    pub fn mailbox(&mut self, inbox: InboxId, recurs: bool) -> Option<PlaceId> {
        if self.relevance.mailboxes.contains(&inbox) && !self.mailboxes.contains_key(&inbox) {
            let place = self.place(Meaning::Mailbox(inbox), false);
            self.mailboxes.insert(inbox, place);
        }
        let place = *self.mailboxes.get(&inbox)?;
        if recurs {
            self.limit(place);
        }
        Some(place)
    }

    fn limit(&mut self, place: PlaceId) {
        let place = &mut self.net.places[place as usize];
        (place.capacity, place.crowd) = (self.settings.bound(), 2);
    }

    pub fn transition(&mut self, inputs: Places, outputs: Places, effect: Effect, deed: Deed) {
        let transition = self.made(inputs, outputs, effect, deed);
        self.push(transition);
    }

    /// A transition that is not yet in the net.
    pub fn made(&mut self, inputs: Places, outputs: Places, effect: Effect, deed: Deed) -> Transition {
        self.deeds.extend((deed != Deed::Control).then_some(deed));
        let origin = if deed == Deed::Control { 0 } else { self.deeds.len() as u32 - 1 };
        Transition { inputs, outputs, effect, origin, timing: Timing::Free, code: None }
    }

    /// A hidden step of one thread.
    pub fn go(&mut self, from: PlaceId, to: impl IntoIterator<Item = PlaceId>) {
        self.push(Transition::hidden(from, to.into_iter().collect()));
    }

    pub fn push(&mut self, transition: Transition) {
        if let Some(&leader) = transition.inputs.first() {
            self.led[leader as usize].push(self.net.transitions.len());
        }
        self.net.transitions.push(transition);
    }
}
