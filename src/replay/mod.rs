//! Checks recorded conversations against protocols.
//!
//! All threads parse the [`log`], and look its names up in the [`directory`]. One thread then takes the lines in order,
//! so no result depends on the number of threads. The [`tracker`] finds the [`thread`] of a line's id, that finds the
//! [`conversation`], and that steps the [`automaton`] of its [`protocol`].

mod automaton;
mod conversation;
mod directory;
mod forgotten;
mod hints;
mod log;
mod protocol;
mod roles;
mod tally;
mod thread;
mod tracker;

use std::io::Read;
use std::ops::ControlFlow;

use crate::model::{Design, Reference};
use crate::outcome::Replay;
use crate::read::Suggestion;
use crate::source::Diagnostic;
use directory::Directory;
use protocol::Protocols;
use tracker::Tracker;

/// How to read a log, and what counts as a fault.
///
/// A column is named as in the CSV header, or as a JSON field, with dots between nested ones. Letter case is ignored.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogSettings {
    /// The sender's column, if it is not `sender` or `from`.
    pub sender: Option<String>,
    /// The receiver's column, if it is not `receiver` or `to`.
    pub receiver: Option<String>,
    /// The message's column, if it is not `message` or `msg`.
    pub message: Option<String>,
    /// The column of the conversation id, if it is not `conversation` or `conversation_id`.
    pub conversation: Option<String>,
    /// Whether the log may end in a conversation.
    pub allow_unfinished: bool,
    /// Whether a message that no protocol has is a fault.
    pub deny_unmatched: bool,
    /// How many deviations are listed, and how many unfinished conversations. All are counted.
    pub most_listed: usize,
    /// How many conversations are surely kept that are complete but could go on. Older ones may be forgotten.
    pub most_remembered: usize,
}

impl Default for LogSettings {
    fn default() -> Self {
        let (sender, receiver, message, conversation) = Default::default();
        Self {
            sender,
            receiver,
            message,
            conversation,
            allow_unfinished: false,
            deny_unmatched: false,
            most_listed: 1000,
            most_remembered: 50_000,
        }
    }
}

/// What a replay found, with the notes on what it assumed and the declarations that it suggests.
pub(crate) type Replayed = (Replay, Vec<Diagnostic>, Vec<Suggestion>);

/// Replays the log called `name` on the threads of the current rayon pool.
pub(crate) fn run(
    design: &Design,
    references: &[&Reference],
    (name, log): (&str, &mut dyn Read),
    settings: &LogSettings,
) -> Result<Replayed, Diagnostic> {
    let protocols = Protocols::new(design, references)?;
    let directory = Directory::new(design, &protocols);
    let mut tracker = Tracker::new(protocols, settings);
    let mut limit = None;
    log::read(name, log, settings, &directory, |line| match tracker.take(line) {
        Ok(()) => ControlFlow::Continue(()),
        Err(passed) => {
            limit = Some(Diagnostic { message: format!("{name}:{}: {}", line.number, passed.message), ..passed });
            ControlFlow::Break(())
        }
    })?;
    let (replay, protocols) = tracker.finish(name, limit);
    if replay.messages == 0 {
        return Err(Diagnostic::new(format!("nothing to check: {name} holds no message")));
    }
    if let Some(column) = settings.conversation.as_ref().filter(|_| replay.with_id == 0) {
        return Err(Diagnostic::new(format!("no line of {name} has a conversation id under `{column}`")));
    }
    let suggestions = hints::suggestions(design, &protocols, &replay, &directory);
    Ok((replay, hints::notes(design, &protocols), suggestions))
}
