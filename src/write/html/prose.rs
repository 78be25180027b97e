//! Sentences and diagnostics on the page.

use maud::{Markup, html};

use super::source::excerpts;
use crate::outcome::Verdict;
use crate::source::{Diagnostic, Sources};
use crate::write::words::verdict_name;

/// A sentence whose names stand between backticks. A name may hold some too, so only one at the edge of a word counts.
pub(super) fn sentence(text: &str) -> Markup {
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some((before, name, after)) = first_name(rest) {
        pieces.push((before, name));
        rest = after;
    }
    html! { @for (before, name) in pieces { (before) code { (name) } } (rest) }
}

fn first_name(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('`')?;
    let ends_word = |&at: &usize| at > 0 && !rest[at + 1..].starts_with(|it: char| it == '`' || it.is_alphanumeric());
    let end = rest.match_indices('`').map(|(at, _)| at).find(ends_word)?;
    Some((before, &rest[..end], &rest[end + 1..]))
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
                    @if let Some(at) = it.span().map(|span| sources.locate(span)) { " " span.aside { (at.file) ":" (at.line) } }
                }
            }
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
        assert_eq!(sentence("``a`` and `b`c` `").0, "<code>`a`</code> and <code>b`c</code> `");
    }
}
