//! A protocol, and plans that follow it but for a slip now and then. The boss leads.

use super::{Kind, Spot, Writer, headed, if_else};
use crate::designs::tree::Keyword::{Alt, Opt, Par};
use crate::designs::tree::{Body, block, braced, line, pick};

/// Steps of the protocol, and the boss's statements for them.
type Passage = (Body, Body);

impl Writer {
    /// The protocol, and what the boss begins with.
    pub(super) fn conversation(&mut self) -> (String, Body) {
        let spot = Spot::top(Kind::Boss, None, 2);
        let (first, second) = (self.with_workers(&spot), self.passage(&spot));
        let (steps, body) = if self.chance(25) { joined(second, first) } else { joined(first, second) };
        (braced("protocol Main", &steps), body)
    }

    fn passages(&mut self, spot: &Spot) -> Passage {
        let first = self.passage(spot);
        if self.chance(25) { joined(first, self.passage(spot)) } else { first }
    }

    fn passage(&mut self, spot: &Spot) -> Passage {
        let inside = spot.deeper();
        let (steps, body) = match self.rng.u8(..12) {
            _ if spot.depth == 0 => self.exchange(spot),
            0..3 if spot.bound.is_empty() => self.with_workers(spot),
            3 => {
                let ((steps, body), bounds) = (self.passages(&inside), self.bounds());
                (headed(&bounds, steps), headed(&if self.chance(25) { self.bounds() } else { bounds }, body))
            }
            4 => {
                let (one, other) = (self.passage(&inside), self.passage(&inside));
                (block(Alt, [one.0, other.0]), if_else(&self.condition(spot), one.1, other.1))
            }
            5 => {
                let (one, other) = (self.passage(&inside), self.passage(&inside));
                (block(Par, [one.0, other.0]), block(Par, [one.1, other.1]))
            }
            6 | 7 if spot.bound.is_empty() => self.attempts(&inside),
            _ => self.exchange(spot),
        };
        match self.rng.u8(..24) {
            0 => (steps, [self.step(&Spot { depth: 0, ..spot.clone() }), body].concat()),
            1 => (steps, block(Opt, [body])),
            2 | 3 => (block(Opt, [steps]), body),
            4..8 => (steps, [self.assignment(spot), body].concat()),
            _ => (steps, body),
        }
    }

    fn with_workers(&mut self, spot: &Spot) -> Passage {
        let ((name, inside), keyword) = (spot.binding(), self.one_of(&["each", "each", "some"]));
        let ((steps, body), all) = (self.passages(&inside), format!("{keyword} {name}: Worker"));
        if self.chance(70) {
            return (headed(&all, steps), headed(&all, body));
        }
        let steps =
            if keyword == "each" { headed(&all, block(Opt, [steps])) } else { block(Opt, [headed(&all, steps)]) };
        (steps, headed(&format!("{keyword} {name}{}", self.among(spot)), body))
    }

    /// A goal whose first plan may fail, after which a second one or a failure plan takes over.
    fn attempts(&mut self, spot: &Spot) -> Passage {
        let (goal, one, other, condition) =
            (self.fresh("G"), self.passage(spot), self.passage(spot), self.condition(spot));
        let failure = [line("set n = 2"), line("fail")].concat();
        let on = if self.chance(50) { format!("failed {goal}") } else { format!("{goal} when n == 2") };
        self.plan(Kind::Boss, &goal, [one.1, if_else(&condition, failure, Vec::new())].concat());
        self.plan(Kind::Boss, &on, other.1);
        ([one.0, block(Opt, [other.0])].concat(), line(format!("achieve {goal}")))
    }

    fn exchange(&mut self, spot: &Spot) -> Passage {
        let unbound = if self.has_favourite { "Worker[2]" } else { "Worker" };
        let (worker, message) = (spot.bound.last().map_or(unbound, String::as_str), self.fresh("M"));
        let told = (line(format!("Boss -> {worker}: {message}")), line(format!("send {message} to {worker}")));
        match self.rng.u8(..10) {
            _ if spot.bound.is_empty() && self.chance(75) => {
                (line(format!("Boss -> World: {message}")), line(format!("act {message}")))
            }
            0 | 1 => {
                let body = self.assignment(&Spot::top(Kind::Worker, Some(Kind::Boss), 0));
                self.plan(Kind::Worker, &message, body);
                told
            }
            2 if worker != "Worker" => joined(told, self.delegation(worker, &message)),
            _ => joined(told, self.answer(worker, &message)),
        }
    }

    /// The worker asks another, which reports back to it.
    fn delegation(&mut self, worker: &str, message: &str) -> Passage {
        let (help, helped) = (self.fresh("Help"), self.fresh("Helped"));
        let ask = [line(format!("send {help} to other")), line(format!("wait {helped} from other"))].concat();
        let body = [headed("some other: Worker except self", ask), line("send Over to sender")].concat();
        self.plan(Kind::Worker, message, body);
        self.plan(Kind::Worker, &help, line(format!("send {helped} to sender")));
        let steps = headed(&format!("some other: Worker except {worker}"), line(format!("{worker} -> other: {help}")));
        (steps, line(format!("wait Over from {worker}")))
    }

    fn answer(&mut self, worker: &str, question: &str) -> Passage {
        let answers = [self.fresh("Yes"), self.fresh("No")];
        let [yes, no] = answers.each_ref().map(|it| line(format!("send {it} to sender")));
        let condition = self.condition(&Spot::top(Kind::Worker, Some(Kind::Boss), 0));
        let goal = self.fresh("G");
        let plans = match self.rng.u8(..5) {
            0 => vec![(question.to_owned(), block(Alt, [yes, no]))],
            1 => vec![(question.to_owned(), if_else(&condition, yes, no))],
            2 => vec![(format!("{question} when {condition}"), yes), (question.to_owned(), no)],
            3 => vec![(format!("{question} when {condition}"), yes), (format!("failed {question}"), no)],
            _ => vec![
                (question.to_owned(), line(format!("achieve {goal}"))),
                (goal.clone(), block(Alt, [yes, line("fail")])),
                (format!("failed {}", pick(&mut self.rng, &[goal.as_str(), question])), no),
            ],
        };
        plans.into_iter().for_each(|(on, body)| self.plan(Kind::Worker, &on, body));
        let from = if self.chance(10) { String::new() } else { format!(" from {worker}") };
        let mut waits = answers.each_ref().map(|it| line(format!("wait {it}{from}")));
        if worker != "Worker" && self.chance(60) {
            waits[0].extend(line(pick(&mut self.rng, &["set team = team + ", "set peer = "]).to_owned() + worker));
        }
        (block(Alt, answers.map(|it| line(format!("{worker} -> Boss: {it}")))), block(Alt, waits))
    }
}

fn joined(first: Passage, second: Passage) -> Passage {
    ([first.0, second.0].concat(), [first.1, second.1].concat())
}
