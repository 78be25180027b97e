//! What follows a state of the product of a machine and an automaton, whatever its width.
//!
//! The top bits of its last word are its *tag*: the automaton's state, or all ones before the opening.

use std::sync::Mutex;

use ahash::AHashMap;
use serde::{Deserialize, Serialize};

use super::Check;
use super::ending::{Classes, Ending, Finding};
use super::room::{Room, tag_bits};
use crate::engine::{Class, Label};
use crate::machine::{Letter, Machine, Order, Stepper, Steps, Stop};
use crate::monitor::property::{Automaton, Decision, Place, Reader, Reads};

pub(super) struct Rules<'a> {
    pub check: Check<'a>,
    pub machine: &'a dyn Machine,
    pub room: Room,
    /// The machine's.
    pub order: Order,
    /// Whether a duty's number may change from state to state. A state then counts as meeting all or none.
    pub mixes_duties: bool,
    pub classes: Classes,
    pub notes: Mutex<Notes>,
    /// The bits of the last word that lie below the tag.
    shift: u32,
    simplifies: bool,
    has_conditions: bool,
}

/// What a search learns beside its states and endings.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Notes {
    pub facts: Vec<bool>,
    /// The atoms that some event has matched.
    pub seen: Letter,
    /// Whether some state has left steps out.
    pub is_partial: bool,
}

/// An edge of the product.
#[derive(Clone, Copy)]
pub(super) struct Move {
    /// That of its step.
    pub position: usize,
    /// The target's, in its place.
    pub tag: u64,
    pub marks: u64,
}

/// What one thread needs, and what it has found for the last state.
pub(super) struct Hand<'a> {
    pub stepper: Box<dyn Stepper + 'a>,
    pub steps: Steps,
    /// Unless they are plain: then each step is an edge to its target as it stands.
    pub moves: Vec<Move>,
    pub are_moves_plain: bool,
    pub endings: Vec<(Class, Option<Label>)>,
    reader: Reader,
    classes: AHashMap<Ending, Class>,
    seen: Letter,
    was_partial: bool,
}

impl<'a> Rules<'a> {
    pub fn new(check: Check<'a>, machine: &'a dyn Machine, room: Room) -> Self {
        let shortcuts = machine.shortcuts();
        Self {
            check,
            machine,
            room,
            order: shortcuts.order,
            mixes_duties: shortcuts.symmetry && check.duties() > 1,
            classes: Classes::default(),
            notes: Mutex::default(),
            shift: 64 - tag_bits(check) as u32,
            simplifies: shortcuts.slice || shortcuts.symmetry,
            has_conditions: check.automaton.is_some_and(Automaton::has_conditions),
        }
    }

    pub fn hand(&self) -> Hand<'a> {
        Hand {
            stepper: self.machine.stepper(),
            steps: Steps::new(self.room.words, self.check.subject.facts()),
            moves: Vec::new(),
            are_moves_plain: false,
            endings: Vec::new(),
            reader: Reader::default(),
            classes: AHashMap::new(),
            seen: 0,
            was_partial: false,
        }
    }

    /// The tag of the state before the opening, in its place.
    pub fn first_tag(&self) -> u64 {
        u64::MAX << self.shift
    }

    /// Takes the tag off. Before the opening there is no state.
    #[inline(always)]
    pub fn untag<'s>(&self, state: &'s mut [u64]) -> (Option<&'s [u64]>, Place) {
        let last = state.len() - 1;
        let tag = state[last] & self.first_tag();
        state[last] ^= tag;
        if tag == self.first_tag() { (None, 0) } else { (Some(state), (tag >> self.shift) as Place) }
    }

    /// Fills in the hand's steps, moves and endings.
    #[inline]
    pub fn expand(&self, hand: &mut Hand, state: Option<&[u64]>, place: Place) {
        let Hand { stepper, steps, .. } = hand;
        steps.clear();
        steps.longest = 0;
        match state {
            None => stepper.open(steps),
            Some(state) => stepper.expand(state, steps),
        }
        hand.moves.clear();
        hand.endings.clear();
        hand.was_partial |= steps.is_partial;
        let Room { words, steps: most_steps } = self.room;
        if steps.longest > 64 * (words - 1) + self.shift as usize || steps.targets.len() > most_steps * words {
            let cramped = Ending::Cramped { bits: steps.longest, steps: steps.len() };
            hand.are_moves_plain = false;
            return self.end(hand, cramped, None);
        }
        hand.are_moves_plain = self.check.automaton.is_none() && steps.stops.is_empty() && !steps.is_empty();
        if hand.are_moves_plain {
            if self.simplifies {
                steps.targets.chunks_exact_mut(words).for_each(|target| stepper.simplify(target));
            }
        } else if let Some(automaton) = self.check.automaton {
            self.follow(hand, automaton, state, place);
        } else {
            self.find_flaws(hand, state);
        }
    }

    /// Ends a run in the last state, or by its step at `position`.
    pub fn end(&self, hand: &mut Hand, ending: Ending, position: Option<usize>) {
        let class = *hand.classes.entry(ending).or_insert_with_key(|ending| self.classes.class(ending));
        hand.endings.push((class, position.map(|position| position as Label)));
    }

    fn find_flaws(&self, hand: &mut Hand, state: Option<&[u64]>) {
        if let Some(flaw) = state.filter(|_| hand.steps.is_empty()).and_then(|it| hand.stepper.flaw_at_rest(it)) {
            self.end(hand, Ending::In(Finding::Flaw(flaw)), None);
        }
        let Hand { stepper, steps, moves, .. } = hand;
        let mut stops = &steps.stops[..];
        for (position, target) in steps.targets.chunks_exact_mut(self.room.words).enumerate() {
            if take_step(&mut stops, position).is_empty() {
                if self.simplifies {
                    stepper.simplify(target);
                }
                moves.push(Move { position, tag: 0, marks: 0 });
            }
        }
        for at in 0..hand.steps.stops.len() {
            let (position, ending) = match hand.steps.stops[at].clone() {
                (position, Stop::Flaw(flaw)) => (position, Ending::By(Finding::Flaw(flaw))),
                (position, Stop::Cut(cut)) => (position, Ending::Cut(cut)),
            };
            self.end(hand, ending, Some(position));
        }
    }

    fn follow(&self, hand: &mut Hand, automaton: &Automaton, state: Option<&[u64]>, place: Place) {
        let Hand { stepper, steps, moves, reader, seen, .. } = hand;
        let reads_steps = self.has_conditions && automaton.reads != Reads::States;
        let conditions_of = |stepper: &mut Box<dyn Stepper + '_>, state: Option<&[u64]>| {
            state.filter(|_| reads_steps).map_or(0, |state| stepper.conditions(state))
        };
        // It allocates only where a run ends.
        let mut endings = Vec::new();
        let decided = |decision: Decision| Finding::Decision(decision);
        let in_state = state.and_then(|state| match automaton.reads {
            Reads::States => automaton.read(place, stepper.conditions(state)).err(),
            _ if !steps.is_empty() => None,
            Reads::Events if !stepper.is_finished(state) => None,
            _ => automaton.finish(place, conditions_of(stepper, Some(state))),
        });
        endings.extend(in_state.map(|decision| (Ending::In(decided(decision)), None)));

        let (mut letters, mut stops) = (&steps.letters[..], &steps.stops[..]);
        for (position, target) in steps.targets.chunks_exact_mut(self.room.words).enumerate() {
            let (letters, stops) = (take_step(&mut letters, position), take_step(&mut stops, position));
            if let Some(&(_, Stop::Cut(cut))) = stops.iter().find(|(_, stop)| matches!(stop, Stop::Cut(_))) {
                endings.push((Ending::Cut(cut), Some(position)));
                continue;
            }
            let conditions = conditions_of(stepper, if stops.is_empty() { Some(target) } else { state });
            let events = letters.iter().map(|&(_, letter)| letter).inspect(|letter| *seen |= letter);
            let decision = match reader.step(automaton, place, events, conditions) {
                Err(decision) => Some(decision),
                Ok(_) if matches!((automaton.reads, stops), (Reads::Events, [(_, Stop::Flaw(flaw)), ..]) if !stepper.is_finished_by(flaw)) => {
                    None
                }
                Ok(places) if !stops.is_empty() => places.iter().find_map(|&(it, _)| automaton.finish(it, conditions)),
                Ok(places) => {
                    if self.simplifies && !places.is_empty() {
                        stepper.simplify(target);
                    }
                    for &(place, marks) in places {
                        moves.push(Move { position, tag: u64::from(place) << self.shift, marks });
                    }
                    continue;
                }
            };
            endings.extend(decision.map(|decision| (Ending::By(decided(decision)), Some(position))));
        }
        endings.into_iter().for_each(|(ending, position)| self.end(hand, ending, position));
    }
}

impl Hand<'_> {
    /// What it has learnt since the last call.
    pub fn take_notes(&mut self) -> Notes {
        let unnoted = vec![false; self.steps.facts.len()];
        let facts = std::mem::replace(&mut self.steps.facts, unnoted);
        Notes { facts, seen: std::mem::take(&mut self.seen), is_partial: std::mem::take(&mut self.was_partial) }
    }
}

impl Notes {
    pub fn add(&mut self, other: &Self) {
        self.facts.resize(self.facts.len().max(other.facts.len()), false);
        self.facts.iter_mut().zip(&other.facts).for_each(|(fact, other)| *fact |= other);
        self.seen |= other.seen;
        self.is_partial |= other.is_partial;
    }
}

/// Takes the items of the step at `position` off the front of a list that is in the order of steps.
#[inline(always)]
fn take_step<'l, T>(list: &mut &'l [(usize, T)], position: usize) -> &'l [(usize, T)] {
    let own;
    (own, *list) = list.split_at(list.iter().take_while(|(step, _)| *step == position).count());
    own
}

/// The items of the step at `position`, in a list that is in the order of steps.
pub(super) fn of_step<T>(list: &[(usize, T)], position: usize) -> &[(usize, T)] {
    take_step(&mut &list[list.partition_point(|(step, _)| *step < position)..], position)
}
