//! How a state lies in bits.
//!
//! The variables come first, and then the record of the root. A record is a [`Phase`], what that phase needs to know,
//! and the records of the children that it has. A set of exceptions is a list, with a 1 before each and a 0 at the end.

use super::program::{Effect, Exception, Program, Step};
use crate::data::{Type, Value};
use crate::machine::bits::{self, Writer, width};
use crate::model::Sequencing;

/// What last happened to an instance, or to the place of a substep that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Its parent is posting all substeps, and has not come to this one.
    Due,
    /// Its agent decides whether it is done once more, or in a `parallel`, at all.
    Open,
    /// It comes up again after `continue`.
    Retracted,
    /// It is an alternative that is used up.
    Dropped,
    /// Its parent can go on.
    Completed,
    /// With a set of exceptions.
    Terminated,
    #[default]
    Posted,
    /// It has started without its units, and has a set of exceptions to terminate with.
    Refused,
    /// From here on, it holds its units.
    Started,
    /// With the position of a prerequisite, and its record.
    Pre,
    /// With the records of all substeps, or the position and the record of one.
    Body,
    /// With a position among the catches and the set that is rethrown so far, then as `Body`, then the handler's record.
    Handling,
    /// A leaf's work is done.
    Worked,
    /// A leaf's work has failed, with a set of exceptions.
    Failed,
    /// As `Pre`.
    Post,
}

const PHASES: usize = Phase::Post as usize + 1;

/// No run may grow the largest tree, so room for more bits is made only once a state needs it.
const MOST_GUESSED: usize = 2000;

pub struct Layout {
    /// The first bit and the type of each variable.
    pub variables: Vec<(usize, Type)>,
    /// The first bit of the root's record.
    pub root: usize,
    pub exception_bits: usize,
    pub steps: Vec<Codes>,
}

/// The fields of one step's records. Only the phases that it can be in have a code.
#[derive(Default)]
pub struct Codes {
    pub phases: [Phase; PHASES],
    codes: [u8; PHASES],
    pub phase_bits: usize,
    /// For each phase, the bits of its position.
    pub position_bits: [u8; PHASES],
    pub catch_bits: usize,
}

impl Phase {
    pub fn is_running(self) -> bool {
        self > Phase::Posted
    }

    pub fn holds_units(self) -> bool {
        self > Phase::Refused
    }

    pub fn has_exceptions(self) -> bool {
        matches!(self, Phase::Terminated | Phase::Refused | Phase::Handling | Phase::Failed)
    }
}

impl Layout {
    pub fn new(program: &Program) -> Self {
        let mut phases = Vec::from_iter(program.steps.iter().map(own_phases));
        for parent in &program.steps {
            let [is_parallel, is_choice] = [Sequencing::Parallel, Sequencing::Choice].map(|it| parent.is(it));
            for substep in &parent.substeps {
                let phases = &mut phases[substep.step];
                phases.extend(those([
                    (Phase::Due, parent.is_wide()),
                    (Phase::Open, substep.repeats || is_parallel && substep.is_optional),
                    (Phase::Retracted, is_choice || is_parallel && parent.may_gather),
                    (Phase::Dropped, is_choice || parent.is(Sequencing::Try) && substep.is_optional),
                ]));
                phases.sort_unstable();
                phases.dedup();
            }
        }
        let mut root = 0;
        let mut place = |of: Type| {
            root += of.bits();
            (root - of.bits(), of)
        };
        Self {
            variables: program.variables.iter().map(|variable| place(variable.of)).collect(),
            root,
            exception_bits: width(program.exceptions.len()),
            steps: program.steps.iter().zip(&phases).map(|(step, phases)| Codes::new(step, phases)).collect(),
        }
    }

    /// Enough bits for most states.
    pub fn guess(&self, program: &Program) -> usize {
        let record = |step: &Codes| step.phase_bits + usize::from(*step.position_bits.iter().max().unwrap_or(&0));
        self.root + program.heaviest_tree(|step| record(&self.steps[step])).min(MOST_GUESSED)
    }

    #[inline]
    pub fn value(&self, state: &[u64], variable: usize) -> Value {
        let (at, of) = self.variables[variable];
        of.decode(bits::read(state, at, of.bits()))
    }

    #[inline]
    pub fn assign(&self, state: &mut [u64], variable: usize, value: Value) {
        let (at, of) = self.variables[variable];
        bits::write(state, at, of.bits(), of.encode(value));
    }

    /// Writes the start of a record.
    #[inline]
    pub fn begin(&self, writer: &mut Writer, step: usize, phase: Phase, position: usize) {
        let codes = &self.steps[step];
        let code = codes.codes[phase as usize];
        debug_assert_eq!(codes.phases[usize::from(code)], phase);
        let bits = codes.phase_bits + usize::from(codes.position_bits[phase as usize]);
        writer.push(u64::from(code) | (position as u64) << codes.phase_bits, bits);
    }

    pub fn list(&self, writer: &mut Writer, exceptions: &[Exception]) {
        exceptions.iter().for_each(|&it| writer.push(u64::from(it) << 1 | 1, self.exception_bits + 1));
        writer.push(0, 1);
    }
}

impl Codes {
    fn new(step: &Step, phases: &[Phase]) -> Self {
        let mut codes =
            Self { phase_bits: width(phases.len()), catch_bits: width(step.catches.len()), ..Self::default() };
        for (code, &phase) in phases.iter().enumerate() {
            codes.phases[code] = phase;
            codes.codes[phase as usize] = code as u8;
            codes.position_bits[phase as usize] = width(match phase {
                Phase::Pre => step.pre.len(),
                Phase::Body | Phase::Handling if !step.is_wide() => step.substeps.len(),
                Phase::Post => step.post.len(),
                _ => 0,
            }) as u8;
        }
        codes
    }
}

/// The phases that a step can be in, wherever it is used.
fn own_phases(step: &Step) -> Vec<Phase> {
    Vec::from_iter(those([
        (Phase::Completed, true),
        (Phase::Terminated, step.may_terminate),
        (Phase::Posted, true),
        (Phase::Refused, step.claims.iter().any(|claim| claim.otherwise.is_some())),
        (Phase::Started, true),
        (Phase::Pre, !step.pre.is_empty()),
        (Phase::Body, step.sequencing.is_some()),
        (Phase::Handling, step.catches.iter().any(|catch| catch.step.is_some())),
        (Phase::Worked, !step.actions.is_empty()),
        (Phase::Failed, step.actions.iter().any(|action| matches!(action.effect, Effect::Require(_)))),
        (Phase::Post, !step.post.is_empty()),
    ]))
}

fn those(phases: impl IntoIterator<Item = (Phase, bool)>) -> impl Iterator<Item = Phase> {
    phases.into_iter().filter_map(|(phase, is_possible)| is_possible.then_some(phase))
}
