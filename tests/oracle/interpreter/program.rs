//! The design's plans as numbered statements, each knowing its tokens and its receivers in one check.

use std::collections::BTreeMap;

use plancheck::conformance::Loops;
use plancheck::model::{Agent, Design, Shape, Statement, Step, leaves};
use plancheck::source::Name;

use super::others::Others;
use super::roles::{is_left_unbound, players};
use super::script::{Script, Sort};
use super::term::Token;

/// A position in [`Program::nodes`].
pub type NodeId = usize;

/// An event at an agent: a trigger, or what a `wait` waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub agent: Name,
    pub event: Name,
}

/// One way for a statement to go.
#[derive(Clone, Copy)]
pub struct Effect {
    pub token: Option<Token>,
    pub delivery: Option<Address>,
}

pub enum Node {
    /// Has any one of the effects. An `achieve` then awaits the plan that it started.
    Do {
        effects: Vec<Effect>,
        awaits: bool,
    },
    Wait(Address),
    Par(Vec<Vec<NodeId>>),
    /// An `alt`, an `opt`, or the choice at the end of a round of a loop.
    Choice(Vec<Branch>),
}

pub struct Branch {
    pub body: Vec<NodeId>,
    /// Whether it is chosen only as the wait that comes next passes.
    pub guarded: bool,
}

/// A plan as it runs on one of its triggers.
pub struct Handler {
    /// Tells plans apart, whichever of their triggers starts them.
    pub plan: usize,
    pub body: Vec<NodeId>,
}

#[derive(Default)]
pub struct Program {
    pub nodes: Vec<Node>,
    /// The `start` blocks that run.
    pub starts: Vec<Vec<NodeId>>,
    pub handlers: BTreeMap<Address, Vec<Handler>>,
    /// For a wait that is the first statement of a region of an `alt`, the events of all such waits in that `alt`.
    pub rivals: BTreeMap<NodeId, Vec<Name>>,
}

impl Program {
    pub fn new(script: &Script, others: &Others) -> Self {
        let mut program = Program::default();
        let mut plans = 0..;
        for agent in &script.design.agents {
            let mut lowering = Lowering { script, others, agent, program: &mut program };
            for start in &agent.starts {
                let body = lowering.block(&start.body);
                if !is_left_unbound(agent, &script.binding) {
                    lowering.program.starts.push(body);
                }
            }
            for (plan, number) in agent.plans.iter().zip(&mut plans) {
                for trigger in &plan.triggers {
                    let goals = plan.realises.iter().map(|goal| goal.name).filter(|&goal| goal != trigger.name);
                    let body = [lowering.realises(goals), lowering.block(&plan.body)].concat();
                    let address = lowering.here(trigger.name);
                    lowering.program.handlers.entry(address).or_default().push(Handler { plan: number, body });
                }
            }
        }
        program
    }

    pub fn plans_on(&self, trigger: Address) -> &[Handler] {
        self.handlers.get(&trigger).map_or(&[], Vec::as_slice)
    }
}

/// Whether the agent has a plan on the event or a `wait` for it.
pub fn can_take(design: &Design, agent: Name, event: Name) -> bool {
    design.agents.iter().filter(|it| it.name.name == agent).any(|agent| {
        let mut bodies = agent.starts.iter().map(|it| &it.body).chain(agent.plans.iter().map(|it| &it.body));
        agent.plans.iter().flat_map(|plan| &plan.triggers).any(|trigger| trigger.name == event)
            || bodies.any(|body| leaves(body).any(|(it, _)| *it == Statement::Wait(event)))
    })
}

fn begins_with_wait(block: &[Step<Statement>]) -> bool {
    block.first().is_some_and(|step| match &step.shape {
        Shape::Leaf(statement) => matches!(statement, Statement::Wait(_)),
        Shape::Loop(_) | Shape::Forever(_) | Shape::Alt(_) => {
            step.shape.regions().iter().all(|it| begins_with_wait(it))
        }
        _ => false,
    })
}

struct Lowering<'a> {
    script: &'a Script<'a>,
    others: &'a Others<'a>,
    agent: &'a Agent,
    program: &'a mut Program,
}

impl Lowering<'_> {
    fn here(&self, event: Name) -> Address {
        Address { agent: self.agent.name.name, event }
    }

    fn add(&mut self, node: Node) -> Vec<NodeId> {
        self.program.nodes.push(node);
        vec![self.program.nodes.len() - 1]
    }

    fn block(&mut self, block: &[Step<Statement>]) -> Vec<NodeId> {
        (0..block.len()).flat_map(|at| self.step(&block[at].shape, &block[at + 1..])).collect()
    }

    fn branch(&mut self, block: &[Step<Statement>]) -> Branch {
        Branch { body: self.block(block), guarded: begins_with_wait(block) }
    }

    fn step(&mut self, step: &Shape<Statement>, rest: &[Step<Statement>]) -> Vec<NodeId> {
        let go_on = Branch { body: Vec::new(), guarded: begins_with_wait(rest) };
        let node = match step {
            Shape::Leaf(statement) => self.statement(statement.clone()),
            Shape::Par(regions) => Node::Par(regions.iter().map(|region| self.block(region)).collect()),
            Shape::Alt(regions) => self.alt(regions),
            Shape::Opt(body) => Node::Choice(vec![self.branch(body), go_on]),
            Shape::Loop(body) | Shape::Forever(body) if self.script.loops == Loops::Once => return self.block(body),
            Shape::Loop(body) => return self.rounds(body, Some(go_on)),
            Shape::Forever(body) => return self.rounds(body, None),
            _ => unreachable!("no design here has instances or variables"),
        };
        self.add(node)
    }

    /// The body, then a choice between the way out and all of this again.
    fn rounds(&mut self, body: &[Step<Statement>], way_out: Option<Branch>) -> Vec<NodeId> {
        let mut round = self.branch(body);
        let the_choice = self.program.nodes.len();
        round.body.push(the_choice);
        let first_round = round.body.clone();
        self.add(Node::Choice([round].into_iter().chain(way_out).collect()));
        first_round
    }

    fn alt(&mut self, regions: &[Vec<Step<Statement>>]) -> Node {
        let branches: Vec<Branch> = regions.iter().map(|region| self.branch(region)).collect();
        let mut first_waits = BTreeMap::new();
        for (region, branch) in regions.iter().zip(&branches) {
            if let Some(Step { shape: Shape::Leaf(Statement::Wait(event)), .. }) = region.first() {
                first_waits.insert(branch.body[0], *event);
            }
        }
        for &wait in first_waits.keys() {
            self.program.rivals.insert(wait, first_waits.values().copied().collect());
        }
        Node::Choice(branches)
    }

    fn realises(&mut self, goals: impl Iterator<Item = Name>) -> Vec<NodeId> {
        let effects: Vec<_> = goals.map(|goal| Effect { delivery: None, ..self.post(goal) }).collect();
        if effects.is_empty() {
            return Vec::new();
        }
        let node = self.in_any_order(effects);
        self.add(node)
    }

    fn in_any_order(&mut self, effects: Vec<Effect>) -> Node {
        Node::Par(effects.into_iter().map(|it| self.add(Node::Do { effects: vec![it], awaits: false })).collect())
    }

    fn statement(&mut self, statement: Statement) -> Node {
        let effects = match statement {
            Statement::Post(event) | Statement::Achieve(event) => vec![self.post(event)],
            Statement::Send { message, to } => self.send(message, to.map(|it| it.name)),
            Statement::Act(action) => self.act(action),
            Statement::Wait(event) => return Node::Wait(self.here(event)),
            Statement::Write(belief) => {
                let events = self.agent.beliefs.iter().filter(|it| it.name.name == belief).flat_map(|it| &it.posts);
                return self.in_any_order(events.map(|event| self.post(event.name)).collect());
            }
            _ => unreachable!("no design here has instances or variables"),
        };
        Node::Do { effects, awaits: matches!(statement, Statement::Achieve(_)) }
    }

    fn post(&self, event: Name) -> Effect {
        Effect { token: self.script.occurrence(event, self.agent.name.name), delivery: Some(self.here(event)) }
    }

    fn act(&self, action: Name) -> Vec<Effect> {
        let me = self.agent.name.name;
        let token = self.script.passage(action, me, None);
        let answers = self.others.answers(me, action);
        if answers.is_empty() {
            return vec![Effect { token, delivery: None }];
        }
        answers.into_iter().map(|answer| Effect { token, delivery: Some(self.here(answer)) }).collect()
    }

    fn send(&self, message: Name, to: Option<Name>) -> Vec<Effect> {
        let me = self.agent.name.name;
        let receivers = match to {
            Some(to) => self.script.binding.get(&to).map_or_else(|| players(self.script.design, to), |&it| vec![it]),
            None => self.unnamed_receivers(message),
        };
        if receivers.is_empty() {
            return vec![Effect { token: self.script.occurrence(message, me), delivery: None }];
        }
        let to_one = |agent| Effect {
            token: self.script.passage(message, me, Some(agent)),
            delivery: Some(Address { agent, event: message }),
        };
        receivers.into_iter().map(to_one).collect()
    }

    /// Who may get a `send` that has no `to`.
    fn unnamed_receivers(&self, message: Name) -> Vec<Name> {
        let design = self.script.design;
        let agents = design.agents.iter().map(|it| it.name.name);
        let takers: Vec<Name> = agents.filter(|&it| can_take(design, it, message)).collect();
        let arrows = self.script.all(Sort::Message).filter(|it| it.name == message);
        let named: Vec<Name> =
            arrows.filter(|it| it.from == Some(self.agent.name.name)).filter_map(|it| it.to).collect();
        let both = takers.iter().copied().filter(|it| named.contains(it)).collect();
        [both, takers, named].into_iter().find(|it| !it.is_empty()).unwrap_or_default()
    }
}
