//! One fault: what happens, why, how to mend it, and its run to step through.

use maud::{Markup, html};

use super::figure::figure;
use super::fix::fixes;
use super::prose::{diagnostic, sentence};
use super::source::excerpts;
use super::stepper::stepper;
use crate::outcome::{Fault, Trace};
use crate::picture::Backdrop;
use crate::source::{Label, Sources};
use crate::write::phrases::{distinct_causes, expectation, how_often, what_happens};
use crate::write::words::number_of;

const MOST_CAUSES: usize = 3;
const MOST_UNFOLDED_GAPS: usize = 8;

/// One fault, or several that stop short together.
pub(super) struct Mistake<'a> {
    pub sources: &'a Sources,
    /// The number of its check.
    pub check: usize,
    /// "protocol" or "scenario".
    pub reference: &'static str,
    /// The position of its first fault among those of the check.
    pub position: usize,
    pub faults: Vec<&'a Fault>,
}

pub(super) fn headline(mistake: &Mistake) -> Markup {
    html! {
        span.kind { "Fault " (mistake.position + 1) ", " (mistake.faults[0].kind.words()) ": " }
        (sentence(&what_happens(mistake.reference, &mistake.faults)))
        span.aside { (how_often(&mistake.faults)) }
    }
}

/// The plans that start or fail between the tokens of a run, and the variables that change.
fn hidden_steps(fault: &Fault) -> Markup {
    let before = (1..).zip(&fault.run).map(|(number, step)| (format!("Before step {number}"), &step.before));
    let all = Vec::from_iter(before.chain([("After the run".to_owned(), &fault.after)]).filter(|it| !it.1.is_empty()));
    html! {
        @if !all.is_empty() {
            details open[all.len() <= MOST_UNFOLDED_GAPS] {
                summary { "The plans chosen, and the variables that change" }
                ul { @for (when, steps) in &all { li { (sentence(&format!("{when}: {}", steps.join("; ")))) } } }
            }
        }
    }
}

impl Mistake<'_> {
    pub fn in_full(&self, backdrop: &Backdrop, is_unfolded: bool) -> Markup {
        let scene = backdrop.scene(&self.faults, self.position);
        let run = if self.faults[0].shortest { "A shortest run" } else { "A run, perhaps not the shortest" };
        let ending = expectation(self.reference, &self.faults);
        html! {
            details.mistake open[is_unfolded] {
                summary { h3 { (headline(self)) } }
                div.columns id=(self.id()) {
                    section { (self.explanation()) }
                    (fixes(self.sources, &self.faults))
                }
                (stepper(self.sources, &self.id(), Trace::of(self.faults[0]), scene.skipped, ending))
                (hidden_steps(self.faults[0]))
                div.columns {
                    (figure(run, "run", &scene.run))
                    (figure(&format!("The {}", self.reference), "reference", &scene.reference))
                    (figure("The plans", "plans", &scene.plans))
                }
            }
        }
    }

    fn id(&self) -> String {
        format!("check-{}-fault-{}", self.check, self.position + 1)
    }

    fn explanation(&self) -> Markup {
        let (span, causes) = (self.faults[0].span, distinct_causes(&self.faults));
        let (shown, more) = causes.split_at(causes.len().min(MOST_CAUSES));
        let shows_line = shown.iter().flat_map(|cause| &cause.diagnostic.labels).any(|label| label.span == span);
        html! {
            @if !shows_line { (excerpts(self.sources, &[Label { span, text: String::new() }])) }
            @for cause in shown { (diagnostic(self.sources, "Likely cause", &cause.diagnostic)) }
            @if !more.is_empty() {
                p.aside { (number_of(more.len(), "more cause")) ": see the JSON report." }
            }
        }
    }
}
