//! The plan graph, with a lane for each agent.

use std::collections::BTreeSet;

use ahash::{AHashMap, AHashSet};
use fixedbitset::FixedBitSet;

use crate::conformance::Checker;
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{AgentId, BodyId, Index, Verb};
use crate::conformance::lower::reduced_outline;
use crate::model::{Block, Reference, ReferenceKind};
use crate::picture::{Caption, Graph, Line, Shape};
use crate::reduce::{Node, Reductions};
use crate::source::{Diagnostic, Name, Span};

const LEGEND: &str = "Round corners: plan. Box: event, shaded if the reference watches it. Dashed: a wait.";

/// An event, by the agent that gets it or does it.
type Key = (AgentId, Name);

pub(super) fn graph(source: &PlanGraph, reductions: &Reductions) -> Graph {
    let index = source.wiring.index;
    let (outline, bodies, events) = reduced_outline(source, reductions);
    let (mut captions, tokens) = event_captions(source);
    let mut graph = Graph::with_legend(LEGEND);
    let (mut agents, mut ids, mut shown) = (Vec::new(), AHashMap::new(), AHashMap::new());
    let left = outline.left();
    for (node, _) in &left {
        let (shape, caption, agent) = match *node {
            Node::Plan(plan) => (Shape::Action, plan_caption(index, bodies[plan]), index.bodies[bodies[plan]].agent),
            Node::Event(event) => {
                let key @ (agent, name) = events[event];
                shown.insert(key, graph.nodes.len());
                let caption = captions.remove(&key).unwrap_or_else(|| Caption::new(index.spelling(name)));
                (if tokens.contains(&key) { Shape::Token } else { Shape::Event }, caption, agent)
            }
        };
        ids.insert(*node, graph.add(shape, caption));
        agents.push(agent);
    }
    for (node, targets) in &left {
        targets.iter().for_each(|target| _ = graph.link(ids[node], ids[target]));
        let Node::Plan(plan) = *node else { continue };
        let waits = index.sites[index.bodies[bodies[plan]].sites.clone()].iter().filter(|it| it.verb == Verb::Wait);
        for key @ (agent, name) in BTreeSet::from_iter(waits.map(|site| (site.agent, site.name))) {
            let event = *shown.entry(key).or_insert_with(|| {
                agents.push(agent);
                graph.add(Shape::Event, Caption::new(index.spelling(name)).noted("not made here"))
            });
            graph.link(event, ids[node]).line = Line::Dashed;
        }
    }
    graph.set_lanes(&agents, |agent| index.agent_name(agent).to_owned());
    if graph.nodes.is_empty() {
        graph.remarks = vec!["No plan takes part: nothing leads to a first step of the reference.".to_owned()];
    }
    graph
}

/// Draws against a reference with no steps, and opens at every trigger that is needed to reach all plans.
pub(super) fn of_whole_design(checker: &Checker) -> Result<Graph, Vec<Diagnostic>> {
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
    Ok(graph(&source, &Reductions::none()))
}

/// The captions of the events that statements or the environment make, and which of them are tokens.
fn event_captions(source: &PlanGraph) -> (AHashMap<Key, Caption>, AHashSet<Key>) {
    let (wiring, index) = (&source.wiring, source.wiring.index);
    let (mut captions, mut tokens) = (AHashMap::<Key, Caption>::new(), AHashSet::new());
    let mut add = |key: Key, span: Option<Span>, note: &str, is_token: bool| {
        let caption = captions.entry(key).or_insert_with(|| Caption::new(index.spelling(key.1)).noted(note));
        caption.spans.extend(span);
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

fn plan_caption(index: &Index, id: BodyId) -> Caption {
    fn add_spans(block: &Block<usize>, spans: &mut Vec<Span>) {
        for step in block {
            spans.push(step.span);
            step.shape.regions().iter().for_each(|region| add_spans(region, spans));
        }
    }
    let body = &index.bodies[id];
    let triggers = body.plan.iter().flat_map(|plan| &plan.triggers).map(|trigger| trigger.span);
    let mut caption = Caption::new(index.body_name(id)).at(triggers.chain([body.span]));
    add_spans(&body.steps, &mut caption.spans);
    caption
}
