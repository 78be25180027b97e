//! The tokens that come from outside the design.

use fixedbitset::FixedBitSet;

use super::Wiring;
use crate::conformance::index::InboxId;
use crate::conformance::reference::TokenKind;
use crate::engine::Label;

pub(in crate::conformance) struct Environment {
    /// Each outside token with each inbox that it may go to, in order.
    pub gifts: Vec<(Label, InboxId)>,
    /// The percepts that no agent can take.
    pub ignored: FixedBitSet,
}

impl Environment {
    pub fn new(wiring: &Wiring, first: &[Label]) -> Self {
        let index = wiring.index;
        let mut environment = Self { gifts: Vec::new(), ignored: FixedBitSet::with_capacity(wiring.tokens.all.len()) };
        for (label, token) in wiring.tokens.labelled() {
            let is_first_goal = token.is_goal && first.binary_search(&label).is_ok();
            let takers = index.takers(token.name).iter().copied().filter(|&inbox| {
                let agent = index.inboxes[inbox].agent;
                token.counts_in(agent) && index.inbox_from(agent, token.name, None) == Some(inbox)
            });
            let inboxes: Vec<InboxId> = match token.kind {
                TokenKind::Percept { to, .. } => index.inbox_from(to, token.name, None).into_iter().collect(),
                _ if token.is_percept => takers.collect(),
                _ if is_first_goal && has_no_other_source(wiring, label) => {
                    takers.filter(|&inbox| !index.inboxes[inbox].plans.is_empty()).collect()
                }
                _ => continue,
            };
            environment.ignored.set(label as usize, token.is_percept && inboxes.is_empty());
            environment.gifts.extend(inboxes.into_iter().map(|inbox| (label, inbox)));
        }
        environment
    }

    /// Where the environment may deliver this token.
    pub fn inboxes(&self, label: Label) -> impl Iterator<Item = InboxId> {
        let from = self.gifts.partition_point(|gift| gift.0 < label);
        self.gifts[from..].iter().take_while(move |gift| gift.0 == label).map(|gift| gift.1)
    }

    pub fn gives(&self, label: Label) -> bool {
        self.inboxes(label).next().is_some()
    }
}

/// Whether a goal is made to occur by no plans but those that only it leads to.
fn has_no_other_source(wiring: &Wiring, goal: Label) -> bool {
    let (index, name) = (wiring.index, wiring.tokens[goal].name);
    let is_other = |inbox: InboxId| index.inboxes[inbox].name != name;
    let sources = wiring.upstream(wiring.makers(goal), |_| true, is_other);
    if sources.is_clear() {
        return true;
    }
    let led_to = wiring.downstream(wiring.plans_on(index.takers(name).iter().copied()));
    let is_root = |inbox: InboxId| {
        let is_percept =
            wiring.tokens.named(index.inboxes[inbox].name).iter().any(|&label| wiring.tokens[label].is_percept);
        is_other(inbox) && (is_percept || wiring.deliverers(inbox).next().is_none())
    };
    sources.ones().all(|site| led_to[index.sites[site].body] && !wiring.triggers(site).any(is_root))
}
