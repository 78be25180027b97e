//! The plan graph, with a lane for each agent type. Its instances share their plans, which are drawn once.

use std::collections::BTreeSet;

use ahash::{AHashMap, AHashSet};
use fixedbitset::FixedBitSet;

use crate::conformance::Checker;
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{AgentId, BodyId, Index, Verb};
use crate::conformance::lower::reduced_outline;
use crate::model::{Block, Reference, ReferenceKind};
use crate::picture::{Caption, Graph, Line, Quoter, Shape};
use crate::reduce::{Node, Reductions};
use crate::source::{Diagnostic, Name, Sources, Span};

const LEGEND: &str = "Round corners: plan. Box: event, shaded if the reference watches it. Dashed: a wait.";

/// An event, by the agent that gets it or does it.
type Key = (AgentId, Name);

pub(super) fn graph(sources: &Sources, source: &PlanGraph, reductions: &Reductions) -> Graph {
    let index = source.wiring.index;
    let (outline, bodies, events) = reduced_outline(source, reductions);
    let (mut captions, tokens) = event_captions(source);
    let mut graph = Graph::with_legend(LEGEND);
    let (mut agents, mut ids, mut shown) = (Vec::new(), AHashMap::new(), AHashMap::new());
    let (left, mut plans, mut links) = (outline.left(), AHashMap::new(), AHashSet::new());
    let quoter = Quoter { sources, names: &index.design.names };
    for (node, _) in &left {
        let id = match *node {
            Node::Plan(plan) => {
                let body = &index.bodies[bodies[plan]];
                let agent = first_like(index, body.agent);
                *plans.entry((agent, body.span, index.body_name(bodies[plan]))).or_insert_with(|| {
                    agents.push(agent);
                    graph.add(Shape::Action, plan_caption(quoter, index, bodies[plan]))
                })
            }
            Node::Event(event) => {
                let key @ (agent, name) = (first_like(index, events[event].0), events[event].1);
                *shown.entry(key).or_insert_with(|| {
                    let caption = captions.remove(&key).unwrap_or_else(|| Caption::new(index.spelling(name)));
                    agents.push(agent);
                    graph.add(if tokens.contains(&key) { Shape::Token } else { Shape::Event }, caption)
                })
            }
        };
        ids.insert(*node, id);
    }
    for (node, targets) in &left {
        for link in targets.iter().map(|target| (ids[node], ids[target])).filter(|&link| links.insert((link, false))) {
            graph.link(link.0, link.1);
        }
        let Node::Plan(plan) = *node else { continue };
        let waits = index.sites[index.bodies[bodies[plan]].sites.clone()].iter().filter(|it| it.verb == Verb::Wait);
        for key @ (agent, name) in BTreeSet::from_iter(waits.map(|site| (first_like(index, site.agent), site.name))) {
            let event = *shown.entry(key).or_insert_with(|| {
                agents.push(agent);
                graph.add(Shape::Event, Caption::new(index.spelling(name)).noted("not made here"))
            });
            if links.insert(((event, ids[node]), true)) {
                graph.link(event, ids[node]).line = Line::Dashed;
            }
        }
    }
    graph.set_lanes(&agents, |agent| {
        match index.instances.iter().filter(|it| it.kind == index.instances[agent].kind).count() {
            1 => index.agent_name(agent).to_owned(),
            count => format!("{}[1..{count}]", quoter.name(index.declaration(agent).name)),
        }
    });
    if graph.nodes.is_empty() {
        graph.remarks = vec!["No plan takes part: nothing leads to a first step of the reference.".to_owned()];
    }
    graph
}

/// The first instance of an agent's type, which stands for all.
fn first_like(index: &Index, agent: AgentId) -> AgentId {
    index.instance(index.instances[agent].kind, 1)
}

/// Draws against a reference with no steps, and opens at every trigger that is needed to reach all plans.
pub(super) fn of_whole_design(checker: &Checker, sources: &Sources) -> Result<Graph, Vec<Diagnostic>> {
    let index = &checker.index;
    let Some(agent) = index.bodies.first().map(|body| index.declaration(body.agent)) else {
        return Err(vec![Diagnostic::new("nothing to draw: the files hold no plan")]);
    };
    let (name, kind, body, errors) = (agent.name, ReferenceKind::Scenario, Vec::new(), Vec::new());
    let nothing = Reference { name, kind, repetition: None, body, is_example: true, errors };
    let mut source = checker.plan_graph(&nothing, &nothing.body, &Vec::new())?;
    let wiring = &source.wiring;
    let (mut bodies, mut entries) = (FixedBitSet::with_capacity(index.bodies.len()), Vec::new());
    wiring.extend_downstream(&mut bodies, index.starts.iter().copied());
    let (unsent, sent): (Vec<_>, Vec<_>) =
        (0..index.inboxes.len()).partition(|&it| wiring.deliverers(it).next().is_none());
    for (inbox, is_unsent) in unsent.into_iter().map(|it| (it, true)).chain(sent.into_iter().map(|it| (it, false))) {
        if wiring.plans_on([inbox]).any(|plan| is_unsent || !bodies[plan]) {
            entries.push(inbox);
            wiring.extend_downstream(&mut bodies, wiring.plans_on([inbox]));
        }
    }
    (source.bodies, source.entry_sets) = (bodies, vec![entries]);
    Ok(graph(sources, &source, &Reductions::none()))
}

/// The captions of the events that statements or the environment make, and which of them are tokens.
fn event_captions(source: &PlanGraph) -> (AHashMap<Key, Caption>, AHashSet<Key>) {
    let (wiring, index) = (&source.wiring, source.wiring.index);
    let (mut captions, mut tokens) = (AHashMap::<Key, Caption>::new(), AHashSet::new());
    let mut add = |key: Key, span: Option<Span>, note: &str, is_token: bool| {
        let key = (first_like(index, key.0), key.1);
        let caption = captions.entry(key).or_insert_with(|| Caption::new(index.spelling(key.1)).noted(note));
        caption.spans.extend(span.filter(|span| !caption.spans.contains(span)));
        tokens.extend(is_token.then_some(key));
    };
    let key_of = |inbox: usize| (index.inboxes[inbox].agent, index.inboxes[inbox].name);
    for &(label, inbox) in &source.environment.gifts {
        add(key_of(inbox), Some(wiring.tokens[label].span), "from outside", true);
    }
    source.entry_sets.iter().flatten().for_each(|&inbox| add(key_of(inbox), None, "entry", false));
    for id in source.sites() {
        let site = &index.sites[id];
        for way in wiring.ways(id) {
            let key = way.inbox.map_or((way.to.unwrap_or(site.agent), site.name), key_of);
            let note = match site.verb {
                // The outline has the answer that an action is taken to bring in the action's place.
                Verb::Act if key.1 != site.name => &format!("answers {}", index.spelling(site.name)),
                Verb::Act => "action",
                Verb::Realise => "realised",
                _ => "",
            };
            add(key, Some(site.span), note, way.label.is_some());
        }
    }
    (captions, tokens)
}

fn plan_caption(quoter: Quoter, index: &Index, id: BodyId) -> Caption {
    fn add_spans(block: &Block<usize>, spans: &mut Vec<Span>) {
        for step in block {
            spans.push(step.span);
            step.shape.regions().iter().for_each(|region| add_spans(region, spans));
        }
    }
    let body = &index.bodies[id];
    let triggers = body.plan.iter().flat_map(|plan| &plan.triggers).map(|trigger| trigger.span);
    let failures = body.plan.iter().flat_map(|plan| &plan.failures).map(|&it| format!("on failed {}", quoter.name(it)));
    let context = body.plan.and_then(|plan| plan.context.as_ref()).map(|it| format!("when {}", quoter.text(it.span)));
    let note = Vec::from_iter(failures.chain(context)).join(" ");
    let mut caption = Caption::new(index.body_name(id)).noted(note).at(triggers.chain([body.span]));
    add_spans(&body.steps, &mut caption.spans);
    caption
}
