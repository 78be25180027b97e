//! The names of events and plans.
//!
//! An event is called by its functor where it can be. Jason tells `+b` from `+!b`, `b(X)` from `b`, and `aB` from `a_b`,
//! and the model does not, so the others get a longer name.

use ahash::{AHashMap, AHashSet};

use super::outline::Outline;
use crate::model::Ident;
use crate::read::builder::Builder;
use crate::read::jason::cast::{AgentId, Cast};
use crate::read::jason::follow::{Event, Facts, Variant};
use crate::read::jason::moves::{Move, every};
use crate::read::jason::parse::tokens;
use crate::read::jason::syntax::Sort;
use crate::source::{Name, Sources, Span};

/// The characters of a plan's head that its name has.
const LONGEST_HEAD: usize = 300;

pub(super) struct Naming<'b> {
    pub builder: &'b mut Builder,
    taken: AHashSet<(AgentId, Name)>,
    /// The names that must be shown as they are spelt.
    exact: AHashMap<String, Name>,
}

impl<'b> Naming<'b> {
    pub fn new(builder: &'b mut Builder) -> Self {
        Self { builder, taken: AHashSet::new(), exact: AHashMap::new() }
    }

    pub fn ident(&mut self, spelling: &str, span: Span) -> Ident {
        self.builder.ident(spelling, span).unwrap_or_else(|error| {
            self.builder.errors.push(error);
            self.builder.fresh_name("?", span)
        })
    }

    /// A name that no other event or variable of the agent has.
    pub fn unique(&mut self, agent: AgentId, stem: &str, span: Span) -> Ident {
        let mut ident = self.ident(stem, span);
        let mut number = 1;
        while !self.taken.insert((agent, ident.name)) {
            number += 1;
            ident = self.ident(&format!("{stem} ({number})"), span);
        }
        ident
    }

    /// A plan is called by its trigger and its context, so that every report of a run shows them.
    pub fn plan(&mut self, head: &str, span: Span) -> Ident {
        let mut head = String::from_iter(head.chars().take(LONGEST_HEAD))
            + if head.chars().nth(LONGEST_HEAD).is_some() { "…" } else { "" };
        // A `-` does not count in a name, so `-b` would be the event `b`.
        if head.chars().all(|c| c.is_alphanumeric() || "-_ ~".contains(c)) && head.starts_with('-') {
            head += " : true";
        }
        let names = self.builder.names();
        let known = self.exact.get(&head).copied().or(names.get(&head).filter(|&name| names[name] == head));
        let name = known.unwrap_or_else(|| self.builder.fresh_name(&head, span).name);
        self.exact.insert(head, name);
        Ident { name, span }
    }

    pub fn events(&mut self, cast: &Cast, facts: &Facts, outline: &Outline) -> Vec<Option<Name>> {
        let mut names = vec![None; facts.events.len()];
        for agent in 0..cast.agents.len() {
            let mut arrivals = AHashMap::<Name, Vec<usize>>::new();
            for (message, ids) in &outline.arrivals[agent] {
                arrivals.entry(self.ident(message, facts.arrivals[ids[0]].span).name).or_default().extend(ids);
            }
            for (name, ids) in arrivals {
                self.taken.insert((agent, name));
                if let [only] = ids[..]
                    && let Some(event) = outline.only_raises(&facts.arrivals[only])
                {
                    names[event] = Some(name);
                }
            }
            let mut events = outline.events[agent].clone();
            events.retain(|&id| names[id].is_none());
            events.sort_by_key(|&id| (facts.events[id].variant != Variant::Outside, facts.events[id].sort));
            let moves = events.iter().flat_map(|&id| &facts.events[id].choices).flat_map(|it| every(&it.moves));
            let percepts = AHashSet::from_iter(
                moves.filter_map(|it| if let Move::Perceive(name) = it { Some(name) } else { None }),
            );
            for id in events {
                let event = &facts.events[id];
                let is_free = event.sort != Sort::Removal
                    && (event.variant == Variant::Outside || !percepts.contains(&event.key.0));
                let plain = Some(self.ident(&event.key.0, event.span).name)
                    .filter(|&name| is_free && self.taken.insert((agent, name)));
                names[id] = Some(plain.unwrap_or_else(|| self.unique(agent, &trigger(event), event.span).name));
            }
        }
        names
    }
}

/// An event as a trigger, less its arguments.
pub(super) fn trigger(event: &Event) -> String {
    let functor = &event.key.0;
    match event.sort {
        Sort::Addition => format!("+{functor}"),
        Sort::Removal => format!("{functor} removed"),
        Sort::Test => format!("+?{functor}"),
        _ => format!("+!{functor}"),
    }
}

/// AgentSpeak without its comments and line breaks.
pub(in crate::read::jason) fn on_one_line(sources: &Sources, span: Span) -> String {
    let (mut line, mut end) = (String::new(), 0);
    for token in tokens(span.file, &sources.text(span.file)[span.range()], 0).unwrap_or_default() {
        line += if token.span.range().start > end { " " } else { "" };
        line += token.text;
        end = token.span.range().end;
    }
    line
}
