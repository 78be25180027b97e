//! A project's goals, without those that have no one meaning.

use ahash::AHashMap;

use super::project::Project;
use crate::model::{Goal, Refinement};
use crate::read::builder::{Builder, distinct};
use crate::read::validate::{goal_cycles, own_descendant};
use crate::source::{Diagnostic, Name};

/// The goals that cannot be expanded, each with the cause: its own, or that of a goal below it.
pub(super) type BrokenGoals = AHashMap<Name, Diagnostic>;

pub(super) fn declare(project: &Project, builder: &mut Builder) -> BrokenGoals {
    let mut broken = BrokenGoals::new();
    let mut positions = AHashMap::new();
    let mut goals: Vec<Goal> = Vec::new();
    for goal in refined_goals(project) {
        let position = *positions.entry(goal.name.name).or_insert(goals.len());
        match goals.get(position) {
            None => goals.push(goal),
            Some(first) if same_meaning(first, &goal) => {}
            Some(first) => {
                let message =
                    format!("two goals called `{}` have different children", &builder.names()[goal.name.name]);
                broken.insert(goal.name.name, Diagnostic::new(message).at(goal.name.span, "").at(first.name.span, ""));
            }
        }
    }
    for cycle in goal_cycles(&goals) {
        let error = own_descendant(&cycle, builder.names());
        broken.extend(cycle.members.iter().map(|&member| (goals[member].name.name, error.clone())));
    }
    let (dropped, kept): (Vec<_>, Vec<_>) = goals.into_iter().partition(|goal| broken.contains_key(&goal.name.name));
    let dropped: Vec<_> = dropped.iter().map(|goal| goal.name).collect();
    builder.note_on("goals that lie below themselves or are refined in two ways cannot be used", &dropped);
    spread_to_ancestors(&kept, dropped.iter().map(|goal| goal.name).collect(), &mut broken);
    kept.into_iter().for_each(|goal| builder.goal(goal));
    broken
}

fn refined_goals(project: &Project) -> impl Iterator<Item = Goal> {
    project.all("goals").filter_map(|goal| {
        let refinement = if project.graph.flag(goal.object, "orRefined") { Refinement::Or } else { Refinement::And };
        let mut children = project.names(goal.object, "subGoals").collect();
        distinct(&mut children);
        (!children.is_empty()).then_some(Goal { name: goal.name, refinement, children })
    })
}

fn same_meaning(one: &Goal, other: &Goal) -> bool {
    let children = |goal: &Goal| goal.children.iter().map(|it| it.name).collect::<std::collections::BTreeSet<_>>();
    one.refinement == other.refinement && one.children.len() == other.children.len() && children(one) == children(other)
}

fn spread_to_ancestors(goals: &[Goal], mut pending: Vec<Name>, broken: &mut BrokenGoals) {
    let mut parents = AHashMap::<Name, Vec<Name>>::new();
    for goal in goals {
        goal.children.iter().for_each(|child| parents.entry(child.name).or_default().push(goal.name.name));
    }
    while let Some(goal) = pending.pop() {
        for parent in parents.remove(&goal).unwrap_or_default() {
            if !broken.contains_key(&parent) {
                broken.insert(parent, broken[&goal].clone());
                pending.push(parent);
            }
        }
    }
}
