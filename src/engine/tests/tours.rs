//! Tours and charts of random graphs, against plain closures of their edges.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::on_threads;
use crate::engine::*;

const MARKS: u64 = 0b11;
const MOVERS: usize = 3;

struct Arrow {
    to: usize,
    marks: u64,
    mover: usize,
}

/// Edges are labelled by their position. A run ends at each state that `ends`, in the class of its number.
struct Drawn {
    arrows: Vec<Vec<Arrow>>,
    ends: Vec<bool>,
}

impl Drawn {
    /// Most edges lead a little forwards, so that there are many components.
    fn random(random: &mut Rng, states: usize, ends_in_256: u8) -> Self {
        let ends = Vec::from_iter((0..states).map(|_| random.u8(..) < ends_in_256));
        let mut arrow = |from: usize| Arrow {
            to: (from + random.usize(..8)).saturating_sub(if random.u8(..4) == 0 { 6 } else { 0 }) % states,
            marks: !MARKS | random.u64(..) & random.u64(..),
            mover: random.usize(..MOVERS),
        };
        Self { arrows: (0..states).map(|from| (0..1 + from * 7 % 3).map(|_| arrow(from)).collect()).collect(), ends }
    }

    /// The states that some edges lead to, with the fewest that it takes.
    fn after(&self, from: usize) -> Vec<Option<usize>> {
        let (mut distances, mut layer) = (vec![None; self.ends.len()], vec![from]);
        for distance in 1..=self.ends.len() {
            let targets = layer.iter().flat_map(|&it| &self.arrows[it]).map(|arrow| arrow.to);
            layer = Vec::from_iter(BTreeSet::from_iter(targets.filter(|&to| distances[to].is_none())));
            layer.iter().for_each(|&to| distances[to] = Some(distance));
        }
        distances
    }

    fn accept<'a>(&self, edges: impl Iterator<Item = (usize, &'a Arrow)> + Clone) -> bool {
        let serves = |mover| {
            edges.clone().any(|(from, it)| it.mover == mover || self.arrows[from].iter().all(|it| it.mover != mover))
        };
        edges.clone().fold(0, |all, (_, it)| all | it.marks) == u64::MAX && (0..MOVERS).all(serves)
    }

    fn along(&self, from: usize, labels: &[Label]) -> (usize, Vec<(usize, &Arrow)>) {
        labels.iter().fold((from, Vec::new()), |(at, edges), &label| {
            let arrow = &self.arrows[at][label as usize];
            (arrow.to, [edges, vec![(at, arrow)]].concat())
        })
    }
}

impl Space<1> for Drawn {
    /// The last state.
    type Context = usize;

    fn context(&self) -> usize {
        0
    }

    fn initial(&self) -> State<1> {
        [0]
    }

    fn labels(&self) -> usize {
        1 << 16
    }

    fn successors(&self, last: &mut usize, &[state]: &State<1>, out: &mut Successors<1>) {
        *last = state as usize;
        (0..).zip(&self.arrows[*last]).for_each(|(label, arrow)| out.edge(label, [arrow.to as u64]));
        if self.ends[*last] {
            out.ending(state as Class, None);
        }
    }
}

impl Marked<1> for Drawn {
    fn mark_words(&self) -> usize {
        1
    }

    fn marks<'c>(&'c self, &last: &'c usize, edge: usize) -> &'c [u64] {
        std::slice::from_ref(&self.arrows[last][edge].marks)
    }

    fn passed_over(&self, &last: &usize, edge: usize, movers: &mut Vec<usize>) {
        let arrows = &self.arrows[last];
        movers.extend(
            (0..MOVERS).filter(|&mover| mover != arrows[edge].mover && arrows.iter().any(|it| it.mover == mover)),
        );
    }
}

fn whole<'a>(graph: &'a Drawn, supervisor: &'a Supervisor) -> (Tour<'a, Drawn, 1>, BTreeSet<Class>) {
    let (mut tour, mut classes) = (Tour::new(graph, true, supervisor), BTreeSet::new());
    while tour.waiting() > 0 {
        classes.extend(tour.advance());
    }
    (tour, classes)
}

/// In memory on one thread and on several, and from disk. All must give the same.
fn in_each_way<T: PartialEq + std::fmt::Debug + Send>(work: impl Fn(&Supervisor) -> T + Sync) -> T {
    let first = on_threads(1, || work(&Supervisor::default()));
    assert_eq!(on_threads(3, || work(&Supervisor::default())), first);
    assert_eq!(on_threads(2, || work(&Supervisor::within(Budget::cramped(), None))), first);
    first
}

/// Each state on an accepting cycle, with one.
fn cycles(graph: &Drawn, states: impl Iterator<Item = usize> + Clone + Sync) -> Vec<(usize, Vec<Label>)> {
    in_each_way(|supervisor| {
        whole(graph, supervisor).0.look(graph, &|_| true, true, |chart| {
            let Some(accepting) = chart.accepting() else { return Vec::new() };
            let states = states.clone().filter(|&it| accepting.has(&[it as u64]));
            states.map(|it| (it, accepting.cycle(&[it as u64]))).collect()
        })
    })
}

#[test]
fn accepting_cycles_agree_with_a_closure() {
    let mut accepted = 0;
    for seed in 0..120 {
        let size = 1 + seed as usize % 30;
        let graph = Drawn::random(&mut Rng::with_seed(seed), size, 0);
        let after = Vec::from_iter((0..size).map(|from| graph.after(from)));
        let is_accepting = |&state: &usize| {
            let is_inside = |it: usize| after[state][it].is_some() && after[it][state].is_some();
            let edges = (0..size).flat_map(|from| graph.arrows[from].iter().map(move |arrow| (from, arrow)));
            (state == 0 || after[0][state].is_some())
                && graph.accept(edges.filter(|(from, arrow)| is_inside(*from) && is_inside(arrow.to)))
        };
        let found = cycles(&graph, 0..size);
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| it.0)),
            Vec::from_iter((0..size).filter(is_accepting)),
            "{seed}"
        );
        accepted += usize::from(!found.is_empty());
        for (start, cycle) in found {
            let (end, edges) = graph.along(start, &cycle);
            assert!(end == start && graph.accept(edges.into_iter()), "seed {seed}");
        }
    }
    assert!((20..110).contains(&accepted), "{accepted}");
}

#[test]
fn endings_and_traps_agree_with_a_closure() {
    let mut trapping = 0;
    for seed in 0..120 {
        let size = 1 + seed as usize % 40;
        let mut graph = Drawn::random(&mut Rng::with_seed(seed), size, 30);
        // Then only an ending has any mark.
        graph.arrows.iter_mut().flatten().for_each(|arrow| arrow.marks = 0);
        let distance = |from: usize, to: usize| if from == to { Some(0) } else { graph.after(from)[to] };
        let reached = Vec::from_iter((0..size).filter(|&it| distance(0, it).is_some()));
        let (runs, traps) = in_each_way(|supervisor| {
            let (tour, classes) = whole(&graph, supervisor);
            assert_eq!(tour.states, reached.len() as u64);
            let runs = tour.tracer().shortest_runs(&graph, &Vec::from_iter(classes));
            let chart = tour.into_traps(&graph, std::slice::from_ref(&graph)).map(|chart| {
                let (prospects, states) = (chart.prospects(), reached.iter().copied());
                let traps = states.filter(|&it| prospects.of(&[it as u64]) == Some(&[0]));
                Vec::from_iter(traps.map(|it| (it, chart.nearest_cycle(&[it as u64]))))
            });
            (runs, chart.unwrap_or_default())
        });
        let ends = Vec::from_iter(reached.iter().copied().filter(|&it| graph.ends[it]));
        let lengths = runs.iter().map(|(&class, run)| (class as usize, graph.along(0, run).0, Some(run.len())));
        assert_eq!(Vec::from_iter(lengths), Vec::from_iter(ends.iter().map(|&it| (it, it, distance(0, it)))));
        let expected = reached.iter().copied().filter(|&it| ends.iter().all(|&end| distance(it, end).is_none()));
        assert_eq!(Vec::from_iter(traps.iter().map(|it| it.0)), Vec::from_iter(expected), "seed {seed}");
        trapping += usize::from(!traps.is_empty());
        for (from, [way, cycle]) in traps {
            let start = graph.along(from, &way).0;
            let nearest =
                (0..size).filter(|&it| graph.after(it)[it].is_some()).filter_map(|it| distance(from, it)).min();
            assert_eq!((Some(way.len()), Some(cycle.len())), (nearest, graph.after(start)[start]), "seed {seed}");
            assert_eq!(graph.along(start, &cycle).0, start);
        }
    }
    assert!((20..100).contains(&trapping), "{trapping}");
}

#[test]
fn marks_are_reached_one_by_one() {
    let mut trapping = 0;
    for seed in 0..120 {
        let size = 1 + seed as usize % 24;
        let graph = Drawn::random(&mut Rng::with_seed(seed), size, 4);
        let reached = |from: usize| {
            let after = graph.after(from);
            (0..size).filter(move |&it| it == from || after[it].is_some())
        };
        let own =
            |it: usize| graph.arrows[it].iter().fold(if graph.ends[it] { MARKS } else { 0 }, |all, it| all | it.marks);
        let expected = Vec::from_iter(reached(0).map(|from| reached(from).fold(!MARKS, |all, it| all | own(it))));
        let found = in_each_way(|supervisor| {
            let chart = whole(&graph, supervisor).0.into_traps(&graph, std::slice::from_ref(&graph));
            let prospects = chart.as_ref().map(Chart::prospects);
            let of = |it: usize| Some(prospects.as_ref()?.of(&[it as u64])?[0]);
            Vec::from_iter(reached(0).map(|it| of(it).unwrap_or(u64::MAX)))
        });
        assert_eq!(found, expected, "seed {seed}");
        // Where there is no trap, the walks show that by themselves.
        let has_traps = expected.iter().any(|&marks| marks != u64::MAX);
        assert_eq!(whole(&graph, &Supervisor::default()).0.into_traps(&graph, &[]).is_some(), has_traps, "seed {seed}");
        trapping += usize::from(has_traps);
    }
    assert!((10..110).contains(&trapping), "{trapping}");
}

/// Tips and leads rest on the order in which a layer is gathered, which only wide layers put to the test.
#[test]
fn one_trap_is_found_among_wide_layers() {
    const STATES: usize = 20_000;
    for (seed, has_trap) in (0..6).zip([false, true].into_iter().cycle()) {
        let mut random = Rng::with_seed(seed);
        let trap = random.usize(STATES / 2..STATES - 1);
        let arrows = |from: usize| {
            let mut targets = vec![random.usize(from..STATES), 3 * from + 1, 3 * from + 2, 3 * from + 3];
            targets[0] = if has_trap && from == trap { trap } else { targets[0] + 1 };
            targets.into_iter().filter(|&to| to <= STATES).map(|to| Arrow { to, marks: 0, mover: 0 }).collect()
        };
        let arrows = (0..STATES).map(arrows).chain([Vec::new()]).collect();
        let (graph, supervisor) =
            (Drawn { arrows, ends: (0..=STATES).map(|it| it == STATES).collect() }, Supervisor::default());
        assert_eq!(
            on_threads(3, || whole(&graph, &supervisor).0.into_traps(&graph, &[]).is_some()),
            has_trap,
            "seed {seed}"
        );
    }
}

/// Wide enough to be trimmed on all threads, and with a ring too long for a call stack.
#[test]
fn a_large_graph_is_trimmed_and_divided() {
    const WIDE: usize = 3000;
    const RING: usize = 30_000;
    let arrows = |from: usize| {
        let targets = match from {
            0 => 1..WIDE + 1,
            _ if from <= WIDE => from + WIDE..from + WIDE + 1,
            _ if from <= 2 * WIDE || from == 2 * WIDE + RING => 2 * WIDE + 1..2 * WIDE + 2,
            _ => from + 1..from + 2,
        };
        targets.map(|to| Arrow { to, marks: !MARKS | to as u64 & MARKS, mover: 0 }).collect()
    };
    let graph = Drawn { arrows: (0..=2 * WIDE + RING).map(arrows).collect(), ends: vec![false; 2 * WIDE + RING + 1] };
    let supervisor = Supervisor::default();
    let found = on_threads(3, || {
        whole(&graph, &supervisor).0.look(&graph, &|_| true, true, |chart| {
            let accepting = chart.accepting().unwrap();
            let states = (0..graph.ends.len()).filter(|&it| accepting.has(&[it as u64]));
            (states.count(), accepting.cycle(&[2 * WIDE as u64 + 5]).len())
        })
    });
    assert_eq!(found, (RING, RING));
}
