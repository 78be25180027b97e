//! Walks every run of a listing, on threads that steal branches from each other.
//!
//! A busy thread touches only its own deque, in which it keeps its earliest branch on offer. That is the one with the
//! most runs below it, so thefts are rare.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use crossbeam_deque::{Stealer, Worker};
use crossbeam_utils::{Backoff, CachePadded};
use num_bigint::BigUint;
use rayon::prelude::*;

use super::walker::{Branch, Course, Walker};
use super::{Class, Listing, Progress};

/// The tokens that a thread feeds before it looks whether its offer was taken, and makes another.
const TOKENS_PER_HAND_OFF: u64 = 1 << 14;

/// Progress is shared by all threads, so they add to it seldom.
const TOKENS_PER_REPORT: u64 = 1 << 22;

/// A thread that finds nothing to steal sleeps, so that spare threads leave the cores to those that have work.
const NAP: Duration = Duration::from_micros(500);

/// What a walk met. None of it depends on the number of threads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Walked {
    /// The number of runs of each class that has any.
    pub runs: BTreeMap<Class, BigUint>,
    /// The tokens fed. A prefix that several runs share is fed once.
    pub tokens: u128,
}

/// Visits each run, on the threads of the current rayon pool. If there are infinitely many, it never returns.
pub fn walk(listing: &Listing, progress: &Progress) -> Walked {
    let course = Course::new(listing);
    let mut first = Walker::new(&course);
    first.arrivals[course.start.ending as usize] += 1;
    first.branches.extend(Some(course.start.onward).filter(|branch| !branch.is_spent()));
    // Most walks are over before other threads could wake.
    first.advance(TOKENS_PER_HAND_OFF);
    progress.add_tokens(first.tokens);
    let branches = std::mem::take(&mut first.branches);
    let others = if branches.is_empty() { Vec::new() } else { share_out(&course, branches, progress) };

    let mut walked = Walked::default();
    for walker in others.iter().chain([&first]) {
        walked.tokens += u128::from(walker.tokens);
        for (classes, &runs) in listing.endings.iter().zip(&walker.arrivals).filter(|(_, runs)| **runs > 0) {
            classes.iter().for_each(|&class| *walked.runs.entry(class).or_default() += runs);
        }
    }
    walked
}

/// Walks all that lies below `branches`, with one walker for each thread.
fn share_out<'a>(course: &'a Course, branches: Vec<Branch>, progress: &Progress) -> Vec<Walker<'a>> {
    let deques = Vec::from_iter((0..rayon::current_num_threads()).map(|_| Worker::new_lifo()));
    branches.into_iter().for_each(|branch| deques[0].push(branch));
    let team = Team { offers: deques.iter().map(Worker::stealer).collect(), busy: CachePadded::default(), progress };
    deques.into_par_iter().enumerate().with_max_len(1).map(|(member, own)| team.work(member, &own, course)).collect()
}

struct Team<'a> {
    offers: Vec<Stealer<Branch>>,
    /// The members that have begun and hold work. It only tells idle ones when to leave: no run is lost if one leaves
    /// early, as each member empties its own deque. None waits for a member that has no thread yet.
    busy: CachePadded<AtomicUsize>,
    progress: &'a Progress,
}

impl Team<'_> {
    fn work<'c>(&self, member: usize, own: &Worker<Branch>, course: &'c Course) -> Walker<'c> {
        let mut walker = Walker::new(course);
        let mut reported = 0;
        self.busy.fetch_add(1, SeqCst);
        while let Some(branch) = own.pop().or_else(|| self.steal(member)) {
            walker.branches.push(branch);
            while !walker.branches.is_empty() {
                walker.advance(TOKENS_PER_HAND_OFF);
                if walker.branches.len() > 1 && own.is_empty() {
                    own.push(walker.branches.remove(0));
                }
                if walker.tokens - reported >= TOKENS_PER_REPORT {
                    self.progress.add_tokens(walker.tokens - reported);
                    reported = walker.tokens;
                }
            }
        }
        self.progress.add_tokens(walker.tokens - reported);
        walker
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
