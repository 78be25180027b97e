//! Anything that moves in steps and has events and variables, as [`verify`](crate::verify) and a simulation see it.
//!
//! A kind of check gives a [`Subject`]. That is compiled to a [`Machine`] for each search, which knows what the
//! property watches and what it may leave out.

pub(crate) mod bits;

use std::ops::Range;

use crate::model::{EventPattern, Expression};
use crate::outcome::{Change, Fault, RunStep, Warning};
use crate::source::Diagnostic;

/// The most events and conditions that one property can name.
pub const MOST_ATOMS: usize = 64;

/// For each of [`Watch::atoms`], a bit that says whether an event matches it, or a state meets it.
pub type Letter = u64;

/// What a property tells apart.
#[derive(Clone, Debug, Default)]
pub struct Watch<'p> {
    /// At most [`MOST_ATOMS`].
    pub atoms: Vec<Atom<'p>>,
    /// Whether events that match no atom count too. If not, a step may leave their letters out.
    pub counts_all_events: bool,
}

/// One thing that a property names.
#[derive(Clone, Copy, Debug)]
pub enum Atom<'p> {
    /// It holds of some events.
    Event(&'p EventPattern),
    /// It holds of some states. Where it has no value, as after a division by zero, it does not hold.
    Condition(&'p Expression),
}

/// What a machine may leave out. With the default, it is the model as written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shortcuts {
    /// [`Stepper::simplify`] forgets values that can affect no step, fault or atom.
    pub slice: bool,
    /// [`Stepper::simplify`] gives one state for all that differ only in the numbers of like instances.
    pub symmetry: bool,
    /// Which orders of independent steps are tried.
    pub order: Order,
    /// More states may be taken as alike, on a hunch that each state checks. One that refutes it gives a [`Stop::Cut`].
    /// Runs do not replay, so such a search can only show that there is none to find.
    pub hunch: bool,
}

/// Which orders of independent steps are tried.
///
/// A state that [leaves steps out](Steps::leave_out) gives those of a strong stubborn set. There is at least one, and
/// none of them matches an atom, can change a condition, or stops the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// All of them.
    #[default]
    Every,
    /// Few. A step may be put off for ever, so the search must show that each state leads to one that leaves none out.
    Few,
    /// Few, but each cycle has a state that leaves none out.
    FewOffCycles,
}

/// A system or a process whose names and types are right.
pub trait Subject: Sync {
    /// Compiles it. Every machine of one subject packs a state alike, and gives facts and faults the same numbers.
    ///
    /// # Errors
    ///
    /// If `watch` names an event or a variable that it does not have, or has a condition of the wrong type.
    fn machine(&self, watch: &Watch, shortcuts: Shortcuts) -> Result<Box<dyn Machine + '_>, Vec<Diagnostic>>;

    /// The number of its duties. It is a livelock if no run can end, and one of these is never met again.
    /// If it has one that no state meets, every run must be able to end. If it has none, there is no livelock.
    fn duties(&self) -> usize;

    /// The number of the facts that a search can [note](Steps::note).
    fn facts(&self) -> usize;

    /// What looks wrong, given all that a complete search has noted.
    fn warnings(&self, is_noted: &dyn Fn(usize) -> bool) -> Vec<Warning>;

    /// Tells the step at `position` among those that a machine with no shortcuts gives for `state`, or for its opening.
    fn tell(&self, state: Option<&[u64]>, position: usize) -> RunStep;

    /// The same for several steps of one state, which need then be expanded only once.
    fn tell_each(&self, state: Option<&[u64]>, positions: &[usize]) -> Vec<RunStep> {
        positions.iter().map(|&position| self.tell(state, position)).collect()
    }

    /// Every variable, and where each task or instance stands.
    fn show(&self, state: &[u64]) -> Vec<Change>;

    /// Puts a flaw into words, all but its run. `state` is the run's last, if the opening has given one.
    fn explain(&self, flaw: &[u32], state: Option<&[u64]>) -> Fault;

    /// The same for several flaws of one state.
    fn explain_each(&self, flaws: &[&[u32]], state: Option<&[u64]>) -> Vec<Fault> {
        flaws.iter().map(|flaw| self.explain(flaw, state)).collect()
    }

    /// Says what limit a [`Stop::Cut`] stands for, and which flag raises it.
    fn explain_cut(&self, cut: u32) -> Diagnostic;

    /// Whether a cut only says that it must be built larger. The check then ends at once, with that limit alone.
    fn is_outgrown_at(&self, _cut: u32) -> bool {
        false
    }

    /// What tells it, in a checkpoint, from the other subjects of one declaration.
    fn edition(&self) -> &str {
        ""
    }
}

/// A subject that is compiled for one search.
pub trait Machine: Sync {
    /// The bits of a state, from the lowest of its first word on. Where states vary in length it is a first guess.
    fn bits(&self) -> usize;

    /// Those of the shortcuts asked for that can leave anything out here.
    fn shortcuts(&self) -> Shortcuts;

    /// Makes what one thread needs.
    fn stepper(&self) -> Box<dyn Stepper + '_>;
}

/// Takes a machine's steps. It may keep caches, but what it gives depends on its arguments alone.
///
/// A state has at least [`Machine::bits`]. The bits that it does not use are zero, so more words change nothing.
pub trait Stepper: Send {
    /// Gives the ways in which a run can begin, as steps. There is at least one, and none has a mover.
    fn open(&mut self, out: &mut Steps);

    /// Gives the steps of `state`, always in the same order, and notes the facts that they show.
    fn expand(&mut self, state: &[u64], out: &mut Steps);

    /// Replaces `state` by the one that stands for all that [`Shortcuts`] make alike. It gets no longer.
    /// Like states have like steps, facts and flaws.
    fn simplify(&mut self, state: &mut [u64]);

    /// The conditions that hold in `state`.
    fn conditions(&mut self, state: &[u64]) -> Letter;

    /// Calls `unmet` with each duty that `state` does not meet.
    fn unmet_duties(&mut self, state: &[u64], unmet: &mut dyn FnMut(usize));

    /// The flaw of a state that has no step, unless it is a good end.
    fn flaw_at_rest(&mut self, state: &[u64]) -> Option<Flaw>;

    /// Whether a run is finished in `state`, which has no step. `leads to` and `accept` judge only such runs.
    fn is_finished(&mut self, _state: &[u64]) -> bool {
        true
    }

    /// Whether a run that this flaw stops is finished, likewise.
    fn is_finished_by(&self, _flaw: &Flaw) -> bool {
        true
    }

    /// The flaw of a state after which no run ends, and the `starved` duties are never met.
    fn flaw_of_livelock(&mut self, state: &[u64], starved: &[usize]) -> Flaw;
}

/// What makes one entry among the faults of a check, as numbers that are the same in every process.
pub type Flaw = Vec<u32>;

/// Why a step leads to no state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    /// It is a fault, and ends the run.
    Flaw(Flaw),
    /// It would pass a limit, so what follows is unknown.
    Cut(u32),
}

/// The steps of one state.
#[derive(Default)]
pub struct Steps {
    /// The words in a state.
    pub words: usize,
    /// For each step, the state after it. After a stop that is scrap.
    pub targets: Vec<u64>,
    /// The letters of events in the order in which they occur, each with the position of its step.
    pub letters: Vec<(usize, Letter)>,
    /// The position of each step that leads to no state, in order. A step may have several flaws.
    pub stops: Vec<(usize, Stop)>,
    /// The position of each step with each of its movers, in order: the tasks or instances, each of which weak fairness
    /// lets move. It is filled only if it is `Some`.
    pub movers: Option<Vec<(usize, usize)>>,
    /// Whether some steps are left out; see [`Order`].
    pub is_partial: bool,
    /// The most bits that a target has needed, where they vary. If it passes the room, the search starts again.
    pub longest: usize,
    /// For each fact, whether any state has shown it. It is kept from state to state.
    pub facts: Vec<bool>,
}

impl Steps {
    /// For states of so many words, and a subject with so many facts.
    pub fn new(words: usize, facts: usize) -> Self {
        Self { words, facts: vec![false; facts], ..Self::default() }
    }

    /// Makes it ready for the next state.
    #[inline]
    pub fn clear(&mut self) {
        self.targets.clear();
        self.letters.clear();
        self.stops.clear();
        self.movers.iter_mut().for_each(Vec::clear);
        self.is_partial = false;
    }

    /// Takes the steps of `state`, or of the opening, with as many more words as they need. It gives the state as
    /// `stepper` has seen it.
    pub(crate) fn fill(&mut self, stepper: &mut dyn Stepper, state: Option<&[u64]>) -> Option<Vec<u64>> {
        loop {
            let state = state.map(|state| self.padded(state));
            self.clear();
            match &state {
                None => stepper.open(self),
                Some(state) => stepper.expand(state, self),
            }
            if self.longest <= 64 * self.words {
                return state;
            }
            self.words = self.longest.div_ceil(64);
        }
    }

    /// A [`trimmed`] state, with as many words as the targets have.
    pub(crate) fn padded(&self, state: &[u64]) -> Vec<u64> {
        let mut state = state.to_vec();
        state.resize(self.words, 0);
        state
    }

    /// The number of steps.
    pub fn len(&self) -> usize {
        self.targets.len() / self.words
    }

    /// Whether no step is possible.
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    /// The state after the step at `position`.
    pub fn target(&self, position: usize) -> &[u64] {
        &self.targets[self.range(position)]
    }

    /// Adds a step, and gives its position and its target, which starts as zeros.
    pub fn add(&mut self) -> (usize, &mut [u64]) {
        let (position, start) = (self.len(), self.targets.len());
        self.targets.resize(start + self.words, 0);
        (position, &mut self.targets[start..])
    }

    /// Says that some steps of this state are not given.
    pub fn leave_out(&mut self) {
        self.is_partial = true;
    }

    /// Records something that the warnings rest on, such as that a transition has fired.
    #[inline]
    pub fn note(&mut self, fact: usize) {
        self.facts[fact] = true;
    }

    fn range(&self, position: usize) -> Range<usize> {
        position * self.words..(position + 1) * self.words
    }
}

/// A state without the words of zeros at its end, which is the same however much room it has had.
pub(crate) fn trimmed(state: &[u64]) -> &[u64] {
    &state[..state.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1)]
}
