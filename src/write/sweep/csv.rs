//! Rows as CSV, which is safe to open in a spreadsheet.

use crate::outcome::sweep::Row;
use crate::write::words::printable;

type Column = (&'static str, fn(&Row) -> String);

const COLUMNS: &[Column] = &[
    ("input", |row| text(&row.point.input)),
    ("family", |row| optional_text(&row.point.family)),
    ("breadth", |row| number(row.point.breadth)),
    ("depth", |row| number(row.point.depth)),
    ("irrelevant", |row| number(row.point.irrelevant)),
    ("mutate", |row| number(row.point.mutate)),
    ("seed", |row| number(row.point.seed)),
    ("engine", |row| text(&row.point.engine)),
    ("reduce", |row| optional_text(&row.point.reduce)),
    ("threads", |row| row.point.threads.to_string()),
    ("flags", |row| words(&row.point.flags)),
    ("repeat", |row| row.repeat.to_string()),
    ("status", |row| row.status.name().to_owned()),
    ("verdict", |row| optional_text(&row.findings.verdict)),
    ("passing", |row| optional_text(&row.findings.passing)),
    ("failing", |row| optional_text(&row.findings.failing)),
    ("states", |row| number(row.findings.states)),
    ("edges", |row| number(row.findings.edges)),
    ("search_seconds", |row| number(row.findings.search_seconds)),
    ("seconds", |row| row.seconds.to_string()),
    ("cpu_seconds", |row| row.cpu_seconds.to_string()),
    ("peak_bytes", |row| number(row.peak_bytes)),
    ("time_limit", |row| row.time_limit.to_string()),
    ("exit_status", |row| number(row.exit_status)),
    ("message", |row| optional_text(&row.message)),
    ("disagreement", |row| optional_text(&row.disagreement)),
    ("plans", |row| number(row.plans)),
    ("bytes", |row| row.bytes.to_string()),
    ("digest", |row| text(&row.digest)),
    ("started", |row| text(&row.started)),
    ("version", |row| text(&row.version)),
    ("os", |row| text(&row.machine.os)),
    ("arch", |row| text(&row.machine.arch)),
    ("cpu", |row| optional_text(&row.machine.cpu)),
    ("cores", |row| row.machine.cores.to_string()),
    ("memory_bytes", |row| number(row.machine.memory_bytes)),
    ("command", |row| words(&row.command)),
    ("sweep", |row| words(&row.sweep)),
];

/// The names of the columns, ending in a line break.
pub fn csv_header() -> Vec<u8> {
    line(COLUMNS.iter().map(|(name, _)| (*name).to_owned()))
}

/// The row as one line, ending in a line break. What is unknown is empty.
pub fn csv_line(row: &Row) -> Vec<u8> {
    line(COLUMNS.iter().map(|(_, cell)| cell(row)))
}

fn line(cells: impl Iterator<Item = String>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells).expect("memory takes any record");
    writer.into_inner().expect("memory needs no flushing")
}

fn number(number: Option<impl ToString>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

/// A spreadsheet runs a cell that begins like a formula, quoted or not, unless an apostrophe comes first.
fn text(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

fn optional_text(cell: &Option<String>) -> String {
    cell.as_deref().map(text).unwrap_or_default()
}

/// As a POSIX shell would need them.
fn words(words: &[String]) -> String {
    let quoted = shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str));
    text(&quoted.expect("only a nul is ever refused"))
}
