//! Files and spans as SARIF spells them.

use std::path::{MAIN_SEPARATOR, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::message;
use crate::source::{FileId, Sources, Span};

/// A colon is among these, or `a:b.mas` would read as a scheme and a path.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(super) fn location(sources: &Sources, span: Span, text: &str) -> Value {
    let physical = json!({"artifactLocation": artifact(sources, span.file), "region": region(sources, span)});
    let mut location = json!({"physicalLocation": physical});
    if !text.is_empty() {
        location["message"] = message([text]);
    }
    location
}

/// A relative path stays relative, which is how services match it to a file of the repository.
pub(super) fn artifact(sources: &Sources, file: FileId) -> Value {
    let path = sources.path(file);
    let slashed = path.replace(MAIN_SEPARATOR, "/");
    let encoded = utf8_percent_encode(slashed.trim_start_matches("./").trim_start_matches('/'), ESCAPED);
    json!({"uri": format!("{}{encoded}", if Path::new(path).has_root() { "file:///" } else { "" })})
}

pub(super) fn region(sources: &Sources, span: Span) -> Value {
    let end = span.range().end.max(span.range().start);
    let (start, end) = (sources.locate(span), sources.locate(Span::new(span.file, end..end)));
    json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
}
