//! The names that all expressions of one system or process share: constants, agent types and enumerated values.

use std::ops::RangeInclusive;

use ahash::AHashMap;
use petgraph::unionfind::UnionFind;

use super::types::MOST_MEMBERS;
use super::{Choices, Family, Slots, Sort, Type, Typed, Value, members};
use crate::model::{Design, Domain, Expression, Ident, Variable, declared_twice, unknown};
use crate::source::{Diagnostic, Name, Names, Span};

/// The most instances of one agent type.
pub const MOST_INSTANCES: Value = 1000;

/// An agent type.
#[derive(Clone, Copy, Debug)]
pub struct AgentType {
    /// Its name.
    pub name: Ident,
    /// The number of its instances, which may be none.
    pub count: usize,
    /// Whether they are called by their numbers.
    pub is_numbered: bool,
    position: usize,
}

impl AgentType {
    /// The type of its instances, without `none`.
    pub fn instances(&self) -> Type {
        let sort = Sort::Member(Family::Agent(self.position));
        Type { low: 1, high: self.count as Value, ..Type::bare(sort) }
    }
}

/// It checks expressions and types, and puts values into words.
#[derive(Clone, Debug)]
pub struct Vocabulary<'d> {
    /// The spelling of every name.
    pub names: &'d Names,
    /// In the order given.
    pub agents: Vec<AgentType>,
    /// The constants and the enumerated values.
    pub(super) values: AHashMap<Name, Typed>,
    /// What each name is, and where it is declared first.
    declarations: AHashMap<Name, (&'static str, Span)>,
    agent_positions: AHashMap<Name, usize>,
    /// The values of each family of enumerations.
    enumerations: Vec<Vec<Name>>,
}

impl<'d> Vocabulary<'d> {
    /// For these agent types, each with the number of its instances, and for all variables that will be declared.
    pub fn new<'a>(
        design: &'d Design,
        agents: impl IntoIterator<Item = (Ident, Option<&'a Expression>)>,
        variables: impl IntoIterator<Item = &'a Variable>,
    ) -> Result<Self, Diagnostic> {
        let mut vocabulary = Self::empty(&design.names);
        design.constants.iter().try_for_each(|constant| vocabulary.claim(constant.name, "a constant"))?;
        vocabulary.evaluate_constants(&design.constants)?;
        for (position, (name, count)) in agents.into_iter().enumerate() {
            vocabulary.claim(name, "an agent")?;
            let counted = count.map(|it| vocabulary.count(it, 1..=MOST_INSTANCES, "the number of instances"));
            let (count, is_numbered) = (counted.transpose()?.unwrap_or(1) as usize, count.is_some());
            vocabulary.agents.push(AgentType { name, count, is_numbered, position });
            vocabulary.agent_positions.insert(name.name, position);
        }
        let lists = variables.into_iter().filter_map(|variable| match &variable.domain {
            Domain::Enumeration(values) => Some(&values[..]),
            _ => None,
        });
        vocabulary.number_enumerations(&Vec::from_iter(lists))?;
        Ok(vocabulary)
    }

    /// One that knows no name.
    pub fn empty(names: &'d Names) -> Self {
        let (agents, values, declarations, agent_positions, enumerations) = Default::default();
        Self { names, agents, values, declarations, agent_positions, enumerations }
    }

    /// Checks a variable's declaration, and gives its type and its first value. `own` is the value of `self`.
    pub fn declare(&self, variable: &Variable, own: Option<(Value, Type)>) -> Result<(Type, Value), Diagnostic> {
        self.ensure_unclaimed(variable.name)?;
        let (one, first) = match &variable.domain {
            Domain::Truth => (Type::TRUTH, 0),
            Domain::Range(low, high) => {
                let low = self.count(low, Value::MIN..=Value::MAX, "a range's low end")?;
                (Type::numbers(low, self.count(high, low..=Value::MAX, "this range's high end")?), low)
            }
            Domain::Agent(agent) => {
                let types = "a type is `bool`, a range such as `0..9`, names such as `{Calm, Busy}`, an agent or a set";
                let agent = self.agent(*agent).map_err(|error| {
                    let help = error.help.clone().unwrap_or_else(|| types.to_owned());
                    error.help(help)
                })?;
                (Type { low: 0, ..self.agents[agent].instances() }, 0)
            }
            Domain::Enumeration(values) => {
                let types = values.iter().map(|value| self.values[&value.name].of);
                let first = self.values[&values[0].name].of;
                (types.fold(first, |all, of| all.join(of).unwrap_or(all)), first.low)
            }
        };
        let (of, first) = if variable.is_set { (self.set_of(one, variable.name.span)?, 0) } else { (one, first) };
        let Some(initial) = &variable.initial else { return Ok((of, first)) };
        let scope = Slots { own: own.map(|(_, of)| (0, of)), ..Slots::default() };
        let typed = self.term_like(of, initial, &scope).map_err(|error| {
            let help = "a first value can use constants and `self`, but no variable".to_owned();
            Diagnostic { help: error.help.or(Some(help)), ..error }
        })?;
        let value = self.value_of(&typed, own.map_or(0, |it| it.0), initial.span)?;
        if !of.contains(value) {
            return Err(Diagnostic::new(self.outside(variable.name.name, of, value)).at(initial.span, ""));
        }
        Ok((of, value))
    }

    /// The value of a number that uses constants alone, and must lie in `range`. An error calls it `what`.
    pub fn count(
        &self,
        expression: &Expression,
        range: RangeInclusive<Value>,
        what: &str,
    ) -> Result<Value, Diagnostic> {
        let value = self.value_of(&self.number(expression, &Slots::default())?, 0, expression.span)?;
        let (side, end) = match value {
            _ if value < *range.start() => ("at least", range.start()),
            _ if value > *range.end() => ("at most", range.end()),
            _ => return Ok(value),
        };
        Err(Diagnostic::new(format!("{what} must be {side} {end}")).at(expression.span, format!("this is {value}")))
    }

    /// The position of the agent type of this name.
    pub fn agent(&self, name: Ident) -> Result<usize, Diagnostic> {
        let known = self.agents.iter().map(|agent| agent.name.name);
        self.agent_positions.get(&name.name).copied().ok_or_else(|| unknown("agent", name, known, self.names))
    }

    /// Refuses a name that a constant, an agent type or an enumerated value has.
    pub fn ensure_unclaimed(&self, name: Ident) -> Result<(), Diagnostic> {
        let Some((what, span)) = self.declaration(name.name) else { return Ok(()) };
        Err(Diagnostic::new(format!("`{}` is already {what}", &self.names[name.name]))
            .at(name.span, "")
            .at(span, "it is declared here")
            .help(
                "constants, variables, agents and enumerated values need different names, whatever their letter case"
                    .to_owned(),
            ))
    }

    /// A value as it is written.
    pub fn show(&self, of: Type, value: Value) -> String {
        match of.sort {
            Sort::Truth => (value != 0).to_string(),
            Sort::Number | Sort::Unknown => value.to_string(),
            Sort::Member(family) if value != 0 => self.show_member(family, value),
            Sort::Member(_) | Sort::Nobody => "none".to_owned(),
            Sort::Set(family) => {
                format!("{{{}}}", Vec::from_iter(members(value).map(|it| self.show_member(family, it))).join(", "))
            }
            Sort::Empty => "{}".to_owned(),
        }
    }

    /// Says that `variable`, which is of type `of`, cannot hold `value`.
    pub fn outside(&self, variable: Name, of: Type, value: Value) -> String {
        format!("`{}` would be {}, which is outside {}", &self.names[variable], self.show(of, value), self.values(of))
    }

    /// What a range, an enumeration or a set of one can hold.
    pub fn values(&self, of: Type) -> String {
        match of.sort {
            Sort::Number => format!("{}..{}", of.low, of.high),
            _ => self.show(of.set().unwrap_or(of), of.members as Value),
        }
    }

    /// A sort in words, such as "a number".
    pub fn describe(&self, sort: Sort) -> String {
        let values = |family: usize| {
            let all = Vec::from_iter(self.enumerations[family].iter().map(|&name| &self.names[name]));
            format!("{{{}}}", all.join(", "))
        };
        match sort {
            Sort::Truth => "a condition".to_owned(),
            Sort::Number => "a number".to_owned(),
            Sort::Member(Family::Agent(agent)) => {
                format!("an agent of type `{}`", &self.names[self.agents[agent].name.name])
            }
            Sort::Member(Family::Enumeration(family)) => format!("one of `{}`", values(family)),
            Sort::Set(Family::Agent(agent)) => format!("a set of `{}`", &self.names[self.agents[agent].name.name]),
            Sort::Set(Family::Enumeration(family)) => format!("a set of `{}`", values(family)),
            Sort::Nobody => "`none`".to_owned(),
            Sort::Empty => "a set".to_owned(),
            Sort::Unknown => "a value".to_owned(),
        }
    }

    pub(super) fn set_of(&self, of: Type, span: Span) -> Result<Type, Diagnostic> {
        of.set().ok_or_else(|| match of.sort {
            Sort::Member(_) => Diagnostic::new(format!("a set can have at most {MOST_MEMBERS} members"))
                .at(span, format!("this agent type has {} instances", of.high)),
            _ => Diagnostic::new("a set holds agents or enumerated values")
                .at(span, format!("here it would hold {}", self.describe(of.sort))),
        })
    }

    /// The value and the type of an expression that uses constants alone.
    pub fn constant(&self, expression: &Expression) -> Result<(Value, Type), Diagnostic> {
        let typed = self.term(expression, &Slots::default())?;
        Ok((self.value_of(&typed, 0, expression.span)?, typed.of))
    }

    pub(super) fn value_named(&self, name: Name) -> Option<Typed> {
        self.values.get(&name).cloned()
    }

    pub(super) fn declaration(&self, name: Name) -> Option<(&'static str, Span)> {
        self.declarations.get(&name).copied()
    }

    pub(super) fn declared_names(&self) -> impl Iterator<Item = Name> {
        self.declarations.keys().copied()
    }

    fn value_of(&self, typed: &Typed, own: Value, span: Span) -> Result<Value, Diagnostic> {
        let value = typed.term.evaluate(&[own], &mut Choices::default());
        value.map_err(|trouble| Diagnostic::new(format!("this has no value: {trouble}")).at(span, ""))
    }

    fn show_member(&self, family: Family, member: Value) -> String {
        match family {
            Family::Enumeration(family) => self.names[self.enumerations[family][member as usize - 1]].to_owned(),
            Family::Agent(agent) => match &self.agents[agent] {
                AgentType { name, is_numbered: true, .. } => format!("{}[{member}]", &self.names[name.name]),
                AgentType { name, .. } => self.names[name.name].to_owned(),
            },
        }
    }

    fn claim(&mut self, name: Ident, what: &'static str) -> Result<(), Diagnostic> {
        self.ensure_unclaimed(name)?;
        self.declarations.insert(name.name, (what, name.span));
        Ok(())
    }

    /// Enumerations that share a value are numbered together, so that a value's name tells its number.
    fn number_enumerations(&mut self, lists: &[&[Ident]]) -> Result<(), Diagnostic> {
        let (mut related, mut first_lists) = (UnionFind::new(lists.len()), AHashMap::new());
        for (at, list) in lists.iter().enumerate() {
            declared_twice("value", list.iter().copied(), self.names).next().map_or(Ok(()), Err)?;
            list.iter().for_each(|value| _ = related.union(at, *first_lists.entry(value.name).or_insert(at)));
        }
        self.enumerations = vec![Vec::new(); lists.len()];
        for (at, &value) in lists.iter().enumerate().flat_map(|(at, list)| list.iter().map(move |it| (at, it))) {
            if first_lists[&value.name] != at {
                continue;
            }
            self.claim(value, "an enumerated value")?;
            let family = related.find(at);
            let before = self.enumerations[family].len();
            if before == MOST_MEMBERS {
                let message =
                    format!("an enumeration, with those that share a value, has at most {MOST_MEMBERS} values");
                return Err(Diagnostic::new(message).at(value.span, ""));
            }
            self.enumerations[family].push(value.name);
            let of = Type::enumerated(Family::Enumeration(family), 1 << before);
            self.values.insert(value.name, Typed::known(of.low, of));
        }
        Ok(())
    }
}
