//! The choices of reductions to try. They follow from the built-in list, so a new reduction joins in by itself.

use fastrand::Rng;
use plancheck::Reductions;

/// No reduction, and then each one alone.
pub fn none_and_each_alone() -> Vec<Reductions> {
    let all = Reductions::all();
    [Reductions::none()].into_iter().chain(all.iter().map(|reduction| named(&[reduction.name()]))).collect()
}

/// Each reduction with an even chance.
pub fn random(rng: &mut Rng) -> Reductions {
    let all = Reductions::all();
    named(&Vec::from_iter(all.iter().map(|reduction| reduction.name()).filter(|_| rng.bool())))
}

fn named(names: &[&str]) -> Reductions {
    if names.is_empty() { Reductions::none() } else { names.join(",").parse().expect("the names are built in") }
}
