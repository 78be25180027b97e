//! What one conversation must always be able to reach, and the steps that bear on that.
//!
//! Those are a stubborn set that holds every transition with one of its tokens. A step outside it commutes with the
//! whole way to the goal, so it can be put off for ever and hide no state from which the goal is out of reach.

use super::Machine;
use crate::conformance::graph::PlanGraph;
use crate::engine::Label;
use crate::monitor::{Monitor, Position};
use crate::system::{Effect, Marking, Net, Place, PlaceId, Scratch, Stepper, TransitionId};

/// That a conversation is complete and, unless it is repeated, has fallen silent.
pub(in crate::conformance) struct Goal {
    /// Its position among those side by side.
    conversation: usize,
    /// Whether a further token of it will do as well.
    pub takes_any_token: bool,
    /// Whether a run that misses it is to have the fewest tokens, and not the fewest steps.
    pub wants_fewest_tokens: bool,
    /// Whether it is complete before its first token.
    may_stay_idle: bool,
    /// For each label, whether it has that token.
    is_own: Vec<bool>,
    /// The net with only its own tokens shown, if they could go on for ever.
    audible: Option<Stepper>,
    bearing: Option<Bearing>,
}

/// Finds the steps that bear on a goal.
struct Bearing {
    /// The transitions of its conversation, and those at which the net ends.
    seeds: Vec<TransitionId>,
    /// The same net, with all other transitions hidden.
    stepper: Stepper,
    /// Places that stand for the monitors of other conversations.
    monitors: Vec<PlaceId>,
}

impl Goal {
    /// Unless it `narrows`, every step is taken to bear on it.
    pub fn new(machine: &Machine, conversation: usize, narrows: bool) -> Self {
        let (graph, net) = (machine.lowered.graph, &machine.stepper.net);
        let region = &graph.regions()[conversation];
        let mut is_own = vec![false; machine.labels()];
        region.labels().for_each(|label| is_own[label as usize] = true);
        let is_foreign = |effect: Effect| effect.label().is_some_and(|label| !is_own[label as usize]);
        let is_made_by_others = |effect| matches!(effect, Effect::Makes(_)) && is_foreign(effect);
        let alone = Monitor::new(region);
        Self {
            conversation,
            takes_any_token: false,
            wants_fewest_tokens: false,
            may_stay_idle: alone.accepts(&alone.initial()) && !graph.must_begin.contains(&conversation),
            audible: graph
                .may_never_fall_silent(conversation)
                .then(|| Stepper::new(hiding(net.clone(), is_made_by_others))),
            bearing: narrows.then(|| Bearing::new(net.clone(), graph, is_foreign)),
            is_own,
        }
    }

    /// It is part of each state, because a checkpoint tells searches apart by their states.
    pub(super) fn number(&self) -> u32 {
        4 * self.conversation as u32 + 2 * u32::from(self.wants_fewest_tokens) + u32::from(self.takes_any_token)
    }

    /// Whether this token is as good as the goal.
    pub(super) fn takes(&self, label: Label) -> bool {
        self.takes_any_token && self.is_own[label as usize]
    }

    pub(super) fn is_complete(&self, graph: &PlanGraph, monitor: &Monitor, positions: &[Position]) -> bool {
        match graph.is_together() {
            true if positions == monitor.initial() => self.may_stay_idle,
            true => monitor.region_accepts(positions, self.conversation),
            false => monitor.accepts(positions),
        }
    }

    /// Without a loop, a conversation that is complete runs out of tokens by itself.
    pub(super) fn needs_silence(&self) -> bool {
        self.audible.is_some()
    }

    pub(super) fn is_silent_enough(&self, scratch: &mut Scratch, marking: &Marking) -> bool {
        self.audible.as_ref().is_none_or(|stepper| stepper.is_silent(scratch, marking))
    }

    /// The enabled transitions that need be tried, with those of the environment whether they are allowed or not.
    pub(super) fn steps(&self, machine: &Machine, scratch: &mut Scratch, marking: &Marking) -> Vec<TransitionId> {
        let mut steps = Vec::new();
        match &self.bearing {
            Some(Bearing { seeds, stepper, monitors }) => {
                let marking = Marking::from_iter(marking.iter().chain(monitors).copied());
                for &seed in seeds {
                    steps.extend(stepper.transition(seed).is_enabled(&marking).then_some(seed));
                    steps.extend(stepper.steps_towards(scratch, &marking, seed));
                }
            }
            None => {
                steps.extend(machine.stepper.enabled(marking));
                steps.extend((0..machine.labels() as Label).flat_map(|label| machine.gifts(label, marking)));
            }
        }
        steps.sort_unstable();
        steps.dedup();
        steps
    }
}

impl Bearing {
    fn new(mut net: Net, graph: &PlanGraph, is_foreign: impl Fn(Effect) -> bool) -> Self {
        // A monitor decides when the environment gives a token, and which conversation a shared token counts for. So
        // the tokens of such a monitor all take and return one place, and are seen to depend on each other.
        let mut owners = vec![Vec::new(); graph.wiring.tokens.all.len()];
        for (conversation, region) in graph.regions().iter().enumerate() {
            region.labels().for_each(|label| owners[label as usize].push(conversation));
        }
        owners.iter_mut().for_each(Vec::dedup);
        let decides = |label: Label| graph.environment.gives(label) || owners[label as usize].len() > 1;
        let place = Place::unlimited(false);
        let monitors =
            Vec::from_iter(graph.regions().iter().map(|it| it.labels().any(decides).then(|| net.add_place(place))));
        for transition in &mut net.transitions {
            let owners = transition.effect.label().into_iter().flat_map(|label| &owners[label as usize]);
            for monitor in owners.filter_map(|&conversation| monitors[conversation]) {
                transition.inputs.push(monitor);
                transition.outputs.push(monitor);
            }
        }
        let net = hiding(net, is_foreign);
        let seeds = net.numbered().filter(|(_, it)| !matches!(it.effect, Effect::Hidden | Effect::Opens { .. }));
        let seeds = seeds.map(|(id, _)| id).collect();
        Self { seeds, stepper: Stepper::new(net), monitors: monitors.into_iter().flatten().collect() }
    }
}

fn hiding(mut net: Net, is_hidden: impl Fn(Effect) -> bool) -> Net {
    net.transitions.iter_mut().filter(|it| is_hidden(it.effect)).for_each(|it| it.effect = Effect::Hidden);
    net
}
