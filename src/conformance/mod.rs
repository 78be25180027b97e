//! The main check: do a design's plans follow a protocol or a scenario?
//!
//! A check's way: the reference gives tokens and a pattern; the tokens pick a plan graph out of the design; that is
//! lowered to a net; the engine searches the product of net and monitor; each fault is replayed and explained.

mod check;
mod coverage;
mod endless;
mod explain;
mod graph;
mod index;
mod lower;
mod reference;
mod search;
mod searched;
mod settings;

use std::time::Instant;

pub use settings::{Engine, Loops, Settings};

use crate::engine::Progress;
use crate::model::{Block, Design, Entry, Reference};
use crate::outcome::{Outcome, Stats};
use crate::source::Diagnostic;
use graph::{PlanGraph, Wiring};
use index::{Index, Verb};
use reference::{Binding, Library, Tokens, bindings};

/// Checks one design against its references. What all checks share is worked out once.
pub struct Checker<'d> {
    index: Index<'d>,
    library: Library<'d>,
    settings: Settings,
}

impl<'d> Checker<'d> {
    /// Indexes the design.
    pub fn new(design: &'d Design, settings: &Settings) -> Self {
        let index = Index::new(design);
        Self { library: Library::new(&index), index, settings: settings.clone() }
    }

    /// Checks one of the design's references, once for each binding of its roles to agents.
    /// The search uses the threads of the current rayon pool.
    pub fn check(&self, reference: &Reference, progress: &Progress) -> Vec<Outcome> {
        let bound = self.library.script(&self.index, reference).and_then(|script| {
            let bindings = bindings(&self.index, &script, reference.name)?;
            Ok(bindings.iter().map(|binding| self.check_binding(reference, &script, binding, progress)).collect())
        });
        bound.unwrap_or_else(|errors| vec![Outcome { errors, ..self.blank(reference, &[]) }])
    }

    fn check_binding(
        &self,
        reference: &Reference,
        script: &Block<Entry>,
        binding: &Binding,
        progress: &Progress,
    ) -> Outcome {
        let began = Instant::now();
        let mut outcome = self.blank(reference, binding);
        match self.plan_graph(reference, script, binding) {
            Ok(graph) => check::run(&graph, &self.settings, progress, &mut outcome),
            Err(errors) => outcome.errors = errors,
        }
        outcome.stats.elapsed = began.elapsed();
        outcome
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
        PlanGraph::new(wiring, &self.settings).map_err(|error| vec![error])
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
        Outcome {
            name: self.index.spelling(reference.name.name).to_owned(),
            kind: reference.kind,
            span: reference.name.span,
            binding: binding.iter().map(pair).collect(),
            errors: Vec::new(),
            limit: None,
            counts: None,
            faults: Vec::new(),
            coverage: None,
            entries: Vec::new(),
            repeated: false,
            assumptions: Vec::new(),
            warnings: Vec::new(),
            stats: Stats::default(),
        }
    }
}
