//! Compares the engine with the interpreter on one design.

use std::collections::BTreeSet;

use plancheck::Reductions;
use plancheck::conformance::{Checker, Settings};
use plancheck::engine::Supervisor;
use plancheck::model::{Design, Reference};
use plancheck::outcome::{self, CheckKind, Event, FaultKind, Outcome, Stats, Verdict};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::interpreter::{Answer, Binding, Coverage, Fault, NoAnswer, Tally, Token, bindings, interpret};
use crate::one_by_one;

/// Most designs need far less, and those that grow without end use it all.
const PATIENCE: usize = 5_000;

/// The engine, on 1 and on 4 threads.
pub struct Engine {
    pools: [ThreadPool; 2],
}

/// What was wrong, in words.
pub type Disagreement = String;

impl Engine {
    pub fn new() -> Self {
        Self { pools: [1, 4].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().expect("threads")) }
    }

    /// The outcomes with all reductions. They must be the same on 4 threads, with each of `others`, and on any engine.
    pub fn check(
        &self,
        design: &Design,
        reference: &Reference,
        settings: &Settings,
        others: &[Reductions],
    ) -> Result<Vec<Outcome>, Disagreement> {
        let check = |pool: &ThreadPool, reduce: &Reductions| {
            let mut settings = settings.clone();
            settings.reduce = reduce.clone();
            let mut outcomes =
                pool.install(|| Checker::new(design, &settings).check(reference, &Supervisor::default()));
            outcomes.iter_mut().for_each(|it| it.stats = Stats::default());
            outcomes
        };
        let ([one, four], all) = (&self.pools, Reductions::all());
        let usual = check(one, &all);
        let usual_text = format!("{usual:?}");
        for (pool, reduce) in [four, one].into_iter().cycle().zip([&all].into_iter().chain(others)) {
            let other = check(pool, reduce);
            if format!("{other:?}") != usual_text {
                let (threads, change) = (pool.current_num_threads(), first_difference(&usual, &other));
                return Err(format!("the outcome changes with {threads} threads and reduce = {reduce}:\n{change}"));
            }
        }
        four.install(|| one_by_one::agree(design, reference, settings, &usual))?;
        Ok(usual)
    }

    /// The outcomes of the design's first reference, if the interpreter agrees. There are none if it gives up.
    pub fn compare(
        &self,
        design: &Design,
        settings: &Settings,
        others: &[Reductions],
    ) -> Result<Option<Vec<Outcome>>, Disagreement> {
        let reference = &design.references[0];
        let answer = |binding: Binding| Ok((interpret(design, reference, &binding, settings, PATIENCE)?, binding));
        let answers = match bindings(design, reference).and_then(|all| all.into_iter().map(answer).collect()) {
            Ok(answers) => answers,
            Err(NoAnswer::WrongInput) => Vec::new(),
            Err(NoAnswer::TooLarge | NoAnswer::Grows | NoAnswer::Unspecified) => return Ok(None),
        };
        let outcomes = self.check(design, reference, settings, others)?;
        let checked: Vec<&Outcome> = outcomes.iter().filter(|it| it.verdict() != Verdict::Error).collect();
        same("the number of checks without an error", checked.len(), answers.len())?;
        for (answer, binding) in &answers {
            let outcome = checked.iter().find(|it| has_binding(design, it, binding));
            agree(design, outcome.ok_or("a binding of roles is not checked")?, answer)?;
        }
        Ok(Some(outcomes))
    }
}

pub fn coverage(outcome: &Outcome) -> Option<Coverage> {
    outcome.coverage.as_ref().map(|it| Coverage { flows: it.total, covered: it.total - it.uncovered.len() })
}

fn has_binding(design: &Design, outcome: &Outcome, binding: &Binding) -> bool {
    let agent_for = |role: &str| binding.get(&design.names.get(role)?).copied();
    outcome.binding.iter().all(|(role, agent)| agent_for(role) == design.names.get(agent))
}

fn agree(design: &Design, outcome: &Outcome, answer: &Answer) -> Result<(), Disagreement> {
    same("the entries", &outcome.entries.iter().cloned().collect::<BTreeSet<_>>(), &answer.entries)?;
    same("whether it is repeated", outcome.repeated, answer.repeated)?;
    same("the limit reached", outcome.limit.as_ref().map(|it| &it.message), None)?;
    same("the counts", outcome.counts.clone(), Some(answer.runs.counts()))?;

    let token = |event: &Event| token(design, outcome.kind, event);
    let key = |it: &outcome::Fault| Fault { kind: it.kind, token: it.found.as_ref().or(it.lacks.as_ref()).map(token) };
    let tally = |it: &outcome::Fault| Tally { count: it.count.clone().unwrap_or_default(), shortest: it.run.len() };
    let mut faults: Vec<_> = outcome.faults.iter().map(|it| (key(it), tally(it))).collect();
    faults.sort_by_key(|(fault, _)| *fault);
    same("the faults", spelt(design, faults), spelt(design, answer.runs.faults()))?;

    for fault in &outcome.faults {
        let run: Vec<Token> = fault.run.iter().map(|step| token(&step.event)).collect();
        if !answer.runs.faults_of(&run).contains(&key(fault)) {
            let names: Vec<&str> = run.iter().map(|it| &design.names[it.name]).collect();
            return Err(format!("the run {names:?} is shown as {}, but is not", fault.kind.name()));
        }
    }
    same("the coverage", coverage(outcome), answer.coverage)
}

fn token(design: &Design, kind: CheckKind, event: &Event) -> Token {
    let agent = |name: &Option<String>| {
        let name = design.names.get(name.as_ref()?)?;
        (kind == CheckKind::Protocol && design.agents.iter().any(|it| it.name.name == name)).then_some(name)
    };
    let name = design.names.get(&event.name).expect("a token's name is in the design");
    Token { name, from: agent(&event.from), to: agent(&event.to) }
}

/// Faults with their names spelt out, so that a disagreement can be read.
fn spelt(design: &Design, faults: impl IntoIterator<Item = (Fault, Tally)>) -> Vec<(FaultKind, Vec<&str>, Tally)> {
    let names = |it: Token| [it.from, it.to, Some(it.name)].into_iter().flatten().map(|name| &design.names[name]);
    faults.into_iter().map(|(it, tally)| (it.kind, it.token.into_iter().flat_map(names).collect(), tally)).collect()
}

fn same<T: PartialEq + std::fmt::Debug>(what: &str, engine: T, interpreter: T) -> Result<(), Disagreement> {
    if engine == interpreter {
        return Ok(());
    }
    Err(format!("they disagree on {what}\n     engine: {engine:?}\ninterpreter: {interpreter:?}"))
}

fn first_difference(usual: &[Outcome], other: &[Outcome]) -> String {
    let [usual, other] = [usual, other].map(|it| format!("{it:#?}"));
    let at = usual.lines().zip(other.lines()).take_while(|(a, b)| a == b).count();
    let around =
        |text: &str| text.lines().skip(at.saturating_sub(6)).take(12).map(str::trim).collect::<Vec<_>>().join(" ");
    format!("from {}\n  to {}", around(&usual), around(&other))
}
