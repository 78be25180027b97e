//! Files and spans as SARIF spells them.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::message;
use super::shapes::Message;
use crate::source::{FileId, Sources, Span};
use crate::write::words::slashed;

/// A colon is among these, or `a:b.mas` would read as a scheme and a path.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Location {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Message>,
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
pub(super) struct Artifact {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Region {
    end_column: usize,
    end_line: usize,
    start_column: usize,
    start_line: usize,
}

impl Location {
    /// With the number that tells it from the other related locations of a result.
    pub fn numbered(self, id: usize) -> Self {
        Self { id: Some(id), ..self }
    }
}

pub(super) fn location(sources: &Sources, span: Span, text: &str) -> Location {
    let physical_location =
        PhysicalLocation { artifact_location: artifact(sources, span.file), region: region(sources, span) };
    Location { id: None, message: (!text.is_empty()).then(|| message([text])), physical_location }
}

/// A relative path stays relative, which is how services match it to a file of the repository.
pub(super) fn artifact(sources: &Sources, file: FileId) -> Artifact {
    let path = sources.path(file);
    let encoded = utf8_percent_encode(&slashed(path), ESCAPED).to_string();
    Artifact { uri: format!("{}{encoded}", if Path::new(path).has_root() { "file:///" } else { "" }) }
}

pub(super) fn region(sources: &Sources, span: Span) -> Region {
    let end = span.range().end.max(span.range().start);
    let (start, end) = (sources.locate(span), sources.locate(Span::new(span.file, end..end)));
    Region { start_line: start.line, start_column: start.column, end_line: end.line, end_column: end.column }
}
