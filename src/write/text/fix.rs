//! The checked fixes: each in words and as a diff, once, however many faults it mends.

use super::Text;
use super::page::{Heading, Page};
use crate::outcome::{Fix, Outcome, Repair, Verdict};
use crate::source::Sources;
use crate::write::diff::shown_diff;
use crate::write::words::{number_of, quoted_list};

const MOST_FIXES: usize = 5;

/// A fix, with the name of the check of each fault for which it is the best.
type Offer<'a> = (&'a Fix, Vec<&'a str>);

pub(super) fn write_all(page: &mut Page, outcomes: &[Outcome]) {
    let mut offers: Vec<Offer> = Vec::new();
    for outcome in outcomes {
        for best in outcome.faults.iter().filter_map(|fault| fault.fixes.first()) {
            match offers.iter_mut().find(|(fix, _)| *fix == best) {
                Some((_, checks)) => checks.push(&outcome.name),
                None => offers.push((best, vec![&outcome.name])),
            }
        }
    }
    offers.iter().take(MOST_FIXES).for_each(|offer| write(page, offer));
    page.more(offers.len().saturating_sub(MOST_FIXES), "checked edit");
    if offers.iter().any(|(fix, _)| !fix.edits.is_empty()) {
        page.line("  help: `plancheck fix` prints a patch, and with `--write` applies it");
    }
}

fn write(page: &mut Page, (fix, checks): &Offer) {
    page.gap();
    let at = page.sources().locate(fix.span);
    page.title(Heading::FIX, &format!("{} ({}:{})", fix.description, at.file, at.line));
    let faults = number_of(checks.len(), "fault");
    let mut checks = checks.clone();
    checks.dedup();
    let then = if fix.mends_all { "every check then passes" } else { "adds none" };
    let caveat = caveat(fix.keeps_coverage);
    page.line(&format!("  checked: removes {faults} of {}; {then}{caveat}", quoted_list(checks, "and")));
    // The title has named the file.
    let is_in_one_file = fix.edits.iter().all(|edit| edit.span.file == fix.span.file);
    let header = if is_in_one_file { 2 } else { 0 };
    shown_diff(page.sources(), &fix.edits).lines().skip(header).for_each(|line| page.diff_line("  ", line));
}

fn caveat(keeps_coverage: bool) -> &'static str {
    if keeps_coverage { "" } else { ", but some flow is then taken by no run" }
}

/// The edits that `plancheck fix` found, and how the checks stand with those of the patch made.
pub fn repairs_text(repairs: &[Repair], after: &[(String, Verdict)], verdict: Verdict, is_budget_spent: bool) -> Text {
    let sources = Sources::default();
    let mut page = Page::new(&sources);
    for repair in repairs {
        let heading = if repair.is_in_patch { Heading::FIX } else { Heading::FIX_BY_HAND };
        page.title(heading, &format!("{}{}", repair.description, caveat(repair.keeps_coverage)));
    }
    let has_patch = repairs.iter().any(|repair| repair.is_in_patch);
    let mut others = Vec::from_iter(after.iter().filter(|it| it.1 != Verdict::Pass).map(|it| &it.0));
    others.dedup();
    let standing = match others.len() {
        0 if has_patch => "every check passes".to_owned(),
        0 => "every check passes, so there is nothing to fix".to_owned(),
        1 => format!("{} does not pass", quoted_list(others, "and")),
        _ => format!("{} do not pass", quoted_list(others, "and")),
    };
    page.title(Heading::verdict(verdict), &format!("{}{standing}", if has_patch { "with the patch, " } else { "" }));
    if verdict == Verdict::Fail && is_budget_spent {
        page.line("  help: the search has spent its budget, which `--budget` raises");
    } else if verdict == Verdict::Fail && repairs.iter().all(|repair| repair.is_in_patch) {
        page.line("  help: no small edit mends what is left without adding a fault; `plancheck check` explains it");
    }
    Text(page.finish())
}

/// A diff for a terminal, which must not be given the files' own control characters.
pub fn diff_text(diff: &str) -> Text {
    let sources = Sources::default();
    let mut page = Page::new(&sources);
    diff.lines().for_each(|line| page.diff_line("", line));
    Text(page.finish())
}
