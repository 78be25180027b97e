//! The search of Petri nets, against a plain search and against closed forms.

mod compare;
mod nets;
mod plain;

use fastrand::Rng;
use plancheck::engine::Supervisor;
use plancheck::explore::explore;
use plancheck::model::PetriNet;
use plancheck::outcome::Extent;

use compare::{answer, assert_all_agree};
use nets::net;
use plain::{Answer, Figures};

/// The limit on a place that the manual states.
const MOST_TOKENS: u64 = (1 << 63) - 1;

/// Compares the searches on seeded nets, and gives how many were bounded and how many not.
fn compare_seeded(seeds: u64, make: impl Fn(&mut Rng) -> PetriNet) -> (usize, usize) {
    let answers = assert_all_agree((0..seeds).map(|seed| make(&mut Rng::with_seed(seed))));
    assert!(answers.len() as u64 > seeds / 2, "only {} nets were small enough to compare", answers.len());
    let unbounded = answers.iter().filter(|&it| *it == Answer::Unbounded).count();
    (answers.len() - unbounded, unbounded)
}

fn any_kind(rng: &mut Rng) -> PetriNet {
    match rng.u8(..3) {
        0 => nets::arbitrary(rng),
        1 => nets::conservative(rng),
        _ => nets::machines(rng, 3, 4),
    }
}

fn figures(net: &PetriNet) -> Figures {
    match answer(net).unwrap() {
        Answer::Bounded(figures) => figures,
        Answer::Unbounded => panic!("a bounded net was found unbounded"),
    }
}

#[test]
fn every_tiny_net() {
    for (places, transitions, values) in
        [(0, 0, 1), (0, 2, 1), (2, 0, 3), (1, 1, 4), (1, 2, 4), (2, 1, 3), (2, 2, 2), (3, 1, 2)]
    {
        let answers = assert_all_agree(nets::every(places, transitions, values));
        assert_eq!(answers.len(), nets::every(places, transitions, values).count());
    }
}

#[test]
fn arbitrary_nets() {
    let (bounded, unbounded) = compare_seeded(1_500, nets::arbitrary);
    assert!(bounded > 200 && unbounded > 200, "{bounded} bounded, {unbounded} not");
}

#[test]
fn weighted_bounded_nets() {
    assert_eq!(compare_seeded(400, nets::conservative).1, 0);
}

#[test]
fn safe_nets_with_and_without_their_units() {
    compare_seeded(100, |rng| nets::machines(rng, 5, 4));
    compare_seeded(100, |rng| PetriNet { units: Vec::new(), ..nets::machines(rng, 5, 4) });
}

#[test]
fn false_units_change_no_answer() {
    compare_seeded(500, |rng| nets::with_false_units(&mut rng.fork(), any_kind(rng)));
}

#[test]
fn counts_outgrow_every_integer_type() {
    compare_seeded(500, |rng| nets::magnified(&mut rng.fork(), any_kind(rng)));
}

#[test]
fn hundreds_of_places() {
    compare_seeded(4, |rng| nets::machines(rng, 1, 700));
    compare_seeded(6, |rng| PetriNet { units: Vec::new(), ..nets::machines(rng, 2, 66) });
    compare_seeded(20, |rng| {
        let tokens: Vec<_> = (0..400).map(|_| rng.u64(1..300)).collect();
        let sweep = |fuel| (vec![(fuel, tokens[fuel] / 2 + 1)], (9..400).map(|it| (it, rng.u64(..3))).collect());
        net(tokens.clone(), (0..9).map(sweep))
    });
}

#[test]
fn long_pumps_are_found() {
    let (_, unbounded) = compare_seeded(150, |rng| nets::leaking(&mut rng.fork(), nets::machines(rng, 3, 9)));
    assert!(unbounded > 50, "{unbounded}");
    compare_seeded(150, |rng| nets::leaking(&mut rng.fork(), nets::conservative(rng)));
}

#[test]
fn a_pump_is_found_at_once_beside_or_after_a_long_run_that_gains_tokens() {
    const FUEL: u64 = 5000;
    let burn = || (vec![(0, 1)], vec![(1, 2)]);
    let (beside, after) = ((vec![], vec![(2, 1 << 60)]), (vec![(1, 2 * FUEL)], vec![(1, 2 * FUEL), (2, 1)]));
    for pump in [beside, after] {
        let supervisor = Supervisor::default();
        let extent = explore(&net([FUEL, 0, 0], [burn(), pump]), None, &supervisor).extent;
        assert!(
            matches!(&extent, Extent::Unbounded { pump, places, .. } if *pump == [1] && *places == [2]),
            "{extent:?}"
        );
        assert!(supervisor.progress.states() < 10 * FUEL);
    }
}

#[test]
fn philosophers_have_three_to_the_n_markings() {
    for seats in 2..=10 {
        let (states, edges) = (3u64.pow(seats), 7 * u64::from(seats) * 3u64.pow(seats - 2));
        let (max_marking, steps_to_deadlock) = (2 * u128::from(seats), Some(seats as usize));
        let expected = Figures { states, edges, max_place: 1, max_marking, steps_to_deadlock };
        assert_eq!(figures(&nets::philosophers(seats as usize)), expected);
    }
}

#[test]
fn a_count_that_grows_a_little_at_a_time_never_wraps() {
    const FUEL: u64 = 70_000;
    let (states, steps_to_deadlock) = (FUEL + 1, Some(FUEL as usize));
    for start in [0, u64::from(u32::MAX) - FUEL, MOST_TOKENS - 2 * FUEL] {
        let most = u128::from(start + 2 * FUEL);
        let expected = Figures { states, edges: FUEL, max_place: most, max_marking: most, steps_to_deadlock };
        assert_eq!(figures(&net([FUEL, start], [(vec![(0, 1)], vec![(1, 2)])])), expected);
    }
}

#[test]
fn a_marking_may_hold_more_than_a_place_can() {
    assert_all_agree([net(
        [MOST_TOKENS, MOST_TOKENS, MOST_TOKENS, 0],
        [(vec![(0, MOST_TOKENS)], vec![(3, MOST_TOKENS)])],
    )]);
}

#[test]
fn a_place_that_would_overflow_is_a_limit() {
    for (start, weight) in [(MOST_TOKENS - 1, 1), (u64::MAX, 1), (0, u64::MAX), (1, MOST_TOKENS)] {
        let overflowing = net([2, start], [(vec![(0, 1)], vec![(1, weight)])]);
        let extent = explore(&overflowing, None, &Supervisor::default()).extent;
        assert!(matches!(extent, Extent::Unknown(_)), "{start} + {weight}: {extent:?}");
    }
}

#[test]
fn a_marking_may_be_as_long_as_the_manual_says() {
    // No transition can fire, but each keeps its place from being worked out from the others.
    let extent = |places: usize| {
        let wide = net(vec![1; places], (0..places).map(|place| (vec![(place, 2)], vec![])));
        explore(&wide, None, &Supervisor::default()).extent
    };
    assert!(matches!(extent(16_126), Extent::Bounded { states: 1, max_marking: 16_126, .. }));
    assert!(matches!(extent(16_127), Extent::Unknown(limit) if limit.ends_with("the limit is 2048")));
}

/// A net whose first transition takes and gives `weight` tokens, which is more than it ever finds.
fn with_idle_transition(weight: u64) -> PetriNet {
    net([3, 0], [(vec![(0, weight)], vec![(1, weight)]), (vec![(0, 1)], vec![(1, 1)])])
}

#[test]
fn a_heavy_transition_that_never_fires_changes_nothing() {
    assert_all_agree([4, 1 << 32, MOST_TOKENS].map(with_idle_transition));
}

#[test]
fn a_weight_past_the_limit_matters_only_if_it_fires() {
    assert_all_agree([MOST_TOKENS + 1, u64::MAX].map(with_idle_transition));
}
