//! Names the loop or cycle behind a search that was cut short, or a run that never ends.

use super::cause;
use super::replay::Replay;
use super::words::{Words, list};
use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{BodyId, FormulaId, SiteId};
use crate::conformance::lower::{Lowered, MOST_PLACES, MOST_PLACES_FOR_RECURSION, Meaning};
use crate::conformance::{Loops, Settings};
use crate::outcome::{Cause, CauseKind};
use crate::source::Diagnostic;
use crate::system::Cut;

/// What the search left out, if anything. `gave_up` says that it did not even go up to the bound.
pub(in crate::conformance) fn limit(
    lowered: &Lowered,
    cuts: &[Cut],
    gave_up: bool,
    settings: &Settings,
) -> Option<Diagnostic> {
    let words = Words::new(lowered.graph);
    let (index, wiring) = (words.index, &words.graph.wiring);
    let starters =
        |plan: BodyId| Vec::from_iter(index.bodies[plan].triggers.iter().flat_map(|&it| wiring.deliverers(it)));
    let of_plan = |plan| (format!("running copies of {}", words.body(plan)), starters(plan));
    let place = cuts.iter().min()?.place();
    let (what, sources) = match place.map_or(Meaning::Other, |place| lowered.meanings[place as usize]) {
        Meaning::Unbuilt { plan, is_recursive: false, .. } => {
            let message = format!(
                "the calls of {} and of other plans unfold to more than {MOST_PLACES} places",
                words.body(plan)
            );
            return Some(Diagnostic::new(message).at(index.bodies[plan].span, ""));
        }
        Meaning::Unbuilt { plan, .. } if settings.loops == Loops::Once => {
            let round = going_round(words, starters(plan)).map_or("a cycle".to_owned(), |(round, _)| round);
            let message = format!(
                "{round} has so many chains of plans that they unfold to more than {MOST_PLACES_FOR_RECURSION} places"
            );
            let help = "`--loops exact` need not tell the chains apart".to_owned();
            return Some(Diagnostic::new(message).at(index.bodies[plan].span, "").help(help));
        }
        Meaning::Unbuilt { plan, .. } => (format!("nested calls of {}", words.body(plan)), starters(plan)),
        Meaning::Within(plan) | Meaning::LastCopy(plan) => of_plan(plan),
        Meaning::Choosing(inbox) | Meaning::Mailbox(inbox) => {
            let it = &index.inboxes[inbox];
            (
                format!("deliveries of {} to {}", words.name(it.name), words.agent(it.agent)),
                wiring.deliverers(inbox).collect(),
            )
        }
        _ => ("work".to_owned(), Vec::new()),
    };
    let diagnostic = match going_round(words, sources) {
        Some((round, site)) => {
            Diagnostic::new(format!("{round} keeps piling up {what}")).at(site, "it goes round here")
        }
        None => {
            Diagnostic::new(format!("the tokens that come from outside, or the plans' own statements, pile up {what}"))
                .at(wiring.reference.name.span, "")
        }
    };
    let bound = settings.bound();
    let stops_short = |cut: &Cut| {
        cut.place()
            .is_some_and(|it| matches!(lowered.meanings[it as usize], Meaning::Unbuilt { is_too_deep: false, .. }))
    };
    let help = if gave_up || cuts.iter().any(stops_short) {
        format!(
            "the search was given up short of the bound of {bound}; `--bound N` checks every run up to N, and `--loops once` goes round once"
        )
    } else {
        format!(
            "runs were checked up to the bound of {bound} at a time; `--bound N` raises it, and `--loops once` goes round once"
        )
    };
    Some(diagnostic.help(help))
}

/// The error for a member of an environment that cannot get out of a round through these statements.
pub(in crate::conformance) fn endless_work(graph: &PlanGraph, sites: Vec<SiteId>) -> Diagnostic {
    let round = going_round(Words::new(graph), sites.into_iter().chain(graph.sites()).collect());
    let (round, span) = round.unwrap_or(("a loop".to_owned(), graph.wiring.reference.name.span));
    Diagnostic::new(format!("{round} cannot end within one commit"))
        .at(span, "it goes round here")
        .help("an agent runs until it can do nothing more, so let each round `wait` for a stimulus".to_owned())
}

/// The error for one whose formula has no value, or one that its variable cannot hold.
pub(in crate::conformance) fn misstep(graph: &PlanGraph, formula: FormulaId) -> Diagnostic {
    Diagnostic::new(Words::new(graph).misstep(formula)).at(graph.wiring.index.formulas[formula].span, "")
}

pub(super) fn no_way_out(replay: &Replay) -> Option<Cause> {
    let words = Words::new(replay.lowered.graph);
    let (lookahead, wiring) = (&replay.lowered.lookahead, &words.graph.wiring);
    let pending = wiring.tokens.labelled().map(|(label, _)| label).filter(|&it| lookahead.is_pending(it, &replay.last));
    let makers = replay.possible().chain(pending).flat_map(|label| wiring.makers(label));
    let (round, span) = going_round(words, makers.chain(words.graph.sites()).collect())?;
    let message = format!("{round} goes on and on, and no way out of it completes the {}", words.reference());
    Some(cause(CauseKind::NoWayOut, Diagnostic::new(message).at(span, "it goes round here")))
}

/// The nearest loop or cycle that holds one of these statements or leads to one, and where it closes.
fn going_round(words: Words, sites: Vec<SiteId>) -> Option<(String, crate::source::Span)> {
    let (index, graph) = (words.index, words.graph);
    let (mut queue, mut seen) = (std::collections::VecDeque::from(sites), ahash::AHashSet::new());
    while let Some(site) = queue.pop_front() {
        let body = index.sites[site].body;
        if !graph.has(site) || !seen.insert(site) {
            continue;
        }
        if let Some(span) = index.sites[site].in_loop {
            return Some((format!("the loop in {}", words.body(body)), span));
        }
        let cycle = graph.cycles.through(&graph.wiring, body);
        if let Some(&closing) = cycle.last() {
            let plans = cycle.iter().map(|&site| format!("`{}`", index.body_name(index.sites[site].body)));
            let through = if cycle.len() == 1 { words.body(body) } else { format!("the plans {}", list(plans, "and")) };
            return Some((format!("the cycle through {through}"), words.span(closing)));
        }
        queue.extend(graph.wiring.triggers(site).flat_map(|inbox| graph.wiring.deliverers(inbox)));
    }
    None
}
