//! The exchanges with one process of a member, and the errors that show the last of them.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::Script;
use super::process::{Mishap, Process};
use super::wire::{self, Initialised, Request, Restored, Saved, Stepped};
use crate::purpose::cast::Line;
use crate::source::Diagnostic;

const PROTOCOL: u32 = 1;

/// The most that one step may have.
const MOST_CHOICES: usize = 10_000;

/// So much of a request or a reply is shown.
const SHOWN_CHARACTERS: usize = 300;

/// The reply to a step.
pub(super) struct Said {
    pub actions: BTreeSet<u32>,
    pub facts: BTreeSet<String>,
    pub choices: usize,
    /// As an error shows it.
    text: String,
}

pub(super) struct Session<'a> {
    script: &'a Script<'a>,
    pub process: Process,
    /// The last request and its reply.
    last: [String; 2],
}

impl<'a> Session<'a> {
    /// With no `process`, it starts one.
    pub fn new(script: &'a Script<'a>, process: Option<Process>) -> Result<Self, Diagnostic> {
        let start = || {
            Process::start(script.command, script.folder()).map_err(|cause| {
                let help = "`runs` takes the program and then each argument, with commas between; no shell reads them";
                script.error(&format!("cannot be started as `{}` ({cause})", script.command[0])).help(help.to_owned())
            })
        };
        Ok(Self { script, process: process.map_or_else(start, Ok)?, last: Default::default() })
    }

    /// Resets the program, and says whether it takes snapshots.
    pub fn init(&mut self) -> Result<bool, Diagnostic> {
        let (script, declared) = (self.script, &self.script.roster.environment.members[self.script.member]);
        let [senses, does] =
            [&declared.senses, &declared.does].map(|all| all.iter().map(|&it| script.spelling(it)).collect());
        let member = script.spelling(declared.name);
        self.send(&Request::Init { protocol: PROTOCOL, member, senses, does, seed: script.seed })?;
        self.last[1].parse().or_else(|_| self.reply().map(|Initialised { snapshot }| snapshot))
    }

    pub fn step(&mut self, line: &Line) -> Result<Said, Diagnostic> {
        let Script { roster, member, .. } = *self.script;
        let name = |stimulus: u32| self.script.spelling(roster.stimuli.all[stimulus as usize].1);
        let stimuli = line.stimuli.iter().map(|&(stimulus, stage)| (name(stimulus), stage)).collect();
        self.send(&Request::Step { stimuli, choice: line.choice })?;
        let Stepped { actions, facts, choices } = self.reply()?;
        let number = |action: &String| {
            let undeclared = || self.error(&format!("did `{}`, which is not among what it `does`", shown(action)));
            roster.names.get(action).and_then(|name| roster.actions.get(member, name)).ok_or_else(undeclared)
        };
        let (actions, facts) = (actions.iter().map(number).collect::<Result<_, _>>()?, facts.unwrap_or_default());
        match choices.unwrap_or(1) {
            choices @ 1..=MOST_CHOICES => Ok(Said { actions, facts, choices, text: shown(&self.last[1]) }),
            choices => Err(self.error(&format!("has {choices} choices, and a step may have from 1 to {MOST_CHOICES}"))),
        }
    }

    /// Takes a step that the program has taken `before`.
    pub fn repeat(&mut self, line: &Line, before: &Said) -> Result<(), Diagnostic> {
        let now = self.step(line)?;
        if (&now.actions, &now.facts, now.choices) == (&before.actions, &before.facts, before.choices) {
            return Ok(());
        }
        let help = "a step may depend only on the seed, the state, the stimuli and `choice`; \
                    `init` must reset all of the state, and `save` must give all of it";
        Err(self
            .error(&format!("answered differently on replay, where it had written {}", before.text))
            .help(help.to_owned()))
    }

    pub fn save(&mut self) -> Result<String, Diagnostic> {
        self.send(&Request::Save)?;
        self.reply().map(|Saved { state }| wire::canonical(&state))
    }

    pub fn restore(&mut self, state: &str) -> Result<(), Diagnostic> {
        let state: &RawValue = serde_json::from_str(state).expect("it has been saved");
        self.send(&Request::Restore { state })?;
        self.reply().map(|Restored {}| ())
    }

    fn send(&mut self, request: &Request) -> Result<(), Diagnostic> {
        self.last = [serde_json::to_string(request).expect("it is plain data"), String::new()];
        match self.process.exchange(&self.last[0], self.script.patience, self.script.supervisor) {
            Ok(reply) => self.last[1] = reply,
            Err(Mishap { what, reply }) => {
                self.last[1] = reply;
                return Err(self.error(&what));
            }
        }
        Ok(())
    }

    fn reply<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        wire::parse(&self.last[1]).map_err(|what| self.error(&what))
    }

    fn error(&self, what: &str) -> Diagnostic {
        let [request, reply] = &self.last;
        let reply = if reply.is_empty() { "nothing".to_owned() } else { shown(reply) };
        let help = "a program must write and flush one line of JSON for each request, within `--agent-timeout`; \
                    anything else belongs on its standard error";
        self.script
            .error(&format!("{what}; it was last sent {}, and wrote {reply}", shown(request)))
            .help(help.to_owned())
    }
}

/// The beginning of `text`, on one line.
fn shown(text: &str) -> String {
    let end = text.char_indices().nth(SHOWN_CHARACTERS).map(|(at, _)| at);
    text[..end.unwrap_or(text.len())].replace('\n', "\\n") + if end.is_some() { "..." } else { "" }
}
