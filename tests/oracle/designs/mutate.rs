//! Random changes to plans: slips, stray statements, and other conversations.

use fastrand::Rng;

use super::cast::{Cast, Part};
use super::reference::{Sort, Token};
use super::tree::Keyword::{Alt, Forever, Loop, Opt, Par};
use super::tree::{Body, Tree, block, chance, line, pick, random_block};

/// Other references may have `Query` and its answers, and a design may declare the last two as percepts.
const FROM_ELSEWHERE: [&str; 4] = ["Yes", "No", "Tick", "TimeOut"];

pub struct Mutator<'a> {
    pub rng: &'a mut Rng,
    pub cast: &'a mut Cast,
    pub tokens: &'a [Token],
}

impl Mutator<'_> {
    /// Changes one block of one plan.
    pub fn mutate(&mut self) {
        let at = self.rng.usize(..self.cast.members.len());
        if let Some(mut body) = self.cast.members[at].body.take() {
            self.change(&mut body, self.cast.members[at].part);
            self.cast.members[at].body = Some(body);
        }
    }

    /// Adds a plan or a `start` block that is made at random.
    pub fn add_member(&mut self) {
        let part = pick(self.rng, &self.cast.parts);
        let body = self.body(part, 2);
        let trigger = match self.rng.u8(..8) {
            0 => return self.cast.start(part, body),
            1 | 2 => self.cast.new_event(),
            3 => pick(self.rng, &FROM_ELSEWHERE).to_owned(),
            4 => self.list(),
            _ => self.any_event(),
        };
        let realises = if chance(self.rng, 10) { format!(" realises {}", self.list()) } else { String::new() };
        self.cast.plan(part, &(trigger + &realises), body);
    }

    fn change(&mut self, body: &mut Body, part: Part) {
        let at = self.rng.usize(..=body.len());
        if let Some(Tree::Block(_, regions)) = body.get_mut(at)
            && chance(self.rng, 70)
        {
            let region = self.rng.usize(..regions.len());
            return self.change(&mut regions[region], part);
        }
        let end = (at + self.rng.usize(1..=2)).min(body.len());
        let old: Body = body[at..end].to_vec();
        let new = match self.rng.u8(..14) {
            0 => Vec::new(),
            1 => old.into_iter().rev().collect(),
            2 => [old.clone(), old].concat(),
            3 => block(Par, [old.clone(), old]),
            4 | 5 => block(pick(self.rng, &[Opt, Loop, Forever]), [old]),
            6 | 7 => block(pick(self.rng, &[Alt, Par]), [old, self.body(part, 1)]),
            8 => block(Alt, [old, [self.wait_for_elsewhere(), self.body(part, 0)].concat()]),
            9 => [self.wait_for_elsewhere(), old].concat(),
            10 => self.ask_elsewhere(old, part),
            _ => [self.body(part, 1), old].concat(),
        };
        body.splice(at..end, new);
    }

    fn wait_for_elsewhere(&mut self) -> Body {
        line(format!("wait {}", pick(self.rng, &FROM_ELSEWHERE)))
    }

    /// Goes on with `then` once `Query` is answered.
    fn ask_elsewhere(&mut self, then: Body, part: Part) -> Body {
        if self.rng.bool() {
            return [line("act Query"), block(Alt, [line("wait Yes"), line("wait No")]), then].concat();
        }
        self.cast.plan(part, "Yes", then.clone());
        self.cast.plan(part, "No", if self.rng.bool() { then } else { line("act Query") });
        line("act Query")
    }

    fn body(&mut self, part: Part, depth: u8) -> Body {
        let step = |it: &mut Self| {
            if depth > 0 && chance(it.rng, 25) {
                random_block(&mut it.rng.fork(), &[Par, Alt, Alt, Opt, Opt, Loop, Forever], |_| {
                    it.body(part, depth - 1)
                })
            } else {
                Tree::Leaf(it.statement(part))
            }
        };
        (0..pick(self.rng, &[0, 1, 1, 1, 2, 2])).map(|_| step(self)).collect()
    }

    fn statement(&mut self, part: Part) -> String {
        let receiver = pick(self.rng, &self.cast.parts);
        match self.rng.u8(..16) {
            0 | 1 => format!("post {}", self.list()),
            2 | 3 => format!("achieve {}", self.list()),
            4 | 5 => format!("wait {}", self.any_event()),
            6 => format!("wait {}", self.list()),
            7 => format!("send {}", self.list()),
            8 => format!("send {} to {}", self.list(), pick(self.rng, &[receiver.agent, receiver.role])),
            9 => format!("send {} to {}, {}", self.own_event(), self.cast.parts[0], self.cast.parts[1]),
            10 => {
                let posts = self.list();
                format!("write {}", self.cast.belief(part, &posts))
            }
            _ => match self.rng.choice(self.tokens) {
                Some(Token { name, sort: Sort::MessageTo(receiver), .. }) => format!("send {name} to {receiver}"),
                Some(Token { name, sort: Sort::Action, .. }) => format!("act {name}"),
                Some(Token { name, sort: Sort::Percept, .. }) => format!("wait {name}"),
                Some(Token { name, sort: Sort::Goal, .. }) => format!("post {name}"),
                None => "act Query".to_owned(),
            },
        }
    }

    fn list(&mut self) -> String {
        let (first, second) = (self.own_event(), self.own_event());
        if first != second && chance(self.rng, 20) { format!("{first}, {second}") } else { first }
    }

    fn any_event(&mut self) -> String {
        match self.rng.choice(self.tokens) {
            Some(token) if chance(self.rng, 40) => token.name.clone(),
            _ => pick(self.rng, &self.cast.events),
        }
    }

    /// An event that the design may post, so no percept.
    fn own_event(&mut self) -> String {
        let event = self.any_event();
        if self.tokens.iter().any(|it| it.name == event && it.sort == Sort::Percept) { "e0".to_owned() } else { event }
    }
}
