//! Designs to compare the two checkers on, as `.mas` text. The first reference of each is the one to check.

mod cast;
pub mod crowd;
mod derive;
mod mutate;
pub mod random;
mod reference;
pub mod shrink;
pub mod tiny;
pub mod tree;
