//! From a process as it is written to a [`Program`], or to all that is wrong with it.

use ahash::{AHashMap, AHashSet};

use super::program::{
    Access, Action, BUILT_IN, Catch, Claim, Effect, Exception, Program, RESOURCE_UNAVAILABLE, Resource, Step, Use,
    Variable,
};
use crate::data::{Slots, Term, Type, Value, Vocabulary};
use crate::model::{
    Cardinality, Clause, Design, Expression, Ident, Process, ProcessStep, Substep, declared_twice, unknown,
};
use crate::source::{Diagnostic, Name, Span};

/// The most copies of a substep, and the most units of a resource.
const MOST_COPIES: Value = 10_000;
/// The most substeps of all steps together, with their copies.
const MOST_SUBSTEPS: usize = 1_000_000;
/// The most `any` in the work of one leaf. Each doubles the ways to do it.
const MOST_ANY: usize = 16;
/// The errors that are reported in one go. Each may cost a search for the nearest name.
const MOST_ERRORS: usize = 20;

type Numbers = AHashMap<Name, usize>;

struct Compiler<'d> {
    program: Program<'d>,
    steps: Numbers,
    resources: Numbers,
    agents: Numbers,
    exceptions: Numbers,
    substeps: usize,
    errors: Vec<Diagnostic>,
}

pub fn compile<'d>(design: &'d Design, process: &Process) -> Result<Program<'d>, Vec<Diagnostic>> {
    let names = &design.names;
    let steps = || process.steps.iter().map(|it| it.name);
    let resources = || process.resources.iter().map(|it| it.name);
    let mut compiler = Compiler {
        program: Program {
            vocabulary: Vocabulary::new(design, [], &process.variables).map_err(|error| vec![error])?,
            scope: Slots { allows_any: true, ..Slots::default() },
            variables: Vec::new(),
            resources: Vec::new(),
            steps: Vec::new(),
            agents: Vec::new(),
            exceptions: vec![None; BUILT_IN.len()],
            handlers: Vec::new(),
            groups: Vec::new(),
        },
        steps: steps().map(|it| it.name).zip(0..).collect(),
        resources: resources().map(|it| it.name).zip(0..).collect(),
        agents: Numbers::new(),
        exceptions: BUILT_IN.iter().zip(0..).filter_map(|(name, number)| Some((names.get(name)?, number))).collect(),
        substeps: 0,
        errors: declared_twice("variable", process.variables.iter().map(|it| it.name), names)
            .chain(declared_twice("resource", resources(), names))
            .chain(declared_twice("step", steps(), names))
            .collect(),
    };
    compiler.declare(process);
    for step in &process.steps {
        let step = compiler.step(step);
        compiler.program.steps.push(step);
    }
    let Compiler { program, mut errors, .. } = compiler;
    errors.sort_by_key(Diagnostic::span);
    errors.truncate(MOST_ERRORS);
    if errors.is_empty() { Ok(program) } else { Err(errors) }
}

impl Compiler<'_> {
    /// Keeps the error of `check`, so that the next can be looked for.
    fn checked<T>(&mut self, check: impl FnOnce(&Self) -> Result<T, Diagnostic>) -> Option<T> {
        (self.errors.len() < MOST_ERRORS).then(|| check(self))?.map_err(|error| self.errors.push(error)).ok()
    }

    fn declare(&mut self, process: &Process) {
        if process.steps.is_empty() {
            let message = format!("the process `{}` has no step", self.program.spell(process.name));
            let help = "its first step is its root".to_owned();
            self.errors.push(Diagnostic::new(message).at(process.name.span, "").help(help));
        }
        for (slot, variable) in process.variables.iter().enumerate() {
            let declared = self.checked(|it| it.program.vocabulary.declare(variable, None));
            let (of, initial) = declared.unwrap_or((Type::UNKNOWN, 0));
            self.program.scope.variables.insert(variable.name.name, (slot, of));
            self.program.variables.push(Variable { name: variable.name, of, initial });
        }
        for resource in &process.resources {
            let units = resource.index.as_ref().map_or(1, |units| self.count(units, "the number of units"));
            self.program.resources.push(Resource { name: resource.name, units: units as u32 });
        }
    }

    fn count(&mut self, number: &Expression, what: &str) -> usize {
        self.checked(|it| it.program.vocabulary.count(number, 0..=MOST_COPIES, what)).unwrap_or(1) as usize
    }

    fn step(&mut self, written: &ProcessStep) -> Step {
        let mut step = Step {
            name: written.name,
            sequencing: written.sequencing,
            substeps: written.substeps.iter().flat_map(|substep| self.uses(substep)).collect(),
            agent: None,
            pre: Vec::new(),
            post: Vec::new(),
            claims: Vec::new(),
            has_deadline: false,
            throws: Vec::new(),
            actions: Vec::new(),
            accesses: Vec::new(),
            catches: Vec::new(),
            is_recursive: false,
            may_terminate: false,
            may_gather: false,
        };
        for (clause, span) in &written.clauses {
            self.checked(|it| it.ensure_in_place(&step, clause, *span));
            self.clause(&mut step, clause, *span);
        }
        self.checked(|it| it.ensure_few_choices(&step));
        settle(&mut step);
        step
    }

    fn uses(&mut self, Substep { name, cardinality }: &Substep) -> std::iter::RepeatN<Use> {
        let (is_optional, repeats, copies) = match cardinality {
            Cardinality::Once => (false, false, 1),
            Cardinality::Optional => (true, false, 1),
            Cardinality::Repeated => (false, true, 1),
            Cardinality::Any => (true, true, 1),
            Cardinality::Copies(copies) => (false, false, self.count(copies, "the number of copies")),
        };
        let room = MOST_SUBSTEPS.checked_sub(self.substeps);
        if room.is_some_and(|room| copies > room) {
            let message = format!("a process can have at most {MOST_SUBSTEPS} substeps, with their copies");
            self.errors.push(Diagnostic::new(message).at(name.span, "this is too many"));
        }
        self.substeps += copies;
        std::iter::repeat_n(Use { step: self.step_named(*name), is_optional, repeats }, copies.min(room.unwrap_or(0)))
    }

    fn clause(&mut self, step: &mut Step, clause: &Clause, span: Span) {
        match clause {
            Clause::By(agent) => {
                let agents = &mut self.program.agents;
                step.agent = Some(*self.agents.entry(agent.name).or_insert_with(|| {
                    agents.push(agent.name);
                    agents.len() - 1
                }));
            }
            Clause::Pre(steps) => step.pre.extend(steps.iter().map(|&name| self.step_named(name))),
            Clause::Post(steps) => step.post.extend(steps.iter().map(|&name| self.step_named(name))),
            Clause::Needs(resource, otherwise) => {
                let otherwise = otherwise.map_or(RESOURCE_UNAVAILABLE, |name| self.exception(name));
                step.claims.push(self.claim(*resource, Some(otherwise), span));
            }
            Clause::Locks(resource) => step.claims.push(self.claim(*resource, None, span)),
            Clause::Deadline => step.has_deadline = true,
            Clause::Throws(exceptions) => step.throws.extend(exceptions.iter().map(|&name| self.exception(name))),
            Clause::Require(condition, otherwise) => {
                let effect = Effect::Require(self.exception(*otherwise));
                let typed = self.checked(|it| it.program.vocabulary.condition(condition, &it.program.scope));
                step.actions.extend(typed.map(|it| Action { is_safe: it.is_total, term: it.term, effect, span }));
            }
            Clause::Set(assignment) => {
                let typed = self.checked(|it| it.program.vocabulary.assignment(assignment, &it.program.scope));
                step.actions.extend(typed.map(|(slot, of, value)| Action {
                    is_safe: value.fits(of),
                    term: value.term,
                    effect: Effect::Set(slot),
                    span,
                }));
            }
            Clause::Handle(exceptions, with, how) => {
                let (with, handler) = (with.map(|name| self.step_named(name)), self.program.handlers.len());
                self.program.handlers.push((self.program.steps.len(), span));
                let catch = |&name| Catch { exception: self.exception(name), step: with, how: *how, handler };
                step.catches.extend(exceptions.iter().map(catch));
            }
        }
    }

    fn ensure_in_place(&self, step: &Step, clause: &Clause, span: Span) -> Result<(), Diagnostic> {
        let name = self.program.spell(step.name);
        let work = |keyword: &str| {
            let help = "move it to a substep, or to a `pre` or `post` step".to_owned();
            (format!("only a leaf can have `{keyword}`, and `{name}` has substeps"), help)
        };
        let (message, help) = match (clause, step.sequencing) {
            (Clause::Throws(_), Some(_)) => work("throws"),
            (Clause::Require(..), Some(_)) => work("require"),
            (Clause::Set(_), Some(_)) => work("set"),
            (Clause::Handle(..), None) => (
                format!("only a step with substeps can have `handle`, and `{name}` is a leaf"),
                "a handler takes the exceptions of substeps, so move it to the parent".to_owned(),
            ),
            (Clause::By(_), _) if step.agent.is_some() => {
                (format!("`{name}` already has an agent"), "one agent is responsible for a step".to_owned())
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::new(message).at(span, "").help(help))
    }

    fn ensure_few_choices(&self, step: &Step) -> Result<(), Diagnostic> {
        let mut count = 0;
        step.actions.iter().for_each(|it| it.term.walk(&mut |term| count += usize::from(*term == Term::Any)));
        let message = || format!("the work of one step can have `any` at most {MOST_ANY} times");
        if count > MOST_ANY { Err(Diagnostic::new(message()).at(step.name.span, "")) } else { Ok(()) }
    }

    fn claim(&mut self, resource: Ident, otherwise: Option<Exception>, span: Span) -> Claim {
        let resource = self.checked(|it| it.find("resource", &it.resources, resource)).unwrap_or(0);
        Claim { resource, units: 1, otherwise, span }
    }

    fn step_named(&mut self, name: Ident) -> usize {
        self.checked(|it| it.find("step", &it.steps, name)).unwrap_or(0)
    }

    fn find(&self, what: &str, numbers: &Numbers, name: Ident) -> Result<usize, Diagnostic> {
        let error = || unknown(what, name, numbers.keys().copied(), self.program.vocabulary.names);
        numbers.get(&name.name).copied().ok_or_else(error)
    }

    /// An exception needs no declaration.
    fn exception(&mut self, name: Ident) -> Exception {
        let exceptions = &mut self.program.exceptions;
        let number = *self.exceptions.entry(name.name).or_insert(exceptions.len());
        exceptions.resize(exceptions.len().max(number + 1), None);
        exceptions[number].get_or_insert(name);
        number as Exception
    }
}

/// Puts the lists of a step into the form that [`Step`] describes.
fn settle(step: &mut Step) {
    step.claims.sort_by_key(|claim| claim.otherwise.is_some());
    let mut claimed = AHashMap::new();
    for claim in &mut step.claims {
        claim.units = *claimed.entry(claim.resource).and_modify(|units| *units += 1).or_insert(1);
    }
    let (mut thrown, mut caught) = (AHashSet::new(), AHashSet::new());
    step.throws.retain(|&exception| thrown.insert(exception));
    step.catches.retain(|catch| caught.insert(catch.exception));
    for action in &step.actions {
        step.accesses.extend(action.term.reads().into_iter().map(|variable| Access { variable, sets: false }));
        if let Effect::Set(variable) = action.effect {
            step.accesses.push(Access { variable, sets: true });
        }
    }
    step.accesses.sort_by_key(|access| (access.variable, !access.sets));
    step.accesses.dedup_by_key(|access| access.variable);
}
