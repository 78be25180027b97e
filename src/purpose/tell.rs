//! Puts the runs of a product into words, and says what they show.

use super::guide::{Guide, Place};
use super::product::{Product, Spot, Turn};
use super::roster::Event;
use crate::model::purpose::{Demand, End};
use crate::outcome::{self, Change, Fault, FaultKind, RunStep, StepKind};
use crate::source::Span;

/// So many events or states are named in a message.
const MOST_NAMED: usize = 8;

/// What a run shows about the relation of a purpose.
pub(crate) enum Evidence {
    /// That it holds.
    Witness,
    /// That it does not. The fault has no run yet.
    Fault(Box<Fault>),
}

/// How a run is over.
#[derive(Clone, Copy)]
pub(crate) enum Finish {
    /// After this turn it has ended, or is stuck. With none it is stuck at the start.
    After(Option<Turn>),
    /// It comes back here for ever.
    Round(Spot),
}

impl Product<'_> {
    pub fn step(&self, from: Spot, turn: Turn) -> RunStep {
        let member = match turn.event {
            Event::Signal(shift, it) => {
                Some(self.roster.member_name(self.roster.signals(shift.is_of_action()).member(it)))
            }
            Event::Commit => None,
        };
        let name = self.roster.spell_event(turn.event);
        let event = outcome::Event { name, from: member.map(str::to_owned), to: None, span: turn.span };
        let before = self.facts(from);
        let changes = self.facts(turn.to).into_iter().zip(before).filter(|(now, before)| now != before);
        RunStep {
            entered: Vec::from_iter(self.standing(turn.to).filter(|_| turn.to.place != from.place)),
            changes: changes.map(|(now, _)| now).collect(),
            ..RunStep::new(event, StepKind::Environment)
        }
    }

    /// The steps of a run that begins at `from`.
    pub(super) fn steps(&self, mut from: Spot, run: &[Turn]) -> Vec<RunStep> {
        run.iter().map(|&turn| self.step(std::mem::replace(&mut from, turn.to), turn)).collect()
    }

    /// Where the purpose stands, the stimuli that are not absent, the actions that are on, and the facts.
    pub fn show(&self, spot: Spot) -> Vec<Change> {
        let (world, roster) = (self.world(spot), self.roster);
        let change =
            |signals, number, value: &str| Change { name: roster.spell(signals, number), value: value.to_owned() };
        let stimuli =
            world.scene.stimuli.iter().map(|&(it, stage)| change(&roster.stimuli, it, stage.shift().keyword()));
        let actions = world.answers.iter().flat_map(|&answer| &self.cast.answers[answer].actions);
        let actions = actions.map(|&action| change(&roster.actions, action, "on"));
        self.standing(spot).into_iter().chain(stimuli).chain(actions).chain(self.facts(spot)).collect()
    }

    fn facts(&self, spot: Spot) -> Vec<Change> {
        let world = self.world(spot);
        let change =
            |fact| Change { name: self.roster.spell(self.facts, fact), value: self.has_fact(&world, fact).to_string() };
        self.facts.numbers().map(change).collect()
    }

    fn standing(&self, spot: Spot) -> Option<Change> {
        let (guide, names) = (self.guide?, self.roster.names);
        let value = match spot.place {
            Place::In(state) => &names[guide.state_name(state).name],
            Place::At(end) => end.keyword(),
        };
        Some(Change { name: names[guide.purpose.name.name].to_owned(), value: value.to_owned() })
    }

    /// What a run that is over shows, if anything.
    pub fn evidence(&self, finish: Finish) -> Option<Evidence> {
        let (guide, relation) = self.guide.map(|guide| (guide, guide.purpose.relation))?;
        let spot = match finish {
            Finish::After(last) => last.map_or(Spot::START, |turn| turn.to),
            Finish::Round(spot) => spot,
        };
        if (spot.place == Place::At(relation.end)) == (relation.demand == Demand::Every) {
            return None;
        }
        if relation.is_shown_by_a_run() {
            return Some(Evidence::Witness);
        }
        let (kind, span, message) = match (spot.place, finish) {
            (Place::In(state), _) => self.unended(guide, state, spot, matches!(finish, Finish::Round(_))),
            (Place::At(end), Finish::After(Some(turn))) => {
                let kind = if end == End::Success { FaultKind::ReachesSuccess } else { FaultKind::ReachesFailure };
                (kind, turn.span, format!("a run ends in `{}`", end.keyword()))
            }
            (Place::At(_), _) => unreachable!("only a last turn leads to an end"),
        };
        Some(Evidence::Fault(Fault { message: Some(message), ..Fault::new(kind, span) }.into()))
    }

    fn unended(&self, guide: &Guide, state: u32, spot: Spot, goes_round: bool) -> (FaultKind, Span, String) {
        let state = guide.state_name(state);
        let name = &self.roster.names[state.name];
        if goes_round {
            return (FaultKind::NeverEnds, state.span, format!("a run goes round for ever, through `{name}`"));
        }
        let events =
            first_few(&Vec::from_iter(self.possible(spot).into_iter().map(|it| self.roster.spell_event(it))), " or ");
        (FaultKind::Stuck, state.span, format!("a run is stuck in `{name}`, which does not allow {events}"))
    }

    /// The fault of a purpose that only a run could show to hold. `states` are those that some run has reached.
    pub(super) fn unreachable(&self, guide: &Guide, states: impl Iterator<Item = u32>) -> Fault {
        let relation = guide.purpose.relation;
        let (end, opposite) = (relation.end.keyword(), relation.end.opposite().keyword());
        let gist = match relation.demand {
            Demand::Some => format!("no run ends in `{end}`"),
            Demand::Strongly => format!("no run ends in `{end}` without an event that could have led to `{opposite}`"),
            Demand::Every => format!("every run ends in `{end}`"),
        };
        let reached = Vec::from_iter(states.map(|state| self.roster.names[guide.state_name(state).name].to_owned()));
        let message = Some(format!("{gist}; the runs reach {}", first_few(&reached, ", ")));
        Fault { message, reached, ..Fault::new(FaultKind::Unreachable, guide.purpose.name.span) }
    }
}

fn first_few(names: &[String], joint: &str) -> String {
    let more = (names.len() > MOST_NAMED).then(|| format!("{} more", names.len() - MOST_NAMED));
    Vec::from_iter(names.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).chain(more)).join(joint)
}
