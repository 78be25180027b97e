//! The members of an environment as black boxes, and the cache of their answers.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use dashmap::DashMap;

use super::numbering::Numbering;
use super::plot::Stage;
use crate::source::Diagnostic;

/// What a mind has said last. The default is what holds before its first step.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Answer {
    /// Its own number for its state. The first is 0.
    pub state: u32,
    /// The actions that are on, in order.
    pub actions: Vec<u32>,
    /// Those that it has reported of the facts that are asked for, in order.
    pub facts: Vec<u32>,
}

/// The stimuli of a mind that are not absent, in order.
pub(super) type Stimuli = Box<[(u32, Stage)]>;

/// One step of a mind: where it begins, what it is given, and which of its answers is taken.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Line {
    pub state: u32,
    pub stimuli: Stimuli,
    pub choice: usize,
}

/// A program, or some agents with plans. What it answers depends on its arguments alone.
pub(super) trait Mind: Sync {
    /// Whether a stimulus at this stage can change its answer.
    fn heeds(&self, stage: Stage) -> bool;

    /// Its answers, always in the same order, and the limit that has left others out.
    fn answer(&self, state: u32, stimuli: &Stimuli) -> Result<(Vec<Answer>, Option<Diagnostic>), Diagnostic>;

    /// A state as text that does not depend on its number.
    fn spell(&self, state: u32) -> String;

    /// Makes sure that it answers as it has done, when it takes these steps from the start.
    fn confirm(&self, _lines: &[Line]) -> Result<(), Diagnostic> {
        Ok(())
    }
}

/// The answers to one question, by number.
pub(super) struct Answers {
    pub each: Vec<u32>,
    pub limit: Option<Diagnostic>,
}

/// A mind, its state and its stimuli.
type Question = (usize, u32, Stimuli);

/// Two threads that ask at once wait for one answer.
type Entry = Arc<OnceLock<Option<Arc<Answers>>>>;

/// A question that has failed. No number is in it that depends on threads.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank(usize, String, Stimuli);

pub(super) struct Cast<'a> {
    pub minds: Vec<Box<dyn Mind + 'a>>,
    /// For each member, the position of its mind.
    pub mind_of: Vec<usize>,
    pub answers: Numbering<Arc<Answer>>,
    cache: DashMap<Question, Entry, ahash::RandomState>,
    steps: AtomicU64,
    /// The failure of the first rank so far. One that took all of `patience` has none, which is before all others.
    failure: Mutex<Option<(Option<Rank>, Diagnostic)>>,
    patience: Duration,
}

impl<'a> Cast<'a> {
    pub fn new(minds: Vec<Box<dyn Mind + 'a>>, mind_of: Vec<usize>, patience: Duration) -> Self {
        let (cache, steps, failure) = Default::default();
        Self { minds, mind_of, answers: Numbering::new(Arc::default()), cache, steps, failure, patience }
    }

    /// The answers of a mind whose last was `last`. With none, there is a [`Self::failure`].
    pub fn ask(&self, mind: usize, last: u32, stimuli: Stimuli) -> Option<Arc<Answers>> {
        let question = (mind, self.answers[last].state, stimuli);
        let known = self.cache.get(&question).map(|entry| entry.clone());
        let entry = known.unwrap_or_else(|| self.cache.entry(question.clone()).or_default().clone());
        entry.get_or_init(|| self.simulate(&question)).clone()
    }

    /// After a failure only the questions of an earlier rank are put. So few are, and yet the failure that is told does
    /// not depend on which thread came first.
    fn simulate(&self, &(at, state, ref stimuli): &Question) -> Option<Arc<Answers>> {
        let (mind, began) = (&self.minds[at], Instant::now());
        let rank = || Rank(at, mind.spell(state), stimuli.clone());
        if self.lock().as_ref().is_some_and(|(first, _)| *first < Some(rank())) {
            return None;
        }
        match mind.answer(state, stimuli) {
            Ok((answers, limit)) => {
                self.steps.fetch_add(answers.len() as u64, Relaxed);
                let each = answers.into_iter().map(|answer| self.answers.number(answer.into())).collect();
                Some(Arc::new(Answers { each, limit }))
            }
            Err(error) => {
                let (rank, mut failure) = ((began.elapsed() < self.patience).then(rank), self.lock());
                if failure.as_ref().is_none_or(|(first, _)| rank < *first) {
                    *failure = Some((rank, error));
                }
                None
            }
        }
    }

    /// An error if some mind has failed.
    pub fn failure(&self) -> Result<(), Diagnostic> {
        self.lock().as_ref().map_or(Ok(()), |(_, error)| Err(error.clone()))
    }

    /// The different steps that minds have taken.
    pub fn steps(&self) -> u64 {
        self.steps.load(Relaxed)
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, Option<(Option<Rank>, Diagnostic)>> {
        self.failure.lock().expect("nothing halts with it")
    }
}
