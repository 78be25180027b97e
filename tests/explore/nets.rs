//! Nets to test with.

use std::collections::BTreeMap;

use fastrand::Rng;
use plancheck::model::{NetPlace, NetTransition, PetriNet};

/// Places with weights, in any order and perhaps repeated.
pub type Arcs = Vec<(usize, u64)>;

pub fn net(tokens: impl IntoIterator<Item = u64>, transitions: impl IntoIterator<Item = (Arcs, Arcs)>) -> PetriNet {
    let summed = |arcs: Arcs| {
        let mut weights = BTreeMap::new();
        arcs.into_iter().for_each(|(place, weight)| *weights.entry(place).or_default() += weight);
        weights.into_iter().filter(|&(_, weight)| weight > 0).collect()
    };
    let transition = |(at, (inputs, outputs))| NetTransition {
        name: format!("t{at}"),
        inputs: summed(inputs),
        outputs: summed(outputs),
    };
    PetriNet {
        places: tokens
            .into_iter()
            .enumerate()
            .map(|(at, tokens)| NetPlace { name: format!("p{at}"), tokens })
            .collect(),
        transitions: transitions.into_iter().enumerate().map(transition).collect(),
        ..PetriNet::default()
    }
}

fn single(places: impl IntoIterator<Item = usize>) -> Arcs {
    places.into_iter().map(|place| (place, 1)).collect()
}

/// Every net of this shape whose weights and initial tokens are below `values`.
pub fn every(places: usize, transitions: usize, values: u64) -> impl Iterator<Item = PetriNet> {
    (0..values.pow((places * (1 + 2 * transitions)) as u32)).map(move |mut code| {
        let mut digit = || {
            let digit = code % values;
            code /= values;
            digit
        };
        let tokens: Vec<_> = (0..places).map(|_| digit()).collect();
        let mut arcs = || (0..places).map(|place| (place, digit())).collect();
        net(tokens, (0..transitions).map(|_| (arcs(), arcs())))
    })
}

/// Any arcs at all, so with self-loops, sources and sinks. Many are unbounded.
pub fn arbitrary(rng: &mut Rng) -> PetriNet {
    let (places, transitions) = (rng.usize(1..7), rng.usize(0..7));
    let tokens: Vec<_> = (0..places).map(|_| rng.u64(0..5)).collect();
    let mut arcs = || (0..(rng.usize(1..9) + 1) / 3).map(|_| (rng.usize(..places), rng.u64(1..4))).collect();
    net(tokens, (0..transitions).map(|_| (arcs(), arcs())))
}

/// No transition adds to a weighted sum of the tokens, so it is bounded, though places may grow far past their start.
pub fn conservative(rng: &mut Rng) -> PetriNet {
    let worth: Vec<_> = (0..rng.usize(2..9)).map(|_| [1, 1, 1, 2, 3, 8][rng.usize(..6)]).collect();
    let tokens: Vec<_> = worth.iter().map(|_| rng.u64(0..4)).collect();
    let transitions = (0..rng.usize(2..12)).map(|_| {
        let inputs: Arcs = (0..rng.usize(1..3)).map(|_| (rng.usize(..worth.len()), rng.u64(1..3))).collect();
        let budget: u64 = inputs.iter().map(|&(place, weight)| worth[place] * weight).sum();
        let first_share = rng.u64(0..=budget);
        let outputs = [first_share, budget - first_share].map(|share| {
            let place = rng.usize(..worth.len());
            (place, share / worth[place])
        });
        (inputs, outputs.into())
    });
    net(tokens, transitions)
}

/// Rings of `length` places with a token each, whose steps may test or move another ring. Each ring is a true unit.
pub fn machines(rng: &mut Rng, rings: usize, length: usize) -> PetriNet {
    let step = |place: usize| place - place % length + (place + 1) % length;
    let places = rings * length;
    let transitions = (0..places + rng.usize(..=rings)).map(|at| {
        let (own, other) = (at % places, rng.usize(..places));
        match rng.usize(..2 * length) {
            _ if at >= places => (single([own]), single([own - own % length + other % length])),
            0 if own / length != other / length => (single([own, other]), single([step(own), step(other)])),
            1 if own / length != other / length => (single([own, other]), single([step(own), other])),
            _ => (single([own]), single([step(own)])),
        }
    });
    let units = (0..rings).map(|ring| (ring * length..(ring + 1) * length).collect()).collect();
    PetriNet { units, ..net((0..places).map(|place| u64::from(place % length == 0)), transitions) }
}

/// The net with units that have nothing to do with its behaviour.
pub fn with_false_units(rng: &mut Rng, net: PetriNet) -> PetriNet {
    let mut places: Vec<_> = (0..net.places.len()).collect();
    rng.shuffle(&mut places);
    PetriNet { units: places.chunks(rng.usize(1..5)).map(Vec::from).filter(|_| rng.u8(..4) > 0).collect(), ..net }
}

/// The net with the tokens of each place counted in other units, so that they cross the ends of common integer types.
pub fn magnified(rng: &mut Rng, mut net: PetriNet) -> PetriNet {
    let scales: Vec<u64> = net.places.iter().map(|_| 1 << [0, 6, 7, 14, 15, 30, 31, 45][rng.usize(..8)]).collect();
    for (place, scale) in net.places.iter_mut().zip(&scales) {
        place.tokens = place.tokens * scale + rng.u64(..scale);
    }
    let arcs = net.transitions.iter_mut().flat_map(|it| it.inputs.iter_mut().chain(&mut it.outputs));
    arcs.for_each(|(place, weight)| *weight *= scales[*place]);
    net
}

/// The net with a new place that one transition fills. That is unbounded if the transition can fire again and again.
pub fn leaking(rng: &mut Rng, mut net: PetriNet) -> PetriNet {
    let transition = rng.usize(..net.transitions.len());
    net.transitions[transition].outputs.push((net.places.len(), 1));
    net.places.push(NetPlace { name: "leak".to_owned(), tokens: 0 });
    net
}

/// Dining philosophers who take either fork first.
pub fn philosophers(seats: usize) -> PetriNet {
    let transitions = (0..seats).flat_map(|seat| {
        let [left, thinks, holds_left, holds_right, eats] = [0, 1, 2, 3, 4].map(|offset| 5 * seat + offset);
        let right = 5 * ((seat + 1) % seats);
        [
            (single([thinks, left]), single([holds_left])),
            (single([thinks, right]), single([holds_right])),
            (single([holds_left, right]), single([eats])),
            (single([holds_right, left]), single([eats])),
            (single([eats]), single([thinks, left, right])),
        ]
    });
    net([1, 1, 0, 0, 0].repeat(seats), transitions)
}
