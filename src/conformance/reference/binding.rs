//! Which agents stand for the participants of a reference.

use ahash::AHashSet;

use super::script::{Part, map_participants};
use crate::conformance::index::{AgentId, Index, Instance};
use crate::model::{Block, Entry, Ident, leaves};
use crate::source::{Diagnostic, Name};

const MOST_BINDINGS: usize = 10_000;

/// Each role that takes part in a protocol, with its agent.
pub(in crate::conformance) type Binding = Vec<(Name, AgentId)>;

/// Every binding that uses as many different agents as any does. A reference without roles has the empty one.
pub(in crate::conformance) fn bindings(
    index: &Index,
    script: &Block<Entry>,
    at: Ident,
) -> Result<Vec<Binding>, Vec<Diagnostic>> {
    let (mut seen, mut errors) = (AHashSet::new(), Vec::new());
    let (mut roles, mut uses) = (Vec::new(), vec![0; index.instances.len()]);
    for (entry, span) in leaves(script) {
        if matches!(entry, Entry::Arrow { from, to, .. } if [from, to].iter().all(|it| index.actors.contains(&it.name)))
        {
            errors.push(Diagnostic::new("both ends of this step are actors, so no agent takes part").at(span, ""));
        }
    }
    map_participants(script, &mut |part, party, role| {
        if role.is_none() && !index.actors.contains(&party.name) && seen.insert(party.name) {
            match (index.players(party.name), index.agent(party.name)) {
                ([], _) => errors.push(unknown(index, party)),
                (_, Some(agent)) => uses[agent] = 1,
                _ => roles.extend((part == Part::Arrow).then_some(party.name)),
            }
        }
        party
    });
    errors.sort_by_key(Diagnostic::span);
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut search = Search { index, roles, uses, chosen: Vec::new(), found: Vec::new(), tries: 0 };
    for shared in 0.. {
        search.extend(shared);
        if search.found.len() > MOST_BINDINGS || search.tries > 1000 * MOST_BINDINGS {
            let message = format!("the roles can be bound to agents in too many ways; the limit is {MOST_BINDINGS}");
            return Err(vec![
                Diagnostic::new(message).at(at.span, "").help("name agents in place of some roles".to_owned()),
            ]);
        }
        if !search.found.is_empty() {
            break;
        }
    }
    Ok(search.found)
}

fn unknown(index: &Index, party: Ident) -> Diagnostic {
    let design = index.design;
    let agents = design.agents.iter().flat_map(|agent| std::iter::once(&agent.name).chain(&agent.roles));
    let name = index.spelling(party.name);
    let help = match design.names.suggest(party.name, agents.chain(&design.actors).map(|it| it.name)) {
        Some(help) => help,
        None => format!("declare `{name}` as an agent or an actor, or let an agent play it as a role"),
    };
    Diagnostic::new(format!("`{name}` is no agent, no actor, and no role that an agent plays"))
        .at(party.span, "")
        .help(help)
}

struct Search<'a> {
    index: &'a Index<'a>,
    roles: Vec<Name>,
    /// How many participants each agent stands for so far.
    uses: Vec<usize>,
    chosen: Binding,
    found: Vec<Binding>,
    tries: usize,
}

impl Search<'_> {
    /// Finds the bindings in which at most `shared` of the remaining roles get an agent that already takes part.
    fn extend(&mut self, shared: usize) {
        let Some(&role) = self.roles.get(self.chosen.len()) else { return self.found.push(self.chosen.clone()) };
        for &agent in self.index.players(role) {
            // Of like instances that take no part yet, the first stands for all.
            let Instance { kind, number, .. } = self.index.instances[agent];
            if number > 1 && !self.index.is_singled_out[kind] && self.uses[agent - 1] == 0 {
                continue;
            }
            self.tries += 1;
            if let Some(shared) = shared.checked_sub(usize::from(self.uses[agent] > 0))
                && self.found.len() <= MOST_BINDINGS
                && self.tries <= 1000 * MOST_BINDINGS
            {
                self.uses[agent] += 1;
                self.chosen.push((role, agent));
                self.extend(shared);
                self.chosen.pop();
                self.uses[agent] -= 1;
            }
        }
    }
}
