//! The diagrams of a check: its reference, its plan graph, its net and its states.

mod net;
mod plans;
mod reference;
mod states;
mod trail;

pub(super) use net::Describer;

use super::graph::PlanGraph;
use super::reference::{Binding, Tokens, bindings};
use super::{Checker, Settings};
use crate::engine::Supervisor;
use crate::model::{Reference, ReferenceKind};
use crate::outcome::{CheckKind, Outcome};
use crate::picture::{self, Backdrop, Caption, Diagram, Graph, Sequence, View, activity};
use crate::reduce::Reductions;
use crate::source::{Diagnostic, Sources};

/// The steps of a sequence diagram, blocks and `ref`s among them. So many make some 25 MB of SVG.
const MOST_STEPS_DRAWN: usize = 100_000;

/// A diagram with the roles that are bound in it, or what stands in its way.
pub(crate) type Depicted = Result<(Vec<(String, String)>, Diagram), Vec<Diagnostic>>;

impl Checker<'_> {
    /// The diagrams of one reference: one for each binding of its roles, if the view depends on that.
    pub(crate) fn depict(
        &self,
        sources: &Sources,
        reference: &Reference,
        view: View,
        supervisor: &Supervisor,
    ) -> Vec<Depicted> {
        let unbound = |diagram: Result<Diagram, _>| vec![diagram.map(|diagram| (Vec::new(), diagram))];
        let of_each_check = |draw: &dyn Fn(&PlanGraph) -> Graph| {
            self.for_each_binding(reference, |Outcome { binding, errors, .. }, graph| {
                graph.map(|graph| (binding, Diagram::Graph(draw(graph)))).ok_or(errors)
            })
        };
        match view {
            View::Plans { reduced } => {
                of_each_check(&|graph| plans::graph(sources, graph, &self.settings_if(reduced).reduce))
            }
            View::Net { reduced } => of_each_check(&|graph| net::graph(graph, &self.settings_if(reduced))),
            View::States { most } => of_each_check(&|graph| states::graph(graph, &self.settings, most, supervisor)),
            View::Tasks | View::Steps | View::Automaton => Vec::new(),
            View::Sequence | View::Outline => unbound(self.outline(sources, reference).map(Diagram::Sequence)),
            View::Run { fault } => self
                .check(reference, supervisor)
                .into_iter()
                .filter_map(|it| self.run(sources, reference, it, fault))
                .collect(),
            View::Goals => unbound(self.goals(reference).map(Diagram::Graph)),
            View::Activity { shrunk } => unbound(self.activity(reference, shrunk).map(Diagram::Graph)),
        }
    }

    /// Every plan of a design that has no reference to pick some by.
    pub(crate) fn depict_all_plans(&self, sources: &Sources) -> Result<Graph, Vec<Diagnostic>> {
        plans::of_whole_design(self, sources)
    }

    /// What a report draws the `outcomes` of one reference on. A check that has an error has nothing.
    pub(crate) fn backdrops(
        &self,
        sources: &Sources,
        reference: &Reference,
        outcomes: &[Outcome],
    ) -> Vec<Option<Backdrop>> {
        let script = self.library.script(&self.index, reference).unwrap_or_default();
        let bindings = bindings(&self.index, &script, reference.name).unwrap_or_default();
        let names = |binding: &Binding| self.blank(reference, binding).binding;
        let bindings = ahash::AHashMap::from_iter(bindings.iter().map(|binding| (names(binding), binding)));
        let backdrop = |outcome: &Outcome| {
            let sequence =
                self.sequence(sources, reference, &outcome.binding).ok().filter(|_| outcome.errors.is_empty())?;
            let mut backdrop = Backdrop { reference: sequence, ..Backdrop::default() };
            if !outcome.faults.is_empty() {
                let graph = self.plan_graph(reference, &script, bindings.get(&outcome.binding)?).ok()?;
                let is_scenario = reference.kind == ReferenceKind::Scenario;
                backdrop.activity = is_scenario.then(|| self.activity(reference, true).ok()).flatten();
                backdrop.plans = plans::graph(sources, &graph, &Reductions::none());
                backdrop.trails = trail::trails(&graph, &outcome.faults);
            }
            Some(backdrop)
        };
        outcomes.iter().map(backdrop).collect()
    }

    fn settings_if(&self, reduced: bool) -> Settings {
        let reduce = if reduced { self.settings.reduce.clone() } else { Reductions::none() };
        Settings { reduce, ..self.settings.clone() }
    }

    fn sequence(
        &self,
        sources: &Sources,
        reference: &Reference,
        binding: &[(String, String)],
    ) -> Result<Sequence, Vec<Diagnostic>> {
        // Only a reference that can be written out is sure to have no circle of `ref`s.
        self.library.script(&self.index, reference)?;
        Ok(reference::sequence(sources, &self.index, &self.library, reference, binding))
    }

    /// A sequence diagram that is to be drawn in full, where a report draws only a part.
    fn outline(&self, sources: &Sources, reference: &Reference) -> Result<Sequence, Vec<Diagnostic>> {
        if reference::steps(&self.library.script(&self.index, reference)?) > MOST_STEPS_DRAWN {
            let message = format!("the sequence diagram would have more than {MOST_STEPS_DRAWN} steps");
            let help = "`--only` draws the protocols or scenarios that its `ref`s name, each by itself".to_owned();
            return Err(vec![Diagnostic::new(message).at(reference.name.span, "").help(help)]);
        }
        Ok(reference::sequence(sources, &self.index, &self.library, reference, &[]))
    }

    fn run(&self, sources: &Sources, reference: &Reference, outcome: Outcome, fault: usize) -> Option<Depicted> {
        if !outcome.errors.is_empty() {
            return Some(Err(outcome.errors));
        }
        let fault = outcome.faults.get(fault)?;
        let run = self.sequence(sources, reference, &outcome.binding).map(|sequence| sequence.run_of(&[fault], 0));
        Some(run.map(|run| (outcome.binding, Diagram::Sequence(run))))
    }

    fn goals(&self, scenario: &Reference) -> Result<Graph, Vec<Diagnostic>> {
        let tokens = self.tokens_of(scenario)?;
        let goals = tokens.all.iter().filter(|token| token.is_goal);
        Ok(picture::goal_trees(self.index.design, goals.map(|token| token.name)))
    }

    fn activity(&self, scenario: &Reference, shrunk: bool) -> Result<Graph, Vec<Diagnostic>> {
        let tokens = self.tokens_of(scenario)?;
        let mut actions = Vec::from_iter(tokens.all.iter().map(|token| {
            let kind = if token.is_goal { "goal" } else { "action" };
            Caption::new(self.index.spelling(token.name)).noted(if token.is_percept { "percept" } else { kind })
        }));
        trail::written_at(&tokens.pattern)
            .into_iter()
            .for_each(|(label, span)| actions[label as usize].spans.push(span));
        activity::activity(&tokens.pattern, &actions, shrunk).ok_or_else(|| {
            let message = format!("the activity diagram would have more than {} nodes", activity::MOST_NODES);
            let help = (!shrunk).then(|| "without `--no-shrink` the children of a goal are drawn once".to_owned());
            vec![Diagnostic::new(message).at(scenario.name.span, "").help(help)]
        })
    }

    fn tokens_of(&self, scenario: &Reference) -> Result<Tokens, Vec<Diagnostic>> {
        if scenario.kind != ReferenceKind::Scenario {
            let (name, kind) = (self.index.spelling(scenario.name.name), CheckKind::from(scenario.kind).keyword());
            let message = format!("`{name}` is a {kind}, so it has no goals");
            let help = "name a scenario, or draw the protocol with `--view sequence`".to_owned();
            return Err(vec![Diagnostic::new(message).at(scenario.name.span, "").help(help)]);
        }
        let script = self.library.script(&self.index, scenario)?;
        Tokens::new(&self.index, &self.library, &script, &Binding::new(), self.settings.loops).map_err(|it| vec![it])
    }
}
