//! The monitor against the listed traces of random patterns, and its tables against the monitor.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::*;
use crate::engine::Label;
use crate::source::{Sources, Span};
use crate::system::FieldAllocator;

const LABELS: Label = 6;
const STOP: Label = LABELS;

fn random_pattern(random: &mut fastrand::Rng, depth: u32, loops: bool) -> Pattern {
    let span = Span::new(Sources::default().add("", ""), 0..0);
    let shape = if depth == 0 { 0 } else { random.u8(0..7 + u8::from(loops)) };
    let mut two = || [(); 2].map(|()| random_pattern(random, depth - 1, loops));
    match shape {
        1 | 2 => Pattern::Seq(two().into()),
        3 | 4 => Pattern::Par(two().into()),
        5 => Pattern::Alt(two().into(), None),
        6 => Pattern::EitherOrBoth(Box::new(two())),
        7 => Pattern::Loop(Box::new(random_pattern(random, depth - 1, loops))),
        _ => match random.u8(0..10) {
            0 => Pattern::Stop,
            1 => Pattern::EMPTY,
            _ => Pattern::Token(random.u32(0..LABELS), span),
        },
    }
}

/// With an odd seed, two patterns side by side, each of which has a first label and is ended by its own stops alone.
fn seeded_pattern(seed: u64, loops: bool) -> Pattern {
    let random = &mut fastrand::Rng::with_seed(seed);
    if seed.is_multiple_of(2) {
        return random_pattern(random, 3, loops);
    }
    let first = Pattern::Token(1, Span::new(Sources::default().add("", ""), 0..0));
    let region = |_| {
        let round = Pattern::Round(Box::new(Pattern::Seq(vec![first.clone(), random_pattern(random, 2, loops)])));
        if loops && random.bool() { Pattern::Loop(Box::new(round)) } else { round }
    };
    Pattern::Par((0..2).map(region).collect())
}

type Traces = BTreeSet<Vec<Label>>;

/// The traces of a pattern without loops. One that is stopped ends in `STOP`.
fn traces(pattern: &Pattern) -> Traces {
    fn then(first: &[Label], second: &[Label]) -> Traces {
        [if first.ends_with(&[STOP]) { first.to_vec() } else { [first, second].concat() }].into()
    }
    fn shuffle(a: &[Label], b: &[Label]) -> Traces {
        if a == [STOP] || b == [STOP] {
            return [vec![STOP]].into();
        }
        let lead = |a: &[Label], b: &[Label]| -> Traces {
            a.split_first()
                .iter()
                .flat_map(|(first, rest)| shuffle(rest, b).into_iter().map(|tail| [&[**first], &tail[..]].concat()))
                .collect()
        };
        if a.is_empty() && b.is_empty() { [Vec::new()].into() } else { &lead(a, b) | &lead(b, a) }
    }
    let parts = || pattern.parts().iter().map(traces);
    let combine = |join: fn(&[Label], &[Label]) -> Traces| {
        let pairs =
            |all: Traces, part: Traces| all.iter().flat_map(|a| part.iter().flat_map(move |b| join(a, b))).collect();
        parts().fold([Vec::new()].into(), pairs)
    };
    match pattern {
        Pattern::Token(label, _) => [vec![*label]].into(),
        Pattern::Stop => [vec![STOP]].into(),
        Pattern::Round(_) => parts().flatten().map(|it| it.strip_suffix(&[STOP]).unwrap_or(&it).to_vec()).collect(),
        Pattern::Par(_) => combine(shuffle),
        Pattern::Alt(..) => parts().flatten().collect(),
        Pattern::EitherOrBoth(_) => parts().flatten().chain(combine(then)).collect(),
        _ => combine(then),
    }
}

#[test]
fn a_monitor_allows_the_prefixes_of_its_traces_and_accepts_the_traces() {
    for seed in 0..3000 {
        let pattern = seeded_pattern(seed, false);
        let expected: Traces =
            traces(&pattern).iter().map(|it| it.strip_suffix(&[STOP]).unwrap_or(it).to_vec()).collect();
        let monitor = Monitor::new(&pattern);
        let (mut accepted, mut open) = (Traces::new(), vec![(Vec::new(), monitor.initial())]);
        while let Some((run, positions)) = open.pop() {
            let outlook = monitor.outlook(&positions);
            assert!(outlook.accepts || !outlook.moves.is_empty(), "seed {seed}: {run:?} is no prefix of a trace");
            open.extend(outlook.allowed().map(|it| ([&run[..], &[it.label]].concat(), outlook.after(it.label))));
            accepted.extend(outlook.accepts.then_some(run));
        }
        assert_eq!(accepted, expected, "seed {seed}");
    }
}

#[test]
fn the_tables_agree_with_the_monitor_wherever_they_speak() {
    let mut spoken = 0;
    for seed in 0..3000 {
        let monitor = Monitor::new(&seeded_pattern(seed, true));
        let watched = FixedBitSet::with_capacity_and_blocks(LABELS as usize, [1]);
        let packed = PackedMonitor::new(&monitor, &watched, &FixedBitSet::new(), true, &mut FieldAllocator::default());
        let (mut open, mut seen) = (monitor.initial(), BTreeSet::new());
        while let Some(position) = open.pop() {
            let outlook = monitor.outlook(std::slice::from_ref(&position));
            let mut state = [0; 2];
            packed.pack(&position, &mut state);
            assert!(!packed.is_clear(&state) || !outlook.accepts, "seed {seed}");
            for label in 0..LABELS {
                if let Some(step) = packed.step(label, &state) {
                    assert_eq!(outlook.after(label), [packed.unpack(&step.apply(state))], "seed {seed}");
                    spoken += 1;
                } else if watched[label as usize] && packed.is_clear(&state) {
                    assert_eq!(outlook.taking(label), [], "seed {seed}");
                }
            }
            open.extend(outlook.moves.into_iter().map(|it| it.to).filter(|to| seen.insert(to.clone())));
        }
    }
    assert!(spoken > 1000);
}
