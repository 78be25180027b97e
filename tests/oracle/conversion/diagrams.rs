//! A diagram that is read back has the runs of its protocol.

use std::collections::BTreeSet;

use fastrand::Rng;
use plancheck::job::Target;
use plancheck::model::{Design, Entry, Shape, Step};
use plancheck::{Job, read};

use super::{answers, converted, designs, job};

const NOTATIONS: [(Target, &str); 3] =
    [(Target::Auml, "a.auml"), (Target::PlantUml, "a.puml"), (Target::Markdown, "a.md")];

/// The runs are compared up to this length.
const LONGEST: usize = 5;

/// Sequences of arrows, each with whether it has stopped.
type Runs = BTreeSet<(Vec<String>, bool)>;

fn then(first: &Runs, second: &Runs) -> Runs {
    let continued = |(head, has_stopped): &(Vec<String>, bool)| match has_stopped {
        true => vec![(head.clone(), true)],
        false => second.iter().map(|(tail, stops)| ([&head[..], tail].concat(), *stops)).collect(),
    };
    first.iter().flat_map(continued).filter(|(run, _)| run.len() <= LONGEST).collect()
}

fn shuffles(one: &[String], other: &[String]) -> Vec<Vec<String>> {
    if one.is_empty() || other.is_empty() {
        return vec![[one, other].concat()];
    }
    let led_by = |(a, b): (&[String], _)| Vec::from_iter(shuffles(&a[1..], b).iter().map(|it| [&a[..1], it].concat()));
    [(one, other), (other, one)].into_iter().flat_map(led_by).collect()
}

/// No `stop` may stand in a `par`.
fn runs(design: &Design, block: &[Step<Entry>]) -> Runs {
    let (empty, key) = (Runs::from([(vec![], false)]), |name| design.names.key(name));
    block.iter().fold(empty.clone(), |before, step| {
        let mut regions = step.shape.regions().iter().map(|region| runs(design, region));
        let own = match step.shape {
            Shape::Leaf(Entry::Arrow { from, to, name }) => {
                let end = |it| (key(it), design.actors.iter().any(|actor| actor.name == it));
                Runs::from([(vec![format!("{:?} {:?} {}", end(from.name), end(to.name), key(name))], false)])
            }
            Shape::Leaf(Entry::Ref(target)) => {
                runs(design, &design.references.iter().find(|it| it.name.name == target.name).unwrap().body)
            }
            Shape::Leaf(_) => Runs::from([(vec![], true)]),
            Shape::Alt(_) => regions.flatten().collect(),
            Shape::Opt(_) => regions.flatten().chain(empty.clone()).collect(),
            Shape::Loop(_) => {
                let round = regions.next().unwrap();
                (0..LONGEST).fold(round.clone(), |all, _| &all | &then(&all, &round))
            }
            _ => regions.fold(empty.clone(), |all, region| {
                let pairs = all.iter().flat_map(|one| region.iter().map(move |other| (&one.0, &other.0)));
                let short = pairs.filter(|(one, other)| one.len() + other.len() <= LONGEST);
                short.flat_map(|(one, other)| shuffles(one, other)).map(|run| (run, false)).collect()
            }),
        };
        then(&before, &own)
    })
}

/// The name and the runs of each protocol.
fn languages(path: &str, text: &str) -> Vec<(String, BTreeSet<Vec<String>>)> {
    let design = read::text(path, text).unwrap_or_else(|bad| panic!("{bad}\n{text}")).design;
    assert!(design.references.iter().all(|it| it.errors.is_empty()), "{text}\n{:?}", design.references);
    let language = |body| runs(&design, body).into_iter().map(|(run, _)| run).collect();
    design.references.iter().map(|it| (design.names.key(it.name.name), language(&it.body))).collect()
}

fn random_block(rng: &mut Rng, depth: u8, leaves: &[&str]) -> String {
    let step = |rng: &mut Rng| {
        let kind = if depth == 0 { 9 } else { rng.u8(..8) };
        let mut inner = |leaves| format!("{{ {} }}", random_block(rng, depth.saturating_sub(1), leaves));
        match kind {
            0 => format!("alt {} or {}", inner(leaves), inner(leaves)),
            1 => format!("par {} and {}", inner(&leaves[..3]), inner(&leaves[..3])),
            2 => format!("opt {}", inner(leaves)),
            3 => format!("loop {}", inner(leaves)),
            4 => format!("alt {}", inner(leaves)),
            _ => leaves[rng.usize(..leaves.len())].to_owned(),
        }
    };
    Vec::from_iter((0..rng.usize(..=3)).map(|_| step(rng))).join(" ")
}

#[track_caller]
fn assert_same_languages(design: &str) {
    let expected = languages("a.mas", design);
    for (target, path) in NOTATIONS {
        let diagram = converted("a.mas", design, target);
        assert!(languages(path, &diagram) == expected, "{design}\n{diagram}");
    }
}

#[test]
fn random_protocols_keep_their_runs() {
    let leaves = ["A -> B: M", "B -> Out: N", "Out -> A: O", "stop", "ref Part"];
    for seed in crate::seeds("CONVERT_SEEDS", 100) {
        let rng = &mut Rng::with_seed(seed);
        let (main, part) = (random_block(rng, 3, &leaves), random_block(rng, 1, &leaves[..4]));
        assert_same_languages(&format!(
            "actor Out protocol Main {{ opt {{ A -> A: P }} {main} }} protocol Part {{ B -> A: Q {part} }}"
        ));
    }
}

/// Names that are directives, markup or comments somewhere.
const ODD_NAMES: &[&str] = &[
    "end",
    "Title",
    "note",
    "as",
    "1st",
    "注文",
    "Käufer",
    "pay (cash)",
    "a # b",
    "-- c",
    "#1",
    "d; end",
    "%% e",
    "f \"g\"",
    "<b>h</b>",
    "**i**",
    "j__k__l",
    "m\\nn",
    "!include o",
    "%date()",
    "$p",
    "/' q",
    "[[r]]",
    "<U+0041>",
    "#65;",
    "&#66;",
    "wrap:s",
    "t: u",
    "```",
    "@enduml",
    "v->>w",
    "$$x$$",
    "~y",
    "= z",
    "<br/>",
    "style:#a;",
    "Bidder[1]",
    "it's",
    "w/x//y",
    "z[[a]]",
    "'quoted'",
    "\u{fffd}",
];

fn odd_design() -> String {
    let quoted =
        Vec::from_iter(ODD_NAMES.iter().map(|it| format!("\"{}\"", it.replace('\\', "\\\\").replace('"', "\\\""))));
    let protocol = |it: &[String]| format!("protocol {0} {{ {0} -> {1}: {0} {1} -> Plain: {1} }}\n", it[0], it[1]);
    quoted.windows(2).map(protocol).collect()
}

#[test]
fn names_stay_text() {
    assert_same_languages(&odd_design());
}

/// Unlike the test above, this has copies of instances, and a `stop` in a `par`.
#[test]
fn a_design_has_the_same_counts_against_the_diagram() {
    let mut compared = 0;
    for design in designs(36).filter(|design| design.starts_with("protocol Main {")) {
        let counts = |design: &str, name| -> BTreeSet<_> {
            let answers = answers(&job(design).only(name));
            answers.iter().map(|it| format!("{} {} {}", it["verdict"], it["passing"], it["by_kind"])).collect()
        };
        for (target, path) in NOTATIONS {
            let diagram = match Job::text("a.mas", &design).only("Main").threads(1).convert(target) {
                Ok(diagram) => diagram.text.replace("Main", "Copy"),
                Err(bad) if ["inside a `par`", "has none"].iter().any(|it| bad.to_string().contains(it)) => continue,
                Err(bad) => panic!("{bad}\n{design}"),
            };
            let both = design.clone() + &converted(path, &diagram, Target::Mas);
            assert_eq!(counts(&both, "Copy"), counts(&both, "Main"), "{both}\n{diagram}");
            compared += 1;
        }
    }
    assert!(compared > 0);
}
