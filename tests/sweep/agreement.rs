//! Answers that contradict each other are flagged, and no others.

use crate::*;

#[test]
fn a_count_that_differs_shows_in_the_rows_the_table_and_the_exit_status() {
    let lab = Lab::new();
    let grid = "design.mas --family mutex --size 2x1 --threads 1 --repeats 1 --reduce none";
    lab.sweep(grid, 0);
    lab.rewrite_rows(|row| {
        if row["input"] == "design.mas" {
            row["answers"][0]["counts"]["passing"] = "3".into();
        }
    });
    let sentence = "design.mas: `passing` of `P` is 2 with `--engine auto --reduce all --threads 1`, \
                    but 3 with `--engine auto --reduce none --threads 1`";
    // The second time, nothing runs.
    for _ in 0..2 {
        let run = lab.sweep(&format!("{grid} --reduce all"), 1);
        let flagged = Vec::from_iter(run.stdout.lines().skip(1).take(4).map(|line| line.ends_with("DISAGREES")));
        assert_eq!(flagged, [true, true, false, false], "{run:#?}");
        assert!(run.stdout.contains(sentence), "{run:#?}");
    }
    assert_eq!(lab.columns(&["disagreement"]), ["null", "null", sentence, "null"]);
    assert_eq!(lab.csv()[2]["disagreement"], sentence);
}

#[test]
fn further_flags_ask_another_question() {
    let lab = Lab::new();
    lab.write("loop.mas", "actor W protocol P { loop { A -> W: x } } agent A { start { loop { act x } } }");
    lab.sweep("loop.mas --repeats 1 --engine graph,stream", 3);
    lab.sweep("loop.mas --repeats 1 --engine graph -- --loops once", 0);
    assert_eq!(lab.columns(&["status", "passing"]), ["ok infinite", "error null", "ok 1"]);
}

#[cfg(unix)]
#[test]
fn what_is_unknown_disagrees_with_nothing() {
    use plancheck::job::sweep::{Grid, Sweep};

    let flagged = |answers: &[&str]| {
        let lab = Lab::new();
        let grid = Grid::default().files([lab.path("design.mas")]).reductions(answers.iter().copied());
        let report = Sweep::new(stand_in(), grid, lab.path("out")).repeats(1).run().unwrap();
        assert_eq!(report.disagreements.is_empty(), report.points.iter().all(|point| !point.disagrees));
        Vec::from_iter(report.points.iter().map(|point| point.disagrees))
    };
    assert_eq!(flagged(&["pass:null", r#"pass:"5""#, "inconclusive:null", "error:null", "die"]), [false; 5]);
    assert_eq!(flagged(&["pass:null", r#"pass:"5""#, r#"pass:"infinite""#]), [false, true, true]);
    assert_eq!(flagged(&["pass:null", "inconclusive:null", "fail:null"]), [true, false, true]);
}
