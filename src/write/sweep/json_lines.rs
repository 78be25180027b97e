//! One row as one line of JSON, and back.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::outcome::sweep::Row;
use crate::write::json::escape_unprintable;

/// Raised when a field changes its meaning or goes away. New fields do not raise it, so they need a default.
const FORMAT: u32 = 1;

const LINE_START: &[u8] = b"{\"format\":";

#[derive(Serialize)]
struct Line<'a> {
    format: u32,
    #[serde(flatten)]
    row: &'a Row,
}

#[derive(Deserialize)]
struct Versioned {
    format: u32,
}

/// The row with its format number, ending in a line break.
pub fn json_line(row: &Row) -> String {
    escape_unprintable(serde_json::to_string(&Line { format: FORMAT, row }).expect("every key is a string")) + "\n"
}

/// The row that [`json_line`] wrote. Fields that it does not know are passed over.
pub fn parse_json_line(line: &[u8]) -> Result<Row, BadLine> {
    let begins_as_a_row = line.iter().zip(LINE_START).all(|(found, expected)| found == expected);
    match serde_json::from_slice(line) {
        Ok(Versioned { format: FORMAT }) => serde_json::from_slice(line).map_err(|_| BadLine::NoRow),
        Ok(Versioned { format }) => Err(BadLine::OtherFormat(format)),
        Err(_) if begins_as_a_row => Err(BadLine::CutShort),
        Err(_) => Err(BadLine::NoRow),
    }
}

/// Why a line gives no row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BadLine {
    /// It begins as one does, but is no whole JSON value.
    CutShort,
    /// It has this format number, which this version does not read.
    OtherFormat(u32),
    /// It is something else.
    NoRow,
}

impl fmt::Display for BadLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            BadLine::CutShort => write!(f, "the row is cut short or damaged"),
            BadLine::OtherFormat(format) => write!(f, "the row has format {format}, and this version reads {FORMAT}"),
            BadLine::NoRow => write!(f, "the line is not a row of a sweep"),
        }
    }
}

impl std::error::Error for BadLine {}
