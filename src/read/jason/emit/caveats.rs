//! Says where the design differs from the program.

use ahash::AHashSet;

use super::outline::Outline;
use super::{atomic, on_one_line};
use crate::model::{Caveat, Ident, Place};
use crate::read::builder::Builder;
use crate::read::errors::quote;
use crate::read::jason::cast::{AgentId, Cast};
use crate::read::jason::follow::{Event, Facts, Variant, reach};
use crate::read::jason::moves::{About, EventId, Remark};
use crate::read::jason::syntax::Sort;
use crate::source::{Diagnostic, Name, Sources};

pub(super) fn add_all(
    cast: &Cast,
    facts: &Facts,
    outline: &Outline,
    sources: &Sources,
    (agents, events): (&[Ident], &[Option<Name>]),
    builder: &mut Builder,
) {
    unraised(facts, sources).into_iter().for_each(|note| builder.note(note));
    let mut triggers = AHashSet::new();
    for (id, &agent) in agents.iter().enumerate() {
        triggers.extend(builder.agent(agent).plans.iter().flat_map(|plan| &plan.triggers).map(|it| (id, it.name)));
    }
    let of_events = facts.events.iter().enumerate().filter(|it| events[it.0].is_some());
    let of_events = of_events.flat_map(|(id, event)| event.remarks.iter().map(move |it| (Some(id), it.clone())));
    let of_programs = (0..agents.len()).flat_map(|agent| remarks_on_text(cast, sources, agent)).map(|it| (None, it));
    let of_atomics = atomic::remarks(cast, facts, outline).into_iter().map(|(id, it)| (Some(id), it));
    let mut said = AHashSet::new();
    for (event, Remark { is_assumed, text, span, about }) in of_events.chain(of_atomics).chain(of_programs) {
        let whole = |agent: AgentId| Place { agent: Ident { span, ..agents[agent] }, event: None };
        let place = |id: EventId| {
            let agent = facts.events[id].agent;
            let name = events[id].filter(|&name| triggers.contains(&(agent, name)))?;
            Some(Place { event: Some(Ident { name, span }), ..whole(agent) })
        };
        let places: Vec<Place> = match &about {
            About::Anything => Vec::new(),
            About::Here => event.and_then(place).into_iter().collect(),
            About::Agents(all) => all.iter().copied().map(whole).collect(),
            About::Events(all) => all
                .iter()
                .flat_map(|(agent, sort, key)| facts.variants(*agent, *sort, key))
                .filter_map(|&id| place(id))
                .collect(),
        };
        if !is_assumed {
            builder.note(Diagnostic::new(format!("not modelled: {text}")).at(span, ""));
        }
        if (matches!(about, About::Anything) || !places.is_empty())
            && said.insert((event, span, text.clone(), places.len()))
        {
            builder.caveat(Caveat { is_assumed, text, span, after: event.and_then(place), about: places });
        }
    }
}

fn unraised(facts: &Facts, sources: &Sources) -> Option<Diagnostic> {
    const MOST_NAMED: usize = 8;
    let mut seen = AHashSet::new();
    // A statement such as `!Goal` may raise it all the same.
    let is_raised = |it: &Event| {
        let mut variants = facts.variants(it.agent, it.sort, &it.key).iter().map(|&id| &facts.events[id]);
        variants.any(|it| it.variant != Variant::Outside && !it.inflow.is_empty())
    };
    let events = facts.unraised.iter().map(|&id| &facts.events[id]);
    let events = Vec::from_iter(events.filter(|it| !is_raised(it) && seen.insert(it.span)));
    let named = events.iter().take(MOST_NAMED).map(|it| quote(&on_one_line(sources, it.span)));
    let more = if events.len() > MOST_NAMED { " and others" } else { "" };
    let note = Diagnostic::new(format!(
        "nothing in the project starts the plans on {}{more}",
        Vec::from_iter(named).join(", ")
    ));
    let help = "if Java does, draw that as an arrow from an actor, or name the trigger with `--from`";
    Some(note.at(events.first()?.span, "").help(help.to_owned()))
}

/// What is left out of an agent whether or not anything runs.
fn remarks_on_text(cast: &Cast, sources: &Sources, agent: AgentId) -> Vec<Remark> {
    let program = &cast.agents[agent].program;
    let mut remarks = Vec::new();
    for gap in &program.gaps {
        let triggers = |plans: std::ops::Range<usize>| program.plans[plans].iter().map(|(plan, _)| &plan.trigger);
        let events =
            gap.plans.clone().map(|plans| triggers(plans).map(|it| (agent, it.sort, it.literal.key())).collect());
        remarks.push((gap.text.clone(), gap.span, events.map_or(About::Anything, About::Events)));
    }
    for (plan, _) in &program.plans {
        let text = match plan.trigger.sort {
            Sort::GoalState => "a plan on the state of a goal is not run",
            _ if plan.trigger.literal.name == "kqml_received" => "a plan on `kqml_received` changes what messages do",
            _ => continue,
        };
        remarks.push((text.to_owned(), plan.head, reach(cast, sources, &[agent], &[plan.span])));
    }
    remarks.into_iter().map(|(text, span, about)| Remark { is_assumed: false, text, span, about }).collect()
}
