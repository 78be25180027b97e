//! The processes of the stepwise encoding: one for each task, and a referee that opens a run and sees it end.

use super::code::Code;
use super::model::{Model, Mover};
use super::statement::{Sequence, Statement, assign, sequence, simple, when};
use super::stepwise::Step;
use crate::tasks::program::Trigger;

/// All that follows the global declarations.
pub(super) fn processes(model: &Model) -> String {
    let owns = Vec::from_iter((0..model.proctypes.len()).map(|task| model.own(task)));
    let tasks =
        Vec::from_iter(owns.iter().enumerate().map(|(task, own)| model.mover(task, own)).map(|it| (it, it.steps())));
    let (report, ready) = if model.observer.is_some() { ("", "pending <= 1 && ") } else { ("assert(fault); ", "") };
    let each = model.movers().into_iter().map(|(task, number)| format!("can_move_{task}({number}, who)"));
    let mut text = format!(
        "bit opened, stopped;
bit quiet;  /* nothing can move but by `stalled` */
byte peer;  /* during a rendezvous, the receiver's number */
hidden byte in_range, asserted;

#define ready (opened && {ready}!stopped)
#define require(condition, fault) if :: condition :: !(condition) -> {report}stopped = true; goto end_stopped fi

/* Whether a step is possible in which the mover number `who` has a part. With 0, whether any is. */
{}#define can_move(who) ({})
",
        String::from_iter(tasks.iter().map(|(mover, steps)| mover.can_move(steps))),
        Vec::from_iter(each).join(" || "),
    );
    text.extend(model.observer.map(|observer| observer.declarations(model)));
    text += &format!("\n#define after_step() {}\n", sequence(&after_step(model), 2).replace('\n', " \\\n"));
    text.extend(tasks.into_iter().map(|(mover, steps)| mover.stepwise(steps)));
    text + &referee(model)
}

/// Brings up to date what follows from the rest of the state.
fn after_step(model: &Model) -> Sequence {
    let mut steps = vec![assign("peer", 0)];
    if model.program.tasks.iter().flat_map(|it| &it.transitions).any(|it| matches!(it.trigger, Trigger::Stalled)) {
        steps.extend([assign("quiet", "false"), assign("quiet", "!can_move(0)")]);
    }
    steps.extend(model.observer.into_iter().flat_map(|observer| observer.after_step(model)));
    steps
}

impl Mover<'_> {
    fn can_move(self, steps: &[Step]) -> String {
        let cases = steps.iter().map(|Step { guard, partner, .. }| {
            let partner = partner.as_ref().map(|number| format!(" || who == {number}")).unwrap_or_default();
            format!(" || \\\n  ({guard}) && (who == 0 || who == {}{partner})", self.number())
        });
        format!("#define can_move_{}(self, who) (false{})\n", self.index, String::from_iter(cases))
    }

    fn stepwise(self, steps: Vec<Step>) -> String {
        let options = steps.into_iter().map(|Step { guard, partner, body }| {
            let partner = partner.unwrap_or_else(|| Code::number(0));
            let begin = self.model.observer.map(|_| simple(format_args!("before_step({}, {partner})", self.number())));
            when(&Code::flag("ready").and(&guard), begin.into_iter().chain(body))
        });
        let step = Statement::Atomic(vec![Statement::If(options.collect()), simple("after_step()")]);
        let places =
            self.proctype.places.labels.iter().enumerate().map(|(at, label)| format!("  /* {at}: {label} */\n"));
        let (places, body) = (String::from_iter(places), Statement::Do(vec![vec![step]]).text(2));
        format!("\n{}{places}end:\n  {body};\nend_stopped:\n  false\n}}\n", self.head())
    }
}

fn referee(model: &Model) -> String {
    let mut opening = vec![assign("opened", "true")];
    for cell in &model.globals {
        let others = (1..).zip(&cell.initial).filter(|(_, value)| **value != cell.initial[0]);
        opening.extend(others.map(|(number, value)| assign(cell.of(&Code::number(number)), value)));
    }
    // If a fault stops the opening there is no state, so no condition holds.
    opening.extend(model.observer.map(|_| simple("tick()")));
    let movers = model.movers();
    let movers = || movers.iter().map(|(task, number)| model.mover(*task, number));
    opening.extend(movers().flat_map(|mover| mover.enter(0)).chain([simple("after_step()")]));

    let rest = if let Some(observer) = model.observer {
        let atomic = |text: &str| vec![Statement::Atomic(vec![simple(text)])];
        let fairness = if observer.is_fair { "; turn = 0" } else { "" };
        let idle = format!("pending <= 1 && (stopped || !can_move(0)) -> tick(); finished = true{fairness}");
        vec![Statement::Do(vec![atomic("pending > 1 -> tick()"), atomic(&idle)])]
    } else {
        let rests = |mover: Mover| {
            Code::any(mover.task.states.iter().enumerate().filter(|it| it.1.is_end).map(|it| mover.is_at(it.0)))
        };
        let is_over =
            Code::all([Code::flag("!stopped"), Code::flag("!can_move(0)")].into_iter().chain(movers().map(rests)));
        // If neither can run, this process is the one that SPIN finds in an invalid end state.
        let never_end = vec![Statement::Do(vec![vec![simple("stopped")]])];
        vec![simple("skip"), Statement::If(vec![[vec![simple("stopped")], never_end].concat(), vec![simple(is_over)]])]
    };
    let (opening, rest) = (Statement::Atomic(opening).text(2), sequence(&rest, 2));
    format!("\nactive proctype Referee() {{\n  {opening};\nend_stopped:\n  {rest}\n}}\n")
}
