//! A tree's relevant events, as a scenario.

use super::{Event, Plan, Tree};
use crate::generate::mas::Mas;

pub(super) fn write(mas: &mut Mas, tree: &Tree) {
    mas.declaration("scenario Tree", |mas| {
        mas.line("percept Begin");
        steps_of(mas, tree, &tree.root);
    });
}

fn steps_of(mas: &mut Mas, tree: &Tree, plan: &Plan) {
    let shown: Vec<_> = plan.events.iter().filter(|event| tree.may_show(event)).collect();
    if plan.is_parallel && !shown.is_empty() {
        mas.par(shown.len() as u32, |mas, index| steps_from(mas, tree, shown[index as usize]));
    } else {
        shown.into_iter().for_each(|event| steps_from(mas, tree, event));
    }
}

fn steps_from(mas: &mut Mas, tree: &Tree, event: &Event) {
    if event.is_relevant {
        mas.line(format!("{} {}", if event.goal.is_some() { "goal" } else { "action" }, event.name));
    }
    let (shown, silent): (Vec<_>, Vec<_>) =
        tree.plans_on(event).iter().partition(|plan| plan.events.iter().any(|event| tree.may_show(event)));
    if !shown.is_empty() {
        // One empty region stands for all plans that make no token.
        let regions = Vec::from_iter(shown.into_iter().chain(silent.into_iter().take(1)));
        mas.alt(regions.len() as u32, |mas, index| steps_of(mas, tree, regions[index as usize]));
    }
}
