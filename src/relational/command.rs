//! From a `run` or a `check` to its outcome.

use std::sync::Mutex;
use std::time::Instant;

use ahash::AHashMap;

use super::evaluate::{Evaluator, Numbers, breach};
use super::recorded;
use super::solve::{Answer, Effort, Failure, MORE_BITS, Overflow, solve};
use super::tell::Teller;
use crate::engine::{Halt, Supervisor};
use crate::model::alloy::{Command, Model, Scopes};
use crate::model::problem::{Formula, Instance, Query, Scope};
use crate::outcome::{Analysis, Fault, FaultKind, Outcome, Warning, WarningKind};
use crate::source::{Diagnostic, FileId, Span};

/// A model's file, the scopes of its signatures, and a bit width.
type Bounds = (FileId, Vec<Option<Scope>>, u32);

/// Runs the commands of a design's models, on any number of threads.
pub(crate) struct Analyzer {
    instances: usize,
    /// Whether a model's facts alone have an instance, where that is known.
    consistent: Mutex<AHashMap<Bounds, bool>>,
}

/// One command, whose scopes are in order.
struct Question<'a> {
    model: &'a Model,
    command: &'a Command,
    scopes: &'a Scopes,
    supervisor: &'a Supervisor,
}

impl Analyzer {
    /// It looks for so many instances of each command.
    pub fn new(instances: usize) -> Self {
        Self { instances, consistent: Mutex::default() }
    }

    /// Fills in `blank`. It catches every halt itself.
    pub fn check(&self, model: &Model, command: &Command, supervisor: &Supervisor, mut blank: Outcome) -> Outcome {
        let began = Instant::now();
        let scopes = command.scopes.as_ref();
        blank.analysis = scopes.ok().filter(|_| model.record.is_none()).map(|scopes| Analysis {
            scope: Teller(model).scopes(scopes),
            bit_width: scopes.bit_width,
            ..Analysis::default()
        });
        let work = || {
            let mut outcome = blank.clone();
            let done = match (&model.record, scopes) {
                (Some(record), _) => recorded::judge(model, record, command, supervisor, &mut outcome),
                (None, Ok(scopes)) => self.answer(&Question { model, command, scopes, supervisor }, &mut outcome),
                (None, Err(error)) => Err(error.clone()),
            };
            outcome.stats.elapsed = began.elapsed();
            done.map_or_else(|error| Outcome { errors: vec![error], ..blank.clone() }, |()| outcome)
        };
        let name = serde_json::to_string(&(blank.span, &blank.name)).expect("it is plain data");
        let mut outcome = supervisor.result_of(&name, work).unwrap_or_else(|halt| {
            blank.stats.elapsed = began.elapsed();
            let help = supervisor.remedy(&halt).map(|remedy| match blank.analysis {
                Some(_) => format!("{remedy}; a smaller scope needs less"),
                None => remedy,
            });
            Outcome { limit: Some(Diagnostic::new(halt.to_string()).help(help)), ..blank }
        });
        let redundant = |it: &Diagnostic| Warning { kind: WarningKind::Redundant, diagnostic: it.clone() };
        outcome.warnings.extend(model.warnings.iter().map(redundant));
        outcome
    }

    fn answer(&self, question: &Question, outcome: &mut Outcome) -> Result<(), Diagnostic> {
        let Question { model, command, scopes, supervisor } = *question;
        let query = scopes.query(command.goal);
        let answer = match question.solve(&query, self.instances) {
            Ok(answer) => answer,
            Err(Failure::Stopped) => supervisor.reason_to_halt().expect("a halt lasts").raise(),
            Err(Failure::TooLarge) => Halt::Memory(supervisor.budget().bytes()).raise(),
            Err(Failure::TooWide { columns, most }) => {
                let message = format!("a relation has {columns} columns, and the limit in this scope is {most}");
                let help = "fewer atoms, or fewer bits in `Int`, allow more columns";
                return Err(Diagnostic::new(message).at(outcome.span, "").help(help.to_owned()));
            }
            Err(Failure::HigherOrder(variable)) => {
                let variable = &model.problem[variable];
                let message = format!("the higher-order quantifier over `{}` cannot be skolemised", variable.name);
                let help = "a variable can stand for a set or a relation only where one value of it settles the matter";
                return Err(Diagnostic::new(message).at(variable.span, "").help(help.to_owned()));
            }
        };
        answer.instances.iter().try_for_each(|instance| question.confirm(&query, instance))?;
        let first = answer.instances.first();
        let is_consistent = self.is_consistent(question, first.is_some());
        match (first, command.expects_instance) {
            (Some(_), true) => {}
            (Some(instance), false) => outcome.faults.push(question.counterexample(instance)),
            (None, true) => {
                let why = if is_consistent == Some(false) { ", because the facts alone have none" } else { "" };
                let message = Some(format!("there is no instance within the scope{why}"));
                outcome.faults.push(Fault { message, ..Fault::new(FaultKind::NoInstance, outcome.span) });
            }
            (None, false) => outcome.warnings.extend(vacuity(is_consistent, outcome)),
        }
        outcome.warnings.extend(overflow(answer.overflow, scopes.bit_width, outcome.span));
        if answer.is_cut_short {
            outcome.uncounted = Some(Diagnostic::new("a limit cut the search for further instances short"));
        }
        let analysis = outcome.analysis.as_mut().expect("a command that has scopes has one");
        analysis.satisfiable = Some(first.is_some());
        analysis.instances = answer.instances.iter().map(|instance| Teller(model).instance(instance)).collect();
        (analysis.variables, analysis.clauses) = (answer.variables, answer.clauses);
        Ok(())
    }

    /// Whether the facts alone have an instance in the command's scope, unless a limit comes first.
    fn is_consistent(&self, question: &Question, has_instance: bool) -> Option<bool> {
        let Question { model, command, scopes, .. } = *question;
        let key = (command.name.span.file, scopes.signatures.clone(), scopes.bit_width);
        let known = || self.consistent.lock().expect("nothing fails while it is locked");
        let recalled = has_instance.then_some(true).or_else(|| known().get(&key).copied());
        let solved = || question.solve(&scopes.query(model.facts_alone), 1).ok().map(|it| !it.instances.is_empty());
        recalled.or_else(solved).inspect(|&is_consistent| _ = known().insert(key, is_consistent))
    }
}

impl Question<'_> {
    fn solve(&self, query: &Query, instances: usize) -> Result<Answer, Failure> {
        let (supervisor, memory) = (self.supervisor, self.supervisor.budget().bytes() as u64);
        solve(
            &self.model.problem,
            query,
            &Effort { instances, memory, should_stop: &|| supervisor.reason_to_halt().is_some() },
        )
    }

    /// An instance is small, so the clock is not asked: a limit would lose a verdict that is known.
    fn evaluator<'e>(&'e self, instance: &'e Instance) -> Evaluator<'e> {
        Evaluator::new(&self.model.problem, instance, Numbers::Wrapping(self.scopes.bit_width), &|| ())
    }

    fn confirm(&self, query: &Query, instance: &Instance) -> Result<(), Diagnostic> {
        let (problem, teller, mut evaluator) = (&self.model.problem, Teller(self.model), self.evaluator(instance));
        let rejected = |why: Diagnostic| Diagnostic {
            message: format!("the evaluator rejects the instance that the solver found: {}", why.message),
            help: Some("this is a fault of plancheck; please report it with the model".to_owned()),
            ..why
        };
        if let Some(breach) = breach(problem, instance, Some(query)) {
            return Err(rejected(teller.breach(&breach)));
        }
        for &formula in problem.facts.iter().chain([&query.goal]) {
            if let Some(blame) = evaluator.blame(formula).map_err(|obstacle| teller.obstacle(obstacle))? {
                let (span, clause) = teller.blame(&blame);
                return Err(rejected(Diagnostic::new(clause).at(span, "")));
            }
        }
        Ok(())
    }

    fn counterexample(&self, instance: &Instance) -> Fault {
        let Self { model, command, .. } = *self;
        let blame = match model.problem[command.goal] {
            Formula::Not(assertion) if command.is_check => self.evaluator(instance).blame(assertion).ok().flatten(),
            _ => None,
        };
        let unexpected = || (command.name.span, "there is an instance, although none is expected".to_owned());
        let (span, message) = blame.map_or_else(unexpected, |blame| Teller(model).blame(&blame));
        Fault { message: Some(message), ..Fault::new(FaultKind::Counterexample, span) }
    }
}

fn vacuity(is_consistent: Option<bool>, outcome: &Outcome) -> Option<Warning> {
    let message = match is_consistent {
        Some(true) => return None,
        Some(false) => format!("`{}` is vacuous: the facts alone have no instance within its scope", outcome.name),
        None => format!("`{}` may be vacuous: a limit came before an instance of the facts alone", outcome.name),
    };
    Some(Warning { kind: WarningKind::Vacuous, diagnostic: Diagnostic::new(message).at(outcome.span, "") })
}

fn overflow(overflow: Overflow, bit_width: u32, span: Span) -> Option<Warning> {
    let (kind, effect) = match overflow {
        Overflow::Impossible => return None,
        Overflow::Harmless => (WarningKind::HarmlessOverflow, "but the verdict is the same without that"),
        Overflow::Decides => (WarningKind::Overflow, "and that decides the verdict"),
        Overflow::Unknown => (WarningKind::Overflow, "and that may decide the verdict"),
    };
    let message = format!("a count or another integer can overflow its {bit_width} bits and wrap round, {effect}");
    let help = (kind == WarningKind::Overflow)
        .then(|| format!("a scope such as `but {} Int` gives more bits", bit_width + MORE_BITS));
    Some(Warning { kind, diagnostic: Diagnostic::new(message).at(span, "").help(help) })
}
