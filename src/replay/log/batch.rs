//! Some lines of a log, and the messages in them. A batch is used again and again, so a line allocates nothing.

use std::ops::Range;
use std::sync::Arc;

use ahash::AHashMap;

use super::Line;
use crate::replay::directory::{Agent, Directory, Message};
use crate::source::Diagnostic;

/// A batch forgets the names that it has looked up once it has so many.
const MOST_NAMES: usize = 4096;

pub(super) struct BadLine {
    /// From 1, within the text that was being read.
    pub line: u64,
    pub error: Diagnostic,
}

impl BadLine {
    pub fn new(line: u64, message: impl Into<String>) -> Self {
        Self { line, error: Diagnostic::new(message) }
    }

    pub fn help(self, help: &str) -> Self {
        Self { error: self.error.help(help.to_owned()), ..self }
    }
}

/// A message, with positions in its [`Records`].
pub(super) struct Record {
    pub line: u64,
    pub id: Range<u32>,
    pub ends: [u32; 2],
    pub message: u32,
}

/// What each spelling stands for.
struct Lexicon<T> {
    positions: AHashMap<Box<[u8]>, u32>,
    meanings: Vec<T>,
}

#[derive(Default)]
pub(super) struct Records {
    pub all: Vec<Record>,
    ids: Vec<u8>,
    agents: Lexicon<Arc<Agent>>,
    messages: Lexicon<Message>,
}

/// How many lines and bytes were parsed. The rest is a record that goes on in the next batch.
pub(super) type Extent = (u64, usize);

#[derive(Default)]
pub(super) struct Batch {
    pub text: Vec<u8>,
    /// What comes after the records.
    pub failure: Option<BadLine>,
    records: Records,
    extent: Extent,
}

impl Batch {
    pub fn parse(&mut self, parse: impl FnOnce(&[u8], &mut Records) -> Result<Extent, BadLine>) {
        let Records { all, ids, agents, messages } = &mut self.records;
        all.clear();
        ids.clear();
        agents.trim();
        messages.trim();
        (self.extent, self.failure) = match parse(&self.text, &mut self.records) {
            Ok(extent) => (extent, None),
            Err(bad) => (Extent::default(), Some(bad)),
        };
    }

    /// `before` is the number of lines before it.
    pub fn lines(&self, before: u64) -> impl Iterator<Item = Line<'_>> {
        let Records { all, ids, agents, messages } = &self.records;
        all.iter().map(move |Record { line, id, ends, message }| Line {
            number: before + line,
            id: (!id.is_empty()).then(|| &ids[id.start as usize..id.end as usize]),
            ends: ends.map(|end| &agents.meanings[end as usize]),
            message: &messages.meanings[*message as usize],
        })
    }

    /// Drops the records, and gives the number of lines and the text that is left over.
    pub fn finish(&mut self) -> Result<(u64, &[u8]), BadLine> {
        self.records.all.clear();
        let (lines, bytes) = std::mem::take(&mut self.extent);
        self.failure.take().map_or(Ok((lines, &self.text[bytes..])), Err)
    }

    pub fn is_idle(&self) -> bool {
        self.text.is_empty() && self.failure.is_none()
    }
}

impl Records {
    /// The error is for a spelling that is not UTF-8.
    pub fn agent(&mut self, text: &[u8], directory: &Directory) -> Result<u32, std::str::Utf8Error> {
        self.agents.look_up(text, |text| directory.agent(text).into())
    }

    pub fn message(&mut self, text: &[u8], directory: &Directory) -> Result<u32, std::str::Utf8Error> {
        self.messages.look_up(directory.telling_part(text), |text| directory.message(text))
    }

    pub fn id(&mut self, text: &[u8]) -> Range<u32> {
        self.ids.extend_from_slice(text);
        (self.ids.len() - text.len()) as u32..self.ids.len() as u32
    }
}

impl<T> Default for Lexicon<T> {
    fn default() -> Self {
        Self { positions: AHashMap::new(), meanings: Vec::new() }
    }
}

impl<T> Lexicon<T> {
    fn look_up(&mut self, text: &[u8], meaning: impl FnOnce(&str) -> T) -> Result<u32, std::str::Utf8Error> {
        if let Some(&known) = self.positions.get(text) {
            return Ok(known);
        }
        self.meanings.push(meaning(str::from_utf8(text)?));
        Ok(*self.positions.entry(text.into()).or_insert(self.meanings.len() as u32 - 1))
    }

    fn trim(&mut self) {
        if self.meanings.len() > MOST_NAMES {
            self.positions.clear();
            self.meanings.clear();
        }
    }
}
