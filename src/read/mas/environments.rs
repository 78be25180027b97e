//! The grammar of an environment, and of its behaviours.

use super::blocks::Steps;
use super::declarations::FILE;
use super::parser::{Parsed, Parser, Scope};
use crate::model::purpose::{Environment, Link, Member, Nature, Operation, Signal};
use crate::model::{Construct, Shape, Step};
use crate::read::blocks::any_order;
use crate::source::{Diagnostic, Span};

/// These start a declaration too. Only their own blocks look out for them, so that elsewhere they are plain names.
pub(super) const DECLARATIONS: &[&str] = &["environment", "purpose"];

const ENVIRONMENT: Scope = Scope {
    item: "`member`, `link`, `when`, `behaviour` or `operation`",
    keywords: &["member", "link", "when", "behaviour", "operation"],
    outer: &[FILE.keywords, DECLARATIONS],
};

impl Steps for Operation {
    type Leaf = Operation;
    const SCOPE: Scope = Scope {
        item: "an operation such as `stimulate Dog.Food`",
        keywords: &[
            "begin",
            "end",
            "stimulate",
            "tick",
            "link",
            "unlink",
            "do",
            "par",
            "alt",
            "opt",
            "loop",
            "forever",
            "repeat",
        ],
        outer: &[FILE.keywords, DECLARATIONS, ENVIRONMENT.keywords],
    };

    fn step(parser: &mut Parser) -> Parsed<Step<Operation>> {
        let start = parser.current.span;
        let on_stimuli = |parser: &mut Parser, operation: fn(Signal) -> Operation| {
            parser.commas(|parser| parser.signal("a stimulus").map(operation))
        };
        let on_links = |parser: &mut Parser, operation: fn(Link) -> Operation| {
            parser.links().map(|links| Vec::from_iter(links.into_iter().map(operation)))
        };
        let Some(keyword) = parser.keyword(&Self::SCOPE) else { return Err(parser.no_item(&Self::SCOPE)) };
        parser.advance();
        let operations = match keyword {
            "begin" => on_stimuli(parser, Operation::Begin)?,
            "end" => on_stimuli(parser, Operation::End)?,
            "stimulate" => on_stimuli(parser, Operation::Stimulate)?,
            "link" => on_links(parser, Operation::Link)?,
            "unlink" => on_links(parser, Operation::Unlink)?,
            "do" => parser.commas(|parser| parser.name("an operation").map(Operation::Do))?,
            "tick" => vec![Operation::Tick],
            _ => return parser.repetition(start),
        };
        let span = parser.since(start);
        Ok(match operations[..] {
            [only] => Step { shape: Shape::Leaf(only), span },
            _ => any_order(operations.into_iter().map(|operation| (operation, span)), span),
        })
    }
}

impl Parser<'_> {
    /// `environment NAME { PART... }`
    pub fn environment(&mut self) -> Parsed<Environment> {
        self.advance();
        let name = self.name("an environment")?;
        let (members, links, responses, behaviours, operations) = Default::default();
        let mut environment = Environment { name, members, links, responses, behaviours, operations };
        self.braces(&ENVIRONMENT, |parser| parser.part_of(&mut environment))?;
        Ok(environment)
    }

    fn part_of(&mut self, environment: &mut Environment) -> Parsed<()> {
        if self.at("member") {
            environment.members.extend(self.members()?);
        } else if self.eat("link") {
            environment.links.extend(self.links()?);
        } else if self.eat("when") {
            environment.responses.push((self.signal("an action")?, self.block::<Operation>()?));
        } else if self.eat("behaviour") {
            environment.behaviours.push(self.block::<Operation>()?);
        } else if self.eat("operation") {
            environment.operations.push((self.name("an operation")?, self.block::<Operation>()?));
        } else {
            let keywords = &["member", "link", "when", "behaviour", "operation", "runs", "senses", "does"];
            return Err(self.no_item(&Scope { keywords, ..ENVIRONMENT }));
        }
        Ok(())
    }

    /// `member NAMES [is NAME | runs STRINGS] [senses NAMES] [does NAMES]`, with the clauses in any order
    fn members(&mut self) -> Parsed<Vec<Member>> {
        let start = self.advance().span;
        let names = self.names("a member")?;
        let (mut nature, mut senses, mut does) = (None, Vec::new(), Vec::new());
        loop {
            let clause = self.current.span;
            let said = if self.eat_loose("is") {
                Nature::Agent(self.name("an agent")?)
            } else if self.eat_loose("runs") {
                Nature::Program(self.commas(|parser| parser.spelling("a program or its argument, in quotes"))?)
            } else if self.eat_loose("senses") {
                senses.extend(self.names("a stimulus")?);
                continue;
            } else if self.eat_loose("does") {
                does.extend(self.names("an action")?);
                continue;
            } else {
                break;
            };
            if nature.replace(said).is_some() {
                return Err(
                    Diagnostic::new("a member is one agent, or runs one program").at(clause, "this is a second")
                );
            }
        }
        let arguments =
            if let Some(Nature::Program(words)) = &nature { words.iter().map(String::len).sum() } else { 0 };
        self.builder.reserve_copies((names.len() - 1) * (senses.len() + does.len() + arguments), self.since(start))?;
        let member = |name| {
            let nature = nature.clone().unwrap_or(Nature::Agent(name));
            Member { name, nature, senses: senses.clone(), does: does.clone() }
        };
        Ok(names.into_iter().map(member).collect())
    }

    /// `MEMBER.ACTION -> MEMBER.STIMULUS, ...`
    fn links(&mut self) -> Parsed<Vec<Link>> {
        let from = self.signal("an action")?;
        self.expect("->")?;
        self.commas(|parser| Ok(Link { from, to: parser.signal("a stimulus")? }))
    }

    /// `MEMBER.NAME`. `what` says what the name is of.
    pub fn signal(&mut self, what: &str) -> Parsed<Signal> {
        let member = self.name("a member")?;
        if !self.eat_tight(".") {
            return Err(self.expected("`.`", &[]).help(format!("{what} is written with its member, as in `Dog.Food`")));
        }
        Ok(Signal { member, name: self.name(what)? })
    }

    /// What follows `repeat`, which stands at `span`.
    fn repetition(&mut self, span: Span) -> Parsed<Step<Operation>> {
        if self.at("{") {
            let help = "write `repeat 3 { ... }`; `loop` and `forever` take no number".to_owned();
            return Err(self.expected("a number", &[]).help(help));
        }
        let times = self.expression()?;
        let construct = Construct::Times(times.clone(), times);
        Ok(Step { shape: Shape::Derived(construct.into(), vec![self.block::<Operation>()?]), span })
    }
}
