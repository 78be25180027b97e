//! The grammar of a file and of an agent.

use super::blocks::Steps;
use super::lexer::{Kind, unquote};
use super::parser::{Parsed, Parser, Scope};
use super::steps::{ProtocolStep, ScenarioStep};
use crate::model::{
    Belief, Goal, Ident, Indexed, Plan, Reference, ReferenceKind, Refinement, Repetition, Ruling, Start, Statement,
};
use crate::source::Diagnostic;

pub(super) const FILE: Scope = Scope {
    item: "a declaration",
    keywords: &["agent", "protocol", "scenario", "actor", "percept", "goal", "const", "system", "process", "property"],
    outer: &[],
};

pub(super) const AGENT: Scope = Scope {
    item: "`plan`, `start`, `belief` or `var`",
    keywords: &["plan", "start", "belief", "var"],
    outer: &[FILE.keywords],
};

impl Parser<'_> {
    pub fn declarations(&mut self) {
        self.file(&FILE, Self::declaration);
    }

    fn declaration(&mut self) -> Parsed<()> {
        match self.current.text {
            "actor" => self.names_after("actor", "an actor")?.into_iter().for_each(|it| self.builder.actor(it)),
            "percept" => self.names_after("percept", "a percept")?.into_iter().for_each(|it| self.builder.percept(it)),
            "goal" => self.goal()?,
            "protocol" => self.reference(ReferenceKind::Protocol)?,
            "scenario" => self.reference(ReferenceKind::Scenario)?,
            "unmodelled" | "assume" => self.caveat()?,
            "agent" => self.agent()?,
            "const" => self.constant().map(|it| self.builder.constant(it))?,
            "system" => self.system().map(|it| self.builder.system(it))?,
            "process" => self.process().map(|it| self.builder.process(it))?,
            "property" => self.property()?.into_iter().for_each(|it| self.builder.property(it)),
            "label" | "lifeline" => self.alias()?,
            "hide" => self.hide()?,
            "environment" => self.environment().map(|it| self.builder.environment(it))?,
            "purpose" => self.purpose().map(|it| self.builder.purpose(it))?,
            "allow" | "deny" => self.rulings()?,
            _ => return Err(self.no_item(&FILE)),
        }
        Ok(())
    }

    /// `allow|deny KIND [: NAMES] [of CHECK]`
    fn rulings(&mut self) -> Parsed<()> {
        let keyword = self.advance();
        let kind = self.spelling("a kind of fault or warning")?;
        let names = match self.eat(":") {
            true => self.commas(|parser| parser.spelling("a name").map(Some))?,
            false => vec![None],
        };
        let check = self.eat("of").then(|| self.spelling("the name of a check")).transpose()?;
        let (denies, span) = (keyword.text == "deny", Some(self.since(keyword.span)));
        for name in names {
            self.builder.ruling(Ruling { denies, kind: kind.clone(), name, check: check.clone(), span });
        }
        Ok(())
    }

    /// A word or a string, which does not become a name of the design.
    pub fn spelling(&mut self, what: &str) -> Parsed<String> {
        let spelling = match self.current.kind {
            Kind::Word => Some(self.current.text.to_owned()),
            Kind::Quoted => unquote(self.current).ok().map(|it| it.to_string()),
            _ => None,
        };
        spelling.ok_or_else(|| self.expected(what, &[])).inspect(|_| _ = self.advance())
    }

    /// `goal NAME = and|seq|or NAMES`
    fn goal(&mut self) -> Parsed<()> {
        self.advance();
        let name = self.name("a goal")?;
        self.expect("=")?;
        let refinement = self.one_of(&[Refinement::And, Refinement::Seq, Refinement::Or], Refinement::keyword)?;
        let children = self.names("a goal")?;
        self.builder.goal(Goal { name, refinement, children });
        Ok(())
    }

    /// `protocol|scenario NAME [once|repeats] [example] [broken REASONS] BLOCK`
    fn reference(&mut self, kind: ReferenceKind) -> Parsed<()> {
        let keyword = self.advance().text;
        let name = self.name(&format!("a {keyword}"))?;
        let repetitions = [("once", Repetition::Once), ("repeats", Repetition::Repeats)];
        let repetition = repetitions.into_iter().find(|(word, _)| self.eat(word)).map(|(_, repetition)| repetition);
        let is_example = self.eat("example");
        let errors = if self.eat("broken") { self.commas(Self::reason)? } else { Vec::new() };
        self.end_of_head(&["once", "repeats", "example", "broken"])?;
        let body = match kind {
            ReferenceKind::Protocol => self.block::<ProtocolStep>()?,
            _ => self.block::<ScenarioStep>()?,
        };
        self.builder.reference(Reference { name, kind, repetition, body, is_example, errors });
        Ok(())
    }

    /// What was wrong with a reference in the file that it was converted from.
    fn reason(&mut self) -> Parsed<Diagnostic> {
        let error = Diagnostic::new(self.spelling("a reason in quotes")?).at(self.previous.span, "");
        Ok(error.help("write its steps as they should be, and remove `broken` and its reasons".to_owned()))
    }

    /// `agent NAME[COUNT] [plays NAMES] { MEMBER... }`
    fn agent(&mut self) -> Parsed<()> {
        self.advance();
        let Indexed { name, index: count } = self.indexed("an agent")?;
        self.builder.agent(name).counts.extend(count);
        let roles = self.names_after("plays", "a role")?;
        self.builder.agent(name).roles.extend(roles);
        self.end_of_head(&["plays"])?;
        self.braces(&AGENT, |parser| parser.member(name))
    }

    fn member(&mut self, agent: Ident) -> Parsed<()> {
        let span = self.current.span;
        if self.eat("plan") {
            let plan = self.plan()?;
            self.builder.agent(agent).plans.push(plan);
        } else if self.eat("start") {
            let body = self.block::<Statement>()?;
            self.builder.agent(agent).starts.push(Start { span, body });
        } else if self.at("var") {
            let variable = self.variable()?;
            self.builder.agent(agent).variables.push(variable);
        } else if self.eat("belief") {
            let belief = Belief { name: self.name("a belief")?, posts: self.names_after("posts", "an event")? };
            self.builder.agent(agent).beliefs.push(belief);
        } else if self.eat("owns") {
            let owned = self.names("a message or an action")?;
            self.builder.agent(agent).owns.extend(owned);
        } else if Statement::SCOPE.keywords.contains(&self.current.text) {
            return Err(self.no_item(&AGENT).help("a statement stands in a plan or a `start` block".to_owned()));
        } else {
            return Err(self.no_item(&AGENT));
        }
        Ok(())
    }

    /// `NAME on [failed] NAME, ... [realises NAMES] [when CONDITION] BLOCK`, with the last two clauses in either order
    fn plan(&mut self) -> Parsed<Plan> {
        let name = self.name("a plan")?;
        self.expect("on").map_err(|error| {
            let help = error.help.clone().unwrap_or_else(|| "a plan begins with `plan NAME on EVENT`".to_owned());
            error.help(help)
        })?;
        let mut plan = Plan::new(name, Vec::new(), Vec::new());
        loop {
            let is_failure = matches!(self.next.kind, Kind::Word | Kind::Quoted) && self.eat("failed");
            if is_failure { &mut plan.failures } else { &mut plan.triggers }.push(self.name("an event")?);
            if !self.eat(",") {
                break;
            }
        }
        plan.realises = self.names_after("realises", "a goal")?;
        if self.eat("when") {
            plan.context = Some(self.expression()?);
            plan.realises.extend(self.names_after("realises", "a goal")?);
        }
        self.end_of_head(&["realises", "when"])?;
        Ok(Plan { body: self.block::<Statement>()?, ..plan })
    }

    /// Refuses more text on the line of a head: it may be a misspelling of one of its `optional` keywords.
    pub fn end_of_head(&self, optional: &[&str]) -> Parsed<()> {
        if self.at("{") || self.current.starts_line { Ok(()) } else { Err(self.expected("`{`", optional)) }
    }
}
