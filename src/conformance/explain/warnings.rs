//! What looks wrong in a check but is no fault.

use std::collections::{BTreeMap, BTreeSet};

use super::words::{Words, list};
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{AgentId, SiteId, Verb};
use crate::conformance::reference::TokenKind;
use crate::engine::Label;
use crate::model::Entry;
use crate::outcome::{Cause, CauseKind, Coverage, CoverageUnit, Outcome, Verdict, Warning, WarningKind};
use crate::source::{Diagnostic, without_numbers};

/// Each is looked for in all plans.
const MOST_UNSENT: usize = 50;
/// So many checks would each go over the same plans for misspellings, so the whole design is first looked at once.
const MENTIONS_OF_A_SHARED_TOKEN: usize = 64;

/// What only the search can tell.
pub(in crate::conformance) struct Observed {
    /// The optional percepts without which the design may not go on.
    pub needed_percepts: Vec<Label>,
    /// Whether some execution reaches a state from which it can only go round for ever.
    pub can_be_trapped: bool,
}

/// `outcome` has its faults and its coverage.
pub(in crate::conformance) fn warnings(graph: &PlanGraph, outcome: &Outcome, observed: &Observed) -> Vec<Warning> {
    let words = Words::new(graph);
    let needs = |&label: &Label| {
        let message = format!("the design may go on only if {} comes, but it may not", words.token(label));
        Diagnostic::new(message).at(graph.wiring.tokens[label].span, "")
    };
    let trapped = || {
        Diagnostic::new("the design can reach a state from which it can only go round for ever").at(outcome.span, "")
    };
    let found = [
        (WarningKind::Uncovered, Vec::from_iter(outcome.coverage.as_ref().and_then(uncovered))),
        (WarningKind::Misspelling, misspellings(words)),
        (WarningKind::UnnamedMessage, unnamed_messages(words)),
        (WarningKind::UntakenMessage, untaken_messages(words)),
        (WarningKind::OutsidePlanGraph, outside_the_plan_graph(words)),
        (WarningKind::OptionalPercept, observed.needed_percepts.iter().map(needs).collect()),
        (WarningKind::Endless, Vec::from_iter(observed.can_be_trapped.then(trapped))),
    ];
    let causes: BTreeSet<&str> =
        outcome.faults.iter().flat_map(|it| &it.causes).map(|it| it.diagnostic.message.as_str()).collect();
    let all = found
        .into_iter()
        .flat_map(|(kind, found)| found.into_iter().map(move |diagnostic| Warning { kind, diagnostic }));
    let all = (outcome.verdict() != Verdict::Pass).then(|| unsent_messages(words)).into_iter().flatten().chain(all);
    // Instances share their text, so what is said of the first of them at a place stands for all.
    let mut said = BTreeSet::new();
    let is_new = |it: &Warning| said.insert((it.kind, it.diagnostic.span(), without_numbers(&it.diagnostic.message)));
    all.filter(is_new).filter(|warning| !causes.contains(warning.diagnostic.message.as_str())).collect()
}

/// A run ends at its first fault, which would hide a later message that is misspelt or goes between other agents.
fn unsent_messages(words: Words) -> Vec<Warning> {
    let wiring = &words.graph.wiring;
    let messages = wiring.tokens.labelled().filter(|(_, token)| matches!(token.kind, TokenKind::Message { .. }));
    let unsent = messages.filter(|&(label, _)| wiring.makers(label).next().is_none()).take(MOST_UNSENT);
    let warn = |Cause { kind, diagnostic }| match kind {
        CauseKind::Misspelling => Some(Warning { kind: WarningKind::Misspelling, diagnostic }),
        CauseKind::WrongParty => Some(Warning { kind: WarningKind::WrongParty, diagnostic }),
        _ => None,
    };
    unsent.filter_map(|(label, token)| warn(super::absence::never_made(words, label, token.span))).collect()
}

fn uncovered(coverage: &Coverage) -> Option<Diagnostic> {
    let first = coverage.uncovered.first()?;
    let unit = if coverage.unit == CoverageUnit::Flows { "flows" } else { "regions" };
    let message = format!("no run takes {} of the {} {unit}", coverage.uncovered.len(), coverage.total);
    Some(Diagnostic::new(message).at(first.span, "one way through this choice is never taken"))
}

fn misspellings(words: Words) -> Vec<Diagnostic> {
    let (index, graph, wiring) = (words.index, words.graph, &words.graph.wiring);
    let with_verb =
        |verb| graph.sites().map(|site| (site, &index.sites[site])).filter(move |(_, site)| site.verb == verb);
    let waited = with_verb(Verb::Wait).filter_map(|(_, site)| index.inbox(site.agent, site.name));
    let is_unserved = |name| {
        index.makers(name).is_empty()
            && !index.declared_percepts.contains(&name)
            && wiring.library.mentions(name).is_empty()
    };
    let unanswered: Vec<_> =
        with_verb(Verb::Achieve).filter(|(_, site)| index.inbox(site.agent, site.name).is_none()).collect();
    let is_misspelt = |inbox: usize| is_unserved(index.inboxes[inbox].name) && words.misspelt_inbox(inbox).is_some();
    if unanswered.is_empty()
        && wiring.tokens.all.iter().any(|token| wiring.library.mentions(token.name).len() > MENTIONS_OF_A_SHARED_TOKEN)
        && !wiring.library.has_misspelt_inbox.get_or_init(|| (0..index.inboxes.len()).any(is_misspelt))
    {
        return Vec::new();
    }
    let makers = wiring.tokens.labelled().flat_map(|(label, _)| wiring.makers(label));
    let triggers =
        Vec::from_iter(wiring.upstream(makers, |_| true, |_| true).ones().flat_map(|site| wiring.triggers(site)));
    let inboxes: BTreeSet<_> =
        triggers.into_iter().chain(waited).filter(|&inbox| is_unserved(index.inboxes[inbox].name)).collect();
    let mut found: Vec<Diagnostic> = inboxes.iter().filter_map(|&inbox| words.misspelt_inbox(inbox)).collect();

    let idle = index
        .inboxes
        .iter()
        .enumerate()
        .filter(|(id, it)| !unanswered.is_empty() && is_unserved(it.name) && !inboxes.contains(id));
    let idle: Vec<_> = idle.map(|(_, inbox)| inbox).collect();
    for (id, site) in unanswered {
        let near = words.misspelling(site.name, idle.iter().filter(|it| it.agent == site.agent).map(|it| it.name));
        found.extend(near.and_then(|near| index.inbox(site.agent, near)).map(|inbox| {
            Diagnostic::new(format!(
                "{} looks like a misspelling of {}",
                words.name(site.name),
                words.name(index.inboxes[inbox].name)
            ))
            .at(words.span(id), "no plan takes this")
            .at(words.inbox_span(inbox), "and nothing delivers this")
        }));
    }
    found
}

fn unnamed_messages(words: Words) -> Vec<Diagnostic> {
    let (index, wiring) = (words.index, &words.graph.wiring);
    let participants: BTreeSet<AgentId> = wiring.tokens.all.iter().flat_map(|token| token.kind.agents()).collect();
    let mut between = BTreeMap::<(AgentId, AgentId), Vec<SiteId>>::new();
    for id in words.graph.sites().filter(|&site| participants.contains(&index.sites[site].agent)) {
        let site = &index.sites[id];
        if !wiring.library.mentions(site.name).iter().any(|(_, entry)| matches!(entry, Entry::Arrow { .. })) {
            let receivers = wiring.ways(id).into_iter().filter_map(|way| way.to);
            receivers
                .filter(|to| *to != site.agent && participants.contains(to))
                .for_each(|to| between.entry((site.agent, to)).or_default().push(id));
        }
    }
    let describe = |((from, to), sites): ((AgentId, AgentId), Vec<SiteId>)| {
        let names =
            BTreeSet::from_iter(sites.iter().map(|&site| index.sites[site].name)).into_iter().map(|it| words.name(it));
        let message = format!(
            "{} sends {} to {}, which no protocol names",
            words.agent(from),
            list(names, "and"),
            words.agent(to)
        );
        Diagnostic::new(message).at(words.span(sites[0]), "")
    };
    between.into_iter().map(describe).collect()
}

fn untaken_messages(words: Words) -> Vec<Diagnostic> {
    let mut untaken = BTreeMap::<AgentId, Vec<Label>>::new();
    for (label, token) in words.graph.wiring.tokens.labelled() {
        if let TokenKind::Message { to, .. } = token.kind
            && words.index.inbox(to, token.name).is_none()
        {
            untaken.entry(to).or_default().push(label);
        }
    }
    let describe = |(to, labels): (AgentId, Vec<Label>)| {
        let names = list(labels.iter().map(|&label| words.token(label)), "or");
        Diagnostic::new(format!("{} has no plan or `wait` that takes {names}", words.agent(to)))
            .at(words.graph.wiring.tokens[labels[0]].span, "")
    };
    untaken.into_iter().map(describe).collect()
}

fn outside_the_plan_graph(words: Words) -> Vec<Diagnostic> {
    let wiring = &words.graph.wiring;
    let is_only_here = |name| {
        wiring.library.mentions(name).iter().all(|(reference, _)| wiring.conversations.contains(&reference.name.name))
    };
    let labels = wiring.tokens.labelled().filter(|(_, token)| is_only_here(token.name));
    let describe = |site| {
        let message =
            format!("{} {}, but nothing in this conversation starts it", words.owner(site), words.doing(site));
        Diagnostic::new(message).at(words.span(site), "no run of this check reaches this")
    };
    labels.flat_map(|(label, _)| wiring.makers(label)).filter(|&site| !words.graph.has(site)).map(describe).collect()
}
