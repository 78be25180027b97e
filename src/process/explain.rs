//! The flaws of a process, as numbers and in words.

use super::Enactment;
use super::layout::Phase;
use super::program::{Exception, ROOT};
use super::rules::unmet_claim;
use super::tree::Tree;
use super::work::{Bench, Cause};
use crate::machine::Flaw;
use crate::outcome::{Fault, FaultKind, Stuck};
use crate::source::Diagnostic;

const UNCAUGHT: u32 = 0;
const DEADLOCK: u32 = 1;
const LIVELOCK: u32 = 2;
const RANGE: u32 = 3;

pub fn uncaught(exception: Exception) -> Flaw {
    vec![UNCAUGHT, exception]
}

pub fn is_uncaught(flaw: &Flaw) -> bool {
    flaw[0] == UNCAUGHT
}

/// Where nothing can move, every posted step waits for a lock.
pub fn deadlock(tree: &Tree) -> Flaw {
    let mut flaw =
        Flaw::from_iter(tree.nodes.iter().filter(|it| it.phase == Phase::Posted).map(|it| it.used.step as u32));
    flaw.sort_unstable();
    flaw.dedup();
    flaw.insert(0, DEADLOCK);
    flaw
}

pub fn livelock() -> Flaw {
    vec![LIVELOCK]
}

pub fn range(step: usize, action: usize) -> Flaw {
    vec![RANGE, step as u32, action as u32]
}

pub fn explain(enactment: &Enactment, flaw: &[u32], state: &[u64]) -> Fault {
    let program = &enactment.program;
    let (root, root_span) = (program.step_name(ROOT), program.steps[ROOT].name.span);
    let fault = |kind, span, message| Fault { message: Some(message), ..Fault::new(kind, span) };
    match *flaw {
        [UNCAUGHT, exception] => {
            let span = program.exceptions[exception as usize].map_or(root_span, |name| name.span);
            fault(
                FaultKind::Uncaught,
                span,
                format!("`{root}` terminates with `{}`", program.exception_name(exception)),
            )
        }
        [DEADLOCK, ref steps @ ..] => {
            let tree = Tree::of(enactment, state);
            let stuck = Vec::from_iter(steps.iter().filter_map(|&step| blocked(enactment, &tree, step as usize)));
            let span = stuck.first().map_or(root_span, |first| first.span);
            Fault { stuck, ..fault(FaultKind::Deadlock, span, format!("no step can move, and `{root}` has not ended")) }
        }
        [RANGE, step, action] => {
            let (step, action) = (step as usize, action as usize);
            let message = format!("in `{}`, {}", program.step_name(step), mishap(enactment, state, step, action));
            fault(FaultKind::Range, program.steps[step].actions[action].span, message)
        }
        _ => fault(
            FaultKind::Livelock,
            root_span,
            format!("every continuation goes on for ever, and `{root}` never ends"),
        ),
    }
}

pub fn explain_cut(Enactment { program, bound, .. }: &Enactment, step: usize) -> Diagnostic {
    Diagnostic::new(format!("the recursion of `{}` goes deeper than {bound}", program.step_name(step)))
        .at(program.steps[step].name.span, "")
        .help("raise `--bound` to follow it further".to_owned())
}

fn blocked(enactment: &Enactment, tree: &Tree, step: usize) -> Option<Stuck> {
    let program = &enactment.program;
    let claim = unmet_claim(enactment, tree, &program.steps[step])?;
    Some(Stuck {
        task: program.step_name(step).to_owned(),
        state: "posted".to_owned(),
        blocked: format!("locks {}", program.spell(program.resources[claim.resource].name)),
        span: claim.span,
    })
}

/// Does the work again, to see how it fails.
fn mishap(enactment: &Enactment, state: &[u64], step: usize, action: usize) -> String {
    let (program, mut bench) = (&enactment.program, Bench::new(enactment));
    loop {
        let mishap = bench.work(enactment, &program.steps[step], state).err().filter(|it| it.action == action);
        match mishap.map(|it| it.cause) {
            Some(Cause::NoValue(trouble)) => return trouble.to_string(),
            Some(Cause::Outside { variable, value }) => {
                let variable = &program.variables[variable];
                return program.vocabulary.outside(variable.name.name, variable.of, value);
            }
            None if bench.choices.advance() => {}
            None => return "a value leaves its type".to_owned(),
        }
    }
}
