//! One fault: what happens, why, how to mend it, and its run to step through.

use maud::{Markup, html};

use super::figure::figure;
use super::fix::fixes;
use super::prose::{diagnostic, sentence};
use super::source::excerpts;
use crate::outcome::Fault;
use crate::picture::Backdrop;
use crate::source::{Label, Sources};
use crate::write::phrases::{arrow, distinct_causes, expectation, how_often, what_happens};
use crate::write::picture::step_class;
use crate::write::words::counted;

const MOST_CAUSES: usize = 3;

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

impl Mistake<'_> {
    pub fn in_full(&self, backdrop: &Backdrop, is_unfolded: bool) -> Markup {
        let scene = backdrop.scene(&self.faults, self.position);
        let run = if self.faults[0].shortest { "A shortest run" } else { "A run, perhaps not the shortest" };
        html! {
            details.mistake open[is_unfolded] {
                summary { h3 { (headline(self)) } }
                div.columns id=(self.id()) {
                    section { (self.explanation()) }
                    (fixes(self.sources, &self.faults))
                }
                (self.stepper(scene.skipped))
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
                p.aside { (counted(&(more.len() as u64).into(), "more cause")) ": see the JSON report." }
            }
        }
    }

    fn stepper(&self, skipped: usize) -> Markup {
        let (fault, name) = (self.faults[0], self.id());
        let steps = || (1..).zip(&fault.run).skip(skipped);
        let ending = expectation(self.reference, &self.faults);
        html! {
            @if !fault.run.is_empty() {
                div.stepper role="radiogroup" aria-label="Step through the run" {
                    b { "Step " }
                    label { input type="radio" name=(name) value="all" checked; span { "all" } }
                    @for (number, step) in steps() {
                        label {
                            input type="radio" name=(name) value=(step_class(number))
                                aria-label={ (number) ". " (arrow(&step.event)) ", " (step.maker()) };
                            span { (number) }
                        }
                    }
                    p.all.aside { "Choose a step, or use the arrow keys, to follow it in all three pictures." }
                    @for (number, step) in steps() {
                        @let at = self.sources.locate(step.event.span);
                        p class=(step_class(number)) {
                            code { (arrow(&step.event)) } " " (step.maker()) " " span.aside { (at.file) ":" (at.line) }
                            @if let Some(ending) = ending.as_ref().filter(|_| number == fault.run.len()) {
                                "; " (sentence(ending))
                            }
                        }
                    }
                }
            }
        }
    }
}
