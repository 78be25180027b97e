//! Sentences and diagnostics on the page.

use maud::{Markup, html};

use super::source::excerpts;
use crate::outcome::{Verdict, Warning};
use crate::source::{Diagnostic, Sources};
use crate::write::words::verdict_name;

/// A sentence whose names stand between backticks. If a name seems to hold one too, they are all left as they are.
pub(super) fn sentence(text: &str) -> Markup {
    let pieces = Vec::from_iter(text.split('`'));
    let stands_apart = |around: &[&str]| {
        let is_word = char::is_alphanumeric;
        !around[0].ends_with(is_word) && !around[1].is_empty() && !around[2].starts_with(is_word)
    };
    if pieces.len() % 2 == 0 || !pieces.windows(3).step_by(2).all(stands_apart) {
        return html! { (text) };
    }
    html! { @for pair in pieces.chunks(2) { (pair[0]) @if let Some(name) = pair.get(1) { code { (name) } } } }
}

/// The message, the lines that it points at, and the advice.
pub(super) fn diagnostic(sources: &Sources, heading: &str, diagnostic: &Diagnostic) -> Markup {
    html! {
        p { b { (heading) ": " } (sentence(&diagnostic.message)) }
        (excerpts(sources, &diagnostic.labels))
        @if let Some(help) = &diagnostic.help { p { b { "Help: " } (sentence(help)) } }
    }
}

/// A list of messages, each with its place.
pub(super) fn briefly<'a>(sources: &Sources, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Markup {
    html! {
        ul {
            @for it in diagnostics {
                li {
                    (sentence(&it.message))
                    @if let Some(help) = &it.help { "; " (sentence(help)) }
                    @if let Some(at) = it.span().map(|span| sources.locate(span)) {
                        " " span.aside { (at.file) ":" (at.line) }
                    }
                }
            }
        }
    }
}

/// The warnings that are denied, in full, and then the faults that are allowed and the other warnings.
pub(super) fn warnings(sources: &Sources, denied: &[Warning], allowed: &[Diagnostic], others: &[Warning]) -> Markup {
    html! {
        @for it in denied { (diagnostic(sources, &format!("Denied, {}", it.kind.name()), &it.diagnostic)) }
        @if !allowed.is_empty() || !others.is_empty() {
            h3 { "Warnings" }
            (briefly(sources, allowed.iter().chain(others.iter().map(|warning| &warning.diagnostic))))
        }
    }
}

pub(super) fn badge(verdict: Verdict) -> Markup {
    html! { span class={ "verdict " (verdict_name(verdict)) } { (verdict_name(verdict)) } }
}

#[cfg(test)]
mod tests {
    use super::sentence;

    #[test]
    fn names_are_code_and_keep_their_own_backticks() {
        assert_eq!(sentence("`a` or `<b>`'s").0, "<code>a</code> or <code>&lt;b&gt;</code>'s");
        for text in ["``a``", "`a`b`c`", "`a` `"] {
            assert_eq!(sentence(text).0, text);
        }
    }
}
