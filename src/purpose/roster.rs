//! The stimuli and actions of an environment by number, and its events.

use std::ops::Range;

use ahash::AHashMap;

use crate::model::purpose::{Environment, Shift, Signal};
use crate::model::{Ident, declared_twice, unknown};
use crate::source::{Diagnostic, Name, Names};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Event {
    Commit,
    /// With the number of the stimulus or the action.
    Signal(Shift, u32),
}

/// Stimuli, actions or facts, numbered in the order in which they are added.
#[derive(Default)]
pub(super) struct Signals {
    /// Each with the position of its member.
    pub all: Vec<(usize, Ident)>,
    numbers: AHashMap<(usize, Name), u32>,
}

pub(super) struct Roster<'d> {
    pub names: &'d Names,
    pub environment: &'d Environment,
    pub stimuli: Signals,
    pub actions: Signals,
    members: AHashMap<Name, usize>,
}

impl Signals {
    /// Its number, which is new unless it has one.
    pub fn add(&mut self, member: usize, name: Ident) -> u32 {
        *self.numbers.entry((member, name.name)).or_insert_with(|| {
            self.all.push((member, name));
            self.all.len() as u32 - 1
        })
    }

    pub fn get(&self, member: usize, name: Name) -> Option<u32> {
        self.numbers.get(&(member, name)).copied()
    }

    pub fn member(&self, number: u32) -> usize {
        self.all[number as usize].0
    }

    pub fn numbers(&self) -> Range<u32> {
        0..self.all.len() as u32
    }
}

impl<'d> Roster<'d> {
    pub fn new(environment: &'d Environment, names: &'d Names) -> Result<Self, Vec<Diagnostic>> {
        let mut errors = Vec::from_iter(declared_twice("member", environment.members.iter().map(|it| it.name), names));
        let (mut stimuli, mut actions) = (Signals::default(), Signals::default());
        for (at, member) in environment.members.iter().enumerate() {
            errors.extend(declared_twice("stimulus", member.senses.iter().copied(), names));
            errors.extend(declared_twice("action", member.does.iter().copied(), names));
            member.senses.iter().for_each(|&name| _ = stimuli.add(at, name));
            member.does.iter().for_each(|&name| _ = actions.add(at, name));
        }
        let members = environment.members.iter().enumerate().map(|(at, member)| (member.name.name, at)).collect();
        if errors.is_empty() { Ok(Self { names, environment, stimuli, actions, members }) } else { Err(errors) }
    }

    pub fn member(&self, name: Ident) -> Result<usize, Diagnostic> {
        let stranger = || unknown("member", name, self.members.keys().copied(), self.names);
        self.members.get(&name.name).copied().ok_or_else(stranger)
    }

    pub fn member_name(&self, member: usize) -> &'d str {
        &self.names[self.environment.members[member].name.name]
    }

    pub fn stimulus(&self, signal: Signal) -> Result<u32, Diagnostic> {
        self.number(signal, false)
    }

    pub fn action(&self, signal: Signal) -> Result<u32, Diagnostic> {
        self.number(signal, true)
    }

    pub fn event(&self, shift: Shift, signal: Signal) -> Result<Event, Diagnostic> {
        Ok(Event::Signal(shift, self.number(signal, shift.is_of_action())?))
    }

    fn number(&self, signal: Signal, is_action: bool) -> Result<u32, Diagnostic> {
        let at = self.member(signal.member)?;
        self.signals(is_action).get(at, signal.name.name).ok_or_else(|| {
            let (member, name) = (&self.environment.members[at], self.member_name(at));
            let (what, clause, known) =
                if is_action { ("action", "does", &member.does) } else { ("stimulus", "senses", &member.senses) };
            let error =
                unknown(&format!("{what} of `{name}`"), signal.name, known.iter().map(|it| it.name), self.names);
            let help = error.help.clone().unwrap_or_else(|| format!("add it to what the member `{clause}`"));
            error.at(member.name.span, "the member").help(help)
        })
    }

    pub fn signals(&self, are_actions: bool) -> &Signals {
        if are_actions { &self.actions } else { &self.stimuli }
    }

    /// Such as `Dog.Food`.
    pub fn spell(&self, signals: &Signals, number: u32) -> String {
        let (member, name) = signals.all[number as usize];
        format!("{}.{}", self.member_name(member), &self.names[name.name])
    }

    /// Such as `emit Dog.Salivate`.
    pub fn spell_event(&self, event: Event) -> String {
        match event {
            Event::Commit => "commit".to_owned(),
            Event::Signal(shift, it) => {
                format!("{} {}", shift.keyword(), self.spell(self.signals(shift.is_of_action()), it))
            }
        }
    }
}
