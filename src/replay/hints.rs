//! What a replay says about names: whom it took for a participant, and which labels the log may mean.

use ahash::AHashSet;

use super::directory::Directory;
use super::protocol::Protocols;
use crate::model::{Agent, Design, Ident, Shape, Start, Statement, Step};
use crate::outcome::Replay;
use crate::read::{self, Suggestion, syntax::written};
use crate::source::Diagnostic;

pub(super) fn notes(design: &Design, protocols: &Protocols) -> Vec<Diagnostic> {
    let mut said = AHashSet::new();
    let roles = protocols.all.iter().flat_map(|it| &it.roles);
    let notes = roles.filter(|role| !role.strangers.is_empty() && said.insert(role.name.name)).map(|role| {
        let (name, first) = (&design.names[role.name.name], written(&role.strangers[0].spelling));
        let agents = Vec::from_iter(role.strangers.iter().map(|it| format!("`{}`", it.spelling))).join(", ");
        Diagnostic::new(format!("any agent that the files do not name may play `{name}`, such as {agents}"))
            .help(format!("to allow only some, declare them: `agent {first} plays {} {{}}`", written(name)))
    });
    notes.collect()
}

/// The suggestions for a design whose agents send just what the log has that no protocol does.
pub(super) fn suggestions(
    design: &Design,
    protocols: &Protocols,
    replay: &Replay,
    directory: &Directory,
) -> Vec<Suggestion> {
    let Some(span) = protocols.all.first().filter(|_| replay.unmatched > 0).map(|it| it.reference.name.span) else {
        return Vec::new();
    };
    let mut logged = Design { agents: Vec::new(), actors: Vec::new(), ..design.clone() };
    for exchange in replay.unmatched_kinds.iter().map(|it| &it.exchange) {
        let [from, to] = [&exchange.sender, &exchange.receiver].map(|it| Ident {
            name: directory.agent(it).plays.first().copied().unwrap_or_else(|| logged.names.intern(it)),
            span,
        });
        let send = Statement::Send { message: logged.names.intern(&exchange.message), to: Some(to) };
        let starts = vec![Start { span, body: vec![Step { shape: Shape::Leaf(send), span }] }];
        logged.agents.extend([Agent { starts, ..Agent::new(from) }, Agent::new(to)]);
    }
    // A label that the log has needs no other meaning.
    logged.settled.extend(protocols.all.iter().flat_map(|it| it.automaton.messages.iter().copied()));
    let chosen = AHashSet::from_iter(protocols.all.iter().map(|it| it.reference.name.name));
    let mut all = read::suggestions(&logged, |it| chosen.contains(&it.name.name));
    // Strangers play participants with no declaration, and one that is silent in this log need not be hidden.
    all.retain(|it| it.declaration.starts_with("label "));
    all
}
