//! A checked fix in the JSON report.

use serde::Serialize;

use super::Place;
use crate::outcome::{self, FixKind};
use crate::source::{self, Sources};
use crate::write::diff;

#[derive(Serialize)]
pub(super) struct Fix<'a> {
    kind: FixKind,
    description: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    edits_reference: bool,
    keeps_coverage: bool,
    mends_all: bool,
    diff: Option<String>,
    edits: Vec<Edit<'a>>,
}

impl<'a> Fix<'a> {
    pub fn new(sources: &'a Sources, fix: &'a outcome::Fix) -> Self {
        Self {
            kind: fix.kind,
            description: &fix.description,
            place: Place::new(sources, fix.span),
            edits_reference: fix.kind.edits_reference(),
            keeps_coverage: fix.keeps_coverage,
            mends_all: fix.mends_all,
            diff: (!fix.edits.is_empty()).then(|| diff(sources, &fix.edits)),
            edits: fix.edits.iter().map(|edit| Edit::new(sources, edit)).collect(),
        }
    }
}

#[derive(Serialize)]
struct Edit<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    old: &'a str,
    new: &'a str,
}

impl<'a> Edit<'a> {
    fn new(sources: &'a Sources, edit: &'a source::Edit) -> Self {
        let old = &sources.text(edit.span.file)[edit.span.range()];
        Self { place: Place::new(sources, edit.span), old, new: &edit.text }
    }
}
