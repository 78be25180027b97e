//! Counts the conversations as they end, and puts the first of those that go wrong into words.

use ahash::{AHashMap, AHashSet};

use super::LogSettings;
use super::automaton::Arrows;
use super::conversation::{Conversation, Reading, unite};
use super::directory::Route;
use super::log::Line;
use super::protocol::Protocols;
use super::roles::Written;
use crate::model::Reference;
use crate::outcome::{Arrow, Exchange, Lapse, Replay, ReplayedProtocol, Unmatched};
use crate::source::{Diagnostic, Names};

/// The kinds of unmatched message that are told apart.
const MOST_KINDS: usize = 1_000;

pub(super) struct Tally<'d> {
    pub protocols: Protocols<'d>,
    /// Its protocols are those of `protocols.all` until the end.
    pub replay: Replay,
    covered: Vec<Arrows>,
    /// The position of each kind of unmatched message.
    kinds: AHashMap<[u64; 3], usize>,
    most_listed: usize,
    /// The first line that could be a fault, or belong to a forgotten conversation.
    doubted: Option<u64>,
}

impl<'d> Tally<'d> {
    pub fn new(protocols: Protocols<'d>, settings: &LogSettings) -> Self {
        let replay = Replay {
            protocols: protocols.all.iter().map(|it| blank(it.reference, protocols.names)).collect(),
            allows_unfinished: settings.allow_unfinished,
            denies_unmatched: settings.deny_unmatched,
            ..Replay::default()
        };
        let covered = vec![Arrows::new(); protocols.all.len()];
        Self { protocols, replay, covered, kinds: AHashMap::new(), most_listed: settings.most_listed, doubted: None }
    }

    pub fn is_held_once(&self, reading: &Reading) -> bool {
        self.protocols.all[reading.protocol as usize].is_held_once()
    }

    /// Whether it is complete, and another may follow it.
    pub fn may_end(&self, conversation: &Conversation) -> bool {
        conversation.completed().is_some_and(|it| !self.is_held_once(it))
    }

    pub fn doubt(&mut self, line: u64) {
        self.doubted.get_or_insert(line);
    }

    pub fn cover(&mut self, reading: &Reading) {
        unite(&mut self.covered[reading.protocol as usize], &reading.arrows);
    }

    /// Counts a conversation, if it is complete.
    pub fn close(&mut self, conversation: &Conversation) {
        if let Some(reading) = conversation.completed() {
            self.replay.protocols[reading.protocol as usize].conforming += 1;
            self.cover(reading);
        }
    }

    /// Counts a conversation that is open at the end of the log.
    pub fn end(&mut self, conversation: &Conversation, id: Option<&[u8]>) {
        if conversation.completed().is_some() {
            return self.close(conversation);
        }
        self.replay.protocols[conversation.readings[0].protocol as usize].unfinished += 1;
        if self.replay.unfinished.len() < self.most_listed {
            let lapse = self.lapse(conversation, id);
            self.replay.unfinished.push(lapse);
        }
    }

    /// `culprit` is the conversation that the line is in, if any is open.
    pub fn deviate(&mut self, line: &Line, routes: &[Route], culprit: Option<&Conversation>) {
        let blank = Conversation::blank(line, routes, &self.protocols);
        let conversation = culprit.unwrap_or(&blank);
        self.replay.protocols[conversation.readings[0].protocol as usize].deviating += 1;
        if self.replay.deviations.len() < self.most_listed {
            let lapse = self.lapse(conversation, line.id);
            let (began, may_end) = (lapse.began.filter(|_| culprit.is_some()), lapse.may_end && culprit.is_some());
            self.replay.deviations.push(Lapse {
                line: line.number,
                found: Some(exchange(line)),
                began,
                may_end,
                ..lapse
            });
        }
    }

    /// Counts a line that no protocol has.
    pub fn pass_over(&mut self, line: &Line) {
        let (kind, listed) =
            ([line.ends[0].kind, line.ends[1].kind, line.message.hash], &mut self.replay.unmatched_kinds);
        self.replay.unmatched += 1;
        if let Some(&at) = self.kinds.get(&kind) {
            listed[at].count += 1;
        } else if listed.len() < MOST_KINDS {
            self.kinds.insert(kind, listed.len());
            listed.push(Unmatched { exchange: exchange(line), line: line.number, count: 1 });
        }
    }

    pub fn finish(self, log: &str, limit: Option<Diagnostic>) -> (Replay, Protocols<'d>) {
        let Self { protocols, mut replay, covered, doubted, .. } = self;
        let limit = limit.or(doubted.map(|line| {
            Diagnostic::new(format!(
                "{log}:{line}: this is a fault, unless it goes on with a conversation that was forgotten"
            ))
            .help("a greater `--remember` keeps complete conversations for longer".to_owned())
        }));
        let names = protocols.names;
        for ((result, protocol), covered) in replay.protocols.iter_mut().zip(&protocols.all).zip(covered) {
            let is_covered = |at: usize| covered.get(at / 64).is_some_and(|word| word >> (at % 64) & 1 == 1);
            let arrow = |&Written { message, roles, span }: &Written| {
                let [sender, receiver] = roles.map(|role| names[protocol.roles[role as usize].name.name].to_owned());
                Arrow { exchange: Exchange { sender, receiver, message: names[message].to_owned() }, span }
            };
            result.arrows = protocol.arrows.len();
            result.uncovered =
                protocol.arrows.iter().enumerate().filter(|it| !is_covered(it.0)).map(|it| arrow(it.1)).collect();
        }
        let broken =
            protocols.broken.iter().map(|(it, errors)| ReplayedProtocol { errors: errors.clone(), ..blank(it, names) });
        replay.protocols.extend(broken);
        replay.protocols.sort_by_key(|it| it.span);
        (Replay { log: log.to_owned(), limit, ..replay }, protocols)
    }

    fn lapse(&mut self, conversation: &Conversation, id: Option<&[u8]>) -> Lapse {
        let readings = conversation.readings.iter();
        let mut expected =
            Vec::from_iter(readings.flat_map(|it| self.protocols.expected(it.protocol, &it.state, &it.cast)));
        let mut seen = AHashSet::new();
        expected.retain(|it| seen.insert(it.exchange.clone()));
        Lapse {
            line: conversation.last_line,
            conversation: id.map(|id| String::from_utf8_lossy(id).into_owned()),
            began: Some(conversation.first_line),
            protocol: self.replay.protocols[conversation.readings[0].protocol as usize].name.clone(),
            found: None,
            expected,
            may_end: conversation.completed().is_some(),
        }
    }
}

fn exchange(line: &Line) -> Exchange {
    let [sender, receiver] = line.ends.map(|agent| agent.spelling.to_string());
    Exchange { sender, receiver, message: line.message.spelling.to_string() }
}

fn blank(reference: &Reference, names: &Names) -> ReplayedProtocol {
    let (name, span) = (names[reference.name.name].to_owned(), reference.name.span);
    let (errors, conforming, deviating, unfinished, arrows, uncovered) = Default::default();
    ReplayedProtocol { name, span, errors, conforming, deviating, unfinished, arrows, uncovered }
}
