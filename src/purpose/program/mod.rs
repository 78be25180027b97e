//! An outside program, as a mind. It is brought back to a state by a snapshot, or else by `init` and replay.

mod pool;
mod process;
mod session;
mod tether;
mod wire;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use dashmap::DashMap;

pub(crate) use pool::Programs;

use super::cast::{Answer, Line, Mind, Stimuli};
use super::numbering::Numbering;
use super::plot::Stage;
use super::roster::{Roster, Signals};
use crate::engine::Supervisor;
use crate::model::Ident;
use crate::read::syntax::Word;
use crate::source::{Diagnostic, Sources, Span};
use pool::Idle;
use session::{Said, Session};

/// Which program a member is, and what it is told.
#[derive(Clone, Copy)]
pub(super) struct Script<'a> {
    pub roster: &'a Roster<'a>,
    pub facts: &'a Signals,
    pub member: usize,
    pub command: &'a [String],
    pub sources: &'a Sources,
    pub seed: u64,
    pub patience: Duration,
    pub supervisor: &'a Supervisor,
}

pub(super) struct Program<'a> {
    script: Script<'a>,
    pool: &'a Programs,
    user: u64,
    states: States,
    /// Every reply to a step, to hold a replay against.
    said: DashMap<Line, Arc<Said>, ahash::RandomState>,
}

enum States {
    /// Each as its JSON.
    Snapshots(Numbering<Arc<str>>),
    /// Each as its last step. The first has none.
    Histories(Numbering<Option<Line>>),
}

impl Script<'_> {
    fn span(&self) -> Span {
        self.roster.environment.members[self.member].name.span
    }

    /// That of the file that declares the member.
    fn folder(&self) -> &Path {
        Path::new(self.sources.path(self.span().file)).parent().unwrap_or(Path::new(""))
    }

    /// A program compares strings, so it gets a name as its member's declaration has it, and not as first seen.
    fn spelling(&self, Ident { span, .. }: Ident) -> String {
        Word { text: &self.sources.text(span.file)[span.range()], start: 0 }.spelling(span.file)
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
            false => States::Histories(Numbering::new(None)),
        };
        let program = Self { script, pool, user: pool.new_user(), states, said: DashMap::default() };
        program.release(session, Some(0));
        Ok(program)
    }

    /// A process, and the state that it is in if that is known. One that is in `state` is preferred.
    fn acquire(&self, state: u32) -> Result<(Session<'_>, Option<u32>), Diagnostic> {
        let at = |idle: &Idle| idle.state.filter(|_| idle.user == self.user);
        let idle = self.pool.take(self.script.span(), |idle| at(idle).map_or(0, |at| 1 + u8::from(at == state)));
        let at = idle.as_ref().and_then(at);
        Ok((Session::new(&self.script, idle.map(|idle| idle.process))?, at))
    }

    /// A process that is not released, as after an error or a halt, is killed.
    fn release(&self, session: Session, state: Option<u32>) {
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
                let first = missing.last().map_or(state, |(_, line)| line.state);
                (at != Some(first)).then(|| session.init()).transpose()?;
                missing.into_iter().rev().try_for_each(|(_, line)| self.repeat(session, line))
            }
        }
    }

    fn repeat(&self, session: &mut Session, line: &Line) -> Result<(), Diagnostic> {
        let before = self.said.get(line).expect("the step has been taken").clone();
        session.repeat(line, &before)
    }

    /// Takes a step for the first time. It gives the number of choices too.
    fn step(&self, session: &mut Session, line: Line) -> Result<(Answer, usize), Diagnostic> {
        let (Script { roster, facts, member, .. }, said) = (self.script, Arc::new(session.step(&line)?));
        self.said.insert(line.clone(), said.clone());
        let state = match &self.states {
            States::Snapshots(snapshots) => snapshots.number(session.save()?.into()),
            States::Histories(all) => all.number(Some(line)),
        };
        let asked = BTreeSet::from_iter(said.facts.iter().filter_map(|it| facts.get(member, roster.names.get(it)?)));
        let [actions, facts] = [&said.actions, &asked].map(|set| set.iter().copied().collect());
        Ok((Answer { state, actions, facts }, said.choices))
    }
}

/// The steps that have led to `state`, the last one first, each with the state after it.
fn history(all: &Numbering<Option<Line>>, state: u32) -> impl Iterator<Item = (u32, &Line)> {
    let last_step = |state: u32| Some((state, all[state].as_ref()?));
    std::iter::successors(last_step(state), move |(_, line)| last_step(line.state))
}

impl Mind for Program<'_> {
    fn heeds(&self, _: Stage) -> bool {
        true
    }

    fn answer(&self, state: u32, stimuli: &Stimuli) -> Result<(Vec<Answer>, Option<Diagnostic>), Diagnostic> {
        let ((mut session, mut at), mut answers, mut choices) = (self.acquire(state)?, Vec::new(), None);
        while answers.len() < choices.unwrap_or(1) {
            self.bring(&mut session, at, state)?;
            let (answer, said) =
                self.step(&mut session, Line { state, stimuli: stimuli.clone(), choice: answers.len() })?;
            (at, choices) = (Some(answer.state), choices.or(Some(said)));
            answers.push(answer);
        }
        self.release(session, at);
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
        lines.iter().try_for_each(|line| self.repeat(&mut session, line))?;
        self.release(session, None);
        Ok(())
    }
}
