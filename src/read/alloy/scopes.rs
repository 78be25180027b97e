//! Works out each signature's scope from those that a command gives.

use super::Attempt;
use super::modules::Modules;
use super::syntax::Command;
use crate::model::alloy::Scopes;
use crate::model::problem::{Column, Multiplicity, Parent, Scope, Signature, SignatureId};
use crate::source::Diagnostic;

const USUAL_ATOMS: usize = 3;
const WIDEST: usize = 30;

/// What the scopes of all commands depend on.
pub(super) struct Rules<'m> {
    modules: &'m Modules,
    signatures: &'m [Signature],
    children: Vec<Vec<usize>>,
    /// Those that a module takes as an `exactly` parameter, as an ordering does.
    always_exact: Vec<bool>,
}

impl<'m> Rules<'m> {
    pub fn new(modules: &'m Modules, signatures: &'m [Signature]) -> Self {
        let (mut children, mut always_exact) = (vec![Vec::new(); signatures.len()], vec![false; signatures.len()]);
        for (id, signature) in signatures.iter().enumerate() {
            if let Parent::Extends(parent) = signature.parent {
                children[parent.0].push(id);
            }
        }
        for (id, module) in modules.all.iter().enumerate() {
            for (name, _) in module.file.syntax.parameters.iter().filter(|(_, is_exact)| *is_exact) {
                if let [Column::Signature(exact), ..] = modules.declared_signatures(id, id, &name.text)[..] {
                    always_exact[exact.0] = true;
                }
            }
        }
        Self { modules, signatures, children, always_exact }
    }

    pub fn scopes(&self, command: &Command) -> Attempt<Scopes> {
        let (written, bit_width) = self.written(command)?;
        let mut atoms = Vec::from_iter(self.signatures.iter().zip(&written).map(|(signature, written)| {
            let is_single = matches!(signature.multiplicity, Multiplicity::One | Multiplicity::Lone);
            written.map(|it| it.atoms).or((is_single && !matches!(signature.parent, Parent::In(_))).then_some(1))
        }));
        let overall =
            command.overall.or(command.scopes.iter().all(|it| it.signature.text == "Int").then_some(USUAL_ATOMS));
        while self.share_out(&mut atoms) || self.fill_in(&mut atoms, overall, command)? {}
        // A scope grows to hold the atoms that its extensions must have.
        let (mut signatures, mut certain) = (vec![None; atoms.len()], vec![0; atoms.len()]);
        for id in (0..atoms.len()).rev() {
            let Some(atoms) = atoms[id] else { continue };
            let is_one = self.signatures[id].multiplicity == Multiplicity::One;
            let is_exact = is_one || self.always_exact[id] || written[id].is_some_and(|it| it.is_exact);
            let below: usize = self.children[id].iter().map(|&child| certain[child]).sum();
            signatures[id] = Some(Scope { atoms: atoms.max(below), is_exact });
            certain[id] = if is_exact { atoms.max(below) } else { below };
        }
        let written = (0..atoms.len()).filter(|&id| written[id].is_some()).map(SignatureId).collect();
        Ok(Scopes { signatures, written, bit_width })
    }

    /// The scopes that the command gives, and the bit width.
    fn written(&self, command: &Command) -> Attempt<(Vec<Option<Scope>>, u32)> {
        let (mut scopes, mut bit_width) = (vec![None::<Scope>; self.signatures.len()], None);
        for written in &command.scopes {
            let (name, atoms, is_exact) = (&written.signature, written.atoms, written.is_exact);
            let wrong = |why: &str| Err(Diagnostic::new(format!("`{}` {why}", name.text)).at(name.span, ""));
            let id = match self.modules.signature(0, name)? {
                Column::Universe => return wrong("cannot have a scope"),
                Column::Integers if atoms > WIDEST => return wrong(&format!("can have at most {WIDEST} bits")),
                Column::Integers if bit_width.replace(atoms as u32).is_some() => return wrong("has two bit widths"),
                Column::Integers => continue,
                Column::Signature(id) => id.0,
            };
            match (&self.signatures[id].parent, self.signatures[id].multiplicity, atoms) {
                (Parent::In(_), ..) => return wrong("is a subset, so it cannot have a scope"),
                _ if self.modules.signatures[id].1.is_enum => return wrong("is an `enum`, so it cannot have a scope"),
                (_, Multiplicity::One, 0 | 2..) | (_, Multiplicity::Lone, 2..) | (_, Multiplicity::Some, 0) => {
                    return wrong(&format!("has a multiplicity that rules out a scope of {atoms}"));
                }
                _ if scopes[id].is_some_and(|earlier| earlier.atoms != atoms) => return wrong("has two scopes"),
                _ => scopes[id] = Some(Scope { atoms, is_exact: is_exact || scopes[id].is_some_and(|it| it.is_exact) }),
            }
        }
        Ok((scopes, bit_width.unwrap_or(Scopes::USUAL_BIT_WIDTH)))
    }

    /// An abstract signature has the sum of its extensions, which gives any one of them from the rest. Says whether
    /// that gave a scope.
    fn share_out(&self, atoms: &mut [Option<usize>]) -> bool {
        let mut has_changed = false;
        for (id, children) in self.children.iter().enumerate().filter(|(id, _)| self.signatures[*id].is_abstract) {
            let sum: usize = children.iter().filter_map(|&child| atoms[child]).sum();
            match (atoms[id], &Vec::from_iter(children.iter().filter(|&&child| atoms[child].is_none()))[..]) {
                (None, []) if !children.is_empty() => atoms[id] = Some(sum),
                (Some(all), &[&only]) => atoms[only] = Some(all.saturating_sub(sum)),
                _ => continue,
            }
            has_changed = true;
        }
        has_changed
    }

    /// Gives the overall scope to the signatures at the top that lack one, or if none does, their parents' to all others.
    fn fill_in(&self, atoms: &mut [Option<usize>], overall: Option<usize>, command: &Command) -> Attempt<bool> {
        let lacking = Vec::from_iter((0..atoms.len()).filter(|&id| atoms[id].is_none()));
        let tops = Vec::from_iter(lacking.iter().filter(|&&id| self.signatures[id].parent == Parent::Top));
        for &&id in &tops {
            let error = || Diagnostic::new(format!("the command gives `{}` no scope", self.signatures[id].name));
            let help = || "add one to the list, or begin with `for N but`".to_owned();
            atoms[id] = Some(overall.ok_or_else(|| error().at(command.span, "").help(help()))?);
        }
        for &id in lacking.iter().filter(|_| tops.is_empty()) {
            if let Parent::Extends(parent) = self.signatures[id].parent {
                atoms[id] = atoms[parent.0];
            }
        }
        Ok(!tops.is_empty())
    }
}
