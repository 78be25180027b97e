//! The protocols that a log is held against.

use std::rc::Rc;

use ahash::AHashSet;

use super::automaton::{Automaton, State};
use super::directory::Route;
use super::log::Line;
use super::roles::{Cast, Declared, Role, Written, survey};
use crate::conformance::{Seat, Stage};
use crate::model::{Block, Construct, Design, Entry, Expression, Form, Quantifier, Reference, Repetition, Shape, Step};
use crate::outcome::{Arrow, Exchange};
use crate::source::{Diagnostic, Names};

/// The strangers that a note names for one participant.
const MOST_STRANGERS: usize = 3;

pub(super) struct Protocol<'d> {
    pub reference: &'d Reference,
    pub roles: Vec<Role>,
    /// Each place once.
    pub arrows: Vec<Written>,
    pub automaton: Automaton,
    pub first: Rc<State>,
}

pub(super) struct Protocols<'d> {
    pub names: &'d Names,
    pub all: Vec<Protocol<'d>>,
    /// Those whose text is wrong.
    pub broken: Vec<(&'d Reference, Vec<Diagnostic>)>,
    pub stage: Stage,
}

impl<'d> Protocols<'d> {
    pub fn new(design: &'d Design, references: &[&'d Reference]) -> Result<Self, Diagnostic> {
        let (declared, mut stage) = (Declared::new(design)?, Stage::new(design));
        let (mut all, mut broken) = (Vec::new(), Vec::new());
        for (&reference, script) in references.iter().zip(Stage::scripts(design, references)) {
            match script.and_then(|it| Protocol::new(reference, it, &declared, &mut stage).map_err(|error| vec![error]))
            {
                Ok(protocol) => all.push(protocol),
                Err(errors) => broken.push((reference, errors)),
            }
        }
        Ok(Self { names: &design.names, all, broken, stage })
    }

    /// Whether the line's agents can be the ends of this arrow. If so, it notes who plays them.
    pub fn admit(&mut self, route: Route, line: &Line) -> bool {
        let Protocol { roles, automaton, first, .. } = &mut self.all[route.protocol as usize];
        let [from, to] = route.roles.map(|role| &roles[role as usize]);
        let is_one_seat = route.roles[0] == route.roles[1] && from.count.is_none();
        if !from.admits(line.ends[0]) || !to.admits(line.ends[1]) || is_one_seat && line.ends[0] != line.ends[1] {
            return false;
        }
        // A protocol that has only `Bidder[1]` says nothing of the other bidders.
        let is_fixed = |role: &Role| role.count.is_none() || !role.is_quantified && !role.is_bare;
        if (from.is_numbered || to.is_numbered) && is_fixed(from) && is_fixed(to) {
            let number = |end: usize| line.ends[end].number.filter(|_| [from, to][end].is_numbered).unwrap_or(1);
            let seats = [0, 1].map(|end| Seat { role: route.roles[end], number: number(end) });
            if !automaton.has(first, (route.message, seats), &mut self.stage) {
                return false;
            }
        }
        for (role, agent) in route.roles.into_iter().zip(line.ends) {
            let role = &mut roles[role as usize];
            role.is_named |= !agent.is_stranger();
            if agent.is_stranger() && role.strangers.len() < MOST_STRANGERS && !role.strangers.contains(agent) {
                role.strangers.push(agent.clone());
            }
        }
        true
    }

    /// What can follow `state`, with the agents of `cast` in their seats.
    pub fn expected(&mut self, protocol: u32, state: &State, cast: &Cast) -> Vec<Arrow> {
        let Protocol { roles, automaton, .. } = &mut self.all[protocol as usize];
        let show = |seat: Seat| {
            let role = &roles[seat.role as usize];
            match cast.iter().find(|it| it.0 == seat) {
                Some((_, agent)) => agent.spelling.to_string(),
                None if role.is_numbered => format!("{}[{}]", &self.names[role.name.name], seat.number),
                None if cast.iter().any(|it| it.0.role == seat.role) => {
                    format!("another {}", &self.names[role.name.name])
                }
                None => self.names[role.name.name].to_owned(),
            }
        };
        let arrow = |((message, seats), span): ((_, [Seat; 2]), _)| {
            let [sender, receiver] = seats.map(show);
            Arrow { exchange: Exchange { sender, receiver, message: self.names[message].to_owned() }, span }
        };
        automaton.allowed(state, &mut self.stage).into_iter().map(arrow).collect()
    }
}

impl<'d> Protocol<'d> {
    fn new(
        reference: &'d Reference,
        mut script: Block<Entry>,
        declared: &Declared,
        stage: &mut Stage,
    ) -> Result<Self, Diagnostic> {
        let (roles, mut arrows) = survey(&script, declared);
        let mut seen = AHashSet::new();
        arrows.retain(|it| seen.insert((it.span, it.message, it.roles)));
        // A type that is a plain participant too stands there for any one of its instances.
        for name in roles.iter().filter(|role| role.is_bare && role.count.is_some()).map(|role| role.name) {
            let among = Expression { form: Form::All(name), span: name.span };
            let some = Construct::Some(Quantifier { name, among, except: Vec::new() });
            script = vec![Step { shape: Shape::Derived(some.into(), vec![script]), span: name.span }];
        }
        let (automaton, first) = Automaton::new(script, &roles, &arrows, stage)?;
        Ok(Self { reference, roles, arrows, automaton, first })
    }

    pub fn is_between_two(&self) -> bool {
        self.roles.len() == 2
            && self.roles.iter().all(|role| role.count.is_none())
            && self.arrows.iter().all(|it| it.roles[0] != it.roles[1])
    }

    pub fn grows(&self) -> bool {
        self.roles.iter().any(|role| role.grows)
    }

    pub fn is_held_once(&self) -> bool {
        self.reference.repetition == Some(Repetition::Once)
    }
}
