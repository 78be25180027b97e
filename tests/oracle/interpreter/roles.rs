//! Who takes part in a reference.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::model::{Design, Entry, Reference, Shape, Step};
use plancheck::source::Name;

use super::NoAnswer;
use super::cast::Cast;
use super::graph::product;

/// The instance that stands for each participant that is no actor, and that no block binds. An agent stands for itself.
pub type Binding = BTreeMap<Name, Name>;

/// Every binding of roles to agents, different ones where possible. Like instances are all tried.
pub fn bindings(cast: &Cast, reference: &Reference) -> Result<Vec<Binding>, NoAnswer> {
    let mut participants = participants(cast.design, reference, &[])?;
    participants.retain(|&name| !cast.design.actors.iter().any(|actor| actor.name == name));
    let choices = participants.iter().map(|&name| cast.players(name).iter().map(|&it| (name, it)).collect());
    let mut all: Vec<Binding> = product(choices).into_iter().map(Binding::from_iter).collect();
    let variety = |binding: &Binding| binding.values().collect::<BTreeSet<_>>().len();
    let most = all.iter().map(variety).max().ok_or(NoAnswer::WrongInput)?;
    all.retain(|binding| variety(binding) == most);
    Ok(all)
}

/// The reference that a `ref` means.
pub fn referred(design: &Design, name: Name) -> Result<&Reference, NoAnswer> {
    design.references.iter().find(|it| it.name.name == name).ok_or(NoAnswer::WrongInput)
}

fn participants(design: &Design, reference: &Reference, within: &[Name]) -> Result<BTreeSet<Name>, NoAnswer> {
    if within.contains(&reference.name.name) || !reference.errors.is_empty() {
        return Err(NoAnswer::WrongInput);
    }
    free_in(design, &reference.body, &[within, &[reference.name.name]].concat())
}

fn free_in(design: &Design, block: &[Step<Entry>], within: &[Name]) -> Result<BTreeSet<Name>, NoAnswer> {
    let mut found = BTreeSet::new();
    for step in block {
        let mut inside = BTreeSet::new();
        for region in step.shape.regions() {
            inside.extend(free_in(design, region, within)?);
        }
        match &step.shape {
            Shape::Leaf(Entry::Arrow { from, to, .. }) => inside.extend([from.name, to.name]),
            Shape::Leaf(Entry::Ref(other)) => {
                inside.extend(participants(design, referred(design, other.name)?, within)?)
            }
            Shape::Derived(construct, _) => {
                inside.retain(|&it| construct.binding().is_none_or(|(name, _)| name.name != it))
            }
            _ => {}
        }
        found.extend(inside);
    }
    Ok(found)
}
