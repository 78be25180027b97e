//! The conversations of one check: its reference, or each of those that run side by side.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::{Environment, Wiring, entries};
use crate::conformance::index::{InboxId, SiteId};
use crate::conformance::reference::TokenKind;
use crate::engine::Label;
use crate::model::{ReferenceKind, Repetition};
use crate::monitor::{Monitor, Pattern};
use crate::source::Diagnostic;

pub(super) struct Conversation<'a> {
    /// One round of it.
    pattern: &'a Pattern,
    pub round: Monitor,
    repetition: Option<Repetition>,
    /// The tokens that it can begin with, in order.
    pub first: Vec<Label>,
}

/// The ways in which a run can open.
pub(super) struct Openings {
    pub entry_sets: Vec<Vec<InboxId>>,
    pub is_bare: bool,
    /// Those of each conversation.
    pub entries: Vec<Vec<InboxId>>,
}

impl<'a> Conversation<'a> {
    pub fn all(wiring: &'a Wiring) -> Result<Vec<Self>, Diagnostic> {
        let whole = &wiring.tokens.pattern;
        if wiring.reference.kind != ReferenceKind::Together {
            return Ok(vec![Self::new(whole, wiring.reference.repetition)]);
        }
        ensure_one_token_for_each_statement(wiring)?;
        let parts = whole.parts()[0].parts().iter().zip(&wiring.conversations);
        Ok(parts
            .map(|(part, &name)| Self::new(part, wiring.library.named(name).and_then(|it| it.repetition)))
            .collect())
    }

    fn new(pattern: &'a Pattern, repetition: Option<Repetition>) -> Self {
        let round = Monitor::new(pattern);
        let first = round.outlook(&round.initial()).allowed().map(|it| it.label).collect();
        Self { pattern, round, repetition, first }
    }

    /// Whether it can begin with no entry: from outside, or by a `start` block or another conversation's outside token.
    pub fn opens_bare(&self, wiring: &Wiring, environment: &Environment, starts: &[usize]) -> bool {
        let own = BTreeSet::from_iter(self.pattern.labels());
        let of_others = environment.gifts.iter().filter(|(label, _)| !own.contains(label)).map(|&(_, inbox)| inbox);
        let running = wiring.downstream(starts.iter().copied().chain(wiring.plans_on(of_others)));
        self.first.iter().any(|&label| {
            environment.gives(label)
                || wiring.makers_among(label, |site| running[wiring.index.sites[site].body]).next().is_some()
        })
    }

    /// `recurs` says whether a statement can be reached again and again.
    pub fn is_repeated(&self, wiring: &Wiring, environment: &Environment, recurs: impl Fn(SiteId) -> bool) -> bool {
        let comes_again = |&label: &Label| {
            let mut waits = environment.inboxes(label).flat_map(|it| wiring.index.inboxes[it].waits.iter().copied());
            (wiring.makers_among(label, &recurs).next().is_some() || waits.any(&recurs)) && !self.is_retry(label)
        };
        self.repetition.map_or_else(|| self.first.iter().any(comes_again), |it| it == Repetition::Repeats)
    }

    /// Whether one round can begin with `label` and have it again, after a sequence that it does not accept.
    fn is_retry(&self, label: Label) -> bool {
        let Self { pattern, round, .. } = self;
        let in_loop = |part: &Pattern| matches!(part, Pattern::Loop(_)) && part.labels().any(|other| other == label);
        if pattern.labels().filter(|&other| other == label).count() < 2 && !pattern.walk().any(in_loop) {
            return false;
        }
        if round.has_again_only_when_complete(label) {
            return false;
        }
        let mut open = vec![round.outlook(&round.initial()).after(label)];
        let mut seen = ahash::AHashSet::new();
        while let Some(positions) = open.pop() {
            let outlook = round.outlook(&positions);
            if !outlook.accepts && !outlook.taking(label).is_empty() {
                return true;
            }
            open.extend(outlook.allowed().map(|it| outlook.after(it.label)).filter(|next| seen.insert(next.clone())));
        }
        false
    }

    /// It may say yes although no complete round allows an outside token.
    pub fn may_go_on_from_outside(&self, environment: &Environment, is_repeated: bool) -> bool {
        let has_one_length = !is_repeated && self.pattern.spread() == Some(0) && !self.pattern.has_stop();
        !has_one_length && self.pattern.labels().any(|label| environment.gives(label))
    }

    pub fn accepts_silence(&self) -> bool {
        self.round.accepts(&self.round.initial())
    }

    pub fn has(&self, label: Label) -> bool {
        self.pattern.labels().any(|own| own == label)
    }

    /// Its region of a `par`, in which a `stop` ends nothing but this conversation.
    pub fn region(&self, is_repeated: bool, is_optional: bool) -> Pattern {
        let (round, has_stop) = (self.pattern.clone(), self.pattern.has_stop());
        let round = if has_stop { Pattern::Round(Box::new(round)) } else { round };
        let region = if is_repeated { Pattern::Loop(Box::new(round)) } else { round };
        // A stop before the first token has no thread to end yet.
        let stops_at_once = has_stop && self.accepts_silence();
        if is_optional || stops_at_once { Pattern::Alt(vec![region, Pattern::EMPTY], None) } else { region }
    }
}

/// Each conversation opens in any of its own ways. `are_bare` says which can do so with no entry, and `always` holds the
/// bodies that the `start` blocks and the outside tokens lead to.
pub(super) fn openings(
    wiring: &Wiring,
    all: &[Conversation],
    are_bare: &[bool],
    always: &FixedBitSet,
) -> Result<Openings, Diagnostic> {
    let find = |running: &FixedBitSet| {
        Vec::from_iter(all.iter().zip(are_bare).map(|(it, &is_bare)| entries::find(wiring, it, running, is_bare)))
    };
    let mut found = find(always);
    // No entry may move down past what the plans of another conversation wait for or read, and each that stays further
    // up brings more such plans in.
    let mut running = always.clone();
    while all.len() > 1 && wiring.plans_on(found.concat()).any(|plan| !running[plan]) {
        wiring.extend_downstream(&mut running, wiring.plans_on(found.concat()));
        found = find(&running);
    }
    let mut ways = vec![Vec::new()];
    for ((it, entries), &is_bare) in all.iter().zip(&found).zip(are_bare) {
        let mut own = entries::maximal_sets(wiring, it, entries)?;
        own.extend((is_bare || own.is_empty()).then(Vec::new));
        if all.len() > 1 && ways.len() * own.len() > entries::MOST_ENTRY_SETS {
            return Err(entries::too_many_openings(wiring));
        }
        let joined = |one: &Vec<_>, other| Vec::from_iter(BTreeSet::from_iter(one.iter().chain(other).copied()));
        ways = ways.iter().flat_map(|one| own.iter().map(move |other| joined(one, other))).collect();
    }
    let is_bare = are_bare.contains(&true) && ways.iter().any(Vec::is_empty);
    let mut seen = ahash::AHashSet::new();
    ways.retain(|entries| !entries.is_empty() && seen.insert(entries.clone()));
    Ok(Openings { entry_sets: ways, is_bare, entries: found })
}

/// A scenario and a protocol with one name would both claim each statement that has it.
fn ensure_one_token_for_each_statement(wiring: &Wiring) -> Result<(), Diagnostic> {
    let tokens = &wiring.tokens;
    let mut arrows = tokens.all.iter().filter(|token| token.kind != TokenKind::Step);
    let Some((arrow, step)) = arrows.find_map(|it| Some((it, tokens.label(it.name, TokenKind::Step)?))) else {
        return Ok(());
    };
    let name = wiring.index.spelling(arrow.name);
    Err(Diagnostic::new(format!("a protocol and a scenario both name `{name}`, so they cannot run side by side"))
        .at(arrow.span, "")
        .at(tokens[step].span, "")
        .help("if they describe one conversation, leave one of them out of `--together`".to_owned()))
}
