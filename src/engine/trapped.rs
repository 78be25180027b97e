//! Finds the states from which no run ends: all edges are turned round, and followed from the endings.

use ahash::AHashSet;

use super::Phase;
use super::cycles::Census;
use super::flood::Arriving;
use super::numbered::Numbered;
use super::rounds::{Pass, Rounds};
use super::shelf::{Cursor, Ledger, Lifetime, Shape, Shelves, Writer, read_all};
use super::space::{NO_LABEL, Space, State, Successors};
use super::team::{Pool, for_each};
use super::weights::{Admit, Arrival, Weigh, Weights};

/// The trapped states of all hosts.
pub(super) struct Trapped<const N: usize> {
    pub states: AHashSet<State<N>>,
    /// The edges into them from other states.
    pub ways_in: u64,
}

/// Nothing, if a run can end after every state.
pub(super) fn find_trapped<S: Space<N>, const N: usize>(census: &Census<S>) -> Option<Trapped<N>> {
    let edges = turn_round(census);
    let (can_end, count) = follow_back::<S, N>(census, &edges);
    if count == census.states {
        return None;
    }
    census.supervisor.budget.insist_on((census.states - count) * 32 * N as u64);
    let mut states = AHashSet::new();
    let partitions = 0..census.ledger.partitions.len();
    let mut own = Vec::new();
    for partition in partitions.clone() {
        census.supervisor.poll();
        let mut cursor = Cursor::new(can_end.only_segment(partition));
        read_all(census.ledger.only_segment(partition), |record| {
            own.extend(record[..if cursor.seek(&record[..N]) { 0 } else { N }].iter().copied());
        });
    }
    census.peers.gather(own).iter().for_each(|words| states.extend(words.as_chunks::<N>().0));
    let mut ways_in = 0u64;
    for partition in partitions {
        census.supervisor.poll();
        read_all(edges.only_segment(partition), |edge| {
            ways_in += u64::from(states.contains(&edge[..N]) && !states.contains(&edge[N + 1..]));
        });
    }
    Some(Trapped { states, ways_in: census.peers.gather(ways_in).iter().sum() })
}

/// Weighs an edge by whether it stands for an ending, and then by its source.
struct Source {
    words: usize,
}

impl Weigh for Source {
    fn width(&self) -> usize {
        1 + self.words
    }

    fn add(&self, weights: &mut [u64], arrivals: &[Arrival], sources: Weights) {
        for &Arrival { to, from, label } in arrivals {
            let weight = &mut weights[to as usize * self.width()..][..self.width()];
            weight[0] = u64::from(label == NO_LABEL);
            weight[1..].iter_mut().zip(sources.get(from)).for_each(|(word, source)| *word = *source);
        }
    }

    fn join(&self, _: &mut [u64], _: &[u64]) {
        unreachable!("each edge is kept by itself");
    }
}

/// The edges into this host's states, in the order of their targets.
fn turn_round<S: Space<N>, const N: usize>(census: &Census<S>) -> Ledger {
    let mut shelves = Shelves::new(census.ledger.partitions.len());
    shelves.admitted.extend(census.ledger.sheets().cloned());
    shelves.turn_over();
    let pass = Pass::new(census.supervisor, Admit::Never, Phase::Counting);
    let rounds = Rounds::from_shelves(census.space, pass, Numbered::new(Admit::Never), shelves);
    let mut rounds = rounds.part_of(census.name, "turned round");
    rounds.advance(&Source { words: N });
    rounds.into_ledger(&Source { words: N })
}

/// This host's states after which a run can end, and the number of those of all hosts.
fn follow_back<S, const N: usize>(census: &Census<S>, edges: &Ledger) -> (Ledger, u64) {
    let supervisor = census.supervisor;
    let mut shelves = Shelves::new(edges.partitions.len());
    for_each((edges.partitions.len() > 1).then_some(&Pool), &mut shelves.arrived.partitions, |partition, segments| {
        supervisor.poll();
        let mut ends = Writer::new(supervisor, Shape { key: N, value: 1 }, Lifetime::Round);
        read_all(edges.only_segment(partition), |edge| {
            if edge[N] == 1 {
                ends.push(&edge[..=N]);
            }
        });
        segments.push(ends.finish());
    });
    let (space, pass) = (Backwards::<N> { edges }, Pass::new(supervisor, Admit::First, Phase::Counting));
    let mut rounds =
        Rounds::from_shelves(&space, pass, Numbered::new(Admit::First), shelves).part_of(census.name, "backwards");
    let mut count = 0;
    while rounds.advance(&Arriving).is_some() && rounds.front().states > 0 {
        count += rounds.front().states;
    }
    (rounds.into_ledger(&Arriving), count)
}

/// The graph of the edges that were turned round. Its layers come sorted, so the edges are read in order.
struct Backwards<'a, const N: usize> {
    edges: &'a Ledger,
}

impl<'a, const N: usize> Space<N> for Backwards<'a, N> {
    /// The last state that was expanded, with its partition and the place there.
    type Context = Option<(State<N>, usize, Cursor<'a>)>;

    fn context(&self) -> Self::Context {
        None
    }

    fn initial(&self) -> State<N> {
        unreachable!("the search starts from the endings")
    }

    fn labels(&self) -> usize {
        1
    }

    fn successors(&self, context: &mut Self::Context, state: &State<N>, out: &mut Successors<N>) {
        let partition = self.edges.partition_of(state);
        context.take_if(|(last, at, _)| *at != partition || *last >= *state);
        let (last, _, cursor) =
            context.get_or_insert_with(|| (*state, partition, Cursor::new(self.edges.only_segment(partition))));
        *last = *state;
        cursor.seek(state);
        while cursor.is_at(state) {
            out.edge(0, std::array::from_fn(|word| cursor.record()[N + 1 + word]));
            cursor.advance();
        }
    }
}
