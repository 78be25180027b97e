//! The plan graph of one check: what each statement does there, how a run opens, and what can come round again.

mod cycles;
mod entries;
mod environment;
mod wiring;

pub(super) use cycles::Cycles;
pub(super) use environment::Environment;
pub(super) use wiring::{Way, Wiring};

use fixedbitset::FixedBitSet;

use super::index::{BodyId, InboxId, SiteId, Verb};
use super::{Loops, Settings};
use crate::engine::Label;
use crate::model::Repetition;
use crate::monitor::{Monitor, Pattern};
use crate::source::Diagnostic;

/// The plans that one check runs, and how they begin.
pub(super) struct PlanGraph<'a> {
    pub wiring: Wiring<'a>,
    pub environment: Environment,
    /// The `start` blocks that run.
    pub starts: Vec<BodyId>,
    /// The sets of entries, one of which may open a run.
    pub entry_sets: Vec<Vec<InboxId>>,
    /// Whether a run may also open with no entry.
    pub opens_bare: bool,
    /// The plans and `start` blocks that can be reached.
    pub bodies: FixedBitSet,
    pub cycles: Cycles,
    /// The plans that a loop or a cycle, of the design or of the reference, can start any number of times.
    pub recurring: FixedBitSet,
    /// Whether the reference is held again and again.
    pub is_repeated: bool,
}

impl<'a> PlanGraph<'a> {
    pub fn new(wiring: Wiring<'a>, settings: &Settings) -> Result<Self, Diagnostic> {
        let (index, reference) = (wiring.index, wiring.reference);
        let round = Monitor::new(&wiring.tokens.pattern);
        let first: Vec<Label> = round.outlook(&round.initial()).allowed().map(|it| it.label).collect();
        let environment = Environment::new(&wiring, &first);
        let mut starts = wiring.starts();
        let given = || environment.gifts.iter().map(|&(_, inbox)| inbox);
        let always = wiring.downstream(starts.iter().copied().chain(wiring.plans_on(given())));
        let from_starts = wiring.downstream(starts.iter().copied());
        let opens_bare = first.iter().any(|&label| {
            environment.gives(label) || wiring.makers(label).any(|site| from_starts[index.sites[site].body])
        });
        let entry_sets = if settings.from.is_empty() {
            entries::together(&wiring, &round, &first, &entries::find(&wiring, &first, &always, opens_bare))?
        } else {
            vec![entries::named(index, &settings.from)?]
        };
        let mut bodies = wiring.downstream(wiring.plans_on(entry_sets.iter().flatten().copied()));
        if opens_bare || !entry_sets.is_empty() {
            bodies.union_with(&always);
        } else {
            starts.clear();
        }

        let cycles = Cycles::new(&wiring, &bodies);
        let mut recurring = FixedBitSet::with_capacity(index.bodies.len());
        let mut is_repeated = false;
        if settings.loops == Loops::Exact {
            recurring = cycles.downstream(&wiring, &bodies);
            let recurs = |site: SiteId| {
                let site = &index.sites[site];
                bodies[site.body] && (site.in_loop.is_some() || recurring[site.body])
            };
            let comes_again = |&label: &Label| {
                let mut waits = environment.inboxes(label).flat_map(|inbox| index.inboxes[inbox].waits.iter().copied());
                (wiring.makers(label).any(recurs) || waits.any(recurs))
                    && !is_retry(&round, &wiring.tokens.pattern, label)
            };
            is_repeated =
                reference.repetition.map_or_else(|| first.iter().any(comes_again), |it| it == Repetition::Repeats);
            if is_repeated || wiring.tokens.pattern.spread().is_none() {
                recurring.union_with(&wiring.downstream(wiring.plans_on(given())));
            }
        }
        Ok(Self { wiring, environment, starts, entry_sets, opens_bare, bodies, cycles, recurring, is_repeated })
    }

    /// What the monitor follows.
    pub fn pattern(&self) -> Pattern {
        let round = self.wiring.tokens.pattern.clone();
        if self.is_repeated { Pattern::Loop(Box::new(Pattern::Round(Box::new(round)))) } else { round }
    }

    /// The statements of the plan graph.
    pub fn sites(&self) -> impl Iterator<Item = SiteId> {
        self.bodies.ones().flat_map(|body| self.wiring.index.bodies[body].sites.clone())
    }

    pub fn has(&self, site: SiteId) -> bool {
        self.bodies[self.wiring.index.sites[site].body]
    }

    /// The statements of the plan graph that make one of `labels`, or can start a plan that leads to one.
    pub fn leading_to(&self, labels: impl IntoIterator<Item = Label>) -> FixedBitSet {
        let makers = labels.into_iter().flat_map(|label| self.wiring.makers(label));
        self.wiring.upstream(makers, |site| self.has(site), |_| true)
    }

    /// Whether another conversation is taken to serve this `wait`.
    pub fn is_served_elsewhere(&self, wait: SiteId) -> bool {
        let Wiring { index, library, tokens, .. } = &self.wiring;
        let site = &index.sites[wait];
        debug_assert_eq!(site.verb, Verb::Wait);
        let deliverers: Vec<SiteId> = index.awaited(wait).flat_map(|it| self.wiring.deliverers(it)).collect();
        let is_percept = index.declared_percepts.contains(&site.name) || library.has_percept(site.name);
        !tokens.names(site.name)
            && !deliverers.iter().any(|&site| self.has(site))
            && (is_percept || !deliverers.is_empty())
    }
}

/// Whether one round of the reference can begin with `label` and have it again, after a sequence that it does not accept.
fn is_retry(round: &Monitor, pattern: &Pattern, label: Label) -> bool {
    let in_loop = |part: &Pattern| matches!(part, Pattern::Loop(_)) && part.labels().any(|other| other == label);
    if pattern.labels().filter(|&other| other == label).count() < 2 && !pattern.walk().any(in_loop) {
        return false;
    }
    if round.has_again_only_when_complete(label) {
        return false;
    }
    let mut open = vec![round.outlook(&round.initial()).after(label)];
    let mut seen = ahash::AHashSet::new();
    while let Some(positions) = open.pop() {
        let outlook = round.outlook(&positions);
        if !outlook.accepts && !outlook.taking(label).is_empty() {
            return true;
        }
        open.extend(outlook.allowed().map(|it| outlook.after(it.label)).filter(|next| seen.insert(next.clone())));
    }
    false
}
