//! The grammar of a process.

use super::declarations::FILE;
use super::parser::{Parsed, Parser, Scope};
use super::syntax::Joint;
use crate::model::{Cardinality, Clause, Continuation, Indexed, Process, ProcessStep, Sequencing, Substep};

const PROCESS: Scope =
    Scope { item: "`step`, `var` or `resource`", keywords: &["step", "var", "resource"], outer: &[FILE.keywords] };

const STEP: Scope = Scope {
    item: "a clause such as `by`, `pre` or `handle`",
    keywords: &["by", "pre", "post", "needs", "locks", "deadline", "throws", "require", "set", "handle"],
    outer: &[FILE.keywords, PROCESS.keywords],
};

impl Parser<'_> {
    /// `process NAME { MEMBER... }`
    pub fn process(&mut self) -> Parsed<Process> {
        self.advance();
        let name = self.name("a process")?;
        let mut process = Process { name, variables: Vec::new(), resources: Vec::new(), steps: Vec::new() };
        self.braces(&PROCESS, |parser| {
            if parser.at("var") {
                process.variables.push(parser.variable()?);
            } else if parser.eat("resource") {
                process.resources.extend(parser.commas(|parser| parser.indexed("a resource"))?);
            } else if parser.eat("step") {
                process.steps.push(parser.process_step()?);
            } else {
                return Err(parser.no_item(&PROCESS));
            }
            Ok(())
        })?;
        Ok(process)
    }

    /// `NAME [= KIND SUBSTEPS] [{ CLAUSE... }]`
    fn process_step(&mut self) -> Parsed<ProcessStep> {
        use Sequencing::*;
        let name = self.name("a step")?;
        let mut step = ProcessStep { name, sequencing: None, substeps: Vec::new(), clauses: Vec::new() };
        if self.eat("=") {
            step.sequencing = Some(self.one_of(&[Sequential, Parallel, Choice, Try], Sequencing::keyword)?);
            step.substeps = self.commas(Self::substep)?;
        }
        self.optional_braces(&STEP, |parser| {
            let start = parser.current.span;
            step.clauses.push((parser.clause()?, parser.since(start)));
            Ok(())
        })?;
        Ok(step)
    }

    fn substep(&mut self) -> Parsed<Substep> {
        let Indexed { name, index } = self.indexed("a step")?;
        let cardinality = match (index, self.current.text) {
            (Some(copies), _) => return Ok(Substep { name, cardinality: Cardinality::Copies(copies) }),
            (None, "?") => Cardinality::Optional,
            (None, "+") => Cardinality::Repeated,
            (None, "*") => Cardinality::Any,
            (None, _) => return Ok(Substep { name, cardinality: Cardinality::Once }),
        };
        self.mark(Joint::Tight);
        self.advance();
        Ok(Substep { name, cardinality })
    }

    fn clause(&mut self) -> Parsed<Clause> {
        use Continuation::*;
        match self.current.text {
            "set" => return Ok(Clause::Set(self.assignment()?)),
            keyword if !STEP.keywords.contains(&keyword) => return Err(self.no_item(&STEP)),
            _ => {}
        }
        Ok(match self.advance().text {
            "by" => Clause::By(self.name("an agent")?),
            "pre" => Clause::Pre(self.names("a step")?),
            "post" => Clause::Post(self.names("a step")?),
            "needs" => Clause::Needs(self.name("a resource")?, self.name_after("else", "an exception")?),
            "locks" => Clause::Locks(self.name("a resource")?),
            "deadline" => Clause::Deadline,
            "throws" => Clause::Throws(self.names("an exception")?),
            "require" => {
                let condition = self.expression()?;
                self.expect("else")?;
                Clause::Require(condition, self.name("an exception")?)
            }
            _handle => Clause::Handle(
                self.names("an exception")?,
                self.name_after("with", "a step")?,
                self.one_of(&[Continue, Complete, Restart, Rethrow], Continuation::keyword)?,
            ),
        })
    }
}
