//! Both checkers against the cases with known answers.

use plancheck::model::{Design, Reference};
use plancheck::outcome::Verdict;
use rayon::prelude::*;

use crate::cases::{self, Case};
use crate::compare::{Engine, coverage};
use crate::interpreter::{Answer, Cast, NoAnswer, bindings, interpret};
use crate::subsets;

const PATIENCE: usize = 300_000;

#[test]
fn the_interpreter_gives_every_known_answer_unless_it_gives_up() {
    let cases = cases::all();
    let answers: Vec<_> = cases.par_iter().map(interpreted).collect();
    let (mut wrong, mut given_up) = (Vec::new(), Vec::new());
    for (case, answer) in cases.iter().zip(answers) {
        match answer {
            Ok(Answer { runs, coverage, .. }) => {
                let verdict = if runs.faults().is_empty() { Verdict::Pass } else { Verdict::Fail };
                wrong.extend(case.difference(verdict, Some(&runs.counts()), coverage));
            }
            Err(NoAnswer::WrongInput) => wrong.extend(case.difference(Verdict::Error, None, None)),
            Err(why) => given_up.push((&case.name, why)),
        }
    }
    assert!(wrong.is_empty(), "{} cases differ:\n{}", wrong.len(), wrong.join("\n"));
    assert!(given_up.len() <= 3, "gave up on {given_up:?}");
}

#[test]
fn the_engine_gives_every_known_answer() {
    let (engine, others) = (Engine::new(), subsets::none_and_each_alone());
    let mut wrong = Vec::new();
    for case in cases::all() {
        let design = crate::read(&case.design);
        wrong.extend(match engine.check(&design, reference(&design, &case), &case.settings(), &others).as_deref() {
            Ok([outcome]) => case.difference(outcome.verdict(), outcome.counts.as_ref(), coverage(outcome)),
            Ok(outcomes) => Some(format!("{}: {} checks", case.name, outcomes.len())),
            Err(disagreement) => Some(format!("{}: {disagreement}", case.name)),
        });
    }
    assert!(wrong.is_empty(), "{} cases differ:\n{}", wrong.len(), wrong.join("\n"));
}

fn interpreted(case: &Case) -> Result<Answer, NoAnswer> {
    let design = crate::read(&case.design);
    let reference = reference(&design, case);
    let cast = Cast::new(&design);
    let [binding] = &bindings(&cast, reference)?[..] else { panic!("{} has several bindings", case.name) };
    interpret(&cast, reference, binding, &case.settings(), PATIENCE)
}

fn reference<'a>(design: &'a Design, case: &Case) -> &'a Reference {
    let is_wanted = |it: &&Reference| case.only().is_none_or(|name| design.names.get(name) == Some(it.name.name));
    design.references.iter().find(is_wanted).expect("a case has a reference")
}
