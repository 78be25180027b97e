//! The episodes of a conversation. Each task takes its part in them in the same order, so they do not block.

use std::ops::Range;

use super::Author;
use super::cast::{Sort, State, Transition, Who};
use super::expressions::Scope;
use crate::designs::tree::pick;

/// A message or an event, with the sorts of its arguments.
pub type Signal = (String, Vec<Sort>);

impl Author {
    pub fn add_episode(&mut self, part: Range<usize>) {
        let tasks = part.clone().flat_map(|agent| (0..self.agents[agent].tasks.len()).map(move |task| (agent, task)));
        let mut tasks = Vec::from_iter(tasks);
        self.rng.shuffle(&mut tasks);
        let (one, other) = (tasks[0], tasks[tasks.len() - 1]);
        if one == other || self.chance(15) {
            return self.ponder(one);
        }
        let stem = if one.0 == other.0 { "E" } else { "M" };
        let [first, second] = [(); 2].map(|()| self.signal(stem, part.clone()));
        match [one, other].map(|who| self.agents[who.0].count.filter(|_| stem == "M")) {
            [None, None] if self.chance(30) => self.decide(one, other, [first, second]),
            [None, None] => self.tell(one, other, &first),
            [None, Some(_)] if self.is_symmetric || self.chance(25) => self.serve_each(one, other, &first),
            [None, Some(_)] => self.tell(one, other, &first),
            [Some(count), _] => {
                let reply = self.chance(40).then_some(&second);
                self.gather((one, count), other, &first, reply);
            }
        }
    }

    /// A name that is used already, now and then, so that messages can be mistaken for each other.
    pub fn signal(&mut self, stem: &str, part: Range<usize>) -> Signal {
        if let Some(old) = self.rng.choice(&self.signals).filter(|it| it.0.starts_with(stem) && self.rng.u8(..4) == 0) {
            return old.clone();
        }
        let sorts = (0..pick(&mut self.rng, &[0, 0, 1, 1, 1, 2])).map(|_| self.sort(part.clone())).collect();
        self.signals.push((format!("{stem}{}", self.signals.len()), sorts));
        self.signals[self.signals.len() - 1].clone()
    }

    /// The action that sends or posts `signal`.
    pub fn transmission(&mut self, from: usize, (name, sorts): &Signal, to: &str, scope: &Scope) -> String {
        let verb = if name.starts_with('E') { "post" } else { "send" };
        self.deeds.push((format!("{verb} {name}"), from));
        let argument =
            |&sort| if sort == Sort::Truth && self.chance(15) { "any".into() } else { self.value(sort, scope) };
        format!("{verb} {name}{} to {to}", listed(sorts.iter().map(argument).collect()))
    }

    /// A transition of `who` that takes `signal`. If the sender has numbered instances, it is the last name bound.
    pub fn reception(&mut self, who: Who, (name, sorts): &Signal, from: usize, target: usize) -> Transition {
        let mut transition = self.transition(who, target);
        let parameters = listed(sorts.iter().map(|&sort| self.bind(sort, &mut transition.scope)).collect());
        transition.head = if name.starts_with('E') {
            format!("on {name}{parameters} ")
        } else {
            self.deeds.push((format!("receive {name}"), who.0));
            let mut sender = self.agents[from].name.clone();
            if self.agents[from].count.is_some() || self.chance(15) {
                sender = format!("{}: {sender}", self.bind(Sort::Agent(from), &mut transition.scope));
            }
            format!("receive {name}{parameters} from {sender} ")
        };
        transition
    }

    /// One task tells another, or every instance of another.
    fn tell(&mut self, teller: Who, hearer: Who, signal: &Signal) {
        // As often as not it does so in the transition that it has just begun.
        let states = &mut self.agents[teller.0].tasks[teller.1].states;
        let before = states.len().checked_sub(2).filter(|&at| states[at].transitions.len() == 1 && self.rng.bool());
        let begun = before.and_then(|_| states.pop().and(states.last_mut()?.transitions.pop()));
        let mut transition = begun.unwrap_or_else(|| self.onward(teller));
        transition.actions.push(self.transmission(teller.0, signal, &self.address(teller, hearer), &transition.scope));
        self.add_stage(teller, vec![transition]);
        self.hear(hearer, std::slice::from_ref(signal), teller.0);
    }

    /// One task chooses between two things to tell.
    fn decide(&mut self, teller: Who, hearer: Who, signals: [Signal; 2]) {
        let mut ways = self.fork(teller);
        for (way, signal) in ways.iter_mut().zip(&signals) {
            way.actions.push(self.transmission(teller.0, signal, &self.address(teller, hearer), &way.scope));
        }
        self.add_stage(teller, ways);
        self.hear(hearer, &signals, teller.0);
    }

    /// One task tells every instance of another, in any order.
    fn serve_each(&mut self, server: Who, client: Who, signal: &Signal) {
        let (served, clients) = (self.tally(server, client.0), self.agents[client.0].name.clone());
        let [mut serve, mut leave] = [(); 2].map(|()| self.onward(server));
        let name = self.bind(Sort::Agent(client.0), &mut serve.scope);
        serve.head = format!("pick {name} in (all {clients}) - {served} ");
        serve.actions = vec![format!("set {served} = {served} + {name}")];
        serve.actions.push(self.transmission(server.0, signal, &name, &serve.scope));
        serve.target -= 1;
        (leave.condition, leave.actions) = (Some(format!("{served} == (all {clients})")), vec![emptied(&served)]);
        self.add_stage(server, vec![serve, leave]);
        self.hear(client, std::slice::from_ref(signal), server.0);
    }

    /// Every instance tells one task, which may answer each at once, or all together at the end.
    fn gather(&mut self, (client, count): (Who, usize), server: Who, signal: &Signal, reply: Option<&Signal>) {
        let mut ask = self.onward(client);
        ask.actions.push(self.transmission(client.0, signal, &self.address(client, server), &ask.scope));
        self.add_stage(client, vec![ask]);

        let (heard, mut leave) = (self.tally(server, client.0), self.onward(server));
        let mut take = self.reception(server, signal, client.0, leave.target - 1);
        let name = take.scope.names[take.scope.names.len() - 1].name.clone();
        take.condition = self.rng.bool().then(|| format!("not {name} in {heard}"));
        take.actions.push(format!("set {heard} = {heard} + {name}"));
        leave.condition = Some(format!("size({heard}) == {count}"));
        if let Some(reply) = reply {
            let (way, to) =
                if self.is_symmetric || self.rng.bool() { (&mut take, &name) } else { (&mut leave, &heard) };
            way.actions.push(self.transmission(server.0, reply, to, &way.scope));
            self.hear(client, std::slice::from_ref(reply), server.0);
        }
        leave.actions.push(emptied(&heard));
        self.add_stage(server, vec![take, leave]);
    }

    /// A task moves by itself.
    fn ponder(&mut self, who: Who) {
        let mut ways = if self.rng.bool() { self.fork(who) } else { vec![self.onward(who)] };
        match self.rng.u8(..6) {
            0 => ways[0].head = "timeout ".to_owned(),
            1 => ways[0].head = "stalled ".to_owned(),
            2 | 3 => ways[0].head = format!("pick {} in 0..Top ", self.bind(Sort::Number, &mut ways[0].scope)),
            _ => {}
        }
        ways.iter_mut().for_each(|way| way.actions.push(self.action(&way.scope)));
        self.add_stage(who, ways);
    }

    fn hear(&mut self, who: Who, signals: &[Signal], from: usize) {
        let target = self.task(who).states.len();
        let ways = signals.iter().map(|signal| self.reception(who, signal, from, target)).collect();
        self.add_stage(who, ways);
    }

    /// Two ways on, of which at least one is open.
    fn fork(&mut self, who: Who) -> Vec<Transition> {
        let [mut one, mut other] = [(); 2].map(|()| self.onward(who));
        let guard = self.guard(&one.scope);
        other.condition = self.chance(70).then(|| format!("not ({guard})"));
        one.condition = Some(guard);
        vec![one, other]
    }

    fn onward(&mut self, who: Who) -> Transition {
        let target = self.task(who).states.len();
        self.transition(who, target)
    }

    /// Gives the last state these transitions, with some more actions, and adds a state after it.
    fn add_stage(&mut self, who: Who, mut ways: Vec<Transition>) {
        for way in &mut ways {
            if self.chance(45) {
                way.actions.insert(self.rng.usize(..=way.actions.len()), self.action(&way.scope));
            }
        }
        let states = &mut self.task(who).states;
        states.last_mut().unwrap().transitions = ways;
        states.push(State::default());
    }

    pub fn address(&self, from: Who, to: Who) -> String {
        let agent = &self.agents[to.0];
        match agent.count {
            _ if from.0 == to.0 => agent.tasks[to.1].name.clone(),
            None => agent.name.clone(),
            Some(_) => format!("all {}", agent.name),
        }
    }

    /// A set of the instances of `agent` that is empty between episodes.
    fn tally(&mut self, who: Who, agent: usize) -> String {
        let name = format!("tally{}of{agent}", who.1);
        let declaration = format!("var {name}: set of {}\n", self.agents[agent].name);
        let tallies = &mut self.task(who).tallies;
        tallies.extend((!tallies.contains(&declaration)).then_some(declaration));
        name
    }
}

fn emptied(set: &str) -> String {
    format!("set {set} = {{}}")
}

fn listed(items: Vec<String>) -> String {
    if items.is_empty() { String::new() } else { format!("({})", items.join(", ")) }
}
