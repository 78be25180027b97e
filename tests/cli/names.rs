//! A user's names stay text in every format.

use crate::*;

const NAMES: [&str; 8] = [
    "<b onclick='x'>&amp;</b>",
    "a \"b\" \\ `c`",
    "]]><!-- x",
    "{0} [link](https://example.org)",
    "bell\u{7}\u{0}\u{1b}[2J\u{9b}",
    "back\u{202e}wards\u{ffff}",
    "注文 طلب заказ 🛒",
    "# no // comment }",
];

/// Agent, protocol, plan and message are all called something like `name`, and the fix has to spell the message.
fn design(name: &str) -> String {
    let name = name.replace('\\', "\\\\").replace('"', "\\\"");
    r#"actor W  protocol "P@" { "A@" -> W: "X@"  "A@" -> W: "Y@" }
       agent "A@" { plan "Q@" on Go { act "X@" } }"#
        .replace('@', &name)
}

fn is_safe_for_a_terminal(text: &str) -> bool {
    !text.chars().any(|it| it != '\n' && it.is_control() || it == '\u{202e}')
}

#[test]
fn json_has_each_name_exactly() {
    for name in NAMES {
        let run = check(&design(name), "--format json");
        let check = &run.checks()[0];
        assert_eq!([&check["name"], &check["faults"][0]["lacks"]], [&format!("P{name}"), &format!("Y{name}")]);
        assert_eq!(check["faults"][0]["fixes"][0]["mends_all"], true);
        assert!(is_safe_for_a_terminal(&run.stdout), "{run:?}");
    }
}

#[test]
fn junit_stays_well_formed_and_gains_no_element() {
    for name in NAMES {
        let run = check(&design(name), "--format junit");
        let xml = roxmltree::Document::parse(&run.stdout).unwrap();
        let elements = Vec::from_iter(xml.descendants().filter(|it| it.is_element()));
        assert_eq!(elements.len(), 4);
        let shown = name.replace(|it: char| it.is_control() || matches!(it, '\u{202e}' | '\u{ffff}'), "\u{fffd}");
        assert_eq!(elements[2].attribute("name").unwrap(), format!("protocol `P{shown}`"));
        assert!(elements[3].text().unwrap().contains(&format!("`Y{shown}`")));
    }
}

#[test]
fn sarif_messages_gain_no_placeholder_and_no_link() {
    let message = |name| {
        let run = check(&design(name), "--format sarif");
        assert!(is_safe_for_a_terminal(&run.stdout), "{run:?}");
        let sarif: Value = serde_json::from_str(&run.stdout).unwrap();
        sarif["runs"][0]["results"][0]["message"]["text"].as_str().unwrap().to_owned()
    };
    let messages = NAMES.map(message);
    assert!(messages[3].starts_with("protocol `P{{0}} \\[link\\](https://example.org)`"), "{}", messages[3]);
    assert!([0, 1, 2, 6].iter().all(|&at| messages[at].starts_with(&format!("protocol `P{}`", NAMES[at]))));
}

#[test]
fn the_runs_of_systems_and_processes_keep_their_names_as_text() {
    for name in NAMES {
        let design = r#"
            system "S@" {
              task "A@" { var "V@": bool  state "I@" { set "V@" = true send "M@" to "B@" -> "J@" }  state "J@" {} }
              task "B@" { end state "I@" { receive "M@" from "A@" -> "I@" } }
            }
            process "P@" { step "R@" { by "G@"; throws "E@" } }"#
            .replace('@', &name.replace('\\', "\\\\").replace('"', "\\\""));
        let [text, json, sarif, junit] =
            ["text", "json", "sarif", "junit"].map(|it| check(&design, &format!("--format {it}")));
        assert!([&text, &json, &sarif, &junit].iter().all(|run| is_safe_for_a_terminal(&run.stdout)), "{text:?}");
        let runs = json.checks().into_iter().map(|check| check["faults"][0]["run"][1].clone());
        assert_eq!(Vec::from_iter(runs), [format!("A{name} -> B{name}: M{name}"), format!("started R{name}")]);
        let xml = roxmltree::Document::parse(&junit.stdout).unwrap();
        assert_eq!(xml.descendants().filter(|it| it.is_element()).count(), 6);
    }
}

#[test]
fn fix_and_fmt_write_each_name_so_that_it_is_read_back() {
    for name in NAMES {
        let project = Project::new(&[("design.mas", &design(name))]);
        let runs = ["check design.mas", "fix design.mas --write", "fmt design.mas", "check design.mas"];
        let runs = runs.map(|command| project.run(command));
        assert_eq!(runs.each_ref().map(|run| run.status), [1, 0, 0, 0], "{runs:?}");
        assert!(runs.iter().all(|run| is_safe_for_a_terminal(&run.stdout)), "{runs:?}");
    }
}
