//! One conversation, with every way in which its lines so far can be read.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::automaton::{Arrows, Edge, State};
use super::directory::Route;
use super::log::Line;
use super::protocol::Protocols;
use super::roles::Cast;
use crate::conformance::Seat;
use crate::source::Diagnostic;

const MOST_READINGS: usize = 2_000;

/// A protocol that the conversation follows so far, with its agents in these seats.
#[derive(Clone)]
pub(super) struct Reading {
    pub protocol: u32,
    pub state: Rc<State>,
    pub cast: Cast,
    /// Those that it has taken.
    pub arrows: Arrows,
}

pub(super) struct Conversation {
    /// There is at least one. Nearly always there is no other.
    pub readings: SmallVec<[Reading; 1]>,
    pub first_line: u64,
    pub last_line: u64,
}

/// One way for a conversation to take a line.
pub(super) struct Step {
    reading: usize,
    edge: Rc<Edge>,
    /// The seats that the sender and the receiver take, unless they have them already.
    newcomers: [Option<Seat>; 2],
}

/// What a conversation makes of a line.
#[derive(Default)]
pub(super) struct Offer {
    pub steps: SmallVec<[Step; 1]>,
    /// Whether it has such an arrow, and seats for these agents.
    pub is_concerned: bool,
}

impl Offer {
    pub fn needs_newcomer(&self) -> bool {
        self.steps.iter().all(|step| step.newcomers != [None; 2])
    }
}

impl Conversation {
    /// One that has had no line yet, and may follow any protocol of `routes`.
    pub fn blank(line: &Line, routes: &[Route], protocols: &Protocols) -> Self {
        let reading = |routes: &[Route]| {
            let protocol = routes[0].protocol;
            let state = protocols.all[protocol as usize].first.clone();
            Reading { protocol, state, cast: Cast::new(), arrows: Arrows::new() }
        };
        let readings = routes.chunk_by(|a, b| a.protocol == b.protocol).map(reading).collect();
        Self { readings, first_line: line.number, last_line: line.number }
    }

    /// The conversation that begins with `line`, if there can be one.
    pub fn begin(line: &Line, routes: &[Route], protocols: &mut Protocols) -> Result<Option<Self>, Diagnostic> {
        let mut conversation = Self::blank(line, routes, protocols);
        let offer = conversation.consider(line, routes, protocols)?;
        (!offer.steps.is_empty()).then(|| conversation.take(line, &offer.steps).map(|()| conversation)).transpose()
    }

    pub fn consider(&self, line: &Line, routes: &[Route], protocols: &mut Protocols) -> Result<Offer, Diagnostic> {
        let mut offer = Offer::default();
        for (at, reading) in self.readings.iter().enumerate() {
            let protocol = &mut protocols.all[reading.protocol as usize];
            for &Route { roles, message, .. } in routes.iter().filter(|it| it.protocol == reading.protocol) {
                let seated = || reading.cast.iter().map(|(seat, agent)| (*seat, &**agent));
                let role = |end: usize| &protocol.roles[roles[end] as usize];
                let Some(from) = role(0).seat(roles[0], line.ends[0], seated()) else { continue };
                let sender = (!from.1).then_some((from.0, &**line.ends[0]));
                let Some(to) = role(1).seat(roles[1], line.ends[1], seated().chain(sender)) else { continue };
                offer.is_concerned = true;
                let edge = protocol.automaton.step(&reading.state, (message, [from.0, to.0]), &mut protocols.stage)?;
                if let Some(edge) = edge {
                    let newcomers = [from, to].map(|(seat, is_held)| (!is_held).then_some(seat));
                    offer.steps.push(Step { reading: at, edge, newcomers });
                }
            }
        }
        Ok(offer)
    }

    /// Keeps the readings that have a step. There is at least one.
    pub fn take(&mut self, line: &Line, steps: &[Step]) -> Result<(), Diagnostic> {
        self.last_line = line.number;
        if let ([reading], [step]) = (&mut self.readings[..], steps) {
            reading.take(line, step);
            return Ok(());
        }
        let before = std::mem::replace(&mut self.readings, smallvec![]);
        steps.iter().try_for_each(|step| {
            let mut reading = before[step.reading].clone();
            reading.take(line, step);
            self.add(reading)
        })
    }

    pub fn add(&mut self, reading: Reading) -> Result<(), Diagnostic> {
        let is_full = self.readings.len() == MOST_READINGS;
        match self.readings.iter_mut().find(|it| Rc::ptr_eq(&it.state, &reading.state) && it.cast == reading.cast) {
            Some(same) => unite(&mut same.arrows, &reading.arrows),
            None if is_full => {
                let message = format!("the conversation can be read in more than {MOST_READINGS} ways");
                return Err(Diagnostic::new(message).help("choose a protocol with `--only`".to_owned()));
            }
            None => self.readings.push(reading),
        }
        Ok(())
    }

    /// The first reading in which it is complete.
    pub fn completed(&self) -> Option<&Reading> {
        self.readings.iter().find(|reading| reading.state.is_complete)
    }

    pub fn is_over(&self) -> bool {
        self.readings.iter().all(|reading| reading.state.is_over)
    }
}

impl Reading {
    fn take(&mut self, line: &Line, step: &Step) {
        self.state = step.edge.to.clone();
        unite(&mut self.arrows, &step.edge.arrows);
        for (seat, agent) in step.newcomers.into_iter().zip(line.ends) {
            if let Some(seat) = seat {
                self.cast.push((seat, agent.clone()));
            }
        }
    }
}

pub(super) fn unite(arrows: &mut Arrows, more: &Arrows) {
    if arrows.is_empty() {
        arrows.extend_from_slice(more);
    } else {
        arrows.iter_mut().zip(more).for_each(|(word, more)| *word |= more);
    }
}
