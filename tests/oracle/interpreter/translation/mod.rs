//! Writes the plans of every instance as a [`Program`].

mod blocks;
mod statements;

use plancheck::model::Ident;
use plancheck::source::Name;

use super::cast::Instance;
use super::others::Others;
use super::program::{Address, Handler, Node, NodeId, Program};
use super::scope::Scope;
use super::script::Script;

pub fn program<'a>(script: &'a Script<'a>, others: &'a Others<'a>) -> Program<'a> {
    let cast = script.cast;
    let mut program = Program { first_store: Scope::first_store(cast), ..Program::default() };
    for agent in &cast.instances {
        let mut translator = Translator::new(script, others, agent, None, &mut program);
        for start in &agent.kind.starts {
            let body = translator.block(&start.body);
            if !script.leaves_unbound(agent) {
                translator.program.starts.push(body);
            }
        }
        let triggers =
            agent.kind.plans.iter().flat_map(|plan| plan.triggers.iter().chain(&plan.failures)).map(|it| it.name);
        triggers.filter(|&it| !(agent.minds_sender_of(it) && cast.is_sent(it))).for_each(|it| translator.plans_on(it));
    }
    // A plan that minds its sender is written for each one that it can have.
    let mut next = 0;
    while let Some(node) = program.nodes.get(next) {
        let effects = if let Node::Do { effects, .. } = node { effects.clone() } else { Vec::new() };
        for to in effects.iter().filter_map(|it| it.delivery) {
            let agent = cast.instance(to.agent).expect("a receiver is an instance");
            Translator::new(script, others, agent, to.sender, &mut program).plans_on(to.event);
        }
        next += 1;
    }
    program
}

struct Translator<'a, 'p> {
    script: &'a Script<'a>,
    others: &'a Others<'a>,
    agent: &'a Instance<'a>,
    sender: Option<Name>,
    scope: Scope<'a>,
    program: &'p mut Program<'a>,
}

impl<'a, 'p> Translator<'a, 'p> {
    fn new(
        script: &'a Script<'a>,
        others: &'a Others<'a>,
        agent: &'a Instance<'a>,
        sender: Option<Name>,
        program: &'p mut Program<'a>,
    ) -> Self {
        Self { script, others, agent, sender, scope: Scope::new(script.cast, Some(agent), sender), program }
    }

    fn plans_on(&mut self, event: Name) {
        let address = Address { agent: self.agent.name, event, sender: self.sender };
        let is_among = |events: &[Ident]| events.iter().any(|it| it.name == event);
        let plans = &self.agent.kind.plans;
        if !self.program.written.insert(address) {
            return;
        }
        let is_taken = plans.iter().any(|plan| is_among(&plan.triggers));
        let earlier = self.script.cast.instances.iter().take_while(|it| it.name != self.agent.name);
        for (plan, number) in plans.iter().zip(earlier.map(|it| it.kind.plans.len()).sum::<usize>()..) {
            for (on_failure, _) in
                [(false, &plan.triggers), (true, &plan.failures)].into_iter().filter(|it| is_among(it.1))
            {
                let goals = plan.realises.iter().map(|goal| goal.name).filter(|&goal| on_failure || goal != event);
                let handler = Handler {
                    plan: number,
                    on_failure,
                    context: plan.context.as_ref().map(|it| self.scope.condition(it, true)),
                    context_reads: plan.context.iter().flat_map(|it| self.scope.reads(it)).collect(),
                    body: [self.realises(goals), self.block(&plan.body)].concat(),
                };
                if is_taken {
                    self.program.handlers.entry(address).or_default().push(handler);
                }
            }
        }
    }

    fn add(&mut self, node: Node<'a>) -> Vec<NodeId> {
        self.program.nodes.push(node);
        vec![self.program.nodes.len() - 1]
    }
}
