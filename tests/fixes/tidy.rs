//! `fmt` changes nothing but layout, and nothing at all the second time.

use std::fs;

use fastrand::Rng;

use crate::*;

fn tidy(text: &str) -> String {
    let patch = Job::text("design.mas", text).tidy().unwrap_or_else(|bad| panic!("{bad} in:\n{text}"));
    patch.files().next().map_or(text, |(_, new)| new).to_owned()
}

/// The design as it is read, without positions.
fn meaning(text: &str) -> Option<String> {
    let design = plancheck::read::text("design.mas", text).ok()?.design;
    let all = format!("{:?}", (design.actors, design.percepts, design.goals, design.agents, design.references));
    let all = all + &format!("{:?}", (design.constants, design.systems, design.processes, design.properties));
    Some(all.split("Span {").map(|part| part.split_once('}').map_or(part, |it| it.1)).collect())
}

fn comments(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| Some(line[line.find('#')?..].trim_end())).collect()
}

#[track_caller]
fn is_harmless_on(text: &str) {
    let once = tidy(text);
    assert_eq!(tidy(&once), once, "from:\n{text}");
    assert_eq!(meaning(&once), meaning(text), "{once}");
    assert_eq!(comments(&once), comments(text));
}

#[test]
fn the_layout_is_the_standard_one() {
    let untidy = "\n\n#top\nactor W;actor V\n\n\n\nprotocol P\n{\n\nA->W :X,Y;\n\talt{}or{stop}  // end \n\n}agent A{\n\
                  plan Q on E,\nF{act X act Y}\nstart{\n}\nstart{#c\n#d\n}}";
    let tidied = "#top\nactor W\nactor V\n\nprotocol P {\n  A -> W: X, Y\n  alt {} or { stop }  // end\n}\nagent A {\n  \
                  plan Q on E,\n      F { act X; act Y }\n  start {}\n  start {  #c\n    #d\n  }\n}\n";
    assert_eq!(tidy(untidy), tidied);
    assert_eq!(tidy(&untidy.replace('\n', "\r\n")), tidied.replace('\n', "\r\n"));
    assert_eq!((tidy(" \n"), tidy("# only")), (String::new(), "# only\n".to_owned()));
}

#[test]
fn keywords_that_are_names_stay_names() {
    is_harmless_on(
        "agent to { plan on on on realises realises { post stop; send to to to } } agent or {} agent ref {}
                    protocol once once { alt { ref -> or: to }; or -> ref: and; stop; ref once }",
    );
}

const BEHAVIOUR: &str = "\
const N = -(1 + 2) * -3
system S {
  task T[N] priority {
    var s: set of {A, B} = {A}
    var n: -1..N - 1
    end state I {
      do { set n = size(s); assert not A in {} }
      receive M(x, y) from b: T pick i in 0..x if x > 0
          and y < 1
          send M(i, -1) to T[x] -> I
      -> I
    }
  }
}
process P {
  step A = sequential B?, B+, B*, B[2] { handle E with B continue }
  step B
}
property Q of S { ltl always ({T[1].n > 0} implies eventually enter T.I by T[2]) }
property R of P { accept state A { (started A or ended B) -> A } }
";

#[test]
fn systems_processes_and_properties_are_laid_out() {
    let spread = |text: &str, gap: &str| {
        let apart =
            text.chars().map(|it| if "(){}[]:,?*".contains(it) { format!("{gap}{it}{gap}") } else { it.into() });
        String::from_iter(apart).replace("..", " .. ")
    };
    assert_eq!(tidy(BEHAVIOUR), BEHAVIOUR);
    assert_eq!(tidy(&spread(BEHAVIOUR, "  ")), BEHAVIOUR);
    for gap in ["\n", " # }\n", "\n\n# ;\n"] {
        is_harmless_on(&spread(BEHAVIOUR, gap));
        is_harmless_on(&BEHAVIOUR.replace(' ', gap));
    }
}

#[test]
fn a_tidy_file_is_left_alone() {
    assert!(Job::files(["datasets/ats.mas", "datasets/netbill.mas"]).tidy().unwrap().is_empty());
}

#[test]
fn every_known_design_keeps_its_meaning_however_it_is_laid_out() {
    let mut rng = Rng::with_seed(0);
    let mut designs = 0;
    for case in fs::read_to_string("tests/cases/conformance.jsonl").unwrap().lines() {
        let case: serde_json::Value = serde_json::from_str(case).unwrap();
        let Some(design) = case["design"].as_str().filter(|it| meaning(it).is_some()) else { continue };
        is_harmless_on(design);
        if !design.contains(['"', '#', '/']) {
            let gaps = [" ", " ", " ", "\n", "\n\n\n", "\t", " # {\n", "\n# ;\n\n"];
            is_harmless_on(&String::from_iter(
                design.split_whitespace().flat_map(|it| [it, rng.choice(gaps).unwrap()]),
            ));
        }
        designs += 1;
    }
    assert!(designs > 500);
}
