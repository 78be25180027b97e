//! A small, well-typed system of tasks for each seed, with properties.
//!
//! Transitions drawn at random deadlock at once. So each system is a conversation that works, cut up among its tasks,
//! and only then are some of its transitions disturbed.

mod cast;
pub mod claims;
mod expressions;
mod noise;
mod talk;

use fastrand::Rng;

use crate::designs::tree::{chance, pick};
use cast::{Agent, Known, Sort};
use expressions::Scope;

/// The text of a system called `Trial`, and of its properties `P1`, `P2` and so on. Each transition and each
/// property has a line to itself.
pub fn design(seed: u64) -> String {
    let mut author = Author::new(seed);
    let parts = if author.chance(20) { 2 } else { 1 };
    (0..parts).for_each(|_| author.add_part(parts));
    if author.chance(15) {
        author.add_spinner();
    }
    (0..pick(&mut author.rng, &[0, 0, 0, 1, 1, 2, 4])).for_each(|_| author.disturb());

    let buffer = pick(&mut author.rng, &["", "", "  buffer 0\n", "  buffer 1\n", "  buffer 1\n", "  buffer Top\n"]);
    if buffer.contains(['1', 'T']) && author.chance(20) {
        author.add_afterthought();
    }
    let agents = String::from_iter(author.agents.iter().map(Agent::text));
    let conditions = Vec::from_iter((0..3).map(|_| author.outside_condition()));
    let events = author.events();
    let properties = String::from_iter((1..=4).map(|number| {
        let mut claims = claims::Claims { rng: &mut author.rng, events: &events, conditions: &conditions };
        let claim = if number > 2 { claims.ltl() } else { claims.any() };
        format!("property P{number} of Trial {{ {claim} }}\n")
    }));
    format!("const Top = 2\nsystem Trial {{\n{buffer}{agents}}}\n{properties}")
}

/// A system that is being written.
struct Author {
    rng: Rng,
    agents: Vec<Agent>,
    /// The messages and the events, each with the sorts of its arguments.
    signals: Vec<(String, Vec<Sort>)>,
    /// What a property can name, each with the agent that does it.
    deeds: Vec<(String, usize)>,
    /// Whether nothing may tell the instances of an agent type apart.
    is_symmetric: bool,
    /// Whether there is an enumeration. The very first variable declares it.
    has_colours: bool,
    /// The chance, in hundredths, that an expression may go wrong.
    risk: u8,
    bound_names: usize,
}

impl Author {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (is_symmetric, risk) = (chance(&mut rng, 50), pick(&mut rng, &[0, 0, 0, 10, 30]));
        let (has_colours, agents, signals, deeds) = (chance(&mut rng, 35), Vec::new(), Vec::new(), Vec::new());
        Self { rng, agents, signals, deeds, is_symmetric, has_colours, risk, bound_names: 0 }
    }

    fn chance(&mut self, hundredths: u8) -> bool {
        self.rng.u8(..100) < hundredths
    }

    /// Adds agents that talk only among themselves.
    fn add_part(&mut self, parts: usize) {
        let first = self.agents.len();
        let crowd = Some(pick(&mut self.rng, if parts == 1 { &[1, 2, 2, 2, 2, 3, 3] } else { &[1, 2, 2] }));
        let casts: [&[Option<usize>]; 6] =
            [&[None, crowd], &[None, crowd], &[None, None], &[None, crowd], &[None, crowd, None], &[crowd]];
        let counts = pick(&mut self.rng, &casts[..if parts == 1 { 6 } else { 3 }]);
        counts.iter().for_each(|&count| self.add_agent(count, parts == 1 && count != Some(3)));
        let part = first..self.agents.len();
        part.clone().for_each(|agent| self.add_variables(agent, part.clone()));
        (0..self.rng.usize(2..=6) / parts).for_each(|_| self.add_episode(part.clone()));
        let is_cyclic = self.chance(45);
        part.for_each(|agent| self.close(agent, is_cyclic));
    }

    /// Adds a task that goes round by itself. An unfair run, or a careless reduction, lets nothing else move.
    fn add_spinner(&mut self) {
        let agent = self.agents.len();
        self.add_agent(None, false);
        self.add_episode(agent..agent + 1);
        self.close(agent, true);
    }

    /// Each event that a property can name, in all the ways to say who does it.
    fn events(&self) -> Vec<Vec<String>> {
        let mut deeds = self.deeds.clone();
        for (at, agent) in self.agents.iter().enumerate() {
            for task in &agent.tasks {
                deeds.extend((0..task.states.len()).map(|state| (format!("enter {}.S{state}", task.name), at)));
            }
        }
        deeds.sort();
        deeds.dedup_by(|one, other| one.0 == other.0);
        let ways = |(deed, agent): (String, usize)| {
            let Agent { name, count, .. } = &self.agents[agent];
            let instance = count.map(|count| format!("{deed} by {name}[{count}]"));
            [deed.clone(), deed.clone(), format!("{deed} by {name}")].into_iter().chain(instance).collect()
        };
        deeds.into_iter().map(ways).collect()
    }

    /// A condition as a property writes it.
    fn outside_condition(&mut self) -> String {
        let agent = &self.agents[self.rng.usize(..self.agents.len())];
        let owner = match agent.count {
            Some(count) if self.rng.bool() => format!("{}[{}]", agent.name, self.rng.usize(1..=count)),
            _ => agent.name.clone(),
        };
        let shared = agent.variables.iter().map(|it| (it, owner.clone()));
        let own = agent.tasks.iter().flat_map(|task| task.variables.iter().map(move |it| (it, &task.name)));
        let own = own.map(|(it, task)| (it, if agent.is_task() { owner.clone() } else { format!("{owner}.{task}") }));
        let names = shared.chain(own).map(|(variable, owner)| {
            let Known { name, sort } = &variable.known;
            let namesakes = self.agents.iter().flat_map(Agent::all_variables).filter(|it| it.known.name == *name);
            let is_plain = namesakes.count() == 1 && self.rng.bool();
            Known { name: if is_plain { name.clone() } else { format!("{owner}.{name}") }, sort: *sort }
        });
        let scope = Scope { names: names.collect(), variables: 0, own: None };
        self.condition(&scope, 1)
    }
}
