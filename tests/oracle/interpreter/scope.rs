//! What the names in a plan or a reference stand for, and the values of its expressions.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use plancheck::conformance::Loops;
use plancheck::model::{Domain, Expression, Form, Indexed, Quantifier, Variable};
use plancheck::source::Name;

use super::cast::{Cast, Instance};
use crate::plain::values::{Value, World};

/// An agent, and one of its variables.
pub type Slot = (Name, Name);

pub type Store = BTreeMap<Slot, Value>;

/// What something can come to in a store, for each way in which `any` falls. `None` is a `range` fault.
pub type Reading<'a, T> = Rc<dyn Fn(&Store) -> Vec<Option<T>> + 'a>;

#[derive(Clone)]
pub struct Scope<'a> {
    pub cast: &'a Cast<'a>,
    world: World<'a>,
    /// A reference has none.
    agent: Option<&'a Instance<'a>>,
    /// The instances that names stand for.
    pub bound: BTreeMap<Name, Name>,
}

impl<'a> Scope<'a> {
    pub fn new(cast: &'a Cast<'a>, agent: Option<&'a Instance<'a>>, sender: Option<Name>) -> Self {
        let sender = sender.and_then(|it| cast.instance(it)).map(|it| it.value.clone());
        Self { cast, world: World { sender, ..cast.world.clone() }, agent, bound: BTreeMap::new() }
    }

    pub fn with(&self, name: Name, instance: Name) -> Self {
        let mut inner = self.clone();
        inner.bound.insert(name, instance);
        inner
    }

    pub fn variable(&self, name: Name) -> Option<&'a Variable> {
        self.agent?.kind.variables.iter().find(|it| it.name.name == name)
    }

    /// The variables that an expression reads.
    pub fn reads(&self, expression: &Expression) -> Vec<Slot> {
        let mut slots = Vec::new();
        expression.walk(&mut |part| {
            let variable = part.name().and_then(|it| self.variable(it.name));
            slots.extend(self.agent.zip(variable).map(|(agent, it)| (agent.name, it.name.name)));
        });
        slots
    }

    pub fn values(&self, expression: &Expression, store: &Store) -> Vec<Option<Value>> {
        self.world.values(expression, &|path| self.look_up(path, store))
    }

    pub fn condition(&self, expression: &'a Expression, wanted: bool) -> Reading<'a, bool> {
        let scope = self.clone();
        let is_wanted = move |value: Option<Value>| Some(value? == Value::Truth(wanted));
        Rc::new(move |store| scope.values(expression, store).into_iter().map(is_wanted).collect())
    }

    /// What a variable would be set to.
    pub fn assignment(&self, variable: Name, value: &'a Expression) -> Reading<'a, Value> {
        let (scope, variable) = (self.clone(), self.variable(variable));
        Rc::new(move |store| {
            let values = scope.values(value, store).into_iter();
            values
                .map(|value| value.filter(|it| variable.is_some_and(|variable| scope.world.fits(variable, it))))
                .collect()
        })
    }

    /// The instances that an expression may give, with the one that it gives in a store. `none` gives none.
    pub fn party(&self, expression: &Expression) -> (Vec<Name>, Reading<'a, Option<Name>>) {
        let (scope, written) = (self.clone(), expression.clone());
        let reading: Reading<_> = Rc::new(move |store| {
            scope.values(&written, store).into_iter().map(|it| Some(scope.cast.name_of(&it?))).collect()
        });
        let fixed = || reading(&Store::new()).into_iter().flatten().flatten().collect();
        (if self.reads(expression).is_empty() { fixed() } else { self.of_its_type(expression) }, reading)
    }

    /// The instances that a quantifier may go over, with those that it goes over in a store.
    pub fn among(&self, quantifier: &Quantifier) -> (Vec<Name>, Reading<'a, BTreeSet<Name>>) {
        let Quantifier { among, except, .. } = quantifier.clone();
        let mut candidates = self.of_its_type(&among);
        for fixed in except.iter().filter(|it| self.reads(it).is_empty()) {
            candidates.retain(|it| !self.party(fixed).0.contains(it));
        }
        let (scope, all) = (self.clone(), BTreeSet::from_iter(candidates.clone()));
        let members = move |store: &Store| {
            let mut members = all.clone();
            if !matches!(among.form, Form::All(_)) {
                let set = scope.values(&among, store).remove(0)?;
                members = &members & &set.members().iter().filter_map(|it| scope.cast.name_of(it)).collect();
            }
            for other in &except {
                let other = scope.cast.name_of(&scope.values(other, store).remove(0)?);
                members.retain(|&it| Some(it) != other);
            }
            Some(members)
        };
        (candidates, Rc::new(move |store| vec![members(store)]))
    }

    /// How often a bounded loop runs, at least and at most.
    pub fn rounds(&self, least: &Expression, most: &Expression, loops: Loops) -> (usize, usize) {
        let [least, most] = [least, most].map(|it| self.world.constant(it).number() as usize);
        if loops == Loops::Once { (most.min(1), most.min(1)) } else { (least, most) }
    }

    /// The variables of every instance, as a run begins.
    pub fn first_store(cast: &'a Cast<'a>) -> Store {
        let mut store = Store::new();
        for agent in &cast.instances {
            for variable in &agent.kind.variables {
                let value = cast.world.initial(variable, &|path| path.is_empty().then(|| agent.value.clone()));
                store.insert((agent.name, variable.name.name), value);
            }
        }
        store
    }

    /// All instances of the type that an agent or a set of agents is of.
    fn of_its_type(&self, expression: &Expression) -> Vec<Name> {
        match &expression.form {
            Form::All(role) => self.cast.players(role.name),
            Form::Binary(_, operands) => self.of_its_type(&operands[0]),
            Form::Path(path) => match self.variable(path[0].name.name) {
                Some(Variable { domain: Domain::Agent(kind), .. }) => self.cast.players(kind.name),
                _ => self.cast.players(path[0].name.name),
            },
            _ => self.cast.instances.iter().map(|it| it.name).collect(),
        }
    }

    fn look_up(&self, path: &[Indexed], store: &Store) -> Option<Value> {
        let Some(Indexed { name, index }) = path.first() else { return Some(self.agent?.value.clone()) };
        match self.bound.get(&name.name).filter(|_| index.is_none()) {
            Some(&instance) => Some(self.cast.instance(instance)?.value.clone()),
            None => store.get(&(self.agent?.name, name.name)).cloned(),
        }
    }
}
