//! Deep, large and mangled input. These run on a test thread's small stack, and quadratic work would take minutes.

use fastrand::Rng;
use plancheck::read::{self, limits};
use plancheck::source::{Diagnostic, Sources};

use crate::project::{self, Project};
use crate::{manual, show};

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let mas = |boxes: usize| format!("protocol P {{\n{}A -> B: M{}}}", "opt {\n".repeat(boxes), "}".repeat(boxes));
    let auml = |boxes: usize| format!("label L\n{}message A B M\n{}", "box opt\n".repeat(boxes), "end\n".repeat(boxes));
    let auml_errors = |boxes| show::reference_errors(&show::input("a.auml", &auml(boxes)));
    show::input("a.mas", &mas(limits::BLOCK_DEPTH - 1));
    assert_eq!(auml_errors(limits::BLOCK_DEPTH - 1), [""; 0]);
    for boxes in [limits::BLOCK_DEPTH, 100_000] {
        assert_eq!(show::errors("a.mas", &mas(boxes)), ["201:5 blocks are nested deeper than the limit of 200"]);
        assert_eq!(auml_errors(boxes), ["201:1 blocks are nested deeper than the limit of 200"]);
    }
}

#[test]
fn xml_may_nest_to_any_depth() {
    let mut pd = Project::default();
    let [agent] = pd.add("Agent", ["A"]);
    pd.text(agent, "notes", &("<field><list>".repeat(50_000) + &"</list></field>".repeat(50_000)));
    assert_eq!(show::design(&show::input("a.pd", &pd.xml()).design), ["agent A"]);
}

#[test]
fn a_long_chain_of_goals_needs_no_stack() {
    let chain: String = (0..50_000).map(|goal| format!("goal G{goal} = and G{}\n", goal + 1)).collect();
    assert_eq!(show::input("a.mas", &chain).design.goals.len(), 50_000);
    assert_eq!(show::errors("a.mas", &(chain + "goal G50000 = or G0")), ["1:6 the goal `G0` is its own descendant"]);
}

#[test]
fn large_designs_are_read() {
    let agent = |n: usize| {
        format!("agent A{} {{ belief B{n} plan P on E{n} {{ write B{n} send M to A{} }} }}\n", n % 5000, n / 10)
    };
    let design = show::input("a.mas", &(0..50_000).map(agent).collect::<String>()).design;
    assert_eq!((design.agents.len(), design.agents[0].plans.len()), (5000, 10));

    let mut pd = Project::default();
    let [agent] = pd.add("Agent", ["A"]);
    let plans: Vec<_> = (0..20_000).flat_map(|_| pd.add("Plan", ["Namesake"])).collect();
    pd.list(agent, "includedPlans", &plans);
    assert_eq!(show::input("a.pd", &pd.xml()).design.agents[0].plans.len(), 20_000);
}

#[test]
fn names_and_lists_have_limits() {
    let name = "x".repeat(limits::NAME_LENGTH + 1);
    assert_eq!(
        show::errors("a.mas", &format!("actor {name}")),
        ["1:7 this name is longer than the limit of 1000 characters"]
    );
    let list = ["A"; 2000].join(",");
    assert_eq!(
        show::errors("a.mas", &format!("agent A {{ start {{ send {list} to {list} }} }}")),
        ["1:19 the design multiplies out to more than the limit of 2000000 steps"]
    );
}

#[test]
fn mangled_input_never_panics_and_its_errors_point_into_it() {
    let xml = project::shop().xml();
    let mut samples = manual::examples();
    samples.push(("a.pd".to_owned(), &xml));
    let mut rng = Rng::with_seed(1);
    for (path, sample) in samples {
        for _ in 0..1500 {
            match read::text(&path, &mangle(sample, &mut rng)) {
                Ok(input) => {
                    let errors = input.design.references.iter().flat_map(|reference| &reference.errors);
                    assert_inside(errors.chain(&input.notes), &input.sources);
                }
                Err(bad) => assert_inside(&bad.errors, &bad.sources),
            }
        }
    }
}

fn mangle(sample: &str, rng: &mut Rng) -> String {
    const SPLINTERS: &[&str] =
        &["", "{", "}", "\"", "\\", "-", "#", ",", " ", "\n", "\r", "é", "𝔸", "&#10;", "1", "\0"];
    let mut text = sample.to_owned();
    for _ in 0..rng.usize(1..4) {
        let mut range = |text: &str, longest| {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            start..text.floor_char_boundary(start + rng.usize(..longest))
        };
        let (replaced, copied) = (range(&text, 6), range(sample, 40));
        text.replace_range(replaced, if rng.bool() { &sample[copied] } else { rng.choice(SPLINTERS).unwrap() });
    }
    text
}

fn assert_inside<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>, sources: &Sources) {
    for label in diagnostics.into_iter().flat_map(|diagnostic| &diagnostic.labels) {
        assert!(sources.text(label.span.file).get(label.span.range()).is_some(), "{label:?}");
    }
}
