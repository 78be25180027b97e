//! From a process as it is written to a [`Program`], or to all that is wrong with it.

mod clauses;

use ahash::AHashMap;

use super::program::{BUILT_IN, Program, Resource, Step, Use, Variable};
use crate::data::{Slots, Type, Value, Vocabulary};
use crate::model::{Cardinality, Design, Expression, Ident, Process, ProcessStep, Substep, declared_twice, unknown};
use crate::read::limits;
use crate::source::{Diagnostic, Name};

/// The most copies of a substep, and the most units of a resource.
const MOST_COPIES: Value = 10_000;
/// The most substeps of all steps together, with their copies.
const MOST_SUBSTEPS: usize = 1_000_000;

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
    errors.truncate(limits::ERRORS);
    if errors.is_empty() { Ok(program) } else { Err(errors) }
}

impl Compiler<'_> {
    /// Keeps the error of `check`, so that the next can be looked for.
    fn checked<T>(&mut self, check: impl FnOnce(&Self) -> Result<T, Diagnostic>) -> Option<T> {
        (self.errors.len() < limits::ERRORS).then(|| check(self))?.map_err(|error| self.errors.push(error)).ok()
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
        self.add_clauses(&mut step, &written.clauses);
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

    fn step_named(&mut self, name: Ident) -> usize {
        self.checked(|it| it.find("step", &it.steps, name)).unwrap_or(0)
    }

    fn find(&self, what: &str, numbers: &Numbers, name: Ident) -> Result<usize, Diagnostic> {
        let error = || unknown(what, name, numbers.keys().copied(), self.program.vocabulary.names);
        numbers.get(&name.name).copied().ok_or_else(error)
    }
}
