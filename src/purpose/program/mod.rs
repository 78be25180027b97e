//! An outside program, as a mind. It is brought back to a state by a snapshot, or else by `init` and replay.

mod pool;
mod process;
mod session;
mod tether;
mod wire;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use pool::Programs;

use super::cast::{Answer, Line, Mind, Stimuli};
use super::numbering::Numbering;
use super::plot::Stage;
use super::roster::{Roster, Signals};
use crate::engine::Supervisor;
use crate::source::{Diagnostic, Span};
use pool::Idle;
use session::Session;

/// Which program a member is, and what it is told.
#[derive(Clone, Copy)]
pub(super) struct Script<'a> {
    pub roster: &'a Roster<'a>,
    pub facts: &'a Signals,
    pub member: usize,
    pub command: &'a [String],
    pub folder: &'a Path,
    pub seed: u64,
    pub patience: Duration,
    pub supervisor: &'a Supervisor,
}

pub(super) struct Program<'a> {
    script: Script<'a>,
    pool: &'a Programs,
    user: u64,
    states: States,
}

enum States {
    /// Each as its JSON.
    Snapshots(Numbering<Arc<str>>),
    /// Each as its last step. The state of number `n` is at `n - 1`, since the first has none.
    Histories(boxcar::Vec<Past>),
}

struct Past {
    before: u32,
    stimuli: Stimuli,
    choice: usize,
    answer: Answer,
}

impl Script<'_> {
    fn span(&self) -> Span {
        self.roster.environment.members[self.member].name.span
    }

    /// `what` is a clause about the program.
    fn error(&self, what: &str) -> Diagnostic {
        Diagnostic::new(format!("the program of `{}` {what}", self.roster.member_name(self.member))).at(self.span(), "")
    }
}

impl<'a> Program<'a> {
    /// Starts the program, unless the pool has it.
    pub fn new(script: Script<'a>, pool: &'a Programs) -> Result<Self, Diagnostic> {
        let mut session = Session::new(&script, pool.take(script.span(), |_| 0).map(|idle| idle.process))?;
        let states = match session.init()? {
            true => States::Snapshots(Numbering::new(session.save()?.into())),
            false => States::Histories(boxcar::Vec::new()),
        };
        let program = Self { script, pool, user: pool.new_user(), states };
        program.release(session, 0);
        Ok(program)
    }

    /// A process, and the state that it is in if that is known. One that is in `state` is preferred.
    fn acquire(&self, state: u32) -> Result<(Session<'_>, Option<u32>), Diagnostic> {
        let fitness = |idle: &Idle| if idle.user == self.user { 1 + u8::from(idle.state == state) } else { 0 };
        let idle = self.pool.take(self.script.span(), fitness);
        let at = idle.as_ref().filter(|idle| idle.user == self.user).map(|idle| idle.state);
        Ok((Session::new(&self.script, idle.map(|idle| idle.process))?, at))
    }

    /// A process that is not released, as after an error or a halt, is killed.
    fn release(&self, session: Session, state: u32) {
        self.pool.give_back(self.script.span(), Idle { process: session.process, user: self.user, state });
    }

    fn bring(&self, session: &mut Session, at: Option<u32>, state: u32) -> Result<(), Diagnostic> {
        match &self.states {
            _ if at == Some(state) => Ok(()),
            States::Snapshots(snapshots) => {
                at.is_none().then(|| session.init()).transpose()?;
                session.restore(&snapshots[state])
            }
            States::Histories(all) => {
                let missing = Vec::from_iter(history(all, state).take_while(|&(after, _)| Some(after) != at));
                let first = missing.last().map_or(state, |(_, past)| past.before);
                (at != Some(first)).then(|| session.init()).transpose()?;
                missing.into_iter().rev().try_for_each(|(_, Past { stimuli, choice, answer, .. })| {
                    session.repeat(&Line { stimuli: stimuli.clone(), choice: *choice, answer })
                })
            }
        }
    }
}

/// The steps that have led to `state`, the last one first, each with the state after it.
fn history(all: &boxcar::Vec<Past>, state: u32) -> impl Iterator<Item = (u32, &Past)> {
    let last_step = |state: u32| Some((state, &all[state.checked_sub(1)? as usize]));
    std::iter::successors(last_step(state), move |(_, past)| last_step(past.before))
}

impl Mind for Program<'_> {
    fn heeds(&self, _: Stage) -> bool {
        true
    }

    fn answer(&self, state: u32, stimuli: &Stimuli) -> Result<(Vec<Answer>, Option<Diagnostic>), Diagnostic> {
        let ((mut session, mut at), mut answers, mut choices) = (self.acquire(state)?, Vec::new(), 1);
        while answers.len() < choices {
            let choice = answers.len();
            self.bring(&mut session, at, state)?;
            let (answer, said) = session.step(stimuli, choice)?;
            choices = if choice == 0 { said } else { choices };
            let next = match &self.states {
                States::Snapshots(snapshots) => snapshots.number(session.save()?.into()),
                States::Histories(all) => {
                    1 + all.push(Past { before: state, stimuli: stimuli.clone(), choice, answer: answer.clone() })
                        as u32
                }
            };
            answers.push(Answer { state: next, ..answer });
            at = Some(next);
        }
        self.release(session, at.expect("it has taken a step"));
        Ok((answers, None))
    }

    fn spell(&self, state: u32) -> String {
        match &self.states {
            States::Snapshots(snapshots) => snapshots[state].to_string(),
            States::Histories(all) => {
                history(all, state).map(|(_, it)| format!("{:?}{}", it.stimuli, it.choice)).collect()
            }
        }
    }

    fn confirm(&self, lines: &[Line]) -> Result<(), Diagnostic> {
        let (mut session, _) = self.acquire(0)?;
        session.init()?;
        lines.iter().try_for_each(|line| session.repeat(line))?;
        self.release(session, lines.last().map_or(0, |line| line.answer.state));
        Ok(())
    }
}
