//! Why a token comes that the reference does not allow.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use super::order::Predecessors;
use super::replay::{Replay, Step};
use super::words::Words;
use super::{absence, cause};
use crate::conformance::index::{BodyId, SiteId, Verb};
use crate::conformance::reference::TokenKind;
use crate::conformance::search::Ending;
use crate::engine::Label;
use crate::model::{Block, Entry, Reference, Shape, leaves};
use crate::monitor::Pattern;
use crate::outcome::{Cause, CauseKind, FaultKind};
use crate::source::{Diagnostic, Name, Span};

/// So many expected tokens are explained for one fault.
const MOST_EXPLAINED: usize = 2;

pub(super) fn causes(replay: &Replay, kind: FaultKind) -> Vec<Cause> {
    let words = Words::new(replay.lowered.graph);
    let Some((offence, earlier)) = replay.steps.split_last() else { return Vec::new() };
    let Some(site) = offence.site() else { return vec![ignored(words, offence.label)] };
    let rivals = alternatives(&words.graph.wiring.tokens.pattern, offence.label);
    // In a loop, an earlier step may belong to a round that is over.
    let rounds_back = if occurrences(words, offence.label) > 1 { earlier.len().saturating_sub(1) } else { 0 };
    let rival =
        earlier[rounds_back..].iter().find_map(|step| Some((step, rivals.iter().find(|it| it.0 == step.label)?.1)));
    let before = earlier.iter().rev().find(|step| step.label == offence.label);
    let is_used_up = before.is_some() && kind == FaultKind::TooLong || occurrences(words, offence.label) == 1;
    let predecessors = Predecessors::of(&words.graph.wiring.tokens.pattern, offence.label, before.is_some());
    let expected = replay.outlook().allowed().map(|it| it.label);
    let (skipped, beside): (Vec<_>, Vec<_>) = expected.partition(|&label| predecessors.closeness(label).is_some());
    let absences = |labels: &[Label]| {
        labels.iter().take(MOST_EXPLAINED).flat_map(|&label| absence::causes(replay, label)).collect()
    };
    if let Some((step, choice)) = rival.filter(|_| before.is_none()) {
        vec![both(words, step, site, offence.label, choice)]
    } else if let Some(before) = before.filter(|_| is_used_up) {
        vec![again(words, before, site)]
    } else if kind == FaultKind::WrongOrder {
        let is_due = |&label: &Label| {
            replay.lowered.lookahead.is_pending(label, &replay.last) || words.graph.environment.gives(label)
        };
        let due = skipped.iter().copied().filter(is_due);
        let due = due.min_by_key(|label| (Reverse(predecessors.closeness(*label)), !replay.is_possible(*label)));
        match (due, before) {
            (Some(due), _) => vec![too_early(replay, offence.label, site, due)],
            _ if !skipped.is_empty() => absences(&skipped),
            (None, Some(before)) => vec![again(words, before, site)],
            (None, None) => Vec::from_iter(too_late(words, earlier, offence.label, site)),
        }
    } else if kind == FaultKind::Missing {
        absences(&[skipped, beside].concat())
    } else {
        let message = format!("{} {} after the conversation is complete", words.owner(site), words.doing(site));
        vec![cause(CauseKind::Again, Diagnostic::new(message).at(words.span(site), ""))]
    }
}

/// How often the reference can have a token, counting a loop as two.
fn occurrences(words: Words, label: Label) -> usize {
    let pattern = &words.graph.wiring.tokens.pattern;
    let times = |part: &Pattern| part.labels().filter(|&other| other == label).count();
    times(pattern) + pattern.walk().filter(|part| matches!(part, Pattern::Loop(_))).map(times).sum::<usize>()
}

fn ignored(words: Words, label: Label) -> Cause {
    let (index, token) = (words.index, &words.graph.wiring.tokens[label]);
    let agent = if let TokenKind::Percept { to, .. } = token.kind { Some(to) } else { None };
    let unserved = index
        .inboxes
        .iter()
        .filter(|it| agent.is_none_or(|agent| it.agent == agent) && index.makers(it.name).is_empty());
    let unserved: Vec<_> = unserved.filter(|it| words.graph.wiring.library.mentions(it.name).is_empty()).collect();
    let near = words.misspelling(token.name, unserved.iter().map(|it| it.name));
    if let Some(inbox) = unserved.iter().find(|it| Some(it.name) == near).and_then(|it| index.inbox(it.agent, it.name))
    {
        let message = format!(
            "{} looks like a misspelling of the percept {}",
            words.name(index.inboxes[inbox].name),
            words.token(label)
        );
        return cause(
            CauseKind::Misspelling,
            Diagnostic::new(message).at(words.inbox_span(inbox), "").at(token.span, "this comes"),
        );
    }
    let who = agent.map_or("no agent in this step has a".to_owned(), |agent| format!("{} has no", words.agent(agent)));
    let message = format!("{who} plan or `wait` that takes {}", words.token(label));
    cause(CauseKind::IgnoredPercept, Diagnostic::new(message).at(token.span, "this percept is ignored"))
}

/// The tokens that some choice makes alternatives to `label`, each with the choice if the user wrote it.
fn alternatives(pattern: &Pattern, label: Label) -> Vec<(Label, Option<Span>)> {
    let mut rivals = Vec::new();
    for part in pattern.walk() {
        let Pattern::Alt(regions, span) = part else { continue };
        let (with, without): (Vec<_>, Vec<_>) =
            regions.iter().partition(|region| region.labels().any(|it| it == label));
        if !with.is_empty() {
            let beside: ahash::AHashSet<Label> = with.iter().flat_map(|region| region.labels()).collect();
            rivals.extend(
                without.iter().flat_map(|it| it.labels()).filter(|it| !beside.contains(it)).map(|it| (it, *span)),
            );
        }
    }
    rivals
}

fn both(words: Words, rival: &Step, site: SiteId, label: Label, choice: Option<Span>) -> Cause {
    let (first, second) = (words.token(rival.label), words.token(label));
    let message = format!("both {first} and {second} can come, but the {} allows only one of them", words.reference());
    let mut diagnostic = Diagnostic::new(message);
    diagnostic = match parting(words, rival.label, label) {
        Some(parting) => parting
            .point(words, diagnostic, [&first, &second])
            .help(parting.advice(words, "make them the regions of an `alt`")),
        None => diagnostic.at(words.span(site), format!("this can come after {first}")),
    };
    cause(
        CauseKind::BothAlternatives,
        choice.into_iter().fold(diagnostic, |it, choice| it.at(choice, format!("the {}'s choice", words.reference()))),
    )
}

fn again(words: Words, before: &Step, site: SiteId) -> Cause {
    let mut diagnostic = Diagnostic::new(format!(
        "{} comes more often than the {} allows",
        words.token(before.label),
        words.reference()
    ));
    diagnostic = match (before.site().filter(|&first| first != site), words.index.sites[site].in_loop) {
        (Some(first), _) => {
            diagnostic.at(words.span(site), "it comes again here").at(words.span(first), "after it came here")
        }
        (None, Some(in_loop)) => diagnostic.at(words.span(site), "this runs again").at(in_loop, "in this loop"),
        (None, None) => diagnostic.at(words.span(site), format!("{} runs more than once", words.owner(site))),
    };
    let help = format!("if that is meant, put the steps in a `loop`, or mark the {} `repeats`", words.reference());
    cause(CauseKind::Again, diagnostic.help((!words.graph.is_repeated).then_some(help)))
}

fn too_early(replay: &Replay, label: Label, site: SiteId, due: Label) -> Cause {
    let words = Words::new(replay.lowered.graph);
    let (early, late) = (words.token(label), words.token(due));
    if words.graph.environment.gives(due) {
        let message = format!("{} {} without waiting for {late}", words.owner(site), words.doing(site));
        let help = format!("wait for {late} first, or do this in a plan on it");
        return cause(CauseKind::EitherOrder, Diagnostic::new(message).at(words.span(site), "").help(help));
    }
    let (kind, message) = match replay.is_possible(due) {
        true => (
            CauseKind::EitherOrder,
            format!("{late} and {early} may come in either order, but the {} has {late} first", words.reference()),
        ),
        false => (
            CauseKind::Reversed,
            format!("{early} comes before {late}, but the {} has {late} first", words.reference()),
        ),
    };
    cause(kind, overtaking(words, message, label, site, due))
}

/// The reference lets `label` be left out, and an earlier step has gone past its place.
fn too_late(words: Words, earlier: &[Step], label: Label, site: SiteId) -> Option<Cause> {
    let pattern = &words.graph.wiring.tokens.pattern;
    let step = earlier.iter().find(|step| Predecessors::of(pattern, step.label, false).closeness(label).is_some())?;
    let (early, late) = (words.token(step.label), words.token(label));
    let message = format!("{early} comes before {late}, but the {} has {late} first", words.reference());
    let diagnostic = match step.site() {
        Some(early_site) => overtaking(words, message, step.label, early_site, label),
        None => Diagnostic::new(message).at(words.span(site), ""),
    };
    Some(cause(CauseKind::Reversed, diagnostic))
}

/// Shows what lets `label`, which `site` makes, come before `due`.
fn overtaking(words: Words, message: String, label: Label, site: SiteId, due: Label) -> Diagnostic {
    let (early, late) = (words.token(label), words.token(due));
    match parting(words, due, label) {
        Some(parting) => {
            let advice = parting.advice(words, &format!("let the way to {early} begin only once {late} has come"));
            parting.point(words, Diagnostic::new(message), [&late, &early]).help(advice)
        }
        None => Diagnostic::new(message).at(words.span(site), format!("nothing makes this wait for {late}")),
    }
}

/// Where the ways to two tokens part: two statements of one plan that both run.
struct Parting {
    body: BodyId,
    sites: [SiteId; 2],
}

fn parting(words: Words, one: Label, other: Label) -> Option<Parting> {
    let leading = [one, other].map(|label| words.graph.leading_to([label]));
    let makes = |site: SiteId| {
        words.graph.wiring.ways(site).iter().any(|way| way.label == Some(one) || way.label == Some(other))
    };
    let bodies = leading[0].ones().map(|site| words.index.sites[site].body);
    let mut bodies: Vec<BodyId> = bodies.collect();
    bodies.dedup();
    let partings = bodies
        .into_iter()
        .filter_map(|body| Some(Parting { body, sites: part_in(&words.index.bodies[body].steps, &leading)? }));
    partings.min_by_key(|it| it.sites.iter().filter(|&&site| !makes(site)).count())
}

/// Two statements, not in different regions of an `alt`, that lead to one token each.
fn part_in(block: &Block<SiteId>, leading: &[FixedBitSet; 2]) -> Option<[SiteId; 2]> {
    let find = |steps: &[crate::model::Step<SiteId>], which: usize| {
        let sites = || leaves(steps).map(|(&site, _)| site).filter(|&site| leading[which][site]);
        sites().find(|&site| !leading[1 - which][site]).or(sites().next())
    };
    let apart = |parts: Vec<&[crate::model::Step<SiteId>]>| {
        let [ones, others] = [0, 1]
            .map(|which| Vec::from_iter(parts.iter().enumerate().filter_map(|(at, it)| Some((at, find(it, which)?)))));
        ones.iter().find_map(|one| others.iter().find(|other| other.0 != one.0).map(|other| [one.1, other.1]))
    };
    let inside = block.iter().find_map(|step| {
        let regions = step.shape.regions();
        let across = || {
            matches!(step.shape, Shape::Par(_)).then(|| apart(regions.iter().map(Vec::as_slice).collect())).flatten()
        };
        regions.iter().find_map(|region| part_in(region, leading)).or_else(across)
    });
    inside.or_else(|| apart(block.chunks(1).collect()))
}

impl Parting {
    fn point(&self, words: Words, diagnostic: Diagnostic, tokens: [&str; 2]) -> Diagnostic {
        let mut diagnostic = diagnostic;
        for (site, token) in self.sites.into_iter().zip(tokens) {
            let is_itself = words.name(words.index.sites[site].name) == token;
            let text =
                if is_itself { words.doing(site) } else { format!("{}, which leads to {token}", words.doing(site)) };
            diagnostic = diagnostic.at(words.span(site), text);
        }
        diagnostic.at(words.index.bodies[self.body].span, "this plan does both")
    }

    fn advice(&self, words: Words, edit: &str) -> String {
        let plan = words.body(self.body);
        if words.index.bodies[self.body].plan.is_some_and(|plan| plan.unordered) {
            format!(
                "this file records no order or choice inside a plan; run `plancheck convert --to mas`, and in {plan}, {edit}"
            )
        } else {
            format!("in {plan}, {edit}")
        }
    }
}

/// Says so if another reference has the offending token, or an outcome that this one lacks.
pub(super) fn other_reference(replay: &Replay, ending: Ending) -> Option<Cause> {
    let words = Words::new(replay.lowered.graph);
    let (wiring, last) = (&words.graph.wiring, replay.steps.last()?);
    let mentions = |name: Name| wiring.library.mentions(name).iter().map(|&(reference, _)| reference);
    let takes = |one: &Reference, other: &Reference| {
        leaves(&one.body).any(|(it, _)| matches!(it, Entry::Ref(to) if to.name == other.name.name))
    };
    let this = wiring.reference;
    let is_apart = |other: &&Reference| {
        other.name != this.name && other.kind == this.kind && !takes(this, other) && !takes(other, this)
    };
    let last_name = wiring.tokens[last.label].name;
    let (other, name) = match ending {
        Ending::Deviates(..) => (mentions(last_name).find(is_apart)?, last_name),
        _ => {
            let outputs = words
                .graph
                .sites()
                .map(|site| &words.index.sites[site])
                .filter(|it| matches!(it.verb, Verb::Send(_) | Verb::Act));
            let follows_last =
                |other: &&Reference| is_apart(other) && mentions(last_name).any(|it| it.name == other.name);
            outputs
                .filter(|it| !wiring.tokens.names(it.name))
                .find_map(|it| Some((mentions(it.name).find(follows_last)?, it.name)))?
        }
    };
    let (other_name, name) = (words.name(other.name.name), words.name(name));
    let message = match ending {
        Ending::Deviates(..) => format!("{other_name} has {name} too, and every use of it counts in this check"),
        _ => format!("{other_name} has another outcome of {}, with {name}", words.name(last_name)),
    };
    let help = "if the two describe one conversation, join them with `alt` or `ref`".to_owned();
    Some(cause(CauseKind::OtherReference, Diagnostic::new(message).at(other.name.span, "").help(help)))
}
