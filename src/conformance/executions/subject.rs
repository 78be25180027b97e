//! The executions of a design, as the search for a property sees them.

use super::hearing::Hearing;
use super::{Executions, State, Turn};
use crate::conformance::lower::{Deed, Meaning};
use crate::conformance::search::Ending;
use crate::conformance::{Settings, explain};
use crate::machine::{Flaw, Letter, Machine, Shortcuts, Stepper, Steps, Stop, Subject, Watch};
use crate::outcome::{Change, Fault, RunStep, Warning};
use crate::source::Diagnostic;
use crate::system::{Cut, Marking, Scratch, TransitionId};

/// The cut that calls for a larger net. It is the least, so it is the one that a search keeps.
const TOO_SMALL: u32 = 0;

/// It is lowered for one property, so it is its own only machine.
pub(super) struct Watching<'a> {
    pub executions: Executions<'a>,
    pub hearing: &'a Hearing,
    /// The user's.
    pub settings: &'a Settings,
    pub edition: String,
}

struct Hand<'a> {
    subject: &'a Watching<'a>,
    scratch: Scratch,
    bytes: Vec<u8>,
}

/// The limit of a search that must be made again on a larger net.
pub(super) fn too_small() -> Diagnostic {
    Diagnostic::new("the net is too small")
}

impl Watching<'_> {
    fn scratch(&self) -> Scratch {
        self.executions.scratch(self.settings.bound.is_none())
    }

    fn stop(&self, cut: Cut) -> Stop {
        match self.executions.machine.ending_at(cut) {
            Ending::Range(formula) => Stop::Flaw(vec![formula]),
            _ if self.executions.lowered.is_extendable(cut) => Stop::Cut(TOO_SMALL),
            ending => Stop::Cut(ending.class()),
        }
    }

    /// The plan whose thread takes a step. The environment is one more mover, where it owes the reference a token.
    fn mover(&self, id: TransitionId, now: &State) -> Option<usize> {
        let Executions { lowered, monitor, .. } = self.executions;
        if let Deed::Gift(_) = lowered.deed(id) {
            return (!monitor.outlook(&now.positions).accepts).then(|| lowered.graph.bodies.len());
        }
        match lowered.meanings[*lowered.net.transitions[id as usize].inputs.first()? as usize] {
            Meaning::Within(body) => Some(body),
            Meaning::Choosing(inbox) => lowered.graph.wiring.plans_on([inbox]).next(),
            _ => None,
        }
    }
}

impl Subject for Watching<'_> {
    fn machine(&self, _: &Watch, _: Shortcuts) -> Result<Box<dyn Machine + '_>, Vec<Diagnostic>> {
        Ok(Box::new(self))
    }

    fn duties(&self) -> usize {
        0
    }

    fn facts(&self) -> usize {
        0
    }

    fn warnings(&self, _: &dyn Fn(usize) -> bool) -> Vec<Warning> {
        Vec::new()
    }

    fn tell(&self, state: Option<&[u64]>, position: usize) -> RunStep {
        let lowered = self.executions.lowered;
        let Some(now) = state.map(unpack) else { return explain::step(lowered, None, [&Marking::new(); 2]) };
        match self.executions.turns(&mut self.scratch(), &now).swap_remove(position) {
            Turn::Goes(by, next) => explain::step(lowered, by, [&now.marking, &next.marking]),
            Turn::Stops(cut) => explain::stop(lowered, self.executions.machine.ending_at(cut)),
        }
    }

    fn show(&self, state: &[u64]) -> Vec<Change> {
        explain::changes(self.executions.lowered, None, &unpack(state).marking)
    }

    fn explain(&self, _: &[u32], _: Option<&[u64]>) -> Fault {
        unreachable!("the design's own faults are those of its reference's check")
    }

    fn explain_cut(&self, cut: u32) -> Diagnostic {
        let (Ending::Cut(cut), lowered) = (Ending::of(cut), self.executions.lowered) else { return too_small() };
        let gave_up = cut == Cut::Effort || lowered.settings.bound() < self.settings.bound();
        explain::limit(lowered, &[cut], gave_up, self.settings).expect("there is a cut")
    }

    fn is_outgrown_at(&self, cut: u32) -> bool {
        cut == TOO_SMALL
    }

    fn edition(&self) -> &str {
        &self.edition
    }
}

impl Machine for &Watching<'_> {
    fn bits(&self) -> usize {
        96
    }

    fn shortcuts(&self) -> Shortcuts {
        Shortcuts::default()
    }

    fn stepper(&self) -> Box<dyn Stepper + '_> {
        Box::new(Hand { subject: self, scratch: self.scratch(), bytes: Vec::new() })
    }
}

impl Hand<'_> {
    fn give(&mut self, turns: Vec<Turn>, now: Option<&State>, out: &mut Steps) {
        let Watching { executions, hearing, .. } = self.subject;
        for turn in turns {
            let (position, target) = out.add();
            let (by, next) = match turn {
                Turn::Goes(by, next) => (by, next),
                Turn::Stops(cut) => {
                    out.stops.push((position, self.subject.stop(cut)));
                    continue;
                }
            };
            let bits = pack(next, &mut self.bytes, target);
            out.longest = out.longest.max(bits);
            let Some((id, now)) = by.zip(now) else { continue };
            out.letters.push((position, hearing.letter(executions.lowered.deed(id))));
            if let Some(movers) = &mut out.movers {
                movers.extend(self.subject.mover(id, now).map(|mover| (position, mover)));
            }
        }
    }
}

impl Stepper for Hand<'_> {
    fn open(&mut self, out: &mut Steps) {
        self.give(self.subject.executions.openings(), None, out);
    }

    fn expand(&mut self, state: &[u64], out: &mut Steps) {
        let now = unpack(state);
        let turns = self.subject.executions.turns(&mut self.scratch, &now);
        self.give(turns, Some(&now), out);
    }

    fn simplify(&mut self, _: &mut [u64]) {}

    fn conditions(&mut self, state: &[u64]) -> Letter {
        self.subject.hearing.conditions(self.subject.executions.lowered, &unpack(state).marking)
    }

    fn unmet_duties(&mut self, _: &[u64], _: &mut dyn FnMut(usize)) {}

    fn flaw_at_rest(&mut self, _: &[u64]) -> Option<Flaw> {
        None
    }

    fn is_finished(&mut self, state: &[u64]) -> bool {
        let (executions, now) = (&self.subject.executions, unpack(state));
        executions.may_finish(&now, &executions.monitor.outlook(&now.positions))
    }

    fn flaw_of_livelock(&mut self, _: &[u64], _: &[usize]) -> Flaw {
        unreachable!("it has no duties")
    }
}

/// Writes as much of `state` as fits, and gives its bits. Each place is its distance from the last, so most take a byte.
fn pack(mut state: State, bytes: &mut Vec<u8>, words: &mut [u64]) -> usize {
    (1..state.marking.len()).rev().for_each(|at| state.marking[at] -= state.marking[at - 1]);
    bytes.clear();
    *bytes = postcard::to_extend(&state, std::mem::take(bytes)).expect("it is plain data");
    for (word, chunk) in words.iter_mut().zip(bytes.chunks(8)) {
        *word = chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    }
    8 * bytes.len()
}

fn unpack(words: &[u64]) -> State {
    let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let mut state: State = postcard::from_bytes(&bytes).expect("it was packed whole");
    (1..state.marking.len()).for_each(|at| state.marking[at] += state.marking[at - 1]);
    state
}
