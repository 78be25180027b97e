//! A log in CSV, with a header. Commas, semicolons or tabs divide the fields.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::batch::{BadLine, Extent, Record, Records};
use super::columns::Column;
use super::line_ends;
use crate::replay::LogSettings;
use crate::replay::directory::Directory;
use crate::source::Diagnostic;

/// Of a header that lacks a column, an error shows so many characters.
const MOST_SHOWN: usize = 120;

pub(super) struct Layout {
    delimiter: u8,
    width: usize,
    /// The position of each column. Only the conversation's may be absent.
    positions: [Option<usize>; 4],
}

/// The fields of one record.
struct Row {
    reader: Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    width: usize,
}

impl Layout {
    /// Reads the header, and gives its length.
    pub fn new(text: &[u8], settings: &LogSettings) -> Result<(Self, usize), Diagnostic> {
        let header = &text[..memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())];
        let times = |delimiter: &u8| memchr::memchr_iter(*delimiter, header).count();
        let delimiter = b"\t;,".iter().copied().max_by_key(times).expect("there are three");
        let mut row = Row::new(delimiter, text);
        let length = row.read(text).ok_or_else(|| Diagnostic::new("a quote is not closed"))?;
        let position = |name: &&str| (0..row.width).find(|&at| row.field(at).eq_ignore_ascii_case(name.as_bytes()));
        let positions = Column::ALL.map(|column| column.names(settings).iter().find_map(position));
        let is_needed = |column: &Column| *column != Column::Conversation || settings.conversation.is_some();
        if let Some(column) = Column::ALL.into_iter().filter(is_needed).find(|&it| positions[it as usize].is_none()) {
            let header = String::from_iter(String::from_utf8_lossy(header).chars().take(MOST_SHOWN));
            let error = Diagnostic::new(format!("the CSV header `{header}` has no column for the {}", column.word()));
            return Err(error.help(column.help(settings)));
        }
        Ok((Self { delimiter, width: row.width, positions }, length))
    }

    pub fn parse(&self, text: &[u8], records: &mut Records, directory: &Directory) -> Result<Extent, BadLine> {
        let (mut row, mut rest, mut lines) = (Row::new(self.delimiter, text), text, 0);
        loop {
            while let [blank @ (b'\n' | b'\r' | b' '), after @ ..] = rest {
                (rest, lines) = (after, lines + u64::from(*blank == b'\n'));
            }
            let Some(length) = (!rest.is_empty()).then(|| row.read(rest)).flatten() else {
                return Ok((lines, text.len() - rest.len()));
            };
            // A spreadsheet saves an empty row with its delimiters.
            if (0..row.width).any(|at| !row.field(at).is_empty()) {
                let record = self.record(&row, lines + 1, records, directory)?;
                records.all.push(record);
            }
            lines += line_ends(&rest[..length]);
            rest = &rest[length..];
        }
    }

    fn record(&self, row: &Row, line: u64, records: &mut Records, directory: &Directory) -> Result<Record, BadLine> {
        if row.width != self.width {
            let bad =
                BadLine::new(line, format!("the header has {} fields, and this line has {}", self.width, row.width));
            return Err(if row.width > self.width { bad.help("a field such as `bid(1,2)` needs quotes") } else { bad });
        }
        let fields = self.positions.map(|at| at.map_or(&[][..], |at| row.field(at)));
        let [sender, receiver, message, id] = fields;
        if let Some(lacking) = [sender, receiver, message].iter().position(|field| field.is_empty()) {
            return Err(BadLine::new(line, format!("this line has no {}", Column::ALL[lacking].word())));
        }
        let invalid = |_| BadLine::new(line, "this line is not valid UTF-8");
        let ends =
            [records.agent(sender, directory).map_err(invalid)?, records.agent(receiver, directory).map_err(invalid)?];
        let message = records.message(message, directory).map_err(invalid)?;
        Ok(Record { line, id: records.id(str::from_utf8(id).map_err(invalid)?.as_bytes()), ends, message })
    }
}

impl Row {
    /// With room for any record of `text`.
    fn new(delimiter: u8, text: &[u8]) -> Self {
        Self {
            reader: ReaderBuilder::new().delimiter(delimiter).build(),
            bytes: vec![0; text.len()],
            ends: vec![0; 16],
            width: 0,
        }
    }

    /// Reads the record at the start of `text`, and gives its length, unless a quote is still open at the end.
    fn read(&mut self, text: &[u8]) -> Option<usize> {
        let (mut length, mut written) = (0, 0);
        self.width = 0;
        while length < text.len() {
            let (result, read, bytes, fields) =
                self.reader.read_record(&text[length..], &mut self.bytes[written..], &mut self.ends[self.width..]);
            (length, written, self.width) = (length + read, written + bytes, self.width + fields);
            match result {
                ReadRecordResult::Record => return Some(length),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                _ => break,
            }
        }
        None
    }

    fn field(&self, at: usize) -> &[u8] {
        self.bytes[at.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[at]].trim_ascii()
    }
}
