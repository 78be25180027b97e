//! Everything that a name can stand for where it is written.

use super::Checker;
use super::term::{FunctionId, Shape, Term};
use super::types::Type;
use crate::model::problem::{Column, Expression, FieldId, Integer, Parent, SignatureId};
use crate::read::alloy::modules::ModuleId;
use crate::read::alloy::syntax::{JOIN, Word};
use crate::read::alloy::{Attempt, outside, unknown};
use crate::source::{Diagnostic, Span};

/// One meaning of a name, with the arguments or joins that have been put before it so far.
pub(super) struct Reading {
    pub meaning: Meaning,
    /// Where the name is declared with this meaning.
    pub declared: Span,
}

pub(super) enum Meaning {
    Whole(Term),
    /// A call, which may lack arguments.
    Call {
        function: FunctionId,
        arguments: Vec<Term>,
        penalty: usize,
    },
}

impl Checker<'_> {
    /// At least one.
    pub(super) fn readings_of_name(&mut self, name: &str, span: Span) -> Attempt<Vec<Reading>> {
        if let Some(term) = self.local(name, span).or_else(|| self.primitive(name, span)) {
            return Ok(vec![Reading { meaning: Meaning::Whole(term), declared: span }]);
        }
        let (bare, from) = (name.trim_start_matches('@'), self.here.module);
        let this = self.here.signature.and_then(|_| self.local("this", span));
        let mut readings = self.modules.find(from, bare, |module, name| {
            let signatures = self.modules.declared_signatures(from, module, name).into_iter().map(|column| Reading {
                meaning: Meaning::Whole(self.set(column, span)),
                declared: if let Column::Signature(id) = column {
                    self.modules.signatures[id.0].1.name.span
                } else {
                    span
                },
            });
            let functions = self.declared_functions(module, name).into_iter().filter(|_| !self.here.is_bound);
            signatures.chain(functions.flat_map(|function| self.calls(function, this.as_ref()))).collect()
        });
        let fields = self.fields_by_name.get(bare).into_iter().flatten();
        readings.extend(fields.filter_map(|&field| self.field(field, this.as_ref().filter(|_| bare == name), span)));
        if readings.is_empty() { Err(self.unknown_name(name, span)) } else { Ok(readings) }
    }

    fn local(&mut self, name: &str, span: Span) -> Option<Term> {
        let local = self.here.locals.iter_mut().rfind(|local| local.name.text == name)?;
        local.is_used = true;
        Some(Term::new(Shape::Local(local.id), local.of.clone(), span))
    }

    fn primitive(&self, name: &str, span: Span) -> Option<Term> {
        let module = self.here.module;
        let ordered = |columns| Type::of(vec![self.modules.all[module].arguments[0]; columns]);
        let (shape, of) = match (name, self.orderings.get(&module)) {
            ("univ", _) => return Some(self.set(Column::Universe, span)),
            ("Int", _) => return Some(self.set(Column::Integers, span)),
            ("none", _) => (Shape::Relation(Expression::None), Type::empty([1])),
            ("iden", _) => (Shape::Relation(Expression::Identity), Type::of(vec![Column::Universe; 2])),
            ("fun/next", _) => (Shape::Relation(Expression::Successor), Type::of(vec![Column::Integers; 2])),
            ("fun/min", _) => (Shape::Number(Integer::Least), Type::integer()),
            ("fun/max", _) => (Shape::Number(Integer::Greatest), Type::integer()),
            ("fun/first", Some(&ordering)) => (Shape::Relation(Expression::First(ordering)), ordered(1)),
            ("fun/following", Some(&ordering)) => (Shape::Relation(Expression::Next(ordering)), ordered(2)),
            _ => return None,
        };
        Some(Term::new(shape, of, span))
    }

    pub(super) fn type_of_set(&self, column: Column) -> Type {
        if let Column::Signature(id) = column { self.signature_types[id.0].clone() } else { Type::of(vec![column]) }
    }

    fn set(&self, column: Column, span: Span) -> Term {
        Term::new(Shape::Relation(Expression::Set(column)), self.type_of_set(column), span)
    }

    /// Those of this name that `module` lets the present one see.
    pub(super) fn declared_functions(&self, module: ModuleId, name: &str) -> Vec<FunctionId> {
        let functions = self.functions_by_name.get(&(module, name)).into_iter().flatten().copied();
        functions.filter(|&id| module == self.here.module || !self.written_functions[id].is_private).collect()
    }

    /// In an appended fact, the first argument may be `this` without being written.
    fn calls(&self, function: FunctionId, this: Option<&Term>) -> Vec<Reading> {
        let first = self.checked.functions[function].each_parameter().next();
        let this = this.filter(|this| first.is_some_and(|(_, of)| self.types().intersects(of, &this.of)));
        let reading = |arguments: Vec<Term>| Reading {
            meaning: Meaning::Call { function, penalty: arguments.len(), arguments },
            declared: self.written_functions[function].name.span,
        };
        [Vec::new()].into_iter().chain(this.map(|this| vec![this.clone()])).map(reading).collect()
    }

    /// Within a signature, one of its own fields is joined to `this`. Any other is far-fetched, or in a bound, hidden.
    fn field(&self, id: FieldId, this: Option<&Term>, span: Span) -> Option<Reading> {
        let field = &self.checked.fields[id.0];
        let module = self.modules.signatures[field.owner.0].0;
        if module != self.here.module && (field.is_private || !self.modules.visible(self.here.module).contains(&module))
        {
            return None;
        }
        let whole = Term::new(Shape::Relation(Expression::Field(id)), field.of.clone(), span);
        let term = match (self.here.signature.map(|signature| self.inherits(signature, field.owner)), this) {
            (Some(true), Some(this)) => self.apply(JOIN, vec![this.clone(), whole], span).ok()?,
            (Some(false), _) if self.here.is_bound => return None,
            (Some(false), _) => Term { penalty: 1, ..whole },
            _ => whole,
        };
        Some(Reading { meaning: Meaning::Whole(term), declared: field.name.span })
    }

    fn inherits(&self, heir: SignatureId, owner: SignatureId) -> bool {
        // Parents have lower numbers, so the greatest that waits has been reached in every way that it can be.
        let mut waiting = std::collections::BTreeSet::from([Column::Signature(heir)]);
        while let Some(Column::Signature(id)) = waiting.pop_last() {
            match &self.signatures[id.0].parent {
                _ if id == owner => return true,
                Parent::Top => {}
                Parent::Extends(parent) => _ = waiting.insert(Column::Signature(*parent)),
                Parent::In(parents) => waiting.extend(parents),
            }
        }
        false
    }

    fn unknown_name(&mut self, name: &str, span: Span) -> Diagnostic {
        if name.contains('$') {
            return outside(&format!("`{name}`, a name of the meta-model,"), span);
        }
        let unprimed = name.trim_end_matches('\'');
        if unprimed != name && self.readings_of_name(unprimed, span).is_ok() {
            let help = format!("nothing is declared as `{name}`");
            return outside(&format!("`'` for the next value of `{unprimed}`"), span).help(help);
        }
        let functions = || self.written_functions.iter().map(|it| &it.name.text[..]);
        if self.here.is_bound && (functions().any(|it| it == name) || self.fields_by_name.contains_key(name)) {
            let help =
                "a bound can call nothing, and that of a field can name only earlier fields of its own signature";
            return Diagnostic::new(format!("`{name}` cannot stand in this bound")).at(span, "").help(help.to_owned());
        }
        let locals = self.here.locals.iter().map(|it| &it.name).chain(self.checked.fields.iter().map(|it| it.name));
        let known = locals.chain(self.modules.signatures.iter().map(|(_, it)| &it.name)).map(|it| &it.text[..]);
        let what = "signature, field, function or variable";
        unknown(what, &Word { text: name.to_owned(), span }, known.chain(functions()))
    }
}
