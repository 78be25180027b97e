//! From checked paragraphs to the terms of a problem.

mod arena;
mod bounds;
mod terms;

use std::rc::Rc;

use ahash::{AHashMap, AHashSet};

use super::Attempt;
use super::check::term::{Appended, FunctionId, LocalId, Shape, Term};
use super::check::{Checked, FieldDeclaration, Goal};
use super::modules::Modules;
use super::syntax::Lineage;
use crate::model::problem::{
    Column, Expression, ExpressionId, Field, Formula, FormulaId, Multiplicity, Operator, Parent, Part, Problem,
    SignatureId,
};
use crate::source::{FileId, Span};
use arena::Arena;

pub(super) struct Lowering<'c> {
    checked: &'c Checked<'c>,
    arena: Arena,
    /// A term of these files has the place of the user's call.
    built_in: AHashSet<FileId>,
    values: AHashMap<LocalId, Part>,
    calls: AHashMap<(FunctionId, Vec<Part>), Part>,
    /// An assertion is lowered once for all commands that check it.
    denials: AHashMap<*const Shape, FormulaId>,
    steps: usize,
    nesting: usize,
}

impl<'c> Lowering<'c> {
    /// Adds the fields and the facts to a `problem` that has its signatures and orderings.
    pub fn new(mut problem: Problem, modules: &Modules, checked: &'c Checked<'c>) -> Attempt<Self> {
        problem.fields = Vec::from_iter(checked.fields.iter().map(|field| Field {
            name: format!("{}.{}", problem[field.owner].name, field.name.text),
            arity: field.of.arity(),
            // A subset's type is that of its parents, which would let their other atoms own the field.
            products:
                field.of.products.iter().map(|it| [&[Column::Signature(field.owner)], &it[1..]].concat()).collect(),
            is_function: false,
        }));
        for FieldDeclaration { fields, bound, .. } in checked.field_declarations.iter().map(|it| &it.said) {
            fields.iter().for_each(|field| problem.fields[field.0].is_function = bound.is_function());
        }
        let built_in = modules.all.iter().filter(|it| it.file.built_in.is_some()).map(|it| it.file.id).collect();
        let arena = Arena::new(problem, Span::new(modules.all[0].file.id, 0..0));
        let (values, calls, denials, steps, nesting) = Default::default();
        let mut lowering = Self { checked, arena, built_in, values, calls, denials, steps, nesting };
        lowering.arena.problem.facts = lowering.facts(modules)?;
        Ok(lowering)
    }

    /// The problem, and the place of each of its terms.
    pub fn finish(self) -> (Problem, AHashMap<Part, Span>) {
        (self.arena.problem, self.arena.places)
    }

    fn facts(&mut self, modules: &Modules) -> Attempt<Vec<FormulaId>> {
        let (checked, mut facts) = (self.checked, Vec::new());
        for (id, (_, written)) in modules.signatures.iter().enumerate() {
            if let (Lineage::In { is_whole: true, .. }, Parent::In(parents)) =
                (&written.lineage, self.arena.problem.signatures[id].parent.clone())
            {
                self.arena.here = written.name.span;
                let parents = parents.into_iter().map(|it| self.arena.expression(Expression::Set(it))).collect();
                let (union, own) = (self.arena.expression(Expression::Union(parents)), self.set(SignatureId(id)));
                facts.push(self.arena.formula(Formula::Equal(own, union)));
            }
        }
        for declaration in &checked.field_declarations {
            self.fields(declaration, &mut facts)?;
        }
        for fact in &checked.appended_facts {
            self.arena.here = fact.said.span;
            facts.push(self.for_this(fact, |lowering, _| lowering.formula(&fact.said))?);
        }
        for fact in &checked.facts {
            self.arena.here = fact.span;
            facts.push(self.formula(fact)?);
        }
        Ok(facts)
    }

    fn set(&mut self, signature: SignatureId) -> ExpressionId {
        self.arena.expression(Expression::Set(Column::Signature(signature)))
    }

    /// `all this: SIGNATURE | ...`
    fn for_this<T>(
        &mut self,
        appended: &Appended<T>,
        body: impl FnOnce(&mut Self, ExpressionId) -> Attempt<FormulaId>,
    ) -> Attempt<FormulaId> {
        let set = self.set(appended.signature);
        let is_one = self.arena.problem[appended.signature].multiplicity == Multiplicity::One;
        let each = (!is_one).then(|| self.arena.each("this", set));
        let this = each.map_or(set, |(_, atom)| atom);
        self.values.insert(appended.this, this.into());
        let body = body(self, this)?;
        Ok(each.map_or(body, |(declaration, _)| self.arena.formula(Formula::All(vec![declaration], body))))
    }

    fn fields(&mut self, declaration: &Appended<FieldDeclaration>, facts: &mut Vec<FormulaId>) -> Attempt<()> {
        let FieldDeclaration { fields, bound, written } = &declaration.said;
        self.arena.here = written.names[0].span.to(written.bound.span);
        let fields = Vec::from_iter(fields.iter().map(|&field| self.arena.expression(Expression::Field(field))));
        let owner = self.set(declaration.signature);
        for &field in &fields {
            let owned = self.arena.binary(Operator::Domain, owner, field);
            facts.push(self.arena.formula(Formula::Subset(field, owned)));
            facts.push(self.for_this(declaration, |lowering, this| {
                let value = lowering.arena.join(this, field);
                let mut all = vec![lowering.meets(value, bound)?];
                if written.is_defined {
                    let definition = lowering.relation(&bound.term)?;
                    all.push(lowering.arena.formula(Formula::Subset(definition, value)));
                }
                if written.is_injective {
                    let others = lowering.arena.binary(Operator::Difference, owner, this);
                    let theirs = lowering.arena.join(others, field);
                    all.push(lowering.arena.disjoint(&[value, theirs]));
                }
                Ok(lowering.arena.and(all))
            })?);
        }
        facts.extend((written.is_disjoint && fields.len() > 1).then(|| self.arena.disjoint(&fields)));
        Ok(())
    }

    fn denial(&mut self, assertion: &Term) -> Attempt<FormulaId> {
        let key = Rc::as_ptr(&assertion.shape);
        if !self.denials.contains_key(&key) {
            let asserted = self.formula(assertion)?;
            self.denials.insert(key, self.arena.formula(Formula::Not(asserted)));
        }
        Ok(self.denials[&key])
    }

    /// What an instance of the command at `span` satisfies, besides the facts. With no `goal`, that is nothing.
    pub fn goal(&mut self, goal: Option<&Goal>, is_check: bool, span: Span) -> Attempt<FormulaId> {
        self.arena.here = span;
        let function = match goal {
            None => return Ok(self.arena.and(Vec::new())),
            Some(Goal::Formula(term)) if is_check => return self.denial(term),
            Some(Goal::Formula(term)) => return self.formula(term),
            Some(&Goal::Function(function)) => function,
        };
        let (header, body) = (&self.checked.functions[function], &self.checked.bodies[function]);
        let (declarations, mut all) = self.declare(&header.parameters)?;
        all.push(match &header.result {
            Some(result) => self.relation(body).and_then(|value| self.meets(value, result))?,
            None => self.formula(body)?,
        });
        let body = self.arena.and(all);
        let some = (!declarations.is_empty()).then_some(Formula::Quantified(Multiplicity::Some, declarations, body));
        Ok(some.map_or(body, |some| self.arena.formula(some)))
    }
}
