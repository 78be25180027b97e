//! The meaning of an environment, by rewriting terms. It takes all silent steps in all orders, and shares nothing with
//! the product.

use std::collections::{BTreeMap, BTreeSet};

use super::random::{Example, Operation, Plan, Signal, Term, action, stimulus};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    #[default]
    Absent,
    Beginning,
    Stable,
    Ending,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct World {
    /// The behaviours, the responses, and for each stimulus the `begin` and the `end` that links start.
    threads: Vec<Vec<Term>>,
    stages: [Stage; 4],
    links: BTreeSet<(Signal, Signal)>,
    on: BTreeSet<Signal>,
    pub facts: [bool; 2],
    has_started: bool,
    due: Vec<String>,
}

/// The number of a term, and the way out of it.
type Step = (usize, usize);

/// Makes the first term of a thread one that takes a step.
fn unfold(thread: &mut Vec<Term>) {
    loop {
        match thread.first_mut() {
            Some(Term::Forever(body)) => *thread = [body.clone(), thread.clone()].concat(),
            Some(Term::Par(regions)) => {
                regions.iter_mut().for_each(unfold);
                if !regions.iter().all(Vec::is_empty) {
                    return;
                }
                thread.remove(0);
            }
            _ => return,
        }
    }
}

/// Each step that a thread has next, with its operation if it is no choice, and what then remains.
fn firsts(thread: &[Term]) -> Vec<(Step, Option<Operation>, Vec<Term>)> {
    let Some((first, rest)) = thread.split_first() else { return Vec::new() };
    let ways = match first {
        &Term::Do(number, operation) => vec![((number, 0), Some(operation), Vec::new())],
        Term::Alt(number, regions) => {
            regions.iter().enumerate().map(|(at, it)| ((*number, at), None, it.clone())).collect()
        }
        Term::Again(number, body) => {
            vec![((*number, 0), None, [body.clone(), vec![first.clone()]].concat()), ((*number, 1), None, Vec::new())]
        }
        Term::Par(regions) => Vec::from_iter((0..regions.len()).flat_map(|at| {
            firsts(&regions[at]).into_iter().map(move |(step, operation, after)| {
                (step, operation, vec![Term::Par([&regions[..at], &[after], &regions[at + 1..]].concat())])
            })
        })),
        Term::Forever(_) => unreachable!("it is unfolded"),
    };
    ways.into_iter().map(|(step, operation, after)| (step, operation, [&after, rest].concat())).collect()
}

fn pass_ticks(thread: &mut Vec<Term>) {
    match thread.first_mut() {
        Some(Term::Do(_, Operation::Tick)) => _ = thread.remove(0),
        Some(Term::Par(regions)) => regions.iter_mut().for_each(pass_ticks),
        _ => {}
    }
}

impl World {
    pub fn new(example: &Example) -> Self {
        let mut threads = [example.behaviours.clone(), vec![Vec::new(); example.responses.len() + 8]].concat();
        threads.iter_mut().for_each(unfold);
        Self { threads, links: example.links.iter().copied().collect(), ..Self::default() }
    }

    /// Each step that is possible, with its event unless it is silent.
    fn steps(&self) -> Vec<(Step, Option<String>, World)> {
        let mut steps = Vec::new();
        for (at, thread) in self.threads.iter().enumerate() {
            for (step, operation, mut after) in firsts(thread) {
                let (mut next, mut event) = (self.clone(), None);
                unfold(&mut after);
                next.threads[at] = after;
                match operation {
                    Some(Operation::Tick) => continue,
                    Some(Operation::Begin(it)) if self.stages[it] == Stage::Ending => continue,
                    Some(Operation::End(it)) if self.stages[it] == Stage::Beginning => continue,
                    Some(Operation::Begin(it)) if self.stages[it] == Stage::Absent => {
                        (next.stages[it], event) = (Stage::Beginning, Some(format!("beginning {}", stimulus(it))));
                    }
                    Some(Operation::End(it)) if self.stages[it] == Stage::Stable => {
                        (next.stages[it], event) = (Stage::Ending, Some(format!("ending {}", stimulus(it))));
                    }
                    Some(Operation::Wire(link, true)) => _ = next.links.insert(link),
                    Some(Operation::Wire(link, false)) => _ = next.links.remove(&link),
                    _ => {}
                }
                steps.push((step, event, next));
            }
        }
        steps
    }

    /// An event comes with some silent steps before it, unless one of those could as well come after.
    pub fn successors(&self, example: &Example) -> BTreeSet<(String, World)> {
        if let Some((event, due)) = self.due.split_first() {
            return [(event.clone(), World { due: due.to_vec(), ..self.clone() })].into();
        }
        let (mut open, mut seen, mut all) = (vec![(BTreeSet::new(), self.clone())], BTreeSet::new(), BTreeSet::new());
        let mut events = BTreeMap::<(BTreeSet<Step>, Step), Vec<(String, World)>>::new();
        while let Some((silent, world)) = open.pop() {
            if !seen.insert((silent.clone(), world.clone())) {
                continue;
            }
            let steps = world.steps();
            all.extend(steps.is_empty().then(|| world.commits(example)).into_iter().flatten());
            for (step, event, next) in steps {
                match event {
                    Some(event) => events.entry((silent.clone(), step)).or_default().push((event, next)),
                    None => open.push((&silent | &[step].into(), next)),
                }
            }
        }
        for ((silent, by), results) in &events {
            let can_wait = |late: Step, result: &World| {
                let mut sooner = events.get(&(silent - &[late].into(), *by)).into_iter().flatten();
                sooner.any(|(_, world)| world.steps().contains(&(late, None, result.clone())))
            };
            all.extend(
                results.iter().filter(|(_, result)| !silent.iter().any(|&late| can_wait(late, result))).cloned(),
            );
        }
        all
    }

    /// Each way in which a member answers: its actions and its fact.
    fn answers(&self, member: usize, plans: &[Plan]) -> Vec<(Vec<Signal>, bool)> {
        let mut ways = vec![Vec::from_iter(plans.iter().filter(|plan| plan.on.is_none() && !self.has_started))];
        for percept in (0..4).filter(|&it| self.stages[it] == Stage::Beginning) {
            let fits = |plan: &&Plan| plan.on == Some(percept) && plan.needs.is_none_or(|it| it == self.facts[member]);
            if plans.iter().any(|plan| fits(&plan)) {
                ways = ways
                    .iter()
                    .flat_map(|way| plans.iter().filter(fits).map(move |plan| [&way[..], &[plan]].concat()))
                    .collect();
            }
        }
        let outcomes = |way: &Vec<&Plan>| {
            let (acts, sets) =
                (Vec::from_iter(way.iter().flat_map(|it| it.acts.clone())), way.iter().filter_map(|it| it.sets));
            let unchanged = way.iter().all(|plan| plan.sets.is_none()).then_some(self.facts[member]);
            Vec::from_iter(sets.chain(unchanged).map(|fact| (acts.clone(), fact)))
        };
        ways.iter().flat_map(outcomes).collect()
    }

    fn commits(&self, example: &Example) -> Vec<(String, World)> {
        let mut ticked = World { has_started: true, ..self.clone() };
        for (signal, stage) in ticked.stages.iter_mut().enumerate() {
            let (word, next) = match stage {
                Stage::Beginning => ("stable", Stage::Stable),
                Stage::Ending => ("absent", Stage::Absent),
                _ => continue,
            };
            *stage = next;
            ticked.due.push(format!("{word} {}", stimulus(signal)));
        }
        ticked.threads.iter_mut().for_each(|thread| (pass_ticks(thread), unfold(thread)).0);
        let [first, second] = [0, 1].map(|member| self.answers(member, &example.plans[member]));
        let both = first.iter().flat_map(|one| second.iter().map(move |other| (one, other)));
        let after = both.map(|((acts, fact), (more, other))| {
            let mut next =
                World { on: acts.iter().chain(more).copied().collect(), facts: [*fact, *other], ..ticked.clone() };
            (&self.on ^ &next.on).into_iter().for_each(|changed| next.respond(changed, example));
            ("commit".to_owned(), next)
        });
        after.collect()
    }

    fn respond(&mut self, changed: Signal, example: &Example) {
        let (is_on, first_lone) = (self.on.contains(&changed), example.behaviours.len() + example.responses.len());
        self.due.push(format!("{} {}", if is_on { "emit" } else { "stop" }, action(changed)));
        for &(_, to) in self.links.iter().filter(|link| link.0 == changed) {
            let (at, operation) = if is_on { (2 * to, Operation::Begin(to)) } else { (2 * to + 1, Operation::End(to)) };
            self.threads[first_lone + at] = vec![Term::Do(usize::MAX - at, operation)];
        }
        for (thread, (on, body)) in self.threads[example.behaviours.len()..].iter_mut().zip(&example.responses) {
            if is_on && *on == changed && thread.is_empty() {
                thread.clone_from(body);
                unfold(thread);
            }
        }
    }
}
