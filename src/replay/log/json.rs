//! A log with one JSON object on each line. Every line is validated, and only the fields that matter are decoded.

use std::ops::Range;

use jiter::{Jiter, JiterError, JiterErrorType, Peek};

use super::batch::{BadLine, Extent, Record, Records};
use super::columns::Column;
use crate::replay::LogSettings;
use crate::replay::directory::Directory;

pub(super) struct Layout {
    /// The names of all columns, each with dots between nested fields. Of two for one column, the earlier counts.
    fields: Vec<(String, Column)>,
    /// For each column, the advice for a line that lacks it.
    helps: [String; 4],
}

/// A bit for each of the fields.
type Fields = u16;

/// What one line has so far.
struct Object<'a> {
    fields: &'a [(String, Column)],
    records: &'a mut Records,
    directory: &'a Directory<'a>,
    /// For each column, the field that it was read from.
    sources: [Option<usize>; 4],
    sender: u32,
    receivers: Vec<u32>,
    message: u32,
    id: Range<u32>,
}

impl Layout {
    pub fn new(settings: &LogSettings) -> Self {
        let names = |column: Column| column.names(settings).into_iter().map(move |name| (name.to_owned(), column));
        Self {
            fields: Column::ALL.into_iter().flat_map(names).collect(),
            helps: Column::ALL.map(|it| it.help(settings)),
        }
    }

    pub fn parse(&self, text: &[u8], records: &mut Records, directory: &Directory) -> Result<Extent, BadLine> {
        let (sources, sender, receivers, message, id) = Default::default();
        let mut object = Object { fields: &self.fields, records, directory, sources, sender, receivers, message, id };
        let (mut start, mut line, mut tape) = (0, 0, Vec::new());
        for end in memchr::memchr_iter(b'\n', text) {
            let written = &text[std::mem::replace(&mut start, end + 1)..end];
            line += 1;
            // Logs that were joined end to end have a byte-order mark in the middle.
            let written = written.strip_prefix("\u{feff}".as_bytes()).unwrap_or(written);
            if written.trim_ascii_start().is_empty() {
                continue;
            }
            (object.sources, object.id) = Default::default();
            let mut json = Jiter::with_tape(written, tape).with_allow_inf_nan();
            let read = object.read(&mut json, (1 << self.fields.len()) - 1, 0).and_then(|()| json.finish());
            read.map_err(|error| invalid(line, written, &error))?;
            tape = json.into_tape();
            if let Some(lacking) = object.sources[..Column::Conversation as usize].iter().position(Option::is_none) {
                let message = format!("this line has no {}", Column::ALL[lacking].word());
                return Err(BadLine::new(line, message).help(&self.helps[lacking]));
            }
            let Object { sender, message, ref id, .. } = object;
            let record = |&receiver| Record { line, id: id.clone(), ends: [sender, receiver], message };
            object.records.all.extend(object.receivers.iter().map(record));
        }
        Ok((line, text.len()))
    }
}

impl Object<'_> {
    /// Reads an object that may hold the `wanted` fields, of whose names `depth` bytes lead to it.
    fn read(&mut self, json: &mut Jiter, wanted: Fields, depth: usize) -> Result<(), JiterError> {
        let mut key = json.next_object()?;
        while let Some(name) = key {
            let end = depth + name.len();
            let (mut found, mut inside) = (None, 0);
            for (at, (path, _)) in self.fields.iter().enumerate() {
                let path = path.as_bytes();
                let is_named = || wanted >> at & 1 == 1 && path[depth..end].eq_ignore_ascii_case(name.as_bytes());
                match path.get(end) {
                    None if path.len() == end && is_named() => found = found.or(Some(at)),
                    Some(b'.') if is_named() => inside |= 1 << at,
                    _ => {}
                }
            }
            match (json.peek()?, found) {
                (Peek::Object, _) if inside != 0 => self.read(json, inside, end + 1)?,
                (peek, Some(at)) if self.sources[self.fields[at].1 as usize].is_none_or(|other| at <= other) => {
                    self.field(json, peek, at)?;
                }
                (peek, _) => json.known_skip(peek)?,
            }
            key = json.next_key()?;
        }
        Ok(())
    }

    /// A list of receivers stands for one message to each.
    fn field(&mut self, json: &mut Jiter, peek: Peek, at: usize) -> Result<(), JiterError> {
        if peek != Peek::Array || self.fields[at].1 != Column::Receiver {
            return self.value(json, peek, at);
        }
        let mut next = json.known_array()?;
        while let Some(peek) = next {
            self.value(json, peek, at)?;
            next = json.array_step()?;
        }
        Ok(())
    }

    /// What is empty, or no string and no number, counts as absent.
    fn value(&mut self, json: &mut Jiter, peek: Peek, at: usize) -> Result<(), JiterError> {
        let text = match peek {
            Peek::String => json.known_str()?.as_bytes().trim_ascii(),
            _ if peek.is_num() => json.known_number_bytes(peek)?,
            _ => return json.known_skip(peek),
        };
        if text.is_empty() {
            return Ok(());
        }
        let (column, valid) = (self.fields[at].1, "the parser has validated it");
        let is_first = self.sources[column as usize].replace(at) != Some(at);
        match column {
            Column::Sender => self.sender = self.records.agent(text, self.directory).expect(valid),
            Column::Receiver => {
                self.receivers.truncate(if is_first { 0 } else { usize::MAX });
                self.receivers.push(self.records.agent(text, self.directory).expect(valid));
            }
            Column::Message => self.message = self.records.message(text, self.directory).expect(valid),
            Column::Conversation => self.id = self.records.id(text),
        }
        Ok(())
    }
}

fn invalid(line: u64, written: &[u8], error: &JiterError) -> BadLine {
    let help = "each line must hold one whole object; `jq -c .` lays JSON out so";
    let JiterErrorType::JsonError(cause) = &error.error_type else {
        return BadLine::new(line, "this line is no JSON object").help(help);
    };
    let column = String::from_utf8_lossy(&written[..error.index.min(written.len())]).chars().count() + 1;
    BadLine::new(line, format!("this line is not valid JSON: {cause} at column {column}")).help(help)
}
