//! Systems of tasks: a slow, plain interpreter of them, and the product's agreement with it.

mod actions;
mod agreement;
mod answers;
mod cast;
mod compare;
mod guards;
mod known_answers;
mod multicasts;
mod overnight;
pub mod random;
mod replays;
mod steps;
