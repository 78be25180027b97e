//! The runs of checks, to be gone over in order or sampled.

use super::check::on_large_enough_net;
use super::graph::PlanGraph;
use super::search::{Ending, Findings};
use super::searched::Searched;
use super::{Counting, Settings, explain};
use crate::engine::{self, Count, Selection, Supervisor, runs_in_order, sample_runs};
use crate::outcome::{ListedCheck, Run};

/// Which runs are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wanted {
    /// Those that pass and those that fail.
    #[default]
    All,
    /// Those that conform.
    Passing,
    /// Those that have a fault.
    Failing,
}

impl Wanted {
    /// A run that is too short is one run, however many tokens it lacks.
    fn has(self, ending: Ending) -> bool {
        match ending {
            Ending::Lacks(_) | Ending::Cut(_) | Ending::Divides(_) => false,
            Ending::Passes => self != Wanted::Failing,
            Ending::TooShort | Ending::Deviates(..) | Ending::NeverEnds | Ending::Range(_) => self != Wanted::Passing,
        }
    }
}

/// The wanted runs of some checks. It holds their graphs, and makes each run when it is asked for.
/// Collecting several gives one that has the runs of all.
#[derive(Default)]
pub struct Runs {
    checks: Vec<ListedCheck>,
    selections: Vec<Selection>,
    /// For each selection, the position of its check.
    owners: Vec<usize>,
}

impl Runs {
    /// Searches for the runs of `check`, and fills in its tokens and its limit.
    pub(super) fn find(
        mut check: ListedCheck,
        graph: &PlanGraph,
        settings: &Settings,
        wanted: Wanted,
        supervisor: &Supervisor,
    ) -> Self {
        let prune = settings.prune || wanted == Wanted::Passing;
        let settings = &Settings { prune, first_fault: false, counting: Counting::Always, ..settings.clone() };
        let searched = on_large_enough_net(graph, settings, true, supervisor, |searcher| {
            let searched = searcher.undivided().search_all()?;
            check.limit = searcher.limit(&searched);
            Ok(searched)
        });
        check.tokens = explain::tokens(graph);
        let selections = select(searched, wanted);
        Self { checks: vec![check], owners: vec![0; selections.len()], selections }
    }

    /// A check that has errors instead of runs.
    pub(super) fn none(check: ListedCheck) -> Self {
        Self { checks: vec![check], ..Self::default() }
    }

    /// The checks, in the order written.
    pub fn checks(&self) -> &[ListedCheck] {
        &self.checks
    }

    /// How many runs there are. Where a check has a limit, it counts those that were found.
    pub fn count(&self) -> Count {
        Vec::from_iter(self.selections.iter().map(Selection::count)).iter().sum()
    }

    /// The first check that has infinitely many runs, if any has.
    pub fn first_infinite(&self) -> Option<&ListedCheck> {
        let position = self.selections.iter().position(|selection| selection.count() == Count::Infinite)?;
        Some(&self.checks[self.owners[position]])
    }

    /// Every run: by check, and then in the order in which the reference names its tokens. Runs that go on past a
    /// deviation come after the others of their check. If there are infinitely many, shorter runs come first.
    pub fn in_order(&self) -> impl Iterator<Item = Run<'_>> {
        runs_in_order(&self.selections).map(|run| self.describe(run))
    }

    /// Independent draws without end, in each of which every run is exactly as likely as any other. A seed always gives
    /// the same draws. There are none if there is no run, and it gives nothing if there are infinitely many.
    pub fn sample(&self, seed: u64) -> Option<impl Iterator<Item = Run<'_>>> {
        Some(sample_runs(&self.selections, seed)?.map(|run| self.describe(run)))
    }

    fn describe(&self, run: engine::Run) -> Run<'_> {
        let check = &self.checks[self.owners[run.selection]];
        let tokens = run.labels.iter().map(|&label| &check.tokens[label as usize]).collect();
        Run { check, fault: Ending::of(run.class).fault(), tokens }
    }
}

impl FromIterator<Runs> for Runs {
    fn from_iter<I: IntoIterator<Item = Runs>>(parts: I) -> Self {
        let mut all = Runs::default();
        for part in parts {
            all.owners.extend(part.owners.iter().map(|owner| owner + all.checks.len()));
            all.checks.extend(part.checks);
            all.selections.extend(part.selections);
        }
        all
    }
}

/// Takes the runs of each ending from the search that counts them.
fn select(searched: Searched, wanted: Wanted) -> Vec<Selection> {
    let continued = Vec::from_iter(searched.continued_endings().map(|(ending, _)| ending));
    let from = |mut findings: Findings, is_continued: bool| {
        let is_chosen = |ending| wanted.has(ending) && continued.contains(&ending) == is_continued;
        Selection::new(findings.listings.pop().expect("the search was asked to list"), |class| {
            is_chosen(Ending::of(class))
        })
    };
    [from(searched.pruned, false)].into_iter().chain(searched.continued.map(|it| from(it, true))).collect()
}
