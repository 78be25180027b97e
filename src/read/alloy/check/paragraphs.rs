//! Checks the paragraphs of all modules, each kind after those that it can name.

use ahash::AHashMap;

use super::functions::Assertions;
use super::term::{Appended, Bound, Function, LocalId};
use super::types::Type;
use super::{Checked, Checker, Field, FieldDeclaration, Goal, Place};
use crate::model::problem::{Column, FieldId, Multiplicity, OrderingId, Parent, Signature, SignatureId};
use crate::read::alloy::modules::{ModuleId, Modules};
use crate::read::alloy::syntax::{Declaration, File, PRODUCT, Word};
use crate::read::alloy::{Attempt, declared_twice};
use crate::read::limits;
use crate::source::Diagnostic;

pub(in crate::read::alloy) fn check<'m>(
    modules: &'m Modules,
    signatures: &'m [Signature],
    orderings: &'m AHashMap<ModuleId, OrderingId>,
) -> Result<Checked<'m>, Vec<Diagnostic>> {
    let (signature_types, written_functions, functions_by_name, fields_by_name) = Default::default();
    let (checked, calls, declared_locals, here) = Default::default();
    let mut checker = Checker {
        modules,
        signatures,
        signature_types,
        orderings,
        written_functions,
        functions_by_name,
        fields_by_name,
        checked,
        calls,
        declared_locals,
        here,
    };
    let owners = checker.declarations().map_err(|error| vec![error])?;
    let errors = checker.bodies(&owners);
    if errors.is_empty() { Ok(checker.checked) } else { Err(errors) }
}

impl<'m> Checker<'m> {
    /// Whatever a body can name. Gives the module of each function.
    fn declarations(&mut self) -> Attempt<Vec<ModuleId>> {
        let (modules, mut owners) = (self.modules, Vec::new());
        for (id, signature) in self.signatures.iter().enumerate() {
            self.signature_types.push(match &signature.parent {
                Parent::In(parents) => parents
                    .iter()
                    .fold(Type::default(), |of, &parent| self.types().merge(of, &self.type_of_set(parent))),
                Parent::Extends(parent) if modules.signatures[parent.0].1.is_enum => {
                    self.signature_types[parent.0].clone()
                }
                _ => Type::of(vec![Column::Signature(SignatureId(id))]),
            });
        }
        for (module, function) in self.each(|file| &file.functions) {
            self.functions_by_name.entry((module, &function.name.text)).or_default().push(owners.len());
            self.written_functions.push(function);
            owners.push(module);
        }
        self.fields(false)?;
        for (&module, written) in owners.iter().zip(self.written_functions.clone()) {
            self.here = Place { module, is_bound: true, ..Place::default() };
            distinct(written.parameters.iter())?;
            let parameters = self.variables(&written.parameters)?;
            let result = written.result.as_ref().map(|result| self.bound(result)).transpose()?;
            self.checked.functions.push(Function { parameters, result });
        }
        self.fields(true).map(|()| owners)
    }

    /// The paragraphs of one kind in all modules.
    fn each<T>(&self, kind: fn(&'m File) -> &'m Vec<T>) -> Vec<(ModuleId, &'m T)> {
        let modules = self.modules.all.iter().enumerate();
        modules.flat_map(|(id, module)| kind(&module.file.syntax).iter().map(move |it| (id, it))).collect()
    }

    /// Begins a term in which `this` is an atom of `signature`.
    fn enter(&mut self, signature: SignatureId, is_bound: bool) -> LocalId {
        let (module, written) = &self.modules.signatures[signature.0];
        self.here = Place { module: *module, signature: Some(signature), is_bound, ..Place::default() };
        self.declare(
            &Word { text: "this".to_owned(), span: written.name.span },
            &self.signature_types[signature.0].clone(),
        )
    }

    /// A field that is defined with `=` may call functions, so those come later than the others.
    fn fields(&mut self, are_defined: bool) -> Attempt<()> {
        for (id, (_, signature)) in self.modules.signatures.iter().enumerate() {
            distinct(signature.fields.iter())?;
            for written in signature.fields.iter().filter(|it| it.is_defined == are_defined) {
                let (owner, this) = (SignatureId(id), self.enter(SignatureId(id), !are_defined));
                let mut bound = self.bound(&written.bound)?;
                bound.multiplicity = if are_defined { Multiplicity::Set } else { bound.multiplicity };
                let is_private = written.is_private || signature.is_private;
                let fields = written.names.iter().map(|name| self.field_of(owner, name, &bound, is_private));
                let said = FieldDeclaration { fields: fields.collect::<Attempt<_>>()?, bound, written };
                self.checked.field_declarations.push(Appended { signature: owner, this, said });
            }
        }
        Ok(())
    }

    fn field_of(&mut self, owner: SignatureId, name: &'m Word, bound: &Bound, is_private: bool) -> Attempt<FieldId> {
        let (types, id) = (self.types(), FieldId(self.checked.fields.len()));
        let wrong = |why: &str| Diagnostic::new(format!("the field `{}` {why}", name.text)).at(name.span, "");
        let of = types.result(PRODUCT, &[&self.signature_types[owner.0], &bound.term.of]);
        let of = of.map_err(|_| wrong(&format!("has more than the limit of {} columns", Type::MOST_COLUMNS)))?;
        if of.is_always_empty() {
            return Err(wrong("has a bound that is always empty"));
        }
        let namesakes = self.fields_by_name.entry(&name.text).or_default();
        let mut others = namesakes.iter().map(|other| &self.checked.fields[other.0]);
        if let Some(other) = others.find(|other| types.share_first_column(&other.of, &of)) {
            return Err(wrong("is in two signatures that overlap").at(other.name.span, "the other"));
        }
        namesakes.push(id);
        self.checked.fields.push(Field { owner, name, of, is_private });
        Ok(id)
    }

    /// Gives the first error of each paragraph.
    fn bodies(&mut self, owners: &[ModuleId]) -> Vec<Diagnostic> {
        let (mut errors, mut assertions) = (Vec::new(), Assertions::new());
        let mut attempt = |checker: &mut Self, module, work: &mut dyn FnMut(&mut Self) -> Attempt<()>| {
            checker.here = Place { module, ..Place::default() };
            errors.extend((errors.len() <= limits::ERRORS).then(|| work(checker).err()).flatten());
            errors.is_empty()
        };
        for (function, &module) in owners.iter().enumerate() {
            attempt(self, module, &mut |it| it.body(function).map(|body| it.checked.bodies.push(body)));
            let written = self.written_functions[function];
            let is_claim = module == 0 && written.parameters.is_empty() && written.result.is_none();
            self.checked.claims.extend(is_claim.then_some((&written.name, Goal::Function(function))));
        }
        for (module, fact) in self.each(|file| &file.facts) {
            attempt(self, module, &mut |it| it.formula(fact).map(|fact| it.checked.facts.push(fact)));
        }
        for (id, (module, signature)) in self.modules.signatures.iter().enumerate() {
            let Some(fact) = &signature.fact else { continue };
            attempt(self, *module, &mut |it| {
                let (signature, this) = (SignatureId(id), it.enter(SignatureId(id), false));
                it.formula(fact).map(|said| it.checked.appended_facts.push(Appended { signature, this, said }))
            });
        }
        for (module, (name, assertion)) in self.each(|file| &file.assertions) {
            attempt(self, module, &mut |it| {
                let formula = it.formula(assertion)?;
                let Some(name) = name else { return Ok(()) };
                it.checked.claims.extend((module == 0).then(|| (name, Goal::Formula(formula.clone()))));
                let earlier = assertions.insert((module, &name.text), (name, formula));
                earlier.map_or(Ok(()), |(first, _)| Err(declared_twice(name, first.span)))
            });
        }
        // A command would be blamed for naming an assertion that has an error.
        if attempt(self, 0, &mut |it| it.refuse_recursion()) {
            for command in &self.modules.all[0].file.syntax.commands {
                attempt(self, 0, &mut |it| it.goal(command, &assertions).map(|goal| it.checked.goals.push(goal)));
            }
        }
        errors
    }
}

fn distinct<'d>(declarations: impl Iterator<Item = &'d Declaration>) -> Attempt<()> {
    let mut seen = AHashMap::new();
    let mut names = declarations.flat_map(|it| &it.names);
    names.try_for_each(|name| {
        seen.insert(&name.text, name.span).map_or(Ok(()), |first| Err(declared_twice(name, first)))
    })
}
