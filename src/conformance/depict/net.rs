//! The Petri net that a check lowers its plans to.

use ahash::{AHashMap, AHashSet};

use crate::conformance::Settings;
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{AgentId, InboxId, Verb};
use crate::conformance::lower::{Deed, Extent, Lowered, Meaning};
use crate::picture::{Caption, Graph, NET_LEGEND, Shape, Tone};
use crate::system::{Effect, Net, PlaceId, Transition};

/// A node's shape and caption, with the agent that it belongs to.
type Described = (Shape, Caption, Option<AgentId>);

pub(super) fn graph(source: &PlanGraph, settings: &Settings) -> Graph {
    let lowered = Lowered::new(source, &Extent::new(source), settings);
    let net = lowered.reduced_net(&settings.reduce);
    let mut describer = Describer::new(&lowered, &net);
    let mut graph = Graph::with_legend(&format!("{NET_LEGEND} Shaded: a token of the reference."));
    let mut agents = Vec::new();
    let mut add =
        |graph: &mut Graph, (shape, caption, agent): Described| (graph.add(shape, caption), agents.push(agent)).0;

    let mut places = Vec::from_iter(net.transitions.iter().flat_map(|it| it.inputs.iter().chain(&it.outputs)).copied());
    places.sort_unstable();
    places.dedup();
    let nodes = AHashMap::from_iter(places.into_iter().map(|place| (place, add(&mut graph, describer.place(place)))));
    for transition in &net.transitions {
        let node = add(&mut graph, describer.transition(transition));
        transition.inputs.iter().for_each(|place| _ = graph.link(nodes[place], node));
        let mut outputs = transition.outputs.clone();
        outputs.sort_unstable();
        for same in outputs.chunk_by(PartialEq::eq) {
            graph.link(node, nodes[&same[0]]).label.extend((same.len() > 1).then(|| same.len().to_string()));
        }
    }
    let index = source.wiring.index;
    graph.set_lanes(&agents, |agent| agent.map_or("(outside)", |agent| index.agent_name(agent)).to_owned());
    graph
}

pub(in crate::conformance) struct Describer<'a> {
    lowered: &'a Lowered<'a>,
    net: &'a Net,
    /// The plans whose name a place shows already.
    named: AHashSet<usize>,
}

impl<'a> Describer<'a> {
    pub fn new(lowered: &'a Lowered<'a>, net: &'a Net) -> Self {
        Self { lowered, net, named: AHashSet::new() }
    }

    /// All that is known of a place, for where it has no lane and no neighbours to explain it.
    pub fn place_name(&mut self, place: PlaceId) -> String {
        self.named.clear();
        let (_, Caption { text, note, .. }, agent) = self.place(place);
        let agent = agent.map(|agent| format!("{}.", self.lowered.graph.wiring.index.agent_name(agent)));
        format!("{}{text}{}{note}", agent.unwrap_or_default(), if note.is_empty() { "" } else { ", " })
    }

    fn place(&mut self, place: PlaceId) -> Described {
        let index = self.lowered.graph.wiring.index;
        let event = |inbox: InboxId| Caption::new(index.spelling(index.inboxes[inbox].name));
        let caption = match self.meaning(place) {
            Meaning::Within(body) if self.named.insert(body) => Caption::new(index.body_name(body)),
            Meaning::Within(_) => Caption::default(),
            Meaning::Choosing(inbox) => event(inbox).noted("picks a plan"),
            Meaning::Mailbox(inbox) => event(inbox).noted("kept for a wait"),
            Meaning::LastCopy(body) | Meaning::Lock(body) => Caption::new(index.body_name(body)).noted("lock on a par"),
            Meaning::Trial { inbox, .. } => event(inbox).noted("lock on its retries"),
            Meaning::Tried(_) => Caption::new("tried"),
            Meaning::Unbuilt { plan, .. } => {
                Caption::new(index.body_name(plan)).noted("built on demand").toned(Tone::Doubtful)
            }
            Meaning::Misstep(_) => Caption::new("range").toned(Tone::Fault),
            Meaning::Value(variable, _) | Meaning::Cell(variable, _) => {
                Caption::new(index.variables.get(variable).map_or("each", |it| index.spelling(it.name.name)))
                    .noted("variable")
            }
            Meaning::Other => Caption::new("not yet given"),
        };
        (Shape::Round, caption, self.agent(place))
    }

    pub fn transition(&self, transition: &Transition) -> Described {
        let (wiring, index) = (&self.lowered.graph.wiring, self.lowered.graph.wiring.index);
        let leader = transition.inputs.first().and_then(|&place| self.agent(place));
        let token = |label| Caption::new(index.spelling(wiring.tokens[label].name));
        let (shape, caption) = match (transition.effect, self.lowered.deeds.get(transition.origin as usize)) {
            (Effect::Given(label), _) => return (Shape::Token, token(label), None),
            (Effect::Opens { .. }, _) => return (Shape::Event, Caption::new("a run opens"), None),
            (Effect::Makes(label), _) => (Shape::Token, token(label)),
            (_, Some(&Deed::Statement(site, _))) => {
                let site = &index.sites[site];
                let name = if site.verb.has_event() { index.spelling(site.name) } else { "" };
                (Shape::Event, Caption::new(format!("{} {name}", keyword(site.verb)).trim_end()))
            }
            (_, Some(&Deed::Assumed(site))) => (
                Shape::Event,
                Caption::new(format!("wait {}", index.spelling(index.sites[site].name))).noted("assumed"),
            ),
            _ => (Shape::Join, Caption::default()),
        };
        (shape, caption, leader)
    }

    fn meaning(&self, place: PlaceId) -> Meaning {
        self.lowered.meanings.get(self.net.original(place) as usize).copied().unwrap_or(Meaning::Other)
    }

    fn agent(&self, place: PlaceId) -> Option<AgentId> {
        let index = self.lowered.graph.wiring.index;
        match self.meaning(place) {
            Meaning::Within(body)
            | Meaning::LastCopy(body)
            | Meaning::Lock(body)
            | Meaning::Unbuilt { plan: body, .. } => Some(index.bodies[body].agent),
            Meaning::Choosing(inbox) | Meaning::Mailbox(inbox) | Meaning::Trial { inbox, .. } => {
                Some(index.inboxes[inbox].agent)
            }
            Meaning::Tried(chosen) => self.agent(chosen),
            Meaning::Misstep(formula) => Some(index.bodies[index.formulas[formula].body].agent),
            Meaning::Value(variable, _) | Meaning::Cell(variable, _) => {
                index.variables.get(variable).map(|it| it.agent)
            }
            Meaning::Other => None,
        }
    }
}

fn keyword(verb: Verb) -> &'static str {
    match verb {
        Verb::Post => "post",
        Verb::Send(_) => "send",
        Verb::Act => "act",
        Verb::Achieve => "achieve",
        Verb::Wait => "wait",
        Verb::Realise => "realise",
        Verb::Set(..) => "set",
        Verb::Until(_) => "wait until",
        Verb::Fail => "fail",
        Verb::Test(..) | Verb::Guard(_) | Verb::Among(_) | Verb::MayLeave(_) => "if",
    }
}
