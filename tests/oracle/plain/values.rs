//! Expressions, evaluated straight from their syntax. They are taken to be well typed.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::model::{Design, Domain, Expression, Form, Indexed, Operator, Variable};
use plancheck::source::Name;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Truth(bool),
    Number(i64),
    Nobody,
    /// An agent type, and an instance from 1.
    Agent(Name, i64),
    /// An enumerated value.
    Symbol(Name),
    Set(BTreeSet<Value>),
}

impl Value {
    pub fn number(&self) -> i64 {
        let Value::Number(number) = self else { panic!("{self:?} is no number") };
        *number
    }

    pub fn members(&self) -> &BTreeSet<Value> {
        let Value::Set(members) = self else { panic!("{self:?} is no set") };
        members
    }
}

/// The value of the variable that a path names, if it names one. The empty path stands for `self`.
pub type Lookup<'a> = &'a dyn Fn(&[Indexed]) -> Option<Value>;

/// The names whose values never change.
#[derive(Clone)]
pub struct World<'d> {
    pub design: &'d Design,
    /// The agent types, each with its number of instances if they are numbered.
    pub agents: BTreeMap<Name, Option<i64>>,
    /// Only a plan has one.
    pub sender: Option<Value>,
}

impl<'d> World<'d> {
    /// One with no agents.
    pub fn new(design: &'d Design) -> Self {
        Self { design, agents: BTreeMap::new(), sender: None }
    }

    /// The value of an expression that has no variable and no `any`.
    pub fn constant(&self, expression: &Expression) -> Value {
        self.values(expression, &|_| None).remove(0).expect("a constant has a value")
    }

    /// Whether a condition without `any` is true. It is not if it has no value.
    pub fn holds(&self, condition: &Expression, lookup: Lookup) -> bool {
        self.values(condition, lookup) == [Some(Value::Truth(true))]
    }

    /// What an expression can give, for each way in which `any` falls. `None` is a `range` fault.
    pub fn values(&self, expression: &Expression, lookup: Lookup) -> Vec<Option<Value>> {
        let map = |inner: &Expression, change: &dyn Fn(Value) -> Option<Value>| {
            self.values(inner, lookup).into_iter().map(|value| value.and_then(change)).collect()
        };
        let just = |value| vec![Some(value)];
        match &expression.form {
            Form::Number(number) => just(Value::Number(*number)),
            Form::Truth(truth) => just(Value::Truth(*truth)),
            Form::Any => vec![Some(Value::Truth(true)), Some(Value::Truth(false))],
            Form::Nobody => just(Value::Nobody),
            Form::Sender => vec![self.sender.clone()],
            Form::Own => just(lookup(&[]).expect("`self` stands in an agent")),
            Form::Path(path) => match (lookup(path), &path[0]) {
                (Some(value), _) => just(value),
                (None, Indexed { name, index: None }) => just(self.named(name.name)),
                (None, Indexed { name, index: Some(index) }) => map(index, &|index| {
                    Some(Value::Agent(name.name, index.number())).filter(|it| self.instances(name.name).contains(it))
                }),
            },
            Form::All(agent) => just(Value::Set(self.instances(agent.name))),
            Form::Set(members) => members.iter().fold(just(Value::Set(BTreeSet::new())), |sets, member| {
                self.combine(sets, Operator::Plus, member, lookup)
            }),
            Form::Size(set) => map(set, &|set| Some(Value::Number(set.members().len() as i64))),
            Form::Not(condition) => map(condition, &|truth| Some(Value::Truth(truth == Value::Truth(false)))),
            Form::Negative(number) => map(number, &|number| number.number().checked_neg().map(Value::Number)),
            Form::Binary(operator, both) => self.combine(self.values(&both[0], lookup), *operator, &both[1], lookup),
        }
    }

    /// What a variable holds at the start.
    pub fn initial(&self, variable: &Variable, lookup: Lookup) -> Value {
        match (&variable.initial, &variable.domain) {
            (Some(initial), _) => self.values(initial, lookup).remove(0).expect("a first value"),
            _ if variable.is_set => Value::Set(BTreeSet::new()),
            (_, Domain::Truth) => Value::Truth(false),
            (_, Domain::Range(low, _)) => self.constant(low),
            (_, Domain::Enumeration(values)) => Value::Symbol(values[0].name),
            (_, Domain::Agent(_)) => Value::Nobody,
        }
    }

    /// Whether a value of the right sort lies in the variable's type.
    pub fn fits(&self, variable: &Variable, value: &Value) -> bool {
        match (&variable.domain, value) {
            (_, Value::Set(members)) => members.iter().all(|member| self.fits(variable, member)),
            (Domain::Range(low, high), _) => (self.constant(low)..=self.constant(high)).contains(value),
            (Domain::Enumeration(values), _) => values.iter().any(|it| Value::Symbol(it.name) == *value),
            _ => true,
        }
    }

    pub fn instances(&self, agent: Name) -> BTreeSet<Value> {
        (1..=self.agents[&agent].unwrap_or(1)).map(|index| Value::Agent(agent, index)).collect()
    }

    /// A value as it is written. The members of a set come in the order in which their names first occur.
    pub fn show(&self, value: &Value) -> String {
        let names = &self.design.names;
        match value {
            Value::Truth(truth) => truth.to_string(),
            Value::Number(number) => number.to_string(),
            Value::Nobody => "none".to_owned(),
            Value::Agent(name, index) if self.agents[name].is_some() => format!("{}[{index}]", &names[*name]),
            Value::Agent(name, _) | Value::Symbol(name) => names[*name].to_owned(),
            Value::Set(set) => format!("{{{}}}", Vec::from_iter(set.iter().map(|it| self.show(it))).join(", ")),
        }
    }

    fn named(&self, name: Name) -> Value {
        match self.design.constants.iter().find(|constant| constant.name.name == name) {
            Some(constant) => self.constant(&constant.value),
            None if self.agents.contains_key(&name) => Value::Agent(name, 1),
            None => Value::Symbol(name),
        }
    }

    fn combine(
        &self,
        lefts: Vec<Option<Value>>,
        operator: Operator,
        right: &Expression,
        lookup: Lookup,
    ) -> Vec<Option<Value>> {
        let results = lefts.into_iter().flat_map(|left| match (operator, &left) {
            (_, None) | (Operator::And, Some(Value::Truth(false))) | (Operator::Or, Some(Value::Truth(true))) => {
                vec![left]
            }
            (_, Some(left)) => self.values(right, lookup).into_iter().map(|it| apply(left, operator, it?)).collect(),
        });
        results.collect()
    }
}

fn apply(left: &Value, operator: Operator, right: Value) -> Option<Value> {
    let truth = |truth| Some(Value::Truth(truth));
    let number = |work: fn(i128, i128) -> Option<i128>| {
        work(left.number().into(), right.number().into())?.try_into().ok().map(Value::Number)
    };
    let as_set = || if let Value::Set(set) = &right { set.clone() } else { BTreeSet::from([right.clone()]) };
    match (left, operator) {
        (_, Operator::And | Operator::Or) => Some(right),
        (_, Operator::Equal) => truth(*left == right),
        (_, Operator::Unequal) => truth(*left != right),
        (_, Operator::Less) => truth(*left < right),
        (_, Operator::AtMost) => truth(*left <= right),
        (_, Operator::Greater) => truth(*left > right),
        (_, Operator::AtLeast) => truth(*left >= right),
        (_, Operator::In) => truth(right.members().contains(left)),
        (Value::Set(set), Operator::Plus) => (right != Value::Nobody).then(|| Value::Set(set | &as_set())),
        (Value::Set(set), _) => Some(Value::Set(set - &as_set())),
        (_, Operator::Plus) => number(i128::checked_add),
        (_, Operator::Minus) => number(i128::checked_sub),
        (_, Operator::Times) => number(i128::checked_mul),
        (_, Operator::Quotient) => number(i128::checked_div),
        (_, Operator::Remainder) => number(i128::checked_rem),
    }
}
