//! What came of replaying a log, as plain data.

use super::Verdict;
use crate::source::{Diagnostic, Span};

/// What a log's conversations come to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replay {
    /// What reports call the log.
    pub log: String,
    /// The messages that were read.
    pub messages: u64,
    /// Those of them that have a conversation id.
    pub with_id: u64,
    /// Those that no protocol has between such agents.
    pub unmatched: u64,
    /// Those that follow a deviation in their conversation, and are not checked.
    pub skipped: u64,
    /// In the order written.
    pub protocols: Vec<ReplayedProtocol>,
    /// The first deviations, in order of line.
    pub deviations: Vec<Lapse>,
    /// The first of the conversations that the log ends in, in order of their last line.
    pub unfinished: Vec<Lapse>,
    /// The unmatched messages, with those of one name and such agents together, in order of line.
    pub unmatched_kinds: Vec<Unmatched>,
    /// The limit that stopped the replay, or that left a line undecided.
    pub limit: Option<Diagnostic>,
    /// Whether an unfinished conversation is no fault.
    pub allows_unfinished: bool,
    /// Whether an unmatched message is a fault.
    pub denies_unmatched: bool,
}

/// The conversations of one protocol.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReplayedProtocol {
    /// Its name.
    pub name: String,
    /// Where it is declared.
    pub span: Span,
    /// What is wrong with its text. If there is anything, no conversation was checked against it.
    pub errors: Vec<Diagnostic>,
    /// How many are complete, with no deviation.
    pub conforming: u64,
    /// How many have a deviation.
    pub deviating: u64,
    /// How many the log ends in.
    pub unfinished: u64,
    /// How many arrows it has.
    pub arrows: usize,
    /// Those that no conforming conversation takes.
    pub uncovered: Vec<Arrow>,
}

/// A message with its sender and its receiver.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Exchange {
    /// Who sends it.
    pub sender: String,
    /// Who gets it.
    pub receiver: String,
    /// Its name, without arguments.
    pub message: String,
}

/// An exchange that a protocol has.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Arrow {
    /// An end is given by its agent where the conversation has one, and else by its participant.
    pub exchange: Exchange,
    /// Where it is written.
    pub span: Span,
}

/// A line that the protocol does not allow, or the last line of an unfinished conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lapse {
    /// The line of the log, from 1.
    pub line: u64,
    /// The conversation's id.
    pub conversation: Option<String>,
    /// The conversation's first line, unless the deviation is in no open conversation.
    pub began: Option<u64>,
    /// The protocol that it counts for.
    pub protocol: String,
    /// What the line has, if it deviates.
    pub found: Option<Exchange>,
    /// What could have come.
    pub expected: Vec<Arrow>,
    /// Whether the conversation could have ended instead.
    pub may_end: bool,
}

/// Messages that no protocol has between such agents.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unmatched {
    /// The first of them.
    pub exchange: Exchange,
    /// Its line.
    pub line: u64,
    /// How many there are.
    pub count: u64,
}

impl Replay {
    /// The sum of a figure over the protocols.
    pub fn total(&self, figure: fn(&ReplayedProtocol) -> u64) -> u64 {
        self.protocols.iter().map(figure).sum()
    }

    /// The answer. A log in which nothing matches is an error.
    pub fn verdict(&self) -> Verdict {
        let is_cut_off = !self.allows_unfinished && self.total(|it| it.unfinished) > 0;
        if self.unmatched == self.messages || self.protocols.iter().any(|it| !it.errors.is_empty()) {
            Verdict::Error
        } else if self.total(|it| it.deviating) > 0 || is_cut_off || self.denies_unmatched && self.unmatched > 0 {
            Verdict::Fail
        } else if self.limit.is_some() {
            Verdict::Inconclusive
        } else {
            Verdict::Pass
        }
    }
}

impl std::fmt::Display for Exchange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} -> {}: {}", self.sender, self.receiver, self.message)
    }
}
