//! How the conversation of a random system ends, and the changes that may break it.

use super::Author;
use super::cast::{Sort, Transition, Who};
use crate::designs::tree::pick;

impl Author {
    /// Lets the tasks of an agent rest or start again, and gives some of their states marks and a `do`.
    pub fn close(&mut self, agent: usize, is_cyclic: bool) {
        for who in (0..self.agents[agent].tasks.len()).map(|task| (agent, task)) {
            let (last, again) = (self.task(who).states.len() - 1, self.transition(who, 0));
            for at in 0..=last {
                let entry = self.chance(12).then(|| self.action(&again.scope));
                let marks: &[&str] = match (is_cyclic, at) {
                    (false, _) if at == last => &["end "],
                    (true, 0) => &["end ", "end ", "progress ", "end progress ", ""],
                    _ => &["", "", "", "", "", "", "", "", "end ", "progress "],
                };
                let state = &mut self.agents[agent].tasks[who.1].states[at];
                (state.marks, state.entry) = (pick(&mut self.rng, marks), Vec::from_iter(entry));
            }
            let (is_direct, states) = (self.chance(60), &mut self.task(who).states);
            if is_cyclic && last > 0 && is_direct {
                states.pop();
                states[last - 1].transitions.iter_mut().for_each(|it| it.target %= last);
            } else if is_cyclic && last > 0 {
                states[last].transitions.push(again);
            }
        }
    }

    /// Changes a transition or adds one.
    pub fn disturb(&mut self) {
        let who = self.anyone();
        let states = self.task(who).states.len();
        let (at, target) = (self.rng.usize(..states), self.rng.usize(..states));
        let transitions = &mut self.agents[who.0].tasks[who.1].states[at].transitions;
        let way = match self.rng.u8(..10) {
            change @ 0..4 if !transitions.is_empty() => {
                let old = self.rng.usize(..transitions.len());
                let mut way = if self.rng.bool() { transitions.remove(old) } else { transitions[old].clone() };
                match change {
                    0 => way.target = target,
                    1 => way.condition = Some(self.guard(&way.scope)),
                    2 => self.add_pick(&mut way),
                    _ => self.add_transmission(who, &mut way),
                }
                way
            }
            _ => self.stray_transition(who, target),
        };
        self.task(who).states[at].transitions.push(way);
    }

    /// Adds a last word that nobody waits for, which stays in its queue.
    pub fn add_afterthought(&mut self) {
        let (who, hearer) = (self.anyone(), self.anyone());
        let Some(before_last) = self.task(who).states.len().checked_sub(2) else { return };
        let Some(mut way) = self.task(who).states[before_last].transitions.pop() else { return };
        let signal = self.signal(if who.0 == hearer.0 { "E" } else { "M" }, who.0..who.0 + 1);
        way.actions.push(self.transmission(who.0, &signal, &self.address(who, hearer), &way.scope));
        self.task(who).states[before_last].transitions.push(way);
    }

    fn anyone(&mut self) -> Who {
        let agent = self.rng.usize(..self.agents.len());
        (agent, self.rng.usize(..self.agents[agent].tasks.len()))
    }

    fn stray_transition(&mut self, who: Who, target: usize) -> Transition {
        let mut way = self.transition(who, target);
        match (self.rng.u8(..8), self.rng.choice(&self.deeds).cloned()) {
            (0 | 1, _) => way.head = "timeout ".to_owned(),
            (2 | 3, _) => way.head = "stalled ".to_owned(),
            (4 | 5, Some((deed, from))) if deed.starts_with("send") || deed.starts_with("post") && from == who.0 => {
                let signal = self.signals.iter().find(|it| it.0 == deed[5..]).unwrap().clone();
                way = self.reception(who, &signal, from, target);
            }
            _ => {}
        }
        if self.chance(25) {
            self.add_pick(&mut way);
        }
        way.condition = self.chance(45).then(|| self.guard(&way.scope));
        way.actions.extend(self.chance(45).then(|| self.action(&way.scope)));
        if self.chance(25) {
            self.add_transmission(who, &mut way);
        }
        way
    }

    fn add_pick(&mut self, way: &mut Transition) {
        let agent = self.anyone().0;
        let (sort, from) = match self.rng.u8(..3) {
            0 if self.has_colours => (Sort::Colour, format!("{{Red}} + {}", self.leaf(Sort::Colours, &way.scope))),
            1 => (Sort::Agent(agent), format!("(all {}) - {{}}", self.agents[agent].name)),
            _ => (Sort::Number, format!("1..{}", self.leaf(Sort::Number, &way.scope))),
        };
        way.head += &format!("pick {} in {from} ", self.bind(sort, &mut way.scope));
    }

    /// Sends a message to whatever an expression gives, perhaps its own kind, and gives the receiver a way to take it.
    fn add_transmission(&mut self, who: Who, way: &mut Transition) {
        let hearer = self.anyone();
        let is_event = hearer.0 == who.0 && self.rng.bool();
        let signal = self.signal(if is_event { "E" } else { "M" }, hearer.0..hearer.0 + 1);
        let sort = pick(&mut self.rng, &[Sort::Agent(hearer.0), Sort::Agents(hearer.0)]);
        let to = match self.leaf(sort, &way.scope) {
            _ if is_event => self.address(who, hearer),
            to if to != "none" && to != "{}" => to,
            _ if hearer.0 == who.0 => format!("(all {}) - self", self.agents[who.0].name),
            _ => self.address(who, hearer),
        };
        way.actions.push(self.transmission(who.0, &signal, &to, &way.scope));
        let attention = pick(&mut self.rng, &[0, 60, 100, 100]);
        for at in 0..self.task(hearer).states.len() {
            if self.chance(attention) {
                let mut take = self.reception(hearer, &signal, who.0, at);
                // A sender that is named by an expression takes the place of the last bound name.
                if let Some((head, _)) = take.head.clone().split_once(" from x").filter(|_| self.chance(25)) {
                    take.scope.names.pop();
                    let sender = self.leaf(Sort::Agent(who.0), &self.transition(hearer, at).scope);
                    let sender = if sender == "none" { format!("other: {}", self.agents[who.0].name) } else { sender };
                    take.head = format!("{head} from {sender} ");
                }
                take.actions.extend(self.rng.bool().then(|| self.action(&take.scope)));
                self.task(hearer).states[at].transitions.push(take);
            }
        }
    }
}
