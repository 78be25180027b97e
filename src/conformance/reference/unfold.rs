//! A reference with its copies written out, for notations that have no instances or constants.

use super::{Library, Size};
use crate::conformance::Loops;
use crate::conformance::index::{AgentId, Index};
use crate::model::{Block, Construct, Entry, Ident, Reference, Shape, Step};
use crate::source::{Diagnostic, Name, Names, Span};

/// Steps with no [`Shape::Derived`] among them, and with a `ref` only to the references that it `keeps`. The names of
/// the instances are added to `names`. Roles stay as they are, so no agent need be declared but those with instances.
pub(in crate::conformance) fn unfold(
    (index, library): (&Index, &Library),
    reference: &Reference,
    keeps: &dyn Fn(Name) -> bool,
    names: &mut Names,
) -> Result<Block<Entry>, Vec<Diagnostic>> {
    // Only a reference that can be written out is sure to have no unknown `ref`, and no circle of them.
    library.script(index, reference)?;
    let mut unfolder = Unfolder { index, library, keeps, names, bound: Vec::new(), size: Size::default() };
    unfolder.block(&reference.body, 0).map_err(|error| vec![error])
}

struct Unfolder<'a> {
    index: &'a Index<'a>,
    library: &'a Library<'a>,
    keeps: &'a dyn Fn(Name) -> bool,
    names: &'a mut Names,
    /// The innermost last.
    bound: Vec<(Name, AgentId)>,
    size: Size,
}

impl Unfolder<'_> {
    fn block(&mut self, block: &Block<Entry>, depth: usize) -> Result<Block<Entry>, Diagnostic> {
        block.iter().map(|step| Ok(Step { shape: self.step(step, depth)?, span: step.span })).collect()
    }

    fn step(&mut self, Step { shape, span }: &Step<Entry>, depth: usize) -> Result<Shape<Entry>, Diagnostic> {
        self.size.add_step(depth, *span)?;
        Ok(match *shape {
            Shape::Leaf(Entry::Arrow { from, to, name }) => {
                Shape::Leaf(Entry::Arrow { from: self.party(from), to: self.party(to), name })
            }
            Shape::Leaf(Entry::Occurs { kind, name, by }) => {
                Shape::Leaf(Entry::Occurs { kind, name, by: by.map(|by| self.party(by)) })
            }
            // The steps of a `ref` may use the names that are bound where it stands.
            Shape::Leaf(Entry::Ref(target)) if !self.bound.is_empty() || !(self.keeps)(target.name) => {
                let target = self.library.named(target.name).expect("the script has found it");
                Shape::Par(vec![self.block(&target.body, depth + 1)?])
            }
            Shape::Derived(ref construct, ref blocks) => self.derived(construct, &blocks[0], *span, depth + 1)?,
            ref shape => {
                let regions = shape.regions().iter().map(|region| self.block(region, depth + 1));
                let mut regions = regions.collect::<Result<Vec<_>, _>>()?.into_iter();
                shape.map(|&leaf| Shape::Leaf(leaf), |_| regions.next().unwrap_or_default())
            }
        })
    }

    fn derived(
        &mut self,
        construct: &Construct,
        block: &Block<Entry>,
        span: Span,
        depth: usize,
    ) -> Result<Shape<Entry>, Diagnostic> {
        if let Some(error) = self.index.errors.first() {
            return Err(error.clone());
        }
        let bound = |name| self.agent(name);
        let (name, agents) = match construct {
            Construct::Each(it) | Construct::Some(it) => (it.name, self.index.instances_of(it, &bound)?),
            Construct::Let(name, instance) => (*name, vec![self.index.participant(instance, &bound)?]),
            Construct::Times(least, most) => {
                let (least, most) = self.index.rounds([least, most], Loops::Exact)?;
                let round = |at| {
                    self.size.add_step(depth, span)?;
                    let steps = self.block(block, depth)?;
                    Ok(Step { shape: if at < least { Shape::Par(vec![steps]) } else { Shape::Opt(steps) }, span })
                };
                return Ok(Shape::Par(vec![(0..most).map(round).collect::<Result<_, _>>()?]));
            }
            Construct::If(_) => unreachable!("only a plan has one"),
        };
        let copy = |agent| {
            self.size.add_step(depth, span)?;
            self.bound.push((name.name, agent));
            self.block(block, depth).inspect(|_| _ = self.bound.pop())
        };
        let copies: Vec<_> = agents.into_iter().map(copy).collect::<Result<_, _>>()?;
        match construct {
            Construct::Some(_) if copies.is_empty() => Err(super::nothing_to_choose(span)),
            Construct::Some(_) => Ok(Shape::Alt(copies)),
            _ => Ok(Shape::Par(copies)),
        }
    }

    fn agent(&self, name: Name) -> Option<AgentId> {
        self.bound.iter().rfind(|it| it.0 == name).map(|it| it.1)
    }

    fn party(&mut self, party: Ident) -> Ident {
        let instance = self.agent(party.name).map(|agent| self.names.intern(self.index.agent_name(agent)));
        Ident { name: instance.unwrap_or(party.name), ..party }
    }
}
