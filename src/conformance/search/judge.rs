//! The rules of a check: what can follow a sequence of tokens, and how it ends.

use super::{Ending, Goal};
use crate::conformance::lower::{Lowered, Meaning};
use crate::engine::Label;
use crate::monitor::{Monitor, Outlook, Position};
use crate::outcome::FaultKind;
use crate::system::{Cut, Effect, Marking, Net, Scratch, Stepper, TransitionId, fuse_keeping_choices};

/// A lowered design, ready to be stepped.
pub(in crate::conformance) struct Machine<'a> {
    pub lowered: &'a Lowered<'a>,
    pub stepper: Stepper,
    /// For each token, the transitions by which the environment gives it.
    gifts: Vec<Vec<TransitionId>>,
    /// For each token, whether it is one that the environment gives, or that is ignored.
    pub is_outside: Vec<bool>,
    /// The openings at which the environment may give the first token.
    listening: Vec<Marking>,
}

impl<'a> Machine<'a> {
    /// `net` is the lowered net, reduced or not.
    pub fn new(lowered: &'a Lowered<'a>, net: Net) -> Self {
        let mut gifts = vec![Vec::new(); lowered.graph.wiring.tokens.all.len()];
        for (id, transition) in net.numbered() {
            if let Effect::Given(label) = transition.effect {
                gifts[label as usize].push(id);
            }
        }
        let listening = net.openings().filter_map(|(marking, listens)| listens.then_some(marking)).collect();
        let ignored = &lowered.graph.environment.ignored;
        let is_outside = gifts.iter().enumerate().map(|(label, ids)| !ids.is_empty() || ignored[label]).collect();
        Self { lowered, stepper: Stepper::new(net), gifts, is_outside, listening }
    }

    /// One in which each hidden choice is made where the plans make it.
    pub fn keeping_choices(lowered: &'a Lowered<'a>) -> Self {
        let mut net = lowered.net.clone();
        fuse_keeping_choices(&mut net);
        Self::new(lowered, net)
    }

    /// The net also ends where a value leaves its type, but that is a fault and no limit.
    pub fn ending_at(&self, cut: Cut) -> Ending {
        match cut.place().and_then(|place| self.lowered.meanings.get(place as usize)) {
            Some(&Meaning::Misstep(formula)) => Ending::Range(formula as u32),
            _ => Ending::Cut(cut),
        }
    }

    /// A goal that the design has made no longer comes from outside.
    pub(super) fn stop_awaiting(&self, label: Label, marking: &mut Marking) {
        self.lowered.awaited.get(&label).into_iter().for_each(|awaited| marking.retain(|place| place != awaited));
    }

    /// A number above every label.
    pub fn labels(&self) -> usize {
        self.gifts.len()
    }

    /// Whether the environment may give the first token, if it has any to give.
    pub fn always_listens(&self) -> bool {
        self.stepper.net.openings().all(|(_, listens)| listens) || !self.is_outside.contains(&true)
    }

    /// The transitions by which the environment can give this token in `marking`.
    pub fn gifts(&self, label: Label, marking: &Marking) -> impl Iterator<Item = TransitionId> {
        self.gifts[label as usize].iter().copied().filter(|&id| self.stepper.transition(id).is_enabled(marking))
    }
}

/// What a search is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::conformance) enum Aim {
    /// Every run, up to its first deviation.
    Faults,
    /// Every run, with those that deviate continued until the design falls silent.
    Continuations,
    /// The passing runs only.
    Passes,
    /// As `Faults`, but with each marking followed by itself. Only whether a state is trapped means anything.
    Traps,
    /// Every execution, where a state is trapped if it cannot reach the judge's goal. Nothing else means anything.
    Completion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::conformance) enum Phase {
    /// No token has come yet.
    Opening,
    Conforming,
    Deviated(Ending),
    /// On the way to the [`Goal`] of this number. Where it `is_due`, the environment gives only what it owes.
    Completing {
        goal: u32,
        is_due: bool,
    },
}

/// All that is known after a sequence of tokens. Both lists are in order, without repeats.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::conformance) struct Situation {
    pub phase: Phase,
    /// Where the design can be, with no more hidden steps taken than the tokens need.
    pub markings: Vec<Marking>,
    pub positions: Vec<Position>,
}

impl Situation {
    pub fn has_several_openings(&self) -> bool {
        self.phase == Phase::Opening && self.markings.len() > 1
    }
}

/// One way for a token to come.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::conformance) struct Firing {
    pub label: Label,
    pub after: Marking,
    /// The position of the marking before it in the situation.
    pub before: usize,
    pub transition: TransitionId,
}

/// What follows a situation.
#[derive(Default)]
pub(in crate::conformance) struct Prospect {
    pub outlook: Outlook,
    /// In order.
    pub firings: Vec<Firing>,
    pub next: Vec<(Label, Situation)>,
    /// Each with the token that comes before it, if one does.
    pub endings: Vec<(Ending, Option<Label>)>,
    /// The optional percepts without which the design may not go on.
    pub needed_percepts: Vec<Label>,
}

#[derive(Clone, Copy)]
pub(in crate::conformance) struct Judge<'a> {
    pub machine: &'a Machine<'a>,
    pub monitor: &'a Monitor,
    pub aim: Aim,
    /// Where the runs begin, unless at the openings.
    pub start: Option<&'a Situation>,
    /// That of [`Aim::Completion`].
    pub goal: Option<&'a Goal>,
}

impl<'a> Judge<'a> {
    pub fn new(machine: &'a Machine<'a>, monitor: &'a Monitor, aim: Aim) -> Self {
        Self { machine, monitor, aim, start: None, goal: None }
    }

    pub fn opening(&self) -> Situation {
        if let Some(start) = self.start {
            return start.clone();
        }
        let mut markings: Vec<Marking> = self.machine.stepper.net.openings().map(|(marking, _)| marking).collect();
        markings.sort_unstable();
        markings.dedup();
        Situation { phase: Phase::Opening, markings, positions: self.monitor.initial() }
    }

    pub fn prospect(&self, scratch: &mut Scratch, now: &Situation) -> Prospect {
        if let Some(goal) = self.goal {
            return self.towards(goal, scratch, now);
        }
        let outlook = self.monitor.outlook(&now.positions);
        let firings = self.firings(scratch, now, &outlook);
        let mut prospect = Prospect::default();
        for same in firings.chunk_by(|a, b| a.label == b.label) {
            let label = same[0].label;
            let mut markings: Vec<Marking> = same.iter().map(|firing| firing.after.clone()).collect();
            markings.dedup();
            self.take(scratch, now.phase, &outlook, label, markings, &mut prospect);
        }
        let ignored = &self.machine.lowered.graph.environment.ignored;
        for label in outlook.allowed().map(|it| it.label).filter(|&label| ignored[label as usize]) {
            let phase = Phase::Deviated(Ending::Deviates(FaultKind::Missing, label));
            let markings = now.markings.iter().filter(|it| self.listens(now, it)).cloned().collect();
            self.follow(label, Situation { phase, markings, positions: Vec::new() }, scratch, &mut prospect);
        }

        let ending = match now.phase {
            Phase::Opening => (prospect.next.is_empty() && prospect.endings.is_empty() && scratch.cuts.is_empty())
                .then_some(Ending::TooShort),
            Phase::Deviated(ending) => self.can_fall_silent(scratch, now).then_some(ending),
            Phase::Conforming if outlook.accepts => {
                (self.machine.lowered.graph.is_repeated || self.can_fall_silent(scratch, now)).then_some(Ending::Passes)
            }
            Phase::Conforming => (self.aim != Aim::Passes && self.has_silent(scratch, self.left_alone(now, &outlook)))
                .then_some(Ending::TooShort),
            Phase::Completing { .. } => None,
        };
        prospect.endings.extend(ending.map(|ending| (ending, None)));
        if ending == Some(Ending::TooShort) {
            prospect.endings.extend(self.owed(now, &outlook).map(|label| (Ending::Lacks(label), None)));
        }
        self.end_at_cuts(scratch, &mut prospect);
        let needed_percepts = self.needed_percepts(scratch, now, &outlook, &firings);
        Prospect { outlook, firings, needed_percepts, ..prospect }
    }

    pub(super) fn end_at_cuts(&self, scratch: &mut Scratch, prospect: &mut Prospect) {
        scratch.cuts.sort_unstable();
        scratch.cuts.dedup();
        prospect.endings.extend(scratch.cuts.drain(..).map(|cut| (self.machine.ending_at(cut), None)));
    }

    /// The markings in which nothing is due from outside. Only a gate makes them differ on that.
    pub fn left_alone<'s>(&self, now: &'s Situation, outlook: &Outlook) -> impl Iterator<Item = &'s Marking> {
        let graph = self.machine.lowered.graph;
        let comes = |label: Label, markings: &[Marking]| {
            graph.environment.ignored[label as usize] || self.is_outside(label, markings)
        };
        let alike = now.markings.chunks(if graph.gates.is_empty() { usize::MAX } else { 1 });
        alike.filter(move |alike| !self.owed(now, outlook).any(|label| comes(label, alike))).flatten()
    }

    /// The allowed tokens that could bring the reference nearer its end. One that a complete conversation merely permits
    /// need never come, so it must not excuse another that is stuck.
    pub(super) fn owed<'o>(&self, now: &Situation, outlook: &'o Outlook) -> impl Iterator<Item = Label> + use<'o> {
        let are_some_spare = self.machine.lowered.graph.has_spare_gifts && now.phase != Phase::Opening;
        let owed = are_some_spare.then(|| self.monitor.allowed_by_unfinished_regions(&now.positions));
        let is_owed = move |label: &Label| owed.as_ref().is_none_or(|owed| owed.binary_search(label).is_ok());
        outlook.allowed().map(|it| it.label).filter(is_owed)
    }

    /// The percepts allowed, if the reference offers the design a way on without any, and the design may not take it.
    fn needed_percepts(
        &self,
        scratch: &mut Scratch,
        now: &Situation,
        outlook: &Outlook,
        firings: &[Firing],
    ) -> Vec<Label> {
        let tokens = &self.machine.lowered.graph.wiring.tokens;
        let allowed = || outlook.allowed().map(|it| it.label);
        let percepts = || allowed().filter(|&label| tokens[label].is_percept);
        if self.aim != Aim::Faults || outlook.accepts || percepts().next().is_none() {
            return Vec::new();
        }
        let rules_out_percepts = |label| {
            let after = self.monitor.outlook(&outlook.after(label));
            percepts().all(|percept| after.taking(percept).is_empty())
        };
        let may_stall = match now.phase {
            Phase::Opening => firings.iter().all(|firing| tokens[firing.label].is_percept),
            _ => self.can_fall_silent(scratch, now),
        };
        // A warning is not worth an inconclusive verdict.
        scratch.cuts.clear();
        let are_needed = may_stall && allowed().any(|label| !tokens[label].is_percept && rules_out_percepts(label));
        percepts().filter(|_| are_needed).collect()
    }

    /// As [`Self::firings`], for one marking of a run that has opened.
    pub fn firings_at(&self, scratch: &mut Scratch, marking: &Marking, outlook: &Outlook) -> Vec<Firing> {
        let now = Situation { phase: Phase::Conforming, markings: vec![marking.clone()], positions: Vec::new() };
        self.firings(scratch, &now, outlook)
    }

    /// Every way for the design to make a token, and for the environment to give one that is allowed.
    fn firings(&self, scratch: &mut Scratch, now: &Situation, outlook: &Outlook) -> Vec<Firing> {
        let stepper = &self.machine.stepper;
        let mut firings = Vec::new();
        for (before, marking) in now.markings.iter().enumerate() {
            if let Some(place) = stepper.net.overflow(marking).filter(|_| now.phase == Phase::Opening) {
                scratch.cuts.push(Cut::Overflow(place));
                continue;
            }
            stepper.moves(scratch, marking, |transition, mut after| {
                if let Effect::Makes(label) = stepper.transition(transition).effect {
                    self.machine.stop_awaiting(label, &mut after);
                    firings.push(Firing { label, after, before, transition });
                }
            });
            if self.listens(now, marking) {
                for label in outlook.allowed().map(|it| it.label) {
                    for &transition in &self.machine.gifts[label as usize] {
                        let add = |after| firings.push(Firing { label, after, before, transition });
                        stepper.given(scratch, marking, transition, add);
                    }
                }
            }
        }
        firings.sort_unstable();
        firings
    }

    /// Whether the environment may give the next token. After an entry, the first token is the design's.
    pub(super) fn listens(&self, now: &Situation, marking: &Marking) -> bool {
        now.phase != Phase::Opening || self.machine.listening.contains(marking)
    }

    /// Adds what comes of one token, which leaves the design in `markings`.
    pub fn take(
        &self,
        scratch: &mut Scratch,
        before: Phase,
        outlook: &Outlook,
        label: Label,
        markings: Vec<Marking>,
        prospect: &mut Prospect,
    ) {
        let positions = outlook.after(label);
        let phase = match before {
            Phase::Deviated(_) => before,
            _ if !positions.is_empty() => Phase::Conforming,
            _ if self.aim == Aim::Passes => return,
            _ => Phase::Deviated(Ending::Deviates(self.kind_of_deviation(outlook, &markings), label)),
        };
        self.follow(label, Situation { phase, markings, positions }, scratch, prospect);
    }

    fn follow(&self, label: Label, mut next: Situation, scratch: &mut Scratch, prospect: &mut Prospect) {
        if let Phase::Deviated(ending) = next.phase
            && self.aim != Aim::Continuations
        {
            return prospect.endings.push((ending, Some(label)));
        }
        let net = &self.machine.stepper.net;
        next.markings
            .retain(|marking| net.overflow(marking).map(|place| scratch.cuts.push(Cut::Overflow(place))).is_none());
        scratch.effort += next.markings.iter().map(|marking| net.effort(marking)).sum::<usize>();
        if self.aim == Aim::Traps {
            let alone = |marking| {
                (label, Situation { phase: next.phase, markings: vec![marking], positions: next.positions.clone() })
            };
            prospect.next.extend(next.markings.into_iter().map(alone));
        } else if !next.markings.is_empty() {
            prospect.next.push((label, next));
        }
    }

    /// `after` holds the markings that the offending token can leave.
    fn kind_of_deviation(&self, outlook: &Outlook, after: &[Marking]) -> FaultKind {
        let (lookahead, net) = (&self.machine.lowered.lookahead, &self.machine.stepper.net);
        let is_pending = |label, marking: &Marking| {
            lookahead.is_pending_at(label, marking.iter().flat_map(|place| net.originals(place)).copied())
        };
        let may_come = |label| self.is_outside(label, after) || after.iter().any(|marking| is_pending(label, marking));
        if outlook.accepts {
            FaultKind::TooLong
        } else if outlook.allowed().any(|it| may_come(it.label)) {
            FaultKind::WrongOrder
        } else {
            FaultKind::Missing
        }
    }

    /// Whether the environment has this token to give.
    fn is_outside(&self, label: Label, markings: &[Marking]) -> bool {
        markings.iter().any(|marking| self.machine.gifts(label, marking).next().is_some())
    }

    fn can_fall_silent(&self, scratch: &mut Scratch, now: &Situation) -> bool {
        self.has_silent(scratch, now.markings.iter())
    }

    fn has_silent<'m>(&self, scratch: &mut Scratch, mut markings: impl Iterator<Item = &'m Marking>) -> bool {
        let cuts = scratch.cuts.len();
        let can = markings.any(|marking| self.machine.stepper.silence(scratch, marking).is_some());
        if can {
            // One silent marking settles it, whatever was left out for the others.
            scratch.cuts.truncate(cuts);
        }
        can
    }
}
