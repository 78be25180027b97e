//! The report as one web page.
//!
//! It has no script. Checks fold as `details`, and a run is stepped through with radio buttons, which the arrow keys
//! move and the style sheet follows. Its policy forbids it to load anything.

mod check;
mod fault;
mod figure;
mod fix;
mod instances;
mod prose;
mod source;
mod stepper;
mod summary;
mod trace;

use maud::{DOCTYPE, PreEscaped, html};

use super::picture::{PICTURE_STYLE, finish, palette, step_class};
use super::words::verdict_name;
use crate::outcome::{Outcome, Overall, Verdict};
use crate::picture::{MOST_STEPS_SHOWN, Stage};
use crate::source::{Diagnostic, Sources};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// So many checks are unfolded at first, the worst ones. A browser lays out only those.
const MOST_UNFOLDED: usize = 3;

/// `stages` has one for each outcome.
pub(crate) fn html(
    sources: &Sources,
    outcomes: &[Outcome],
    overall: &Overall,
    stages: &[Option<Stage>],
    notes: &[Diagnostic],
) -> String {
    // Each keeps its number from the order written, so that a link to it outlives a change of verdict.
    let mut checks = Vec::from_iter((1..).zip(outcomes));
    checks.sort_by_key(|(_, outcome)| std::cmp::Reverse(urgency(outcome.verdict())));
    let verdict = outcomes.iter().map(Outcome::verdict).fold(overall.verdict(), Verdict::max);
    let is_unfolded = |rank: usize, outcome: &Outcome| {
        rank < MOST_UNFOLDED && (verdict == Verdict::Pass || outcome.verdict() != Verdict::Pass)
    };
    finish(html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                // Without an icon, a browser asks the server for one.
                link rel="icon" href="data:,";
                title { "plancheck: " (verdict_name(verdict)) }
                style { (PreEscaped(style())) }
            }
            body {
                (summary::summary(sources, &checks, overall, notes))
                main {
                    @for (rank, &(number, outcome)) in checks.iter().enumerate() {
                        @let stage = stages[number - 1].as_ref();
                        "\n" (check::check(sources, number, outcome, stage, is_unfolded(rank, outcome)))
                    }
                }
                footer { "Written by plancheck " (env!("CARGO_PKG_VERSION")) "." }
            }
        }
    })
}

/// Faults come before errors, because they have the most to show.
fn urgency(verdict: Verdict) -> (bool, Verdict) {
    (verdict == Verdict::Fail, verdict)
}

fn style() -> String {
    let current = (0..MOST_STEPS_SHOWN).map(step_class).map(|it| format!(".mistake:has([value={it}]:checked) .{it}"));
    let (light, dark, current) = (palette(false), palette(true), Vec::from_iter(current).join(",\n"));
    format!(
        ":root {{ color-scheme: light; {light}}}\n\
         @media screen and (prefers-color-scheme: dark) {{ :root {{ color-scheme: dark; {dark}}} }}\n\
         {PICTURE_STYLE}{}\
         @media screen {{ {current} {{ {} }} }}\n",
        include_str!("page.css"),
        include_str!("current-step.css"),
    )
}
