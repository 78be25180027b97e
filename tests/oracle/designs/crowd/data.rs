//! Random expressions.

use super::{Kind, Spot, Writer};
use crate::designs::tree::{Body, line};

impl Writer {
    pub(super) fn condition(&mut self, spot: &Spot) -> String {
        match (self.rng.u8(..10), self.worker(spot)) {
            (0, Some(worker)) => format!("{worker} in team"),
            (1, Some(worker)) => format!("peer {} {worker}", self.one_of(&["==", "!="])),
            (2, _) => format!("({} {} {})", self.condition(spot), self.one_of(&["and", "or"]), self.condition(spot)),
            _ => self.one_of(&[
                "flag",
                "flag",
                "not flag",
                "not flag",
                "any",
                "n == 0",
                "n > 0",
                "n < 2",
                "size(team) > 0",
                "size(team) < 2",
                "peer == none",
            ]),
        }
    }

    /// Now and then one that can be a `range` fault.
    pub(super) fn assignment(&mut self, spot: &Spot) -> Body {
        let text = match (self.rng.u8(..24), self.worker(spot)) {
            (0, _) => self.one_of(&["n = n + 1", "n = n - 1", "n = 2 / n", "n = size(team)"]),
            (1..6, Some(worker)) => format!("team = team {} {worker}", self.one_of(&["+", "+", "-"])),
            (6..10, Some(worker)) => format!("peer = {worker}"),
            (10..13, _) => format!("flag = {}", self.condition(spot)),
            _ => {
                self.one_of(&["flag = true", "flag = true", "flag = not flag", "n = (n + 1) % 3", "n = 1", "team = {}"])
            }
        };
        line(format!("set {text}"))
    }

    /// A worker that is surely somebody, if one can be named.
    pub(super) fn worker(&mut self, spot: &Spot) -> Option<String> {
        let mut names: Vec<&str> = spot.bound.iter().map(String::as_str).collect();
        names.extend((spot.sender == Some(Kind::Worker)).then_some("sender"));
        names.extend((spot.agent == Kind::Worker).then_some("self"));
        names.extend(self.has_favourite.then_some("Worker[2]"));
        self.rng.choice(names).map(str::to_owned)
    }

    /// What stands after the name in the head of an `each` or a `some`.
    pub(super) fn among(&mut self, spot: &Spot) -> String {
        let among = self.one_of(&[": Worker", ": Worker", ": Hand", " in team", " in team"]);
        match (self.rng.u8(..8), self.worker(spot)) {
            (0, _) => format!("{among} except peer"),
            (1..4, Some(worker)) => format!("{among} except {worker}"),
            _ => among,
        }
    }
}
