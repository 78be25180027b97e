//! Activity diagrams, and the four rules that shrink them.

use fastrand::Rng;
use plancheck::View;
use plancheck::conformance::Wanted;
use plancheck::picture::{Graph, Shape};

use super::traces::{Traces, traces};
use super::{ACTIVITY, design, graph};

const UNSHRUNK: View = View::Activity { shrunk: false };
const LONGEST_TRACE: usize = 5;
const GOALS: usize = 5;

fn count(graph: &Graph, shape: Shape) -> usize {
    graph.nodes.iter().filter(|node| node.shape == shape).count()
}

fn actions(graph: &Graph) -> String {
    let actions = graph.nodes.iter().filter(|node| node.shape == Shape::Action);
    let mut names = Vec::from_iter(actions.map(|node| node.caption.text.as_str()));
    names.sort_unstable();
    names.join(" ")
}

fn shrunk(steps: &str) -> Graph {
    graph(&design(&format!("scenario S {{ {} }}", steps.replace('!', "action "))), ACTIVITY)
}

#[test]
fn a_common_prefix_or_suffix_is_drawn_once() {
    assert_eq!(actions(&shrunk("alt { !a !b !c } or { !a !b !d } or { !e }")), "a b c d e");
    assert_eq!(actions(&shrunk("alt { !c !a !b } or { !e } or { !d !a !b }")), "a b c d e");
    assert_eq!(actions(&shrunk("alt { !a !m !b } or { !c !m !d }")), "a b c d m m");
}

#[test]
fn a_choice_of_one_region_is_dropped() {
    assert_eq!(count(&shrunk("alt { !a !b } or { !a !b }"), Shape::Decision), 0);
    assert_eq!(count(&shrunk("alt { !a !b } or { !a !c }"), Shape::Decision), 1);
}

#[test]
fn a_region_that_ends_a_siblings_choice_is_drawn_once() {
    assert_eq!(actions(&shrunk("alt { !a alt { !b !c } or { !d } } or { !b !c }")), "a b c d");
    assert_eq!(actions(&shrunk("alt { !a alt { !b } or { !d } !e } or { !b }")), "a b b d e");
}

#[test]
fn the_thesis_example_has_eleven_traces_and_names_each_way() {
    let job = design("goal G0 = seq G1, G4  goal G1 = and G2, G3  scenario S { goal G1  goal G4  action A0 }");
    let (small, large) = (graph(&job, ACTIVITY), graph(&job, UNSHRUNK));
    assert_eq!((traces(&small, 9).len(), traces(&large, 9).len()), (11, 11));
    assert_eq!(actions(&small), "A0 G0 G1 G2 G3 G4");
    let labels = Vec::from_iter(small.edges.iter().map(|edge| edge.label.join(" ")));
    for way in ["[only G0] [G0, then children]", "[children of G0]", "[only G1]", "[G1, then children]"] {
        assert!(labels.contains(&way.to_owned()), "no {way} in {labels:?}");
    }
}

#[test]
fn a_deep_goal_tree_is_small_with_the_rules_and_refused_without() {
    let goals = String::from_iter((0..40).map(|n| format!("goal G{n} = and G{}, Side{n}\n", n + 1)));
    let job = design(&format!("{goals} scenario S {{ goal G0 }}"));
    assert_eq!(count(&graph(&job, ACTIVITY), Shape::Action), 81);
    assert!(job.draw(UNSHRUNK).unwrap_err().to_string().contains("more than 100000 nodes"));
}

/// Few names, so that regions often agree at their ends.
fn random_block(random: &mut Rng, depth: usize) -> String {
    let step = |random: &mut Rng| match random.usize(..if depth == 0 { 8 } else { 16 }) {
        0..6 => format!("action {}", random.char('a'..='b')),
        6 | 7 => format!("goal G{}", random.usize(..GOALS)),
        8..12 => format!(
            "alt {}",
            Vec::from_iter((0..random.usize(2..5)).map(|_| random_block(random, depth - 1))).join(" or ")
        ),
        12 => format!("par {} and {}", random_block(random, depth - 1), random_block(random, depth - 1)),
        13 => format!("opt {}", random_block(random, depth - 1)),
        14 => format!("loop {}", random_block(random, depth - 1)),
        _ => "action a stop".to_owned(),
    };
    format!("{{ {} }}", Vec::from_iter((0..random.usize(..3)).map(|_| step(random))).join(" "))
}

/// A scenario with goal trees, and a design that makes every short sequence of their names.
fn random_design(random: &mut Rng) -> String {
    let goal = |parent: usize| {
        let mut children = Vec::from_iter((parent + 1..GOALS).map(|child| format!("G{child}")));
        random.shuffle(&mut children);
        children.truncate(random.usize(1..3));
        format!("goal G{parent} = {} {}\n", random.choice(["and", "seq", "or"]).unwrap(), children.join(", "))
    };
    let goals = String::from_iter((0..GOALS - 2).map(goal));
    let names = (0..GOALS).map(|goal| format!("G{goal}")).chain(["a", "b"].map(str::to_owned));
    let any = format!("opt {{ alt {} }}\n", Vec::from_iter(names.map(|it| format!("{{ post {it} }}"))).join(" or "));
    let (first, second) = (random_block(random, 2), random_block(random, 2));
    format!(
        "{goals}scenario S once {{ alt {first} or {second} }}\nagent A {{ start {{\n{}}} }}",
        any.repeat(LONGEST_TRACE)
    )
}

#[test]
fn the_rules_keep_the_traces_that_a_check_accepts() {
    const SEEDS: u64 = 250;
    let mut shrank = 0;
    for seed in 0..SEEDS {
        let text = random_design(&mut Rng::with_seed(seed));
        let job = design(&text);
        let (small, large) = (graph(&job, ACTIVITY), graph(&job, UNSHRUNK));
        let report = job.runs(Wanted::Passing).unwrap();
        let accepted = report.runs.in_order().map(|run| run.tokens.iter().map(|it| it.name.clone()).collect());
        let accepted = Traces::from_iter(accepted);
        assert_eq!(traces(&large, LONGEST_TRACE), accepted, "as written, seed {seed}:\n{text}");
        assert_eq!(traces(&small, LONGEST_TRACE), accepted, "shrunk, seed {seed}:\n{text}");

        assert!(count(&small, Shape::Action) <= count(&large, Shape::Action), "seed {seed}:\n{text}");
        shrank += u64::from(count(&small, Shape::Action) < count(&large, Shape::Action));
        for (id, node) in small.nodes.iter().enumerate() {
            let mut outputs = small.edges.iter().filter(|edge| edge.from == id);
            assert!(node.shape != Shape::Decision || outputs.all(|edge| !edge.label.is_empty()), "seed {seed}");
            let inputs = small.edges.iter().filter(|edge| edge.to == id).count();
            assert!(node.shape != Shape::Action || inputs == 1, "seed {seed}");
        }
    }
    assert!(shrank > SEEDS / 3, "the rules applied to only {shrank} scenarios");
}
