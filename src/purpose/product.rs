//! The product of an environment, its members and a purpose, worked out where it is needed.

use std::sync::Arc;

use ahash::AHashSet;
use serde::{Deserialize, Serialize};

use super::cast::{Cast, Line, Stimuli};
use super::guide::{Guide, Place};
use super::numbering::Numbering;
use super::plot::{Plot, Scene};
use super::roster::{Event, Roster, Signals};
use crate::conformance::{Outgrown, Troupe};
use crate::engine::{Supervisor, to_bytes};
use crate::model::purpose::Shift;
use crate::source::{Diagnostic, Span};

/// The most turns that one state may have.
pub(super) const MOST_TURNS: usize = (1 << 20) - 1;

/// The state of an environment with its members.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct World {
    pub scene: Scene,
    /// For each mind, the number of its last answer.
    pub answers: Vec<u32>,
    /// The events that the last commit still has to show, the next one last.
    due: Vec<Event>,
}

/// A state of the product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    pub(super) world: u32,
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
    pub(super) worlds: Numbering<Arc<[u8]>>,
}

impl World {
    /// The numbering in which the first world is 0.
    pub fn numbering(plot: &Plot, minds: usize) -> Numbering<Arc<[u8]>> {
        Numbering::new(to_bytes(&Self { scene: plot.opening(), answers: vec![0; minds], due: Vec::new() }).into())
    }
}

impl Spot {
    pub const START: Self = Self { world: 0, place: Place::In(0) };
}

impl Product<'_> {
    /// No member takes a step unless the purpose allows the commit, and goes on after it.
    pub fn turns(&self, spot: Spot) -> Turns {
        let (Place::In(state), mut turns) = (spot.place, Turns::default()) else { return Turns::default() };
        let world = self.world(spot);
        let targets = |event| self.targets(&world, state, event);
        let mut seen = AHashSet::new();
        let mut add = |event, after: &World| {
            let world = self.worlds.number(to_bytes(after).into());
            let each = targets(event).into_iter().map(|(place, span)| Turn { event, span, to: Spot { world, place } });
            turns.each.extend(each.filter(|&turn| seen.insert(turn)));
            turns.each.len() <= MOST_TURNS
        };
        if let Some((&event, due)) = world.due.split_last() {
            add(event, &World { due: due.to_vec(), ..world.clone() });
            return turns;
        }
        let (mover, mut has_room, mut limit) = (self.plot.mover(self.supervisor), true, None);
        for (event, scene) in mover.events(&world.scene, &|event| !targets(event).is_empty()) {
            has_room &= add(event, &World { scene, answers: world.answers.clone(), due: Vec::new() });
        }
        let after_commit = targets(Event::Commit);
        let rests = if after_commit.is_empty() { Vec::new() } else { mover.rests(&world.scene) };
        if after_commit.iter().any(|(place, _)| matches!(place, Place::In(_))) && !rests.is_empty() {
            limit = self.commit(&world, &rests, &mut |after| {
                has_room &= add(Event::Commit, after);
                has_room
            });
        } else if !rests.is_empty() {
            add(Event::Commit, &world);
        }
        turns.each.truncate(MOST_TURNS);
        let too_wide = || Diagnostic::new(format!("a state has more than the limit of {MOST_TURNS} next states"));
        Turns {
            limit: if has_room { limit } else { Some(too_wide().at(self.roster.environment.name.span, "")) },
            ..turns
        }
    }

    /// Whether the purpose allows any next event. No member takes a step for this.
    pub(super) fn can_go_on(&self, spot: Spot) -> bool {
        let (Place::In(state), world) = (spot.place, self.world(spot)) else { return false };
        self.possible(spot).into_iter().any(|event| !self.targets(&world, state, event).is_empty())
    }

    fn targets(&self, world: &World, state: u32, event: Event) -> Vec<(Place, Span)> {
        match self.guide {
            Some(guide) => guide.targets(state, event, &|fact| self.has_fact(world, fact)),
            None => vec![(Place::In(state), self.roster.environment.name.span)],
        }
    }

    /// Shows `add` the world after each combination of a rest and the minds' answers, until it says no. It gives the
    /// limit that has left answers out.
    fn commit(&self, world: &World, rests: &[Scene], add: &mut dyn FnMut(&World) -> bool) -> Option<Diagnostic> {
        let questions = self.stimuli_by_mind(world).into_iter().zip(&world.answers).enumerate();
        let all =
            questions.map(|(mind, (stimuli, &last))| self.cast.ask(mind, last, stimuli)).collect::<Option<Vec<_>>>()?;
        let mut picks = vec![0; all.len()];
        while let Some(answers) =
            all.iter().zip(&picks).map(|(it, &pick)| it.each.get(pick).copied()).collect::<Option<Vec<_>>>()
        {
            self.supervisor.poll();
            if !rests.iter().all(|rest| add(&self.after_commit(rest.clone(), &world.answers, answers.clone()))) {
                break;
            }
            let Some(last) = (0..all.len()).rfind(|&mind| picks[mind] + 1 < all[mind].each.len()) else { break };
            picks[last] += 1;
            picks[last + 1..].fill(0);
        }
        all.iter().find_map(|answers| answers.limit.clone())
    }

    fn after_commit(&self, mut scene: Scene, before: &[u32], answers: Vec<u32>) -> World {
        let (mut due, mut changes) = (Vec::new(), Vec::new());
        self.plot.tick(&mut scene, &mut due);
        for (&before, &after) in before.iter().zip(&answers).filter(|(before, after)| before != after) {
            let [before, after] = [before, after].map(|answer| &self.cast.answers[answer].actions);
            changes.extend(after.iter().filter(|it| before.binary_search(it).is_err()).map(|&it| (it, true)));
            changes.extend(before.iter().filter(|it| after.binary_search(it).is_err()).map(|&it| (it, false)));
        }
        changes.sort_unstable();
        for (action, is_on) in changes {
            due.push(Event::Signal(if is_on { Shift::Emit } else { Shift::Stop }, action));
            self.plot.respond(&mut scene, action, is_on);
        }
        due.reverse();
        World { scene, answers, due }
    }

    fn stimuli_by_mind(&self, world: &World) -> Vec<Stimuli> {
        let mut all = vec![Vec::new(); self.cast.minds.len()];
        for &(stimulus, stage) in &world.scene.stimuli {
            let mind = self.cast.mind_of[self.roster.stimuli.member(stimulus)];
            all[mind].extend(self.cast.minds[mind].heeds(stage).then_some((stimulus, stage)));
        }
        all.into_iter().map(Vec::into_boxed_slice).collect()
    }

    /// The events that the environment could have next, whatever the purpose allows.
    pub(super) fn possible(&self, spot: Spot) -> Vec<Event> {
        let (world, mover) = (self.world(spot), self.plot.mover(self.supervisor));
        if let Some(&event) = world.due.last() {
            return vec![event];
        }
        let (events, mut seen) = (mover.events(&world.scene, &|_| true).into_iter(), AHashSet::new());
        let commit = (!mover.rests(&world.scene).is_empty()).then_some(Event::Commit);
        events.map(|(event, _)| event).chain(commit).filter(|&event| seen.insert(event)).collect()
    }

    /// Has every program take the steps of `run` again, from the start and with no snapshot.
    pub fn confirm(&self, run: &[Turn]) -> Result<(), Diagnostic> {
        let (mut parts, mut from) = (Vec::from_iter(self.cast.minds.iter().map(|_| Vec::new())), Spot::START);
        for turn in run.iter().take_while(|turn| matches!(turn.to.place, Place::In(_))) {
            let (before, after) = (self.world(std::mem::replace(&mut from, turn.to)), self.world(turn.to));
            for (mind, stimuli) in
                self.stimuli_by_mind(&before).into_iter().enumerate().filter(|_| turn.event == Event::Commit)
            {
                let answers = self.cast.ask(mind, before.answers[mind], stimuli.clone()).expect("it has been asked");
                let choice = answers.each.iter().position(|&it| it == after.answers[mind]).expect("it is one of them");
                parts[mind].push(Line { stimuli, choice, answer: &self.cast.answers[after.answers[mind]] });
            }
        }
        self.cast.minds.iter().zip(&parts).try_for_each(|(mind, lines)| mind.confirm(lines))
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
        postcard::from_bytes(&self.worlds[spot.world]).expect("it was written whole")
    }

    pub(super) fn has_fact(&self, world: &World, fact: u32) -> bool {
        let last = world.answers[self.cast.mind_of[self.facts.member(fact)]];
        self.cast.answers[last].facts.binary_search(&fact).is_ok()
    }
}
