//! The grammar of `unmodelled` and `assume`.

use super::parser::{Parsed, Parser};
use crate::model::{Caveat, Place};

impl Parser<'_> {
    /// `unmodelled|assume TEXT [after PLACE] [for PLACE, ...]`
    pub fn caveat(&mut self) -> Parsed<()> {
        let keyword = self.advance();
        let text = self.spelling("a description in quotes")?;
        let after = self.eat("after").then(|| self.place()).transpose()?;
        let about = if self.eat("for") { self.commas(Self::place)? } else { Vec::new() };
        let span = self.since(keyword.span);
        self.builder.caveat(Caveat { is_assumed: keyword.text == "assume", text, span, after, about });
        Ok(())
    }

    fn place(&mut self) -> Parsed<Place> {
        let agent = self.name("an agent")?;
        Ok(Place { agent, event: self.eat_tight(".").then(|| self.name("an event")).transpose()? })
    }
}
