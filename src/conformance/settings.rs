//! What a user can choose about a check.

use std::num::NonZeroUsize;
use std::time::Duration;

use crate::engine::Term;
use crate::reduce::Reductions;

/// How loops are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Loops {
    /// As written, so that a count may be infinite.
    #[default]
    Exact,
    /// Every loop runs once, and no plan leads to itself.
    Once,
}

/// How the runs are counted. It changes the cost, never an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Uses whatever gives the same answers soonest, and leaves the counts out if they would take too long.
    #[default]
    Auto,
    /// Explores every state of the product of design and reference.
    Graph,
    /// Walks every run, a token at a time. A check that has infinitely many is an error.
    Stream,
}

/// Whether runs are counted where the verdict is known without that. A system or a process has no counts; there it says
/// whether a search that `order` has narrowed is followed by one for every fault and its shortest run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Counting {
    /// Unless it takes more than [`Settings::most_states_to_count`]. An engine that was chosen always counts, unless a
    /// reduction that gives the verdict alone is named.
    #[default]
    Auto,
    /// However long it takes.
    Always,
    /// Only if the counts come with the verdict.
    Never,
}

/// The choices that hold for every check of a job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The triggers that open every run, each `Trigger` or `Agent.Trigger`. If empty, they are worked out.
    pub from: Vec<String>,
    /// How loops are read.
    pub loops: Loops,
    /// How many copies of one piece of work may be alive at once, where a cycle can make them without end.
    /// With none, the bound is [`Settings::DEFAULT_BOUND`], and a search of work that is proved to grow stops early.
    ///
    /// In a process it is the nested instances of one step, and with none it is [`Settings::DEFAULT_PROCESS_BOUND`].
    pub bound: Option<u32>,
    /// Whether a run ends at its first deviation.
    pub prune: bool,
    /// The reductions to use. They change the cost, never an answer.
    pub reduce: Reductions,
    /// How the runs are counted.
    pub engine: Engine,
    /// Whether the runs are counted.
    pub counting: Counting,
    /// The states past which [`Counting::Auto`] gives up.
    pub most_states_to_count: u64,
    /// A check ends, with a limit, at a search that has more states than this.
    pub most_states: Option<u64>,
    /// Whether a check ends at the first fault that it finds, and then gives no counts.
    pub first_fault: bool,
    /// Whether an `ltl` property need hold only of the runs that are weakly fair to each task or instance.
    pub fair: bool,
    /// Whether the members of an environment that are programs may be started.
    pub allow_exec: bool,
    /// The time that such a program has for a reply. With none, it is [`Settings::DEFAULT_AGENT_TIMEOUT`].
    pub agent_timeout: Option<Duration>,
    /// The seed that it is given. With none, it is 0.
    pub seed: Option<u64>,
    /// The events after which a run of a purpose is cut. With none, it is [`Settings::DEFAULT_DEPTH`].
    pub depth: Option<u32>,
    /// How many instances to find of each command of a relational model. With none, it is one.
    pub instances: Option<NonZeroUsize>,
    /// The signature that the pictures of those instances are projected over.
    pub project: Option<String>,
    /// Whether many plans on one event may share marks of which were tried. A plain net has no such thing.
    pub(crate) marks_tried_plans: bool,
}

impl Settings {
    /// The bound when none is given.
    pub const DEFAULT_BOUND: u32 = 32;

    /// The bound of a process when none is given.
    pub const DEFAULT_PROCESS_BOUND: u32 = 8;

    /// The time for a program's reply when none is given.
    pub const DEFAULT_AGENT_TIMEOUT: Duration = Duration::from_secs(10);

    /// The depth when none is given.
    pub const DEFAULT_DEPTH: u32 = 1000;

    /// The default of [`Settings::most_states_to_count`].
    pub const MOST_STATES_TO_COUNT: u64 = 50_000_000;

    /// Those that a checkpoint depends on, each by its flag. One that has its default is left out.
    pub(crate) fn terms(&self) -> Vec<Term> {
        let all = |settings: &Self| {
            let Self {
                from,
                loops,
                bound,
                prune,
                reduce,
                engine,
                counting,
                most_states_to_count,
                first_fault,
                fair,
                instances,
                project: _,
                marks_tried_plans: _,
                most_states: _,
                // No checkpoint has a purpose.
                allow_exec: _,
                agent_timeout: _,
                seed: _,
                depth: _,
            } = settings;
            [
                ("`--from`", from.join(",")),
                ("`--loops`", format!("{loops:?}")),
                ("`--bound`", bound.map(|bound| bound.to_string()).unwrap_or_default()),
                ("`--no-prune`", (!prune).to_string()),
                ("`--reduce`", reduce.to_string()),
                ("`--engine`", format!("{engine:?}")),
                ("`--counts`", format!("{counting:?} {most_states_to_count}")),
                ("`--first-fault`", first_fault.to_string()),
                ("`--fair`", fair.to_string()),
                ("`--instances`", instances.map_or(1, NonZeroUsize::get).to_string()),
            ]
        };
        let defaults = all(&Self::default());
        all(self).into_iter().filter(|term| !defaults.contains(term)).collect()
    }

    pub(super) fn bound(&self) -> u32 {
        self.bound.unwrap_or(Self::DEFAULT_BOUND)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            from: Vec::new(),
            loops: Loops::Exact,
            bound: None,
            prune: true,
            reduce: Reductions::all(),
            engine: Engine::Auto,
            counting: Counting::Auto,
            most_states_to_count: Self::MOST_STATES_TO_COUNT,
            most_states: None,
            first_fault: false,
            fair: false,
            allow_exec: false,
            agent_timeout: None,
            seed: None,
            depth: None,
            instances: None,
            project: None,
            marks_tried_plans: true,
        }
    }
}
