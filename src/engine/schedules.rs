//! The rounds and their stores under shuttle, which chooses which member takes each job and when it is interrupted.

use std::ops::Range;

use num_bigint::BigUint;
use shuttle::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::flood::Arriving;
use super::layered::Paths;
use super::numbered::Numbered;
use super::rounds::Rounds;
use super::shard::Shard;
use super::stored::{InDegree, Stored};
use super::team::{Team, Work};
use super::visited::Visited;
use super::{Progress, Space, State, Successors};

const SCHEDULES: usize = 40;
/// Enough for the middle layers to be merged by several members.
const BITS: u32 = 12;

struct Shuttled;

impl Team for Shuttled {
    fn size(&self) -> usize {
        3
    }

    fn share(&self, jobs: Range<usize>, work: Work) {
        let next = &AtomicUsize::new(jobs.start);
        shuttle::thread::scope(|scope| {
            for member in 0..self.size() {
                let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|job| jobs.contains(job));
                scope.spawn(move || taken.for_each(|job| work(member, job)));
            }
        });
    }
}

/// The subsets of some bits, each of which is set in turn. The other words of a state repeat the first.
struct Cube {
    is_layered: bool,
}

impl<const N: usize> Space<N> for Cube {
    type Context = ();

    fn context(&self) {}

    fn initial(&self) -> State<N> {
        [0; N]
    }

    fn labels(&self) -> usize {
        BITS as usize
    }

    /// Another member may run in the middle of a chunk.
    fn successors(&self, (): &mut (), state: &State<N>, out: &mut Successors<N>) {
        if state[0].is_multiple_of(16) {
            shuttle::thread::yield_now();
        }
        (0..BITS).filter(|bit| state[0] >> bit & 1 == 0).for_each(|bit| out.edge(bit, [state[0] | 1 << bit; N]));
        out.ending(0, None);
    }

    fn is_layered(&self) -> bool {
        self.is_layered
    }
}

fn on_many_schedules(test: fn()) {
    let mut config = shuttle::Config::new();
    config.stack_size = 1 << 20;
    shuttle::Runner::new(shuttle::scheduler::RandomScheduler::new_from_seed(1, SCHEDULES), config).run(test);
}

fn run_out<H: Shard<N>, const N: usize>(rounds: &mut Rounds<Cube, H, N>, weigh: &impl super::weights::Weigh) {
    let states: usize = (0..=BITS).filter_map(|_| rounds.advance(weigh)).map(|round| round.states).sum();
    assert_eq!((states, rounds.layer.states.len()), (1 << BITS, 0));
}

#[test]
fn no_schedule_loses_or_doubles_a_path() {
    on_many_schedules(|| {
        let (cube, progress) = (Cube { is_layered: true }, Progress::default());
        let mut rounds = Rounds::<_, _, 2>::on(&Shuttled, &cube, Numbered::default, &InDegree, 1, &progress);
        for depth in 0..=BITS {
            let round = rounds.advance(&Paths::after(&rounds.layer, BITS as usize)).unwrap();
            let paths: BigUint = round.endings.iter().map(|(_, weight)| Paths::number(weight)).sum();
            assert_eq!(paths, (BITS - depth + 1..=BITS).product());
        }
    });
}

#[test]
fn no_schedule_loses_or_doubles_an_edge_of_a_stored_graph() {
    on_many_schedules(|| {
        let (cube, progress) = (Cube { is_layered: false }, Progress::default());
        let mut rounds = Rounds::<_, _, 1>::on(&Shuttled, &cube, Numbered::default, &InDegree, 1, &progress);
        run_out(&mut rounds, &InDegree);
        let stored = Stored::new(rounds.into_shards());
        let degrees = Vec::from_iter(stored.in_degrees());
        assert!((1..1u64 << BITS).all(|state| degrees[stored.number(&[state])] == u64::from(state.count_ones())));
    });
}

#[test]
fn no_schedule_changes_the_depth_of_a_state() {
    fn flood<const N: usize>() {
        let (cube, progress) = (Cube { is_layered: false }, Progress::default());
        let mut rounds = Rounds::<_, _, N>::on(&Shuttled, &cube, || Visited::new(31 << 59), &Arriving, 0, &progress);
        run_out(&mut rounds, &Arriving);
        for state in (0..1u64 << BITS).map(|bits| [bits; N]) {
            let lies_at = |depth| rounds.owner(&state).may_lie_at(&state, depth);
            let depth = state[0].count_ones() as usize;
            assert!(lies_at(depth) && !lies_at(depth + 1));
        }
    }
    on_many_schedules(flood::<1>);
    on_many_schedules(flood::<3>);
}
