//! The same command carries on, and no row is lost, changed or mixed with those of other content.

use plancheck::write::sweep::{BadLine, json_line, parse_json_line};

use crate::*;

/// Rows as format 1 was first written. They stay as they are, and every later version must read them.
const FORMAT_1: &str = include_str!("format-1.jsonl");

const GRID: &str = "design.mas --reduce none --reduce all --repeats 2";

#[test]
fn rows_of_format_1_are_read_and_written_with_the_same_fields() {
    for line in FORMAT_1.lines() {
        let stored: BTreeMap<String, Value> = serde_json::from_str(line).unwrap();
        let written: Value = serde_json::from_str(&json_line(&parse_json_line(line.as_bytes()).unwrap())).unwrap();
        stored.iter().for_each(|(field, value)| assert_eq!(written.get(field), Some(value), "{field}"));
    }
}

#[test]
fn a_sweep_carries_on_from_rows_of_format_1() {
    let lab = Lab::new();
    lab.write("out/results.jsonl", FORMAT_1);
    let run = lab.sweep("design.mas --family pipeline --size 2x3 --threads 1 --repeats 2", 0);
    assert!(run.stderr.contains("another version or another machine measured 2 rows"), "{run:#?}");
    assert!(lab.read("out/results.jsonl").starts_with(FORMAT_1));
    assert_eq!(lab.columns(&["input", "repeat"])[FORMAT_1.lines().count()..], ["design.mas 2", "pipeline 2 3 2"]);
}

#[test]
fn every_beginning_of_a_row_is_known_as_one() {
    let line = FORMAT_1.lines().next().unwrap().as_bytes();
    (1..line.len()).for_each(|length| assert_eq!(parse_json_line(&line[..length]), Err(BadLine::CutShort)));
}

#[test]
fn a_finished_sweep_runs_nothing_again() {
    let lab = Lab::new();
    let first = lab.sweep(GRID, 0);
    let files = || ["out/results.jsonl", "out/results.csv"].map(|name| lab.read(name));
    let before = files();
    assert_eq!(lab.sweep(GRID, 0).stdout, first.stdout);
    lab.sweep("design.mas --repeats 1", 0);
    assert_eq!(files(), before);
}

#[test]
fn a_sweep_that_was_killed_in_either_file_carries_on() {
    let lab = Lab::new();
    lab.sweep(GRID, 0);
    let [json, csv] = ["out/results.jsonl", "out/results.csv"].map(|name| lab.read(name));
    let end_of_line = |text: &str, number: usize| text.match_indices('\n').nth(number - 1).unwrap().0 + 1;
    let (json_2, json_3, csv_2) = (end_of_line(&json, 2), end_of_line(&json, 3), end_of_line(&csv, 3));
    let cuts = [(5, 0, 0), (json_2 + 99, csv_2, json_2), (json_3 - 1, csv_2, json_3), (json_3, csv_2 + 9, json_3)];
    for (json_length, csv_length, kept) in cuts {
        lab.write("out/results.jsonl", &json[..json_length]);
        lab.write("out/results.csv", &csv[..csv_length]);
        lab.sweep(GRID, 0);
        assert!(lab.read("out/results.jsonl").starts_with(&json[..kept]));
        assert_eq!(lab.columns(&["reduce", "repeat"]), ["none 1", "none 2", "all 1", "all 2"]);
        let seconds = Vec::from_iter(lab.csv().iter().map(|row| Value::from(row["seconds"].parse::<f64>().unwrap())));
        assert_eq!(seconds, Vec::from_iter(lab.rows().iter().map(|row| row["seconds"].clone())));
    }
}

#[test]
fn a_timeout_is_tried_again_only_with_more_time() {
    let lab = Lab::new();
    for limit in ["20ms", "20ms", "10ms", "30ms", "20ms"] {
        lab.sweep(&format!("{ENDLESS} --time-limit {limit}"), 3);
    }
    assert_eq!(lab.columns(&["status", "time_limit", "repeat"]), ["timeout 0.02 1", "timeout 0.03 1"]);
}

#[test]
fn an_input_that_has_changed_is_refused() {
    let lab = Lab::new();
    lab.write("folder/design.mas", DESIGN);
    lab.sweep("design.mas folder --repeats 1", 0);
    let before = lab.read("out/results.jsonl");

    lab.write("folder/notes.txt", "no part of the design");
    lab.sweep("design.mas folder --repeats 1", 0);
    lab.write("folder/more.mas", "agent B {}");
    lab.refuses("folder --repeats 2", "folder has changed");
    lab.write("design.mas", DESIGN.replace("x, y", "y, x"));
    lab.refuses("design.mas --repeats 2", "design.mas has changed");
    assert_eq!(lab.read("out/results.jsonl"), before);
}

#[test]
fn files_that_are_not_a_sweeps_are_left_alone() {
    let cases = [
        ("out/results.csv", "my,own\n", "does not match"),
        ("out/results.jsonl", "my notes", "results.jsonl:1: the line is not a row"),
        ("out/results.jsonl", "{\"format\":1,\"inp\n{}\n", "results.jsonl:1: the row is cut short"),
        ("out/results.jsonl", "{\"format\":2}", "has format 2"),
    ];
    for (name, content, reason) in cases {
        let lab = Lab::new();
        lab.write(name, content);
        lab.refuses(GRID, reason);
        assert_eq!(lab.read(name), content);
    }
}

#[test]
fn an_input_whose_included_file_has_changed_is_refused() {
    let lab = Lab::new();
    lab.write("sale.puml", "@startuml\n!include part.iuml\n@enduml\n");
    lab.write("part.iuml", "A -> B: Order\n");
    lab.run("sweep --out out sale.puml --repeats 1");
    lab.write("part.iuml", "A -> B: Offer\n");
    lab.refuses("sale.puml --repeats 2", "sale.puml has changed");
    lab.rewrite_rows(|row| row["digest"] = row["digest"].as_str().unwrap().split('+').next().into());
    assert!(!lab.run("sweep --out out sale.puml --repeats 2").stderr.contains("has changed"));
}
