//! Random protocols and scenarios.

use std::fmt;

use fastrand::Rng;

use super::cast::Part;
use super::tree::Keyword::{Alt, Loop, Opt, Par};
use super::tree::{Keyword, Tree, braced, chance, pick, random_block};

pub type Steps = Vec<Tree<Step>>;

/// One line of a reference, and what a design must do for it.
#[derive(Clone)]
pub struct Step {
    text: String,
    pub meaning: Meaning,
}

#[derive(Clone)]
pub enum Meaning {
    Token(Token),
    /// A `ref`, or one way to realise a goal.
    Steps(Steps),
    Stop,
}

#[derive(Clone)]
pub struct Token {
    pub name: String,
    /// Who makes it, or takes it if it is a percept.
    pub part: Part,
    pub sort: Sort,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    MessageTo(Part),
    Action,
    Percept,
    Goal,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Writes references of one kind.
pub struct Author {
    pub is_protocol: bool,
    parts: Vec<Part>,
    /// Every token so far.
    pub tokens: Vec<Token>,
    /// The goals and references that the steps so far refer to.
    pub declarations: String,
    /// How often, in a hundred, a step repeats an earlier one.
    repeats: u8,
    /// How often, in a hundred, a block ends in `stop`.
    stops: u8,
    earlier: Vec<Step>,
}

impl Author {
    pub fn random(rng: &mut Rng, parts: &[Part]) -> Self {
        Self {
            is_protocol: rng.bool(),
            parts: parts.to_vec(),
            tokens: Vec::new(),
            declarations: String::new(),
            repeats: pick(rng, &[0, 0, 15, 50]),
            stops: pick(rng, &[0, 0, 0, 30]),
            earlier: Vec::new(),
        }
    }

    pub fn keyword(&self) -> &'static str {
        if self.is_protocol { "protocol" } else { "scenario" }
    }

    /// A block of about `size` tokens.
    pub fn steps(&mut self, rng: &mut Rng, mut size: usize) -> Steps {
        let mut steps = Vec::new();
        while size > 0 {
            let share = rng.usize(1..=size);
            if chance(rng, 35) {
                steps
                    .push(random_block(rng, &[Par, Par, Alt, Alt, Opt, Loop, Loop], |rng| self.region(rng, share / 2)));
                size -= share;
            } else if chance(rng, 6) {
                steps.push(self.reference_to(rng, share));
                size -= share;
            } else {
                let before = self.tokens.len();
                steps.push(Tree::Leaf(self.step(rng)));
                // A goal's children count too.
                size = size.saturating_sub((self.tokens.len() - before).max(1));
            }
        }
        steps
    }

    fn region(&mut self, rng: &mut Rng, size: usize) -> Steps {
        let size = if chance(rng, 5) { 0 } else { size.max(1) };
        let mut steps = self.steps(rng, size);
        if chance(rng, self.stops) {
            steps.push(Tree::Leaf(Step { text: "stop".to_owned(), meaning: Meaning::Stop }));
        }
        steps
    }

    fn reference_to(&mut self, rng: &mut Rng, size: usize) -> Tree<Step> {
        let steps = self.region(rng, size);
        let name = format!("Part{}", self.declarations.len());
        self.declarations += &braced(&format!("{} {name}", self.keyword()), &steps);
        Tree::Leaf(Step { text: format!("ref {name}"), meaning: Meaning::Steps(steps) })
    }

    fn step(&mut self, rng: &mut Rng) -> Step {
        if !self.earlier.is_empty() && chance(rng, self.repeats) {
            return pick(rng, &self.earlier);
        }
        let part = pick(rng, &self.parts);
        let others: Vec<Part> = self.parts.iter().copied().filter(|&it| it != part).collect();
        let usual = if self.is_protocol { Sort::MessageTo(pick(rng, &others)) } else { Sort::Goal };
        let sort = pick(rng, &[usual, usual, usual, Sort::Action, Sort::Action, Sort::Percept]);
        let token = self.token(rng, part, sort);
        let name = &token.name;
        let by = if chance(rng, 20) { format!(" by {}", part.role) } else { String::new() };
        let text = match (sort, self.is_protocol) {
            (Sort::MessageTo(receiver), _) => format!("{part} -> {receiver}: {name}"),
            (Sort::Action, true) => format!("{part} -> World: {name}"),
            (Sort::Percept, true) => format!("World -> {part}: {name}"),
            (Sort::Action, false) => format!("action {name}{by}"),
            (Sort::Percept, false) => format!("percept {name}{by}"),
            (Sort::Goal, _) => format!("goal {name}{by}"),
        };
        let mut step = Step { text, meaning: Meaning::Token(token.clone()) };
        if sort == Sort::Goal && chance(rng, 30) {
            step = self.refine(rng, step, &token, &by);
        }
        self.earlier.push(step.clone());
        step
    }

    fn token(&mut self, rng: &mut Rng, part: Part, sort: Sort) -> Token {
        let letter = match sort {
            Sort::MessageTo(_) => 'M',
            Sort::Action => 'A',
            Sort::Percept => 'P',
            Sort::Goal => 'G',
        };
        // In a protocol, one name between other participants is another token.
        let number = if self.is_protocol && chance(rng, 15) { 0 } else { self.tokens.len() };
        let token = Token { name: format!("{letter}{number}"), part, sort };
        self.tokens.push(token.clone());
        token
    }

    /// Gives a goal children, and picks one way to realise it.
    fn refine(&mut self, rng: &mut Rng, itself: Step, goal: &Token, by: &str) -> Step {
        let (mut names, mut children) = (Vec::new(), Vec::new());
        for _ in 0..pick(rng, &[1, 2, 2]) {
            let token = self.token(rng, goal.part, Sort::Goal);
            let child = Step { text: format!("goal {}{by}", token.name), meaning: Meaning::Token(token.clone()) };
            children.push(if chance(rng, 15) { self.refine(rng, child, &token, by) } else { child });
            names.push(token.name);
        }
        let (word, keyword) =
            pick::<(_, Option<Keyword>)>(rng, &[("seq", None), ("and", Some(Par)), ("or", Some(Alt))]);
        self.declarations += &format!("goal {} = {word} {}\n", goal.name, names.join(", "));

        let can_be_lifted = keyword.is_none() || children.len() == 1;
        let listed = children.iter().map(|it| it.text.clone()).collect::<Vec<_>>().join("\n");
        let text = if can_be_lifted && rng.bool() { listed } else { itself.text.clone() };

        let (itself, children) = (vec![Tree::Leaf(itself)], children.into_iter().map(Tree::Leaf));
        let children: Steps = match keyword {
            Some(keyword) => vec![Tree::Block(keyword, children.map(|it| vec![it]).collect())],
            None => children.collect(),
        };
        let both = [itself.clone(), children.clone()].concat();
        Step { text, meaning: Meaning::Steps(pick(rng, &[itself, both, children])) }
    }
}
