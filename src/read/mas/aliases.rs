//! The grammar of the declarations that say what the labels and lifelines of protocols stand for.

use super::parser::{Parsed, Parser};
use crate::read::settle::{Drawn, Meaning, Rule, Spelling};

impl Parser<'_> {
    /// `label NAMES [from NAME] [to NAME] is MESSAGE [of PROTOCOLS]`, or `lifeline NAMES is AGENT|outside [of PROTOCOLS]`
    pub fn alias(&mut self) -> Parsed<()> {
        let is_label = self.at("label");
        let drawn = self.drawn()?;
        if !self.eat("is") {
            let error = self.expected("`is`", &["is", "from", "to"]);
            return Err(
                error.help("write `label \"Call For Proposals\" is cfp` or `lifeline Shop is seller`".to_owned())
            );
        }
        let meaning = if is_label {
            Meaning::Name(self.name("a message")?)
        } else if self.next.text != "[" && self.eat("outside") {
            Meaning::Outside
        } else {
            let mut instance = Vec::new();
            let name = self.participant("an agent or a role", &mut instance)?;
            instance.pop().map_or(Meaning::Name(name), |instance| Meaning::Instance(name, instance))
        };
        self.rules(&drawn, &meaning)
    }

    /// `hide label NAMES [from NAME] [to NAME]`, `hide lifeline NAMES` or `hide self`, each with `[of PROTOCOLS]`
    pub fn hide(&mut self) -> Parsed<()> {
        self.advance();
        let drawn = self.drawn()?;
        self.rules(&drawn, &Meaning::Hidden)
    }

    fn drawn(&mut self) -> Parsed<Vec<Drawn>> {
        Ok(match self.one_of(&["label", "lifeline", "self"], |keyword| keyword)? {
            "label" => {
                let labels = self.commas(|parser| parser.placed("a label"))?;
                let mut end = |keyword| self.eat(keyword).then(|| self.placed("a lifeline")).transpose();
                let ends = [end("from")?, end("to")?];
                labels.into_iter().map(|label| Drawn::Label(label, ends.clone())).collect()
            }
            "lifeline" => self.commas(|parser| parser.placed("a lifeline").map(Drawn::Lifeline))?,
            _ => vec![Drawn::SelfArrows(self.previous.span)],
        })
    }

    /// Reads `[of PROTOCOLS]`, and makes a rule for each of them and each of `drawn`.
    fn rules(&mut self, drawn: &[Drawn], meaning: &Meaning) -> Parsed<()> {
        let protocols = match self.eat("of") {
            true => self.commas(|parser| parser.placed("the name of a protocol").map(Some))?,
            false => vec![None],
        };
        self.builder.reserve_copies((protocols.len() - 1).saturating_mul(drawn.len()), self.previous.span)?;
        for protocol in protocols {
            let rule = |it: &Drawn| Rule { drawn: it.clone(), meaning: meaning.clone(), protocol: protocol.clone() };
            self.builder.settlement.rules.extend(drawn.iter().map(rule));
        }
        Ok(())
    }

    fn placed(&mut self, what: &str) -> Parsed<Spelling> {
        Ok(Spelling { text: self.spelling(what)?.into(), span: self.previous.span })
    }
}
