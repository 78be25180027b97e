//! Conversations that share no agent and no name pass side by side exactly when each passes alone. For those that
//! share much, the search that leaves orders out gives the verdict of the one that tries them all.
//!
//! `ORACLE_SEEDS` chooses the pairs.

use fastrand::Rng;
use plancheck::conformance::Settings;
use plancheck::{Job, Reductions, Verdict};

use crate::designs::random;
use crate::interpreter::{Cast, bindings, interpret};

const DEFAULT_SEEDS: u64 = 200;
/// Side by side, the states of two checks multiply.
const MOST_STATES: u64 = 40;
const PATIENCE: usize = 300;

/// The same design with `suffix` after every name. Names have a capital or a digit, and keywords have neither.
fn renamed(text: &str, suffix: &str) -> String {
    let rename = |piece: &str| {
        let word = piece.trim_end_matches(|it: char| !it.is_alphanumeric());
        let is_name = word.contains(|it: char| it.is_uppercase() || it.is_numeric());
        [word, if is_name { suffix } else { "" }, &piece[word.len()..]].concat()
    };
    text.split_inclusive(|it: char| !it.is_alphanumeric()).map(rename).collect()
}

/// The worst verdict among the bindings of the check called `name`, and the most states that one of them has.
fn judge(job: Job, name: &str, reduce: Reductions) -> (Verdict, u64) {
    let mut settings = Settings::default();
    (settings.reduce, settings.bound) = (reduce, Some(3));
    let outcomes = job.only(name).settings(settings).run().expect("it can be read").outcomes;
    let has = |verdict: &Verdict| outcomes.iter().any(|it| it.verdict() == *verdict);
    let worst = [Verdict::Error, Verdict::Inconclusive, Verdict::Fail, Verdict::Pass].into_iter().find(has);
    (worst.expect("there is a check"), outcomes.iter().map(|it| it.stats.states).max().unwrap_or(0))
}

/// Whether the interpreter soon sees all of it, hidden work included.
fn is_small(text: &str) -> bool {
    let design = crate::read(text);
    let (cast, reference) = (Cast::new(&design), &design.references[0]);
    let has_answer = |binding: &_| interpret(&cast, reference, binding, &Settings::default(), PATIENCE).is_ok();
    bindings(&cast, reference).is_ok_and(|all| all.iter().all(has_answer))
}

/// The first small design from `seed` on whose verdict is among those `wanted`, with that verdict.
fn small_design(seed: u64, wanted: &[Verdict]) -> (String, Verdict) {
    let judged = (seed..).map(|seed| random::design(seed).0).filter(|text| is_small(text)).filter_map(|text| {
        let (verdict, states) = judge(Job::text("design.mas", &text), "Main", Reductions::all());
        (wanted.contains(&verdict) && states <= MOST_STATES).then_some((text, verdict))
    });
    { judged }.next().expect("the seeds do not run out")
}

#[test]
fn independent_conversations_pass_exactly_when_both_do() {
    let (mut wrong, mut verdicts) = (Vec::new(), Vec::new());
    for seed in crate::seeds("ORACLE_SEEDS", DEFAULT_SEEDS) {
        let (one, expected) = small_design(200 * seed, &[Verdict::Pass, Verdict::Fail]);
        let (other, _) = small_design(200 * seed + 100, &[Verdict::Pass]);
        let text = renamed(&one, "X") + &renamed(&other, "Y");
        let job = || Job::text("design.mas", &text).together(["MainX", "MainY"]);
        let found = [Reductions::all(), Reductions::none()].map(|reduce| judge(job(), "MainX+MainY", reduce).0);
        if found != [expected; 2] {
            wrong.push(format!("seed {seed}: {expected:?} alone, {found:?} together\n{text}"));
        }
        verdicts.push(expected);
    }
    assert!(wrong.is_empty(), "{} disagree\n{}", wrong.len(), wrong.join("\n"));
    assert!(verdicts.len() < 20 || verdicts.contains(&Verdict::Pass) && verdicts.contains(&Verdict::Fail));
}

/// One that asks, and one that goes on for ever. Between their tokens, hidden steps use the same variable and delivery.
fn entangled(rng: &mut Rng) -> String {
    const STEPS: &str = ",,,set a = true,set a = false,wait until not a,opt { wait Key },wait Key  post Key";
    let steps = Vec::from_iter(STEPS.split(','));
    let [before, between, aside, round] = [(); 4].map(|()| steps[rng.usize(..steps.len())]);
    let (asking, asker) = [
        ("action Use", "wait until not a  act Use"),
        ("percept Reply  action Use", "wait Reply  wait Key  act Use"),
        ("loop { action Use }", "forever { act Use  wait until a }"),
    ][rng.usize(..3)];
    let (bell, ringing) = [("", ""), ("percept Bell", "wait Bell")][rng.usize(..2)];
    format!(
        "scenario A once {{ action Ask  {asking} }}  scenario B repeats {{ {bell}  action Tick }}
         agent X {{ var a: bool  start {{ post Key }}  start {{ {aside} }}  start {{ forever {{ {ringing}  act Tick  {round} }} }}
           plan Main on Go {{ {before}  act Ask  {between}  {asker} }} }}"
    )
}

#[test]
fn leaving_orders_out_hides_no_conversation_that_is_stuck() {
    let mut verdicts = Vec::new();
    for seed in crate::seeds("ORACLE_SEEDS", DEFAULT_SEEDS) {
        let text = entangled(&mut Rng::with_seed(seed));
        let job = || Job::text("design.mas", &text).together(["A", "B"]);
        let [few, all] = [Reductions::all(), Reductions::none()].map(|reduce| judge(job(), "A+B", reduce).0);
        assert_eq!(few, all, "seed {seed}\n{text}");
        verdicts.push(few);
    }
    assert!(verdicts.len() < 20 || verdicts.contains(&Verdict::Pass) && verdicts.contains(&Verdict::Fail));
}
