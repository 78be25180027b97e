//! The pattern of a protocol for participants that are given, whatever agents the design has.

use ahash::AHashMap;

use super::script::write_out;
use super::{Library, TokenKind, Tokens};
use crate::conformance::Loops;
use crate::conformance::index::Index;
use crate::model::{Agent, Block, Design, Entry, Expression, Form, Ident, Reference};
use crate::monitor::Pattern;
use crate::source::{Diagnostic, Name};

/// One instance of a participant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Seat {
    /// The participant's position among those given.
    pub role: u32,
    /// From 1.
    pub number: u32,
}

/// A message with its sender and its receiver.
pub(crate) type Letter = (Name, [Seat; 2]);

/// A design with the names and the constants of another, and with agents that have no plans.
pub(crate) struct Stage(Design);

impl Stage {
    pub fn new(design: &Design) -> Self {
        Self(Design { names: design.names.clone(), constants: design.constants.clone(), ..Design::default() })
    }

    /// The steps of each of `references`, with those of each `ref` in its place.
    pub fn scripts(design: &Design, references: &[&Reference]) -> Vec<Result<Block<Entry>, Vec<Diagnostic>>> {
        let by_name = AHashMap::from_iter(design.references.iter().map(|it| (it.name.name, it)));
        references.iter().map(|reference| write_out(design, &by_name, reference)).collect()
    }

    /// The pattern, and the letter for each of its labels. `roles` has every participant, actors too, with the number of
    /// its instances if it is a type.
    pub fn pattern(
        &mut self,
        script: &Block<Entry>,
        roles: impl Iterator<Item = (Ident, Option<u32>)>,
    ) -> Result<(Pattern, Vec<Letter>), Diagnostic> {
        let agent = |(name, count): (Ident, Option<u32>)| {
            let count = count.map(|count| Expression { form: Form::Number(count.into()), span: name.span });
            Agent { counts: Vec::from_iter(count), ..Agent::new(name) }
        };
        self.0.agents = roles.map(agent).collect();
        let index = Index::new(&self.0, Loops::Exact);
        if let Some(error) = index.errors.first() {
            return Err(error.clone());
        }
        let tokens = Tokens::new(&index, &Library::new(&index), script, &Vec::new(), Loops::Exact)?;
        let seat = |agent: usize| Seat {
            role: index.instances[agent].kind as u32,
            number: index.instances[agent].number as u32,
        };
        let letters = tokens.all.iter().map(|token| match token.kind {
            TokenKind::Message { from, to } => (token.name, [from, to].map(seat)),
            _ => unreachable!("every participant is an agent"),
        });
        let letters = letters.collect();
        Ok((tokens.pattern, letters))
    }
}
