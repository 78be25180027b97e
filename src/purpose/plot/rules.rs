//! What every block of an environment must keep to, whether or not it is ever run.

use ahash::AHashMap;

use super::MOST_STEPS;
use crate::data::{Value, Vocabulary};
use crate::model::purpose::{Link, Operation};
use crate::model::{Block, Construct, Ident, Shape, Step, declared_twice, unknown};
use crate::purpose::roster::Roster;
use crate::source::{Diagnostic, Name, Span};

/// Levels of blocks and `do`s. Compiling recurses over them.
const MOST_DEPTH: usize = 500;

pub(super) struct Rules<'a> {
    roster: &'a Roster<'a>,
    vocabulary: &'a Vocabulary<'a>,
    bodies: AHashMap<Name, &'a Block<Operation>>,
    /// An operation that is being inspected has none yet.
    traits: AHashMap<Name, Option<Traits>>,
    errors: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Default)]
struct Traits {
    /// Whether it can be passed with no `tick`.
    is_instant: bool,
    levels: usize,
}

impl<'a> Rules<'a> {
    pub fn check(roster: &'a Roster, vocabulary: &'a Vocabulary) -> Result<Self, Vec<Diagnostic>> {
        let environment = roster.environment;
        let names = environment.operations.iter().map(|(name, _)| *name);
        let bodies = environment.operations.iter().map(|(name, body)| (name.name, body)).collect();
        let errors = declared_twice("operation", names.clone(), roster.names).collect();
        let mut rules = Self { roster, vocabulary, bodies, traits: AHashMap::new(), errors };
        environment.links.iter().for_each(|&link| rules.link(link));
        names.for_each(|name| _ = rules.call(name, 0));
        environment.behaviours.iter().for_each(|body| _ = rules.block(body, 0));
        for (action, body) in &environment.responses {
            rules.errors.extend(roster.action(*action).err());
            rules.block(body, 0);
        }
        if rules.errors.is_empty() { Ok(rules) } else { Err(rules.errors) }
    }

    pub fn body(&self, name: Ident) -> Result<&'a Block<Operation>, Diagnostic> {
        let stranger = || unknown("operation", name, self.bodies.keys().copied(), self.roster.names);
        self.bodies.get(&name.name).copied().ok_or_else(stranger)
    }

    /// The least and the most rounds of a `repeat`, or of a loop with bounds.
    pub fn rounds(&self, construct: &Construct) -> Result<(Value, Value), Diagnostic> {
        let Construct::Times(least, most) = construct else { unreachable!("the reader gives no other") };
        let least = self.vocabulary.count(least, 0..=MOST_STEPS as Value, "the number of rounds")?;
        Ok((least, self.vocabulary.count(most, least..=MOST_STEPS as Value, "the greatest number of rounds")?))
    }

    fn block(&mut self, block: &[Step<Operation>], depth: usize) -> Traits {
        block.iter().fold(Traits { is_instant: true, levels: 0 }, |all, step| {
            let own = self.step(step, depth);
            Traits { is_instant: all.is_instant && own.is_instant, levels: all.levels.max(own.levels) }
        })
    }

    fn step(&mut self, step: &Step<Operation>, depth: usize) -> Traits {
        if depth > MOST_DEPTH {
            return self.too_deep(step.span);
        }
        let regions = Vec::from_iter(step.shape.regions().iter().map(|region| self.block(region, depth + 1)));
        let is_instant = match &step.shape {
            &Shape::Leaf(operation) => return self.operation(operation, depth),
            Shape::Par(_) => regions.iter().all(|region| region.is_instant),
            Shape::Alt(_) => regions.iter().any(|region| region.is_instant),
            Shape::Opt(_) => true,
            Shape::Derived(construct, _) => {
                let rounds = self.rounds(construct).map_err(|error| self.errors.push(error));
                regions[0].is_instant || rounds.is_ok_and(|(least, _)| least == 0)
            }
            Shape::Loop(_) | Shape::Forever(_) => {
                self.errors.extend(regions[0].is_instant.then(|| {
                    let help = "time would stand still; put a `tick` or a `stimulate` on every way through it";
                    Diagnostic::new("this loop can go round without a `tick`").at(step.span, "").help(help.to_owned())
                }));
                false
            }
        };
        Traits { is_instant, levels: 1 + regions.iter().map(|region| region.levels).max().unwrap_or(0) }
    }

    fn operation(&mut self, operation: Operation, depth: usize) -> Traits {
        match operation {
            Operation::Do(name) => return self.call(name, depth + 1),
            Operation::Link(link) | Operation::Unlink(link) => self.link(link),
            Operation::Begin(it) | Operation::End(it) | Operation::Stimulate(it) => {
                self.errors.extend(self.roster.stimulus(it).err());
            }
            Operation::Tick => {}
        }
        Traits { is_instant: !matches!(operation, Operation::Tick | Operation::Stimulate(_)), levels: 0 }
    }

    fn call(&mut self, name: Ident, depth: usize) -> Traits {
        let error = match (self.traits.get(&name.name), self.body(name)) {
            (Some(&Some(traits)), _) if depth + traits.levels > MOST_DEPTH => return self.too_deep(name.span),
            (Some(&Some(traits)), _) => return traits,
            (None, Ok(body)) => {
                self.traits.insert(name.name, None);
                let inside = self.block(body, depth);
                let traits = Traits { levels: inside.levels + 1, ..inside };
                self.traits.insert(name.name, Some(traits));
                return traits;
            }
            (None, Err(error)) => error,
            (Some(None), _) => {
                Diagnostic::new(format!("the operation `{}` does itself", &self.roster.names[name.name]))
                    .at(name.span, "the recursion closes here")
                    .help("to do something again and again, write `loop`, `forever` or `repeat`".to_owned())
            }
        };
        self.errors.push(error);
        Traits::default()
    }

    fn link(&mut self, link: Link) {
        self.errors
            .extend([self.roster.action(link.from), self.roster.stimulus(link.to)].into_iter().filter_map(Result::err));
    }

    fn too_deep(&mut self, span: Span) -> Traits {
        let message = format!("blocks and operations lie more than {MOST_DEPTH} levels deep");
        self.errors.push(Diagnostic::new(message).at(span, "the limit is passed here"));
        Traits::default()
    }
}
