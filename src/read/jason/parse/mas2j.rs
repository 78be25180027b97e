//! The grammar of a Jason project.

use super::{Declaration, Kind, Parsed, Parser, Project};
use crate::read::jason::cast::Outside;
use crate::read::jason::syntax::Literal;
use crate::source::suggest;

const SECTIONS: [&str; 7] =
    ["agents", "environment", "aslSourcePath", "infrastructure", "executionControl", "directives", "classpath"];
const CLASSES: [&str; 3] = ["agentArchClass", "agentClass", "beliefBaseClass"];

impl Parser<'_> {
    /// `MAS NAME { SECTION: ... }`
    pub fn mas2j(mut self) -> Parsed<Project> {
        self.expect("MAS")?;
        self.word("the project's name")?;
        self.expect("{")?;
        let mut project = Project::default();
        while !self.at("}") {
            let section = self.peek(0).text;
            if !SECTIONS.contains(&section) {
                return Err(self.expected("a section such as `agents:`").help(suggest(section, SECTIONS)));
            }
            self.advance();
            self.expect(":")?;
            project.outside.widen(match (section, self.peek(0).text) {
                ("environment", _) => Outside::Percepts,
                ("infrastructure", name) if name != "Local" && name != "Centralised" => Outside::Anything,
                _ => Outside::Nothing,
            });
            while !self.at("}") && !self.is_done() && self.peek(1).text != ":" {
                match section {
                    "agents" => self.agent(&mut project)?,
                    "aslSourcePath" if !self.eat(";") => project.source_paths.push(self.word("a folder")?.0),
                    "aslSourcePath" => {}
                    _ => self.skip()?,
                }
            }
        }
        self.end_of_project().map(|()| project)
    }

    /// `NAME [FILE] [[OPTIONS]] [CLASSES] [#N] [at HOST] ;`
    fn agent(&mut self, project: &mut Project) -> Parsed<()> {
        let mut agent = Declaration::new(self.word("the name of an agent")?);
        while !self.eat(";") {
            let next = self.peek(0).text;
            if self.eat("#") {
                agent.instances = Some(self.instances()?);
            } else if self.eat("[") {
                self.separated(",", |parser| parser.option(&mut agent))?;
                self.expect("]")?;
            } else if CLASSES.contains(&next) || next == "at" {
                self.advance();
                self.word("a class or a host")?;
                self.at("(").then(|| self.skip()).transpose()?;
                agent.has_own_class |= next == "agentClass";
                project.outside.widen(if next == "at" { Outside::Nothing } else { Outside::Anything });
            } else if agent.source.is_none() {
                agent.source = Some(self.word("`;`")?);
            } else {
                return Err(self.expected("`;`"));
            }
        }
        project.agents.push(agent);
        Ok(())
    }

    /// `NAME = VALUE`
    fn option(&mut self, agent: &mut Declaration) -> Parsed<()> {
        let (name, _) = self.word("an option")?;
        self.expect("=")?;
        match name.as_str() {
            "beliefs" => agent.beliefs.extend(self.quoted_literals()?),
            "goals" => agent.goals.extend(self.quoted_literals()?),
            _ => agent.shifts_focus |= self.word("a value")?.0 == "newFocus",
        }
        Ok(())
    }

    fn quoted_literals(&mut self) -> Parsed<Vec<Literal>> {
        let token = self.peek(0);
        if token.kind != Kind::Text {
            return Ok(vec![self.literal()?]);
        }
        self.advance();
        // Blanks in place of the escapes keep every position.
        let text = token.text.replace("\\\"", " \"");
        let mut inner = self.inside(super::Token { text: &text, ..token })?;
        let literals = if inner.is_done() { Vec::new() } else { inner.separated(",", Parser::literal)? };
        if inner.is_done() { Ok(literals) } else { Err(inner.expected("`,`")) }
    }
}
