//! The product of an environment, its members and a purpose, worked out where it is needed.

use std::cell::LazyCell;

use ahash::AHashSet;

use super::cast::Cast;
use super::guide::{Guide, Place};
use super::plot::Plot;
use super::roster::{Event, Roster, Signals};
use super::world::{Moment, World, Worlds};
use crate::conformance::{Outgrown, Troupe};
use crate::engine::Supervisor;
use crate::source::{Diagnostic, Span};

/// The most turns that one state may have.
pub(super) const MOST_TURNS: usize = (1 << 20) - 1;

/// A state of the product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    pub(super) moment: Moment,
    pub(super) place: Place,
}

/// An event, and where it leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Turn {
    pub(super) event: Event,
    /// The purpose's transition.
    pub(super) span: Span,
    pub to: Spot,
}

/// What follows a state. It is stuck if there is neither a turn nor a limit.
#[derive(Default)]
pub(crate) struct Turns {
    /// Always in the same order.
    pub each: Vec<Turn>,
    /// Why there may be more.
    pub limit: Option<Diagnostic>,
}

pub(crate) struct Product<'a> {
    pub(super) roster: &'a Roster<'a>,
    pub(super) facts: &'a Signals,
    /// With none, every event is allowed.
    pub(super) guide: Option<&'a Guide<'a>>,
    pub(super) cast: Cast<'a>,
    pub(super) plot: &'a Plot,
    pub(super) troupes: &'a [Troupe<'a>],
    pub(super) supervisor: &'a Supervisor,
    pub(super) worlds: Worlds,
}

impl Spot {
    pub const START: Self = Self { moment: Moment { world: 0, due: 0 }, place: Place::In(0) };
}

impl Product<'_> {
    /// No member takes a step unless the purpose allows the commit.
    pub fn turns(&self, spot: Spot) -> Turns {
        let (world, mut each, mut seen) = (LazyCell::new(|| self.world(spot)), Vec::new(), AHashSet::new());
        let targets = |event| self.targets(spot, event, &|fact| self.has_fact(&world, fact));
        let to = |event, moment| move |(place, span)| Turn { event, span, to: Spot { moment, place } };
        if let Some((event, after)) = self.worlds.due(spot.moment) {
            return Turns { each: targets(event).into_iter().map(to(event, after)).collect(), limit: None };
        }
        let mut add = |event, after| {
            each.extend(targets(event).into_iter().map(to(event, after)).filter(|&turn| seen.insert(turn)));
            each.len() <= MOST_TURNS
        };
        let (mover, is_allowed) = (self.plot.mover(self.supervisor), |event| !targets(event).is_empty());
        for (event, scene) in mover.events(&world.scene, &is_allowed) {
            add(event, self.worlds.moment(&World { scene, answers: world.answers.clone() }, &[]));
        }
        let rests = is_allowed(Event::Commit).then(|| mover.rests(&world.scene)).filter(|rests| !rests.is_empty());
        let mut limit = rests.and_then(|rests| self.commit(&world, &rests, &mut |after| add(Event::Commit, after)));
        if each.len() > MOST_TURNS {
            each.truncate(MOST_TURNS);
            let message = format!("a state has more than the limit of {MOST_TURNS} next states");
            limit = Some(Diagnostic::new(message).at(self.roster.environment.name.span, ""));
        }
        Turns { each, limit }
    }

    /// Whether the purpose allows any next event. No member takes a step for this.
    pub(super) fn can_go_on(&self, spot: Spot) -> bool {
        let world = self.world(spot);
        self.possible(spot)
            .into_iter()
            .any(|it| !self.targets(spot, it, &|fact| self.has_fact(&world, fact)).is_empty())
    }

    fn targets(&self, from: Spot, event: Event, has_fact: &dyn Fn(u32) -> bool) -> Vec<(Place, Span)> {
        match (self.guide, from.place) {
            (_, Place::At(_)) => Vec::new(),
            (Some(guide), Place::In(state)) => guide.targets(state, event, has_fact),
            (None, place) => vec![(place, self.roster.environment.name.span)],
        }
    }

    /// The events that the environment could have next, whatever the purpose allows.
    pub(super) fn possible(&self, spot: Spot) -> Vec<Event> {
        if let Some((event, _)) = self.worlds.due(spot.moment) {
            return vec![event];
        }
        let (world, mover) = (self.world(spot), self.plot.mover(self.supervisor));
        let (events, mut seen) = (mover.events(&world.scene, &|_| true).into_iter(), AHashSet::new());
        let commit = (!mover.rests(&world.scene).is_empty()).then_some(Event::Commit);
        events.map(|(event, _)| event).chain(commit).filter(|&event| seen.insert(event)).collect()
    }

    /// An error if some member has failed. The turns since then are incomplete.
    pub fn failure(&self) -> Result<(), Diagnostic> {
        self.cast.failure()
    }

    /// An error if some plans need a larger net, likewise.
    pub fn fits(&self) -> Result<(), Outgrown> {
        self.troupes.iter().try_for_each(Troupe::fits)
    }

    pub(super) fn world(&self, spot: Spot) -> World {
        self.worlds.world(spot.moment)
    }

    pub(super) fn has_fact(&self, world: &World, fact: u32) -> bool {
        let last = world.answers[self.cast.mind_of[self.facts.member(fact)]];
        self.cast.answers[last].facts.binary_search(&fact).is_ok()
    }
}
