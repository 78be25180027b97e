//! Writes plans that follow a reference, or nearly: plans made at random would fail at their first token.

use fastrand::Rng;

use super::cast::{Cast, Part};
use super::reference::{Meaning, Sort, Step, Token};
use super::tree::Keyword::{Alt, Forever, Loop, Opt, Par};
use super::tree::{Body, Keyword, Tree, block, chance, line, pick};

/// Statements that one agent has to run.
#[derive(Clone)]
struct Work {
    part: Part,
    body: Body,
}

pub struct Deriver<'a> {
    pub rng: &'a mut Rng,
    pub cast: &'a mut Cast,
}

impl Deriver<'_> {
    pub fn follow(&mut self, steps: &[Tree<Step>]) {
        let end = Work { part: self.anyone(), body: Vec::new() };
        let Work { part, body } = match self.rng.u8(..10) {
            0 => Work { body: block(pick(self.rng, &[Loop, Forever]), [self.direct(steps, end.part)]), ..end },
            1 => self.relay_loop(steps, end),
            _ => self.relay(steps, end),
        };
        match self.rng.u8(..10) {
            0..4 => self.cast.start(part, body),
            4..7 => self.cast.plan(part, "Go", body),
            _ => {
                let (upstream, work) = (self.anyone(), self.in_plan(Work { part, body }));
                let body = self.hand(work, upstream);
                self.cast.plan(upstream, "Go", body);
            }
        }
    }

    fn anyone(&mut self) -> Part {
        pick(self.rng, &self.cast.parts)
    }

    /// An `alt`, or now and then only its first way, which leaves flows uncovered and loops with no way out.
    fn choice(&mut self, mut ways: Vec<Body>) -> Body {
        if chance(self.rng, 30) { ways.swap_remove(0) } else { block(Alt, ways) }
    }

    /// The steps and then `next`, with each agent passing the conversation on to another.
    fn relay(&mut self, steps: &[Tree<Step>], next: Work) -> Work {
        steps.iter().rev().fold(next, |next, step| match step {
            Tree::Leaf(Step { meaning: Meaning::Stop, .. }) => Work { body: Vec::new(), ..next },
            Tree::Leaf(Step { meaning: Meaning::Steps(steps), .. }) => self.relay(steps, next),
            Tree::Leaf(Step { meaning: Meaning::Token(token), .. }) => self.relay_token(token, next),
            Tree::Block(..) if chance(self.rng, 40) => {
                Work { body: [self.direct(std::slice::from_ref(step), next.part), next.body].concat(), ..next }
            }
            Tree::Block(Par, regions) => self.relay_par(regions, next),
            Tree::Block(Alt, regions) => self.relay_alt(regions, next),
            Tree::Block(Opt, regions) => self.relay_alt(&[regions[0].clone(), Vec::new()], next),
            Tree::Block(Loop | Forever, regions) => self.relay_loop(&regions[0], next),
        })
    }

    fn relay_token(&mut self, token: &Token, next: Work) -> Work {
        let Token { name, part, sort } = token.clone();
        let taker = if let Sort::MessageTo(receiver) = sort { receiver } else { part };
        // A second plan on one event would be started in place of the first.
        let by_plan = sort != Sort::Action && !self.cast.events.contains(&name) && chance(self.rng, 60);
        if !by_plan {
            return Work { part, body: [self.statement(token), self.hand(next, part)].concat() };
        }
        self.cast.events.push(name.clone());
        let body = self.hand(next, taker);
        self.cast.plan(taker, &name, body);
        let from_outside = sort == Sort::Percept || (sort == Sort::Goal && chance(self.rng, 15));
        Work { part, body: if from_outside { Vec::new() } else { self.statement(token) } }
    }

    fn relay_alt(&mut self, regions: &[Vec<Tree<Step>>], next: Work) -> Work {
        let (part, next) = (self.anyone(), self.in_plan(next));
        let ways: Vec<Body> = regions.iter().map(|region| self.relay_from(part, region, next.clone())).collect();
        if self.rng.bool() {
            return Work { part, body: self.choice(ways) };
        }
        let event = self.cast.new_event();
        for way in ways {
            self.cast.plan(part, &event, way);
        }
        Work { part, body: line(format!("post {event}")) }
    }

    fn relay_par(&mut self, regions: &[Vec<Tree<Step>>], next: Work) -> Work {
        let part = next.part;
        let joins: Vec<String> = regions.iter().map(|_| self.cast.new_event()).collect();
        let report = |join| Work { part, body: line(format!("post {join}")) };
        let forks: Vec<Body> =
            regions.iter().zip(&joins).map(|(it, join)| self.relay_from(part, it, report(join))).collect();
        Work { part, body: [block(Par, forks), line(format!("wait {}", joins.join(", "))), next.body].concat() }
    }

    /// A loop as a cycle of plans.
    fn relay_loop(&mut self, steps: &[Tree<Step>], next: Work) -> Work {
        let (part, event) = (next.part, self.cast.new_event());
        let again = line(format!("{} {event}", pick(self.rng, &["post", "post", "achieve"])));
        let again_or_next = self.choice(vec![again.clone(), next.body]);
        let round = self.relay_from(part, steps, Work { part, body: again_or_next });
        self.cast.plan(part, &event, round);
        Work { part, body: again }
    }

    fn relay_from(&mut self, part: Part, steps: &[Tree<Step>], next: Work) -> Body {
        let work = self.relay(steps, next);
        self.hand(work, part)
    }

    /// The steps as one agent's blocks. It asks the others for their tokens, and waits until they have made them.
    fn direct(&mut self, steps: &[Tree<Step>], part: Part) -> Body {
        let mut body = Vec::new();
        for step in steps {
            body.extend(match step {
                Tree::Leaf(Step { meaning: Meaning::Stop, .. }) => break,
                Tree::Leaf(Step { meaning: Meaning::Steps(steps), .. }) => self.direct(steps, part),
                Tree::Leaf(Step { meaning: Meaning::Token(token), .. }) => self.direct_token(token, part),
                Tree::Block(keyword, regions) => self.direct_block(*keyword, regions, part),
            });
        }
        body
    }

    fn direct_block(&mut self, keyword: Keyword, regions: &[Vec<Tree<Step>>], part: Part) -> Body {
        let keyword = if keyword == Loop && chance(self.rng, 30) { Forever } else { keyword };
        let ways = regions.iter().map(|region| self.direct(region, part)).collect();
        if keyword == Alt { self.choice(ways) } else { block(keyword, ways) }
    }

    fn direct_token(&mut self, token: &Token, part: Part) -> Body {
        let statement = self.statement(token);
        if token.part == part {
            return statement;
        }
        let done = self.cast.new_event();
        let body = [statement, line(format!("send {done} to {part}"))].concat();
        [self.hand(Work { part: token.part, body }, part), line(format!("wait {done}"))].concat()
    }

    fn statement(&mut self, token: &Token) -> Body {
        let name = &token.name;
        line(match token.sort {
            Sort::MessageTo(_) if chance(self.rng, 20) => format!("send {name}"),
            Sort::MessageTo(receiver) => format!("send {name} to {receiver}"),
            Sort::Action => format!("act {name}"),
            Sort::Percept => format!("wait {name}"),
            Sort::Goal if chance(self.rng, 20) => {
                let event = self.cast.new_event();
                self.cast.plan(token.part, &format!("{event} realises {name}"), Vec::new());
                format!("achieve {event}")
            }
            Sort::Goal => format!("{} {name}", pick(self.rng, &["post", "achieve"])),
        })
    }

    /// Statements with which `from` gets the work done.
    fn hand(&mut self, work: Work, from: Part) -> Body {
        if work.body.is_empty() || (work.part == from && chance(self.rng, 80)) {
            return work.body;
        }
        if work.part == from {
            return self.in_plan(work).body;
        }
        let event = self.cast.new_event();
        if chance(self.rng, 15) {
            let serve = [line(format!("wait {event}")), work.body].concat();
            self.cast.start(work.part, if self.rng.bool() { block(Forever, [serve]) } else { serve });
        } else {
            self.cast.plan(work.part, &event, work.body);
        }
        line(if chance(self.rng, 20) { format!("send {event}") } else { format!("send {event} to {}", work.part) })
    }

    /// Moves the work to a plan of its own.
    fn in_plan(&mut self, Work { part, body }: Work) -> Work {
        let event = self.cast.new_event();
        self.cast.plan(part, &event, body);
        let statement = match self.rng.u8(..5) {
            0 => format!("write {}", self.cast.belief(part, &event)),
            1 | 2 => format!("achieve {event}"),
            _ => format!("post {event}"),
        };
        Work { part, body: line(statement) }
    }
}
