//! Compares the engine with the interpreter on one design.

use std::collections::BTreeSet;

use plancheck::Reductions;
use plancheck::conformance::{Checker, Settings};
use plancheck::engine::Supervisor;
use plancheck::model::{Design, Reference};
use plancheck::outcome::{self, CheckKind, Event, FaultKind, Outcome, Stats, Verdict, WarningKind};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::interpreter::{Answer, Binding, Cast, Coverage, Fault, NoAnswer, Tally, Token, bindings, interpret};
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
            let is_as_good = || has_instances(design) && !std::ptr::eq(reduce, &all) && gist(&other) == gist(&usual);
            let leaves_orders_out =
                reduce.are_named() && reduce.iter().any(|it| matches!(it.name(), "split" | "order"));
            let is_excused = || leaves_orders_out && but_for_percepts(&other) == but_for_percepts(&usual);
            if format!("{other:?}") != usual_text && !is_as_good() && !is_excused() {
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
        let (reference, cast) = (&design.references[0], &Cast::new(design));
        let answer = |binding: Binding| Ok((interpret(cast, reference, &binding, settings, PATIENCE)?, binding));
        let answers = match bindings(cast, reference).and_then(|all| all.into_iter().map(answer).collect()) {
            Ok(answers) => answers,
            Err(NoAnswer::WrongInput) => Vec::new(),
            Err(NoAnswer::TooLarge | NoAnswer::Grows | NoAnswer::Unspecified) => return Ok(None),
        };
        let outcomes = self.check(design, reference, settings, others)?;
        let checked: Vec<&Outcome> = outcomes.iter().filter(|it| it.verdict() != Verdict::Error).collect();
        let outcome_of = |binding| checked.iter().find(|it| has_binding(cast, it, binding));
        let (taken, left): (Vec<_>, Vec<_>) = answers.iter().partition(|(_, binding)| outcome_of(binding).is_some());
        same("the number of checks without an error", checked.len(), taken.len())?;
        for (answer, binding) in &taken {
            agree(cast, outcome_of(binding).expect("it is taken"), answer)?;
        }
        // Of bindings to like instances, one stands for all.
        let likeness = |(answer, binding): &(Answer, Binding)| {
            let kinds = binding.values().filter_map(|&it| cast.instance(it)).map(|it| it.kind.name.name);
            (Vec::from_iter(kinds), answer.runs.counts())
        };
        if !left.iter().all(|&left| taken.iter().any(|&it| likeness(it) == likeness(left))) {
            return Err("a binding of roles is not checked".to_owned());
        }
        Ok(Some(outcomes))
    }
}

pub fn coverage(outcome: &Outcome) -> Option<Coverage> {
    outcome.coverage.as_ref().map(|it| Coverage { flows: it.total, covered: it.total - it.uncovered.len() })
}

pub fn has_instances(design: &Design) -> bool {
    design.agents.iter().any(|agent| !agent.counts.is_empty())
}

/// The outcomes, less which of its shortest runs each fault shows. That may change when like instances are sorted.
pub fn gist(outcomes: &[Outcome]) -> String {
    let gist = |mut outcome: Outcome| {
        let brief =
            |it: outcome::Fault| format!("{:?}", (it.kind, it.count, it.found, it.lacks, it.run.len(), it.shortest));
        let faults = BTreeSet::from_iter(std::mem::take(&mut outcome.faults).into_iter().map(brief));
        format!("{outcome:?} {faults:?}")
    };
    outcomes.iter().cloned().map(gist).collect()
}

/// The outcomes, less the warning that may change when orders are left out.
fn but_for_percepts(outcomes: &[Outcome]) -> String {
    let mut outcomes = outcomes.to_vec();
    outcomes.iter_mut().for_each(|outcome| outcome.warnings.retain(|it| it.kind != WarningKind::OptionalPercept));
    format!("{outcomes:?}")
}

fn has_binding(cast: &Cast, outcome: &Outcome, binding: &Binding) -> bool {
    let agent_for = |role: &str| binding.get(&cast.names.get(role)?).copied();
    outcome.binding.iter().all(|(role, agent)| agent_for(role) == cast.names.get(agent))
}

fn agree(cast: &Cast, outcome: &Outcome, answer: &Answer) -> Result<(), Disagreement> {
    same("the entries", &outcome.entries.iter().cloned().collect::<BTreeSet<_>>(), &answer.entries)?;
    same("whether it is repeated", outcome.repeated, answer.repeated)?;
    same("the limit reached", outcome.limit.as_ref().map(|it| &it.message), None)?;

    let token = |event: &Event| token(cast, outcome.kind, event);
    let run_of = |fault: &outcome::Fault| Vec::from_iter(fault.run.iter().map(|step| token(&step.event)));
    let stopped = Vec::from_iter(outcome.faults.iter().filter(|it| it.kind == FaultKind::Range).map(run_of));
    same("the tokens before a range fault", stopped.iter().map(Vec::len).min(), answer.runs.shortest_range_fault())?;
    if !stopped.is_empty() {
        same("the runs of range faults", true, stopped.iter().all(|run| answer.runs.can_have_range_fault_after(run)))?;
        return same("the counts", &outcome.counts, &None);
    }

    same("the counts", outcome.counts.clone(), Some(answer.runs.counts()))?;
    let key = |it: &outcome::Fault| Fault { kind: it.kind, token: it.found.as_ref().or(it.lacks.as_ref()).map(token) };
    let tally = |it: &outcome::Fault| Tally { count: it.count.clone().unwrap_or_default(), shortest: it.run.len() };
    let mut faults: Vec<_> = outcome.faults.iter().map(|it| (key(it), tally(it))).collect();
    faults.sort_by_key(|(fault, _)| *fault);
    same("the faults", spelt(cast, faults), spelt(cast, answer.runs.faults()))?;

    for fault in &outcome.faults {
        let run = run_of(fault);
        if !answer.runs.faults_of(&run).contains(&key(fault)) {
            let names: Vec<&str> = run.iter().map(|it| &cast.names[it.name]).collect();
            return Err(format!("the run {names:?} is shown as {}, but is not", fault.kind.name()));
        }
    }
    same("the coverage", coverage(outcome), answer.coverage)
}

fn token(cast: &Cast, kind: CheckKind, event: &Event) -> Token {
    let agent = |name: &Option<String>| {
        let name = cast.names.get(name.as_ref()?)?;
        (kind == CheckKind::Protocol && cast.instance(name).is_some()).then_some(name)
    };
    let name = cast.names.get(&event.name).expect("a token's name is in the design");
    Token { name, from: agent(&event.from), to: agent(&event.to) }
}

/// Faults with their names spelt out, so that a disagreement can be read.
fn spelt<'a>(
    cast: &'a Cast,
    faults: impl IntoIterator<Item = (Fault, Tally)>,
) -> Vec<(FaultKind, Vec<&'a str>, Tally)> {
    let names = |it: Token| [it.from, it.to, Some(it.name)].into_iter().flatten().map(|name| &cast.names[name]);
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
