//! What a check took on trust about other conversations.

use std::collections::BTreeSet;

use super::words::{Words, list};
use crate::conformance::index::Verb;
use crate::conformance::lower::{Deed, Lowered};
use crate::source::{Diagnostic, without_numbers};

/// The assumptions that can affect a token.
pub(in crate::conformance) fn assumptions(lowered: &Lowered) -> Vec<Diagnostic> {
    let lowered = lowered.sliced();
    let words = Words::new(lowered.graph);
    let (index, wiring) = (words.index, &words.graph.wiring);
    let assumed =
        lowered.net.transitions.iter().filter_map(|transition| match lowered.deeds[transition.origin as usize] {
            Deed::Assumed(wait) => Some(wait),
            Deed::Statement(site, way) if index.sites[site].verb == Verb::Act => {
                way.inbox.filter(|it| lowered.heeds(*it)).map(|_| site)
            }
            _ => None,
        });
    let describe = |id: usize| {
        let site = &index.sites[id];
        let (agent, name) = (words.agent(site.agent), words.name(site.name));
        let message = if site.verb == Verb::Act {
            let answers = wiring.assumed_answers(site);
            let references =
                BTreeSet::from_iter(answers.iter().map(|answer| answer.1)).into_iter().map(|it| words.name(it));
            let percepts = list(answers.iter().map(|answer| words.name(answer.0)), "or");
            format!("{agent}'s action {name} is answered by {percepts}, as in {}", list(references, "and"))
        } else {
            let source = match index.inbox(site.agent, site.name).and_then(|inbox| wiring.deliverers(inbox).next()) {
                Some(sender) => words.owner(sender),
                None => "outside".to_owned(),
            };
            format!("{name} reaches {agent} sooner or later, from {source}")
        };
        Diagnostic::new(message).at(site.span, "")
    };
    let mut said = BTreeSet::new();
    BTreeSet::from_iter(assumed)
        .into_iter()
        .map(describe)
        .filter(|it| said.insert(without_numbers(&it.message)))
        .collect()
}
