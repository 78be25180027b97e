//! Gives each signature its parents, and numbers them so that parents come first.

use super::Attempt;
use super::library::ORDERING;
use super::modules::{ModuleId, Modules};
use super::syntax::{Lineage, Word};
use crate::model::problem::{Column, Ordering, OrderingId, Parent, Signature};
use crate::read::limits::BLOCK_DEPTH;
use crate::source::Diagnostic;

/// The signatures of all modules, which are numbered anew to agree.
pub(super) fn signatures(modules: &mut Modules) -> Attempt<Vec<Signature>> {
    let mut order = Order { modules, numbers: vec![None; modules.signatures.len()], depths: Vec::new() };
    for id in 0..modules.signatures.len() {
        order.place(id, 0)?;
    }
    let numbers = Vec::from_iter(order.numbers.into_iter().flatten());
    let mut numbered = Vec::from_iter(numbers.iter().zip(modules.signatures.drain(..)));
    numbered.sort_by_key(|(number, _)| **number);
    modules.signatures = numbered.into_iter().map(|(_, signature)| signature).collect();
    for module in &mut modules.all {
        let arguments = module.arguments.iter_mut().filter_map(|argument| match argument {
            Column::Signature(id) => Some(id),
            _ => None,
        });
        module.signatures.values_mut().chain(arguments).for_each(|id| id.0 = numbers[id.0]);
    }
    let resolved = modules.signatures.iter().enumerate().map(|(id, (module, written))| {
        Ok(Signature {
            name: format!("{}{}", modules.all[*module].prefix, written.name.text),
            parent: parent(modules, id)?,
            is_abstract: written.is_abstract,
            multiplicity: written.multiplicity,
        })
    });
    resolved.collect()
}

struct Order<'m> {
    modules: &'m Modules,
    numbers: Vec<Option<usize>>,
    /// The generations above each signature, by its new number.
    depths: Vec<usize>,
}

impl Order<'_> {
    /// Gives the generations above it. `below` is the number of signatures that wait for it.
    fn place(&mut self, id: usize, below: usize) -> Attempt<usize> {
        if let Some(number) = self.numbers[id] {
            return Ok(self.depths[number]);
        }
        let parents = match parent(self.modules, id)? {
            Parent::Top => Vec::new(),
            Parent::Extends(parent) => vec![Column::Signature(parent)],
            Parent::In(parents) => parents,
        };
        let mut depth = 0;
        for parent in parents {
            if let (Column::Signature(parent), true) = (parent, below <= BLOCK_DEPTH) {
                depth = depth.max(self.place(parent.0, below + 1)? + 1);
            }
        }
        if below.max(depth) > BLOCK_DEPTH {
            let Word { text, span } = &self.modules.signatures[id].1.name;
            let message =
                format!("`{text}` is its own ancestor, or is in a line of more than {BLOCK_DEPTH} signatures");
            return Err(Diagnostic::new(message).at(*span, ""));
        }
        self.numbers[id] = Some(self.depths.len());
        self.depths.push(depth);
        Ok(depth)
    }
}

fn parent(modules: &Modules, id: usize) -> Attempt<Parent> {
    let (module, written) = &modules.signatures[id];
    let wrong = |why: &str, name: &Word| Err(Diagnostic::new(format!("`{}` {why}", name.text)).at(name.span, ""));
    match &written.lineage {
        Lineage::Top => Ok(Parent::Top),
        Lineage::In { .. } if written.is_abstract => wrong("is a subset, so it cannot be abstract", &written.name),
        Lineage::In { parents, .. } => {
            parents.iter().map(|name| modules.signature(*module, name)).collect::<Attempt<_>>().map(Parent::In)
        }
        Lineage::Extends(name) => match modules.signature(*module, name)? {
            Column::Universe => Ok(Parent::Top),
            Column::Integers => wrong("cannot be extended, but a signature can be `in` it", name),
            Column::Signature(parent) => match modules.signatures[parent.0].1.lineage {
                Lineage::In { .. } => wrong("is a subset, so it cannot be extended", name),
                _ => Ok(Parent::Extends(parent)),
            },
        },
    }
}

/// One for each use of the built-in module, with that module.
pub(super) fn orderings(modules: &Modules) -> impl Iterator<Item = (ModuleId, OrderingId, Ordering)> {
    let uses = modules.all.iter().enumerate().filter(|(_, it)| it.file.built_in == Some(ORDERING));
    let ordered = uses.filter_map(|(module, it)| match it.arguments[..] {
        [Column::Signature(signature)] => Some((module, signature)),
        _ => None,
    });
    ordered.enumerate().map(|(id, (module, signature))| {
        (module, OrderingId(id), Ordering { signature, is_as_declared: modules.signatures[signature.0].1.is_enum })
    })
}
