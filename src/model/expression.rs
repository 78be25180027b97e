//! Constants, variables, types and expressions, as they are written.

use super::Ident;
use crate::source::Span;

/// `const NAME = VALUE`
#[derive(Clone, Debug)]
pub struct Constant {
    /// Its name.
    pub name: Ident,
    /// A number or a truth value. It may use other constants.
    pub value: Expression,
}

/// `var NAME: TYPE [= INITIAL]`
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name.
    pub name: Ident,
    /// The values that it can hold.
    pub domain: Domain,
    /// Whether it holds a set of those values, and not one.
    pub is_set: bool,
    /// Its value at the start, if that is not its type's first.
    pub initial: Option<Expression>,
}

/// The values of a type.
#[derive(Clone, Debug)]
pub enum Domain {
    /// `bool`
    Truth,
    /// `LOW..HIGH`, with both ends.
    Range(Expression, Expression),
    /// `{A, B}`. There is at least one.
    Enumeration(Vec<Ident>),
    /// The instances of an agent type, and `none`.
    Agent(Ident),
}

/// Something that has a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expression {
    /// What it is.
    pub form: Form,
    /// All of its text.
    pub span: Span,
}

/// The forms of an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// A whole number.
    Number(i64),
    /// `true` or `false`
    Truth(bool),
    /// `any`: true or false, afresh each time.
    Any,
    /// `none`
    Nobody,
    /// `self`
    Own,
    /// `sender`
    Sender,
    /// A name such as `x` or `Bidder[2]`, or several with dots between them, as in `Bidder[2].x`.
    Path(Vec<Indexed>),
    /// `all TYPE`
    All(Ident),
    /// `{}` or `{a, b}`
    Set(Vec<Expression>),
    /// `size(SET)`
    Size(Box<Expression>),
    /// `not CONDITION`
    Not(Box<Expression>),
    /// `-NUMBER`
    Negative(Box<Expression>),
    /// An operator between two operands.
    Binary(Operator, Box<[Expression; 2]>),
}

impl Expression {
    /// Calls `visit` with it and with every expression in it.
    pub fn walk(&self, visit: &mut impl FnMut(&Expression)) {
        visit(self);
        match &self.form {
            Form::Number(_) | Form::Truth(_) | Form::Any | Form::Nobody | Form::Own | Form::Sender | Form::All(_) => {}
            Form::Path(path) => path.iter().flat_map(|it| &it.index).for_each(|index| index.walk(visit)),
            Form::Set(members) => members.iter().for_each(|member| member.walk(visit)),
            Form::Size(inner) | Form::Not(inner) | Form::Negative(inner) => inner.walk(visit),
            Form::Binary(_, operands) => operands.iter().for_each(|operand| operand.walk(visit)),
        }
    }

    /// The name that it is, if it is nothing more.
    pub fn name(&self) -> Option<Ident> {
        let Form::Path(path) = &self.form else { return None };
        if let [Indexed { name, index: None }] = path[..] { Some(name) } else { None }
    }
}

impl From<Indexed> for Expression {
    fn from(indexed: Indexed) -> Self {
        Self { span: indexed.name.span, form: Form::Path(vec![indexed]) }
    }
}

/// `NAME` or `NAME[INDEX]`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Indexed {
    /// The name.
    pub name: Ident,
    /// What stands in the brackets.
    pub index: Option<Expression>,
}

/// The operators that take two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`symbol` says what each is")]
pub enum Operator {
    Times,
    Quotient,
    Remainder,
    Plus,
    Minus,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    And,
    Or,
}

impl Operator {
    /// How it is written.
    pub fn symbol(self) -> &'static str {
        ["*", "/", "%", "+", "-", "==", "!=", "<", "<=", ">", ">=", "in", "and", "or"][self as usize]
    }
}

/// `set VARIABLE = VALUE`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    /// What is written to.
    pub variable: Ident,
    /// What is written.
    pub value: Expression,
}
