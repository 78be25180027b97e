//! The direct encoding, as one would write it by hand: labels for states, local variables, and SPIN's own rendezvous.
//!
//! After a rendezvous, SPIN runs the sender's further actions as a step of their own. That changes no verdict as long
//! as no other task can see those actions.

use ahash::AHashSet;

use super::actions::in_range;
use super::code::Code;
use super::model::{Model, Mover};
use super::places::Stop;
use super::statement::{NOTHING, Sequence, Statement, one_of, sequence, simple, when};
use crate::data::Typed;
use crate::tasks::Program;
use crate::tasks::program::{Action, Agent, Deed, Task, Transition, Trigger};

const REQUIRE: &str = "
/* To search on after a fault (pan -A or -c0), give spin -DPAST_FAULTS: a fault then ends its run. */
#ifdef PAST_FAULTS
hidden byte in_range, asserted;
#define require(condition, fault) if :: condition :: !(condition) -> assert(fault); goto stopped fi
#else
#define require(condition, fault) assert(condition)
#endif
";

/// It never ends, so that SPIN sees no deadlock after a fault.
const STOPPED: &str = "#ifdef PAST_FAULTS\nstopped:\n  do :: _pid >= 0 od\n#endif\n";

/// Whether this encoding has the meaning of the design.
pub(super) fn is_exact(program: &Program) -> bool {
    let starts_alike = |agent: &Agent| {
        agent.tasks.len() == 1
            || agent.variables.iter().all(|it| it.initial.iter().all(|&value| value == it.initial[0]))
    };
    program.agents.iter().all(starts_alike) && program.tasks.iter().all(|task| suits(program, task))
}

fn suits(program: &Program, task: &Task) -> bool {
    let is_private = |action: &Action| match &action.deed {
        Deed::Set(slot, _) if is_shared(program, task, *slot) => false,
        Deed::Transmit(transmission) => transmission.to.term().is_none_or(|to| !reads_shared(program, task, to)),
        _ => action.terms().all(|it| !reads_shared(program, task, it)),
    };
    let cannot_fail = |it: &Transition| {
        (it.taken().is_none() || it.guards().all(|it| it.is_total))
            && it.transmissions().flat_map(|it| &it.arguments).all(|it| it.is_total)
    };
    let ends_privately = |it: &Transition| {
        let Some(first) = it.actions.iter().position(|it| it.transmission().is_some()) else { return true };
        it.actions[first + 1..].iter().chain(&task.states[it.target].entry).all(is_private)
    };
    // A process cannot see whether another is ready for a rendezvous.
    let outranks = |it: &Transition| {
        let rivals = &task.transitions[task.states[it.source].transitions.clone()];
        task.has_priority && it.taken().is_some() && rivals.iter().any(|rival| it.class() < rival.class())
    };
    let can_meet = |it: &Transition| program.buffer > 0 || ends_privately(it) && !outranks(it);
    task.states[0].entry.iter().all(is_private) && task.transitions.iter().all(|it| cannot_fail(it) && can_meet(it))
}

fn reads_shared(program: &Program, task: &Task, typed: &Typed) -> bool {
    typed.term.reads().into_iter().any(|slot| is_shared(program, task, slot))
}

fn is_shared(program: &Program, task: &Task, slot: usize) -> bool {
    let agent = &program.agents[task.agent];
    agent.tasks.len() > 1 && (1..=agent.variables.len()).contains(&slot)
}

/// All that follows the global declarations.
pub(super) fn processes(model: &Model) -> String {
    let text = String::from_iter((0..model.proctypes.len()).map(|task| model.mover(task, &model.own(task)).direct()));
    if text.contains(STOPPED) { format!("{REQUIRE}{text}") } else { text }
}

impl Mover<'_> {
    fn direct(self) -> String {
        let (proctype, states) = (self.proctype, 0..self.task.states.len());
        let options =
            states.map(|state| self.options(state)).chain(proctype.places.stops.iter().map(|&it| self.sends(it)));
        let places = proctype.places.labels.iter().zip(options).map(|(label, options)| {
            format!("{label}:\n  {};\n", Statement::If(options.into_iter().map(|it| step(it, label)).collect()).text(2))
        });
        let has_opening = !self.task.states[0].entry.is_empty();
        let opening = has_opening.then(|| format!("  {};\n", sequence(&step(self.enter(0), ""), 2)));
        let mut body = String::from_iter(opening.into_iter().chain(places));

        let words = AHashSet::from_iter(body.split(|it: char| !it.is_ascii_alphanumeric() && it != '_'));
        let scratch = proctype.bound.values().chain([&proctype.receivers]).filter(|it| words.contains(&*it.name));
        let locals = proctype.variables.iter().filter(|it| !it.is_global).chain(scratch);
        let mut declarations = String::from_iter(locals.map(|it| format!("  {}\n", it.declaration(self.own))));
        // SPIN tests the index in a declaration before `self` has its value.
        let early = Code::flag("self > 0").choose(self.own, &Code::number(1));
        let uses = self.exclusive_uses().into_iter().zip(Mover { own: &early, ..self }.exclusive_uses());
        for (at, ((keyword, channel, symbol), (_, declared, _))) in uses.enumerate() {
            // SPIN takes these declarations only for a channel that has a name of its own.
            let (name, used) = (format!("port{at}"), format!(" {channel}{symbol}"));
            if body.contains(&used) {
                body = body.replace(&used, &format!(" {name}{symbol}"));
                declarations += &format!("  chan {name} = {declared}; {keyword} {name};\n");
            }
        }
        let stopped = if body.contains("require(") { STOPPED } else { "" };
        format!("\n{}{declarations}{body}{stopped}}}\n", self.head())
    }

    fn options(self, state: usize) -> Vec<Sequence> {
        let mut options = Vec::new();
        for index in self.task.states[state].transitions.clone() {
            let transition = &self.task.transitions[index];
            let mut is_open = self.is_shut_out(transition).not();
            let mut starts = Vec::new();
            if transition.taken().is_none() {
                if let Trigger::Stalled = transition.trigger {
                    is_open = Code::flag("timeout").and(&is_open);
                }
                let guards = self.guards(transition, None);
                let fails = is_open.and(&guards.fails);
                options.extend(
                    (!fails.is_false())
                        .then(|| when(&fails, [in_range(&Code::truth(false)), vec![self.arrive(state)]].concat())),
                );
                let ways = guards.ways.iter().map(|way| (is_open.and(&way.may), way)).filter(|it| !it.0.is_false());
                starts.extend(ways.map(|(guard, way)| when(&guard, self.bind(transition, &way.bound))));
            }
            for head in self.heads(transition) {
                for way in &head.guards.ways {
                    let take =
                        |guard: Code| [vec![simple(head.take(&guard))], self.bind(transition, &way.bound)].concat();
                    starts.push(match is_open.and(&way.may) {
                        guard if guard.is_false() => continue,
                        guard if self.model.program.buffer == 0 || is_open.is_true() => take(guard),
                        guard => when(&head.is_there().and(&guard), take(Code::truth(true))),
                    });
                }
            }
            options.extend((!starts.is_empty()).then(|| [one_of(starts), self.fire(index)].concat()));
        }
        options
    }

    fn sends(self, stop: Stop) -> Vec<Sequence> {
        let offer = self.offer(stop);
        let sends = offer.messages.iter().map(|(_, arguments)| vec![self.transmit(stop, &offer.receiver, arguments).0]);
        vec![[one_of(sends.collect()), self.resume(stop)].concat()]
    }
}

/// The statements as one step from the place `label`. A last `goto` stays outside, where it costs nothing.
fn step(mut statements: Sequence, label: &str) -> Sequence {
    let jump = statements.pop_if(|last| matches!(last, Statement::Goto(_)));
    let step = match &statements[..] {
        [] if matches!(&jump, Some(Statement::Goto(target)) if target == label) => simple(NOTHING),
        [] => simple("true"),
        [Statement::Simple(only)] if !only.starts_with("require(") => simple(only),
        _ => Statement::Atomic(statements),
    };
    [step].into_iter().chain(jump).collect()
}
