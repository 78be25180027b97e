//! Random designs with instances, variables and failure: a `Boss`, and a few like instances of `Worker`.

mod conversation;
mod data;
mod free;

use fastrand::Rng;

use super::tree::{Body, Tree, braced, chance, line, pick};

const VARIABLES: &str = "var flag: bool\nvar n: 0..2\nvar peer: Worker\nvar team: set of Worker";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Boss,
    Worker,
}

/// Where a statement stands.
#[derive(Clone)]
struct Spot {
    agent: Kind,
    /// The type of `sender`, if there surely is one.
    sender: Option<Kind>,
    /// The workers that `each` and `some` have bound.
    bound: Vec<String>,
    /// How many more blocks and plans may lie below.
    depth: u8,
}

struct Writer {
    rng: Rng,
    /// The members of each kind of agent.
    members: [Body; 2],
    /// The events whose plans are written, so that delivering one again makes no cycle.
    finished: Vec<(String, Kind, Option<Kind>)>,
    /// The steps that a protocol could have, with `x` and `y` for workers.
    arrows: Vec<String>,
    names: usize,
    /// Whether a worker may be named by its number, which makes them unlike.
    has_favourite: bool,
}

/// Half of the designs follow a protocol, or nearly. The others are free, and have a reference that allows much.
pub fn design(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let (has_favourite, workers) = (chance(&mut rng, 15), pick(&mut rng, &[2, 2, 2, 2, 3]));
    let (members, finished, arrows) = Default::default();
    let mut writer = Writer { rng, members, finished, arrows, names: 0, has_favourite };
    let (reference, body) = if seed.is_multiple_of(2) { writer.conversation() } else { writer.free_design() };
    let head = pick(&mut writer.rng, &["start", "start", "start", "plan Open on Go"]);
    writer.members[Kind::Boss as usize].extend(headed(head, body));
    let first_values = pick(&mut writer.rng, &["", "", " = all Worker"]);
    let [boss, worker] = writer.members.map(|members| [line(format!("{VARIABLES}{first_values}")), members].concat());
    let worker = braced(&format!("agent Worker[{workers}] plays Hand"), &worker);
    let boss = braced(if chance(&mut writer.rng, 8) { "agent Boss[2]" } else { "agent Boss" }, &boss);
    [reference, "actor World\n".to_owned(), boss, worker].concat()
}

impl Writer {
    fn chance(&mut self, percent: u8) -> bool {
        chance(&mut self.rng, percent)
    }

    fn one_of(&mut self, texts: &[&str]) -> String {
        pick(&mut self.rng, texts).to_owned()
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// `on` is all that stands in the plan's head after that word.
    fn plan(&mut self, agent: Kind, on: &str, body: Body) {
        let head = format!("plan {} on {on}", self.fresh("p"));
        self.members[agent as usize].extend(headed(&head, body));
    }

    fn bounds(&mut self) -> String {
        self.one_of(&["loop 0..1", "loop 0..2", "loop 1..2", "loop 1..2", "loop 2..2", "loop 1..1"])
    }
}

impl Spot {
    fn top(agent: Kind, sender: Option<Kind>, depth: u8) -> Self {
        Self { agent, sender, bound: Vec::new(), depth }
    }

    fn deeper(&self) -> Self {
        Self { depth: self.depth.saturating_sub(1), ..self.clone() }
    }

    /// A name for a worker, and the inside of the block that binds it.
    fn binding(&self) -> (String, Self) {
        let (name, mut inside) = (format!("w{}", self.bound.len()), self.deeper());
        inside.bound.push(name.clone());
        (name, inside)
    }
}

fn headed(head: &str, body: Body) -> Body {
    vec![Tree::Leaf(braced(head, &body).trim_end().to_owned())]
}

fn if_else(condition: &str, then: Body, otherwise: Body) -> Body {
    line(format!("{} {}", braced(&format!("if {condition}"), &then).trim_end(), braced("else", &otherwise).trim_end()))
}
