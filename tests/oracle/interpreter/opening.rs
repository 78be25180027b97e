//! How a run opens, and whether the conversation is held again and again.

use std::collections::BTreeSet;

use plancheck::conformance::Loops;
use plancheck::model::Repetition;

use super::NoAnswer;
use super::environment::Environment;
use super::graph::{product, reach};
use super::paths::{Place, Places};
use super::program::{Address, Program};
use super::script::Script;
use super::term::{Language, Token};

/// Above this, trying every subset of the entries takes too long.
const MOST_ENTRIES: usize = 10;

pub struct Openings {
    /// The sets of entries, of which a run may open with any one.
    pub sets: Vec<Vec<Address>>,
    /// Whether a run may open with nothing more than the `start` blocks.
    pub nothing_more: bool,
    pub plan_graph: Places,
}

/// What the openings follow from.
pub struct Scene<'a> {
    pub script: &'a Script<'a>,
    /// One conversation, even if the reference turns out to be repeated.
    pub language: &'a Language,
    pub program: &'a Program<'a>,
    pub environment: &'a Environment,
}

impl Scene<'_> {
    pub fn openings(&self, from: &[String]) -> Result<Openings, NoAnswer> {
        let nothing_more = self.language.first_tokens().iter().any(|it| self.environment.outside.contains_key(it))
            || !self.first_tokens_from(self.program.start_blocks()).is_empty();
        let sets =
            if from.is_empty() { self.maximal_sets(&self.entries(nothing_more)?)? } else { vec![self.named(from)?] };
        let entries = sets.iter().flatten().copied().map(Place::Trigger);
        let plan_graph = self.program.reach(entries.chain(self.other_roots()));
        Ok(Openings { sets, nothing_more, plan_graph })
    }

    pub fn is_repeated(&self, plan_graph: &Places) -> bool {
        if self.script.loops == Loops::Once {
            return false;
        }
        if let Some(said) = self.script.reference.repetition {
            return said == Repetition::Repeats;
        }
        // A loop is a cycle too: the choice at the end of a round leads to the body and to itself.
        let is_on_cycle = |place: &Place| self.program.reach(self.program.leads_to(*place)).contains(place);
        let recurring = self.program.reach(plan_graph.iter().copied().filter(is_on_cycle));
        let (made, awaited) = (self.program.tokens(&recurring), self.program.waits(&recurring));
        let is_awaited =
            |token| self.environment.outside.get(token).into_iter().flatten().any(|it| awaited.contains(it));
        self.language.first_tokens().iter().any(|it| (made.contains(it) || is_awaited(it)) && !self.is_retry(*it))
    }

    /// Whether the reference can begin with the token and have it again, after a sequence that it does not accept.
    fn is_retry(&self, token: Token) -> bool {
        let language = self.language;
        let later = reach([language.next(Language::START)[&token]], |state| language.next(state).values().copied());
        later.into_iter().any(|state| !language.accepts(state) && language.next(state).contains_key(&token))
    }

    fn other_roots(&self) -> impl Iterator<Item = Place> {
        self.program.start_blocks().chain(self.environment.triggers())
    }

    fn first_tokens_from(&self, places: impl IntoIterator<Item = Place>) -> BTreeSet<Token> {
        &self.program.tokens(&self.program.reach(places)) & &self.language.first_tokens()
    }

    fn unnamed_triggers(&self) -> impl Iterator<Item = Address> {
        self.program.triggers().filter(|it| !self.script.names(it.event))
    }

    fn entries(&self, can_open_without: bool) -> Result<BTreeSet<Address>, NoAnswer> {
        let statements = self.program.all_statements();
        let delivered: BTreeSet<_> = self.program.deliveries(&statements).map(|it| (it.agent, it.event)).collect();
        // A plan that minds its sender is among the statements only once something has started it.
        let agent = |it: &Address| self.script.cast.instance(it.agent).expect("it has plans");
        let is_top = |it: &Address| {
            !delivered.contains(&(it.agent, it.event))
                && !agent(it).posts_to_itself(it.event)
                && !self.first_tokens_from([Place::Trigger(*it)]).is_empty()
        };
        let tops = Vec::from_iter(self.unnamed_triggers().filter(is_top));
        let entries: BTreeSet<Address> = tops.iter().map(|&it| self.move_down(it, &tops)).collect::<Result<_, _>>()?;
        if can_open_without || !entries.is_empty() {
            return Ok(entries);
        }
        let made_on = |trigger| self.program.tokens(&self.program.statements_on(trigger));
        let makers = self.unnamed_triggers().filter(|&it| !made_on(it).is_disjoint(&self.language.first_tokens()));
        // Nothing says whose delivery such an entry stands for.
        makers
            .map(|it| if agent(&it).minds_sender_of(it.event) { Err(NoAnswer::Unspecified) } else { Ok(it) })
            .collect()
    }

    /// The last trigger that lies on every path from `top` to a statement that matters.
    fn move_down(&self, top: Address, tops: &[Address]) -> Result<Address, NoAnswer> {
        let partners = tops.iter().filter(|&&it| self.go_together(top, it)).map(|&it| Place::Trigger(it));
        let beside = self.program.reach(self.other_roots().chain(partners));
        let around = |trigger| self.program.reach_avoiding(Place::Trigger(top), Place::Trigger(trigger));
        let is_on_every_path = |&trigger: &Address| {
            let below = self.program.reach(self.other_roots().chain([Place::Trigger(trigger)]));
            let (waits, read) = (self.program.waits(&below), self.program.variables_read(&(&below | &beside)));
            let is_read = |place| self.program.writes(place).is_some_and(|it| read.contains(&it));
            !around(trigger).into_iter().any(|place| self.program.matters(place, &waits) || is_read(place))
        };
        let races = |trigger| {
            let tested = self.program.variables_read(&[Place::Trigger(trigger)].into());
            beside.iter().any(|&place| self.program.writes(place).is_some_and(|it| tested.contains(&it)))
        };
        let candidates = self.unnamed_triggers().filter(|&it| !races(it)).filter(is_on_every_path);
        // The later a trigger lies on these paths, the more there is before it.
        let last = candidates.max_by_key(|&it| around(it).len()).unwrap_or(top);
        // Nor is an entry moved past an `achieve` that can fail, or code that never runs, but how hard to look for
        // those is left open.
        let may_fail = |place| matches!(place, Place::Node(it) if self.program.achieves(place).is_some() && self.program.may_meet_failure(&[it]));
        let may_end_the_way = |place| place != Place::Trigger(last) && self.program.stops_at_first(place);
        if around(last).into_iter().any(|it| may_fail(it) || may_end_the_way(it)) {
            Err(NoAnswer::Unspecified)
        } else {
            Ok(last)
        }
    }

    fn go_together(&self, one: Address, other: Address) -> bool {
        let [ones, others] = [one, other].map(|entry| self.first_tokens_from([Place::Trigger(entry)]));
        let either_order = |a, b| self.language.can_begin_with(&[a, b]) && self.language.can_begin_with(&[b, a]);
        ones.iter().all(|&a| others.iter().all(|&b| a != b && either_order(a, b)))
    }

    fn maximal_sets(&self, entries: &BTreeSet<Address>) -> Result<Vec<Vec<Address>>, NoAnswer> {
        if entries.len() > MOST_ENTRIES {
            return Err(NoAnswer::TooLarge);
        }
        let subsets = product(entries.iter().map(|&entry| vec![None, Some(entry)]));
        let subsets = subsets.into_iter().map(|set| set.into_iter().flatten().collect::<Vec<_>>());
        let fits = |entry, set: &[Address]| set.iter().all(|&it| it == entry || self.go_together(entry, it));
        let is_maximal = |set: &Vec<Address>| entries.iter().all(|it| set.contains(it) == fits(*it, set));
        Ok(subsets.filter(|set| !set.is_empty() && is_maximal(set)).collect())
    }

    /// The entries that `--from` names, each as `Trigger` or `Agent.Trigger`.
    fn named(&self, from: &[String]) -> Result<Vec<Address>, NoAnswer> {
        let names = &self.script.cast.names;
        let mut entries = BTreeSet::new();
        for text in from {
            let is_meant = |it: &Address| match text.split_once('.') {
                Some((agent, event)) => names.get(agent) == Some(it.agent) && names.get(event) == Some(it.event),
                None => names.get(text) == Some(it.event),
            };
            if !self.program.triggers().any(|it| is_meant(&it)) {
                return Err(NoAnswer::WrongInput);
            }
            entries.extend(self.program.triggers().filter(is_meant));
        }
        Ok(entries.into_iter().collect())
    }
}
