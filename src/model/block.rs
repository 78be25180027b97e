//! The control structure that plans, protocols and scenarios share.

use super::{Expression, Form, Ident};
use crate::source::{Name, Span};

/// Steps that run in order. `L` is the type of the steps that are not blocks themselves.
pub type Block<L> = Vec<Step<L>>;

/// One step of a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step<L> {
    /// What it does.
    pub shape: Shape<L>,
    /// The whole of a leaf, or the keyword that opens a block.
    pub span: Span,
}

/// What a step does. A statement with a list, such as `post A, B`, is a `Par` of leaves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape<L> {
    /// One statement, or one entry of a reference.
    Leaf(L),
    /// All regions, side by side.
    Par(Vec<Block<L>>),
    /// Exactly one region.
    Alt(Vec<Block<L>>),
    /// The block, or nothing.
    Opt(Block<L>),
    /// The block, one or more times.
    Loop(Block<L>),
    /// The block, again and again, with no way out. Only plans have it.
    Forever(Block<L>),
    /// Blocks whose meaning depends on instances, constants or variables. An `If` has two, and the others one.
    Derived(Box<Construct>, Vec<Block<L>>),
}

/// What is done with the blocks of a [`Shape::Derived`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Construct {
    /// `each`: a copy for every instance, side by side.
    Each(Quantifier),
    /// `some`: the copy for any one instance.
    Some(Quantifier),
    /// `if`: the first if the condition holds, and else the second. Only plans have it.
    If(Expression),
    /// `loop A..B`
    Times(Expression, Expression),
    /// The name stands for this instance. That is how a reference has `Bidder[2]` as a participant.
    Let(Ident, Expression),
}

/// `NAME: TYPE [except AGENTS]`, or in a plan also `NAME in SET [except AGENTS]`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quantifier {
    /// It stands for the instance in each copy.
    pub name: Ident,
    /// A [`Form::All`] of the type or role, or else the set.
    pub among: Expression,
    /// Those that are left out.
    pub except: Vec<Expression>,
}

impl Construct {
    /// The word that it begins with.
    pub fn keyword(&self) -> &'static str {
        match self {
            Construct::Each(_) => "each",
            Construct::Some(_) => "some",
            Construct::If(_) => "if",
            Construct::Times(..) => "loop",
            Construct::Let(..) => "let",
        }
    }

    /// The name that it gives a meaning in its block, with what that is taken from.
    pub fn binding(&self) -> Option<(Ident, &Expression)> {
        match self {
            Construct::Each(it) | Construct::Some(it) => Some((it.name, &it.among)),
            Construct::Let(name, instance) => Some((*name, instance)),
            Construct::If(_) | Construct::Times(..) => None,
        }
    }

    /// In a reference: the name that it gives to an instance, with the agent type or the role of that.
    pub fn bound_type(&self) -> Option<(Name, Ident)> {
        let (name, among) = self.binding()?;
        match &among.form {
            Form::All(role) => Some((name.name, *role)),
            Form::Path(path) => Some((name.name, path[0].name)),
            _ => None,
        }
    }

    /// The expressions in its head.
    pub fn expressions(&self) -> Vec<&Expression> {
        match self {
            Construct::Each(it) | Construct::Some(it) => [&it.among].into_iter().chain(&it.except).collect(),
            Construct::If(only) | Construct::Let(_, only) => vec![only],
            Construct::Times(least, most) => vec![least, most],
        }
    }
}

impl<L> Shape<L> {
    /// The blocks directly inside.
    pub fn regions(&self) -> &[Block<L>] {
        match self {
            Shape::Leaf(_) => &[],
            Shape::Par(regions) | Shape::Alt(regions) | Shape::Derived(_, regions) => regions,
            Shape::Opt(body) | Shape::Loop(body) | Shape::Forever(body) => std::slice::from_ref(body),
        }
    }

    /// The same shape, with its leaf or its regions replaced.
    pub fn map<M>(&self, leaf: impl FnOnce(&L) -> Shape<M>, mut region: impl FnMut(&Block<L>) -> Block<M>) -> Shape<M> {
        match self {
            Shape::Leaf(it) => leaf(it),
            Shape::Par(regions) => Shape::Par(regions.iter().map(region).collect()),
            Shape::Alt(regions) => Shape::Alt(regions.iter().map(region).collect()),
            Shape::Opt(body) => Shape::Opt(region(body)),
            Shape::Loop(body) => Shape::Loop(region(body)),
            Shape::Forever(body) => Shape::Forever(region(body)),
            Shape::Derived(construct, regions) => {
                Shape::Derived(construct.clone(), regions.iter().map(region).collect())
            }
        }
    }
}

/// Every step of `block`, at any depth, in the order written.
pub fn steps<L>(block: &[Step<L>]) -> impl Iterator<Item = &Step<L>> {
    let mut open = smallvec::SmallVec::<[_; 8]>::from_iter([block.iter()]);
    std::iter::from_fn(move || {
        loop {
            let Some(step) = open.last_mut()?.next() else {
                open.pop();
                continue;
            };
            open.extend(step.shape.regions().iter().rev().map(|region| region.iter()));
            return Some(step);
        }
    })
}

/// Every leaf of `block` with its span, at any depth, in the order written.
pub fn leaves<L>(block: &[Step<L>]) -> impl Iterator<Item = (&L, Span)> {
    steps(block).filter_map(|step| if let Shape::Leaf(leaf) = &step.shape { Some((leaf, step.span)) } else { None })
}
