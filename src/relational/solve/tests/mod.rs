//! Judges the translation by trying everything with the plain evaluator.

mod candidates;
mod models;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Answer, Effort, Failure, Overflow, solve};
use crate::model::problem::{Atom, Instance, Problem, Query, Skolem, VariableId};
use crate::relational::evaluate::{Evaluator, Numbers, breach};
use candidates::{candidates, shape, subsets};

const PLENTY: Effort = Effort { instances: usize::MAX, memory: 1 << 30, should_stop: &|| false };
const MOST_CANDIDATES: usize = 1 << 10;

fn read(text: &str) -> (Problem, Query) {
    let input = crate::read::text("model.als", text).unwrap_or_else(|bad| panic!("cannot read:\n{text}\n{bad:?}"));
    let model = &input.design.models[0];
    let command = &model.commands[0];
    (model.problem.clone(), command.scopes.as_ref().expect("it has scopes").query(command.goal))
}

fn answer(text: &str, effort: Effort) -> Result<Answer, Failure> {
    let (problem, query) = read(text);
    solve(&problem, &query, &effort)
}

fn failure_when_soon_stopped(text: &str) -> Option<Failure> {
    let looks = AtomicUsize::new(0);
    answer(text, Effort { should_stop: &|| looks.fetch_add(1, Relaxed) > 1000, ..PLENTY }).err()
}

fn holds(problem: &Problem, query: &Query, instance: &Instance, numbers: Numbers) -> bool {
    let mut evaluator = Evaluator::new(problem, instance, numbers, &|| ());
    problem.facts.iter().chain([&query.goal]).all(|&formula| evaluator.holds(formula).expect("it has a value"))
}

/// The evaluator lets a variable of higher order stand only for its witnesses. Those of the random models are sets of
/// the atoms of one signature, so this offers it all such sets.
fn with_all_witnesses(problem: &Problem, mut instance: Instance) -> Instance {
    let a = problem.signatures.iter().position(|it| it.name == "A").expect("every random model has it");
    for variable in (0..problem.variables.len()).map(VariableId).filter(|&it| problem[it].name.starts_with('s')) {
        let sets = subsets(&instance.signatures[a].iter().map(|&atom| vec![atom]).collect());
        instance.skolems.extend(sets.into_iter().map(|tuples| Skolem { variable, tuples, is_outermost: false }));
    }
    instance
}

/// The number of instances, unless the model is too large to try or cannot be skolemised.
fn compare(text: &str) -> Option<usize> {
    let (problem, query) = read(text);
    let fits = |instance: &Instance| breach(&problem, instance, Some(&query)).is_none();
    let all = candidates(&problem, &query, MOST_CANDIDATES, fits)?;
    let answer = match solve(&problem, &query, &PLENTY) {
        Err(Failure::HigherOrder(_)) => return None,
        answer => answer.expect("it is small"),
    };
    let wrapping = Numbers::Wrapping(query.bit_width);
    let all = Vec::from_iter(all.into_iter().map(|it| with_all_witnesses(&problem, it)));
    let right = BTreeSet::from_iter(all.iter().filter(|it| holds(&problem, &query, it, wrapping)).map(shape));
    assert!(answer.instances.iter().all(|it| holds(&problem, &query, it, wrapping)), "a wrong instance of\n{text}");
    assert!(BTreeSet::from_iter(answer.instances.iter().map(shape)) == right, "other instances of\n{text}");
    assert_eq!(answer.instances.len(), right.len(), "a copy among the instances of\n{text}");

    // For unbounded integers the evaluator widens `Int` as well, which the solver does not.
    let (body, _scope) = text.rsplit_once(" for ").expect("the command has a scope");
    if !["Int", "univ", "iden", "*"].iter().any(|it| body.contains(it)) && answer.overflow != Overflow::Unknown {
        let is_satisfiable = all.iter().any(|it| holds(&problem, &query, it, Numbers::Exact(query.bit_width)));
        assert_eq!(answer.overflow == Overflow::Decides, is_satisfiable == right.is_empty(), "overflow in\n{text}");
    }
    Some(right.len())
}

/// `RELATIONAL_SEEDS=5000` tries more.
#[test]
fn random_models_have_just_the_instances_that_enumeration_finds() {
    let seeds = std::env::var("RELATIONAL_SEEDS").map_or(200, |it| it.parse().expect("it is a number"));
    let counts = Vec::from_iter((0..seeds).filter_map(|seed| compare(&models::model(seed))));
    let (none, many) = (counts.iter().filter(|&&it| it == 0).count(), counts.iter().filter(|&&it| it > 1).count());
    println!("compared {} models: {none} with no instance, {many} with several", counts.len());
    assert!(none.min(many) as u64 > seeds / 10);
}

#[test]
fn structures_are_counted_as_in_the_encyclopedia_of_integer_sequences() {
    for (fact, atoms, count) in [
        ("r = ~r and no r & iden", 6, 156),
        ("no ^r & iden and r.r in r", 5, 63),
        ("all a: A | one a.r", 6, 130),
        ("r = ~r and no r & iden and all a: A | #a.r = 3 and A in a.*r", 8, 5),
    ] {
        let text = format!("sig A {{ r: set A }} run {{ {fact} }} for exactly {atoms} A");
        assert_eq!(answer(&text, PLENTY).unwrap().instances.len(), count, "{fact}");
    }
}

#[test]
fn arithmetic_is_right_on_all_integers() {
    let wrap = |value: i64| (value + 8).rem_euclid(16) - 8;
    let text = "one sig A { a, b, p, m, t, d, r: Int } {
        p = plus[a, b] and m = minus[a, b] and t = mul[a, b] and d = div[a, b] and r = rem[a, b] } run {}";
    let instances = answer(text, PLENTY).unwrap().instances;
    assert_eq!(instances.len(), 256);
    for instance in instances {
        let values = Vec::from_iter(instance.fields.iter().flatten().map(|tuple| match tuple[1] {
            Atom::Integer(value) => value,
            atom => panic!("{atom:?} is no integer"),
        }));
        let (a, b) = (values[0], values[1]);
        let right = [a + b, a - b, a * b, a.checked_div(b).unwrap_or(-a.signum()), a.checked_rem(b).unwrap_or(a)];
        assert_eq!(values[2..], right.map(wrap), "{a} and {b}");
    }
}

#[test]
fn it_tells_whether_overflow_decides() {
    for (command, is_satisfiable, overflow) in [
        ("run { #A < 0 } for 7", false, Overflow::Impossible),
        ("run { #A < 0 } for 8", true, Overflow::Decides),
        ("run { #A > 7 } for 8", false, Overflow::Decides),
        ("run { #A > 2 and some disj a, b, c, d, e, f, g, h: A | a != b } for 9", false, Overflow::Decides),
        ("run { all a: A | a.n = #A and a.n > 0 } for exactly 8 A", false, Overflow::Decides),
        ("run { all a: A | #A > 0 and #A < a.n } for exactly 8 A", false, Overflow::Decides),
        ("run { some a, b: A | a.n = 7 and b.n = plus[a.n, 1] and b.n > a.n }", false, Overflow::Decides),
        ("run { some a, b: A | a.n = 2 and b.n = plus[a.n, 1] and b.n < a.n }", false, Overflow::Harmless),
        ("run { #A < 2 } for 8", true, Overflow::Harmless),
        ("check { all a: A | plus[a.n, 1] > a.n }", true, Overflow::Decides),
        ("check { all a, b: A | plus[a.n, b.n] = plus[b.n, a.n] }", false, Overflow::Harmless),
        ("check { all a, b: A | a.n = plus[b.n, 1] implies a.n > b.n }", true, Overflow::Decides),
    ] {
        let answer = answer(&format!("sig A {{ n: Int }} {command}"), Effort { instances: 1, ..PLENTY }).unwrap();
        assert_eq!((!answer.instances.is_empty(), answer.overflow), (is_satisfiable, overflow), "{command}");
    }
}

#[test]
fn a_scope_too_large_is_refused_before_much_is_built() {
    for text in [
        "sig A { r: A -> A } run {} for 100000",
        "sig A { r: set A } run { no ^r & iden } for 300",
        "sig A { r: set A } run { all a, b, c, d, e: A | a -> b in r and c -> d in r implies e -> a in r } for 50",
        "sig A { n: Int } run {} for 3 but 30 Int",
    ] {
        assert_eq!(failure_when_soon_stopped(text), Some(Failure::TooLarge), "{text}");
    }
}

#[test]
fn a_search_stops_when_it_is_told_to() {
    let pigeons = "open util/ordering[P] open util/ordering[H] sig H {} sig P { h: H }
        run { all disj a, b: P | a.h != b.h } for 16 H, 17 P";
    assert_eq!(failure_when_soon_stopped(pigeons), Some(Failure::Stopped));
}

#[test]
fn an_answer_says_when_the_memory_has_ended_its_instances() {
    let is_cut_short = |text| answer(text, Effort { memory: 1 << 20, ..PLENTY }).unwrap().is_cut_short;
    assert_eq!(["sig A { f: set A } run {} for 2", "sig A { f: set A } run {} for 5"].map(is_cut_short), [false, true]);
}
