//! The paragraphs of a file.

use super::Parser;
use super::expressions::multiplicity;
use super::lexer::Kind;
use crate::model::problem::Multiplicity;
use crate::read::alloy::syntax::{Declaration, File, Form, Function, Lineage, Open, Signature, Word};
use crate::read::alloy::{Attempt, outside};

impl Parser<'_> {
    pub(super) fn file(mut self) -> Attempt<File> {
        let mut file = File::default();
        while self.sees("open") {
            self.paragraph(&mut file)?;
        }
        if self.eat("module") {
            file.name = Some(self.path()?);
            file.parameters = self.bracketed(|parser| {
                let is_exact = parser.eat("exactly");
                Ok((parser.new_name()?, is_exact))
            })?;
        }
        while self.ahead(0).kind != Kind::End {
            self.paragraph(&mut file)?;
        }
        Ok(file)
    }

    fn bracketed<T>(&mut self, item: impl FnMut(&mut Self) -> Attempt<T>) -> Attempt<Vec<T>> {
        if self.eat("[") { self.list_until("]", item) } else { Ok(Vec::new()) }
    }

    fn paragraph(&mut self, file: &mut File) -> Attempt<()> {
        let is_private = self.eat("private");
        match self.ahead(0).text {
            "open" => file.opens.push(self.open(is_private)?),
            "enum" => self.enumeration(file, is_private)?,
            "sig" | "abstract" | "one" | "lone" | "some" => file.signatures.extend(self.signatures(is_private)?),
            "pred" | "fun" => file.functions.push(self.function(is_private)?),
            "let" => return Err(outside("a macro", self.ahead(0).span)),
            "fact" => file.facts.push(self.title().and_then(|_| self.block())?),
            "assert" => file.assertions.push((self.title()?, self.block()?)),
            _ if self.sees_command() => file.commands.push(self.command()?),
            _ => return Err(self.expected("`sig`, `enum`, `fact`, `pred`, `fun`, `assert`, `run`, `check` or `open`")),
        }
        Ok(())
    }

    /// Takes the keyword of a fact or an assertion, and gives the name that a command could call it by.
    fn title(&mut self) -> Attempt<Option<Word>> {
        self.take();
        self.at += usize::from(self.ahead(0).kind == Kind::Quoted);
        (!self.sees("{")).then(|| self.new_name()).transpose()
    }

    fn open(&mut self, is_private: bool) -> Attempt<Open> {
        self.take();
        let (path, arguments) = (self.path()?, self.bracketed(Self::signature_name)?);
        Ok(Open { path, arguments, alias: self.eat("as").then(|| self.new_name()).transpose()?, is_private })
    }

    /// An abstract signature with an ordering, and a `one` signature for each member.
    fn enumeration(&mut self, file: &mut File, is_private: bool) -> Attempt<()> {
        self.take();
        let name = self.new_name()?;
        self.expect("{")?;
        let members = self.separated(",", Self::new_name)?;
        self.expect("}")?;
        let word = |text: String| Word { text, span: name.span };
        let own = word(format!("this/{}", name.text));
        let path = word("util/ordering".to_owned());
        file.opens.push(Open { path, arguments: vec![own.clone()], alias: None, is_private: false });
        file.signatures.push(Signature { is_abstract: true, is_enum: true, is_private, ..Signature::plain(name) });
        file.signatures.extend(members.into_iter().map(|member| Signature {
            lineage: Lineage::Extends(own.clone()),
            multiplicity: Multiplicity::One,
            is_private,
            ..Signature::plain(member)
        }));
        Ok(())
    }

    fn signatures(&mut self, mut is_private: bool) -> Attempt<Vec<Signature>> {
        let (mut is_abstract, mut count) = (false, Multiplicity::Set);
        while !self.eat("sig") {
            match (self.ahead(0).text, multiplicity(self.ahead(0).text)) {
                ("abstract", _) if !is_abstract => is_abstract = true,
                ("private", _) if !is_private => is_private = true,
                ("one" | "lone" | "some", Some(written)) if count == Multiplicity::Set => count = written,
                _ => return Err(self.expected("`sig`")),
            }
            self.take();
        }
        let names = self.separated(",", Self::new_name)?;
        let lineage = match self.ahead(0).text {
            "extends" if self.eat("extends") => Lineage::Extends(self.signature_name()?),
            "in" | "=" => {
                Lineage::In { is_whole: self.take().text == "=", parents: self.separated("+", Self::signature_name)? }
            }
            _ => Lineage::Top,
        };
        self.expect("{")?;
        let fields = self.declarations_until("}", Self::fields)?;
        let fact = self.sees("{").then(|| self.block()).transpose()?;
        let (name, multiplicity) = (names[0].clone(), count);
        let first = Signature { name, lineage, multiplicity, is_abstract, is_private, is_enum: false, fields, fact };
        Ok(names.into_iter().map(|name| Signature { name, ..first.clone() }).collect())
    }

    /// Commas may be doubled, and come first or last.
    fn declarations_until(
        &mut self,
        closing: &str,
        declaration: fn(&mut Self) -> Attempt<Declaration>,
    ) -> Attempt<Vec<Declaration>> {
        let mut declarations = Vec::new();
        while !self.eat(closing) {
            if !self.eat(",") {
                declarations.push(declaration(self)?);
                if !self.sees(",") && !self.sees(closing) {
                    return Err(self.expected(&format!("`,` or `{closing}`")));
                }
            }
        }
        Ok(declarations)
    }

    fn function(&mut self, is_private: bool) -> Attempt<Function> {
        let has_result = self.take().text == "fun";
        let mut parameters = Vec::new();
        if matches!(self.ahead(1).text, "." | "/") {
            let Word { text, span } = self.signature_name()?;
            let (names, bound) = (vec![Word { text: "this".to_owned(), span }], self.node(span, Form::Name(text))?);
            let (is_private, is_disjoint, is_injective, is_defined) = Default::default();
            parameters.push(Declaration { names, bound, is_private, is_disjoint, is_injective, is_defined });
            self.expect(".")?;
        }
        let name = self.new_name()?;
        if let Some((_, closing)) = [("[", "]"), ("(", ")")].into_iter().find(|(opening, _)| self.eat(opening)) {
            parameters.extend(self.declarations_until(closing, Self::variables)?);
        }
        let result = has_result.then(|| self.expect(":").and_then(|()| self.expression())).transpose()?;
        Ok(Function { name, parameters, result, body: self.block()?, is_private })
    }
}
