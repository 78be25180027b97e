//! A relational model with every name and type resolved, and its instances, as plain data.
//!
//! Terms lie in three arenas and refer to earlier ones by number. There is no `let` and no call: the reader substitutes,
//! and whatever is used twice has one number. Each variable is declared by one term only.

mod parts;

use std::collections::BTreeSet;
use std::ops::Index;

use crate::source::Span;
pub use parts::Part;
pub(crate) use parts::{declarations, parts};

/// All that the commands of a file share.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    /// A signature comes after those that it extends or lies in.
    pub signatures: Vec<Signature>,
    /// The fields of all signatures.
    pub fields: Vec<Field>,
    /// One for each ordered signature.
    pub orderings: Vec<Ordering>,
    /// The quantified variables, among them the parameters of a predicate that is run.
    pub variables: Vec<Variable>,
    /// The terms whose values are relations.
    pub expressions: Vec<Expression>,
    /// The terms that are true or false.
    pub formulas: Vec<Formula>,
    /// The terms whose values are numbers.
    pub integers: Vec<Integer>,
    /// What holds in every instance, with all that the declarations of fields say.
    pub facts: Vec<FormulaId>,
}

macro_rules! ids {
    ($($id:ident: $item:ident in $list:ident),*) => {$(
        #[doc = concat!("A position in [`Problem::", stringify!($list), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub usize);

        impl Index<$id> for Problem {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0]
            }
        }
    )*};
}

ids!(
    SignatureId: Signature in signatures,
    FieldId: Field in fields,
    OrderingId: Ordering in orderings,
    VariableId: Variable in variables,
    ExpressionId: Expression in expressions,
    FormulaId: Formula in formulas,
    IntegerId: Integer in integers
);

/// A set of atoms. What is said here holds in every instance, and needs no fact.
#[derive(Clone, Debug)]
pub struct Signature {
    /// As reports show it.
    pub name: String,
    /// Where its atoms come from.
    pub parent: Parent,
    /// Whether it is the union of its extensions, if it has any.
    pub is_abstract: bool,
    /// `Set` unless it is declared `one`, `lone` or `some`.
    pub multiplicity: Multiplicity,
}

/// A signature's place in the hierarchy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parent {
    /// It shares no atom with another signature at the top, or with `Int`.
    Top,
    /// It shares no atom with another extension of this signature.
    Extends(SignatureId),
    /// It is any subset of the union of these.
    In(Vec<Column>),
}

/// A set that bounds one column of a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Column {
    /// `univ`
    Universe,
    /// `Int`
    Integers,
    /// The atoms of a signature.
    Signature(SignatureId),
}

/// How many tuples a relation has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Multiplicity {
    /// None.
    No,
    /// At most one.
    Lone,
    /// Exactly one.
    One,
    /// At least one.
    Some,
    /// Any number.
    Set,
}

/// A relation whose value is sought.
#[derive(Clone, Debug)]
pub struct Field {
    /// As reports show it, such as `Step.top`.
    pub name: String,
    /// The number of columns, the owner's included.
    pub arity: usize,
    /// Its type: a union of products, each with the owner first. Every tuple begins with an atom that the owner has.
    /// The other columns only rule tuples out, so the facts must say the rest.
    pub products: Vec<Vec<Column>>,
    /// Whether no two tuples differ in the last column alone, as with `f: one B` and `f: A -> lone B`.
    pub is_function: bool,
}

/// A total order of a signature's atoms. The signature's scope is exact in every query.
#[derive(Clone, Debug)]
pub struct Ordering {
    /// What is ordered. It is at the top, or an extension.
    pub signature: SignatureId,
    /// Whether it is an `enum`, whose members are ordered as in [`Problem::signatures`]. Any other order is sought.
    pub is_as_declared: bool,
}

/// A quantified variable.
#[derive(Clone, Debug)]
pub struct Variable {
    /// As written.
    pub name: String,
    /// Where it is declared.
    pub span: Span,
    /// The number of columns.
    pub arity: usize,
}

/// A variable and its range. The body must say what `disj` and the multiplicities of arrows add.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Declaration {
    /// What is declared.
    pub variable: VariableId,
    /// With `One` it ranges over the tuples of the bound. Otherwise it ranges over subsets, and is of higher order.
    pub multiplicity: Multiplicity,
    /// It may mention the variables that are declared before.
    pub bound: ExpressionId,
}

/// A term whose value is a relation. Its operands have arities that fit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    /// `none`, of one column.
    None,
    /// A signature, `Int`, or `univ`: the integers and the atoms that are in some signature.
    Set(Column),
    /// `iden`, over `univ`.
    Identity,
    /// A field.
    Field(FieldId),
    /// A variable.
    Variable(VariableId),
    /// The least atom of an ordering, if there is one.
    First(OrderingId),
    /// Each atom of an ordering with the one after it.
    Next(OrderingId),
    /// Each integer but the greatest with the one after it.
    Successor,
    /// The set whose one atom is this number.
    Atom(IntegerId),
    /// `~a`
    Transpose(ExpressionId),
    /// `^a`. `*a` is its union with `iden`.
    Closure(ExpressionId),
    /// `a + b + ...`, of at least one.
    Union(Vec<ExpressionId>),
    /// Any other operator.
    Binary(Operator, ExpressionId, ExpressionId),
    /// `F implies a else b`
    If(FormulaId, ExpressionId, ExpressionId),
    /// `{x: A, y: B | F}`
    Comprehension(Vec<Declaration>, FormulaId),
}

/// An operator on two relations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// `a . b`
    Join,
    /// `a -> b`
    Product,
    /// `a & b`
    Intersection,
    /// `a - b`
    Difference,
    /// `a ++ b`
    Override,
    /// `a <: b`
    Domain,
    /// `a :> b`
    Range,
}

/// A term that is true or false.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    /// All of these, so true if there are none.
    And(Vec<FormulaId>),
    /// One of these, so false if there are none. `F implies G` is `not F or G`.
    Or(Vec<FormulaId>),
    /// `not F`
    Not(FormulaId),
    /// `F iff G`
    Iff(FormulaId, FormulaId),
    /// `F implies G else H`
    If(FormulaId, FormulaId, FormulaId),
    /// `no a`, `lone a`, `one a` or `some a`
    Has(Multiplicity, ExpressionId),
    /// `a in b`
    Subset(ExpressionId, ExpressionId),
    /// `a = b`
    Equal(ExpressionId, ExpressionId),
    /// `i < j`. The other comparisons of size are this one, turned round or negated.
    Less(IntegerId, IntegerId),
    /// `all x: A, y: B | F`
    All(Vec<Declaration>, FormulaId),
    /// `no`, `lone`, `one` or `some` `x: A, y: B | F`, which count whole bindings.
    Quantified(Multiplicity, Vec<Declaration>, FormulaId),
}

/// A term whose value is a number. Every value wraps round to the query's bit width.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Integer {
    /// As written.
    Literal(i64),
    /// The least integer of the bit width.
    Least,
    /// The greatest.
    Greatest,
    /// `#a`
    Count(ExpressionId),
    /// The sum of the integers in a set. Other atoms add nothing.
    Sum(ExpressionId),
    /// `sum x: A | i`
    SumOver(Vec<Declaration>, IntegerId),
    /// An operator.
    Binary(Arithmetic, IntegerId, IntegerId),
    /// `F implies i else j`
    If(FormulaId, IntegerId, IntegerId),
}

/// An operator on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    /// `plus`
    Plus,
    /// `minus`
    Minus,
    /// `mul`
    Times,
    /// `div`, towards zero. `div[i, 0]` is -1, 0 or 1, of the sign opposite to that of `i`.
    Divide,
    /// `rem`, of the sign of the dividend. `rem[i, 0]` is `i`.
    Remainder,
}

/// What one command asks for: an instance of the facts and the goal.
#[derive(Clone, Debug)]
pub struct Query {
    /// The predicate under `some` of its parameters, or the negated assertion.
    pub goal: FormulaId,
    /// One for each signature. Those at the top all have one, and it is large enough for the exact scopes below it.
    /// `None` is for a subset, and for an extension that only its parent limits.
    pub scopes: Vec<Option<Scope>>,
    /// With 0, integers have no atoms, and do not wrap round.
    pub bit_width: u32,
}

/// How many atoms a signature has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    /// At most so many.
    pub atoms: usize,
    /// And no fewer.
    pub is_exact: bool,
}

/// An atom of an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// An integer.
    Integer(i64),
    /// `Task$0`: the deepest signature that holds it, subsets aside, and its number among those of that name.
    /// Ordered atoms are numbered in their order.
    Object(SignatureId, usize),
}

/// The value of a relation.
pub type Tuples = BTreeSet<Vec<Atom>>;

/// A value for each signature, field and ordering of a problem.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Instance {
    /// The atoms of each signature, those of its extensions included.
    pub signatures: Vec<BTreeSet<Atom>>,
    /// The tuples of each field.
    pub fields: Vec<Tuples>,
    /// The atoms of each ordering, least first.
    pub orderings: Vec<Vec<Atom>>,
    /// The values that were chosen for existential variables.
    pub skolems: Vec<Skolem>,
}

/// A value that was chosen for a variable. If a quantifier of higher order has to hold, it does with some of these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skolem {
    /// Under a universal quantifier, one variable may have many values.
    pub variable: VariableId,
    /// Its value.
    pub tuples: Tuples,
    /// Whether it is a witness of the whole instance: under no universal quantifier, and in no alternative that is false.
    pub is_outermost: bool,
}
