//! Which plans are lowered with their idle work, where `slice` is not used.

use ahash::{AHashMap, AHashSet};
use fixedbitset::FixedBitSet;

use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{BodyId, InboxId, Verb};

/// Each instance of a plan may need places of its own, to return to or to join at.
const MOST_INSTANCES: usize = 64;

/// The bodies whose idle work can neither grow without bound nor blow the net up.
pub(super) fn bodies(graph: &PlanGraph) -> FixedBitSet {
    let index = graph.wiring.index;
    let mut spared = with_few_instances(graph);
    // A step that reads a variable cannot be sliced from the net, so the waits before it would keep their deliveries.
    if !index.variables.is_empty() {
        let endless = filled_without_end(graph);
        let waits = endless.into_iter().flat_map(|inbox| &index.inboxes[inbox].waits);
        waits.for_each(|&wait| spared.remove(index.sites[wait].body));
    }
    // Idle work after an `achieve` makes it return, and a recursion that must return can nest without bound.
    let mut open = Vec::from_iter(graph.bodies.difference(&spared));
    let mut opened = FixedBitSet::with_capacity(index.inboxes.len());
    while let Some(body) = open.pop() {
        for &trigger in index.bodies[body].triggers.iter().filter(|&&trigger| !opened.put(trigger)) {
            let achievers = graph.deliverers(trigger).map(|site| &index.sites[site]);
            for achiever in achievers.filter(|site| site.verb == Verb::Achieve) {
                open.extend(spared[achiever.body].then_some(achiever.body));
                spared.remove(achiever.body);
            }
        }
    }
    spared
}

/// The inboxes that a loop or a cycle, of the design or of the reference, delivers to.
fn filled_without_end(graph: &PlanGraph) -> AHashSet<InboxId> {
    let sites = &graph.wiring.index.sites;
    let recurring = graph.sites().filter(|&site| sites[site].in_loop.is_some() || graph.recurring[sites[site].body]);
    let gifts = if graph.gives_without_end() { &graph.environment.gifts[..] } else { &[] };
    recurring.flat_map(|site| graph.wiring.deliveries(site)).chain(gifts.iter().map(|gift| gift.1)).collect()
}

/// The bodies that no loop or cycle leads to, and that few chains of statements can start.
fn with_few_instances(graph: &PlanGraph) -> FixedBitSet {
    let (wiring, index) = (&graph.wiring, graph.wiring.index);
    let mut mentions = vec![0; wiring.tokens.all.len()];
    wiring.tokens.pattern.labels().for_each(|label| mentions[label as usize] += 1);
    let mut deliveries = AHashMap::<InboxId, Tally>::new();
    for &entry in graph.entry_sets.iter().flatten() {
        deliveries.entry(entry).or_default().sum = 1;
    }
    for &(label, inbox) in &graph.environment.gifts {
        deliveries.entry(inbox).or_default().sum += mentions[label as usize];
    }
    for inbox in graph.sites().flat_map(|site| wiring.deliveries(site)) {
        deliveries.entry(inbox).or_default().awaited += 1;
    }
    let mut instances = AHashMap::<BodyId, Tally>::new();
    for plan in wiring.plans_on(deliveries.keys().copied()) {
        instances.entry(plan).or_default().awaited += 1;
    }

    // A tally that a cycle or too many instances lead to is never complete.
    let mut few = FixedBitSet::with_capacity(index.bodies.len());
    let mut bodies = Vec::from_iter(graph.starts.iter().map(|&start| (start, 1)));
    let mut inboxes =
        Vec::from_iter(deliveries.iter().filter(|it| it.1.awaited == 0).map(|(&it, tally)| (it, tally.sum)));
    while !bodies.is_empty() || !inboxes.is_empty() {
        for (inbox, count) in inboxes.drain(..) {
            let complete = |plan| Some((plan, instances.get_mut(&plan)?.add(count)?));
            bodies.extend(wiring.plans_on([inbox]).filter_map(complete));
        }
        for (body, count) in bodies.drain(..).filter(|&(body, count)| count <= MOST_INSTANCES && !graph.recurring[body])
        {
            few.insert(body);
            inboxes.extend(wiring.outbox(body).filter_map(|it| Some((it, deliveries.get_mut(&it)?.add(count)?))));
        }
    }
    few
}

/// A sum, some of whose terms are still to come.
#[derive(Default)]
struct Tally {
    sum: usize,
    awaited: usize,
}

impl Tally {
    /// Gives the sum if this term is the last.
    fn add(&mut self, term: usize) -> Option<usize> {
        (self.sum, self.awaited) = (self.sum + term, self.awaited - 1);
        (self.awaited == 0).then_some(self.sum)
    }
}
