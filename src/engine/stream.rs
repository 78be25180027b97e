//! Walks every run of a listing, on threads that steal branches from each other.
//!
//! A busy thread touches only its own deque, in which it keeps its earliest branch on offer. That is the one with the
//! most runs below it, so thefts are rare.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use crossbeam_deque::{Stealer, Worker};
use crossbeam_utils::{Backoff, CachePadded};
use num_bigint::BigUint;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::checkpoint::Chronicle;
use super::peers::{Pulse, take};
use super::shelf::Shelves;
use super::walker::{Branch, Course, Walker};
use super::{Class, Listing, Phase, Position, Progress, Supervisor};

/// The tokens that a thread feeds before it looks whether its offer was taken, and makes another.
const TOKENS_PER_HAND_OFF: u64 = 1 << 14;

/// Progress is shared by all threads, so they add to it seldom.
const TOKENS_PER_REPORT: u64 = 1 << 22;

/// A thread that finds nothing to steal sleeps, so that spare threads leave the cores to those that have work.
const NAP: Duration = Duration::from_micros(500);

/// Hosts share out the branches that are left after each stint. The first ones are short, as the shares are uneven.
const FIRST_STINT: Duration = Duration::from_millis(1);
const LONGEST_STINT: Duration = Duration::from_millis(200);

/// What a walk met. None of it depends on the number of threads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Walked {
    /// The number of runs of each class that has any.
    pub runs: BTreeMap<Class, BigUint>,
    /// The tokens fed. A prefix that several runs share is fed once.
    pub tokens: u128,
}

/// A walk, between two stints.
#[derive(Default, Serialize, Deserialize)]
struct Stand {
    /// All that is left to walk lies below these.
    branches: Vec<Branch>,
    /// For each list of endings, how often a token led to it.
    arrivals: Vec<u128>,
    tokens: u128,
}

impl Stand {
    fn absorb(&mut self, other: Self) {
        self.branches.extend(other.branches);
        self.arrivals.resize(self.arrivals.len().max(other.arrivals.len()), 0);
        self.arrivals.iter_mut().zip(other.arrivals).for_each(|(sum, arrivals)| *sum += arrivals);
        self.tokens += other.tokens;
    }

    fn of(Walker { branches, arrivals, tokens, .. }: Walker) -> Self {
        Self { branches, arrivals: arrivals.into_iter().map(u128::from).collect(), tokens: tokens.into() }
    }
}

/// Visits each run, on the threads of the current rayon pool. If there are infinitely many, only a halt ends it.
pub fn walk(listing: &Listing, supervisor: &Supervisor) -> Walked {
    let course = Course::new(listing);
    let mut first = Walker::new(&course);
    first.arrivals[course.start.ending as usize] += 1;
    first.branches.extend(Some(course.start.onward).filter(|branch| !branch.is_spent()));
    // Most walks are over before other threads could wake.
    first.advance(supervisor.budget.trifle(TOKENS_PER_HAND_OFF as usize) as u64);
    supervisor.progress.add_tokens(first.tokens);
    let mut stand = Stand::of(first);
    if !stand.branches.is_empty() {
        stand = walk_in_stints(&course, stand, supervisor);
    }

    let mut runs = BTreeMap::<Class, BigUint>::new();
    for (classes, &arrivals) in listing.endings.iter().zip(&stand.arrivals).filter(|(_, arrivals)| **arrivals > 0) {
        classes.iter().for_each(|&class| *runs.entry(class).or_default() += arrivals);
    }
    Walked { runs, tokens: stand.tokens }
}

/// After each stint all hosts have the same stand, which is also all that a checkpoint needs.
fn walk_in_stints(course: &Course, mut stand: Stand, supervisor: &Supervisor) -> Stand {
    supervisor.progress.move_to(Position { phase: Phase::Walking, ..Position::default() });
    let followed = supervisor.is_followed().then(|| Chronicle::of_new_search(supervisor, course.fingerprint()));
    let (chronicle, snapshot) = followed.unzip();
    snapshot.flatten().into_iter().for_each(|snapshot| stand = take(&mut &snapshot.place[..]));
    let record = |stand: &Stand| chronicle.iter().for_each(|chronicle| chronicle.record(Shelves::default(), stand));
    let (peers, mut stint) = (supervisor.peers(), FIRST_STINT);
    while !stand.branches.is_empty() {
        let branches = std::mem::take(&mut stand.branches).into_iter().flat_map(Branch::split);
        let (own, began) = (branches.skip(peers.index()).step_by(peers.count()).collect(), Instant::now());
        let should_pause = || {
            let Pulse { is_due, halt, .. } = supervisor.pulse(false);
            is_due || halt.is_some() || peers.count() > 1 && began.elapsed() > stint
        };
        let mut pulse = Pulse::default();
        for (part, wish) in peers.gather((share_out(course, own, supervisor, &should_pause), supervisor.pulse(false))) {
            stand.absorb(part);
            pulse = pulse.or(wish);
        }
        record(&stand);
        if pulse.is_due || pulse.halt.is_some() {
            supervisor.publish();
        }
        if let Some(halt) = pulse.halt.filter(|_| !stand.branches.is_empty()) {
            halt.raise();
        }
        stint = LONGEST_STINT.min(2 * stint);
    }
    stand
}

/// Walks what lies below `branches` until it `should_pause`, with one walker for each thread.
fn share_out(course: &Course, branches: Vec<Branch>, supervisor: &Supervisor, should_pause: Pause) -> Stand {
    let deques = Vec::from_iter((0..rayon::current_num_threads()).map(|_| Worker::new_lifo()));
    branches.into_iter().for_each(|branch| deques[0].push(branch));
    let (offers, progress) = (deques.iter().map(Worker::stealer).collect(), &supervisor.progress);
    let team = Team { offers, busy: CachePadded::default(), progress, should_pause, is_paused: false.into() };
    let members = deques.into_par_iter().enumerate().with_max_len(1);
    let mut all = Stand::default();
    members
        .map(|(member, own)| team.work(member, &own, course))
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|it| all.absorb(it));
    all
}

type Pause<'a> = &'a (dyn Fn() -> bool + Sync);

struct Team<'a> {
    offers: Vec<Stealer<Branch>>,
    /// The members that have begun and hold work. It only tells idle ones when to leave: no run is lost if one leaves
    /// early, as each member empties its own deque. None waits for a member that has no thread yet.
    busy: CachePadded<AtomicUsize>,
    progress: &'a Progress,
    should_pause: Pause<'a>,
    is_paused: AtomicBool,
}

impl Team<'_> {
    fn work(&self, member: usize, own: &Worker<Branch>, course: &Course) -> Stand {
        let mut walker = Walker::new(course);
        let mut reported = 0;
        self.busy.fetch_add(1, SeqCst);
        'stint: while let Some(branch) = own.pop().or_else(|| self.steal(member)) {
            walker.branches.push(branch);
            while !walker.branches.is_empty() {
                if self.is_paused.load(Relaxed) {
                    walker.branches.splice(..0, Vec::from_iter(std::iter::from_fn(|| own.pop())).into_iter().rev());
                    self.busy.fetch_sub(1, SeqCst);
                    break 'stint;
                }
                walker.advance(TOKENS_PER_HAND_OFF);
                if walker.branches.len() > 1 && own.is_empty() {
                    own.push(walker.branches.remove(0));
                }
                if walker.tokens - reported >= TOKENS_PER_REPORT {
                    self.progress.add_tokens(walker.tokens - std::mem::replace(&mut reported, walker.tokens));
                    self.is_paused.fetch_or((self.should_pause)(), Relaxed);
                }
            }
        }
        self.progress.add_tokens(walker.tokens - reported);
        Stand::of(walker)
    }

    /// Waits for an offer. It gives nothing once all members are idle.
    fn steal(&self, thief: usize) -> Option<Branch> {
        self.busy.fetch_sub(1, SeqCst);
        // Each thief starts with its own neighbour, so that they do not all go for one offer.
        let (before, after) = self.offers.split_at(thief);
        let backoff = Backoff::new();
        loop {
            for offer in after.iter().chain(before).filter(|offer| !offer.is_empty()) {
                self.busy.fetch_add(1, SeqCst);
                if let Some(branch) = offer.steal().success() {
                    return Some(branch);
                }
                self.busy.fetch_sub(1, SeqCst);
            }
            if self.busy.load(SeqCst) == 0 && self.offers.iter().all(Stealer::is_empty) {
                return None;
            }
            if backoff.is_completed() { std::thread::sleep(NAP) } else { backoff.snooze() }
        }
    }
}
