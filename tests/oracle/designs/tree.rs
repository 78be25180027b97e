//! Blocks of steps, and their text.

use std::fmt::Display;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Par,
    Alt,
    Opt,
    Loop,
    Forever,
}

#[derive(Clone)]
pub enum Tree<L> {
    Leaf(L),
    Block(Keyword, Vec<Vec<Tree<L>>>),
}

/// Statements of a plan.
pub type Body = Vec<Tree<String>>;

pub fn line(statement: impl Into<String>) -> Body {
    vec![Tree::Leaf(statement.into())]
}

pub fn block(keyword: Keyword, regions: impl Into<Vec<Body>>) -> Body {
    vec![Tree::Block(keyword, regions.into())]
}

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

/// True so many times in a hundred.
pub fn chance(rng: &mut Rng, percent: u8) -> bool {
    rng.u8(..100) < percent
}

/// A block of `par` or `alt` with two or three regions, or of another keyword with one.
pub fn random_block<L>(
    rng: &mut Rng,
    keywords: &[Keyword],
    mut region: impl FnMut(&mut Rng) -> Vec<Tree<L>>,
) -> Tree<L> {
    let keyword = pick(rng, keywords);
    let regions = if matches!(keyword, Keyword::Par | Keyword::Alt) { pick(rng, &[2, 2, 2, 2, 2, 2, 2, 3]) } else { 1 };
    Tree::Block(keyword, (0..regions).map(|_| region(rng)).collect())
}

/// `head { ... }`, with one step on each line.
pub fn braced<L: Display>(head: &str, steps: &[Tree<L>]) -> String {
    format!("{head} {{\n{}}}\n", indented(steps))
}

fn indented<L: Display>(steps: &[Tree<L>]) -> String {
    let text = |step: &Tree<L>| match step {
        Tree::Leaf(leaf) => format!("{leaf}\n"),
        Tree::Block(keyword, regions) => {
            let (head, between) = match keyword {
                Keyword::Par => ("par", "} and {\n"),
                Keyword::Alt => ("alt", "} or {\n"),
                Keyword::Opt => ("opt", ""),
                Keyword::Loop => ("loop", ""),
                Keyword::Forever => ("forever", ""),
            };
            format!("{head} {{\n{}}}\n", regions.iter().map(|it| indented(it)).collect::<Vec<_>>().join(between))
        }
    };
    steps.iter().map(text).collect::<String>().lines().map(|line| format!("  {line}\n")).collect()
}
