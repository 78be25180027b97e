//! A sweep's points for a person to read.

use crate::outcome::Count;
use crate::outcome::sweep::{Measured, Point, Row, Status};
use crate::write::table::aligned;
use crate::write::words::{amount, grouped, number_of, printable};

const UNKNOWN: &str = "-";
const BYTES_PER_MIB: f64 = (1 << 20) as f64;

struct Column {
    heading: &'static str,
    is_numeric: bool,
    cells: Vec<String>,
}

/// A line for each point, then why any has no answer, the `disagreements`, and a summary.
pub fn table(points: &[Measured], disagreements: &[String]) -> String {
    let columns = columns(points);
    let heads = columns.iter().map(|column| column.heading.to_owned()).collect();
    let rows = (0..points.len()).map(|index| columns.iter().map(|column| column.cells[index].clone()).collect());
    let mut lines = aligned(&Vec::from_iter([heads].into_iter().chain(rows)), |column| columns[column].is_numeric);
    lines.push(String::new());

    let failures = points.iter().map(Measured::last).filter(|row| matches!(row.status, Status::Error | Status::Crash));
    lines
        .extend(failures.map(|row| {
            format!("{}: {}: {}", row.status.name(), row.point, row.message.as_deref().unwrap_or_default())
        }));
    lines.extend(disagreements.iter().map(|sentence| format!("disagreement: {sentence}")));
    lines.push(summary(points));
    lines.iter().map(|line| printable(line) + "\n").collect()
}

/// A point, as one line that a terminal can only show.
pub fn point_line(point: &Point) -> String {
    printable(&point.to_string())
}

/// What came of one run, as one such line.
pub fn row_line(row: &Row) -> String {
    let flag = if row.disagreement.is_some() { ", which DISAGREES with an earlier run" } else { "" };
    printable(&format!("{}: {} in {:.3} s{flag}", row.point, result(row), row.seconds))
}

/// Those that say nothing in this sweep are left out.
fn columns(points: &[Measured]) -> Vec<Column> {
    let column = |heading, is_numeric, cell: fn(&Measured) -> Option<String>| {
        let cells = points.iter().map(|point| cell(point).map_or(UNKNOWN.to_owned(), |text| printable(&text)));
        Column { heading, is_numeric, cells: cells.collect() }
    };
    let mut columns = vec![
        column("input", false, |it| Some(it.point().case())),
        column("plans", true, |it| it.last().plans.map(grouped)),
    ];
    let settings = [
        column("engine", false, |it| Some(it.point().engine.clone())),
        column("reduce", false, |it| it.point().reduce.clone()),
        column("threads", true, |it| Some(it.point().threads.to_string())),
    ];
    columns.extend(settings.into_iter().filter(Column::varies));
    columns.extend([
        column("result", false, |it| Some(result(it.last()).to_owned())),
        column("passing", true, |it| it.last().findings.passing.as_deref().map(count)),
        column("failing", true, |it| it.last().findings.failing.as_deref().map(count)),
        column("states", true, |it| it.last().findings.states.map(grouped)),
        column("seconds", true, seconds),
        column("MiB", true, |it| it.peak_bytes().map(|bytes| format!("{:.1}", bytes as f64 / BYTES_PER_MIB))),
        column("", false, |it| Some(if it.disagrees { "DISAGREES" } else { "" }.to_owned())),
    ]);
    columns.retain(|column| column.cells.iter().any(|cell| cell != UNKNOWN));
    columns
}

impl Column {
    fn varies(&self) -> bool {
        let mut known = self.cells.iter().filter(|&cell| cell != UNKNOWN);
        known.next().is_some_and(|first| known.any(|cell| cell != first))
    }
}

fn result(row: &Row) -> &str {
    row.findings.verdict.as_deref().filter(|_| row.status == Status::Ok).unwrap_or(row.status.name())
}

fn count(text: &str) -> String {
    text.parse().map_or_else(|_| text.to_owned(), |number| amount(&Count::Finite(number)))
}

fn seconds(point: &Measured) -> Option<String> {
    match point.last().status {
        Status::Timeout => Some(format!("> {}", point.last().time_limit)),
        _ => point.seconds().map(|seconds| format!("{seconds:.3}")),
    }
}

fn summary(points: &[Measured]) -> String {
    let number = |noun, number: usize| number_of(number, noun);
    let rows = points.iter().map(|point| point.rows().len()).sum();
    let unanswered = match points.iter().filter(|point| !point.is_answered()).count() {
        0 => String::new(),
        unanswered => format!("; {} without an answer", grouped(unanswered)),
    };
    let agreement = match points.iter().filter(|point| point.disagrees).count() {
        0 => "no answers disagree".to_owned(),
        flagged => format!("answers disagree at {}", number("point", flagged)),
    };
    format!("{} in {}{unanswered}; {agreement}", number("point", points.len()), number("row", rows))
}
