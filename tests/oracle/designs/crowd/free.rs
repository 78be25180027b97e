//! Plans made at random. Their reference allows so much that the counts tell all that they can do.

use super::{Kind, Spot, Writer, headed, if_else};
use crate::designs::tree::Keyword::{Alt, Loop, Opt, Par};
use crate::designs::tree::{Body, block, braced, line, pick};

impl Writer {
    /// The reference, and what the boss begins with.
    pub(super) fn free_design(&mut self) -> (String, Body) {
        let spot = Spot::top(Kind::Boss, None, pick(&mut self.rng, &[2, 2, 3]));
        let body = [self.action(&spot), self.step(&spot), self.body(&spot)].concat();
        if self.chance(30) {
            let agent = pick(&mut self.rng, &[Kind::Boss, Kind::Boss, Kind::Worker]);
            let body = self.body(&Spot::top(agent, None, 1));
            self.members[agent as usize].extend(headed("start", body));
        }
        let listener = self.chance(20).then(|| pick(&mut self.rng, &[Kind::Boss, Kind::Worker]));
        listener.into_iter().for_each(|agent| self.plans("Tick", &Spot::top(agent, None, 1)));
        let is_protocol = self.chance(65);
        let mut steps = if is_protocol { self.arrows() } else { self.occurrences() };
        if self.chance(20) {
            let last = steps.pop().expect("the boss acts");
            steps.push([self.rng.choice(&steps).cloned().unwrap_or_default(), last].concat());
        }
        let any_step = if steps.len() == 1 { steps.remove(0) } else { block(Alt, steps) };
        let mut reference = headed(&self.one_of(&["loop", "loop", "loop", "loop", "loop 2..3"]), any_step.clone());
        if let Some(agent) = listener {
            let tick = match agent {
                _ if !is_protocol => line("percept Tick"),
                Kind::Boss => line("World -> Boss: Tick"),
                Kind::Worker => headed(&self.one_of(&["each x: Worker", "some x: Worker"]), line("World -> x: Tick")),
            };
            reference = [any_step, tick, block(Opt, [reference])].concat();
        }
        let repetition = self.one_of(&[" once", " once", " once", ""]);
        (braced(&format!("{} Main{repetition}", if is_protocol { "protocol" } else { "scenario" }), &reference), body)
    }

    fn occurrences(&self) -> Vec<Body> {
        let goals = self.finished.iter().filter(|it| is_shown(&it.0)).map(|it| format!("goal {}", it.0));
        ["A", "B", "C"].map(|it| format!("action {it}")).into_iter().chain(goals).map(line).collect()
    }

    fn arrows(&mut self) -> Vec<Body> {
        self.arrows.sort();
        self.arrows.dedup();
        let bind = |body, name: &str| headed(&format!("some {name}: Worker"), body);
        let names = |arrow: &str| Vec::from_iter(["x", "y"].into_iter().filter(|it| arrow.contains(it)));
        self.arrows.iter().map(|arrow| names(arrow).into_iter().fold(line(arrow), bind)).collect()
    }

    fn body(&mut self, spot: &Spot) -> Body {
        (0..pick(&mut self.rng, &[1, 1, 2, 2, 3])).flat_map(|_| self.step(spot)).collect()
    }

    pub(super) fn step(&mut self, spot: &Spot) -> Body {
        if spot.depth == 0 || self.chance(45) {
            return self.statement(spot);
        }
        let inside = spot.deeper();
        match self.rng.u8(..20) {
            0..2 => block(Par, [self.body(&inside), self.body(&inside)]),
            2..4 => block(Alt, [self.region(&inside), self.region(&inside)]),
            4 => [block(Opt, [self.region(&inside)]), self.region(&inside)].concat(),
            5 => [headed(&self.bounds(), self.region(&inside)), self.region(&inside)].concat(),
            6 if self.chance(40) => block(Loop, [self.region(&Spot { depth: 0, ..inside })]),
            6..8 => if_else(&self.condition(spot), self.body(&inside), self.step(&inside)),
            8..11 => {
                let ((name, inside), keyword) = (spot.binding(), self.one_of(&["each", "some"]));
                headed(&format!("{keyword} {name}{}", self.among(spot)), self.region(&inside))
            }
            11..16 => {
                let goal = self.event("G", spot.agent, spot.sender, inside.depth);
                let statement = line(format!("{} {goal}", self.one_of(&["achieve", "achieve", "achieve", "post"])));
                if self.chance(10) { block(Par, [statement.clone(), statement]) } else { statement }
            }
            _ => self.message(spot),
        }
    }

    /// A body that often begins with a wait.
    fn region(&mut self, spot: &Spot) -> Body {
        if self.chance(30) { [self.wait(spot), self.step(spot)].concat() } else { self.body(spot) }
    }

    fn statement(&mut self, spot: &Spot) -> Body {
        match self.rng.u8(..20) {
            0..9 => self.action(spot),
            9..14 => self.assignment(spot),
            14..16 => line("fail"),
            16 => self.wait(spot),
            17 => line("post Done"),
            _ => line(format!("send Done to {}", self.receiver(spot).0)),
        }
    }

    fn action(&mut self, spot: &Spot) -> Body {
        let name = self.one_of(&["A", "B", "C"]);
        self.arrows.push(format!("{} -> World: {name}", ["Boss", "x"][spot.agent as usize]));
        line(format!("act {name}"))
    }

    fn wait(&mut self, spot: &Spot) -> Body {
        line(match self.rng.u8(..5) {
            0 => "wait Done".to_owned(),
            1 | 2 => format!("wait Done from {}", self.receiver(spot).0),
            _ => format!("wait until {}", self.condition(spot)),
        })
    }

    fn receiver(&mut self, spot: &Spot) -> (String, Kind) {
        match (self.rng.u8(..16), spot.sender, self.worker(spot)) {
            (0, ..) => ("peer".to_owned(), Kind::Worker),
            (1..8, Some(kind), _) => ("sender".to_owned(), kind),
            (1..13, _, Some(worker)) => (worker, Kind::Worker),
            _ if spot.agent == Kind::Boss => ("Worker".to_owned(), Kind::Worker),
            _ => ("Boss".to_owned(), Kind::Boss),
        }
    }

    fn message(&mut self, spot: &Spot) -> Body {
        let (receiver, kind) = self.receiver(spot);
        let message = self.event("M", kind, Some(spot.agent), spot.depth - 1);
        if is_shown(&message) {
            let (from, to) = (["Boss", "x"][spot.agent as usize], ["Boss", "y"][kind as usize]);
            self.arrows.push(format!("{from} -> {to}: {message}"));
        }
        line(format!("send {message} to {receiver}"))
    }

    /// An event that has plans: a new one, or one that such a sender has delivered before.
    fn event(&mut self, stem: &str, agent: Kind, sender: Option<Kind>, depth: u8) -> String {
        let fits = |it: &&(String, Kind, Option<Kind>)| it.0.starts_with(stem) && (it.1, it.2) == (agent, sender);
        if let Some(old) = self.finished.iter().rfind(fits).map(|it| it.0.clone()).filter(|_| self.chance(30)) {
            return old;
        }
        let event = self.fresh(stem);
        self.plans(&event, &Spot::top(agent, sender, depth));
        self.finished.push((event.clone(), agent, sender));
        event
    }

    fn plans(&mut self, event: &str, spot: &Spot) {
        let (ordinary, on_failure) = pick(&mut self.rng, &[(1, 0), (1, 0), (1, 1), (2, 0), (2, 1), (1, 2), (3, 0)]);
        for number in 0..ordinary + on_failure {
            let context = if self.chance(40) { format!(" when {}", self.condition(spot)) } else { String::new() };
            let mut body = if ordinary + on_failure > 2 { self.step(spot) } else { self.body(spot) };
            match self.rng.u8(..20) {
                0..4 => body.extend(line("fail")),
                4 if event.starts_with('G') => {
                    let again = format!("set n = (n + 1) % 3; {} {event}", self.one_of(&["achieve", "post"]));
                    body.splice(0..0, if_else("n == 0", line(again), Vec::new()));
                }
                _ => {}
            }
            self.plan(spot.agent, &format!("{}{event}{context}", if number < ordinary { "" } else { "failed " }), body);
        }
    }
}

/// Whether the reference names an event. It names about half of them.
fn is_shown(event: &str) -> bool {
    event.ends_with(['0', '2', '4', '6', '8'])
}
