//! What a model shows to its claims: one event at a time, the conditions, and whether the run is fair.
//!
//! A step's events wait in a queue, and no task moves until the referee has shown them all. Each event and condition
//! that a property names has a bit.

use super::code::Code;
use super::model::{Model, Mover};
use super::statement::{Sequence, Statement, assign, simple};
use crate::data::{Type, Value};
use crate::machine::{Atom, Watch};
use crate::model::{Claim, Property, Verb};
use crate::monitor::property::Automaton;
use crate::source::{Diagnostic, Sources, Span};
use crate::tasks::{Tasks, Watching};

/// The bits of an `int`, but for its sign.
const MOST_ATOMS: usize = 31;

/// The most choices of instances that one condition may speak of.
const MOST_CASES: usize = 4096;

/// A rendezvous has the most: send, receive, and two entries.
const MOST_EVENTS_IN_A_STEP: usize = 4;

pub(super) struct Observer<'a> {
    sources: &'a Sources,
    watching: Watching<'a>,
    /// Where each atom is first written. Those with the same text are one.
    atoms: Vec<Span>,
    /// The most `next`s inside one another. A formula is judged so many positions late.
    pub delay: usize,
    /// The bits of the atoms of formulas.
    remembered: Value,
    pub is_fair: bool,
}

impl<'a> Observer<'a> {
    pub fn new(
        tasks: &'a Tasks,
        properties: &[&Property],
        sources: &'a Sources,
        is_fair: bool,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (mut watch, mut atoms, mut delay, mut remembered) = (Watch::default(), Vec::new(), 0, 0);
        for property in properties {
            if let Claim::Automaton(_) = property.claim {
                // It refuses unknown states, and two transitions on one event.
                Automaton::new(property, tasks.program().vocabulary.names)?;
            }
            for (atom, nexts) in super::claims::atoms(&property.claim) {
                let span = span_of(atom);
                let known = atoms.iter().position(|&other| text(sources, other) == text(sources, span));
                if known.is_none() && atoms.len() == MOST_ATOMS {
                    let reason = format!("its properties name more than {MOST_ATOMS} events and conditions");
                    return Err(vec![super::refusal(tasks.program(), span, reason)]);
                }
                remembered |= Value::from(matches!(property.claim, Claim::Ltl(_))) << known.unwrap_or(atoms.len());
                atoms.extend(known.is_none().then_some(span));
                watch.atoms.extend(known.is_none().then_some(atom));
                delay = delay.max(nexts);
            }
        }
        Ok(Self { sources, watching: Watching::new(tasks, &watch)?, atoms, delay, remembered, is_fair })
    }

    /// Whether an atom held so many positions ago.
    pub fn held(&self, atom: Atom, ago: usize) -> Code {
        let wanted = text(self.sources, span_of(atom));
        let bit = self.atoms.iter().position(|&it| text(self.sources, it) == wanted).expect("it knows every atom");
        let letter = match atom {
            _ if ago > 0 => format!("past[{}]", ago - 1),
            Atom::Event(_) => "events[0]".to_owned(),
            Atom::Condition(_) => "holds".to_owned(),
        };
        Code::flag(format!("(({letter} & {}) != 0)", 1 << bit))
    }

    pub fn declarations(&self, model: &Model) -> String {
        let (movers, delay) = (model.movers().len(), self.delay);
        let (length, letter) =
            (movers.max(MOST_EVENTS_IN_A_STEP), super::code::storage([Type::numbers(0, (1 << self.atoms.len()) - 1)]));
        let legend = self
            .atoms
            .iter()
            .enumerate()
            .map(|(bit, &span)| format!("/* {}: {} */\n", 1 << bit, super::comment(text(self.sources, span))));
        let mut text = format!(
            "\n{}{letter} events[{length}];  /* those of the last step, from the one that occurs now */
byte pending;  /* how many they are */
{letter} holds;  /* the conditions that are true */
byte age;  /* the positions so far, up to {} */
bit finished;
",
            String::from_iter(legend),
            delay + 2,
        );
        let mut tick = Vec::from_iter((1..delay).rev().map(|at| format!("past[{at}] = past[{}]", at - 1)));
        if delay > 0 {
            text += &format!("{letter} past[{delay}];  /* what held at the positions before, for `next` */\n");
            tick.push(format!("past[0] = (events[0] | holds) & {}", self.remembered));
        }
        tick.extend((1..length).map(|at| format!("events[{}] = events[{at}]", at - 1)));
        tick.push(format!(
            "events[{}] = 0; pending = pending - (pending > 0); age = age + (age < {})",
            length - 1,
            delay + 2
        ));
        let mut before = "tick()".to_owned();
        if self.is_fair {
            text += "byte turn;  /* the mover that must move or be disabled next; a fair run comes to 0 again and again */\n";
            text += "bit is_waiting;  /* whether that mover is enabled */\n";
            before +=
                &format!("; turn = (is_waiting && turn != one && turn != other -> turn : (turn + 1) % {})", movers + 1);
        }
        text + &format!(
            "\n#define announce(event) events[pending] = event; pending++
#define tick() d_step {{ {} }}
#define before_step(one, other) {before}\n",
            tick.join("; \\\n  ")
        )
    }

    pub fn after_step(&self, model: &Model) -> Sequence {
        let fairness = self.is_fair.then(|| assign("is_waiting", "(turn != 0 && can_move(turn))"));
        [self.update_conditions(model)].into_iter().chain(fairness).collect()
    }

    fn update_conditions(&self, model: &Model) -> Statement {
        let bits = self.watching.cases(MOST_CASES).map(|(letter, term, cases)| {
            let span = self.atoms[letter.trailing_zeros() as usize];
            if cases.len() > MOST_CASES {
                model.refuse(span, format!("this condition speaks of more than {MOST_CASES} choices of instances"));
            }
            let holds = cases.iter().map(|case| {
                let read = |&(task, slot, number): &(usize, usize, Value)| {
                    model.mover(task, &Code::number(number)).slots().swap_remove(slot)
                };
                model.outcome(term, &Vec::from_iter(case.iter().map(read)), span).holds()
            });
            Code::all(holds).choose(&Code::number(letter as Value), &Code::number(0)).to_string()
        });
        assign("holds", bits.reduce(|one, other| format!("{one} | {other}")).unwrap_or_else(|| "0".to_owned()))
    }
}

impl Mover<'_> {
    /// Tells the claims, if there are any, of what it does with a signal or a state.
    pub fn announce(self, verb: Verb, subject: usize) -> Sequence {
        let announcement = self.model.observer.map(|observer| {
            let letter = |number| observer.watching.letter_of(verb, subject, self.index, number) as Value;
            simple(format_args!("announce({})", self.own.select((1..=self.model.count(self.task.agent)).map(letter))))
        });
        announcement.into_iter().collect()
    }
}

fn span_of(atom: Atom) -> Span {
    match atom {
        Atom::Event(pattern) => pattern.span,
        Atom::Condition(condition) => condition.span,
    }
}

fn text(sources: &Sources, span: Span) -> &str {
    &sources.text(span.file)[span.range()]
}
