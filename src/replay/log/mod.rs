//! Reads a log in batches of whole lines, parses them on all threads, and gives the lines in order.

mod batch;
mod columns;
mod csv;
mod json;

use std::io::Read;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::LogSettings;
use super::directory::{Agent, Directory, Message};
use crate::source::Diagnostic;
use batch::{BadLine, Batch};

/// Small enough to stay in the cache between reading and parsing.
const BATCH_BYTES: usize = 128 << 10;
const MOST_BATCHES: usize = 32;
const MOST_LINE_BYTES: usize = 16 << 20;

/// One message of a log.
pub(super) struct Line<'a> {
    pub number: u64,
    pub id: Option<&'a [u8]>,
    /// The sender and the receiver.
    pub ends: [&'a Arc<Agent>; 2],
    pub message: &'a Message,
}

enum Format {
    Json(json::Layout),
    Csv(csv::Layout),
}

impl Format {
    fn parse(&self, batch: &mut Batch, directory: &Directory) {
        batch.parse(|text, records| match self {
            Format::Json(layout) => layout.parse(text, records, directory),
            Format::Csv(layout) => layout.parse(text, records, directory),
        });
    }
}

/// Gives `take` each message, until it breaks off. The error is the first line that cannot be read.
pub(super) fn read(
    name: &str,
    log: &mut dyn Read,
    settings: &LogSettings,
    directory: &Directory,
    mut take: impl FnMut(&Line) -> ControlFlow<()>,
) -> Result<(), Diagnostic> {
    let mut source = Source { log, rest: Vec::new(), is_finished: false, has_bare_returns: None };
    let located = |before: u64, bad: BadLine| Diagnostic {
        message: format!("{name}:{}: {}", before + bad.line, bad.error.message),
        ..bad.error
    };
    let Some((format, mut lines)) = source.open(settings).map_err(|bad| located(0, bad))? else { return Ok(()) };
    let batches = || Vec::from_iter((0..MOST_BATCHES.min(4 * rayon::current_num_threads())).map(|_| Batch::default()));
    let (mut parsing, mut parsed, mut unclosed) = (batches(), batches(), Vec::new());
    // While one set of batches is parsed, the other is handed on and filled again.
    loop {
        let format = &format;
        let flow = rayon::in_place_scope(|scope| {
            for batch in parsing.iter_mut().filter(|batch| !batch.text.is_empty()) {
                scope.spawn(move |_| format.parse(batch, directory));
            }
            for batch in &mut parsed {
                // A quoted field went on past the end of the batch before, so this one was parsed from the wrong place.
                if !unclosed.is_empty() && !batch.text.is_empty() {
                    batch.text.splice(..0, unclosed.drain(..));
                    format.parse(batch, directory);
                }
                if batch.lines(lines).try_for_each(|line| take(&line)).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
                let (count, rest) = batch.finish().map_err(|bad| located(lines, bad))?;
                lines += count;
                unclosed.extend_from_slice(rest);
                if unclosed.len() > MOST_LINE_BYTES {
                    return Ok(ControlFlow::Continue(false));
                }
                batch.failure = source.fill(&mut batch.text).err();
            }
            Ok(ControlFlow::Continue(true))
        })?;
        match flow {
            ControlFlow::Break(()) => return Ok(()),
            ControlFlow::Continue(true) if !parsing.iter().chain(&parsed).all(Batch::is_idle) => {}
            _ if unclosed.is_empty() => return Ok(()),
            _ => return Err(located(lines, BadLine::new(1, "a quote is not closed"))),
        }
        std::mem::swap(&mut parsing, &mut parsed);
    }
}

struct Source<'a> {
    log: &'a mut dyn Read,
    /// What has been read, and is in no batch yet.
    rest: Vec<u8>,
    is_finished: bool,
    /// Whether lines end in a carriage return alone, as a spreadsheet can save them. The first batch tells.
    has_bare_returns: Option<bool>,
}

impl Source<'_> {
    /// Tells the format by the first line that is not blank. Gives the number of lines that are used up.
    fn open(&mut self, settings: &LogSettings) -> Result<Option<(Format, u64)>, BadLine> {
        let (mut text, mut lines) = (Vec::new(), 0);
        loop {
            self.fill(&mut text)?;
            if text.is_empty() {
                return Ok(None);
            }
            let unmarked = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
            let first = unmarked.trim_ascii_start();
            lines += line_ends(&unmarked[..unmarked.len() - first.len()]);
            let refusal = |message, help: &str| Err(BadLine::new(lines + 1, message).help(help));
            let (format, used) = match first {
                [] => continue,
                [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return refusal("the log is UTF-16", "save it as UTF-8"),
                [0x1f, 0x8b, ..] => {
                    return refusal("the log is compressed", "pipe it through `zcat`, and give `-` as the log");
                }
                [b'[', ..] => {
                    return refusal(
                        "this is no JSON object and no CSV header",
                        "`jq -c '.[]'` makes lines of a JSON array",
                    );
                }
                [b'{', ..] => (Format::Json(json::Layout::new(settings)), 0),
                _ => {
                    let (layout, used) =
                        csv::Layout::new(first, settings).map_err(|error| BadLine { line: lines + 1, error })?;
                    (Format::Csv(layout), used)
                }
            };
            self.rest.splice(..0, first[used..].iter().copied());
            return Ok(Some((format, lines + line_ends(&first[..used]))));
        }
    }

    /// Puts the next whole lines in `text`, or nothing at the end.
    fn fill(&mut self, text: &mut Vec<u8>) -> Result<(), BadLine> {
        text.clear();
        text.append(&mut self.rest);
        while !self.is_finished {
            let old = text.len();
            text.reserve(BATCH_BYTES);
            let read = self.log.take(BATCH_BYTES as u64).read_to_end(text);
            self.is_finished = !matches!(read, Ok(BATCH_BYTES));
            if *self.has_bare_returns.get_or_insert_with(|| text.contains(&b'\r') && !text.contains(&b'\n')) {
                text[old..].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
            }
            let failure = match (read, memchr::memrchr(b'\n', &text[old..])) {
                (Err(cause), _) => format!("cannot read the log: {cause}"),
                _ if self.is_finished => break,
                (_, Some(end)) => {
                    self.rest.extend(text.drain(old + end + 1..));
                    return Ok(());
                }
                _ if text.len() <= MOST_LINE_BYTES => continue,
                _ => format!("a line is longer than the limit of {} MiB", MOST_LINE_BYTES >> 20),
            };
            let line = line_ends(text) + 1;
            (self.is_finished, _) = (true, text.clear());
            return Err(BadLine::new(line, failure));
        }
        text.extend(text.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
        Ok(())
    }
}

fn line_ends(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}
