//! The faults and the witness of a system, a process or a property, each with its run to step through.

use maud::{Markup, html};

use super::figure::figure;
use super::prose::sentence;
use super::source::excerpts;
use super::stepper::stepper;
use crate::outcome::{Fault, Outcome, Trace};
use crate::picture::{MOST_STEPS_SHOWN, Portrait, run_diagram};
use crate::source::Sources;
use crate::write::phrases::{capitalised, fault_labels, run_title, what_happens};
use crate::write::picture::step_class;

/// The places that are shown of one fault.
const MOST_LABELS: usize = 12;

/// A step that lies deeper is indented no further.
const DEEPEST: usize = 20;

/// The results of one check.
pub(super) struct Traces<'a> {
    pub sources: &'a Sources,
    /// The number of the check.
    pub check: usize,
    pub outcome: &'a Outcome,
    pub portrait: &'a Portrait,
}

impl Traces<'_> {
    /// What the check is of, unless the runs of its faults show that, and its witness.
    pub fn overview(&self) -> Markup {
        let Self { outcome, portrait, .. } = self;
        let subject = match portrait.claim() {
            Some(automaton) => vec![(format!("The {}'s automaton", outcome.kind.keyword()), automaton)],
            None if outcome.kind == crate::outcome::CheckKind::Property => Vec::new(),
            None if outcome.faults.is_empty() || portrait.step_tree.is_some() => portrait.subject(),
            None => Vec::new(),
        };
        html! {
            div.columns { @for (title, diagram) in &subject { (figure(title, "reference", diagram)) } }
            @if let Some(witness) = Trace::witness(outcome) {
                details.mistake.witness open {
                    summary { h3 { "A run that shows it" } }
                    (self.run(witness, &format!("check-{}-witness", self.check)))
                }
            }
        }
    }

    pub fn headline(&self, position: usize) -> Markup {
        let fault = &self.outcome.faults[position];
        html! {
            span.kind { "Fault " (position + 1) ", " (fault.kind.words()) ": " }
            (sentence(&what_happens(self.outcome.kind.keyword(), &[fault])))
        }
    }

    pub fn fault(&self, position: usize, is_unfolded: bool) -> Markup {
        let fault: &Fault = &self.outcome.faults[position];
        let (id, labels) = (format!("check-{}-fault-{}", self.check, position + 1), fault_labels(fault));
        html! {
            details.mistake open[is_unfolded] {
                summary { h3 { (self.headline(position)) } }
                div id=(id) { (excerpts(self.sources, &labels[..labels.len().min(MOST_LABELS)])) }
                @if fault.has_run() { (self.run(Trace::of(fault), &id)) }
            }
        }
    }

    fn run(&self, trace: Trace, id: &str) -> Markup {
        let (skipped, title) = (trace.len().saturating_sub(MOST_STEPS_SHOWN), capitalised(run_title(trace)));
        html! {
            (stepper(self.sources, id, trace, skipped, None))
            div.columns {
                @if trace.is_of_process() {
                    (figure(&format!("{title}, on the step tree"), "plans", &run_diagram(trace, skipped)))
                    (listing(trace, skipped))
                } @else {
                    (figure(&title, "run", &run_diagram(trace, skipped)))
                    @for (title, task) in &self.portrait.marked_tasks(trace, skipped) { (figure(title, "plans", task)) }
                }
            }
        }
    }
}

/// The events of a process in order, indented by the step tree.
fn listing(trace: Trace, skipped: usize) -> Markup {
    let numbers = trace.instance_numbers();
    html! {
        section {
            h4 { "Its events" }
            ol.events start=(skipped + 1) {
                @for (number, step) in trace.steps().skip(skipped) {
                    li class=(step_class(number)) style={ "--depth: " (step.depth().min(DEEPEST)) } {
                        code { (step) @if let Some(it) = step.path().and_then(|path| numbers.get(path)) { " #" (it) } }
                        " " span.aside { (step.remark()) }
                        @if number > trace.run.len() { " " span.kind { "in the cycle" } }
                    }
                }
            }
        }
    }
}
