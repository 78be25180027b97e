//! Which instances play the members of an environment, who else takes part, and the plan graph of each troupe.

use std::sync::OnceLock;

use ahash::AHashMap;
use petgraph::unionfind::UnionFind;

use super::{Part, Troupe};
use crate::conformance::Loops;
use crate::conformance::graph::{Cycles, Environment, PlanGraph, Wiring};
use crate::conformance::index::{AgentId, Index, VariableId, Verb};
use crate::conformance::lower::Lowered;
use crate::conformance::reference::{Library, TokenKind, Tokens};
use crate::conformance::search::Machine;
use crate::data::Type;
use crate::model::{Design, Entry, Expression, Form, Ident, Reference, ReferenceKind, Shape, Step, unknown};
use crate::source::{Diagnostic, Name, Names};
use crate::system::Effect;

/// Two participants of the reference that no design has: one that stands for an agent, and the outside.
const PARTIES: [&str; 2] = ["\0inside", "\0outside"];

/// The names of one design, with the [`PARTIES`]. They are copied once for all its purposes.
#[derive(Default)]
pub(crate) struct Playbill(OnceLock<Names>);

/// What the troupes of one environment share.
pub(super) struct Company<'a> {
    index: &'a Index<'a>,
    library: Library<'a>,
    reference: Reference,
    parts: &'a [Part],
    /// For each part, the instance that plays it.
    players: Vec<AgentId>,
    /// The [`PARTIES`].
    inside: Ident,
    outside: Ident,
}

/// The agents of the design, with an instance for each part, and nothing that speaks of other conversations.
pub(super) fn with_copies(design: &Design, playbill: &Playbill, parts: &[Part]) -> Result<Design, Vec<Diagnostic>> {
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
    let names = playbill.0.get_or_init(|| {
        let mut names = design.names.clone();
        PARTIES.iter().for_each(|party| _ = names.intern(party));
        names
    });
    Ok(Design { names: names.clone(), agents, constants: design.constants.clone(), ..Design::default() })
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

impl<'a> Company<'a> {
    /// `index` is that of [`with_copies`]. There is at least one part.
    pub fn new(index: &'a Index<'a>, parts: &'a [Part]) -> Result<Self, Vec<Diagnostic>> {
        if !index.errors.is_empty() {
            return Err(index.errors.clone());
        }
        let (name, kind, body, errors) = (parts[0].name, ReferenceKind::Protocol, Vec::new(), Vec::new());
        let reference = Reference { name, kind, repetition: None, body, is_example: true, errors };
        let [inside, outside] =
            PARTIES.map(|it| Ident { name: index.design.names.get(it).expect("it is added"), ..name });
        Ok(Self {
            index,
            library: Library::new(index),
            reference,
            parts,
            players: players(index, parts)?,
            inside,
            outside,
        })
    }

    /// The instances of each troupe, in order. One that is no member takes part if a member's messages can reach it.
    pub fn circles(&self) -> Vec<Vec<AgentId>> {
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

    pub fn plan_graph(&self, agents: &[AgentId]) -> Result<PlanGraph<'_>, Vec<Diagnostic>> {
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
            has_spare_gifts: false,
            must_begin: Vec::new(),
            alone: Vec::new(),
            opens_bare: true,
            opens_from_outside: true,
            is_repeated: true,
            are_repeated: vec![true],
            wiring,
            environment,
            starts,
            bodies,
            cycles,
            recurring,
        })
    }

    pub fn troupe<'n>(&self, lowered: &'n Lowered<'n>, agents: &[AgentId]) -> Result<Troupe<'n>, Vec<Diagnostic>> {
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
