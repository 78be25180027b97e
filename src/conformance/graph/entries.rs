//! The triggers that open a run.

use std::collections::{BTreeMap, BTreeSet};

use ahash::AHashMap;
use fixedbitset::FixedBitSet;
use petgraph::algo::dominators;
use petgraph::graphmap::DiGraphMap;

use super::Wiring;
use crate::conformance::index::{BodyId, InboxId, Index, Verb};
use crate::engine::Label;
use crate::monitor::Monitor;
use crate::source::{Diagnostic, nearest};

const MOST_ENTRY_SETS: usize = 100_000;

/// The entries that `--from` names.
pub(super) fn named(index: &Index, events: &[String]) -> Result<Vec<InboxId>, Diagnostic> {
    let names = &index.design.names;
    let has_plans = |inbox: &InboxId| !index.inboxes[*inbox].plans.is_empty();
    let mut entries = BTreeSet::new();
    for event in events {
        let of_all = names.get(event).iter().flat_map(|&name| index.takers(name)).copied().filter(has_plans).collect();
        let of_one = event.match_indices('.').filter_map(|(dot, _)| {
            index.inbox(index.agent(names.get(&event[..dot])?)?, names.get(&event[dot + 1..])?).filter(has_plans)
        });
        let found = [of_all, Vec::from_iter(of_one)].concat();
        if found.is_empty() {
            let triggers = (0..index.inboxes.len()).filter(has_plans).map(|inbox| &names[index.inboxes[inbox].name]);
            let help = nearest(event, triggers.map(|name| (name, name))).map(|name| format!("did you mean `{name}`?"));
            return Err(Diagnostic::new(format!("`--from` names `{event}`, which triggers no plan")).help(help));
        }
        entries.extend(found);
    }
    Ok(entries.into_iter().collect())
}

/// The entries of a check. `always` holds the bodies that the `start` blocks and the outside tokens lead to.
pub(super) fn find(wiring: &Wiring, first: &[Label], always: &FixedBitSet, opens_bare: bool) -> Vec<InboxId> {
    let makers = || first.iter().flat_map(|&label| wiring.makers(label));
    let unnamed_triggers = |sites: &mut dyn Iterator<Item = usize>| -> BTreeSet<InboxId> {
        sites.flat_map(|site| wiring.triggers(site)).filter(|&inbox| !wiring.names(inbox)).collect()
    };
    let upstream = unnamed_triggers(&mut wiring.upstream(makers(), |_| true, |_| true).ones());
    let roots = upstream.into_iter().filter(|&inbox| wiring.deliverers(inbox).next().is_none());
    let entries: BTreeSet<InboxId> = roots.map(|root| move_down(wiring, root, always)).collect();
    Vec::from_iter(if entries.is_empty() && !opens_bare { unnamed_triggers(&mut makers()) } else { entries })
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Trigger(InboxId),
    Plan(BodyId),
    /// Stands after every plan that makes a token.
    Tokens,
}

/// The last unnamed trigger on every path from `root` to a token, or to a delivery that the rest may wait for.
fn move_down(wiring: &Wiring, root: InboxId, always: &FixedBitSet) -> InboxId {
    let index = wiring.index;
    let mut graph = DiGraphMap::<Node, (), ahash::RandomState>::default();
    let mut open = vec![root];
    while let Some(trigger) = open.pop() {
        for plan in wiring.plans_on([trigger]) {
            let is_new = !graph.contains_node(Node::Plan(plan));
            graph.add_edge(Node::Trigger(trigger), Node::Plan(plan), ());
            for next in wiring.outbox(plan).filter(|_| is_new) {
                open.extend((!graph.contains_node(Node::Trigger(next))).then_some(next));
                graph.add_edge(Node::Plan(plan), Node::Trigger(next), ());
            }
            if is_new && index.bodies[plan].sites.clone().any(|site| wiring.makes_token(site)) {
                graph.add_edge(Node::Plan(plan), Node::Tokens, ());
            }
        }
    }
    let tree = dominators::simple_fast(&graph, Node::Trigger(root));
    let chain: Vec<Node> = tree.dominators(Node::Tokens).into_iter().flatten().collect();
    // For each node, the first link of the chain that lies on every path to it. The chain ends at the root.
    let mut links: AHashMap<Node, usize> = chain.iter().copied().zip(0..).collect();
    let mut link_above = |node: Node| {
        let path: Vec<Node> =
            tree.dominators(node).into_iter().flatten().take_while(|it| !links.contains_key(it)).collect();
        let link = links[&path.last().map_or(Some(node), |&last| tree.immediate_dominator(last))?];
        links.extend(path.into_iter().map(|it| (it, link)));
        Some(link)
    };
    // Going up the chain only adds waits, and so only raises the lowest link that is above all their deliverers.
    let (mut reached, mut lowest) = (always.clone(), 0);
    let mut new_bodies: Vec<BodyId> = always.ones().collect();
    for (link, &node) in chain.iter().enumerate() {
        let Node::Trigger(trigger) = node else { continue };
        new_bodies.extend(wiring.extend_downstream(&mut reached, wiring.plans_on([trigger])));
        let sites = new_bodies.drain(..).flat_map(|body| &index.sites[index.bodies[body].sites.clone()]);
        for waited in sites.filter(|site| site.verb == Verb::Wait).filter_map(|site| index.inbox(site.agent, site.name))
        {
            let deliverers = graph.neighbors_directed(Node::Trigger(waited), petgraph::Incoming);
            lowest = deliverers.filter_map(&mut link_above).fold(lowest, usize::max);
        }
        if link >= lowest && !wiring.names(trigger) {
            return trigger;
        }
    }
    root
}

/// The maximal sets of entries that go together.
pub(super) fn together(
    wiring: &Wiring,
    round: &Monitor,
    first: &[Label],
    entries: &[InboxId],
) -> Result<Vec<Vec<InboxId>>, Diagnostic> {
    if entries.len() < 2 {
        return Ok(entries.iter().map(|&entry| vec![entry]).collect());
    }
    let opening = round.outlook(&round.initial());
    let reachable_first = |&entry: &InboxId| -> BTreeSet<Label> {
        let bodies = wiring.downstream(wiring.plans_on([entry]));
        let ways =
            bodies.ones().flat_map(|body| wiring.index.bodies[body].sites.clone()).flat_map(|site| wiring.ways(site));
        ways.filter_map(|way| way.label).filter(|label| first.binary_search(label).is_ok()).collect()
    };
    let firsts: Vec<BTreeSet<Label>> = entries.iter().map(reachable_first).collect();
    let second = |label: Label| BTreeSet::from_iter(round.outlook(&opening.after(label)).allowed().map(|it| it.label));
    let used: BTreeSet<Label> = firsts.iter().flatten().copied().collect();
    let seconds: BTreeMap<Label, _> = used.into_iter().map(|label| (label, second(label))).collect();
    let commute = |a: &Label, b: &Label| a != b && seconds[a].contains(b) && seconds[b].contains(a);
    let partners = |one: &BTreeSet<Label>| {
        let mut partners = FixedBitSet::with_capacity(entries.len());
        partners.extend(
            (0..entries.len()).filter(|&other| one.iter().all(|a| firsts[other].iter().all(|b| commute(a, b)))),
        );
        partners
    };
    let cliques = maximal_cliques(&Vec::from_iter(firsts.iter().map(partners))).ok_or_else(|| {
        Diagnostic::new(format!("a run can open in more than {MOST_ENTRY_SETS} ways"))
            .at(wiring.reference.name.span, "")
            .help("name the triggers that open it with `--from`".to_owned())
    })?;
    Ok(cliques.iter().map(|clique| clique.ones().map(|at| entries[at]).collect()).collect())
}

/// Bron and Kerbosch's search, with a pivot. petgraph's has no limit, and there can be exponentially many cliques.
fn maximal_cliques(partners: &[FixedBitSet]) -> Option<Vec<FixedBitSet>> {
    let none = FixedBitSet::with_capacity(partners.len());
    let mut all = none.clone();
    all.insert_range(..);
    let (mut cliques, mut open) = (Vec::new(), vec![(none.clone(), all, none)]);
    while let Some((clique, mut candidates, mut excluded)) = open.pop() {
        let Some(pivot) = candidates.union(&excluded).max_by_key(|&it| partners[it].intersection_count(&candidates))
        else {
            cliques.push(clique);
            if cliques.len() > MOST_ENTRY_SETS {
                return None;
            }
            continue;
        };
        for member in Vec::from_iter(candidates.difference(&partners[pivot])) {
            candidates.remove(member);
            let mut larger = clique.clone();
            larger.insert(member);
            open.push((larger, &candidates & &partners[member], &excluded & &partners[member]));
            excluded.insert(member);
        }
    }
    Some(cliques)
}
