//! Constants, types and expressions: what they mean, for every language that has them.
//!
//! A [`Vocabulary`] checks an [`Expression`](crate::model::Expression) in a [`Scope`], and gives a [`Term`]. Every
//! value is a number, and a term reads its variables from a list of them.

mod choices;
mod constants;
mod operators;
mod owners;
mod term;
mod types;
mod typing;
mod vocabulary;

pub use choices::Choices;
pub use owners::Who;
pub use term::{Operation, Term, Trouble, members};
pub use types::{Family, Sort, Type, Value};
pub use typing::{Scope, Slots, Typed};
pub use vocabulary::{MOST_INSTANCES, Vocabulary};
