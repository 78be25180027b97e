//! What a sweep measured, as plain data.
//!
//! A sweep reads its rows back to carry on, so their fields are also those of its JSON lines.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// One input, with one way of searching it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Point {
    /// A path as it was given, or the arguments of `plancheck generate`.
    pub input: String,
    /// The family of a generated design.
    pub family: Option<String>,
    /// The breadth of a generated design.
    pub breadth: Option<u32>,
    /// The depth of a generated design.
    pub depth: Option<u32>,
    /// The percentage of a random tree's events that are irrelevant.
    pub irrelevant: Option<u8>,
    /// The number of faults seeded into a generated design.
    pub mutate: Option<u32>,
    /// The seed of a generated design, if it has an effect.
    pub seed: Option<u64>,
    /// The value of `--engine`.
    pub engine: String,
    /// The value of `--reduce`. A net has none.
    pub reduce: Option<String>,
    /// The value of `--threads`.
    pub threads: usize,
    /// The further flags of `check`.
    pub flags: Vec<String>,
}

impl Point {
    /// How each value that a sweep gives a constant begins, among the flags.
    pub(crate) const SET: &str = "--set=";

    /// The input, and the values that the sweep gives its constants, as in `call.mas Bidders=3`.
    pub fn case(&self) -> String {
        let values = self.flags.iter().filter_map(|flag| flag.strip_prefix(Self::SET));
        values.fold(self.input.clone(), |case, value| format!("{case} {value}"))
    }

    /// The flags that may change the cost, and never an answer.
    pub fn cost_flags(&self) -> Vec<String> {
        let values = [Some(self.engine.clone()), self.reduce.clone(), Some(self.threads.to_string())];
        let flags = ["--engine", "--reduce", "--threads"].into_iter().zip(values);
        flags.filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten().collect()
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.case(), self.cost_flags().join(" "))
    }
}

/// One process that ran a point. Times are in seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// What was run.
    #[serde(flatten)]
    pub point: Point,
    /// Which run of the point this is, from 1.
    pub repeat: u32,
    /// How the process ended.
    pub status: Status,
    /// What it reported.
    #[serde(flatten)]
    pub findings: Findings,
    /// The time on the clock, from the start of the process to its end.
    pub seconds: f64,
    /// The processor time of all its threads.
    pub cpu_seconds: f64,
    /// The most memory that it had resident, if that is known.
    pub peak_bytes: Option<u64>,
    /// The time that it was allowed.
    pub time_limit: f64,
    /// Its exit status, unless it was killed.
    pub exit_status: Option<i32>,
    /// What went wrong, unless the status is [`Status::Ok`].
    pub message: Option<String>,
    /// How its answer contradicts that of an earlier row.
    pub disagreement: Option<String>,
    /// The number of plans, if the input is a design that can be read.
    pub plans: Option<usize>,
    /// The size of the input.
    pub bytes: u64,
    /// A hash of the input's content.
    pub digest: String,
    /// When the process started, in RFC 3339.
    pub started: String,
    /// The version of the program that ran.
    pub version: String,
    /// Where it ran.
    pub machine: Machine,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// The command line of the whole sweep, if it had one.
    pub sweep: Vec<String>,
}

/// How the process of a point ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It gave a report, whatever the verdict.
    Ok,
    /// It was killed at the time limit.
    Timeout,
    /// It refused its input or its flags, or those of one check.
    Error,
    /// It ended in any other way, as when memory runs out.
    Crash,
}

impl Status {
    /// As the rows spell it.
    pub fn name(self) -> &'static str {
        match self {
            Status::Ok => "ok",
            Status::Timeout => "timeout",
            Status::Error => "error",
            Status::Crash => "crash",
        }
    }
}

/// What a report said, summed over its checks. Without a report it is all empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// The worst verdict of any check.
    pub verdict: Option<String>,
    /// The runs that pass, in decimal digits or as `infinite`.
    pub passing: Option<String>,
    /// The runs that fail, likewise.
    pub failing: Option<String>,
    /// The states that were searched.
    pub states: Option<u64>,
    /// The edges that were followed.
    pub edges: Option<u64>,
    /// The time of the searches alone.
    pub search_seconds: Option<f64>,
    /// One for each check, or one for a net.
    pub answers: Vec<Answer>,
}

/// What one check found that no engine, reduction or number of threads may change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// The name of the check, with its binding of roles, or of the net.
    pub name: String,
    /// That of `check`; or for a net `deadlock`, `no_deadlock`, `unbounded` or `inconclusive`.
    pub verdict: String,
    /// The counts that are known, by their names in the report.
    pub counts: BTreeMap<String, String>,
}

impl Answer {
    /// Whether it says something about the input, and not only about a limit or a refusal.
    pub fn is_conclusive(&self) -> bool {
        !matches!(self.verdict.as_str(), "inconclusive" | "error")
    }
}

/// A computer, as far as it bears on a measurement.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Machine {
    /// The operating system.
    pub os: String,
    /// The instruction set.
    pub arch: String,
    /// The processor's model.
    pub cpu: Option<String>,
    /// The cores that the sweep may use.
    pub cores: usize,
    /// The installed memory.
    pub memory_bytes: Option<u64>,
}

/// A point with its runs.
#[derive(Clone, Debug)]
pub struct Measured {
    /// At least one, and only the last may have another status than [`Status::Ok`].
    pub(crate) rows: Vec<Row>,
    /// Whether another run of the same input gave another answer.
    pub disagrees: bool,
}

impl Measured {
    /// What was run.
    pub fn point(&self) -> &Point {
        &self.last().point
    }

    /// Its runs, in order.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The run whose status is that of the point.
    pub fn last(&self) -> &Row {
        self.rows.last().expect("a measured point has a row")
    }

    /// Whether every run ended in time, with a conclusive verdict for every check.
    pub fn is_answered(&self) -> bool {
        self.last().status == Status::Ok && self.last().findings.answers.iter().all(Answer::is_conclusive)
    }

    /// The median time on the clock, if every run gave a report.
    pub fn seconds(&self) -> Option<f64> {
        (self.last().status == Status::Ok).then(|| median(self.rows.iter().map(|row| row.seconds).collect()))
    }

    /// The greatest peak memory of any run.
    pub fn peak_bytes(&self) -> Option<u64> {
        self.rows.iter().filter_map(|row| row.peak_bytes).max()
    }
}

/// The median of at least one value.
pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
