//! A replayed log as JSON.

use serde::Serialize;

use super::{FORMAT, Message, Place, Suggestion, pretty};
use crate::outcome::{self, Replay};
use crate::read;
use crate::source::{Diagnostic, Sources};
use crate::write::words::verdict_name;

pub(crate) fn replay_json(
    sources: &Sources,
    replay: &Replay,
    suggestions: &[read::Suggestion],
    notes: &[Diagnostic],
) -> String {
    let kinds = replay.unmatched_kinds.iter();
    pretty(&Document {
        format: FORMAT,
        log: &replay.log,
        verdict: verdict_name(replay.verdict()),
        messages: Messages {
            all: replay.messages,
            with_id: replay.with_id,
            unmatched: replay.unmatched,
            skipped: replay.skipped,
        },
        conversations: Conversations::new(|figure| replay.total(figure)),
        protocols: replay.protocols.iter().map(|it| Protocol::new(sources, it)).collect(),
        deviations: Lapse::all(sources, &replay.deviations),
        unfinished: Lapse::all(sources, &replay.unfinished),
        unmatched: kinds
            .map(|it| Unmatched { line: it.line, exchange: (&it.exchange).into(), count: it.count })
            .collect(),
        limit: replay.limit.as_ref().map(|limit| Message::new(sources, limit)),
        suggestions: Suggestion::all(sources, suggestions),
        notes: Message::all(sources, notes),
    })
}

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    log: &'a str,
    verdict: &'static str,
    messages: Messages,
    conversations: Conversations,
    protocols: Vec<Protocol<'a>>,
    deviations: Vec<Lapse<'a>>,
    unfinished: Vec<Lapse<'a>>,
    unmatched: Vec<Unmatched<'a>>,
    limit: Option<Message<'a>>,
    suggestions: Vec<Suggestion<'a>>,
    notes: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Messages {
    all: u64,
    with_id: u64,
    unmatched: u64,
    skipped: u64,
}

#[derive(Serialize)]
struct Conversations {
    conforming: u64,
    deviating: u64,
    unfinished: u64,
}

impl Conversations {
    fn new(count: impl Fn(fn(&outcome::ReplayedProtocol) -> u64) -> u64) -> Self {
        Self {
            conforming: count(|it| it.conforming),
            deviating: count(|it| it.deviating),
            unfinished: count(|it| it.unfinished),
        }
    }
}

#[derive(Serialize)]
struct Protocol<'a> {
    name: &'a str,
    conversations: Conversations,
    coverage: Coverage<'a>,
    errors: Vec<Message<'a>>,
    #[serde(flatten)]
    place: Place<'a>,
}

impl<'a> Protocol<'a> {
    fn new(sources: &'a Sources, protocol: &'a outcome::ReplayedProtocol) -> Self {
        let uncovered = Arrow::all(sources, &protocol.uncovered);
        Self {
            name: &protocol.name,
            conversations: Conversations::new(|figure| figure(protocol)),
            coverage: Coverage { arrows: protocol.arrows, covered: protocol.arrows - uncovered.len(), uncovered },
            errors: Message::all(sources, &protocol.errors),
            place: Place::new(sources, protocol.span),
        }
    }
}

#[derive(Serialize)]
struct Coverage<'a> {
    arrows: usize,
    covered: usize,
    uncovered: Vec<Arrow<'a>>,
}

#[derive(Serialize)]
struct Exchange<'a> {
    sender: &'a str,
    receiver: &'a str,
    message: &'a str,
}

impl<'a> From<&'a outcome::Exchange> for Exchange<'a> {
    fn from(exchange: &'a outcome::Exchange) -> Self {
        Self { sender: &exchange.sender, receiver: &exchange.receiver, message: &exchange.message }
    }
}

#[derive(Serialize)]
struct Arrow<'a> {
    #[serde(flatten)]
    exchange: Exchange<'a>,
    #[serde(flatten)]
    place: Place<'a>,
}

impl<'a> Arrow<'a> {
    fn all(sources: &'a Sources, arrows: &'a [outcome::Arrow]) -> Vec<Self> {
        arrows.iter().map(|it| Self { exchange: (&it.exchange).into(), place: Place::new(sources, it.span) }).collect()
    }
}

#[derive(Serialize)]
struct Lapse<'a> {
    line: u64,
    conversation: Option<&'a str>,
    began: Option<u64>,
    protocol: &'a str,
    found: Option<Exchange<'a>>,
    expected: Vec<Arrow<'a>>,
    may_end: bool,
}

impl<'a> Lapse<'a> {
    fn all(sources: &'a Sources, lapses: &'a [outcome::Lapse]) -> Vec<Self> {
        let lapse = |it: &'a outcome::Lapse| Self {
            line: it.line,
            conversation: it.conversation.as_deref(),
            began: it.began,
            protocol: &it.protocol,
            found: it.found.as_ref().map(Exchange::from),
            expected: Arrow::all(sources, &it.expected),
            may_end: it.may_end,
        };
        lapses.iter().map(lapse).collect()
    }
}

#[derive(Serialize)]
struct Unmatched<'a> {
    line: u64,
    #[serde(flatten)]
    exchange: Exchange<'a>,
    count: u64,
}
