//! The grammar of a JaCaMo project.

use super::{Declaration, Kind, Parsed, Parser, Project, Word};
use crate::read::jason::cast::Outside;
use crate::source::suggest;

const BLOCKS: [&str; 6] = ["agent", "workspace", "organisation", "institution", "node", "uses"];

impl Parser<'_> {
    /// `mas NAME [uses FILES] { ... }`
    pub fn jcm(mut self) -> Parsed<Project> {
        self.expect("mas")?;
        self.word("the project's name")?;
        // Even with no workspace, agents can make artifacts.
        let mut project = Project { outside: Outside::Percepts, ..Project::default() };
        if self.eat("uses") {
            project.uses = self.separated(",", |parser| parser.word("a project file"))?;
        }
        self.expect("{")?;
        while !self.at("}") {
            let next = self.peek(0).text;
            if ["platform", "organisation", "institution", "node"].contains(&next) {
                project.outside = Outside::Anything;
            }
            if let Some(key) = self.key() {
                while self.has_value() && !(BLOCKS.contains(&self.peek(0).text) && self.is_apart(1)) {
                    match key.as_str() {
                        "asl-path" if !self.eat(":") => project.source_paths.push(self.word("a folder")?.0),
                        "asl-path" => {}
                        _ => self.skip()?,
                    }
                }
            } else if self.eat("agent") {
                self.jcm_agent(&mut project)?;
            } else if self.eat("node") {
                self.advance();
                self.eat("running");
                self.eat("@").then(|| self.path()).transpose()?;
            } else if !self.eat("uses") {
                if !BLOCKS.contains(&next) {
                    let error = self.expected("`agent`, `workspace`, `organisation` or a setting");
                    return Err(error.help(suggest(next, BLOCKS)));
                }
                self.players(&mut project)?;
            }
        }
        self.end_of_project().map(|()| project)
    }

    /// `NAME [: FILE] [{ KEY: VALUES ... }]`
    fn jcm_agent(&mut self, project: &mut Project) -> Parsed<()> {
        let mut agent = Declaration::new(self.word("the name of an agent")?);
        agent.source = self.eat(":").then(|| self.path()).transpose()?;
        let (mut names, mut roles, has_settings) = (Vec::new(), Vec::new(), self.eat("{"));
        while has_settings && !self.eat("}") {
            let key = self.key().ok_or_else(|| self.expected("a setting such as `beliefs:`, or `}`"))?;
            agent.has_own_class |= key == "ag-class";
            agent.shifts_focus |= key == "intBels" && self.at("newFocus");
            if key.starts_with("ag-") {
                project.outside = Outside::Anything;
            }
            while self.has_value() {
                match key.as_str() {
                    "beliefs" => agent.beliefs.push(self.literal()?),
                    "goals" => agent.goals.push(self.literal()?),
                    "instances" if self.peek(0).kind == Kind::Number => agent.instances = Some(self.instances()?),
                    "instances" => names.push(self.word("the name of an agent")?),
                    "roles" if self.peek(1).text == "in" => roles.push(self.word("a role")?),
                    _ => self.skip()?,
                }
            }
        }
        if names.is_empty() {
            names.push(agent.name.clone());
        } else {
            agent.source.get_or_insert_with(|| agent.name.clone());
        }
        for name in names {
            project.players.extend(roles.iter().map(|role| (name.0.clone(), role.clone())));
            project.agents.push(Declaration { name, ..agent.clone() });
        }
        Ok(())
    }

    /// A workspace, an organisation or an institution, of which only the `players:` matter.
    fn players(&mut self, project: &mut Project) -> Parsed<()> {
        while !self.at("{") {
            self.skip()?;
        }
        let start = self.position;
        self.skip()?;
        let end = std::mem::replace(&mut self.position, start);
        while self.position < end {
            if !(self.eat("players") && self.eat(":")) {
                self.advance();
                continue;
            }
            while self.has_value() && !self.at("group") && !self.at("debug") {
                project.players.push((self.word("an agent")?.0, self.word("a role")?));
            }
        }
        Ok(())
    }

    /// It may be a URL.
    fn path(&mut self) -> Parsed<Word> {
        let (mut path, start) = self.word("a file")?;
        while !self.is_apart(0) && self.eat(":") {
            path += ":";
            path += &self.word("a file").unwrap_or_else(|_| (String::from("//"), start)).0;
        }
        // JaCaMo ignores blanks in a file's name.
        while self.peek(0).kind == Kind::Atom
            && !self.peek(0).starts_line
            && !BLOCKS.contains(&self.peek(0).text)
            && self.has_value()
        {
            path += &self.word("a file")?.0;
        }
        Ok((path, self.since(start)))
    }

    fn is_apart(&self, ahead: usize) -> bool {
        let before = self.tokens[(self.position + ahead - 1).min(self.tokens.len() - 1)];
        before.span.range().end < self.peek(ahead).span.range().start
    }

    /// Reads `KEY:`, if that comes next.
    fn key(&mut self) -> Option<String> {
        let start = self.position;
        let key = self.word("").ok().filter(|_| self.eat(":")).map(|(key, _)| key);
        self.position = if key.is_some() { self.position } else { start };
        key
    }

    /// Whether another value of a setting follows, after any commas.
    fn has_value(&mut self) -> bool {
        while self.eat(",") {}
        let start = self.position;
        let is_key = self.is_apart(0) && self.key().is_some();
        self.position = start;
        !is_key && !self.at("}") && !self.is_done()
    }
}
