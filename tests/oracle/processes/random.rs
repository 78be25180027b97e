//! Seeded random processes, each with some random properties. One declaration or clause stands on each line.

use fastrand::Rng;

use crate::designs::tree::{chance, pick};
use crate::tasks::random::claims::Claims;

const DECLARATIONS: &str = "\
  var a: bool
  var b: bool = true
  var n: 0..2
  var c: {Red, Green, Blue} = Green
  resource R
  resource Q[2]
";

const CONDITIONS: [&str; 8] = ["a", "not a", "b", "a or not b", "n < 2", "n == 0", "c != Red", "2 / n == 1"];
const ASSIGNMENTS: [&str; 12] = [
    "a = true",
    "a = not a",
    "a = b",
    "a = any",
    "b = false",
    "b = n == 1",
    "n = (n + 1) % 3",
    "n = n + 2",
    "n = n - 1",
    "n = 0",
    "c = Red",
    "c = Blue",
];
const EXCEPTIONS: [&str; 2] = ["E", "F"];
const BUILT_IN: [&str; 3] = ["NoMoreAlternatives", "DeadlineExpired", "ResourceUnavailable"];

/// How much a process has of each thing, in percent. Processes that have little of one thing can have much of another.
struct Writer {
    rng: Rng,
    steps: usize,
    inner_steps: usize,
    data: u8,
    resources: u8,
    exceptions: u8,
    cardinalities: u8,
    requisites: u8,
    recursion: u8,
    /// Steps that fail and restart whatever else they do, which is what most livelocks need.
    obstinacy: u8,
}

pub fn design(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let inner_steps = rng.usize(1..=4);
    let [data, resources, exceptions, cardinalities, requisites] = [(); 5].map(|()| pick(&mut rng, &[0, 15, 30, 60]));
    let (recursion, obstinacy) = (pick(&mut rng, &[0, 0, 0, 12]), pick(&mut rng, &[0, 0, 0, 50]));
    let steps = inner_steps + rng.usize(2..=4);
    let mut writer = Writer {
        rng,
        steps,
        inner_steps,
        data,
        resources,
        exceptions,
        cardinalities,
        requisites,
        recursion,
        obstinacy,
    };
    let steps = String::from_iter((0..steps).map(|number| writer.step(number)));
    format!("process P {{\n{DECLARATIONS}{steps}}}\n{}", writer.properties(&steps))
}

impl Writer {
    fn step(&mut self, number: usize) -> String {
        let mut clauses = Vec::new();
        let mut head = format!("step S{number}");
        if number < self.inner_steps {
            let kinds = ["parallel", "parallel", "parallel", "sequential", "choice", "try"];
            let kind = pick(&mut self.rng, &kinds[usize::from(number > 0)..]);
            let mut substeps = Vec::from_iter((0..self.rng.usize(1..=2)).map(|_| self.substep(number)));
            substeps.insert(self.rng.usize(..=substeps.len()), format!("S{}", number + 1));
            head += &format!(" = {kind} {}", substeps.join(", "));
            clauses.extend(chance(&mut self.rng, self.obstinacy).then(|| "handle F restart".to_owned()));
            (0..3).for_each(|_| clauses.extend(chance(&mut self.rng, self.exceptions).then(|| self.handler(number))));
        } else {
            (0..2).for_each(|_| clauses.extend(chance(&mut self.rng, self.data).then(|| self.action())));
            clauses.extend(chance(&mut self.rng, self.obstinacy).then(|| "require a else F".to_owned()));
            let throws = format!("throws {}", pick(&mut self.rng, &["E", "F", "E, F"]));
            clauses.extend(chance(&mut self.rng, self.exceptions).then_some(throws));
        }
        for _ in 0..2 {
            let claim = pick(&mut self.rng, &["locks R", "locks R", "locks Q", "needs Q", "needs R else E"]);
            clauses.extend(chance(&mut self.rng, self.resources / 2).then(|| claim.to_owned()));
        }
        let has_later_steps = number + 1 < self.steps;
        for keyword in ["pre", "post", "pre"].into_iter().filter(|_| has_later_steps) {
            let requisite = format!("{keyword} {}", self.child(number.max(self.inner_steps - 1)));
            clauses.extend(chance(&mut self.rng, self.requisites / 4).then_some(requisite));
        }
        clauses.extend(chance(&mut self.rng, self.exceptions / 4).then(|| "deadline".to_owned()));
        clauses.extend(chance(&mut self.rng, 30).then(|| format!("by {}", pick(&mut self.rng, &["Ann", "Bob"]))));
        format!("  {head} {{\n{}  }}\n", String::from_iter(clauses.iter().map(|clause| format!("    {clause}\n"))))
    }

    fn child(&mut self, parent: usize) -> String {
        let first = match chance(&mut self.rng, 60) {
            _ if chance(&mut self.rng, self.recursion) => return format!("S{}", self.rng.usize(..=parent)),
            true => self.inner_steps.max(parent + 1),
            false => parent + 1,
        };
        format!("S{}", self.rng.usize(first..self.steps))
    }

    fn substep(&mut self, parent: usize) -> String {
        let mark = pick(&mut self.rng, &["?", "?", "?", "+", "+", "*", "*", "[2]", "[2]", "[3]", "[0]"]);
        self.child(parent) + if chance(&mut self.rng, self.cardinalities) { mark } else { "" }
    }

    fn handler(&mut self, parent: usize) -> String {
        let exceptions = match self.rng.u8(..6) {
            0 => "F, E".to_owned(),
            1 => format!("{}, E", pick(&mut self.rng, &BUILT_IN)),
            2 => pick(&mut self.rng, &BUILT_IN).to_owned(),
            _ => pick(&mut self.rng, &EXCEPTIONS).to_owned(),
        };
        let with = if chance(&mut self.rng, 35) { format!(" with {}", self.child(parent)) } else { String::new() };
        let how = pick(&mut self.rng, &["continue", "continue", "complete", "restart", "rethrow"]);
        format!("handle {exceptions}{with} {how}")
    }

    fn action(&mut self) -> String {
        let condition = if chance(&mut self.rng, 15) { "any" } else { pick(&mut self.rng, &CONDITIONS) };
        match chance(&mut self.rng, 35) {
            true => format!("require {condition} else {}", pick(&mut self.rng, &EXCEPTIONS)),
            false => format!("set {}", pick(&mut self.rng, &ASSIGNMENTS)),
        }
    }

    fn properties(&mut self, steps: &str) -> String {
        let words = Vec::from_iter(steps.split([' ', ',', '\n']));
        let agents = Vec::from_iter(["Ann", "Bob"].into_iter().filter(|agent| words.contains(agent)));
        let ways = |events: &[String]| {
            let by = events.iter().flat_map(|event| agents.iter().map(move |agent| format!("{event} by {agent}")));
            Vec::from_iter(events.iter().cycle().take(4 * events.len()).cloned().chain(by))
        };
        let mut events = Vec::new();
        for verbs in ["posted", "started", "completed ended completed terminated", "retracted"] {
            let of = |step| ways(&Vec::from_iter(verbs.split(' ').map(|verb| format!("{verb} S{step}"))));
            events.extend((0..self.steps).filter(|_| chance(&mut self.rng, 60)).map(of));
        }
        let thrown = EXCEPTIONS.into_iter().chain(BUILT_IN).filter(|exception| words.contains(exception));
        events.extend(thrown.map(|exception| ways(&[format!("thrown {exception}")])));
        events.push(ways(&["started S0".to_owned()]));
        events.sort();
        events.dedup();
        let mut claims = Claims { rng: &mut self.rng, events: &events, conditions: &CONDITIONS.map(str::to_owned) };
        let claims = [claims.any(), claims.any(), claims.any(), claims.ltl()];
        claims.iter().enumerate().map(|(at, claim)| format!("property C{at} of P {{ {claim} }}\n")).collect()
    }
}
