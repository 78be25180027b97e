//! Agents of a design as members of an environment: they get percepts, run until they rest, and have then acted.
//!
//! A *troupe* is those who can send to each other. Each has a net of its own, from the lowering that every check uses.
//! The reference that this needs only lists what the members sense and do.

mod rest;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ahash::AHashMap;
use petgraph::unionfind::UnionFind;

pub(crate) use rest::Rest;

use super::graph::{Cycles, Environment, PlanGraph, Wiring};
use super::index::{AgentId, Index, VariableId, Verb};
use super::lower::{Extent, Lowered, Watched};
use super::reference::{Library, TokenKind, Tokens};
use super::search::Machine;
use super::walk::Outgrown;
use super::{Loops, Settings};
use crate::data::Type;
use crate::engine::Label;
use crate::model::{Design, Entry, Expression, Form, Ident, Reference, ReferenceKind, Shape, Step, unknown};
use crate::source::{Diagnostic, Name};
use crate::system::Effect;

/// One member. Its stimuli, actions and facts each have a number of the caller's.
pub(crate) struct Part {
    pub name: Ident,
    /// What it is a copy of.
    pub agent: Ident,
    pub senses: Vec<(u32, Ident)>,
    pub does: Vec<(u32, Ident)>,
    /// Each is a variable of the type `bool`.
    pub facts: Vec<(u32, Ident)>,
}

pub(crate) struct Troupe<'a> {
    /// The positions of its members among the parts.
    pub parts: Vec<usize>,
    /// Every step of the agents is hidden in its net.
    machine: Machine<'a>,
    percepts: AHashMap<u32, Label>,
    actions: AHashMap<Label, u32>,
    facts: Vec<(u32, VariableId)>,
    is_outgrown: AtomicBool,
}

/// What the troupes of one environment share.
struct Company<'a> {
    index: &'a Index<'a>,
    library: Library<'a>,
    reference: Reference,
    parts: &'a [Part],
    /// For each part, the instance that plays it.
    players: Vec<AgentId>,
    /// Two names that the design does not have: for an agent, and for the outside.
    inside: Ident,
    outside: Ident,
}

/// Gives `work` the troupes of `parts`, again and again for as long as one of them outgrows its net.
pub(crate) fn with_troupes<T>(
    design: &Design,
    parts: &[Part],
    settings: &Settings,
    work: &mut dyn FnMut(&[Troupe]) -> Result<T, Outgrown>,
) -> Result<T, Vec<Diagnostic>> {
    let Some(first) = parts.first() else { return Ok(work(&[]).expect("there is no net to outgrow")) };
    let mut design = with_copies(design, parts)?;
    let mut fresh = |spelling| Ident { name: design.names.intern(spelling), ..first.name };
    let (inside, outside) = (fresh("\0inside"), fresh("\0outside"));
    let index = &Index::new(&design, Loops::Exact);
    if !index.errors.is_empty() {
        return Err(index.errors.clone());
    }
    let (name, kind, body, errors) = (first.name, ReferenceKind::Protocol, Vec::new(), Vec::new());
    let reference = Reference { name, kind, repetition: None, body, is_example: true, errors };
    let (library, players) = (Library::new(index), players(index, parts)?);
    let company = Company { index, library, reference, parts, players, inside, outside };
    let circles = company.circles();
    let graphs = circles.iter().map(|agents| company.plan_graph(agents)).collect::<Result<Vec<_>, _>>()?;
    let settings = Settings { loops: Loops::Exact, ..settings.clone() };
    let mut extents = Vec::from_iter(graphs.iter().map(Extent::new));
    loop {
        let lower = |(graph, extent)| Lowered::watching(graph, extent, &settings, &every_statement(graph));
        let nets = Vec::from_iter(graphs.iter().zip(&extents).map(lower));
        let troupes = nets.iter().zip(&circles).map(|(net, agents)| company.troupe(net, agents));
        let troupes = troupes.collect::<Result<Vec<_>, _>>()?;
        if let Ok(result) = work(&troupes) {
            return Ok(result);
        }
        for (troupe, extent) in troupes.iter().zip(&mut extents).filter(|(it, _)| it.is_outgrown.load(Relaxed)) {
            *extent = troupe.machine.lowered.widened_extent();
        }
    }
}

/// Work that leads to no action must end too, so none is sliced away.
fn every_statement(graph: &PlanGraph) -> Watched {
    let mut watched = Watched::new();
    watched.add_sites(graph.sites());
    watched
}

/// The agents of the design, with an instance for each part, and nothing that speaks of other conversations.
fn with_copies(design: &Design, parts: &[Part]) -> Result<Design, Vec<Diagnostic>> {
    let mut copies = AHashMap::<Name, i64>::from_iter(design.agents.iter().map(|agent| (agent.name.name, 0)));
    for Part { agent, .. } in parts {
        let stranger = || {
            let error = unknown("agent", *agent, design.agents.iter().map(|it| it.name.name), &design.names);
            let help = "declare the agent, or say what the member is, with `is AGENT` or `runs \"PROGRAM\"`";
            vec![Diagnostic { help: error.help.or(Some(help.to_owned())), ..error }]
        };
        *copies.get_mut(&agent.name).ok_or_else(stranger)? += 1;
    }
    let mut agents = design.agents.clone();
    for agent in agents.iter_mut().filter(|agent| agent.counts.is_empty() && copies[&agent.name.name] > 1) {
        agent.counts.push(Expression { form: Form::Number(copies[&agent.name.name]), span: agent.name.span });
    }
    Ok(Design { names: design.names.clone(), agents, constants: design.constants.clone(), ..Design::default() })
}

fn players(index: &Index, parts: &[Part]) -> Result<Vec<AgentId>, Vec<Diagnostic>> {
    let mut taken = AHashMap::<usize, usize>::new();
    let player = |part: &Part| {
        let kind = index.vocabulary.agent(part.agent).map_err(|error| vec![error])?;
        let number = *taken.entry(kind).and_modify(|it| *it += 1).or_insert(1);
        if number > index.vocabulary.agents[kind].count {
            let message = format!("`{}` has fewer instances than members", index.spelling(part.agent.name));
            return Err(vec![Diagnostic::new(message).at(part.name.span, "none is left for this one")]);
        }
        Ok(index.instance(kind, number as _))
    };
    parts.iter().map(player).collect()
}

impl Company<'_> {
    /// The instances of each troupe, in order. One that is no member takes part if a member's messages can reach it.
    fn circles(&self) -> Vec<Vec<AgentId>> {
        let (index, wiring) = (self.index, self.wiring(&[]).expect("it has no step"));
        let mut receivers = vec![Vec::new(); index.instances.len()];
        for (id, site) in index.sites.iter().enumerate() {
            receivers[site.agent].extend(wiring.ways(id).iter().filter_map(|way| way.to));
        }
        let (mut circles, mut open) = (UnionFind::new(receivers.len()), self.players.clone());
        let mut takes_part = vec![false; receivers.len()];
        while let Some(agent) = open.pop() {
            if !std::mem::replace(&mut takes_part[agent], true) {
                receivers[agent].iter().for_each(|&receiver| _ = circles.union(agent, receiver));
                open.extend(&receivers[agent]);
            }
        }
        let mut agents = Vec::from_iter((0..takes_part.len()).filter(|&agent| takes_part[agent]));
        agents.sort_by_key(|&agent| circles.find(agent));
        agents.chunk_by(|&one, &other| circles.equiv(one, other)).map(<[_]>::to_vec).collect()
    }

    /// The parts that `agents` play, each with its position and its player.
    fn cast<'s>(&'s self, agents: &'s [AgentId]) -> impl Iterator<Item = (usize, &'s Part, AgentId)> {
        let all = self.parts.iter().zip(&self.players).enumerate().map(|(at, (part, &player))| (at, part, player));
        all.filter(|(.., player)| agents.binary_search(player).is_ok())
    }

    fn wiring(&self, agents: &[AgentId]) -> Result<Wiring<'_>, Diagnostic> {
        let arrow = |from, to, name, span| Step { shape: Shape::Leaf(Entry::Arrow { from, to, name }), span };
        let (mut script, mut binding) = (Vec::new(), Vec::new());
        for (_, part, player) in self.cast(agents) {
            binding.push((part.name.name, player));
            script.extend(part.senses.iter().map(|(_, it)| arrow(self.outside, part.name, it.name, it.span)));
            script.extend(part.does.iter().map(|(_, it)| arrow(part.name, self.outside, it.name, it.span)));
        }
        // No other conversation is taken to serve a wait whose event the reference names.
        binding.extend(agents.first().map(|&agent| (self.inside.name, agent)));
        let waits =
            self.index.sites.iter().filter(|it| it.verb == Verb::Wait && agents.binary_search(&it.agent).is_ok());
        script.extend(waits.map(|wait| arrow(self.inside, self.outside, wait.name, wait.span)));
        let tokens = Tokens::new(self.index, &self.library, &script, &binding, Loops::Exact)?;
        Ok(Wiring::new(self.index, &self.library, &self.reference, tokens, &Vec::new()))
    }

    fn plan_graph(&self, agents: &[AgentId]) -> Result<PlanGraph<'_>, Vec<Diagnostic>> {
        let wiring = self.wiring(agents).map_err(|error| vec![error])?;
        let environment = Environment::new(&wiring, &[]);
        let is_own = |&body: &usize| agents.binary_search(&self.index.bodies[body].agent).is_ok();
        let starts = Vec::from_iter(self.index.starts.iter().copied().filter(is_own));
        let mut recurring = wiring.downstream(wiring.plans_on(environment.gifts.iter().map(|&(_, inbox)| inbox)));
        let mut bodies = recurring.clone();
        wiring.extend_downstream(&mut bodies, starts.iter().copied());
        let cycles = Cycles::new(&wiring, &bodies);
        recurring.union_with(&cycles.downstream(&wiring, &bodies));
        Ok(PlanGraph {
            entry_sets: Vec::new(),
            gates: Vec::new(),
            opens_bare: true,
            opens_from_outside: true,
            is_repeated: true,
            wiring,
            environment,
            starts,
            bodies,
            cycles,
            recurring,
        })
    }

    fn troupe<'n>(&self, lowered: &'n Lowered<'n>, agents: &[AgentId]) -> Result<Troupe<'n>, Vec<Diagnostic>> {
        let mut net = lowered.net.clone();
        let making = net.transitions.iter_mut().filter(|it| matches!(it.effect, Effect::Makes(_)));
        making.for_each(|transition| transition.effect = Effect::Hidden);
        let (parts, percepts, actions, facts, is_outgrown) = Default::default();
        let mut troupe = Troupe { machine: Machine::new(lowered, net), parts, percepts, actions, facts, is_outgrown };
        let label = |it: Ident, kind| lowered.graph.wiring.tokens.label(it.name, kind).expect("the script has it");
        for (at, part, player) in self.cast(agents) {
            let sensed = TokenKind::Percept { from: self.outside.name, to: player };
            troupe.parts.push(at);
            troupe.percepts.extend(part.senses.iter().map(|&(number, it)| (number, label(it, sensed))));
            troupe
                .actions
                .extend(part.does.iter().map(|&(number, it)| (label(it, TokenKind::Action { by: player }), number)));
            for &(number, fact) in &part.facts {
                troupe.facts.push((number, self.fact(player, fact).map_err(|error| vec![error])?));
            }
        }
        troupe.facts.sort_unstable();
        Ok(troupe)
    }

    fn fact(&self, player: AgentId, fact: Ident) -> Result<VariableId, Diagnostic> {
        let Index { variables, instances, design, .. } = self.index;
        let truths = instances[player].variables.clone().filter(|&it| variables[it].of == Type::TRUTH);
        truths.clone().find(|&it| variables[it].name.name == fact.name).ok_or_else(|| {
            let error = unknown("fact of this member", fact, truths.map(|it| variables[it].name.name), &design.names);
            let help = "the facts of an agent with plans are its variables of the type `bool`".to_owned();
            Diagnostic { help: error.help.or(Some(help)), ..error }
        })
    }
}
