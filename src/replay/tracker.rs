//! Hands each line to the thread of its id, and forgets the threads that have no conversation open.

use std::collections::VecDeque;

use ahash::AHashMap;
use smallvec::SmallVec;

use super::LogSettings;
use super::directory::Route;
use super::forgotten::Forgotten;
use super::log::Line;
use super::protocol::Protocols;
use super::tally::Tally;
use super::thread::Thread;
use crate::outcome::Replay;
use crate::source::Diagnostic;

/// How many threads are remembered as having deviated. A late line of an older one is a further deviation.
const MOST_LOST: usize = 100_000;

/// An id, or for lines with none what tells their agents. No text begins as the second does.
type Key = SmallVec<[u8; 24]>;
const NO_ID: u8 = 0xff;

pub(super) struct Tracker<'d> {
    tally: Tally<'d>,
    threads: AHashMap<Key, Box<Thread>>,
    lost: VecDeque<Key>,
    forgotten: Forgotten,
    most_remembered: usize,
    /// At this number of threads, the oldest of those that rest are forgotten.
    next_sweep: usize,
    /// The arrows that the present line can be.
    routes: Vec<Route>,
    /// Its key, if it has no id.
    key: Vec<u8>,
}

impl<'d> Tracker<'d> {
    pub fn new(protocols: Protocols<'d>, settings: &LogSettings) -> Self {
        let (threads, lost, forgotten, routes, key) = Default::default();
        let (tally, most_remembered) = (Tally::new(protocols, settings), settings.most_remembered);
        Self { tally, threads, lost, forgotten, most_remembered, next_sweep: most_remembered, routes, key }
    }

    /// An error is a limit.
    pub fn take(&mut self, line: &Line) -> Result<(), Diagnostic> {
        let Self { tally, threads, lost, forgotten, routes, key, .. } = self;
        tally.replay.messages += 1;
        tally.replay.with_id += u64::from(line.id.is_some());
        routes.clear();
        routes.extend(line.message.routes.iter().filter(|&&route| tally.protocols.admit(route, line)));
        if routes.is_empty() {
            tally.pass_over(line);
            return Ok(());
        }
        let key = line.id.unwrap_or_else(|| key_without_id(line, key));
        let thread = match threads.get_mut(key) {
            Some(thread) => thread,
            None => threads
                .entry(Key::from_slice(key))
                .or_insert(Thread { is_doubtful: forgotten.may_have(key), ..Thread::default() }.into()),
        };
        let was_lost = thread.is_lost;
        thread.take(line, routes, tally)?;
        if !thread.is_lost && thread.conversations.is_empty() {
            threads.remove(key);
        } else if thread.is_lost && !was_lost {
            lost.push_back(Key::from_slice(key));
            let oldest = (lost.len() > MOST_LOST).then(|| lost.pop_front()).flatten();
            if let Some(oldest) = oldest.filter(|it| threads.get(it).is_some_and(|it| it.conversations.is_empty())) {
                threads.remove(&oldest);
            }
        }
        if self.threads.len() > self.next_sweep {
            self.sweep();
        }
        Ok(())
    }

    /// Counts and forgets the conversations that are complete but could go on, except for the latest.
    fn sweep(&mut self) {
        let Self { tally, threads, forgotten, .. } = self;
        let mut lines = Vec::from_iter(threads.values().filter_map(|it| it.rests_since(tally)));
        if let Some(excess) = lines.len().checked_sub(self.most_remembered.saturating_add(1)) {
            let latest = *lines.select_nth_unstable(excess).1;
            threads.retain(|key, thread| {
                let is_old = thread.rests_since(tally).is_some_and(|line| line <= latest);
                if is_old {
                    forgotten.add(key);
                    thread.conversations.iter().for_each(|it| tally.close(it));
                }
                !is_old
            });
        }
        self.next_sweep = threads.len() + threads.len().div_ceil(2);
    }

    /// After a limit, nothing is known of the conversations that are open.
    pub fn finish(mut self, name: &str, limit: Option<Diagnostic>) -> (Replay, Protocols<'d>) {
        let threads = self.threads.iter().filter(|_| limit.is_none());
        let mut open = Vec::from_iter(
            threads.flat_map(|(key, thread)| thread.conversations.iter().map(move |it| (key, it, thread.is_doubtful))),
        );
        open.sort_unstable_by_key(|&(key, it, _)| (it.last_line, it.first_line, key, std::ptr::from_ref(it)));
        for (key, conversation, is_doubtful) in open {
            if is_doubtful && conversation.completed().is_none() && !self.tally.replay.allows_unfinished {
                self.tally.doubt(conversation.last_line);
            } else {
                self.tally.end(conversation, Some(&key[..]).filter(|key| key[0] != NO_ID));
            }
        }
        self.tally.finish(name, limit)
    }
}

/// Conversations between two agents are filed under those, so that a line need not be put to all that are open.
fn key_without_id<'a>(line: &Line, key: &'a mut Vec<u8>) -> &'a [u8] {
    key.clear();
    key.push(NO_ID);
    if line.message.is_private {
        let [from, to] = line.ends.map(|agent| agent.key.as_bytes());
        [from.min(to), &[NO_ID], from.max(to)].into_iter().for_each(|part| key.extend_from_slice(part));
    }
    key
}
