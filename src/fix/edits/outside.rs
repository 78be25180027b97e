//! Edits outside the plans that there are: a new plan, and a reference that repeats.

use super::{Candidate, statement_for};
use crate::fix::clues::{Clues, Form};
use crate::fix::draft::Desk;
use crate::fix::layout::Layout;
use crate::fix::plans::{Body, Plans};
use crate::fix::ranking::Doubt;
use crate::outcome::{Fault, FaultKind, FixKind, Outcome};
use crate::read::syntax::{Item, written};
use crate::source::Name;

/// Where the designer's own file does not say, so many agents are tried as the one that should do something.
const MOST_AGENTS: usize = 6;

pub(super) fn repeats<'a>(
    mut declarations: impl Iterator<Item = (Layout<'a>, &'a Item<'a>)>,
    check: &Outcome,
    fault: &Fault,
    found: &mut Vec<Candidate>,
) {
    let declared =
        declarations.find(|(layout, item)| item.words.get(1).is_some_and(|it| layout.span(it.range()) == check.span));
    let Some((layout, item)) = declared.filter(|_| fault.kind == FaultKind::TooLong && !check.repeated) else { return };
    let head = item.words[1].range().end..item.words[item.words.len() - 1].range().end;
    found.push(Candidate {
        kind: FixKind::Repeats,
        place: String::new(),
        words: format!("mark the {} `{}` as one that `repeats`", item.keyword(), check.name),
        span: check.span,
        edits: vec![layout.replace(head, " repeats")],
        must_pass: true,
        doubt: 0,
    });
}

pub(super) fn new_plans(desk: &Desk, plans: &Plans, clues: &Clues, fault: &Fault, found: &mut Vec<Candidate>) {
    let names = &plans.design.names;
    let mut propose = |agent: Name, trigger: &str, rest: &str, doubt: Doubt| {
        let declarations = plans.agents.iter().filter(|it| it.agent == agent && !desk.is_program(agent));
        let Some(Body { layout, item, .. }) = declarations.min_by_key(|it| desk.is_transcribed(it.layout.file)) else {
            return;
        };
        let name = written(&unused(plans, &format!("On{trigger}")));
        let code = format!("plan {name} on {} {rest}", written(trigger));
        found.push(Candidate {
            kind: FixKind::AddPlan,
            place: String::new(),
            words: format!("add to {}: `{code}`", &names[agent]),
            span: layout.span(item.words[1].range()),
            edits: vec![layout.insert(&item.blocks[0], item.blocks[0].items.len(), &code)],
            must_pass: false,
            doubt,
        });
    };
    for &(input, input_doubt) in clues.inputs.iter().filter(|it| it.0.is_loose) {
        for (agent, agent_doubt) in agents(plans, clues, input.agent) {
            let (trigger, doubt) = (&names[input.event], 3 + input_doubt + agent_doubt);
            bodies(plans, clues, agent).for_each(|(rest, more)| propose(agent, trigger, &rest, doubt + more));
            if plans.percepts.contains(&input.event) {
                propose(agent, trigger, "{}", doubt + 1);
            }
        }
    }
    // Nothing opens the conversation. A plan on a trigger that nothing delivers does so.
    for &(output, doubt) in clues.outputs.iter().filter(|_| fault.run.is_empty()) {
        let trigger = unused(plans, "Begin");
        for (agent, _) in agents(plans, clues, output.by).into_iter().take(1) {
            let body = statement_for(plans, output, agent).map(|statement| format!("{{ {statement} }}"));
            body.into_iter().for_each(|body| propose(agent, &trigger, &body, 5 + doubt));
        }
    }
}

/// `known`, or else the agents that the fault concerns, and then others.
fn agents(plans: &Plans, clues: &Clues, known: Option<Name>) -> Vec<(Name, Doubt)> {
    if let Some(agent) = known {
        return vec![(agent, 0)];
    }
    let suspects = clues.suspects.iter().map(|&(body, _)| plans.bodies[body].agent);
    let mut agents = Vec::new();
    for agent in
        clues.outputs.iter().filter_map(|it| it.0.by).chain(suspects).chain(plans.agents.iter().map(|it| it.agent))
    {
        if agents.len() < MOST_AGENTS && !agents.contains(&agent) {
            agents.push(agent);
        }
    }
    agents.into_iter().zip(0..).collect()
}

/// What may follow the trigger in a new plan of `agent`.
fn bodies(plans: &Plans, clues: &Clues, agent: Name) -> impl Iterator<Item = (String, Doubt)> {
    clues.outputs.iter().flat_map(move |&(output, doubt)| {
        let realises = (output.form == Form::Goal).then(|| format!("realises {} {{}}", plans.written(output.event)));
        let does = statement_for(plans, output, agent).map(|statement| format!("{{ {statement} }}"));
        let is_to_instance = output.form.receiver().is_some_and(|to| plans.is_numbered(to)) && does.is_some();
        let answers = is_to_instance.then(|| format!("{{ send {} to sender }}", plans.written(output.event)));
        realises.into_iter().chain(answers).chain(does).map(move |rest| (rest, doubt))
    })
}

/// `stem`, with a number if the design has that name already.
fn unused(plans: &Plans, stem: &str) -> String {
    let mut numbered = (1..).map(|number| if number == 1 { stem.to_owned() } else { format!("{stem}_{number}") });
    numbered.find(|name| plans.design.names.get(name).is_none()).expect("a design has finitely many names")
}
