//! Two signs that a space has more than some number of states, which cost far less than searching that many.

use rayon::prelude::*;

use super::paths::Follower;
use super::space::{Label, Space, State};

/// The states that one look for a grid may expand, besides some for each label.
const EFFORT: usize = 5_000;
const EFFORT_PER_LABEL: usize = 20;
/// Longer chains would cost more than they add.
const LONGEST_CHAIN: usize = 1024;

/// How far each activity gets in a turn. Many small ones need short turns, and a few long ones need long turns.
const STRIDES: [usize; 3] = [1, 8, 128];

/// The random runs that are followed side by side, in so many teams.
const RUNNERS: usize = 4096;
const TEAMS: u64 = 16;
/// Meetings that are added at each depth, for those that chance has left out.
const UNSEEN_MEETINGS: usize = 4;

/// Whether it finds a grid of more than `states` states. If chains of steps from one state can be taken side by
/// side, each combination of their beginnings is a state.
pub fn has_grid_of<S: Space<N>, const N: usize>(space: &S, states: u64) -> bool {
    STRIDES.into_iter().any(|stride| finds_grid(space, states, stride))
}

/// Whether random runs through a layered space meet so seldom that it has more than twice `states` states.
/// It follows them for at most `most_steps` steps in all, on the current rayon pool.
///
/// Two runs meet in a layer of n states with a chance of at least 1/n, however they favour some.
pub fn scatters_over<S: Space<N>, const N: usize>(space: &S, states: u64, most_steps: u64) -> bool {
    let team =
        |seed| (Follower::new(space), fastrand::Rng::with_seed(seed), vec![space.initial(); RUNNERS / TEAMS as usize]);
    let (mut teams, mut at_least) = (Vec::from_iter((0..TEAMS).map(team)), 0);
    for _ in (0..most_steps / RUNNERS as u64).take_while(|_| space.is_layered()) {
        teams.par_iter_mut().for_each(|(follower, random, runners)| {
            runners.retain_mut(|at| random.choice(&follower.expand(*at).edges).map(|edge| *at = edge.to).is_some());
        });
        let mut places = ahash::AHashMap::<State<N>, usize>::new();
        teams.iter().flat_map(|(_, _, runners)| runners).for_each(|&at| *places.entry(at).or_default() += 1);
        let pairs = |runners: usize| runners * runners.saturating_sub(1) / 2;
        let meetings: usize = places.values().copied().map(pairs).sum();
        at_least += (pairs(places.values().sum()) / (meetings + UNSEEN_MEETINGS)) as u64;
        if places.is_empty() || at_least / 2 > states {
            break;
        }
    }
    at_least / 2 > states
}

/// Looks along one run, in each turn of which every activity takes up to `stride` steps.
fn finds_grid<S: Space<N>, const N: usize>(space: &S, states: u64, stride: usize) -> bool {
    let (mut follower, mut at) = (Follower::new(space), space.initial());
    let (effort, mut turn, mut next_look) = (EFFORT + EFFORT_PER_LABEL * space.labels(), 0, 0);
    while follower.effort < effort {
        let labels = sorted_labels(&mut follower, at);
        if labels.is_empty() {
            break;
        }
        if labels.len() > 1 && turn >= next_look {
            next_look = turn + turn / 8 + 1;
            if grid_at(&mut follower, at, &labels, states) > states {
                return true;
            }
        }
        at = Chains::new(&mut follower, at, &labels, stride, u64::MAX).far_corner;
        turn += 1;
    }
    false
}

/// Chains of steps, each of which can be taken from one corner by itself, and after all those before it.
struct Chains<const N: usize> {
    labels: Vec<Vec<Label>>,
    far_corner: State<N>,
    /// The combinations of their beginnings.
    combinations: u64,
}

impl<const N: usize> Chains<N> {
    /// One for each of `firsts`, of at most `longest` steps, until they have `enough` combinations.
    fn new<S: Space<N>>(
        follower: &mut Follower<S, N>,
        corner: State<N>,
        firsts: &[Label],
        longest: usize,
        enough: u64,
    ) -> Self {
        // A label is used once, so that no two combinations have the same steps.
        let mut used: ahash::AHashSet<Label> = firsts.iter().copied().collect();
        let mut chains = Self { labels: Vec::new(), far_corner: corner, combinations: 1 };
        for &first in firsts {
            let (mut chain, mut alone, mut next) = (Vec::new(), corner, Some(first));
            while let Some(label) = next.filter(|_| chain.len() < longest && chains.combinations <= enough)
                && let (Some(after), Some(further)) =
                    (follower.step(alone, label), follower.step(chains.far_corner, label))
            {
                (alone, chains.far_corner) = (after, further);
                chain.push(label);
                next = sorted_labels(follower, alone).into_iter().find(|&label| used.insert(label));
            }
            chains.combinations = chains.combinations.saturating_mul(chain.len() as u64 + 1);
            chains.labels.push(chain);
        }
        chains
    }
}

/// The size of a grid with a corner at `corner`, where `firsts` can come. It adds no chains once it has `enough`.
fn grid_at<S: Space<N>, const N: usize>(
    follower: &mut Follower<S, N>,
    corner: State<N>,
    firsts: &[Label],
    enough: u64,
) -> u64 {
    let Chains { labels: chains, far_corner, combinations: size } =
        Chains::new(follower, corner, firsts, LONGEST_CHAIN, enough);
    // One after another they reach the far corner. They must do so in reverse, and all at once, as well.
    let reversed = chains.iter().rev().flatten().copied();
    let in_turns = (0..LONGEST_CHAIN).flat_map(|step| chains.iter().filter_map(move |chain| chain.get(step).copied()));
    let is_grid = size > enough
        && follower.follow(corner, reversed) == Some(far_corner)
        && follower.follow(corner, in_turns) == Some(far_corner);
    if is_grid { size } else { 0 }
}

fn sorted_labels<S: Space<N>, const N: usize>(follower: &mut Follower<S, N>, state: State<N>) -> Vec<Label> {
    let mut labels = Vec::from_iter(follower.expand(state).edges.iter().map(|edge| edge.label));
    labels.sort_unstable();
    labels
}
