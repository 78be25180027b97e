//! A protocol's monitor as a deterministic automaton, whose states and edges are made as a log needs them.
//!
//! Where no design says how many instances a type has, it has those that take part. When one more arrives, the
//! conversation so far is put through the monitor for the greater number.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use ahash::AHashMap;
use smallvec::SmallVec;

use super::roles::{Role, Written};
use crate::conformance::{Letter, Stage};
use crate::data::MOST_INSTANCES;
use crate::engine::Label;
use crate::model::{Block, Entry, Ident};
use crate::monitor::{Monitor, Position};
use crate::source::{Diagnostic, Name, Span};

/// The ways in which the protocol may match one conversation.
const MOST_POSITIONS: usize = 20_000;
/// States, edges and monitors are forgotten once they take about so many bytes, and are made again when needed.
const MOST_BYTES: usize = 16 << 20;
const BYTES_OF_AN_ITEM: usize = 200;

/// The number of instances of each role.
type Counts = SmallVec<[u32; 4]>;

/// A bit for each arrow.
pub(super) type Arrows = SmallVec<[u64; 1]>;

/// The monitor for some numbers of instances.
struct Edition {
    monitor: Monitor,
    letters: Vec<Letter>,
    labels: AHashMap<Letter, Label>,
}

/// The positions for the present numbers of instances, and then for one more of each role that grows.
type Prospects = Vec<(Counts, Vec<Position>)>;

pub(super) struct State {
    prospects: Rc<Prospects>,
    /// One way to get here, while a further instance could still take part.
    trail: Option<Rc<Trail>>,
    pub is_complete: bool,
    /// Whether it is complete, and nothing can follow.
    pub is_over: bool,
    edges: RefCell<Vec<(Letter, Option<Rc<Edge>>)>>,
}

pub(super) struct Edge {
    pub to: Rc<State>,
    pub arrows: Arrows,
}

/// Letters, the last first.
struct Trail(Letter, Option<Rc<Trail>>);

impl Drop for Trail {
    /// A long one would overflow the stack if each part dropped the next.
    fn drop(&mut self) {
        while let Some(mut before) = self.1.take().and_then(Rc::into_inner) {
            self.1 = before.1.take();
        }
    }
}

pub(super) struct Automaton {
    script: Block<Entry>,
    /// Each with whether it is a type, and whether it grows.
    roles: Vec<(Ident, bool, bool)>,
    /// The position of each, by its place, its message and its roles.
    arrows: AHashMap<(Span, Name, [u32; 2]), usize>,
    editions: AHashMap<Counts, Rc<Edition>>,
    states: AHashMap<Rc<Prospects>, Rc<State>>,
    bytes: usize,
    /// Those that it has been asked about.
    pub messages: BTreeSet<Name>,
}

impl Automaton {
    /// Gives the first state too.
    pub fn new(
        script: Block<Entry>,
        roles: &[Role],
        arrows: &[Written],
        stage: &mut Stage,
    ) -> Result<(Self, Rc<State>), Diagnostic> {
        let counts = roles.iter().map(|role| role.count.unwrap_or(1)).collect();
        let roles = roles.iter().map(|role| (role.name, role.count.is_some(), role.grows)).collect();
        let arrows = arrows.iter().enumerate().map(|(at, it)| ((it.span, it.message, it.roles), at)).collect();
        let (editions, states, bytes, messages) = Default::default();
        let mut automaton = Self { script, roles, arrows, editions, states, bytes, messages };
        let prospects = automaton.prospects(counts, None, stage)?;
        let first = automaton.state(prospects, None, stage)?;
        Ok((automaton, first))
    }

    /// The edge for `letter`, if that is allowed. An error is a limit.
    #[inline]
    pub fn step(
        &mut self,
        state: &Rc<State>,
        letter: Letter,
        stage: &mut Stage,
    ) -> Result<Option<Rc<Edge>>, Diagnostic> {
        if let Some((_, edge)) = state.edges.borrow().iter().find(|it| it.0 == letter) {
            return Ok(edge.clone());
        }
        if self.bytes > MOST_BYTES {
            self.forget();
        }
        self.messages.insert(letter.0);
        let edge = self.edge(state, letter, stage)?.map(Rc::new);
        // It may have been forgotten, and must not keep its edges beyond the next time.
        if self.states.get(&state.prospects).is_none_or(|known| Rc::ptr_eq(known, state)) {
            self.states.insert(state.prospects.clone(), state.clone());
            state.edges.borrow_mut().push((letter, edge.clone()));
            self.bytes += BYTES_OF_AN_ITEM;
        }
        Ok(edge)
    }

    /// The letters that can follow, each with a place where it is written.
    pub fn allowed(&mut self, state: &State, stage: &mut Stage) -> Vec<(Letter, Span)> {
        let mut allowed = Vec::new();
        for (counts, positions) in state.prospects.iter() {
            let edition = self.edition(counts, stage).expect("it was made before");
            allowed.extend(
                edition.monitor.outlook(positions).allowed().map(|it| (edition.letters[it.label as usize], it.span)),
            );
        }
        allowed
    }

    /// Whether the protocol has this letter, with the fewest instances.
    pub fn has(&mut self, first: &State, letter: Letter, stage: &mut Stage) -> bool {
        self.edition(&first.prospects[0].0, stage).expect("it was made before").labels.contains_key(&letter)
    }

    fn edge(&mut self, state: &State, letter: Letter, stage: &mut Stage) -> Result<Option<Edge>, Diagnostic> {
        let mut counts = state.prospects[0].0.clone();
        letter.1.iter().for_each(|seat| counts[seat.role as usize] = counts[seat.role as usize].max(seat.number));
        let has_room =
            |role: usize| state.prospects.iter().any(|it| it.0[role] > state.prospects[0].0[role] && !it.1.is_empty());
        let mut grown = (0..counts.len()).filter(|&role| counts[role] > state.prospects[0].0[role]);
        let mut prospects = match counts == state.prospects[0].0 {
            true => Prospects::clone(&state.prospects),
            false if grown.all(has_room) => self.prospects(counts.clone(), state.trail.as_deref(), stage)?,
            false => return Ok(None),
        };
        let mut spans = BTreeSet::new();
        for (counts, positions) in &mut prospects {
            *positions = self.edition(counts, stage)?.after(positions, letter, &mut |span| _ = spans.insert(span))?;
        }
        if prospects[0].1.is_empty() {
            return Ok(None);
        }
        let mut arrows = Arrows::from_elem(0, self.arrows.len().div_ceil(64));
        spans
            .into_iter()
            .map(|span| self.arrows[&(span, letter.0, letter.1.map(|seat| seat.role))])
            .for_each(|at| arrows[at / 64] |= 1 << (at % 64));
        let can_grow = prospects[1..].iter().any(|it| !it.1.is_empty());
        let trail = can_grow.then(|| Rc::new(Trail(letter, state.trail.clone())));
        Ok(Some(Edge { to: self.state(prospects, trail, stage)?, arrows }))
    }

    fn prospects(&mut self, counts: Counts, trail: Option<&Trail>, stage: &mut Stage) -> Result<Prospects, Diagnostic> {
        let letters = Vec::from_iter(std::iter::successors(trail, |it| it.1.as_deref()).map(|it| it.0));
        let mut all = vec![counts.clone()];
        for (role, &(name, ..)) in self.roles.iter().enumerate().filter(|it| it.1.2) {
            if i64::from(counts[role]) >= MOST_INSTANCES {
                let message = format!("a conversation reaches the limit of {MOST_INSTANCES} instances of one type");
                return Err(Diagnostic::new(message).at(name.span, ""));
            }
            all.push(counts.iter().enumerate().map(|(at, count)| count + u32::from(at == role)).collect());
        }
        let prospect = |counts: Counts| {
            let edition = self.edition(&counts, stage)?;
            let after = |positions: Vec<_>, &letter| edition.after(&positions, letter, &mut |_| {});
            Ok((counts, letters.iter().rev().try_fold(edition.monitor.initial(), after)?))
        };
        all.into_iter().map(prospect).collect()
    }

    fn state(
        &mut self,
        prospects: Prospects,
        trail: Option<Rc<Trail>>,
        stage: &mut Stage,
    ) -> Result<Rc<State>, Diagnostic> {
        if let Some(known) = self.states.get(&prospects) {
            return Ok(known.clone());
        }
        let is_complete = self.edition(&prospects[0].0, stage)?.monitor.accepts(&prospects[0].1);
        let mut is_over = is_complete;
        for (counts, positions) in &prospects {
            is_over = is_over && self.edition(counts, stage)?.monitor.outlook(positions).moves.is_empty();
            self.bytes += positions.iter().map(|it| BYTES_OF_AN_ITEM + size_of_val(&it[..])).sum::<usize>();
        }
        let state =
            Rc::new(State { prospects: prospects.into(), trail, is_complete, is_over, edges: RefCell::default() });
        self.states.insert(state.prospects.clone(), state.clone());
        Ok(state)
    }

    fn edition(&mut self, counts: &Counts, stage: &mut Stage) -> Result<Rc<Edition>, Diagnostic> {
        if let Some(known) = self.editions.get(counts) {
            return Ok(known.clone());
        }
        let roles = self.roles.iter().zip(counts).map(|(&(name, is_type, _), &count)| (name, is_type.then_some(count)));
        let (pattern, letters) = stage.pattern(&self.script, roles)?;
        // If no role grows, the only one is kept for good.
        self.bytes += if self.roles.iter().any(|it| it.2) { BYTES_OF_AN_ITEM * letters.len() } else { 0 };
        let edition =
            Edition { monitor: Monitor::new(&pattern), labels: letters.iter().copied().zip(0..).collect(), letters };
        Ok(self.editions.entry(counts.clone()).or_insert(edition.into()).clone())
    }

    /// The states of open conversations live on, without their edges.
    fn forget(&mut self) {
        self.states.values().for_each(|state| state.edges.borrow_mut().clear());
        self.states.clear();
        if self.editions.len() > 1 {
            self.editions.clear();
        }
        self.bytes = 0;
    }
}

impl Drop for Automaton {
    /// Edges form cycles.
    fn drop(&mut self) {
        self.forget();
    }
}

impl Edition {
    fn after(
        &self,
        positions: &[Position],
        letter: Letter,
        note: &mut dyn FnMut(Span),
    ) -> Result<Vec<Position>, Diagnostic> {
        let Some(&label) = self.labels.get(&letter) else { return Ok(Vec::new()) };
        let moves = self.monitor.outlook_for(positions, Some(label)).moves;
        if moves.len() > MOST_POSITIONS {
            let message = format!("the protocol matches the conversation in more than {MOST_POSITIONS} ways");
            let help = "let the regions of an `alt` begin with different messages".to_owned();
            return Err(Diagnostic::new(message).at(moves[0].span, "").help(help));
        }
        Ok(moves.into_iter().inspect(|it| note(it.span)).map(|it| it.to).collect())
    }
}
