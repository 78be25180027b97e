//! Reads what a point's process said: the JSON of `check` or `explore`, or why there is none.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Number;

use super::process::Output;
use crate::outcome::Count;
use crate::outcome::sweep::{Answer, Findings, Status};

const REFUSED: i32 = 2;

/// Keeps a row short, whatever the process wrote.
const MOST_MESSAGE_CHARACTERS: usize = 500;

/// From the best to the worst.
const VERDICTS: [&str; 4] = ["pass", "inconclusive", "fail", "error"];

pub(super) struct Reading {
    pub status: Status,
    pub findings: Findings,
    pub message: Option<String>,
}

pub(super) fn read(output: &Output, is_net: bool) -> Reading {
    let findings = match is_net {
        true => serde_json::from_str(&output.stdout).map(Net::findings),
        false => serde_json::from_str(&output.stdout).map(Checks::findings),
    };
    let (status, message) = match (output.status.code(), &findings) {
        (Some(REFUSED), _) => (Status::Error, Some(refusal(&output.stderr))),
        (Some(0 | 1 | 3), Ok(_)) => (Status::Ok, None),
        _ => (Status::Crash, Some(last_words(output))),
    };
    let message = message.map(|message| message.chars().take(MOST_MESSAGE_CHARACTERS).collect());
    Reading { status, findings: findings.unwrap_or_default(), message }
}

fn refusal(stderr: &str) -> String {
    stderr.lines().find_map(|line| line.strip_prefix("error: ")).unwrap_or(stderr.trim()).to_owned()
}

fn last_words(output: &Output) -> String {
    let is_progress = |line: &str| line.starts_with('[');
    let lines = output.stderr.lines().map(str::trim).filter(|line| !line.is_empty() && !is_progress(line));
    lines.fold(format!("ended without a report ({})", output.status), |message, line| message + "; " + line)
}

#[derive(Deserialize)]
struct Checks {
    checks: Vec<Check>,
    /// The warnings on the whole design that are denied.
    #[serde(default)]
    faults: Vec<IgnoredAny>,
}

#[derive(Deserialize)]
struct Check {
    name: String,
    binding: Vec<Role>,
    verdict: String,
    passing: Option<String>,
    failing: Option<String>,
    by_kind: Option<BTreeMap<String, Option<String>>>,
    stats: Stats,
}

#[derive(Deserialize)]
struct Role {
    role: String,
    agent: String,
}

#[derive(Deserialize)]
struct Stats {
    states: Option<u64>,
    edges: Option<u64>,
    seconds: f64,
}

impl Checks {
    fn findings(self) -> Findings {
        let checks = || self.checks.iter();
        let verdicts = checks().map(|check| check.verdict.as_str()).chain(self.faults.first().map(|_| "fail"));
        let worst = verdicts.max_by_key(|verdict| VERDICTS.iter().position(|known| known == verdict));
        Findings {
            verdict: worst.map(str::to_owned),
            passing: total(checks().map(|check| check.passing.as_deref())),
            failing: total(checks().map(|check| check.failing.as_deref())),
            states: checks().try_fold(0_u64, |sum, check| sum.checked_add(check.stats.states?)),
            edges: checks().try_fold(0_u64, |sum, check| sum.checked_add(check.stats.edges?)),
            search_seconds: Some(to_microseconds(checks().map(|check| check.stats.seconds).sum())),
            answers: self.checks.into_iter().map(Check::answer).collect(),
        }
    }
}

impl Check {
    fn answer(self) -> Answer {
        let roles = self.binding.iter().map(|Role { role, agent }| format!(", {agent} as {role}"));
        let totals = [("passing".to_owned(), self.passing), ("failing".to_owned(), self.failing)];
        let counts = known(totals.into_iter().chain(self.by_kind.into_iter().flatten()));
        Answer { name: self.name + &String::from_iter(roles), verdict: self.verdict, counts }
    }
}

#[derive(Deserialize)]
struct Net {
    name: String,
    states: Option<String>,
    edges: Option<String>,
    max_place: Option<Number>,
    max_marking: Option<Number>,
    deadlock: Option<bool>,
    stats: Stats,
}

impl Net {
    fn findings(self) -> Findings {
        let verdict = match (self.deadlock, &self.states) {
            (Some(true), _) => "deadlock",
            (Some(false), _) => "no_deadlock",
            (None, Some(_)) => "unbounded",
            (None, None) => "inconclusive",
        };
        let [states, edges] = [&self.states, &self.edges].map(|count| count.as_ref()?.parse().ok());
        let counts = [
            ("states", self.states),
            ("edges", self.edges),
            ("max_place", self.max_place.map(|tokens| tokens.to_string())),
            ("max_marking", self.max_marking.map(|tokens| tokens.to_string())),
        ];
        let counts = known(counts.into_iter().map(|(name, count)| (name.to_owned(), count)));
        Findings {
            verdict: Some(verdict.to_owned()),
            states,
            edges,
            search_seconds: Some(to_microseconds(self.stats.seconds)),
            answers: vec![Answer { name: self.name, verdict: verdict.to_owned(), counts }],
            ..Findings::default()
        }
    }
}

fn known(counts: impl Iterator<Item = (String, Option<String>)>) -> BTreeMap<String, String> {
    counts.filter_map(|(name, count)| Some((name, count?))).collect()
}

/// The sum, if every count is known.
fn total<'a>(counts: impl Iterator<Item = Option<&'a str>>) -> Option<String> {
    let parse = |text: &str| match text.parse() {
        Ok(number) => Some(Count::Finite(number)),
        Err(_) => (text == Count::Infinite.to_string()).then_some(Count::Infinite),
    };
    let counts: Vec<Count> = counts.map(|count| parse(count?)).collect::<Option<_>>()?;
    Some(counts.iter().sum::<Count>().to_string())
}

/// No clock here is finer, and a short number is read back from JSON exactly.
pub(super) fn to_microseconds(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e6
}
