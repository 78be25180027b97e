//! The checked fixes of a fault, each in words and as a diff.

use maud::{Markup, html};

use super::prose::sentence;
use crate::outcome::{Fault, Fix};
use crate::source::Sources;
use crate::write::diff::shown_diff;

/// The best fix of each of `faults`, and then the others, folded.
pub(super) fn fixes(sources: &Sources, faults: &[&Fault]) -> Markup {
    let (mut best, mut others) = (Vec::<&Fix>::new(), Vec::<&Fix>::new());
    for fix in faults.iter().filter_map(|fault| fault.fixes.first()) {
        best.extend((!best.contains(&fix)).then_some(fix));
    }
    for fix in faults.iter().flat_map(|fault| &fault.fixes) {
        others.extend((!best.contains(&fix) && !others.contains(&fix)).then_some(fix));
    }
    html! {
        @if !best.is_empty() {
            section {
                @for it in &best { (fix(sources, it)) }
                @if best.iter().any(|fix| !fix.edits.is_empty()) {
                    p.aside { (sentence("`plancheck fix` prints a patch, and with `--write` applies it.")) }
                }
                @if !others.is_empty() {
                    details { summary { "Other fixes" } @for it in others { (fix(sources, it)) } }
                }
            }
        }
    }
}

fn fix(sources: &Sources, fix: &Fix) -> Markup {
    let at = sources.locate(fix.span);
    html! {
        p { b { "Checked fix: " } (sentence(&fix.description)) }
        div.source {
            p.aside {
                (at.file) ":" (at.line) ". It removes this fault, and "
                @if fix.mends_all { "every check then passes" } @else { "adds none" }
                @if !fix.keeps_coverage { ", but some flow is taken by no run" } "."
            }
            @if !fix.edits.is_empty() {
                pre {
                    // The line above has named the file.
                    @for line in shown_diff(sources, &fix.edits).lines().skip(2) {
                        @match line.chars().next() {
                            Some('+') => ins { (line) },
                            Some('-') => del { (line) },
                            _ => span { (line) },
                        }
                    }
                }
            }
        }
    }
}
