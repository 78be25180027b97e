//! Who takes part in a reference.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::model::{Agent, Design, Entry, Reference, leaves};
use plancheck::source::Name;

use super::NoAnswer;
use super::graph::product;

/// The agent that stands for each participant that is no actor. An agent stands for itself.
pub type Binding = BTreeMap<Name, Name>;

pub fn plays(agent: &Agent, role: Name) -> bool {
    agent.name.name == role || agent.roles.iter().any(|it| it.name == role)
}

/// The agent of this name, or else the agents that play this role.
pub fn players(design: &Design, name: Name) -> Vec<Name> {
    if design.agents.iter().any(|agent| agent.name.name == name) {
        return vec![name];
    }
    design.agents.iter().filter(|agent| plays(agent, name)).map(|agent| agent.name.name).collect()
}

/// Every binding of roles to agents, different ones where possible.
pub fn bindings(design: &Design, reference: &Reference) -> Result<Vec<Binding>, NoAnswer> {
    let mut participants = participants(design, reference, &[])?;
    participants.retain(|&name| !design.actors.iter().any(|actor| actor.name == name));
    let choices = participants.iter().map(|&name| players(design, name).iter().map(|&it| (name, it)).collect());
    let mut all: Vec<Binding> = product(choices).into_iter().map(Binding::from_iter).collect();
    let variety = |binding: &Binding| binding.values().collect::<BTreeSet<_>>().len();
    let most = all.iter().map(variety).max().ok_or(NoAnswer::WrongInput)?;
    all.retain(|binding| variety(binding) == most);
    Ok(all)
}

/// Whether the agent plays a role that takes part, but has no part itself.
pub fn is_left_unbound(agent: &Agent, binding: &Binding) -> bool {
    agent.roles.iter().any(|role| binding.contains_key(&role.name))
        && !binding.values().any(|&it| it == agent.name.name)
}

/// The reference that a `ref` means.
pub fn referred(design: &Design, name: Name) -> Result<&Reference, NoAnswer> {
    design.references.iter().find(|it| it.name.name == name).ok_or(NoAnswer::WrongInput)
}

fn participants(design: &Design, reference: &Reference, within: &[Name]) -> Result<BTreeSet<Name>, NoAnswer> {
    if within.contains(&reference.name.name) || !reference.errors.is_empty() {
        return Err(NoAnswer::WrongInput);
    }
    let within = [within, &[reference.name.name]].concat();
    let mut found = BTreeSet::new();
    for (entry, _) in leaves(&reference.body) {
        match entry {
            Entry::Arrow { from, to, .. } => found.extend([from.name, to.name]),
            Entry::Ref(other) => found.extend(participants(design, referred(design, other.name)?, &within)?),
            Entry::Occurs { .. } | Entry::Stop => {}
        }
    }
    Ok(found)
}
