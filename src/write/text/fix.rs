//! The checked fixes: each in words and as a diff, once, however many faults it mends.

use super::page::{Heading, Page};
use crate::outcome::{Fix, Outcome};
use crate::write::diff;
use crate::write::words::{counted, quoted_list};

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
    title(page, fix);
    let faults = counted(&(checks.len() as u64).into(), "fault");
    let mut checks = checks.clone();
    checks.dedup();
    let then = if fix.mends_all { "every check then passes" } else { "adds none" };
    let caveat = if fix.keeps_coverage { "" } else { ", but some flow is taken by no run" };
    page.line(&format!("  checked: removes {faults} of {}; {then}{caveat}", quoted_list(checks, "and")));
    // The title has named the file.
    diff(page.sources(), &fix.edits).lines().skip(2).for_each(|line| page.diff_line(line));
}

pub(super) fn title(page: &mut Page, fix: &Fix) {
    let at = page.sources().locate(fix.span);
    page.title(Heading::FIX, &format!("{} ({}:{})", fix.description, at.file, at.line));
}
