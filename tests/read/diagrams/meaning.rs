//! What fragments mean, which is the same in both notations.

use std::collections::BTreeSet;

use plancheck::model::{Entry, Shape, Step};
use plancheck::{Job, Verdict};

use super::{error, steps};
use crate::show;

/// A word of one letter is a message of that name.
fn plantuml(words: &str) -> String {
    String::from_iter(
        words.split(' ').map(|it| if it.len() == 1 { format!("P ->> Q : {it}\n") } else { format!("{it}\n") }),
    )
}

#[test]
fn fragments_become_blocks() {
    for (words, expected) in [
        ("loop a end", "opt{loop{a}}"),
        ("alt a end alt b else end", "opt{a}; alt{b}{}"),
        ("par a else b end critical c end", "par{a}{b}; c"),
        ("critical a option b end", "alt{a}{b}"),
        ("a break b end c", "a; alt{b}{c}"),
        ("opt a critical break b end end c end d", "opt{a; alt{b}{c}}; d"),
        ("loop a break b end c end d", "opt{loop{a; c}}; opt{a; b}; d"),
        ("loop alt else end end a", "a"),
    ] {
        let mermaid = format!("sequenceDiagram\n{}", plantuml(&words.replace("par a else", "par a and")));
        assert_eq!(steps("test.mmd", &mermaid).replace("P -> Q: ", ""), expected);
        assert_eq!(steps("test.puml", &plantuml(&words.replace("option", "else"))).replace("P -> Q: ", ""), expected);
    }
}

const LONGEST: usize = 5;
type Traces = BTreeSet<String>;

fn then(first: &Traces, second: &Traces) -> Traces {
    let pairs = first.iter().flat_map(|one| second.iter().map(move |other| format!("{one}{other}")));
    pairs.filter(|trace| trace.len() <= LONGEST).collect()
}

fn nothing() -> Traces {
    [String::new()].into()
}

fn any_number(round: &Traces) -> Traces {
    (0..LONGEST).fold(nothing(), |all, _| &all | &then(&all, round))
}

/// Writes a random region. Gives its traces that reach its end, and those that leave it by a `break`.
fn region(random: &mut fastrand::Rng, depth: usize, words: &mut Vec<String>) -> [Traces; 2] {
    let (mut whole, mut left) = (nothing(), Traces::new());
    for _ in 0..random.usize(1..4) {
        let kind = if depth == 0 { "" } else { ["", "", "loop", "opt", "break", "critical"][random.usize(..6)] };
        if kind.is_empty() {
            words.push(random.char('a'..='e').to_string());
            whole = then(&whole, &[words[words.len() - 1].clone()].into());
            continue;
        }
        words.push(kind.to_owned());
        let [inner, broken] = region(random, depth - 1, words);
        words.push("end".to_owned());
        let (goes_on, leaves) = match kind {
            "loop" => (then(&any_number(&inner), &(&broken | &nothing())), Traces::new()),
            "opt" => (&(&inner | &broken) | &nothing(), Traces::new()),
            "break" => (nothing(), &inner | &broken),
            _ => (inner, broken),
        };
        left.extend(then(&whole, &leaves));
        whole = then(&whole, &goes_on);
    }
    [whole, left]
}

fn traces(block: &[Step<Entry>], design: &plancheck::model::Design) -> Traces {
    block.iter().fold(nothing(), |before, step| {
        let inner = Traces::from_iter(step.shape.regions().iter().flat_map(|it| traces(it, design)));
        let own = match step.shape {
            Shape::Leaf(Entry::Arrow { name, .. }) => [design.names[name].to_lowercase()].into(),
            Shape::Opt(_) => &inner | &nothing(),
            Shape::Loop(_) => then(&inner, &any_number(&inner)),
            _ => inner,
        };
        then(&before, &own)
    })
}

#[test]
fn a_break_leaves_its_fragment_in_random_diagrams() {
    for seed in 0..150 {
        let mut words = Vec::new();
        let [whole, left] = region(&mut fastrand::Rng::with_seed(seed), 2, &mut words);
        let design = show::input("x.puml", &plantuml(&words.join(" "))).design;
        assert_eq!(traces(&design.references[0].body, &design), &whole | &left, "{words:?}");
    }
}

#[test]
fn breaks_that_multiply_or_nest_too_far_are_refused() {
    let doubling = "loop ".repeat(40) + &"a ".repeat(100) + &"break b end end ".repeat(40);
    for words in [doubling, "a break b end ".repeat(5000)] {
        assert!(error("test.puml", &plantuml(&words)).contains("the limit of"));
    }
}

#[test]
fn a_drawn_actor_is_outside_unless_it_is_an_agent() {
    let folder = tempfile::tempdir().unwrap();
    let [diagram, design] = ["sale.puml", "shop.mas"].map(|name| folder.path().join(name));
    std::fs::write(&diagram, "actor \"A customer\" as Buyer\nBuyer -> Seller : ask\nSeller --> Buyer : quote(price)")
        .unwrap();
    for (agents, verdict) in [
        ("agent Seller { plan P on ask { act quote } }", Verdict::Pass),
        (
            "agent Buyer { start { send ask to Seller } } agent Seller { plan P on ask { send quote to Buyer } }",
            Verdict::Pass,
        ),
        ("agent Buyer { start { send ask to Seller } } agent Seller { plan P on ask { act quote } }", Verdict::Fail),
    ] {
        std::fs::write(&design, agents).unwrap();
        assert_eq!(Job::files([&diagram, &design]).run().unwrap().verdict(), verdict, "{agents}");
    }
}
