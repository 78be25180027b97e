//! The mutation study of `docs/mutation.md`: the interpreter says what each mutant is, and `check` must report that.

mod mutants;
mod sketch;

use std::collections::{BTreeMap, BTreeSet};

use plancheck::outcome::{Verdict, WarningKind};
use plancheck::{Job, Settings};
use rayon::prelude::*;

use crate::compare::coverage;
use crate::interpreter::{Answer, Cast, bindings, interpret};
use mutants::{Kind, Mutant};
use sketch::Sketch;

const CONFERENCE: &str = include_str!("../../../datasets/conference-review.mas");
const ATS: &str = include_str!("../../../datasets/ats.mas");

const PATIENCE: usize = 1_000_000;

/// The first that fits a mutant. The first three are defects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    NonConforming,
    LessCovered,
    NewlyUnspecified,
    SameRuns,
    OtherPassingRuns,
}

/// What the interpreter makes of a design.
struct Truth {
    answers: Vec<Answer>,
    unspecified: BTreeSet<String>,
}

/// A mutant's class, and whether the report on it is right.
struct Finding {
    kind: Kind,
    class: Class,
    is_right: bool,
    text: String,
}

#[test]
#[ignore = "it is slow"]
fn study() {
    println!(
        "| design | mutation | mutants | non-conforming | less covered | newly unspecified | same runs | other passing runs |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
    let all = [("conference", CONFERENCE), ("ATS", ATS)].map(|(name, text)| {
        let findings = findings(text, 1);
        print_rows(name, &findings);
        findings
    });
    all.iter().for_each(|findings| assert_right(findings));
}

#[test]
fn every_mutant_of_the_conference_design_is_judged_rightly() {
    let findings = findings(CONFERENCE, 1);
    assert_right(&findings);
    for class in [Class::NonConforming, Class::NewlyUnspecified, Class::SameRuns, Class::OtherPassingRuns] {
        assert!(findings.iter().any(|it| it.class == class), "no mutant is {class:?}");
    }
}

#[test]
fn a_few_mutants_of_ats_are_judged_rightly() {
    assert_right(&findings(ATS, 64));
}

/// Those of every `stride`th mutant.
fn findings(text: &str, stride: usize) -> Vec<Finding> {
    let (design, original) = (crate::read(text), Truth::of(text));
    let sketch = Sketch::of(text, &design);
    assert_eq!(Truth::of(&sketch.text()).class(&original), Class::SameRuns, "the sketch is another design");
    let judge = |Mutant { kind, text }| {
        let truth = Truth::of(&text);
        Finding { kind, class: truth.class(&original), is_right: truth.is_reported(&text), text }
    };
    mutants::all(&design, &sketch).into_par_iter().step_by(stride).map(judge).collect()
}

fn assert_right(findings: &[Finding]) {
    let wrong = Vec::from_iter(findings.iter().filter(|it| !it.is_right));
    assert!(
        wrong.is_empty(),
        "{} reports are wrong, first on this {:?} mutant:\n{}",
        wrong.len(),
        wrong[0].class,
        wrong[0].text
    );
}

fn print_rows(design: &str, findings: &[Finding]) {
    let mut rows = BTreeMap::<Kind, [[usize; 2]; 5]>::new();
    for finding in findings {
        let [right, all] = &mut rows.entry(finding.kind).or_default()[finding.class as usize];
        (*right, *all) = (*right + usize::from(finding.is_right), *all + 1);
    }
    for (kind, cells) in rows {
        let (kind, mutants) =
            (["add", "delete, rename", "replace"][kind as usize], cells.iter().map(|it| it[1]).sum::<usize>());
        let cells = cells.map(|[right, all]| if all == 0 { "".to_owned() } else { format!("{right} of {all}") });
        println!("| {design} | {kind} | {mutants} | {} |", cells.join(" | "));
    }
}

impl Truth {
    fn of(text: &str) -> Self {
        let design = crate::read(text);
        let cast = Cast::new(&design);
        let answer =
            |reference| interpret(&cast, reference, &bindings(&cast, reference)?[0], &Settings::default(), PATIENCE);
        let answers = design.references.iter().map(answer).collect::<Result<Vec<_>, _>>();
        let answers = answers.unwrap_or_else(|why| panic!("the interpreter has no answer, {why:?}:\n{text}"));
        let shown = answers.iter().flat_map(|it| &it.behaviour);
        let unspecified = shown.filter(|name| !answers.iter().any(|it| it.named.contains(name)));
        Self { unspecified: unspecified.map(|&name| design.names[name].to_owned()).collect(), answers }
    }

    fn class(&self, original: &Truth) -> Class {
        let pairs = || self.answers.iter().zip(&original.answers);
        let covered = |answer: &Answer| answer.coverage.map(|it| it.covered);
        if self.answers.iter().any(|it| !it.runs.faults().is_empty()) {
            Class::NonConforming
        } else if pairs().any(|(now, before)| covered(now) < covered(before)) {
            Class::LessCovered
        } else if !self.unspecified.is_subset(&original.unspecified) {
            Class::NewlyUnspecified
        } else if pairs().all(|(now, before)| now.runs.are_the_same_as(&before.runs)) {
            Class::SameRuns
        } else {
            Class::OtherPassingRuns
        }
    }

    /// Whether `check` fails just the references that it should, gives the coverage, and else names what is unspecified.
    fn is_reported(&self, text: &str) -> bool {
        let report = Job::text("mutant.mas", text).run().expect("a mutant is well formed");
        let of_checks = report.outcomes.iter().flat_map(|it| &it.warnings);
        let warnings = report.overall.warnings.iter().chain(of_checks);
        let unnamed = Vec::from_iter(
            warnings.filter(|it| matches!(it.kind, WarningKind::Unspecified | WarningKind::UnnamedMessage)),
        );
        let is_named = |name: &String| unnamed.iter().any(|it| it.diagnostic.message.contains(&format!("`{name}`")));
        let wanted =
            |it: &Answer| (if it.runs.faults().is_empty() { Verdict::Pass } else { Verdict::Fail }, it.coverage);
        report.outcomes.iter().map(|it| (it.verdict(), coverage(it))).eq(self.answers.iter().map(wanted))
            && (report.verdict() == Verdict::Fail || self.unspecified.iter().all(is_named))
    }
}
