//! The goal trees, and the lifting of a scenario's goals to their parents.

use ahash::AHashMap;

use crate::conformance::index::listed;
use crate::model::{Block, Design, Entry, Goal, Occurrence, Refinement, Shape, Step};
use crate::source::Name;

pub(super) struct Goals<'d> {
    by_name: AHashMap<Name, &'d Goal>,
    /// The goals that a list of children can be lifted to, under their first child: the longest first, then by name.
    liftable: AHashMap<Name, Vec<&'d Goal>>,
    longest: usize,
}

impl<'d> Goals<'d> {
    pub fn new(design: &'d Design) -> Self {
        let mut parents: Vec<&Goal> =
            design.goals.iter().filter(|goal| goal.refinement == Refinement::Seq || goal.children.len() == 1).collect();
        parents.sort_by_cached_key(|goal| (std::cmp::Reverse(goal.children.len()), design.names.key(goal.name.name)));
        let mut liftable = AHashMap::<Name, Vec<&Goal>>::new();
        parents.iter().for_each(|&goal| liftable.entry(goal.children[0].name).or_default().push(goal));
        let longest = parents.first().map_or(0, |goal| goal.children.len());
        Self { by_name: design.goals.iter().map(|goal| (goal.name.name, goal)).collect(), liftable, longest }
    }

    pub fn get(&self, name: Name) -> Option<&'d Goal> {
        self.by_name.get(&name).copied()
    }

    /// Replaces each complete list of a goal's children in `block` by the goal, leftmost first, until none is left.
    pub fn lift(&self, block: &Block<Entry>) -> Block<Entry> {
        // `rest` is reversed, so that a step moves between the two lists in constant time.
        let (mut done, mut rest): (Block<Entry>, Block<Entry>) = (Vec::new(), block.iter().rev().cloned().collect());
        while let Some(first) = rest.last() {
            let begins_rest = |goal: &&&Goal| {
                let next = rest.iter().rev().take(goal.children.len()).map(|step| as_goal(step).map(|(name, _)| name));
                next.eq(goal.children.iter().map(|child| Some(child.name)))
            };
            let parents = as_goal(first).map_or(&[][..], |(name, _)| listed(&self.liftable, name));
            let Some(parent) = parents.iter().find(begins_rest) else {
                done.extend(rest.pop());
                continue;
            };
            let span = first.span;
            let children = rest.split_off(rest.len() - parent.children.len());
            let mut roles = children.iter().filter_map(as_goal).map(|(_, by)| by);
            let by = roles.next().flatten().filter(|by| roles.all(|other| other.is_some_and(|it| it.name == by.name)));
            rest.push(Step {
                shape: Shape::Leaf(Entry::Occurs { kind: Occurrence::Goal, name: parent.name.name, by }),
                span,
            });
            // The parent may complete a list that begins before it.
            rest.extend(done.drain(done.len().saturating_sub(self.longest - 1)..).rev());
        }
        done
    }
}

fn as_goal(step: &Step<Entry>) -> Option<(Name, Option<crate::model::Ident>)> {
    match step.shape {
        Shape::Leaf(Entry::Occurs { kind: Occurrence::Goal, name, by }) => Some((name, by)),
        _ => None,
    }
}
