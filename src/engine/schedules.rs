//! The rounds and their stores under shuttle, which chooses which member takes each job and when it is interrupted.

use std::ops::Range;

use num_bigint::BigUint;
use shuttle::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::cycles::InDegree;
use super::flood::Arriving;
use super::layered::Paths;
use super::numbered::Numbered;
use super::rounds::{Pass, Rounds};
use super::shard::Shard;
use super::team::{Team, Work};
use super::visited::Visited;
use super::weights::{Admit, Weigh};
use super::{Phase, Space, State, Successors, Supervisor};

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

fn rounds<'a, H: Shard<N>, const N: usize>(
    (cube, supervisor): (&'a Cube, &'a Supervisor),
    admit: Admit,
    shard: H,
    weigh: &dyn Weigh,
) -> Rounds<'a, Cube, H, N> {
    Rounds::new(cube, Pass { team: &Shuttled, ..Pass::new(supervisor, admit, Phase::Searching) }, shard, weigh, 1)
}

fn run_out<H: Shard<N>, const N: usize>(rounds: &mut Rounds<Cube, H, N>, weigh: &dyn Weigh) {
    let states: u64 = (0..=BITS).filter_map(|_| rounds.advance(weigh)).map(|round| round.states).sum();
    assert_eq!((states, rounds.front().states), (1 << BITS, 0));
}

#[test]
fn no_schedule_loses_or_doubles_a_path() {
    on_many_schedules(|| {
        let (cube, supervisor) = (Cube { is_layered: true }, Supervisor::default());
        let mut rounds = rounds((&cube, &supervisor), Admit::Always, Numbered::<2>::default(), &InDegree);
        for depth in 0..=BITS {
            let round = rounds.advance(&Paths::after(rounds.front(), BITS as usize)).unwrap();
            let paths: BigUint = round.endings.iter().map(|(_, weight)| Paths::number(weight)).sum();
            assert_eq!(paths, (BITS - depth + 1..=BITS).product());
        }
    });
}

#[test]
fn no_schedule_loses_or_doubles_an_edge_of_a_census() {
    on_many_schedules(|| {
        let (cube, supervisor, admit) = (Cube { is_layered: false }, Supervisor::default(), Admit::FirstAndWeighAll);
        let mut rounds = rounds((&cube, &supervisor), admit, Numbered::<1>::new(admit), &InDegree);
        run_out(&mut rounds, &InDegree);
        let ledger = rounds.into_ledger(&InDegree);
        assert!((1..1u64 << BITS).all(|state| ledger.get(&[state]) == Some(state.count_ones().into())));
    });
}

#[test]
fn no_schedule_changes_the_depth_of_a_state() {
    fn flood<const N: usize>() {
        let (cube, supervisor) = (Cube { is_layered: false }, Supervisor::default());
        let mut rounds = rounds((&cube, &supervisor), Admit::First, Visited::<N>::new(31 << 59), &Arriving);
        run_out(&mut rounds, &Arriving);
        for state in (0..1u64 << BITS).map(|bits| [bits; N]) {
            let lies_at = |depth| rounds.home(&state).0.may_lie_at(&state, depth);
            let depth = state[0].count_ones() as usize;
            assert!(lies_at(depth) && !lies_at(depth + 1));
        }
    }
    on_many_schedules(flood::<1>);
    on_many_schedules(flood::<3>);
}
