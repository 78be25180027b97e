//! The engine on graphs whose answers have a closed form, or come from listing every path.

mod tours;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use num_bigint::BigUint;

use super::*;

/// Walks from one corner of a grid to the opposite one. Each axis has eight bits of the state.
struct Grid {
    axes: u32,
    side: u64,
    layered: bool,
}

impl Space<1> for Grid {
    type Context = ();

    fn context(&self) {}

    fn initial(&self) -> State<1> {
        [1 << 63]
    }

    fn labels(&self) -> usize {
        self.axes as usize
    }

    fn successors(&self, (): &mut (), &[state]: &State<1>, out: &mut Successors<1>) {
        let open = (0..self.axes).filter(|axis| state >> (8 * axis) & 255 < self.side);
        if open.map(|axis| out.edge(axis, [state + (1 << (8 * axis))])).count() == 0 {
            out.ending(0, None);
        }
    }

    fn is_layered(&self) -> bool {
        self.layered
    }
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn paths_through_a_grid_are_a_multinomial() {
    let factorial = |n: u64| (1..=n).product::<BigUint>();
    for (axes, side) in [(6, 7), (2, 255)] {
        for (threads, layered) in [(1, true), (4, true), (4, false)] {
            let grid = Grid { axes, side, layered };
            let (reached, runs) = on_threads(threads, || {
                let found = survey(&grid, &Supervisor::default());
                let runs = found.shortest_runs(&grid, &[0], &Supervisor::default());
                (found.reached, runs)
            });
            assert_eq!(reached.states, (side + 1).pow(axes));
            assert_eq!(reached.runs[&0], Count::Finite(factorial(u64::from(axes) * side) / factorial(side).pow(axes)));
            assert_eq!(runs[&0], Vec::from_iter((0..axes).flat_map(|axis| vec![axis; side as usize])));
        }
    }
}

/// A path of this length, from each of whose states a second edge leads to its end.
struct Comb(u64);

impl Space<1> for Comb {
    type Context = ();

    fn context(&self) {}

    fn initial(&self) -> State<1> {
        [1]
    }

    fn labels(&self) -> usize {
        2
    }

    fn successors(&self, (): &mut (), &[state]: &State<1>, out: &mut Successors<1>) {
        if state > self.0 {
            return out.ending(0, None);
        }
        out.edge(0, [state + 1]);
        out.edge(1, [self.0 + 1]);
    }
}

#[test]
fn a_walk_needs_no_call_stack_for_long_runs() {
    let (comb, supervisor) = (Comb(100_000), Supervisor::default());
    let walked = on_threads(3, || walk(&survey(&comb, &supervisor).list(&comb, &supervisor), &supervisor));
    assert_eq!((&walked.runs[&0], walked.tokens), (&BigUint::from(100_001u32), 200_000));
    assert_eq!(supervisor.progress.tokens(), 200_000);
}

/// A path with an ending at its last state, which may lead back to the first. It is spent after one visit to each.
struct Costly {
    is_ring: bool,
    visits: AtomicU64,
}

const COSTLY_STATES: u64 = 10;

impl Space<1> for Costly {
    type Context = ();

    fn context(&self) {}

    fn initial(&self) -> State<1> {
        [1]
    }

    fn labels(&self) -> usize {
        1
    }

    fn successors(&self, (): &mut (), &[state]: &State<1>, out: &mut Successors<1>) {
        self.visits.fetch_add(1, Relaxed);
        if state == COSTLY_STATES {
            out.ending(0, None);
        }
        if state < COSTLY_STATES || self.is_ring {
            out.edge(0, [state % COSTLY_STATES + 1]);
        }
    }

    fn is_spent(&self) -> bool {
        self.visits.load(Relaxed) > COSTLY_STATES
    }
}

#[test]
fn passes_after_a_complete_search_are_never_spent() {
    for (is_ring, count) in [(false, Count::from(1)), (true, Count::Infinite)] {
        let (space, supervisor) = (Costly { is_ring, visits: 0.into() }, Supervisor::default());
        let found = survey(&space, &supervisor);
        assert_eq!((&found.reached.runs, found.reached.has_cycle), (&[(0, count)].into(), is_ring));
        assert_eq!(found.shortest_runs(&space, &[0], &supervisor)[&0].len() as u64, COSTLY_STATES - 1);
    }
}

/// Each state's targets, labelled by their position, and whether a run ends there.
struct Listed(Vec<(Vec<usize>, bool)>);

impl Space<1> for Listed {
    type Context = ();

    fn context(&self) {}

    fn initial(&self) -> State<1> {
        [1 << 63]
    }

    fn labels(&self) -> usize {
        2
    }

    fn successors(&self, (): &mut (), &[state]: &State<1>, out: &mut Successors<1>) {
        let (targets, ends) = &self.0[state as u8 as usize];
        (0..).zip(targets).for_each(|(label, &target)| out.edge(label, [target as u64 | 1 << 63]));
        if *ends {
            out.ending(0, None);
        }
    }
}

impl Listed {
    fn can_end(&self, state: usize, steps: usize) -> bool {
        self.0[state].1 || steps > 0 && self.0[state].0.iter().any(|&target| self.can_end(target, steps - 1))
    }

    /// The runs of `class` with at most `steps` labels, shortest first.
    fn runs(&self, class: Class, steps: usize) -> Vec<Vec<Label>> {
        let (mut paths, mut runs) = (vec![(0, Vec::new())], Vec::new());
        for _ in 0..=steps {
            let (live, trapped): (Vec<_>, Vec<_>) =
                paths.into_iter().partition(|path| self.can_end(path.0, self.0.len()));
            let ended =
                if class == TRAPPED { trapped } else { live.iter().filter(|path| self.0[path.0].1).cloned().collect() };
            runs.extend(ended.into_iter().map(|(_, run)| run));
            let longer = |(state, run): &(usize, Vec<Label>)| {
                Vec::from_iter((0..).zip(&self.0[*state].0).map(|(label, &to)| (to, [&run[..], &[label]].concat())))
            };
            paths = live.iter().flat_map(longer).collect();
        }
        runs
    }
}

#[test]
fn random_graphs_agree_with_a_list_of_their_paths() {
    const STATES: usize = 5;
    for seed in 0..600 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut state = |_| {
            let targets = Vec::from_iter((0..random.usize(0..3)).map(|_| random.usize(0..STATES)));
            let ends = targets.is_empty() || random.u8(0..4) == 0;
            (targets, ends)
        };
        let graph = Listed((0..STATES).map(&mut state).collect());
        let found = survey(&graph, &Supervisor::default());
        for class in [0, TRAPPED] {
            // A run with more labels than there are states has a cycle, and then one such is at most twice as long.
            let listed = graph.runs(class, 2 * STATES + 1);
            let endless = listed.iter().any(|run| run.len() > STATES);
            let count = if endless { Count::Infinite } else { Count::from(listed.len() as u64) };
            assert_eq!(found.reached.runs.get(&class).cloned().unwrap_or_default(), count, "seed {seed}");
            let selection = [Selection::new(found.list(&graph, &Supervisor::default()), |it| it == class)];
            assert_eq!(selection[0].count(), count, "seed {seed}");
            let mut expected = listed.clone();
            if !endless {
                expected.sort();
                let ranked = (0..listed.len()).map(|rank| selection[0].run_of_rank(rank.into()).1);
                assert_eq!(Vec::from_iter(ranked), expected, "seed {seed}");
            }
            let in_order = runs_in_order(&selection).map(|run| run.labels);
            assert_eq!(Vec::from_iter(in_order.take_while(|run| run.len() <= 2 * STATES + 1)), expected, "seed {seed}");
            if let Some(first) = listed.first() {
                assert_eq!(
                    &found.shortest_runs(&graph, &[class], &Supervisor::default())[&class],
                    first,
                    "seed {seed}"
                );
            }
        }
        if found.reached.runs.values().all(|count| *count != Count::Infinite) {
            let walked = walk(&found.list(&graph, &Supervisor::default()), &Supervisor::default()).runs;
            let walked = walked.into_iter().map(|(class, runs)| (class, Count::Finite(runs)));
            assert_eq!(found.reached.runs, walked.collect(), "seed {seed}");
        }
        assert_eq!(probe(&graph, 0, STATES + 1) == Probe::Found, graph.can_end(0, STATES), "seed {seed}");
    }
}
