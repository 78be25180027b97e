//! The buttons that step through a run.

use maud::{Markup, html};

use super::prose::sentence;
use crate::outcome::Trace;
use crate::source::Sources;
use crate::write::phrases::step_in_words;
use crate::write::picture::step_class;

/// The buttons of the group `name`, for all but the first `skipped` steps. `ending` is said with the last.
pub(super) fn stepper(sources: &Sources, name: &str, trace: Trace, skipped: usize, ending: Option<String>) -> Markup {
    let steps = || trace.steps().skip(skipped);
    html! {
        @if trace.len() > 0 {
            div.stepper role="radiogroup" aria-label="Step through the run" {
                b { "Step " }
                label { input type="radio" name=(name) value="all" checked; span { "all" } }
                @for (number, step) in steps() {
                    @if number == trace.run.len() + 1 { b { " cycle " } }
                    label {
                        input type="radio" name=(name) value=(step_class(number))
                            aria-label={ (number) ". " (step_in_words(step)) ", " (step.remark()) };
                        span { (number) }
                    }
                }
                p.all.aside { "Choose a step, or use the arrow keys, to follow it in the pictures." }
                @for (number, step) in steps() {
                    @let at = sources.locate(step.event.span);
                    p class=(step_class(number)) {
                        code { (step_in_words(step)) } " " (step.remark()) " " span.aside { (at.file) ":" (at.line) }
                        @if let Some(ending) = ending.as_ref().filter(|_| number == trace.len()) {
                            "; " (sentence(ending))
                        }
                    }
                }
            }
        }
    }
}
