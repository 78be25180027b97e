//! Turns what was found into agents of the model.

mod atomic;
mod blocks;
mod caveats;
mod expressions;
mod naming;
mod outline;
mod plans;
mod tellers;

pub(super) use naming::on_one_line;

use std::collections::BTreeMap;

use super::cast::{AgentId, Cast};
use super::follow::Facts;
use super::formula::{Fact, Formula};
use super::moves::{Answer, EventId, Move, Party};
use super::syntax::Key;
use crate::model::{Agent, Block, Form, Ident, Start, Statement};
use crate::read::builder::Builder;
use crate::source::{Name, Sources};
use blocks::leaf;
use expressions::expression;
use naming::Naming;
use outline::Outline;

pub(super) fn design(cast: &Cast, facts: &Facts, sources: &Sources, builder: &mut Builder) {
    let outline = Outline::new(cast, facts);
    let mut naming = Naming::new(builder);
    let agents = Vec::from_iter(cast.agents.iter().map(|agent| naming.ident(&agent.name.0, agent.name.1)));
    let events = naming.events(cast, facts, &outline);
    for (id, &name) in agents.iter().enumerate() {
        let (variables, turns) = Default::default();
        let (outline, agents, events, naming) = (&outline, &agents[..], &events[..], &mut naming);
        Emitter {
            cast,
            facts,
            sources,
            outline,
            agents,
            events,
            naming,
            id,
            agent: Agent::new(name),
            variables,
            turns,
        }
        .agent();
    }
    caveats::add_all(cast, facts, &outline, sources, (&agents, &events), builder);
}

/// What the design keeps of an agent's beliefs.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Kept {
    Form(Key, usize),
    Count(Key),
    /// The instances of an agent that have told a belief.
    Tellers(Key, AgentId),
    /// The same, as kept deliveries.
    Receipts(Key, AgentId),
}

/// Writes one agent.
struct Emitter<'a, 'b> {
    cast: &'a Cast,
    facts: &'a Facts,
    sources: &'a Sources,
    outline: &'a Outline,
    agents: &'a [Ident],
    /// The name of each event that is in the design.
    events: &'a [Option<Name>],
    naming: &'a mut Naming<'b>,
    id: AgentId,
    agent: Agent,
    variables: BTreeMap<Kept, Ident>,
    /// The token that each event's atomic plans take in turn.
    turns: BTreeMap<EventId, Name>,
}

impl Emitter<'_, '_> {
    fn agent(mut self) {
        let (written, span) = (&self.cast.agents[self.id], self.agent.name.span);
        self.agent
            .counts
            .extend((written.instances > 1).then(|| expression(Form::Number(written.instances as i64), span)));
        for (role, span) in written.roles.iter().filter(|(role, _)| role.contains(char::is_alphanumeric)) {
            let role = self.naming.ident(role, *span);
            self.agent.roles.extend(self.agents.iter().all(|agent| agent.name != role.name).then_some(role));
        }
        self.declare_variables();
        self.relays();
        self.outline.events[self.id].iter().for_each(|&event| self.plans(event));
        let mut body = self.block(&self.facts.starts[self.id]);
        body.extend(self.closures());
        body.splice(..0, self.turns.values().flat_map(|&turn| leaf(Statement::Post(turn), span)));
        self.agent.starts.extend(body.first().map(|first| first.span).map(|span| Start { span, body }));

        let Agent { name, counts, variables, roles, starts, plans, .. } = self.agent;
        let declared = self.naming.builder.agent(name);
        declared.counts.extend(counts);
        declared.variables.extend(variables);
        declared.roles.extend(roles);
        declared.starts.extend(starts);
        declared.plans.extend(plans);
    }

    /// A trigger that nothing can raise would be an entry. So it is sent by a statement that never runs, which unlike a
    /// `post` still lets a diagram give it as a percept.
    fn closures(&mut self) -> Block<Statement> {
        let own = self.facts.unraised.iter().filter(|&&id| self.facts.events[id].agent == self.id);
        let moves = Vec::from_iter(own.flat_map(|&id| {
            let (name, span) = (self.events[id].expect("it is in the design"), self.facts.events[id].span);
            let message = self.naming.builder.names()[name].to_owned();
            let send = Move::Send { message, to: Party::Own, answer: Answer::Ignored };
            Move::If(Formula::FALSE, send.at(span), Vec::new()).at(span)
        }));
        self.block(&moves)
    }

    fn is_kept(&self, fact: &Fact) -> bool {
        match fact {
            Fact::Believes(key, form) => self.variables.contains_key(&Kept::Form(key.clone(), *form)),
            Fact::AtLeast(..) | Fact::SenderIs(_) => true,
            Fact::Open(_) => false,
        }
    }
}
