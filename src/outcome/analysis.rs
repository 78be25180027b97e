//! What a `run` or a `check` of a relational model finds.

use serde::{Deserialize, Serialize};

/// The scope of a command, and the instances within it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Analysis {
    /// One for each signature that is no subset.
    pub scope: Vec<SignatureScope>,
    /// The bits of an integer.
    pub bit_width: u32,
    /// Whether there is an instance, unless an error or a limit came first.
    pub satisfiable: Option<bool>,
    /// As many as were asked for, or all that there are. For a `check`, they are counterexamples.
    pub instances: Vec<Instance>,
    /// The variables of the SAT problem.
    pub variables: usize,
    /// Its clauses.
    pub clauses: usize,
}

/// How many atoms a signature may have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SignatureScope {
    /// The signature.
    pub name: String,
    /// At most so many.
    pub atoms: usize,
    /// And no fewer.
    pub is_exact: bool,
    /// Whether it follows from the declarations and the other scopes, and so goes without saying.
    pub is_implied: bool,
}

/// A value for each signature and field. An atom is a name such as `Task$0`, or an integer in digits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Instance {
    /// Each after its parents.
    pub signatures: Vec<Signature>,
    /// Each is called as in `Step.top`.
    pub fields: Vec<Relation>,
    /// What the outermost variables stand for: a predicate's parameters, or those for which an assertion is false.
    pub skolems: Vec<Relation>,
}

/// A signature in an instance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signature {
    /// Its name.
    pub name: String,
    /// Those of its extensions included.
    pub atoms: Vec<String>,
    /// Whether it has an ordering, which `atoms` then follows.
    pub is_ordered: bool,
    /// Whether it is declared with `in`.
    pub is_subset: bool,
}

/// A field or a variable in an instance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Relation {
    /// Its name.
    pub name: String,
    /// Its tuples of atoms.
    pub tuples: Vec<Vec<String>>,
}

impl Relation {
    /// For a field, the name of its signature and its own.
    pub(crate) fn owner_and_name(&self) -> (&str, &str) {
        self.name.rsplit_once('.').unwrap_or(("", &self.name))
    }
}
