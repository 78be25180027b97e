//! A reference under one binding, with its `ref`s filled in and its goals lifted and expanded.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use plancheck::conformance::Loops;
use plancheck::model::{Construct, Entry, Goal, Occurrence, Reference, ReferenceKind, Refinement, Shape, Step};
use plancheck::source::Name;

use super::NoAnswer;
use super::cast::{Cast, Instance};
use super::roles::{Binding, referred};
use super::scope::Scope;
use super::term::{EMPTY, Term, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Message,
    Action,
    Percept,
    Goal,
}

pub struct Script<'a> {
    pub cast: &'a Cast<'a>,
    pub reference: &'a Reference,
    pub binding: Binding,
    pub loops: Loops,
    pub term: Term,
    /// What the participants stand for in the block that is being read.
    scope: Scope<'a>,
    /// Each token's sort, and the role after its `by`.
    tokens: BTreeMap<Token, (Sort, Option<Name>)>,
}

impl<'a> Script<'a> {
    pub fn new(cast: &'a Cast<'a>, reference: &'a Reference, binding: Binding, loops: Loops) -> Result<Self, NoAnswer> {
        let mut scope = Scope::new(cast, None, None);
        scope.bound = binding.clone();
        let mut script = Self { cast, scope, reference, binding, loops, term: EMPTY, tokens: BTreeMap::new() };
        script.term = script.block(&reference.body)?;
        Ok(script)
    }

    pub fn is_protocol(&self) -> bool {
        self.reference.kind == ReferenceKind::Protocol
    }

    pub fn names(&self, event: Name) -> bool {
        self.named().any(|it| it == event)
    }

    pub fn named(&self) -> impl Iterator<Item = Name> {
        self.tokens.keys().map(|token| token.name)
    }

    pub fn is(&self, token: Token, sort: Sort) -> bool {
        self.tokens.get(&token).is_some_and(|it| it.0 == sort)
    }

    pub fn all(&self, sort: Sort) -> impl Iterator<Item = Token> {
        self.tokens.keys().copied().filter(move |&token| self.is(token, sort))
    }

    /// The scenario's token for an occurrence of `name` in `agent`.
    pub fn occurrence(&self, name: Name, agent: Name) -> Option<Token> {
        let token = Token { name, from: None, to: None };
        let (_, by) = self.tokens.get(&token)?;
        let agent = self.cast.instance(agent)?;
        by.is_none_or(|role| agent.plays(role)).then_some(token)
    }

    /// Whether the agent plays a role that takes part, but has no part itself.
    pub fn leaves_unbound(&self, agent: &Instance) -> bool {
        let mut parties =
            self.tokens.keys().flat_map(|it| [it.from, it.to]).flatten().chain(self.binding.values().copied());
        self.binding.keys().any(|&role| agent.plays(role)) && !parties.any(|it| it == agent.name)
    }

    /// The token for something that passes from an agent to another, or to the outside.
    pub fn passage(&self, name: Name, from: Name, to: Option<Name>) -> Option<Token> {
        let arrow = Token { name, from: Some(from), to };
        if self.tokens.contains_key(&arrow) { Some(arrow) } else { self.occurrence(name, from) }
    }

    /// Whether the environment may give this token to this agent.
    pub fn is_for(&self, token: Token, agent: Name) -> bool {
        token.to == Some(agent) || self.occurrence(token.name, agent) == Some(token)
    }

    fn block(&mut self, block: &[Step<Entry>]) -> Result<Term, NoAnswer> {
        let mut steps: Vec<_> = block.iter().map(|step| step.shape.clone()).collect();
        while self.lift(&mut steps) {}
        steps.iter().map(|step| self.step(step)).collect::<Result<_, _>>().map(Term::Seq)
    }

    fn step(&mut self, step: &Shape<Entry>) -> Result<Term, NoAnswer> {
        if let Shape::Derived(construct, blocks) = step {
            return self.derived(construct, &blocks[0]);
        }
        let regions = step.regions().iter().map(|region| self.block(region)).collect::<Result<Vec<_>, _>>()?;
        Ok(match step {
            Shape::Leaf(entry) => self.entry(*entry)?,
            Shape::Par(_) => Term::Par(regions),
            Shape::Alt(_) => Term::Alt(regions),
            Shape::Opt(_) => Term::Alt(vec![Term::Seq(regions), EMPTY]),
            Shape::Loop(_) | Shape::Forever(_) if self.loops == Loops::Once => Term::Seq(regions),
            Shape::Loop(_) | Shape::Forever(_) => Term::Loop(Box::new(Term::Seq(regions))),
            _ => unreachable!("there is no other shape"),
        })
    }

    fn derived(&mut self, construct: &Construct, block: &[Step<Entry>]) -> Result<Term, NoAnswer> {
        let (name, instances) = match construct {
            Construct::Each(it) | Construct::Some(it) => (it.name.name, self.scope.among(it).0),
            Construct::Let(name, instance) => (name.name, self.scope.party(instance).0),
            Construct::Times(least, most) => {
                return Ok(match self.scope.rounds(least, most, self.loops) {
                    (_, 0) => EMPTY,
                    (least, most) => Term::Times { body: self.block(block)?.into(), least, most },
                });
            }
            Construct::If(_) => unreachable!("only a plan has one"),
        };
        let (outer, mut copies) = (self.scope.clone(), Vec::new());
        for instance in instances {
            self.scope = outer.with(name, instance);
            copies.push(self.block(block)?);
        }
        self.scope = outer;
        match construct {
            Construct::Each(_) => Ok(Term::Each(copies)),
            _ if copies.is_empty() => Err(NoAnswer::WrongInput),
            _ => Ok(Term::Some(copies)),
        }
    }

    fn entry(&mut self, entry: Entry) -> Result<Term, NoAnswer> {
        match entry {
            Entry::Stop => Ok(Term::Stop),
            Entry::Ref(other) => self.block(&referred(self.cast.design, other.name)?.body),
            Entry::Arrow { from, to, name } => {
                let [from, to] = [from, to].map(|it| self.scope.bound.get(&it.name).copied());
                let sort = match (from, to) {
                    (None, _) => Sort::Percept,
                    (_, None) => Sort::Action,
                    _ => Sort::Message,
                };
                self.token(Token { name, from, to }, sort, None)
            }
            Entry::Occurs { kind, name, by } => {
                // A scenario's token is only a name, so a step by one instance counts in all of its type.
                let kind_of = |name| Some(self.cast.instance(*self.scope.bound.get(&name)?)?.kind.name.name);
                let (token, by) =
                    (Token { name, from: None, to: None }, by.map(|it| kind_of(it.name).unwrap_or(it.name)));
                match kind {
                    Occurrence::Percept => self.token(token, Sort::Percept, by),
                    Occurrence::Action => self.token(token, Sort::Action, by),
                    Occurrence::Goal => self.goal(name, by),
                }
            }
        }
    }

    fn token(&mut self, token: Token, sort: Sort, by: Option<Name>) -> Result<Term, NoAnswer> {
        let agrees = *self.tokens.entry(token).or_insert((sort, by)) == (sort, by);
        if agrees { Ok(Term::Token(token)) } else { Err(NoAnswer::Unspecified) }
    }

    /// A goal G with children C stands for `G | G C | C`.
    fn goal(&mut self, name: Name, by: Option<Name>) -> Result<Term, NoAnswer> {
        let itself = self.token(Token { name, from: None, to: None }, Sort::Goal, by)?;
        let Some(goal) = self.cast.design.goals.iter().find(|goal| goal.name.name == name) else { return Ok(itself) };
        let children = goal.children.iter().map(|child| self.goal(child.name, by)).collect::<Result<_, _>>()?;
        let children = match goal.refinement {
            Refinement::And => Term::Par(children),
            Refinement::Seq => Term::Seq(children),
            Refinement::Or => Term::Ways(children),
        };
        Ok(Term::Ways(vec![itself.clone(), Term::Seq(vec![itself, children.clone()]), children]))
    }

    /// Replaces one list of children by their parent: the leftmost, then the longest, then by name.
    fn lift(&self, steps: &mut Vec<Shape<Entry>>) -> bool {
        for at in 0..steps.len() {
            let Shape::Leaf(Entry::Occurs { kind, by, .. }) = steps[at] else { continue };
            let role = by.map(|role| role.name);
            let parents = self.cast.design.goals.iter().filter(|goal| begins_with_children(&steps[at..], goal, role));
            let rank = |goal: &&Goal| (Reverse(goal.children.len()), &self.cast.design.names[goal.name.name]);
            if let Some(parent) = parents.min_by_key(rank) {
                let lifted = Shape::Leaf(Entry::Occurs { kind, name: parent.name.name, by });
                steps.splice(at..at + parent.children.len(), [lifted]);
                return true;
            }
        }
        false
    }
}

fn begins_with_children(steps: &[Shape<Entry>], goal: &Goal, role: Option<Name>) -> bool {
    let is_child = |(at, child): (usize, Name)| match steps.get(at) {
        Some(Shape::Leaf(Entry::Occurs { kind: Occurrence::Goal, name, by })) => {
            *name == child && by.map(|it| it.name) == role
        }
        _ => false,
    };
    (goal.refinement == Refinement::Seq || goal.children.len() == 1)
        && goal.children.iter().map(|child| child.name).enumerate().all(is_child)
}
