//! Jason and JaCaMo programs, checked as they are and once converted.

use std::collections::BTreeMap;

use crate::Project;

/// The lines of a case of `tests/cases/jason.txt`, by what stands before their colon.
fn parts(case: &str) -> BTreeMap<&str, String> {
    let mut parts = BTreeMap::<&str, String>::new();
    for (key, text) in case.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(':')) {
        *parts.entry(key).or_default() += &format!("{}\n", text.trim());
    }
    if let Some(agents) = parts.remove("agents") {
        parts.insert("p.mas2j", format!("MAS m {{ agents: {agents} }}"));
    }
    parts
}

fn answers(project: &Project, files: &str) -> String {
    let checks = project.run(&format!("check {files} --format json --threads 1")).checks();
    let answers = checks.iter().map(|check| format!("{} {}", check["verdict"], check["passing"]).replace('"', ""));
    Vec::from_iter(answers).join(", ")
}

#[test]
fn programs_give_the_answers_that_jason_would_and_keep_them_when_converted() {
    let cases = std::fs::read_to_string("tests/cases/jason.txt").unwrap();
    for case in cases.split("\n\n").skip(1) {
        let parts = parts(case);
        let files = parts.iter().filter(|(name, _)| name.contains('.')).map(|(&name, text)| (name, text.as_str()));
        let project = Project::new(&Vec::from_iter(files));
        if let Some(error) = parts.get("refused") {
            project.run("check .").is_refused_with(error.trim());
            continue;
        }
        assert_eq!(answers(&project, "."), parts["gives"].trim(), "{case}");
        if let Some(texts) = parts.get("shows") {
            let run = project.run("check .");
            texts.lines().for_each(|text| run.shows(text));
        }
        let converted = project.run("convert . --to mas").stdout;
        assert_eq!(answers(&Project::new(&[("all.mas", &converted)]), "."), parts["gives"].trim(), "{converted}");
    }
}

#[test]
fn a_program_in_a_folder_of_designs_is_left_alone() {
    let project = Project::new(&[("design.mas", &crate::passing()), ("sketch.asl", "not AgentSpeak at all")]);
    assert_eq!(answers(&project, "."), "pass 1");
}

#[test]
fn a_program_gets_no_edits_of_mas() {
    let design = "protocol P { a -> b: ask; b -> a: reply } agent b {}";
    for answer in ["+other <- .print(x).", "+ask <- .send(a, tell, replay)."] {
        let project =
            Project::new(&[("a.asl", "!go. +!go <- .send(b, tell, ask)."), ("b.asl", answer), ("p.mas", design)]);
        for command in ["check", "fix"] {
            let report = project.run(&format!("{command} a.asl b.asl p.mas")).stdout;
            assert!(report.contains("fail") && !report.lines().any(|line| line.starts_with("fix")), "{report}");
        }
    }
}

#[test]
fn deep_nesting_is_refused() {
    for opening in ["f(", "[", "(", "not ", "1 + 2 - ", "if (a) { ", "- "] {
        let project = Project::new(&[("a.asl", &format!("+!go <- ?{}", opening.repeat(10_000)).replace("?if", "if"))]);
        project.run("check a.asl").is_refused_with("nested deeper than the limit");
    }
}
