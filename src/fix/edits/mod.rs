//! The edits that a designer might make for a fault, the likeliest first. None of them is checked here.

mod additions;
mod blocks;
mod corrections;
mod order;
mod outside;

use std::ops::Range;

use ahash::AHashSet;

use super::clues::{Clues, Form, Output};
use super::draft::Desk;
use super::layout::Layout;
use super::plans::{Body, Plans};
use super::ranking::Doubt;
use super::standing::Target;
use super::trial::State;
use crate::model::Domain;
use crate::outcome::FixKind;
use crate::read::syntax::{Braces, Item, Syntax, Word};
use crate::source::{Edit, Name, Span};

/// Code longer than this is cut where a description quotes it.
const MOST_QUOTED: usize = 60;
/// In a longer plan or list, only the parts nearest to the fault are edited, or the edits would be too many to make.
const MOST_PARTS: usize = 12;

#[derive(Clone)]
pub(super) struct Candidate {
    pub kind: FixKind,
    /// Where the edit is made, as the opening of a sentence, unless `words` say that.
    place: String,
    words: String,
    pub span: Span,
    pub edits: Vec<Edit>,
    /// Whether it takes behaviour away, and so is no step towards a fix unless it is one.
    pub must_pass: bool,
    doubt: Doubt,
}

/// The edits in one sentence, which names a plan only where it changes.
pub(super) fn describe(chain: &[Candidate]) -> String {
    let clause = |(at, it): (usize, &Candidate)| {
        let is_elsewhere = at == 0 || chain[at - 1].place != it.place;
        format!("{}{}", if is_elsewhere { &it.place } else { "" }, it.words)
    };
    Vec::from_iter(chain.iter().enumerate().map(clause)).join("; then ")
}

pub(super) fn candidates(desk: &Desk, state: &State, target: Target) -> Vec<Candidate> {
    let layouts = state.draft.ids().map(|file| Layout { file, text: state.draft.text(file) });
    let files = Vec::from_iter(layouts.filter_map(|it| Some((it, Syntax::of(it.file, it.text).ok()?))));
    let declarations = || files.iter().flat_map(|(layout, syntax)| syntax.items.iter().map(|item| (*layout, item)));
    let plans = &Plans::new(&state.design, declarations());
    let (check, fault) = target.within(state);
    let clues = &Clues::new(plans, check, fault);

    let mut found = Vec::new();
    outside::repeats(declarations(), check, fault, &mut found);
    outside::new_plans(desk, plans, clues, fault, &mut found);
    for &(body, doubt) in clues.suspects.iter().filter(|it| !desk.is_program(plans.bodies[it.0].agent)) {
        let body = &plans.bodies[body];
        let is_transcribed = desk.is_transcribed(body.layout.file);
        let mut editor = Editor { plans, clues, body, doubt, is_transcribed, found: &mut found };
        editor.correct();
        editor.reshape();
        editor.reorder();
        editor.add();
    }
    found.sort_by_key(|candidate| candidate.doubt);
    let mut seen = AHashSet::new();
    found.retain(|candidate| seen.insert(candidate.edits.clone()));
    found
}

/// Proposes edits of one body.
struct Editor<'a, 'f> {
    plans: &'a Plans<'a>,
    clues: &'a Clues,
    body: &'a Body<'a>,
    /// The doubt that the fault is in this body.
    doubt: Doubt,
    is_transcribed: bool,
    found: &'f mut Vec<Candidate>,
}

impl<'a> Editor<'a, '_> {
    fn propose(&mut self, kind: FixKind, doubt: Doubt, words: String, edits: Vec<Edit>) -> &mut Candidate {
        let is_structure = !matches!(kind, FixKind::Rename | FixKind::Receiver | FixKind::Remove);
        let needs_mas = self.is_transcribed && is_structure && !words.starts_with("also ");
        let aside = if needs_mas { " (to say so, run `plancheck convert --to mas`)" } else { "" };
        let (place, words) = (format!("in {}, ", title(self.plans, self.body)), words + aside);
        let (span, doubt) = (edits[0].span, self.doubt + doubt);
        self.found.push_mut(Candidate { kind, place, words, span, edits, must_pass: false, doubt })
    }

    fn layout(&self) -> Layout<'a> {
        self.body.layout
    }

    /// The doubt that a step of this body is the wrong one.
    fn innocence(&self, step: &Item) -> Doubt {
        if self.clues.blamed.iter().any(|&span| self.body.holds(step, span)) { 0 } else { 2 }
    }

    /// The positions among `ranges` that are worth editing: those nearest to the blame, or else to the end.
    fn nearest(&self, ranges: impl ExactSizeIterator<Item = Range<usize>>) -> Vec<usize> {
        let mut positions = Vec::from_iter(0..ranges.len());
        let blamed = || self.clues.blamed.iter().filter(|span| span.file == self.layout().file);
        let marks = ranges.enumerate().filter(|(_, range)| blamed().any(|span| range.contains(&span.range().start)));
        let marks = Vec::from_iter(marks.map(|(at, _)| at));
        positions.sort_by_key(|&at| marks.iter().map(|mark| mark.abs_diff(at)).min().unwrap_or(usize::MAX - at));
        positions.truncate(MOST_PARTS);
        positions.sort_unstable();
        positions
    }

    /// Each step that is worth editing, as its block and its position there.
    fn places(&self) -> Vec<(&'a Braces<'a>, usize)> {
        let blocks = self.body.blocks().into_iter();
        let mut places = Vec::from_iter(blocks.flat_map(|it| (0..it.items.len()).map(move |at| (it, at))));
        // A block stands for its keyword here, so that the statement to blame decides and not all that is around it.
        let own_text = |item: &Item| if item.blocks.is_empty() { item.range.clone() } else { item.words[0].range() };
        places.sort_by_key(|(block, at)| block.items[*at].range.start);
        let nearest = self.nearest(places.iter().map(|(block, at)| own_text(&block.items[*at])));
        let around = Vec::from_iter(nearest.iter().map(|&it| places[it].0.items[places[it].1].range.start));
        places.retain(|(block, at)| around.iter().any(|start| block.items[*at].range.contains(start)));
        places
    }

    fn steps(&self) -> Vec<&'a Item<'a>> {
        self.places().into_iter().map(|(block, at)| &block.items[at]).collect()
    }

    /// The regions of a `par` or an `alt`, or a statement for each name of a list.
    fn parts(&self, step: &Item) -> Vec<String> {
        if ["if", "each", "some"].contains(&step.keyword()) {
            return Vec::new();
        }
        if !step.blocks.is_empty() {
            return step.blocks.iter().map(|region| self.layout().piece(&region.inside)).collect();
        }
        let text = |words: &&[Word]| &self.layout().text[words[0].start..words[words.len() - 1].range().end];
        let joint = if step.keyword() == "wait" { "from" } else { "to" };
        let (names, parties) = (step.list(step.keyword()), Vec::from_iter(step.parts(joint).iter().map(text)));
        let with = |parties: &[&str]| match parties {
            [] => String::new(),
            _ => format!(" {joint} {}", parties.join(", ")),
        };
        match names[..] {
            [name] if parties.len() > 1 => {
                parties.chunks(1).map(|it| format!("send {}{}", name.text, with(it))).collect()
            }
            _ => names.iter().map(|name| format!("{} {}{}", step.keyword(), name.text, with(&parties))).collect(),
        }
    }

    /// How this body could call one instance of `agent`, if that is a numbered type. A trial shows which is right.
    fn instance_names(&self, agent: Name) -> Vec<String> {
        let agents = &self.plans.design.agents;
        if !self.plans.is_numbered(agent) {
            return Vec::new();
        }
        let bound = self.body.steps().filter(|it| ["each", "some"].contains(&it.keyword())).map(|it| it.words[1].text);
        let variables = agents.iter().filter(|it| it.name.name == self.body.agent).flat_map(|it| &it.variables);
        let variables = variables.filter(|it| !it.is_set && matches!(it.domain, Domain::Agent(of) if of.name == agent));
        let variables = variables.map(|it| self.plans.written(it.name.name));
        bound.chain(["sender"]).map(str::to_owned).chain(variables).collect()
    }

    fn quote(&self, step: &Item) -> String {
        quote(&self.layout().text[step.range.clone()])
    }
}

fn title(plans: &Plans, body: &Body) -> String {
    let agent = &plans.design.names[body.agent];
    match plans.names(body, body.item, "plan").next() {
        Some(plan) => format!("{agent}'s plan `{}`", &plans.design.names[plan]),
        None => format!("{agent}'s `start` block"),
    }
}

/// Code on one line, in backticks.
fn quote(code: &str) -> String {
    let line = Vec::from_iter(code.split_whitespace()).join(" ");
    match line.char_indices().nth(MOST_QUOTED) {
        Some((cut, _)) => format!("`{} ...`", line[..cut].trim_end()),
        None => format!("`{line}`"),
    }
}

/// The statement by which `agent` makes `output` occur, if it can.
fn statement_for(plans: &Plans, output: Output, agent: Name) -> Option<String> {
    let event = plans.written(output.event);
    output.by.is_none_or(|by| by == agent).then(|| match output.form {
        Form::Action => format!("act {event}"),
        Form::Goal => format!("post {event}"),
        Form::Delivery(to) if to == agent => format!("post {event}"),
        Form::Message(to) | Form::Delivery(to) => format!("send {event} to {}", plans.written(to)),
    })
}
