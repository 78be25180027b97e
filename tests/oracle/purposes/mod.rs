//! Every relation of random purposes, against the whole product as a plain explorer writes it out.

mod plain;
mod random;

use std::collections::{BTreeMap, BTreeSet};

use plancheck::outcome::{Outcome, RunStep};
use plancheck::{Job, Verdict};

use plain::World;
use random::{Example, Transition};

/// A larger product is passed over.
const MOST_STATES: usize = 400;

const RELATIONS: [&str; 6] =
    ["feasible", "refutable", "strongly feasible", "strongly refutable", "certain", "impossible"];

/// A state's position, or the name of an end.
type Target = Result<usize, &'static str>;

/// For each state its edges. The first is the start.
struct Graph(Vec<Vec<(String, Target)>>);

fn targets<'a>(transitions: &'a [Transition], event: &str, world: &World) -> Vec<&'a str> {
    let live =
        || transitions.iter().filter(|it| it.condition.is_none_or(|(member, value)| world.facts[member] == value));
    let is_named = live().any(|it| it.cue == event);
    let taken = live().filter(|it| it.cue == event || it.cue == "any" || it.cue == "other" && !is_named);
    taken.map(|it| it.target.as_str()).filter(|&target| target != "skip").collect()
}

impl Graph {
    fn of(example: &Example) -> Option<Self> {
        let (mut states, mut positions, mut edges) = (vec![(World::new(example), 0)], BTreeMap::new(), Vec::new());
        positions.insert(states[0].clone(), 0);
        while let Some((world, state)) = states.get(edges.len()).cloned() {
            let mut own = Vec::new();
            for (event, next) in world.successors(example) {
                for target in targets(&example.states[state], &event, &world) {
                    let to = match ["success", "failure"].into_iter().find(|&end| end == target) {
                        Some(end) => Err(end),
                        None => Ok(*positions.entry((next.clone(), target[1..].parse().unwrap())).or_insert_with_key(
                            |new| {
                                states.push(new.clone());
                                states.len() - 1
                            },
                        )),
                    };
                    own.push((event.clone(), to));
                }
            }
            edges.push(own);
            if states.len() > MOST_STATES {
                return None;
            }
        }
        Some(Self(edges))
    }

    /// Without the events that can lead to `end`.
    fn avoiding(&self, end: &'static str) -> Self {
        let safe = |edges: &Vec<(String, Target)>| {
            edges.iter().filter(|(event, _)| !edges.contains(&(event.clone(), Err(end)))).cloned().collect()
        };
        Self(self.0.iter().map(safe).collect())
    }

    fn after(&self, from: &BTreeSet<Target>, event: Option<&str>) -> BTreeSet<Target> {
        let edges = from.iter().flatten().flat_map(|&state| &self.0[state]);
        edges.filter(|(own, _)| event.is_none_or(|event| event == own)).map(|&(_, to)| to).collect()
    }

    fn follow(&self, from: Target, run: &[RunStep]) -> BTreeSet<Target> {
        run.iter().fold([from].into(), |all, step| self.after(&all, Some(&step.to_string())))
    }

    /// Where the runs of each length lead, up to one that must have gone round.
    fn layers(&self) -> Vec<BTreeSet<Target>> {
        std::iter::successors(Some([Ok(0)].into()), |all| Some(self.after(all, None))).take(self.0.len() + 1).collect()
    }

    fn ends_as(&self, kind: &str, at: Target) -> bool {
        at.map_or_else(|end| kind.ends_with(end), |state| kind == "stuck" && self.0[state].is_empty())
    }

    /// The first of `kinds` that some run has, with the length of the shortest.
    fn first(&self, kinds: &[String]) -> Option<(String, usize)> {
        let layers = self.layers();
        let length = |kind: &String| match kind.as_str() {
            "never_ends" => layers[self.0.len()].iter().any(Result::is_ok).then_some(0),
            _ => layers.iter().position(|layer| layer.iter().any(|&at| self.ends_as(kind, at))),
        };
        kinds.iter().find_map(|kind| Some((kind.clone(), length(kind)?)))
    }

    /// Gives the kind of the deciding run, or of the want of one.
    fn judge(&self, relation: &str, outcome: &Outcome) -> String {
        let aims_at_success = relation.ends_with("feasible") || relation.ends_with("certain");
        let [end, opposite] = if aims_at_success { ["success", "failure"] } else { ["failure", "success"] };
        let is_of_every_run = relation.ends_with("certain") || relation.ends_with("impossible");
        let graph = if relation.contains("strongly") { &self.avoiding(opposite) } else { self };
        let decisive = match is_of_every_run {
            true => graph.first(&[format!("reaches_{opposite}"), "stuck".to_owned(), "never_ends".to_owned()]),
            false => graph.first(&[format!("reaches_{end}")]),
        };
        let holds = (decisive.is_some() != is_of_every_run) != relation.starts_with("not");
        assert_eq!(outcome.verdict(), if holds { Verdict::Pass } else { Verdict::Fail }, "{relation}: {decisive:?}");
        let (kind, length) = decisive.unwrap_or(("unreachable".to_owned(), 0));
        let (run, cycle) = match (&outcome.witness, outcome.faults.first()) {
            (Some(witness), _) => (witness, &outcome.pursuit.as_ref().unwrap().witness_cycle),
            (_, Some(fault)) => {
                assert_eq!(fault.kind.name(), kind, "{relation}");
                (&fault.run, &fault.cycle)
            }
            _ => return (assert_eq!(kind, "unreachable", "{relation}"), kind).1,
        };
        let mut lasts = graph.follow(Ok(0), run).into_iter();
        match kind.as_str() {
            "unreachable" => {}
            "never_ends" => {
                assert!(!cycle.is_empty() && lasts.any(|at| graph.follow(at, cycle).contains(&at)), "{relation}")
            }
            _ => {
                assert!(run.len() == length && lasts.any(|at| graph.ends_as(&kind, at)), "{relation}: {length} events")
            }
        }
        kind
    }
}

/// Says which example it was, if a test fails.
struct Shown<'a>(u64, &'a str);

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        std::thread::panicking().then(|| eprintln!("seed {}:\n{}", self.0, self.1));
    }
}

#[test]
fn random_purposes_agree_with_a_plain_explorer_on_any_number_of_threads() {
    let mut kinds = BTreeMap::<String, usize>::new();
    for seed in crate::seeds("PURPOSE_SEEDS", 50) {
        let example = Example::new(seed);
        let Some(graph) = Graph::of(&example) else { continue };
        let relations =
            Vec::from_iter((seed..).zip(RELATIONS).map(|(at, it)| format!("{}{it}", ["not ", ""][at as usize % 2])));
        let purposes = relations.iter().enumerate().map(|(at, relation)| example.purpose(&format!("P{at}"), relation));
        let text = example.text.clone() + &String::from_iter(purposes);
        let _shown = Shown(seed, &text);
        let [alone, together] =
            [1, 3].map(|threads| Job::text("design.mas", &text).threads(threads).run().unwrap().outcomes);
        for ((relation, one), other) in relations.iter().zip(&alone).zip(&together) {
            *kinds.entry(graph.judge(relation, one)).or_default() += 1;
            assert_eq!((&one.faults, &one.witness, &one.pursuit), (&other.faults, &other.witness, &other.pursuit));
        }
    }
    assert!(kinds.len() == 5 && kinds.values().all(|&count| count >= 10), "{kinds:?}");
}
