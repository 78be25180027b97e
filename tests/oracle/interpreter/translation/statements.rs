//! The statements of a plan.

use plancheck::model::{Expression, Indexed, Statement};
use plancheck::source::Name;

use super::Translator;
use crate::interpreter::program::{Address, Branch, Effect, Node, NodeId, Party};
use crate::interpreter::script::Sort;

impl<'a> Translator<'a, '_> {
    pub fn statement(&mut self, statement: &'a Statement) -> Node<'a> {
        let (effects, to) = match *statement {
            Statement::Post(event) | Statement::Achieve(event) => (vec![self.post(event)], None),
            Statement::Send { message, to: None } => (self.send(message, self.unnamed_receivers(message)), None),
            Statement::Send { message, to: Some(name) } => self.send_to(message, &Indexed { name, index: None }.into()),
            Statement::SendTo(message, ref to) => self.send_to(message, to),
            Statement::Act(action) => (self.act(action), None),
            Statement::Wait(event) => return self.wait(event, None),
            Statement::WaitFrom(event, ref from) => return self.wait(event, Some(from)),
            Statement::WaitUntil(ref condition) => return Node::Until(self.scope.condition(condition, true)),
            Statement::Write(belief) => {
                return self.in_any_order(self.agent.posts(belief).into_iter().map(|it| self.post(it)).collect());
            }
            Statement::Set(ref it) => {
                let name = it.variable.name;
                return Node::Set((self.agent.name, name), self.scope.assignment(name, &it.value));
            }
            Statement::Fail => return Node::Fail,
            _ => unreachable!("there is no other statement"),
        };
        let is_goal = |name| {
            let goals = self.script.cast.design.goals.iter();
            goals.flat_map(|goal| goal.children.iter().chain([&goal.name])).any(|it| it.name == name)
        };
        let is_posted = matches!(statement, Statement::Post(_) | Statement::Achieve(_));
        let shown = statement.made().filter(|&name| !is_posted || is_goal(name));
        self.program.behaviour.extend(shown.map(|name| (self.program.nodes.len(), name)));
        Node::Do { effects, awaits: matches!(statement, Statement::Achieve(_)), to }
    }

    pub fn realises(&mut self, goals: impl Iterator<Item = Name>) -> Vec<NodeId> {
        let goals = Vec::from_iter(goals);
        self.program.behaviour.extend((self.program.nodes.len()..).zip(goals.iter().copied()));
        let effects: Vec<_> = goals.iter().map(|&goal| Effect { delivery: None, ..self.post(goal) }).collect();
        if effects.is_empty() {
            return Vec::new();
        }
        let node = self.in_any_order(effects);
        self.add(node)
    }

    fn in_any_order(&mut self, effects: Vec<Effect>) -> Node<'a> {
        let region = |it| Branch {
            body: self.add(Node::Do { effects: vec![it], awaits: false, to: None }),
            ..Branch::default()
        };
        Node::Par(effects.into_iter().map(region).collect())
    }

    fn address(&self, agent: Name, event: Name, sender: Option<Name>) -> Address {
        let minds = |_: &Name| self.script.cast.instance(agent).is_some_and(|it| it.minds_sender_of(event));
        Address { agent, event, sender: sender.filter(minds) }
    }

    /// The role or type that an expression is the name of, if it is no more than that.
    fn role(&self, expression: &Expression) -> Option<Name> {
        let name = expression.name()?.name;
        (!self.scope.bound.contains_key(&name) && self.scope.variable(name).is_none()).then_some(name)
    }

    fn wait(&self, event: Name, from: Option<&Expression>) -> Node<'a> {
        let (me, cast) = (self.agent.name, self.script.cast);
        let (senders, from) = match from.map(|it| (self.role(it), it)) {
            None => (cast.instances.iter().map(|it| it.name).collect(), None),
            Some((Some(role), _)) => (cast.players(role), None),
            Some((None, from)) => {
                let (senders, reading) = self.scope.party(from);
                (senders, Some(reading))
            }
        };
        // A delivery with no sender counts as from the agent itself.
        let senders = senders.iter().copied().map(Some).chain(senders.contains(&me).then_some(None));
        let mut takes: Vec<_> = senders.map(|sender| self.address(me, event, sender)).collect();
        takes.dedup();
        Node::Wait { event, takes, from }
    }

    fn post(&self, event: Name) -> Effect {
        let me = self.agent.name;
        Effect { token: self.script.occurrence(event, me), delivery: Some(self.address(me, event, self.sender)) }
    }

    fn act(&self, action: Name) -> Vec<Effect> {
        let me = self.agent.name;
        let token = self.script.passage(action, me, None);
        let answers = self.others.answers(me, action);
        if answers.is_empty() {
            return vec![Effect { token, delivery: None }];
        }
        answers.into_iter().map(|answer| Effect { token, delivery: Some(self.address(me, answer, None)) }).collect()
    }

    fn send_to(&self, message: Name, to: &Expression) -> (Vec<Effect>, Party<'a>) {
        let Some(role) = self.role(to) else {
            let (receivers, reading) = self.scope.party(to);
            return (receivers.into_iter().map(|it| self.send_one(message, it)).collect(), Some(reading));
        };
        let receivers = self.script.binding.get(&role).map_or_else(|| self.script.cast.players(role), |&it| vec![it]);
        (self.send(message, receivers), None)
    }

    fn send(&self, message: Name, receivers: Vec<Name>) -> Vec<Effect> {
        if receivers.is_empty() {
            return vec![Effect { token: self.script.occurrence(message, self.agent.name), delivery: None }];
        }
        receivers.into_iter().map(|it| self.send_one(message, it)).collect()
    }

    fn send_one(&self, message: Name, to: Name) -> Effect {
        let me = self.agent.name;
        Effect {
            token: self.script.passage(message, me, Some(to)),
            delivery: Some(self.address(to, message, Some(me))),
        }
    }

    /// Who may get a `send` that has no `to`.
    fn unnamed_receivers(&self, message: Name) -> Vec<Name> {
        let cast = self.script.cast;
        let takers: Vec<Name> =
            cast.instances.iter().map(|it| it.name).filter(|&it| cast.can_take(it, message)).collect();
        let arrows = self.script.all(Sort::Message).filter(|it| it.name == message);
        let named: Vec<Name> = arrows.filter(|it| it.from == Some(self.agent.name)).filter_map(|it| it.to).collect();
        let both = takers.iter().copied().filter(|it| named.contains(it)).collect();
        [both, takers, named].into_iter().find(|it| !it.is_empty()).unwrap_or_default()
    }
}
