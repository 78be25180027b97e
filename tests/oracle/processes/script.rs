//! What a process says, looked up in its syntax each time.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::model::{Cardinality, Clause, Continuation, Design, Ident, Process, ProcessStep, Sequencing};
use plancheck::source::{Name, Span};

use crate::plain::values::{Value, World};

pub type Variables = BTreeMap<Name, Value>;

pub struct Script<'d> {
    pub world: World<'d>,
    pub process: &'d Process,
    pub bound: usize,
}

/// One use of a substep. Copies are several.
#[derive(Clone, Copy)]
pub struct Use {
    pub step: Name,
    pub is_optional: bool,
    pub repeats: bool,
}

/// What is done about one exception.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handler {
    pub exception: String,
    pub step: Option<Name>,
    /// The position of its continuation in [`Handler::PRECEDENCE`].
    pub rank: usize,
    pub span: Span,
}

impl Handler {
    pub const PRECEDENCE: [Continuation; 4] =
        [Continuation::Rethrow, Continuation::Restart, Continuation::Complete, Continuation::Continue];
}

impl<'d> Script<'d> {
    pub fn new(design: &'d Design, bound: usize) -> Self {
        Self { world: World::new(design), process: &design.processes[0], bound }
    }

    pub fn spell(&self, name: Name) -> String {
        self.world.design.names[name].to_owned()
    }

    pub fn step(&self, name: Name) -> &'d ProcessStep {
        self.process.steps.iter().find(|step| step.name.name == name).unwrap()
    }

    pub fn kind(&self, step: Name) -> Option<Sequencing> {
        self.step(step).sequencing
    }

    pub fn clauses(&self, step: Name) -> impl Iterator<Item = &'d Clause> + use<'d> {
        self.step(step).clauses.iter().map(|(clause, _)| clause)
    }

    /// The agent of the last of `lineage` that names one.
    pub fn agent(&self, lineage: &[Name]) -> Option<Name> {
        let clauses = lineage.iter().flat_map(|&step| self.clauses(step));
        clauses.filter_map(|clause| if let Clause::By(agent) = clause { Some(agent.name) } else { None }).last()
    }

    pub fn requisites(&self, step: Name, after: bool) -> Vec<Name> {
        let lists = self.clauses(step).flat_map(|clause| match (clause, after) {
            (Clause::Pre(steps), false) | (Clause::Post(steps), true) => &steps[..],
            _ => &[],
        });
        lists.map(|it| it.name).collect()
    }

    pub fn uses(&self, step: Name) -> Vec<Use> {
        let uses = self.step(step).substeps.iter().flat_map(|substep| {
            let copies = match &substep.cardinality {
                Cardinality::Copies(copies) => self.world.constant(copies).number() as usize,
                _ => 1,
            };
            let is_optional = matches!(substep.cardinality, Cardinality::Optional | Cardinality::Any);
            let repeats = matches!(substep.cardinality, Cardinality::Repeated | Cardinality::Any);
            vec![Use { step: substep.name.name, is_optional, repeats }; copies]
        });
        uses.collect()
    }

    /// Each resource that a step takes, with the exception if it does not wait for it. The locks come first.
    pub fn claims(&self, step: Name) -> Vec<(Name, Option<String>)> {
        let otherwise = |it: &Option<Ident>| it.map_or("ResourceUnavailable".to_owned(), |it| self.spell(it.name));
        let mut claims = Vec::from_iter(self.clauses(step).filter_map(|clause| match clause {
            Clause::Locks(resource) => Some((resource.name, None)),
            Clause::Needs(resource, exception) => Some((resource.name, Some(otherwise(exception)))),
            _ => None,
        }));
        claims.sort_by_key(|(_, exception)| exception.is_some());
        claims
    }

    pub fn units(&self, resource: Name) -> usize {
        let resource = self.process.resources.iter().find(|it| it.name.name == resource).unwrap();
        resource.index.as_ref().map_or(1, |units| self.world.constant(units).number() as usize)
    }

    /// In the order written.
    pub fn handlers(&self, step: Name) -> Vec<Handler> {
        let mut handlers = Vec::new();
        for (clause, span) in &self.step(step).clauses {
            let Clause::Handle(exceptions, with, how) = clause else { continue };
            handlers.extend(exceptions.iter().map(|exception| Handler {
                exception: self.spell(exception.name),
                step: with.map(|it| it.name),
                rank: Handler::PRECEDENCE.iter().position(|it| it == how).unwrap(),
                span: *span,
            }));
        }
        handlers
    }

    /// The built-in exceptions first, and then the others as the process first mentions them.
    pub fn in_order(&self, exceptions: &BTreeSet<String>) -> Vec<String> {
        let clauses = self.process.steps.iter().flat_map(|step| &step.clauses);
        let mentioned = clauses.flat_map(|(clause, _)| match clause {
            Clause::Needs(_, otherwise) => otherwise.as_slice(),
            Clause::Require(_, otherwise) => std::slice::from_ref(otherwise),
            Clause::Throws(exceptions) | Clause::Handle(exceptions, ..) => exceptions,
            _ => &[],
        });
        let built_in = ["NoMoreAlternatives", "DeadlineExpired", "ResourceUnavailable"].map(str::to_owned);
        let mut left = exceptions.clone();
        built_in.into_iter().chain(mentioned.map(|it| self.spell(it.name))).filter(|it| left.remove(it)).collect()
    }

    pub fn initial_values(&self) -> Variables {
        self.process.variables.iter().map(|it| (it.name.name, self.world.initial(it, &|_| None))).collect()
    }
}
