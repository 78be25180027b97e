//! How many seeded single slips in the passing datasets get a fix from `check`.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use plancheck::Verdict;

use crate::*;

/// The `.mas` datasets of plans that should pass, but for those with constants or variables, whose fixes take minutes to check.
fn passing_datasets() -> Vec<String> {
    let expected = fs::read_to_string("datasets/expected.json").unwrap();
    let expected: BTreeMap<String, BTreeMap<String, serde_json::Value>> = serde_json::from_str(&expected).unwrap();
    let passing = expected.into_iter().filter(|(_, checks)| checks.values().all(|check| check["verdict"] == "pass"));
    let is_plain = |file: &String| {
        let text = fs::read_to_string(format!("datasets/{file}")).unwrap();
        !text.split_whitespace().any(|word| ["const", "var", "environment"].contains(&word))
    };
    passing.map(|(file, _)| file).filter(|file| file.ends_with(".mas")).filter(is_plain).collect()
}

fn uncovered(report: &Report) -> Vec<Option<usize>> {
    report.outcomes.iter().map(|outcome| outcome.coverage.as_ref().map(|it| it.uncovered.len())).collect()
}

/// Whether a fix on offer edits only the design, after which every check passes with the coverage of the original.
fn is_mended(report: &Report, original: &Report) -> bool {
    best_fixes(report).filter(|fix| !fix.kind.edits_reference()).any(|fix| {
        let after = Job::text("design.mas", applied(report, fix)).run().unwrap();
        assert_eq!(after.verdict() == Verdict::Pass, fix.mends_all, "{}", report.text());
        assert!(faults(&after).iter().all(|fault| faults(report).contains(fault)), "{}", report.text());
        fix.mends_all && uncovered(&after) <= uncovered(original)
    })
}

fn faults(report: &Report) -> Vec<String> {
    let faults = report.outcomes.iter().flat_map(|check| check.faults.iter().map(move |fault| (check, fault)));
    let key = |(check, fault): (&plancheck::outcome::Outcome, &plancheck::outcome::Fault)| {
        let token = fault.found.as_ref().or(fault.lacks.as_ref());
        format!("{} {:?} {:?}", check.name, fault.kind, token.map(|it| &it.name))
    };
    faults.map(key).collect()
}

/// Takes up to `most` failing mutants of each dataset, and prints the mended and the failing by dataset and by slip.
fn share(most: usize, seed: u64) -> f64 {
    let mut tally = BTreeMap::<(u8, String), (u32, u32)>::new();
    for file in passing_datasets() {
        let text = fs::read_to_string(format!("datasets/{file}")).unwrap();
        let original = Job::text("design.mas", &text).run().unwrap();
        let mut rng = Rng::with_seed(seed);
        let mut slips = slips::all(&text, &mut rng);
        rng.shuffle(&mut slips);
        let reports = slips.iter().map(|slip| (slip, Job::text("design.mas", slip.made_in(&text))));
        let failing = reports.filter(|(_, job)| job.run().is_ok_and(|report| report.verdict() == Verdict::Fail));
        for (slip, job) in failing.take(most) {
            let report = with_fixes(&job);
            let is_mended = is_mended(&report, &original);
            if !is_mended {
                let changed = slip.made_in(&text);
                let line = changed.lines().zip(text.lines()).position(|(new, old)| new != old).unwrap_or(0);
                println!(
                    "not mended: {file}:{}: {}: {}",
                    line + 1,
                    slip.kind,
                    changed.lines().nth(line).unwrap().trim()
                );
            }
            for row in [(0, file.clone()), (1, slip.kind.to_owned()), (2, "all".to_owned())] {
                let (mended, failing) = tally.entry(row).or_default();
                (*mended, *failing) = (*mended + u32::from(is_mended), *failing + 1);
            }
        }
    }
    let share = |&(mended, failing): &(u32, u32)| f64::from(mended) / f64::from(failing);
    for ((_, name), row) in &tally {
        println!("{name:36} {:4} of {:4} {:6.1}%", row.0, row.1, 100.0 * share(row));
    }
    share(tally.values().next_back().unwrap())
}

#[test]
fn a_sample_of_mutants_is_mended() {
    assert!(share(6, 1) >= 0.8);
}

/// `SEED` chooses other mutants.
#[test]
#[ignore = "it takes minutes"]
fn the_share_of_mutants_that_are_mended() {
    assert!(share(100, std::env::var("SEED").map_or(0, |seed| seed.parse().unwrap())) >= 0.8);
}
