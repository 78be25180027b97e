//! Draws systems, processes and properties, and the runs of their faults.

use super::checks::Check;
use super::subjects::Verifier;
use crate::engine::Supervisor;
use crate::machine::Shortcuts;
use crate::model::Design;
use crate::monitor::property::Automaton;
use crate::outcome::{CheckKind, Outcome, Trace};
use crate::picture::{self, Diagram, Graph, Picture, Portrait, Quoter, View};
use crate::source::{Diagnostic, Sources};
use crate::write;

impl Check<'_> {
    /// Whether `view` shows checks of its kind.
    pub(super) fn has_view(self, view: View) -> bool {
        match view {
            View::Outline | View::Run { .. } => true,
            View::Tasks => self.kind() == CheckKind::Tasks,
            View::Steps => self.kind() == CheckKind::Process,
            View::Automaton => matches!(self.kind(), CheckKind::Property | CheckKind::Purpose),
            View::Activity { .. } | View::Plans { .. } | View::Net { .. } => self.kind().is_conformance(),
            View::States { .. } | View::Sequence | View::Goals => self.kind().is_conformance(),
        }
    }

    /// The diagrams of its subject, and of its property if it is one.
    pub(super) fn portrait(self, sources: &Sources, design: &Design) -> Portrait {
        let quoter = Quoter { sources, names: &design.names };
        let automaton = self.property().and_then(|property| Automaton::new(property, &design.names).ok());
        let mut portrait = Portrait { automaton: automaton.as_ref().map(picture::automaton), ..Portrait::default() };
        match self.subject(design) {
            None if let Check::Purpose(purpose) = self => portrait.automaton = Some(picture::purpose(purpose, quoter)),
            Some(Check::System(system)) => portrait.tasks = picture::state_machines(system, quoter),
            Some(Check::Process(process)) => portrait.step_tree = Some(picture::step_tree(process, quoter)),
            _ => {}
        }
        portrait
    }
}

impl Verifier<'_> {
    /// The pictures of one of the checks that it was made for, in a view that the check has.
    pub(super) fn depict(
        &self,
        check: Check,
        view: View,
        supervisor: &Supervisor,
    ) -> Result<Vec<Picture>, Vec<Diagnostic>> {
        if check.kind().is_relational() {
            return self.depict_instances(check, view, supervisor);
        }
        let (sources, design) = (&self.input.sources, &self.input.design);
        let title = |view| write::picture_title(view, check.kind(), &design.names[check.name().name], &[]);
        if let View::Run { fault } = view {
            let outcomes = self.check(check, supervisor).into_iter().rev();
            let outcome = outcomes.max_by_key(Outcome::verdict).expect("a check has an outcome");
            let run = outcome.faults.get(fault).filter(|fault| fault.has_run()).map(Trace::of);
            let picture = run.map(|run| Picture { title: title(view), diagram: picture::run_diagram(run, 0) });
            return if outcome.errors.is_empty() { Ok(Vec::from_iter(picture)) } else { Err(outcome.errors) };
        }
        check.purpose().map(|purpose| crate::purpose::inspect(self.input, purpose)).transpose()?;
        let subject = check.subject(design).map(|_| self.subject(check)).transpose()?;
        if let Some(property) = check.property() {
            let watch = Automaton::new(property, &design.names)?.watch();
            // Only a machine can tell whether the events and variables exist.
            subject.map(|subject| subject.machine(&watch, Shortcuts::default())).transpose()?;
        }
        let Portrait { tasks, step_tree, automaton } = check.portrait(sources, design);
        let picture = |title, graph: Graph| Picture { title, diagram: Diagram::Graph(graph) };
        let mut pictures = match check {
            Check::Property(_) | Check::Purpose(_) => {
                return Ok(Vec::from_iter(automaton.map(|it| picture(title(View::Automaton), it))));
            }
            Check::Process(_) => Vec::from_iter(step_tree.map(|tree| picture(title(View::Steps), tree))),
            _ => {
                let system = &design.names[check.name().name];
                Vec::from_iter(
                    tasks.into_iter().map(|it| picture(format!("Task `{}` of system `{system}`", it.title), it.graph)),
                )
            }
        };
        if let Some(Diagram::Graph(first)) = pictures.first_mut().map(|picture| &mut picture.diagram) {
            first.remarks.extend(self.premises(check).and_then(|premises| write::premises_sentence(&premises)));
        }
        Ok(pictures)
    }
}
