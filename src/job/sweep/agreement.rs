//! Finds runs of one input whose answers contradict each other.

use ahash::AHashMap;

use crate::outcome::sweep::{Answer, Point, Row};

/// For each input and set of further flags, the first row to give each different list of answers.
#[derive(Default)]
pub(super) struct Witnesses(AHashMap<Question, Vec<Row>>);

/// Further flags such as `--loops once` change what is asked.
type Question = (String, Vec<String>);

fn question(point: &Point) -> Question {
    (point.input.clone(), point.flags.clone())
}

impl Witnesses {
    pub fn add(&mut self, row: &Row) {
        let witnesses = self.0.entry(question(&row.point)).or_default();
        if witnesses.iter().all(|witness| witness.findings.answers != row.findings.answers) {
            witnesses.push(row.clone());
        }
    }

    /// How `row` contradicts the first witness that it does.
    pub fn against(&self, row: &Row) -> Option<String> {
        self.on(&row.point).iter().find_map(|witness| contradiction(row, witness))
    }

    /// One sentence for each answer to the question of `point` that contradicts an earlier one.
    pub fn contradictions(&self, point: &Point) -> Vec<String> {
        let witnesses = self.on(point);
        let against_earlier = |(index, row)| witnesses[..index].iter().find_map(|earlier| contradiction(row, earlier));
        witnesses.iter().enumerate().filter_map(against_earlier).collect()
    }

    fn on(&self, point: &Point) -> &[Row] {
        self.0.get(&question(point)).map_or(&[], Vec::as_slice)
    }
}

fn contradiction(row: &Row, other: &Row) -> Option<String> {
    let (what, this, that) = difference(&row.findings.answers, &other.findings.answers)?;
    let [these_flags, those_flags] = [row, other].map(|row| row.point.cost_flags().join(" "));
    Some(format!("{}: {what} is {this} with `{these_flags}`, but {that} with `{those_flags}`", row.point.case()))
}

/// What differs, with its two values. What either side does not know differs from nothing.
fn difference(these: &[Answer], those: &[Answer]) -> Option<(String, String, String)> {
    if these.is_empty() || those.is_empty() {
        return None;
    }
    if these.len() != those.len() {
        return Some(("the number of checks".to_owned(), these.len().to_string(), those.len().to_string()));
    }
    let mut pairs = these.iter().zip(those).filter(|(this, that)| this.is_conclusive() && that.is_conclusive());
    pairs.find_map(|(this, that)| {
        if this.verdict != that.verdict {
            return Some((format!("the verdict on `{}`", this.name), this.verdict.clone(), that.verdict.clone()));
        }
        this.counts.iter().find_map(|(name, count)| {
            let other = that.counts.get(name).filter(|&other| other != count)?;
            Some((format!("`{name}` of `{}`", this.name), count.clone(), other.clone()))
        })
    })
}
