//! Behaviour that some check can reach and no reference names.

use ahash::AHashSet;
use fixedbitset::FixedBitSet;

use super::graph::PlanGraph;
use super::index::{Index, SiteId, Verb};
use super::reference::Library;
use crate::outcome::{Warning, WarningKind};
use crate::source::{Diagnostic, Name};

/// What the checks so far have touched.
#[derive(Default)]
pub(super) struct Reach {
    /// The bodies of their plan graphs.
    bodies: FixedBitSet,
    /// The goals of their scenarios, which include those that lifting and expanding bring in.
    goals: AHashSet<Name>,
}

impl Reach {
    pub fn add(&mut self, graph: &PlanGraph) {
        self.bodies.union_with(&graph.bodies);
        self.goals.extend(graph.wiring.tokens.all.iter().filter(|token| token.is_goal).map(|token| token.name));
    }

    /// One warning for each name, at the first statement that has it and that `reachable` keeps.
    pub fn unspecified(
        &self,
        index: &Index,
        library: &Library,
        reachable: impl FnOnce(Vec<SiteId>) -> Vec<SiteId>,
    ) -> Vec<Warning> {
        let goals = index.design.goals.iter().flat_map(|goal| goal.children.iter().chain([&goal.name]));
        let goals = AHashSet::from_iter(goals.map(|goal| goal.name));
        let describe = |id: SiteId| {
            let site = &index.sites[id];
            let doing = match site.verb {
                _ if site.never_runs => return None,
                Verb::Act => "does the action",
                Verb::Send(_) => "sends the message",
                Verb::Realise => "realises the goal",
                Verb::Post if goals.contains(&site.name) => "posts the goal",
                Verb::Achieve if goals.contains(&site.name) => "achieves the goal",
                _ => return None,
            };
            (library.mentions(site.name).is_empty() && !self.goals.contains(&site.name)).then_some((site, doing))
        };
        let sites = self.bodies.ones().flat_map(|it| index.bodies[it].sites.clone());
        let unnamed = sites.filter(|&site| describe(site).is_some()).collect();
        let mut found = Vec::from_iter(reachable(unnamed).into_iter().filter_map(describe));
        found.sort_by_key(|(site, _)| site.span);
        let mut seen = AHashSet::new();
        let warn = found.into_iter().filter(|(site, _)| seen.insert(site.name)).map(|(site, doing)| {
            let agent = index.spelling(index.declaration(site.agent).name.name);
            let owner = if index.bodies[site.body].plan.is_some() { "plan" } else { "block" };
            let (body, name) = (index.body_name(site.body), index.spelling(site.name));
            let message = format!("{agent}'s {owner} `{body}` {doing} `{name}`, which no protocol or scenario names");
            Warning { kind: WarningKind::Unspecified, diagnostic: Diagnostic::new(message).at(site.span, "") }
        });
        warn.collect()
    }
}
