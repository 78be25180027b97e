//! A random design for each seed.

use fastrand::Rng;

use super::cast::Cast;
use super::derive::Deriver;
use super::mutate::Mutator;
use super::reference::{Author, Sort, Token};
use super::tree::{braced, chance, pick};

/// The design's text, and what `--from` should say.
pub fn design(seed: u64) -> (String, Vec<String>) {
    let rng = &mut Rng::with_seed(seed);
    let mut cast = Cast::random(rng);
    let mut author = Author::random(rng, &cast.parts);
    let size = rng.usize(1..=6);
    let steps = author.steps(rng, size);

    let is_derived = chance(rng, 85);
    if is_derived {
        Deriver { rng, cast: &mut cast }.follow(&steps);
    }
    let added = if is_derived { pick(rng, &[0, 0, 0, 1, 2]) } else { rng.usize(3..=7) };
    let changes = pick(rng, &[0, 0, 1, 1, 2, 4]);
    let mut mutator = Mutator { rng, cast: &mut cast, tokens: &author.tokens };
    (0..added).for_each(|_| mutator.add_member());
    (0..changes).for_each(|_| mutator.mutate());

    let repetition = pick(rng, &["", "", "", "", "", "", " once", " repeats"]);
    let text = [
        braced(&format!("{} Main{repetition}", author.keyword()), &steps),
        author.declarations,
        "actor World\n".to_owned(),
        pick(rng, &["", "percept Tick\n", "percept Tick\npercept TimeOut\n"]).to_owned(),
        (0..pick(rng, &[0, 1, 1, 2])).map(|number| other_reference(rng, number, &cast, &author.tokens)).collect(),
        cast.text(rng),
    ];
    let has_go = cast.members.iter().any(|it| it.head.ends_with("on Go"));
    (text.concat(), if has_go && chance(rng, 10) { vec!["Go".to_owned()] } else { Vec::new() })
}

/// A reference in which percepts answer an action: mostly `Query`, but also tokens of the one to check.
fn other_reference(rng: &mut Rng, number: usize, cast: &Cast, tokens: &[Token]) -> String {
    let mut name = |sort, usual: &str| match rng.choice(tokens) {
        Some(token) if token.sort == sort => token.name.clone(),
        _ => usual.to_owned(),
    };
    let [action, yes, no] = [name(Sort::Action, "Query"), name(Sort::Percept, "Yes"), name(Sort::Percept, "No")];
    let (keyword, ask, hear) = if rng.bool() {
        let part = pick(rng, &cast.parts);
        ("protocol", format!("{part} -> World: {action}"), format!("World -> {part}:"))
    } else {
        ("scenario", format!("action {action}"), "percept".to_owned())
    };
    let body = match rng.u8(..6) {
        0 => format!("{ask} {hear} {yes}"),
        1 => format!("{ask} opt {{ {hear} {no} }} {hear} Tick"),
        2 => format!("loop {{ {hear} {yes} {ask} }} {hear} {no}"),
        3 => format!("par {{ {ask} }} and {{ {hear} {no} }} {hear} {yes}"),
        _ => format!("{ask} alt {{ {hear} {yes} }} or {{ {hear} {no} }}"),
    };
    format!("{keyword} Other{number} {{ {body} }}\n")
}
