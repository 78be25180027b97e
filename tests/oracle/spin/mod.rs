//! SPIN, on the model that `convert` writes, gives the checker's verdicts.
//!
//! The tests that need `spin` and a C compiler are ignored unless asked for:
//! `SPIN_SEEDS=0..500 cargo test --test oracle spin:: -- --ignored --nocapture`.

mod cases;
mod compare;
mod pan;

use std::ops::Range;

use plancheck::{Job, Settings};

use crate::tasks::random;
use compare::Tally;

/// SPIN's verifier is built without optimisation, so larger systems would take most of the time.
const MOST_STATES: u64 = 5000;

fn seeds() -> Range<u64> {
    let range = std::env::var("SPIN_SEEDS").unwrap_or_else(|_| "0..10".to_owned());
    let (start, end) = range.split_once("..").expect("SPIN_SEEDS is written START..END");
    start.parse().unwrap()..end.parse().unwrap()
}

fn is_small(text: &str) -> bool {
    let mut settings = Settings::default();
    (settings.reduce, settings.most_states) = ("none".parse().unwrap(), Some(MOST_STATES));
    let report = Job::text("design.mas", text).only("Trial").settings(settings).threads(1).run().unwrap();
    report.outcomes[0].limit.is_none()
}

#[test]
#[ignore = "needs SPIN"]
fn random_systems_get_the_same_verdicts() {
    let (mut tally, mut compared, mut wrong) = (Tally::default(), 0, Vec::new());
    for (seed, text) in seeds().map(|seed| (seed, random::design(seed))).filter(|(_, text)| is_small(text)) {
        match tally.compare(&text) {
            Ok(()) => compared += 1,
            Err(reason) if reason == pan::TOO_SLOW => println!("seed {seed} is left out: {reason}"),
            Err(difference) => {
                println!("seed {seed}: {difference}\n{text}");
                wrong.push(seed);
            }
        }
    }
    println!("{compared} systems");
    tally.0.iter().for_each(|(question, [no, yes])| println!("{question}: {yes} yes, {no} no"));
    assert_eq!(wrong, [0; 0], "SPIN disagrees on these seeds");
    assert!(compared * 2 > seeds().count(), "most systems are too large");
    let is_varied = |counts: &[usize; 2]| counts.iter().all(|&count| count >= compared / 100);
    assert!(tally.0.values().all(is_varied), "some verdict hardly occurs");
}
