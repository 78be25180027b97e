//! A reference with each `ref` replaced by the steps that it stands for.

use ahash::AHashMap;

use super::Size;
use crate::model::{Block, Design, Entry, Ident, Reference, ReferenceKind, Shape, Step};
use crate::source::{Diagnostic, Name};

/// The steps of `reference`, none of which is a `ref`.
pub(super) fn write_out(
    design: &Design,
    by_name: &AHashMap<Name, &Reference>,
    reference: &Reference,
) -> Result<Block<Entry>, Vec<Diagnostic>> {
    if !reference.errors.is_empty() {
        return Err(reference.errors.clone());
    }
    let mut writer = Writer { design, by_name, open: vec![reference], size: Size::default(), error: None };
    let steps = writer.block(&reference.body, 0);
    writer.error.map_or(Ok(steps), |error| Err(vec![error]))
}

struct Writer<'a> {
    design: &'a Design,
    by_name: &'a AHashMap<Name, &'a Reference>,
    /// The references that are being written out, outermost first.
    open: Vec<&'a Reference>,
    size: Size,
    error: Option<Diagnostic>,
}

impl<'a> Writer<'a> {
    fn block(&mut self, block: &Block<Entry>, depth: usize) -> Block<Entry> {
        let mut steps = Vec::new();
        for step in block {
            if self.error.is_none()
                && let Err(error) = self.step(step, depth, &mut steps)
            {
                self.error = Some(error);
            }
        }
        steps
    }

    fn step(&mut self, step: &Step<Entry>, depth: usize, steps: &mut Block<Entry>) -> Result<(), Diagnostic> {
        self.size.add_step(depth, step.span)?;
        if let Shape::Leaf(Entry::Ref(target)) = step.shape {
            let target = self.resolve(target)?;
            self.open.push(target);
            // A `par` of one region keeps the steps a block of their own, within which goals are lifted.
            steps.push(Step { shape: Shape::Par(vec![self.block(&target.body, depth + 1)]), span: step.span });
            self.open.pop();
        } else {
            let shape = step.shape.map(|&leaf| Shape::Leaf(leaf), |region| self.block(region, depth + 1));
            steps.push(Step { shape, span: step.span });
        }
        Ok(())
    }

    fn resolve(&self, target: Ident) -> Result<&'a Reference, Diagnostic> {
        let names = &self.design.names;
        let name = &names[target.name];
        let Some(&found) = self.by_name.get(&target.name) else {
            let help = names.suggest(target.name, self.design.references.iter().map(|it| it.name.name));
            return Err(Diagnostic::new(format!("there is no protocol or scenario `{name}`"))
                .at(target.span, "not declared")
                .help(help));
        };
        if self.open.iter().any(|open| open.name.name == target.name) {
            return Err(Diagnostic::new(format!("`{name}` takes its own steps through `ref`"))
                .at(target.span, "this closes the circle")
                .help("to repeat steps, put them in a `loop`".to_owned()));
        }
        if ![found.kind, ReferenceKind::Together].contains(&self.open[self.open.len() - 1].kind) {
            let (is, wanted) =
                if found.kind == ReferenceKind::Protocol { ("protocol", "scenario") } else { ("scenario", "protocol") };
            let message = format!("`{name}` is a {is}, so a {wanted} cannot take its steps");
            return Err(Diagnostic::new(message).at(target.span, "").at(found.name.span, "declared here"));
        }
        match found.errors.first() {
            Some(error) => Err(error.clone().at(target.span, "its steps are taken here")),
            None => Ok(found),
        }
    }
}

/// The same steps with each participant replaced. `replace` gets the type or role, if `each`, `some` or a number binds it.
pub(super) fn map_participants(
    block: &Block<Entry>,
    replace: &mut impl FnMut(Part, Ident, Option<Ident>) -> Ident,
) -> Block<Entry> {
    map_within(block, &mut Vec::new(), replace)
}

/// Where a participant stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Arrow,
    By,
}

fn map_within(
    block: &Block<Entry>,
    bound: &mut Vec<(Name, Ident)>,
    replace: &mut impl FnMut(Part, Ident, Option<Ident>) -> Ident,
) -> Block<Entry> {
    let map_step = |step: &Step<Entry>| {
        let outer = bound.len();
        if let Shape::Derived(construct, _) = &step.shape {
            bound.extend(construct.bound_type());
        }
        let mut party =
            |part, it: Ident| replace(part, it, bound.iter().rfind(|bound| bound.0 == it.name).map(|it| it.1));
        let shape = match step.shape {
            Shape::Leaf(Entry::Arrow { from, to, name }) => {
                Shape::Leaf(Entry::Arrow { from: party(Part::Arrow, from), to: party(Part::Arrow, to), name })
            }
            Shape::Leaf(Entry::Occurs { kind, name, by }) => {
                Shape::Leaf(Entry::Occurs { kind, name, by: by.map(|by| party(Part::By, by)) })
            }
            ref shape => shape.map(|&leaf| Shape::Leaf(leaf), |region| map_within(region, bound, replace)),
        };
        bound.truncate(outer);
        Step { shape, span: step.span }
    };
    block.iter().map(map_step).collect()
}
