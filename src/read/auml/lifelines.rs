//! The participants of one protocol, and the aliases that its arrows call them by.

use ahash::AHashMap;

use super::lines::{Directive, Line, Piece};
use crate::model::Ident;
use crate::read::builder::Builder;
use crate::read::errors::quote;
use crate::source::{Diagnostic, Name, Names};

#[derive(Default)]
pub(super) struct Lifelines {
    /// Apart from the design's names, whose spelling an alias must not decide.
    aliases: Names,
    participants: AHashMap<Name, Ident>,
    pub actors: Vec<Ident>,
}

impl Lifelines {
    /// `agent|role|actor ALIAS [NAME]`
    pub fn declare(&mut self, line: &Line, builder: &mut Builder) -> Result<(), Diagnostic> {
        let [arguments] = line.arguments(["ALIAS NAME"])?;
        let (alias, name) = arguments.split_word();
        let name = if name.text.is_empty() { alias } else { name };
        let participant = builder.ident(name.text, name.span())?;
        let first = *self.participants.entry(self.aliases.intern(alias.text)).or_insert(participant);
        if first.name != participant.name {
            let error = Diagnostic::new(format!("the alias {} is declared twice", quote(alias.text)));
            return Err(error.at(alias.span(), "").at(first.span, "it already stands for this"));
        }
        builder.settlement.add_name(first, alias.text, false);
        if line.directive == Some(Directive::Actor) {
            self.actors.push(participant);
        }
        Ok(())
    }

    /// Who `alias` stands for, at the declaration, which is the place to correct if the design has no such name.
    /// A word that is no alias is taken as a name.
    pub fn resolve(&self, alias: Piece, builder: &mut Builder) -> Result<Ident, Diagnostic> {
        let declared = self.aliases.get(alias.text).map(|alias| self.participants[&alias]);
        declared.map_or_else(|| builder.ident(alias.text, alias.span()), Ok)
    }
}
