//! From an expression to a term, or to the reason why it is none.

use super::operators::{self, Applied};
use super::types::Family;
use super::{Sort, Term, Type, Value, Vocabulary};
use crate::model::{Assignment, Expression, Form, Ident, Indexed, Operator, unknown};
use crate::source::{Diagnostic, Name, Span};

/// A term, and what is known of its values.
#[derive(Clone, Debug)]
pub struct Typed {
    /// The term.
    pub term: Term,
    /// It holds every value that the term can have.
    pub of: Type,
    /// Whether the term surely has a value.
    pub is_total: bool,
}

/// The variables that an expression can read.
pub trait Scope {
    /// The slot and type of the variable that `path` names. Nothing, if it names no variable.
    fn variable(&self, path: &[Indexed]) -> Option<Result<(usize, Type), Diagnostic>>;

    /// The names of the variables, to suggest one.
    fn names(&self) -> Vec<Name>;

    /// The slot and type of `self`, if it has a meaning.
    fn own(&self) -> Option<(usize, Type)> {
        None
    }

    /// The slot and type of `sender`, which is written at `span`.
    fn sender(&self, span: Span) -> Result<(usize, Type), Diagnostic> {
        let help = "in a task, `receive M from x: Type` names the sender".to_owned();
        Err(Diagnostic::new("`sender` means nothing outside a plan").at(span, "").help(help))
    }

    /// Whether `any` may stand here.
    fn allows_any(&self) -> bool {
        false
    }
}

/// A scope whose variables have plain names. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Slots {
    /// Each variable with its slot.
    pub variables: ahash::AHashMap<Name, (usize, Type)>,
    /// The slot of `self`.
    pub own: Option<(usize, Type)>,
    /// Whether `any` may stand here.
    pub allows_any: bool,
}

impl Scope for Slots {
    fn variable(&self, path: &[Indexed]) -> Option<Result<(usize, Type), Diagnostic>> {
        let [Indexed { name, index: None }] = path else { return None };
        self.variables.get(&name.name).copied().map(Ok)
    }

    fn names(&self) -> Vec<Name> {
        self.variables.keys().copied().collect()
    }

    fn own(&self) -> Option<(usize, Type)> {
        self.own
    }

    fn allows_any(&self) -> bool {
        self.allows_any
    }
}

impl Typed {
    pub(super) fn known(value: Value, of: Type) -> Self {
        Self { term: Term::Value(value), of, is_total: true }
    }

    fn slot((slot, of): (usize, Type)) -> Self {
        Self { term: Term::Slot(slot), of, is_total: true }
    }

    /// Whether it surely has a value, which is one of `of`.
    pub fn fits(&self, of: Type) -> bool {
        self.is_total && of.includes(self.of)
    }
}

impl Vocabulary<'_> {
    /// Checks an expression of any type.
    pub fn term(&self, expression: &Expression, scope: &dyn Scope) -> Result<Typed, Diagnostic> {
        let refusal = |message: &str| Diagnostic::new(message).at(expression.span, "");
        match &expression.form {
            Form::Number(number) => Ok(Typed::known(*number, Type::numbers(*number, *number))),
            Form::Truth(truth) => Ok(Typed::known((*truth).into(), Type::TRUTH)),
            Form::Nobody => Ok(Typed::known(0, Type::bare(Sort::Nobody))),
            Form::Any if scope.allows_any() => Ok(Typed { term: Term::Any, of: Type::TRUTH, is_total: true }),
            Form::Any => Err(refusal("`any` cannot stand here, where one value is needed")),
            Form::Own => scope.own().map(Typed::slot).ok_or_else(|| refusal("`self` means nothing outside an agent")),
            Form::Sender => scope.sender(expression.span).map(Typed::slot),
            Form::Path(path) => self.path(path, expression.span, scope),
            Form::All(agent) => {
                let of = self.set_of(self.agents[self.agent(*agent)?].instances(), expression.span)?;
                Ok(Typed::known(of.members as Value, of))
            }
            Form::Set(members) => members.iter().try_fold(Typed::known(0, Type::bare(Sort::Empty)), |set, member| {
                let typed = self.term(member, scope)?;
                self.set_of(typed.of, member.span)?;
                self.binary(Operator::Plus, [(set, expression.span), (typed, member.span)])
            }),
            Form::Size(set) => {
                let Typed { term, of, is_total } = self.term(set, scope)?;
                of.member().ok_or_else(|| self.mismatch("a set", of, set.span))?;
                Ok(Typed {
                    term: Term::Size(term.into()),
                    of: Type::numbers(0, of.members.count_ones().into()),
                    is_total,
                })
            }
            Form::Not(condition) => {
                let typed = self.condition(condition, scope)?;
                Ok(Typed { term: Term::Not(typed.term.into()), ..typed })
            }
            Form::Negative(number) => {
                let (zero, typed) = (Typed::known(0, Type::numbers(0, 0)), self.number(number, scope)?);
                self.binary(Operator::Minus, [(zero, expression.span), (typed, number.span)])
            }
            Form::Binary(operator, operands) => {
                let [left, right] = &**operands;
                let typed = [(self.term(left, scope)?, left.span), (self.term(right, scope)?, right.span)];
                // A plan is typed once for each sender, and those may be agents of several types.
                let asks_sender = operands.iter().any(|it| matches!(it.form, Form::Sender));
                match asks_sender.then(|| between_strangers(*operator, &typed[0].0, &typed[1].0)).flatten() {
                    Some(holds) => Ok(Typed::known(holds.into(), Type::TRUTH)),
                    None => self.binary(*operator, typed),
                }
            }
        }
    }

    /// Checks an expression that must be of the sort of `wanted`. Its value may lie outside that type.
    pub fn term_like(&self, wanted: Type, expression: &Expression, scope: &dyn Scope) -> Result<Typed, Diagnostic> {
        let typed = self.term(expression, scope)?;
        match wanted.join(typed.of) {
            Some(_) => Ok(typed),
            None => Err(self.mismatch(&self.describe(wanted.sort), typed.of, expression.span)),
        }
    }

    /// Checks an expression that must be true or false.
    pub fn condition(&self, expression: &Expression, scope: &dyn Scope) -> Result<Typed, Diagnostic> {
        self.term_like(Type::TRUTH, expression, scope)
    }

    /// Checks an expression that must be a number.
    pub fn number(&self, expression: &Expression, scope: &dyn Scope) -> Result<Typed, Diagnostic> {
        self.term_like(Type::numbers(0, 0), expression, scope)
    }

    /// Checks `set VARIABLE = VALUE`, and gives the variable's slot and type with the value.
    pub fn assignment(&self, set: &Assignment, scope: &dyn Scope) -> Result<(usize, Type, Typed), Diagnostic> {
        let Ident { name, span } = set.variable;
        let found = scope.variable(&[Indexed { name: set.variable, index: None }]).unwrap_or_else(|| {
            Err(match self.declaration(name) {
                Some((what, at)) => Diagnostic::new(format!("`{}` is {what}, so it cannot be set", &self.names[name]))
                    .at(span, "")
                    .at(at, "it is declared here"),
                None => unknown("variable", set.variable, scope.names(), self.names),
            })
        });
        let (slot, of) = found?;
        Ok((slot, of, self.term_like(of, &set.value, scope)?))
    }

    /// The error for a value of type `found` where `wanted` must stand.
    pub fn mismatch(&self, wanted: &str, found: Type, span: Span) -> Diagnostic {
        Diagnostic::new(format!("expected {wanted}, found {}", self.describe(found.sort))).at(span, "")
    }

    fn binary(
        &self,
        operator: Operator,
        [(left, at), (right, other)]: [(Typed, Span); 2],
    ) -> Result<Typed, Diagnostic> {
        let Some(Applied { operation, result, is_total }) = operators::apply(operator, left.of, right.of) else {
            return Err(Diagnostic::new(format!("`{}` takes {}", operator.symbol(), operators::operands(operator)))
                .at(at, format!("this is {}", self.describe(left.of.sort)))
                .at(other, format!("this is {}", self.describe(right.of.sort))));
        };
        let is_total = is_total && left.is_total && right.is_total;
        Ok(Typed { term: Term::Binary(operation, Box::new([left.term, right.term])), of: result, is_total })
    }

    fn path(&self, path: &[Indexed], span: Span, scope: &dyn Scope) -> Result<Typed, Diagnostic> {
        if let Some(variable) = scope.variable(path) {
            return variable.map(Typed::slot);
        }
        let [Indexed { name, index }] = path else {
            let help = "an agent reads only its own variables; a property can read those of any agent".to_owned();
            return Err(Diagnostic::new("this names no variable that can be read here").at(span, "").help(help));
        };
        let spelling = &self.names[name.name];
        match (index, self.value_named(name.name), self.agent(*name)) {
            (Some(index), _, agent) => {
                let (agent, index) = (agent?, self.number(index, scope)?);
                let of = self.agents[agent].instances();
                if index.of.sort == Sort::Number && (index.of.high < 1 || index.of.low > of.high) {
                    let message = format!("`{spelling}` has no such instance: they are numbered from 1 to {}", of.high);
                    return Err(Diagnostic::new(message).at(span, ""));
                }
                let is_total = index.fits(Type::numbers(1, of.high));
                Ok(Typed { term: Term::Instance { agent, count: of.high, index: index.term.into() }, of, is_total })
            }
            (None, Some(value), _) => Ok(value),
            (None, None, Ok(agent)) if self.agents[agent].is_numbered => {
                let help = format!(
                    "write `{spelling}[1]` for one, `all {spelling}` for all, or after `from`, `x: {spelling}` for any"
                );
                Err(Diagnostic::new(format!("`{spelling}` has numbered instances")).at(span, "which one?").help(help))
            }
            (None, None, Ok(agent)) => Ok(Typed::known(1, self.agents[agent].instances())),
            (None, None, Err(_)) => {
                let known = scope.names().into_iter().chain(self.declared_names());
                let error = unknown("variable, constant or agent", *name, known, self.names);
                let spaces = spelling.contains('-').then(|| "a subtraction needs spaces round its `-`".to_owned());
                Err(Diagnostic { help: spaces.or(error.help), ..error })
            }
        }
    }
}

/// What a comparison gives if its sides are agents of different types.
fn between_strangers(operator: Operator, left: &Typed, right: &Typed) -> Option<bool> {
    let (Sort::Member(Family::Agent(one)), true) = (left.of.sort, left.is_total && right.is_total) else { return None };
    match (operator, right.of.sort) {
        (Operator::Equal | Operator::Unequal, Sort::Member(Family::Agent(other)))
        | (Operator::In, Sort::Set(Family::Agent(other))) => (one != other).then_some(operator == Operator::Unequal),
        _ => None,
    }
}
