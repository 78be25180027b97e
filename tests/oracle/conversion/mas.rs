//! A design that is written from its model has the same answers, has the standard layout, and converts to itself.

use plancheck::job::Target;
use plancheck::source::Sources;
use plancheck::{Job, read, write};

use super::{answers, converted, designs, job};

/// As if the text were in another format, so that none of it is carried over.
fn from_the_model(text: &str) -> String {
    let mut input = read::text("design.mas", text).unwrap();
    input.sources = Sources::default();
    input.sources.add("design.other", text);
    write::mas(&input, &[]).unwrap()
}

#[track_caller]
fn assert_settled(text: &str) {
    assert_eq!(converted("a.mas", text, Target::Mas), text);
    assert!(Job::text("a.mas", text).threads(1).tidy().unwrap().is_empty(), "{text}");
}

#[test]
fn random_designs_keep_their_answers() {
    for design in designs(24) {
        let written = from_the_model(&design);
        assert_eq!(answers(&job(&written)), answers(&job(&design)), "{design}\n{written}");
        assert_eq!(from_the_model(&written), written);
        assert_settled(&written);
    }
}

#[test]
fn the_cases_keep_their_known_answers() {
    for case in crate::cases::all().iter().filter(|case| case.design.len() < 1000) {
        if read::text("design.mas", &case.design).is_ok() {
            let job = Job::text("design.mas", from_the_model(&case.design)).settings(case.settings()).threads(1);
            let outcomes = case.only().into_iter().fold(job, Job::only).run().unwrap().outcomes;
            let [outcome] = &outcomes[..] else { continue };
            let coverage = crate::compare::coverage(outcome);
            assert_eq!(case.difference(outcome.verdict(), outcome.counts.as_ref(), coverage), None);
        }
    }
}

#[test]
fn words_that_mean_something_stay_names() {
    let design = r#"const 2 = -(1 - (2 - 3))

actor stop, "all"

protocol once repeats example broken "a \"b\"", "c" {
  alt {} or { ref -> "sender": "two words", or }
  or -> "n-1"[1]: loop
  stop
}

agent n-1["2" + 1] plays or, ref {
  var true: bool = not (("true" == true) or ("not" < 1))
  var not: 0.."2"
  owns owns
  plan on on "failed", failed on realises when when "true" { set true = false }
}

unmodelled "this" after n-1."failed" for n-1, once
assume "that"
"#;
    assert_eq!(from_the_model(design), design);
}
