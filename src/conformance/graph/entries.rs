//! The triggers that open a run.

use std::collections::{BTreeMap, BTreeSet};

use ahash::{AHashMap, AHashSet};
use fixedbitset::FixedBitSet;
use petgraph::algo::dominators;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::Reversed;

use super::Wiring;
use super::conversations::Conversation;
use crate::conformance::index::{AgentId, BodyId, InboxId, Index, Origin, Verb};
use crate::engine::Label;
use crate::source::{Diagnostic, suggest};

pub(super) const MOST_ENTRY_SETS: usize = 100_000;

/// The entries that `--from` names.
pub(super) fn named(index: &Index, events: &[String]) -> Result<Vec<InboxId>, Diagnostic> {
    let names = &index.design.names;
    let has_plans = |inbox: &InboxId| !index.inboxes[*inbox].plans.is_empty();
    let mut entries = BTreeSet::new();
    for event in events {
        let of_all = names.get(event).iter().flat_map(|&name| index.takers(name)).copied().filter(has_plans).collect();
        let of_some = event.match_indices('.').flat_map(|(dot, _)| {
            let agents = agents_called(index, &event[..dot]);
            let takers = names.get(&event[dot + 1..]).map_or(&[][..], |name| index.takers(name));
            takers.iter().copied().filter(move |&inbox| agents.contains(&index.inboxes[inbox].agent)).filter(has_plans)
        });
        let mut found: Vec<InboxId> = [of_all, Vec::from_iter(of_some)].concat();
        // An agent may have an inbox for each sender, but the event comes to it once, and from nobody if it can.
        found.sort_by_key(|&it| (index.inboxes[it].agent, index.inboxes[it].origin != Origin::Nobody));
        found.dedup_by_key(|it| (index.inboxes[*it].agent, index.inboxes[*it].name));
        if found.is_empty() {
            let triggers = (0..index.inboxes.len()).filter(has_plans).map(|inbox| &names[index.inboxes[inbox].name]);
            let help = suggest(event, triggers);
            return Err(Diagnostic::new(format!("`--from` names `{event}`, which triggers no plan")).help(help));
        }
        entries.extend(found);
    }
    Ok(entries.into_iter().collect())
}

/// Every instance of the type `T`, or the one instance `T[2]`.
fn agents_called(index: &Index, spelling: &str) -> Vec<AgentId> {
    let numbered = spelling.strip_suffix(']').and_then(|it| it.split_once('['));
    let is_called = |&agent: &AgentId| {
        let is_of = |kind: &str| index.design.names.get(kind) == Some(index.declaration(agent).name.name);
        is_of(spelling)
            || numbered.is_some_and(|(kind, number)| is_of(kind) && number.parse() == Ok(index.instances[agent].number))
    };
    (0..index.instances.len()).filter(is_called).collect()
}

/// The entries of a conversation. `always` holds the bodies that the `start` blocks and the outside tokens lead to.
pub(super) fn find(wiring: &Wiring, own: &Conversation, always: &FixedBitSet, opens_bare: bool) -> Vec<InboxId> {
    let makers = || own.first.iter().flat_map(|&label| wiring.makers(label));
    let unnamed_triggers = |sites: &mut dyn Iterator<Item = usize>| -> BTreeSet<InboxId> {
        sites.flat_map(|site| wiring.triggers(site)).filter(|&inbox| !wiring.names(inbox)).collect()
    };
    let upstream = unnamed_triggers(&mut wiring.upstream(makers(), |_| true, |_| true).ones());
    let roots =
        upstream.into_iter().filter(|&it| !wiring.index.is_posted(it) && wiring.deliverers(it).next().is_none());
    let mut descents = move_down(wiring, &roots.collect(), Beside { awaiting: always, sharing: always });
    if !wiring.index.variables.is_empty() {
        descents = beside_partners(wiring, own, always, descents);
    }
    // Dead code that leads to another root's entry adds no way to open.
    let reached = BTreeSet::from_iter(descents.iter().map(|it| it.entry));
    let entries = descents.iter().map(|it| if reached.contains(&it.as_written) { it.as_written } else { it.entry });
    let entries = BTreeSet::from_iter(entries);
    Vec::from_iter(if entries.is_empty() && !opens_bare { unnamed_triggers(&mut makers()) } else { entries })
}

/// Moves each root down again, now that it is known which entries go with it.
fn beside_partners(wiring: &Wiring, own: &Conversation, always: &FixedBitSet, descents: Vec<Descent>) -> Vec<Descent> {
    let mut by_entry = BTreeMap::<InboxId, BTreeSet<InboxId>>::new();
    descents.iter().for_each(|it| _ = by_entry.entry(it.entry).or_default().insert(it.root));
    if by_entry.len() < 2 {
        return descents;
    }
    // An entry reaches the first tokens that its roots do, so how far it moves does not change its partners.
    let (entries, groups): (Vec<_>, Vec<_>) = by_entry.into_iter().unzip();
    let again = groups.iter().zip(partners(wiring, own, &entries)).flat_map(|(roots, partners)| {
        let mut sharing = always.clone();
        let others = partners.ones().flat_map(|other| &groups[other]).copied();
        wiring.extend_downstream(&mut sharing, wiring.plans_on(others));
        move_down(wiring, roots, Beside { awaiting: always, sharing: &sharing })
    });
    again.collect()
}

/// How far a trigger that nothing delivers is moved down.
struct Descent {
    root: InboxId,
    entry: InboxId,
    /// Where it would go if every statement could run.
    as_written: InboxId,
}

/// The bodies that run beside an entry.
#[derive(Clone, Copy)]
struct Beside<'a> {
    /// Those whose waits its work must serve.
    awaiting: &'a FixedBitSet,
    /// Those with which its work shares variables. The plans of the entries that go with it are among them.
    sharing: &'a FixedBitSet,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Trigger(InboxId),
    Plan(BodyId),
    /// Stands after every plan that makes a token.
    Tokens,
}

/// For each root, the last unnamed trigger on every path from it to a token, or to a delivery that the rest waits for.
fn move_down(wiring: &Wiring, roots: &BTreeSet<InboxId>, beside: Beside) -> Vec<Descent> {
    let graph = paths_to_tokens(wiring, roots);
    // In this tree, the ancestors of a node are those that lie on every path from it to a token.
    let tree = dominators::simple_fast(Reversed(&graph), Node::Tokens);
    let mut children = AHashMap::<Node, Vec<Node>>::new();
    for (node, parent) in graph.nodes().filter_map(|node| Some((node, tree.immediate_dominator(node)?))) {
        children.entry(parent).or_default().push(node);
    }
    let (mut descents, mut bypassing, mut leading) = (Vec::new(), AHashMap::new(), AHashMap::new());
    let (mut open, mut candidates) = (vec![(Node::Tokens, 0)], Vec::new());
    while let Some((node, ancestors)) = open.pop() {
        candidates.truncate(ancestors);
        if let Node::Trigger(trigger) = node {
            if roots.contains(&trigger) {
                let mut unavoidable = candidates.iter().copied().filter(|&it| {
                    !bypassing.entry(it).or_insert_with(|| bypass(wiring, it, beside)).contains(&trigger)
                });
                let as_written = unavoidable.next();
                let is_reached =
                    |&it: &InboxId| leading.entry(it).or_insert_with(|| leading_to(wiring, it)).contains(&trigger);
                let entry = as_written.into_iter().chain(unavoidable).find(is_reached).unwrap_or(trigger);
                descents.push(Descent { root: trigger, entry, as_written: as_written.unwrap_or(trigger) });
            }
            candidates.extend((!wiring.names(trigger) && !races(wiring, trigger, beside.sharing)).then_some(trigger));
        }
        open.extend(children.remove(&node).into_iter().flatten().map(|child| (child, candidates.len())));
    }
    descents
}

/// Whether the choice of a plan for `trigger` reads what `others` set. An entry's plan is chosen before any of that runs.
fn races(wiring: &Wiring, trigger: InboxId, others: &FixedBitSet) -> bool {
    let index = wiring.index;
    let contexts = wiring.plans_on([trigger]).filter_map(|plan| index.bodies[plan].context);
    let mut writers = contexts.flat_map(|context| index.reads(context)).flat_map(|variable| index.writers(variable));
    writers.any(|&site| others.contains(index.sites[site].body))
}

/// The paths from the roots, each as far as the first plan that makes a token.
fn paths_to_tokens(wiring: &Wiring, roots: &BTreeSet<InboxId>) -> DiGraphMap<Node, (), ahash::RandomState> {
    let mut graph = DiGraphMap::default();
    graph.add_node(Node::Tokens);
    let mut open = Vec::from_iter(roots.iter().copied());
    while let Some(trigger) = open.pop() {
        for plan in wiring.plans_on([trigger]) {
            let is_known = graph.contains_node(Node::Plan(plan));
            graph.add_edge(Node::Trigger(trigger), Node::Plan(plan), ());
            if is_known {
                continue;
            }
            if wiring.index.bodies[plan].sites.clone().any(|site| wiring.makes_token(site)) {
                graph.add_edge(Node::Plan(plan), Node::Tokens, ());
                continue;
            }
            for next in wiring.outbox(plan) {
                open.extend((!graph.contains_node(Node::Trigger(next))).then_some(next));
                graph.add_edge(Node::Plan(plan), Node::Trigger(next), ());
            }
        }
    }
    graph
}

/// The triggers that lead to `candidate` by statements that can run.
fn leading_to(wiring: &Wiring, candidate: InboxId) -> AHashSet<InboxId> {
    let upstream = wiring.upstream(wiring.deliverers(candidate), |site| !wiring.index.sites[site].never_runs, |_| true);
    upstream.ones().flat_map(|site| wiring.triggers(site)).collect()
}

/// The triggers that, without passing `candidate`, lead to what a run from it may need: a delivery for a wait, a `set`
/// of a variable that it reads, or the plan that would go on if it failed.
fn bypass(wiring: &Wiring, candidate: InboxId, beside: Beside) -> AHashSet<InboxId> {
    let (index, below) = (wiring.index, wiring.downstream(wiring.plans_on([candidate])));
    let sites = |others| below.union(others).flat_map(|body| index.bodies[body].sites.clone());
    let waited = sites(beside.awaiting)
        .filter(|&site| index.sites[site].verb == Verb::Wait)
        .flat_map(|wait| index.awaited(wait));
    let deliverers = BTreeSet::from_iter(waited).into_iter().flat_map(|inbox| wiring.deliverers(inbox));
    let contexts = below.union(beside.sharing).filter_map(|body| index.bodies[body].context);
    let formulas = sites(beside.sharing).filter_map(|site| index.sites[site].verb.formula()).chain(contexts);
    let read = BTreeSet::from_iter(formulas.flat_map(|formula| index.reads(formula)));
    let writers = read.into_iter().flat_map(|variable| index.writers(variable)).copied();
    let achievers = wiring.deliverers(candidate).filter(|&site| index.may_fail(site));
    let upstream = wiring.upstream(deliverers.chain(writers).chain(achievers), |_| true, |inbox| inbox != candidate);
    upstream.ones().flat_map(|site| wiring.triggers(site)).collect()
}

/// The maximal sets of entries that go together.
pub(super) fn maximal_sets(
    wiring: &Wiring,
    own: &Conversation,
    entries: &[InboxId],
) -> Result<Vec<Vec<InboxId>>, Diagnostic> {
    if entries.len() < 2 {
        return Ok(entries.iter().map(|&entry| vec![entry]).collect());
    }
    let cliques = maximal_cliques(&partners(wiring, own, entries)).ok_or_else(|| too_many_openings(wiring))?;
    Ok(cliques.iter().map(|clique| clique.ones().map(|at| entries[at]).collect()).collect())
}

/// For each entry, the positions of those that it goes together with.
fn partners(
    wiring: &Wiring,
    Conversation { round, first, .. }: &Conversation,
    entries: &[InboxId],
) -> Vec<FixedBitSet> {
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
    firsts.iter().map(partners).collect()
}

pub(super) fn too_many_openings(wiring: &Wiring) -> Diagnostic {
    Diagnostic::new(format!("a run can open in more than {MOST_ENTRY_SETS} ways"))
        .at(wiring.reference.name.span, "")
        .help("name the triggers that open it with `--from`".to_owned())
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
