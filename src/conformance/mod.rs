//! The main check: do a design's plans follow a protocol or a scenario?
//!
//! A check's way: the reference gives tokens and a pattern; the tokens pick a plan graph out of the design; that is
//! lowered to a net; the engine searches the product of net and monitor; each fault is replayed and explained.

mod caveats;
mod check;
mod coverage;
mod depict;
mod endless;
mod executions;
mod explain;
mod export;
mod graph;
mod idle;
mod index;
mod lower;
mod reference;
mod runs;
mod search;
mod searched;
mod settings;
mod stats;
mod stuck;
mod troupe;
mod unspecified;
mod walk;

use std::sync::Mutex;
use std::time::Instant;

pub(crate) use executions::check_property;
pub(crate) use reference::{Letter, Seat, Stage};
pub use runs::{Runs, Wanted};
pub use settings::{Counting, Engine, Loops, Settings};
pub use stats::DEFAULT_MOST_STATES;
pub(crate) use troupe::{Part, Playbill, Rest, Troupe, with_troupes};
pub(crate) use walk::{IsWanted, Outgrown, Spot, Walk};

use crate::engine::Supervisor;
use crate::model::{Block, Design, Entry, Reference};
use crate::outcome::{ListedCheck, MeasuredCheck, Outcome, Warning};
use crate::source::Diagnostic;
use graph::{PlanGraph, Wiring};
use index::{Index, Verb};
use reference::{Binding, Library, Tokens, bindings};

/// Checks one design against its references. What all checks share is worked out once.
#[doc(hidden)]
pub struct Checker<'d> {
    index: Index<'d>,
    library: Library<'d>,
    settings: Settings,
    reach: Mutex<unspecified::Reach>,
    life: Mutex<executions::Life>,
}

impl<'d> Checker<'d> {
    /// Indexes the design.
    pub fn new(design: &'d Design, settings: &Settings) -> Self {
        let index = Index::new(design, settings.loops);
        let (reach, life) = Default::default();
        Self { library: Library::new(&index), index, settings: settings.clone(), reach, life }
    }

    /// Checks one of the design's references, once for each binding of its roles to agents.
    /// The search uses the threads of the current rayon pool.
    pub fn check(&self, reference: &Reference, supervisor: &Supervisor) -> Vec<Outcome> {
        let mut began = Instant::now();
        self.for_each_binding(reference, |blank, graph| {
            graph.into_iter().for_each(|graph| self.reach.lock().expect("nothing halts with it").add(graph));
            let outcome = match graph {
                Some(graph) => check::run(graph, &self.settings, supervisor, blank, began),
                None => blank,
            };
            self.life.lock().expect("nothing halts with it").add(graph, &outcome);
            began = Instant::now();
            outcome
        })
    }

    /// The warnings on the design as a whole. Every reference must have had its [`Checker::check`].
    pub fn overall_warnings(&self, supervisor: &Supervisor) -> Vec<Warning> {
        let life = self.life.lock().expect("nothing halts with it");
        let reachable = |sites| life.reachable(sites, self, supervisor);
        let reach = self.reach.lock().expect("nothing halts with it");
        let mut warnings = reach.unspecified(&self.index, &self.library, reachable);
        warnings.extend(life.dead_plans(self, supervisor));
        warnings
    }

    /// The wanted runs of the checks that [`Checker::check`] makes.
    pub fn runs(&self, reference: &Reference, wanted: Wanted, supervisor: &Supervisor) -> Runs {
        self.for_each_binding(reference, |Outcome { name, span, binding, errors, .. }, graph| {
            let check = ListedCheck { name, span, binding, errors, limit: None, tokens: Vec::new() };
            match graph {
                Some(graph) => Runs::find(check, graph, &self.settings, wanted, supervisor),
                None => Runs::none(check),
            }
        })
    }

    /// The size of the checks that [`Checker::check`] makes, before any reduction and after each one. A figure whose
    /// search would pass `most_states` is left out.
    pub fn measure(&self, reference: &Reference, most_states: u64, supervisor: &Supervisor) -> Vec<MeasuredCheck> {
        self.for_each_binding(reference, |Outcome { name, kind, binding, errors, .. }, graph| {
            let rows = graph.map(|graph| stats::rows(graph, &self.settings, most_states, supervisor));
            MeasuredCheck { name, kind, binding, errors, rows: rows.unwrap_or_default() }
        })
    }

    /// A blank outcome for each binding. One that is wanted and has no errors comes with what `work` makes of its walk.
    pub(crate) fn walk<T>(
        &self,
        reference: &Reference,
        is_wanted: IsWanted,
        work: &mut dyn FnMut(&mut Walk) -> Result<T, Outgrown>,
    ) -> Vec<(Outcome, Option<T>)> {
        let mut number = 0;
        self.for_each_binding(reference, |blank, graph| {
            number += 1;
            let graph = graph.filter(|_| is_wanted(number, &blank.binding));
            (blank, graph.map(|graph| walk::on(graph, &self.settings, &mut *work)))
        })
    }

    /// Gives `work` a blank outcome for each binding, with the plan graph, or else with the errors that stand in its way.
    fn for_each_binding<T, All: FromIterator<T>>(
        &self,
        reference: &Reference,
        mut work: impl FnMut(Outcome, Option<&PlanGraph>) -> T,
    ) -> All {
        let script = match &self.index.errors[..] {
            [] => self.library.script(&self.index, reference),
            errors => Err(errors.to_vec()),
        };
        let (bindings, script) = match script.and_then(|it| Ok((bindings(&self.index, &it, reference.name)?, it))) {
            Ok(bound) => bound,
            Err(errors) => return All::from_iter([work(Outcome { errors, ..self.blank(reference, &[]) }, None)]),
        };
        let with_binding = |binding: &Binding| match self.plan_graph(reference, &script, binding) {
            Ok(graph) => work(self.blank(reference, binding), Some(&graph)),
            Err(errors) => work(Outcome { errors, ..self.blank(reference, binding) }, None),
        };
        bindings.iter().map(with_binding).collect()
    }

    fn plan_graph<'a>(
        &'a self,
        reference: &'a Reference,
        script: &Block<Entry>,
        binding: &Binding,
    ) -> Result<PlanGraph<'a>, Vec<Diagnostic>> {
        let tokens = Tokens::new(&self.index, &self.library, script, binding, self.settings.loops)
            .map_err(|error| vec![error])?;
        let errors = self.posted_percepts(&tokens);
        if !errors.is_empty() {
            return Err(errors);
        }
        let wiring = Wiring::new(&self.index, &self.library, reference, tokens, binding);
        let alone = self.graphs_alone(reference, binding);
        let may_stay_idle = Vec::from_iter(alone.iter().map(|it| it.as_ref().is_some_and(|it| self.may_stay_idle(it))));
        let graph = PlanGraph::new(wiring, &may_stay_idle, &self.settings).map_err(|error| vec![error])?;
        Ok(PlanGraph { alone, ..graph })
    }

    fn posted_percepts(&self, tokens: &Tokens) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for percept in tokens.all.iter().filter(|token| token.is_percept) {
            let sites = self.index.makers(percept.name).iter().map(|&site| &self.index.sites[site]);
            errors.extend(sites.filter(|site| matches!(site.verb, Verb::Post | Verb::Achieve)).map(|site| {
                Diagnostic::new(format!("`{}` is a percept, so no plan can post it", self.index.spelling(percept.name)))
                    .at(site.span, "posted here")
                    .at(percept.span, "it comes from outside here")
                    .help("give the event that the plan posts another name".to_owned())
            }));
        }
        errors
    }

    fn blank(&self, reference: &Reference, binding: &[(crate::source::Name, index::AgentId)]) -> Outcome {
        let pair = |&(role, agent)| (self.index.spelling(role).to_owned(), self.index.agent_name(agent).to_owned());
        let blank = Outcome::blank(self.index.design, reference.name, reference.kind.into());
        Outcome { binding: binding.iter().map(pair).collect(), ..blank }
    }
}
