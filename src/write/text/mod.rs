//! Reports for people, in the manner of a compiler.

mod chart;
mod check;
mod excerpt;
mod fault;
mod fix;
mod instances;
mod net;
mod page;
mod replay;
mod seeds;
mod simulation;
mod stats;
mod steps;
mod suggestions;
mod trace;

use std::fmt;
use std::time::Duration;

use super::phrases::WHOLE_DESIGN;
use super::words::{counted, grouped, number_of, quoted_list, verdict_name};
use crate::outcome::{CheckKind, Count, Outcome, Overall, Verdict};
use crate::source::{Diagnostic, Sources};
pub use fix::{diff_text, repairs_text};
pub(crate) use net::early_deadlock_text;
pub use net::net_text;
use page::{Heading, Page};
pub(crate) use replay::replay_text;
pub(crate) use seeds::seeds_text;
pub use simulation::{crossroads_text, simulation_text, state_text};
pub use stats::{reduction_table, stats_text};

/// Lines for a person to read. They display plainly, and [`Text::coloured`] has them for a terminal.
#[derive(Clone, Debug)]
pub struct Text(String);

impl Text {
    /// The lines with ANSI colours. No other escape or control character is in them, whatever the files hold.
    pub fn coloured(&self) -> &str {
        &self.0
    }

    pub(crate) fn followed_by(self, more: &Text) -> Self {
        Self(self.0 + &more.0)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        anstream::adapter::strip_str(&self.0).fmt(f)
    }
}

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// Something could not be done.
    Error,
    /// Something was done in part.
    Limit,
    /// Something was assumed or skipped.
    Note,
}

/// Errors and limits with their source lines underlined, and notes in a line each. One that is given twice is shown once.
pub fn diagnostics<'a>(sources: &Sources, diagnostics: impl IntoIterator<Item = (Severity, &'a Diagnostic)>) -> Text {
    let mut page = Page::new(sources);
    for (severity, diagnostic) in diagnostics {
        match severity {
            _ if !page.is_new(diagnostic) => {}
            Severity::Error => page.diagnostic(Heading::ERROR, diagnostic),
            Severity::Limit => page.diagnostic(Heading::LIMIT, diagnostic),
            Severity::Note => page.briefly(Heading::NOTE, diagnostic),
        }
    }
    page.gap();
    Text(page.finish())
}

/// Each check with its verdict first, and then a summary of work that took `elapsed`.
pub fn text(sources: &Sources, outcomes: &[Outcome], elapsed: Duration) -> Text {
    whole_text(sources, outcomes, &Overall::default(), elapsed)
}

/// What is said of the design as a whole.
pub(super) fn overall_text(sources: &Sources, overall: &Overall) -> Text {
    let mut page = Page::new(sources);
    check::write_overall(&mut page, overall);
    Text(page.finish())
}

pub(crate) fn whole_text(sources: &Sources, outcomes: &[Outcome], overall: &Overall, elapsed: Duration) -> Text {
    let mut page = Page::new(sources);
    // Each model names its commands for itself, so only the file tells one `run$1` from another.
    let by_file = Vec::from_iter(outcomes.chunk_by(|one, next| one.span.file == next.span.file));
    let names_files =
        by_file.len() > 1 && outcomes.iter().any(|it| it.kind.is_relational() && it.kind != CheckKind::Recorded);
    for of_file in by_file {
        if names_files {
            page.gap();
            page.emphasised_line(&format!("{}:", sources.path(of_file[0].span.file)));
        }
        of_file.iter().for_each(|outcome| check::write(&mut page, outcome));
    }
    check::write_overall(&mut page, overall);
    suggestions::write(&mut page, &overall.suggestions, "the design");
    page.gap();
    if outcomes.len() > 1 {
        summary(&mut page, outcomes);
        if !overall.denied.is_empty() {
            page.line(&format!("  {WHOLE_DESIGN} fails"));
        }
    }
    let states: u64 = outcomes.iter().map(|outcome| outcome.stats.states).sum();
    let tokens = outcomes.iter().filter_map(|outcome| outcome.stats.tokens).reduce(|sum, tokens| sum + tokens);
    let searched = match outcomes.first().filter(|_| outcomes.iter().all(|it| it.kind.is_relational())) {
        Some(first) if first.kind == CheckKind::Recorded => "the record".to_owned(),
        Some(_) => number_of(outcomes.len(), "scope"),
        None => counted(&states.into(), "state"),
    };
    effort(&mut page, &searched, tokens, elapsed);
    Text(page.finish())
}

/// The best checked fix of each fault, to follow [`text`]. It is empty if there is none.
pub fn fixes_text(sources: &Sources, outcomes: &[Outcome]) -> Text {
    let mut page = Page::new(sources);
    fix::write_all(&mut page, outcomes);
    let fixes = page.finish();
    Text(if fixes.is_empty() { fixes } else { format!("\n{fixes}") })
}

/// All that is said of one check, its errors and fixes included.
pub(super) fn check_text(sources: &Sources, outcome: &Outcome) -> Text {
    let mut page = Page::new(sources);
    check::write(&mut page, outcome);
    outcome.errors.iter().for_each(|error| page.diagnostic(Heading::ERROR, error));
    fix::write_all(&mut page, std::slice::from_ref(outcome));
    Text(page.finish())
}

fn effort(page: &mut Page, what: &str, tokens: Option<u128>, elapsed: Duration) {
    let walked = tokens.map(|tokens| format!(" and walked {}", counted(&Count::Finite(tokens.into()), "token")));
    page.line(&format!("searched {what}{} in {:.2} s", walked.unwrap_or_default(), elapsed.as_secs_f64()));
}

fn summary(page: &mut Page, outcomes: &[Outcome]) {
    page.title(Heading::SUMMARY, &number_of(outcomes.len(), "check"));
    for verdict in [Verdict::Pass, Verdict::Inconclusive, Verdict::Fail, Verdict::Error] {
        let mut names: Vec<_> = outcomes.iter().filter(|it| it.verdict() == verdict).map(|it| &it.name).collect();
        let checks = names.len();
        names.dedup();
        let tally = format!("  {} {}", grouped(checks), verdict_name(verdict));
        match verdict {
            _ if checks == 0 => {}
            Verdict::Pass => page.line(&tally),
            _ => page.line(&format!("{tally}: {}", quoted_list(names, "and"))),
        }
    }
}
