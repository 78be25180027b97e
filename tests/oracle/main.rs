//! Judges the engine by a slow, plain interpreter, on known cases, random designs and every tiny design.

mod agreement;
mod beliefs;
mod cases;
mod compare;
mod conversion;
mod designs;
mod figures;
mod generated;
mod interpreter;
mod known_answers;
mod mutation;
mod one_by_one;
mod overnight;
mod plain;
mod ports;
mod processes;
mod purposes;
mod regions;
mod replay;
mod retries;
mod searches;
mod spin;
mod subsets;
mod tasks;
mod together;
mod ways;

#[path = "../reductions/forks.rs"]
mod forks;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../explore/nets.rs"]
mod nets;

use plancheck::model::Design;

fn read(text: &str) -> Design {
    match plancheck::read::text("design.mas", text) {
        Ok(input) => input.design,
        Err(bad) => panic!("cannot read:\n{text}\n{bad:?}"),
    }
}

/// The seeds that an environment variable gives, as a number or a range, or else the `usual` first ones.
fn seeds(variable: &str, usual: u64) -> std::ops::Range<u64> {
    let Ok(text) = std::env::var(variable) else { return 0..usual };
    let (start, end) = text.split_once("..").unwrap_or(("0", &text));
    let [start, end] =
        [start, end].map(|it| it.parse().unwrap_or_else(|_| panic!("{variable} is a number or a range")));
    start..end
}
