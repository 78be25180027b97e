//! Versions of a design's text, and the designs that they make.

use ahash::AHashSet;

use super::transcript::Transcript;
use crate::model::{Agent, Design, ReferenceKind};
use crate::read::{self, syntax};
use crate::source::{Edit, FileId, Name, Sources, Span};

/// What stays the same from one draft to the next.
///
/// A draft is a [`Sources`] with the input's own ids. It has the text of each `.mas` file, none for other files, and
/// one more file, into which their plans are transcribed.
pub(super) struct Desk<'a> {
    pub original: &'a Design,
    pub first_draft: Sources,
    /// What the drafts do not declare.
    fixed: Design,
    transcript: Transcript,
    transcript_file: FileId,
    programs: AHashSet<Name>,
}

impl<'a> Desk<'a> {
    pub fn new(sources: &Sources, original: &'a Design) -> Self {
        let is_mas = |span: Span| read::is_mas(sources.path(span.file));
        let transcript = Transcript::new(original, |span| !is_mas(span));
        let mut first_draft = Sources::default();
        for file in sources.ids() {
            let path = sources.path(file);
            first_draft.add(path, if read::is_mas(path) { sources.text(file) } else { "" });
        }
        let transcript_file = first_draft.add("", &transcript.text);

        let mut fixed = original.clone();
        fixed.references.retain(|it| !is_mas(it.name.span) || it.kind == ReferenceKind::Together);
        fixed.goals.retain(|goal| !is_mas(goal.name.span));
        (fixed.constants, fixed.systems, fixed.processes, fixed.properties) = Default::default();
        (fixed.environments, fixed.purposes) = Default::default();
        for agent in &mut fixed.agents {
            (agent.plans, agent.variables, agent.counts) = Default::default();
            agent.starts.retain(|start| !is_mas(start.span));
        }
        let is_program = |agent: &&Agent| {
            let mut names = agent.plans.iter().map(|plan| plan.name).chain([agent.name]);
            names.any(|name| read::is_program(sources.path(name.span.file)))
        };
        let programs = original.agents.iter().filter(is_program).map(|agent| agent.name.name).collect();
        Self { original, first_draft, fixed, transcript, transcript_file, programs }
    }

    /// The design that `draft` makes, unless it is wrong.
    pub fn read(&self, draft: &Sources) -> Option<Design> {
        // Flags may have changed these, and no edit does.
        let (constants, rulings) = (self.original.constants.clone(), self.original.rulings.clone());
        Some(Design { constants, rulings, ..read::mas_onto(self.fixed.clone(), draft)? })
    }

    /// Whether no file of the user's has this text.
    pub fn is_transcribed(&self, file: FileId) -> bool {
        file == self.transcript_file
    }

    /// Whether the agent was read from a program, in which an edit of `.mas` means nothing.
    pub fn is_program(&self, agent: Name) -> bool {
        self.programs.contains(&agent)
    }

    /// The place in the input for a place in the first draft.
    pub fn origin(&self, span: Span) -> Span {
        if self.is_transcribed(span.file) { self.transcript.origin(span.range().start) } else { span }
    }
}

pub(super) fn editable_bytes(sources: &Sources) -> usize {
    sources.ids().filter(|&file| read::is_mas(sources.path(file))).map(|file| sources.text(file).len()).sum()
}

/// The draft that `edits` make of `old`, unless they overlap.
pub(super) fn revised(old: &Sources, edits: &[Edit]) -> Option<Sources> {
    let mut spans = Vec::from_iter(edits.iter().map(|edit| edit.span));
    spans.sort();
    if spans.windows(2).any(|it| it[0].file == it[1].file && it[0].range().end > it[1].range().start) {
        return None;
    }
    let (mut edited, mut new) = (old.edited(edits), Sources::default());
    for file in old.ids() {
        new.add(old.path(file), edited.remove(&file).unwrap_or_else(|| old.text(file).to_owned()));
    }
    Some(new)
}

/// Whether no comment is lost, and none has swallowed what came to stand behind it.
pub(super) fn has_same_comments(old: &Sources, new: &Sources) -> bool {
    let comments = |sources| {
        let changed = old.ids().filter(|&file| old.text(file) != new.text(file));
        let mut comments = Vec::from_iter(changed.flat_map(|file| syntax::comments(sources, file)));
        comments.sort_unstable();
        comments
    };
    comments(old) == comments(new)
}
