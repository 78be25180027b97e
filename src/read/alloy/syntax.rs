//! A file as it is written.

use crate::model::problem::{Arithmetic, Multiplicity, Operator};
use crate::source::Span;

/// A name, with any modules before it, as in `time/first`.
#[derive(Clone, Debug)]
pub(super) struct Word {
    pub text: String,
    pub span: Span,
}

#[derive(Default)]
pub(super) struct File {
    /// What its `module` line calls it.
    pub name: Option<Word>,
    /// Each with whether it is declared `exactly`.
    pub parameters: Vec<(Word, bool)>,
    pub opens: Vec<Open>,
    pub signatures: Vec<Signature>,
    pub functions: Vec<Function>,
    pub facts: Vec<Node>,
    pub assertions: Vec<(Option<Word>, Node)>,
    pub commands: Vec<Command>,
}

pub(super) struct Open {
    pub path: Word,
    pub arguments: Vec<Word>,
    pub alias: Option<Word>,
    pub is_private: bool,
}

#[derive(Clone)]
pub(super) struct Signature {
    pub name: Word,
    pub lineage: Lineage,
    pub multiplicity: Multiplicity,
    pub is_abstract: bool,
    pub is_private: bool,
    pub is_enum: bool,
    pub fields: Vec<Declaration>,
    pub fact: Option<Node>,
}

impl Signature {
    /// `sig NAME {}`
    pub fn plain(name: Word) -> Self {
        let (is_abstract, is_private, is_enum, fields, fact) = Default::default();
        let (lineage, multiplicity) = (Lineage::Top, Multiplicity::Set);
        Self { name, lineage, multiplicity, is_abstract, is_private, is_enum, fields, fact }
    }
}

#[derive(Clone)]
pub(super) enum Lineage {
    Top,
    Extends(Word),
    /// `in A + B`, or with `is_whole`, `= A + B`.
    In {
        parents: Vec<Word>,
        is_whole: bool,
    },
}

/// `disj a, b: disj BOUND`, or `a = VALUE`.
#[derive(Clone)]
pub(super) struct Declaration {
    pub names: Vec<Word>,
    pub bound: Node,
    pub is_private: bool,
    /// The names stand for disjoint values.
    pub is_disjoint: bool,
    /// A field's values for two atoms are disjoint.
    pub is_injective: bool,
    pub is_defined: bool,
}

/// A `fun`, or with no result a `pred`.
pub(super) struct Function {
    pub name: Word,
    pub parameters: Vec<Declaration>,
    pub result: Option<Node>,
    pub body: Node,
    pub is_private: bool,
}

pub(super) struct Command {
    /// Its keyword and its name.
    pub span: Span,
    pub label: Option<Word>,
    pub is_check: bool,
    pub target: Target,
    /// The number after `for`, unless a signature follows it.
    pub overall: Option<usize>,
    pub scopes: Vec<Scope>,
    pub expects_instance: Option<bool>,
}

impl Command {
    /// `Default: run {}`, for a file that has no command.
    pub fn default(span: Span) -> Self {
        let label = Some(Word { text: "Default".to_owned(), span });
        let target = Target::Block(Node { form: Form::Apply(Operation::And, Vec::new()), span, depth: 0 });
        Self { span, label, is_check: false, target, overall: None, scopes: Vec::new(), expects_instance: None }
    }
}

pub(super) enum Target {
    Named(Word),
    Block(Node),
}

pub(super) struct Scope {
    pub signature: Word,
    pub atoms: usize,
    pub is_exact: bool,
}

/// An expression or a formula.
#[derive(Clone)]
pub(super) struct Node {
    pub form: Form,
    pub span: Span,
    /// The levels of nodes below it.
    pub depth: usize,
}

#[derive(Clone)]
pub(super) enum Form {
    /// Also `this`, `univ`, `Int`, `none`, `iden`, `@field`, and such as `fun/max`.
    Name(String),
    Number(i64),
    Apply(Operation, Vec<Node>),
    Let(Word, Box<Node>, Box<Node>),
    Bind(Binder, Vec<Declaration>, Box<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Binder {
    All,
    /// `no`, `lone`, `one` or `some`
    Counted(Multiplicity),
    Sum,
    Comprehension,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    And,
    Or,
    Not,
    Implies,
    Iff,
    If,
    /// `some a` and its like: a formula, or the multiplicity of a bound.
    Has(Multiplicity),
    In,
    Equal,
    Less,
    Disjoint,
    TotalOrder,
    Union,
    /// Any but the product. A call is a join too, until names are resolved.
    Relational(Operator),
    Arrow(Multiplicity, Multiplicity),
    Transpose,
    Closure,
    ReflexiveClosure,
    Count,
    Sum,
    Arithmetic(Arithmetic),
}

pub(super) const JOIN: Operation = Operation::Relational(Operator::Join);
pub(super) const PRODUCT: Operation = Operation::Arrow(Multiplicity::Set, Multiplicity::Set);
