//! The `.mas` language: a lexer, and a recursive-descent parser that recovers from errors.
//!
//! The lexer knows no keywords. A word is one only where the grammar asks for it, so any word can be a name.

mod aliases;
mod blocks;
mod caveats;
mod data;
mod declarations;
mod environments;
mod expressions;
mod formulas;
mod lexer;
mod parser;
mod processes;
mod properties;
mod purposes;
mod steps;
pub(crate) mod syntax;
mod systems;
mod transitions;
mod trees;

use super::builder::Builder;
use crate::source::FileId;
pub(super) use steps::with_instances;

pub(super) fn read(file: FileId, text: &str, builder: &mut Builder) {
    parser::Parser::new(file, text, builder).declarations();
}
