//! Random claims of every form, for a system or a process.

use fastrand::Rng;

use crate::designs::tree::{chance, pick};

/// Writes what stands in the braces of a property.
pub struct Claims<'a> {
    pub rng: &'a mut Rng,
    /// For each event, some ways to write it. Two of these lists never match one occurrence.
    pub events: &'a [Vec<String>],
    pub conditions: &'a [String],
}

impl Claims<'_> {
    /// One of any form but LTL.
    pub fn any(&mut self) -> String {
        let [a, b, c, d] = [(); 4].map(|()| self.alternatives());
        match self.rng.u8(..12) {
            0 => format!("never {a}"),
            1 => format!("never {a} after {b}"),
            2 => format!("never {a} after {b} until {c}"),
            3 => format!("never {a} after {a} after {b} until {d}"),
            4 | 5 => format!("{a} precedes {b}"),
            6 | 7 => format!("{a} leads to {b}"),
            8 => format!("possible {a}"),
            9 if !self.conditions.is_empty() => format!("invariant {}", self.rng.choice(self.conditions).unwrap()),
            _ => self.automaton(),
        }
    }

    pub fn ltl(&mut self) -> String {
        let [a, b] = [(); 2].map(|()| self.atom());
        let formula = match self.rng.u8(..12) {
            0 => format!("eventually {a}"),
            1 => format!("always eventually {a}"),
            2 => format!("eventually always not {a}"),
            3 | 4 => format!("always ({a} implies eventually {b})"),
            5 => format!("(not {a}) until {b}"),
            6 => format!("(always eventually {a}) implies (always eventually {b})"),
            _ => self.formula(3),
        };
        format!("ltl {formula}")
    }

    fn formula(&mut self, depth: usize) -> String {
        if depth == 0 || depth < 3 && chance(self.rng, 35) {
            return self.atom();
        }
        let first = self.formula(depth - 1);
        match pick(self.rng, &["not", "always", "eventually", "next", "and", "or", "implies", "until"]) {
            binary @ ("and" | "or" | "implies" | "until") => format!("({first} {binary} {})", self.formula(depth - 1)),
            unary => format!("({unary} {first})"),
        }
    }

    fn atom(&mut self) -> String {
        match self.rng.choice(self.conditions) {
            Some(condition) if chance(self.rng, 35) => format!("{{{condition}}}"),
            _ => self.event(),
        }
    }

    fn automaton(&mut self) -> String {
        let mut named = Vec::from_iter(self.events);
        self.rng.shuffle(&mut named);
        let named = Vec::from_iter(named.iter().take(2).map(|ways| self.rng.choice(*ways).unwrap()));
        let states = self.rng.usize(1..=3);
        let state = |number| {
            let mut transitions = String::new();
            for event in &named {
                if chance(self.rng, 85) {
                    transitions += &format!("{event} -> Q{} ", self.rng.usize(..states));
                }
            }
            format!("{}state Q{number} {{ {transitions}}}", if chance(self.rng, 70) { "accept " } else { "" })
        };
        Vec::from_iter((0..states).map(state)).join(" ")
    }

    fn alternatives(&mut self) -> String {
        if chance(self.rng, 15) { format!("({} or {})", self.event(), self.event()) } else { self.event() }
    }

    fn event(&mut self) -> String {
        let ways = self.rng.choice(self.events).unwrap();
        self.rng.choice(ways).unwrap().clone()
    }
}
