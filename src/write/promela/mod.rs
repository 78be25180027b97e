//! A system of tasks as a Promela model, on which SPIN gives the verdicts that the checker does.
//!
//! There are two encodings, which share their guards and actions. The `direct` one is small and fast. The `stepwise`
//! one can say all that a design can, and is used for properties and where the other would change a verdict.

mod actions;
mod channels;
mod claims;
mod code;
mod direct;
mod guards;
mod model;
mod names;
mod observer;
mod places;
mod priority;
mod referee;
mod statement;
mod stepwise;
mod terms;

use crate::model::{Property, System};
use crate::read::Input;
use crate::source::{Diagnostic, Span};
use crate::tasks::{Program, Tasks};
use code::Code;
use model::{MOST_THINGS, Model};
use observer::Observer;

/// The most sends and posts in one transition. Each may hold a copy of all those after it.
const MOST_TRANSMISSIONS: usize = 100;

/// The model for the faults of `system`, or if there are `properties`, the model for them.
pub(crate) fn promela(
    input: &Input,
    system: &System,
    properties: &[&Property],
    is_fair: bool,
) -> Result<String, Vec<Diagnostic>> {
    let tasks = Tasks::new(&input.design, system)?;
    let program = tasks.program();
    ensure_small(program).map_err(|error| vec![error])?;
    let observer =
        (!properties.is_empty()).then(|| Observer::new(&tasks, properties, &input.sources, is_fair)).transpose()?;
    let model = Model::new(program, observer.is_some() || !direct::is_exact(program), observer.as_ref());

    let usage = if observer.is_some() { "./pan -a -N CLAIM" } else { "./pan -q" };
    let mut text = format!(
        "/* The system {}, written by plancheck.\n   Check it with: spin -a FILE && cc -O2 -o pan pan.c && {usage} */\n\n",
        comment(program.spelling(system.name))
    );
    if program.buffer > 0 || !model.is_stepwise {
        let channels = model.channels.all.iter().map(|it| it.len() as usize).sum();
        for (count, what) in [(channels, "channels"), (model.channels.kinds.len(), "kinds of message")] {
            ensure_few(program, count, what).map_err(|error| vec![error])?;
        }
        text += &model.channels.declarations(program.buffer);
    }
    text.extend(model.globals.iter().map(|cell| cell.declaration(&Code::number(1)) + "\n"));
    text += &if model.is_stepwise { referee::processes(&model) } else { direct::processes(&model) };
    if let Some(observer) = &observer {
        let mut namer = model.namer.clone();
        text.extend(properties.iter().map(|it| observer.claim(&namer.process(program.spelling(it.name)), &it.claim)));
    }
    model.refusal.into_inner().map_or(Ok(text), |error| Err(vec![error]))
}

fn ensure_small(program: &Program) -> Result<(), Diagnostic> {
    ensure_few(program, program.tasks.iter().map(|it| program.vocabulary.agents[it.agent].count).sum(), "processes")?;
    let mut transitions = program.tasks.iter().flat_map(|task| &task.transitions);
    transitions.find(|it| it.transmissions().count() > MOST_TRANSMISSIONS).map_or(Ok(()), |long| {
        Err(refusal(program, long.span, format!("this transition has more than {MOST_TRANSMISSIONS} sends and posts")))
    })
}

fn ensure_few(program: &Program, count: usize, what: &str) -> Result<(), Diagnostic> {
    let reason = || format!("it needs {count} {what}, and the limit is {MOST_THINGS}");
    if count > MOST_THINGS { Err(refusal(program, program.system.name.span, reason())) } else { Ok(()) }
}

fn refusal(program: &Program, span: Span, reason: impl Into<String>) -> Diagnostic {
    let name = program.spelling(program.system.name);
    Diagnostic::new(format!("`{name}` cannot be written in Promela: {}", reason.into())).at(span, "")
}

/// The design's text, such that it can neither end a comment nor mean anything to the preprocessor.
fn comment(text: &str) -> String {
    let words =
        Vec::from_iter(text.split(|it: char| it.is_whitespace() || it.is_control()).filter(|it| !it.is_empty()));
    words.join(" ").replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?")
}
