//! The open conversations that share an id, or have none, and which of them a line belongs to.

use smallvec::SmallVec;

use super::conversation::{Conversation, Offer};
use super::directory::Route;
use super::log::Line;
use super::tally::Tally;
use crate::source::Diagnostic;

/// Each line is put to all of them.
const MOST_CONVERSATIONS: usize = 2_000;

/// There are several where the protocol has a role, and several agents play it.
#[derive(Default)]
pub(super) struct Thread {
    /// The oldest first.
    pub conversations: SmallVec<[Conversation; 1]>,
    /// Whether a line has deviated. With an id, all that follow are skipped. Without, those that no conversation has.
    pub is_lost: bool,
    /// Whether its lines may go on with a conversation that has been forgotten. Then no fault is certain.
    pub is_doubtful: bool,
}

impl Thread {
    /// Its last line, if all its conversations are complete and a line that begins another would be allowed.
    pub fn rests_since(&self, tally: &Tally) -> Option<u64> {
        let may_end = self.conversations.iter().all(|it| tally.may_end(it));
        self.conversations.iter().map(|it| it.last_line).max().filter(|_| may_end)
    }

    /// `routes` are the arrows that the line can be. An error is a limit.
    pub fn take(&mut self, line: &Line, routes: &[Route], tally: &mut Tally) -> Result<(), Diagnostic> {
        if self.is_lost && line.id.is_some() {
            tally.replay.skipped += 1;
            return Ok(());
        }
        if let [only] = &self.conversations[..] {
            let offer = only.consider(line, routes, &mut tally.protocols)?;
            return match offer.steps.is_empty() {
                true => self.refuse(&[0][..usize::from(offer.is_concerned)], line, routes, tally),
                false => self.give(0, &offer, line, routes, tally),
            };
        }
        let (mut takers, mut refusers) = (Vec::new(), Vec::new());
        for (at, conversation) in self.conversations.iter().enumerate() {
            match conversation.consider(line, routes, &mut tally.protocols)? {
                offer if offer.steps.is_empty() => refusers.extend(offer.is_concerned.then_some(at)),
                offer => takers.push((self.rank(at, &offer, line), at, offer)),
            }
        }
        let Some(best) = takers.iter().map(|it| it.0).min() else { return self.refuse(&refusers, line, routes, tally) };
        let mut takers = takers.iter().rev().filter(|it| it.0 == best);
        takers.try_for_each(|(_, at, offer)| self.give(*at, offer, line, routes, tally))
    }

    /// The least take the line: those of one protocol that have its agents, as each binding of roles does in a check. With
    /// no id, a complete one may have ended long ago, so it comes last.
    fn rank(&self, at: usize, offer: &Offer, line: &Line) -> (bool, usize, u32) {
        let conversation = &self.conversations[at];
        let age =
            if line.id.is_none() && conversation.completed().is_some() { self.conversations.len() - at } else { 0 };
        (offer.needs_newcomer(), age, conversation.readings[0].protocol)
    }

    fn give(
        &mut self,
        at: usize,
        offer: &Offer,
        line: &Line,
        routes: &[Route],
        tally: &mut Tally,
    ) -> Result<(), Diagnostic> {
        let conversation = &mut self.conversations[at];
        // A line that goes on with a complete conversation may just as well begin the next. Later lines tell. But
        // under one id, a further instance belongs to the conversation that is there.
        let mut next = None;
        if let Some(completed) = conversation.completed()
            && !tally.is_held_once(completed)
            && !(line.id.is_some()
                && offer.needs_newcomer()
                && tally.protocols.all[completed.protocol as usize].grows())
        {
            next = Conversation::begin(line, routes, &mut tally.protocols)?.inspect(|_| tally.cover(completed));
        }
        conversation.take(line, &offer.steps)?;
        if let Some(next) = next {
            next.readings.into_iter().try_for_each(|reading| conversation.add(reading))?;
        }
        self.close_if_over(at, line, tally);
        Ok(())
    }

    /// No conversation takes the line, although it concerns the `refusers`.
    fn refuse(
        &mut self,
        refusers: &[usize],
        line: &Line,
        routes: &[Route],
        tally: &mut Tally,
    ) -> Result<(), Diagnostic> {
        let next = Conversation::begin(line, routes, &mut tally.protocols)?;
        let blocker = refusers.iter().copied().find(|&at| !tally.may_end(&self.conversations[at]));
        if blocker.is_none() && next.is_some() {
            refusers.iter().rev().for_each(|&at| tally.close(&self.conversations.remove(at)));
        } else {
            let any = (line.id.is_some() && !self.conversations.is_empty()).then_some(0);
            let culprit = blocker.or(refusers.last().copied()).or(any).map(|at| self.conversations.remove(at));
            if culprit.is_none() && self.is_lost {
                tally.replay.skipped += 1;
            } else if self.is_doubtful {
                tally.replay.skipped += 1;
                tally.doubt(line.number);
            } else {
                tally.deviate(line, routes, culprit.as_ref());
            }
            self.is_lost = true;
            if line.id.is_some() {
                self.conversations.drain(..).for_each(|other| tally.close(&other));
                return Ok(());
            }
        }
        next.map_or(Ok(()), |next| self.open(next, line, tally))
    }

    fn open(&mut self, conversation: Conversation, line: &Line, tally: &mut Tally) -> Result<(), Diagnostic> {
        if self.conversations.len() == MOST_CONVERSATIONS {
            let message = format!("more than {MOST_CONVERSATIONS} conversations are open that no id tells apart");
            return Err(Diagnostic::new(message).help("name the column of the id with `--conversation`".to_owned()));
        }
        self.is_lost = false;
        self.conversations.push(conversation);
        self.close_if_over(self.conversations.len() - 1, line, tally);
        Ok(())
    }

    /// One with no id stays, to refuse a second if the protocol says `once`.
    fn close_if_over(&mut self, at: usize, line: &Line, tally: &mut Tally) {
        let conversation = &self.conversations[at];
        if conversation.is_over() && (line.id.is_some() || !tally.is_held_once(&conversation.readings[0])) {
            tally.close(conversation);
            self.conversations.remove(at);
        }
    }
}
