//! The library's front door: a [`Job`] does what `plancheck check` does, and gives a [`Report`]. A [`NetJob`]
//! does what `plancheck explore` does, and [`sweep`] runs experiments.
//!
//! Nothing here touches the terminal.

mod checks;
mod convert;
mod draw;
mod fix;
mod heed;
mod html;
mod listen;
mod log;
mod net;
mod output;
mod overrides;
mod patch;
mod pool;
mod portray;
mod purposes;
mod relational;
mod replay;
mod report;
mod resources;
mod runs;
mod schedule;
mod seeds;
mod select;
mod simulate;
mod stats;
mod subjects;
pub mod sweep;
mod tidy;
mod together;
mod watch;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use rayon::ThreadPool;

use listen::read_within;
use overrides::Overrides;

pub use convert::{Conversion, Target};
pub use draw::Drawing;
pub use fix::FixReport;
pub use listen::{Status, Update};
pub use log::ReplayReport;
pub use net::{NetJob, NetReport};
pub use overrides::Literal;
pub use patch::Patch;
pub use report::Report;
pub use resources::Resources;
pub use runs::RunsReport;
pub use seeds::SeedsReport;
pub use simulate::SimulationReport;
pub use stats::StatsReport;
pub use watch::Snapshot;

pub use crate::engine::cluster::{BadHosts, Hosts};
pub use crate::engine::{Notice, NoticeKind, Phase};
pub use crate::replay::LogSettings;

use crate::conformance::{Checker, Settings};
use crate::engine::{Halt, Supervisor, Term};
use crate::model::{Reference, Ruling};
use crate::read::{self, BadInput, Input};
use crate::source::Diagnostic;

/// A design to check, and how.
///
/// ```
/// use plancheck::{Job, Loops, Settings, Verdict};
///
/// let mut settings = Settings::default();
/// settings.loops = Loops::Once;
/// let report = Job::files(["datasets/ats.mas"]).only("service aircraft").settings(settings).threads(2).run()?;
/// assert_eq!(report.verdict(), Verdict::Pass);
/// # Ok::<(), plancheck::BadInput>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a job does nothing until it is run"]
pub struct Job {
    origin: Origin,
    libraries: Vec<PathBuf>,
    only: Vec<String>,
    record: Option<PathBuf>,
    overrides: Overrides,
    settings: Settings,
    threads: Option<NonZeroUsize>,
    resources: Resources,
}

#[derive(Clone, Debug)]
enum Origin {
    Files(Vec<PathBuf>),
    Text { path: String, text: String },
}

impl Job {
    /// Checks the one design that these files make together. A folder stands for the files below it.
    pub fn files(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self::new(Origin::Files(paths.into_iter().map(Into::into).collect()))
    }

    /// Checks a design in memory. The extension of `path` picks the format, and reports call the text by that path.
    pub fn text(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self::new(Origin::Text { path: path.into(), text: text.into() })
    }

    fn new(origin: Origin) -> Self {
        Self {
            origin,
            libraries: Vec::new(),
            only: Vec::new(),
            record: None,
            overrides: Overrides::default(),
            settings: Settings::default(),
            threads: None,
            resources: Resources::default(),
        }
    }

    /// Lets includes come from this folder too. Otherwise they must be below a folder that was given to
    /// [`Job::files`], or that holds a file that was.
    pub fn include_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.libraries.push(folder.into());
        self
    }

    /// Checks only the protocol, scenario, system, process or property of this name, and any that other calls name.
    pub fn only(mut self, name: impl Into<String>) -> Self {
        self.only.push(name.into());
        self
    }

    /// Gives a constant this value, in place of the one that the design gives it. A name that no constant has is
    /// [`BadInput`].
    ///
    /// ```
    /// use plancheck::{Job, Verdict};
    ///
    /// let design = "
    ///     const Most = 2
    ///     system Count { task Counter { var n: 0..2  end state Up { if n < Most set n = n + 1 -> Up } } }
    /// ";
    /// assert_eq!(Job::text("count.mas", design).run()?.verdict(), Verdict::Pass);
    /// assert_eq!(Job::text("count.mas", design).set("Most", 3).run()?.verdict(), Verdict::Fail);
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    pub fn set(mut self, name: impl Into<String>, value: impl Into<Literal>) -> Self {
        self.overrides.constants.push((name.into(), value.into()));
        self
    }

    /// Lets each queue of every system hold so many messages. With 0, a send waits for its receiver.
    pub fn buffer(mut self, messages: u32) -> Self {
        self.overrides.buffer = Some(messages);
        self
    }

    /// Adds a check in which the protocols and scenarios of these names run side by side. It is called as they are, with
    /// ` + ` between, and runs whatever [`Job::only`] names.
    ///
    /// ```
    /// use plancheck::{Job, Verdict::*};
    ///
    /// let report = Job::files(["datasets/warehouse-faulty.mas"]).together(["Picking", "Restocking"]).run()?;
    /// assert_eq!(Vec::from_iter(report.outcomes.iter().map(|it| it.verdict())), [Pass, Pass, Fail]);
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    pub fn together(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.overrides.together.push(names.into_iter().map(Into::into).collect());
        self
    }

    /// Makes a kind of fault a warning. `what` is `KIND`, or `KIND:NAME` for those of one check, token, plan or event.
    /// A kind or a name that there is not is [`BadInput`].
    ///
    /// ```
    /// use plancheck::{Job, Verdict};
    ///
    /// let report = Job::files(["datasets/netbill.mas"]).allow("too_long").allow("wrong_order:NetBill").run()?;
    /// assert_eq!(report.verdict(), Verdict::Pass);
    /// assert!(!report.outcomes[0].allowed.is_empty());
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    pub fn allow(mut self, what: impl AsRef<str>) -> Self {
        self.overrides.rulings.push(Ruling::of_flag(false, what.as_ref()));
        self
    }

    /// Makes a kind of warning a fault. `what` is as for [`Job::allow`].
    pub fn deny(mut self, what: impl AsRef<str>) -> Self {
        self.overrides.rulings.push(Ruling::of_flag(true, what.as_ref()));
        self
    }

    /// Replaces the default settings.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Uses so many threads. The default, which 0 restores, is one for each core. No answer depends on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: NonZeroUsize::new(threads), ..self }
    }

    /// Replaces the default memory, time, folders and hosts. Only [`Job::run`] and [`Job::fix`] use checkpoints or hosts.
    pub fn resources(self, resources: Resources) -> Self {
        Self { resources, ..self }
    }

    /// Reads the design and runs its checks.
    ///
    /// # Errors
    ///
    /// If the files make no design, if there is nothing to check, if a setting applies to none of the checks, or if
    /// the threads, folders or hosts cannot be had. Also if the time runs out while the files are read. A mistake that
    /// concerns one check alone is that check's [`Verdict::Error`](crate::Verdict::Error), and the others still run.
    pub fn run(&self) -> Result<Report, BadInput> {
        self.run_observed(|_| {})
    }

    /// As [`Job::run`], and tells `observe` how the work goes. It is called on this thread, and no search waits for it.
    pub fn run_observed(&self, observe: impl FnMut(Update<'_>)) -> Result<Report, BadInput> {
        self.run_if(|_| Ok(None), observe)
    }

    /// The same, unless `admit` refuses the design. It may add a note.
    fn run_if(
        &self,
        admit: impl FnOnce(&Input) -> Result<Option<Diagnostic>, Vec<Diagnostic>>,
        observe: impl FnMut(Update<'_>),
    ) -> Result<Report, BadInput> {
        let started = Instant::now();
        let (pool, mut input) = self.begin(started, Self::read_with_models)?;
        let prepared = admit(&input).and_then(|note| {
            input.notes.extend(note);
            let checks = self.chosen(&input)?;
            self.admit_purposes(&input, &checks)?;
            let supervisor = self.resources.supervisor(started, self.settings.most_states, || self.terms(&input));
            Ok((checks.iter().map(|check| check.name()).collect(), supervisor.map_err(|error| vec![error])?))
        });
        let (names, supervisor) = match prepared {
            Ok(prepared) => prepared,
            Err(errors) => return Err(BadInput { sources: input.sources, errors }),
        };
        let input = Arc::new(input);
        let (mut outcomes, mut overall, failure) =
            schedule::run((&pool, supervisor), &input, (names, self.only.is_empty()), &self.settings, observe);
        let Input { sources, design, mut notes } = Arc::unwrap_or_clone(input);
        overall.suggestions = checks::suggestions(&design, &sources, &outcomes);
        match (failure, outcomes.last_mut()) {
            (Some(lost @ Halt::Cluster(_)), Some(last)) => {
                (last.limit, last.counts) = (Some(schedule::limit(&lost)), None)
            }
            (failure, _) => notes.extend(failure.as_ref().map(schedule::limit)),
        }
        Ok(Report {
            sources,
            notes,
            outcomes,
            overall,
            elapsed: started.elapsed(),
            design,
            settings: self.settings.clone(),
        })
    }

    /// What tells the work of [`Job::run`] from all other work.
    fn terms(&self, input: &Input) -> Vec<Term> {
        let mut terms = resources::input_terms("check", &input.sources);
        terms.extend(self.settings.terms().into_iter().chain(self.overrides.terms()));
        terms.extend((!self.only.is_empty()).then(|| ("`--only`", self.only.join("\n"))));
        terms
    }

    /// Starts the threads, and reads the input within the limits of a job that `started` then.
    fn begin<T: Send + 'static>(
        &self,
        started: Instant,
        read: fn(&Self) -> Result<T, BadInput>,
    ) -> Result<(ThreadPool, T), BadInput> {
        let (limits, job) = (self.resources.limits(started), self.clone());
        let pool = pool::start_within(self.threads, limits.budget())?;
        let input = read_within((&pool, limits), move || read(&job))?;
        Ok((pool, input))
    }

    /// What `search` makes of each reference that was asked of `command`, and the limit that kept it from the rest.
    fn search_references<T: Send + 'static>(
        &self,
        command: &str,
        search: impl Fn(&Checker, &Reference, &Supervisor) -> T + Send + 'static,
        observe: impl FnMut(Update<'_>),
    ) -> Result<(Input, Vec<T>, Option<Diagnostic>), BadInput> {
        let started = Instant::now();
        let (pool, input) = self.begin(started, Self::read)?;
        let refuse = |errors| BadInput { sources: input.sources.clone(), errors };
        let (chosen, note) = self.chosen_references(&input, command).map_err(refuse)?;
        let supervisor = self.resources.limits_of_a_search(started).map_err(|error| refuse(vec![error]))?;
        let chosen = Vec::from_iter(chosen.into_iter().cloned());
        let (input, settings) = (Arc::new(input), self.settings.clone());
        let (count, shared) = (chosen.len(), input.clone());
        let work = move |supervisor: &Supervisor, give: &dyn Fn(T)| {
            let checker = Checker::new(&shared.design, &settings);
            chosen.iter().for_each(|reference| give(search(&checker, reference, supervisor)));
        };
        let (results, limit) = listen::watch((&pool, supervisor), count, work, observe);
        let mut input = Arc::unwrap_or_clone(input);
        input.notes.extend(note);
        Ok((input, results, limit))
    }

    /// Starts the threads, reads the design, and gives `work` the references that were asked of `command`.
    fn with_references<T>(
        &self,
        command: &str,
        work: impl FnOnce(&ThreadPool, &Input, &[&Reference]) -> T,
    ) -> Result<(Input, T), BadInput> {
        let pool = pool::start(self.threads)?;
        let mut input = pool.install(|| self.read())?;
        match self.chosen_references(&input, command).map(|(chosen, note)| (work(&pool, &input, &chosen), note)) {
            Ok((result, note)) => {
                input.notes.extend(note);
                Ok((input, result))
            }
            Err(errors) => Err(BadInput { sources: input.sources, errors }),
        }
    }

    /// The design, with the job's own constants and buffer, for a command that takes no relational model.
    fn read(&self) -> Result<Input, BadInput> {
        let input = self.read_with_models()?;
        match relational::refuse_models(&input.design) {
            Ok(()) => Ok(input),
            Err(errors) => Err(BadInput { sources: input.sources, errors }),
        }
    }

    fn read_with_models(&self) -> Result<Input, BadInput> {
        let mut input = match &self.origin {
            Origin::Files(paths) => read::files_with(paths, &self.libraries),
            Origin::Text { path, text } => read::text_with(path, text, &self.libraries),
        }?;
        let recorded = self.record.iter().try_for_each(|path| read::record(&mut input, path, !self.only.is_empty()));
        match recorded.map_err(|error| vec![error]).and_then(|()| self.overrides.apply(&mut input.design)) {
            Ok(()) => Ok(input),
            Err(errors) => Err(BadInput { sources: input.sources, errors }),
        }
    }
}
