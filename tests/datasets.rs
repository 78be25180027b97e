//! Every design in `datasets/` gives its expected result, and the large counts agree with their closed forms.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use plancheck::generate::{Family, MAX_SYNTHETIC_DEPTH};
use plancheck::job::Update;
use plancheck::outcome::{Count, FaultKind};
use plancheck::{Engine, Job, NetJob, Settings, Verdict};
use serde_json::Value;

fn dataset(file: &str) -> String {
    fs::read_to_string(format!("datasets/{file}")).unwrap()
}

/// For each file, for each of its checks, the fields of the JSON report that must agree.
fn expected() -> BTreeMap<String, BTreeMap<String, Value>> {
    serde_json::from_str(&dataset("expected.json")).unwrap()
}

/// The JSON of each check of a design, or of the one exploration of a net.
fn results(path: &str) -> Vec<Value> {
    let parsed = |json: String| serde_json::from_str::<Value>(&json).unwrap();
    if path.ends_with(".pnml") {
        return vec![parsed(NetJob::file(path).run().unwrap().json())];
    }
    let mut settings = Settings::default();
    settings.allow_exec = path.ends_with("/dog.mas");
    parsed(Job::files([path]).settings(settings).run().unwrap().json())["checks"].as_array().unwrap().clone()
}

fn assert_agrees(actual: &Value, expected: &Value, path: &str) {
    match expected.as_object() {
        Some(fields) => fields.iter().for_each(|(key, it)| assert_agrees(&actual[key], it, &format!("{path}.{key}"))),
        None => assert_eq!(actual, expected, "{path}"),
    }
}

fn passing_runs(job: Job) -> Count {
    let report = job.run().unwrap();
    assert_eq!(report.verdict(), Verdict::Pass, "{}", report.text());
    report.outcomes[0].counts.clone().unwrap().passing
}

fn factorial(n: u32) -> u128 {
    (1..=u128::from(n)).product()
}

/// The ways to merge sequences of these lengths.
fn interleavings(lengths: &[u32]) -> u64 {
    (factorial(lengths.iter().sum()) / lengths.iter().copied().map(factorial).product::<u128>()) as u64
}

#[test]
fn every_dataset_has_an_expected_result_and_a_row_in_the_table() {
    let files = fs::read_dir("datasets").unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let designs: BTreeSet<_> =
        files.filter(|file| file != "README.md" && !file.ends_with(".json") && file != "dog.py").collect();
    assert_eq!(designs, expected().into_keys().collect());
    let table = dataset("README.md");
    for file in designs {
        assert!(table.contains(&format!("| `{file}` |")), "{file} has no row");
    }
}

#[test]
fn every_dataset_gives_its_expected_result() {
    for (file, expected_checks) in expected() {
        let checks = &results(&format!("datasets/{file}"));
        assert_eq!(checks.len(), expected_checks.len(), "{file}");
        for check in checks {
            let name = check["name"].as_str().unwrap();
            assert_agrees(check, &expected_checks[name], &format!("{file}: {name}"));
        }
    }
}

#[test]
fn synthetic_datasets_are_as_generated_and_expect_their_closed_form() {
    for (breadth, depth) in [(2, 10), (3, 7), (4, 4), (3, 8), (4, 5)] {
        let file = format!("synthetic-{breadth}-{depth}.mas");
        assert_eq!(dataset(&file), Family::Synthetic.design(breadth, depth).unwrap());
        let choices = u64::from(1 + (breadth - 1) * (depth - 1));
        let runs = choices * interleavings(&vec![depth; breadth as usize]);
        assert_eq!(expected()[&file]["Synthetic"]["passing"], runs.to_string());
    }
}

#[test]
fn a_pipeline_has_as_many_runs_as_the_hook_length_formula_gives() {
    for (stations, items) in [(1, 1), (1, 4), (4, 1), (3, 3), (5, 6)] {
        let hooks: u128 =
            (0..stations).flat_map(|row| (0..items).map(move |item| u128::from(row + item + 1))).product();
        let design = Family::Pipeline.design(stations, items).unwrap();
        let runs = (factorial(stations * items) / hooks) as u64;
        assert_eq!(passing_runs(Job::text("pipeline.mas", design)), runs.into());
    }
}

#[test]
fn the_largest_generated_designs_can_be_read() {
    let longest_lines = Family::Synthetic.design(14, MAX_SYNTHETIC_DEPTH).unwrap();
    assert!(Family::Synthetic.design(15, MAX_SYNTHETIC_DEPTH).is_err());
    assert_eq!(plancheck::read::text("a.mas", &longest_lines).unwrap().design.agents.len(), 2);
    let pipeline = Family::Pipeline.design(500, 500).unwrap();
    assert_eq!(plancheck::read::text("a.mas", &pipeline).unwrap().design.agents.len(), 500);
}

#[test]
fn the_turnaround_has_the_runs_worked_out_by_hand() {
    let (baggage, cabin, engineering) = (4, 12, 7);
    let (cleaning_and_catering, engineer_checks) = (interleavings(&[2, 2]), interleavings(&[1, 1, 1]));
    let runs = interleavings(&[baggage, cabin, engineering]) * cleaning_and_catering * engineer_checks;
    assert_eq!(passing_runs(Job::files(["datasets/ats.mas"]).only("ATS")), runs.into());
    let in_the_thesis = 11_933_397_408;
    assert!((in_the_thesis..=3 * in_the_thesis).contains(&runs));
}

#[test]
fn the_fleet_has_the_states_that_its_formula_gives() {
    for aircraft in 1..=3 {
        let with_at_gate = |m: u32| {
            let line = 3_u64.pow(m) * u64::from(m + 3) / 3;
            interleavings(&[m, aircraft - m]) * 4_u64.pow(aircraft - m) * line.pow(3)
        };
        let mut settings = Settings::default();
        settings.engine = Engine::Graph;
        let job = Job::files(["datasets/ats-fleet.mas"]).set("Aircraft", i64::from(aircraft)).settings(settings);
        assert_eq!(job.run().unwrap().outcomes[0].stats.states, (0..=aircraft).map(with_at_gate).sum::<u64>());
    }
}

#[test]
fn the_auction_has_the_runs_worked_out_by_hand() {
    // A winner pays at the first or the second try. It fails to by a refusal at either, or by two time-outs.
    let (pays, fails) = (2, 3);
    let after = |bids: u64| (1..=bids).fold(1, |next, left| left * (pays + fails * next));
    let runs = interleavings(&[2, 2]) * (after(0) + 2 * after(1) + after(2));
    assert_eq!(passing_runs(Job::files(["datasets/sealed-auction.mas"])), runs.into());
}

/// In the first version one mistake hides another, so each is put into the correct design alone.
#[test]
fn each_mistake_of_the_first_turnaround_is_found() {
    let (correct, first_version) = (dataset("ats.mas"), dataset("ats-first-version.mas"));
    let lines = || correct.lines().zip(first_version.lines()).skip_while(|(line, _)| line.starts_with('#'));
    let with_mistakes = |marks: &[&String]| -> String {
        let is_marked = |line: &str| marks.iter().any(|&mark| line.contains(mark));
        lines().map(|(right, wrong)| format!("{}\n", if is_marked(wrong) { wrong } else { right })).collect()
    };
    let missing = (1..=7).map(|n| (format!("# missing {n}"), &[FaultKind::Missing, FaultKind::TooShort][..]));
    let misordered = (1..=6).map(|n| (format!("# wrong order {n}"), &[FaultKind::WrongOrder][..]));
    let mistakes: Vec<_> = missing.chain(misordered).collect();

    let all_marks: Vec<_> = mistakes.iter().map(|(mark, _)| mark).collect();
    assert!(first_version.ends_with(&with_mistakes(&all_marks)), "the two versions differ in an unmarked line");
    for (mark, kinds) in &mistakes {
        let report = Job::text("ats.mas", with_mistakes(&[mark])).only("ATS").run().unwrap();
        let is_found = report.outcomes[0].faults.iter().any(|fault| kinds.contains(&fault.kind));
        assert!(is_found, "{mark}:\n{}", report.text());
    }
}

#[test]
fn the_observer_hears_of_every_check_once() {
    let mut heard = Vec::new();
    let report = Job::files(["datasets/ats.mas"]).threads(3).run_observed(|update| {
        if let Update::Finished { outcome, sources } = update {
            heard.push((sources.locate(outcome.span).line, outcome.name.clone()));
        }
    });
    heard.sort();
    let reported: Vec<_> = report.unwrap().outcomes.into_iter().map(|outcome| outcome.name).collect();
    assert_eq!(reported.len(), 8);
    assert_eq!(heard.into_iter().map(|(_, name)| name).collect::<Vec<_>>(), reported);
}
