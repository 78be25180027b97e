//! Why a token that the reference expects does not come.

use super::cause;
use super::replay::Replay;
use super::words::{Words, list};
use crate::conformance::index::{AgentId, InboxId, Index, SiteId, Verb};
use crate::conformance::lower::Deed;
use crate::conformance::reference::TokenKind;
use crate::engine::Label;
use crate::model::{Block, Shape, leaves, steps};
use crate::outcome::{Cause, CauseKind};
use crate::source::{Diagnostic, Span, nearest};

/// Hidden work is followed only so far.
const MOST_HIDDEN_STEPS: usize = 10_000;

pub(super) fn causes(replay: &Replay, label: Label) -> Vec<Cause> {
    let words = Words::new(replay.lowered.graph);
    let wiring = &words.graph.wiring;
    let written = replay.outlook().taking(label).first().map_or(wiring.tokens[label].span, |it| it.span);
    let Some(maker) = wiring.makers(label).max_by_key(|&site| (words.graph.has(site), std::cmp::Reverse(site))) else {
        return vec![never_made(words, label, written)];
    };
    let blocked = blocked(replay, label);
    if !blocked.is_empty() {
        return blocked;
    }
    let markings = || replay.steps.iter().map(|step| &step.before).chain([&replay.last]);
    let was_pending = markings().any(|marking| replay.lowered.lookahead.is_pending(label, marking));
    let unreached = || {
        let message = format!("{} {}, but does not get there after this run", words.owner(maker), words.doing(maker));
        cause(CauseKind::NotTriggered, Diagnostic::new(message).at(words.span(maker), ""))
    };
    vec![if was_pending { passed_by(words, label, maker) } else { not_started(words, maker) }.unwrap_or_else(unreached)]
}

pub(super) fn never_made(words: Words, label: Label, written: Span) -> Cause {
    let (index, token) = (words.index, &words.graph.wiring.tokens[label]);
    let name = words.name(token.name);
    let (agent, duty): (Option<AgentId>, String) = match token.kind {
        TokenKind::Message { from, to } => (Some(from), format!("sends {name} to {}", words.agent(to))),
        TokenKind::Action { by } => (Some(by), format!("does {name}")),
        _ if token.is_goal => (None, format!("posts, achieves or realises {name}")),
        _ => (None, format!("does {name}")),
    };
    let whose = agent.map(|agent| format!(" of {}", words.agent(agent))).unwrap_or_default();
    let nothing = format!("no plan{whose} {duty}");
    let expected = |message: String| Diagnostic::new(message).at(written, "expected here");
    let owner = agent.map(|agent| (words.agent(agent), index.declaration(agent)));
    if let Some((agent, it)) = owner.filter(|(_, it)| it.plans.is_empty() && it.starts.is_empty()) {
        let message = format!("{agent} has no plans yet, so nothing {duty}");
        return cause(CauseKind::NoPlans, expected(message).at(it.name.span, "declared here"));
    }
    let sites = || index.makers(token.name).iter().copied();
    let is_own = |site: &SiteId| agent.is_none_or(|agent| index.sites[*site].agent == agent);
    let misspelt = |site: SiteId| {
        let message = format!("{} looks like a misspelling of {name}", words.name(index.sites[site].name));
        cause(CauseKind::Misspelling, Diagnostic::new(message).at(words.span(site), "").at(written, "expected here"))
    };
    // A design tool's names keep their arguments, and a program's do not.
    if let Some((functor, _)) = index.spelling(token.name).split_once('(').filter(|_| sites().next().is_none()) {
        let sends =
            (0..index.sites.len()).filter(|site| is_own(site) && matches!(index.sites[*site].verb, Verb::Send(_)));
        let plain = sends.map(|site| (site, index.spelling(index.sites[site].name))).filter(|it| !it.1.contains('('));
        let is_other = |&site: &SiteId| index.design.names.get(functor) != Some(index.sites[site].name);
        if let Some(site) = nearest(functor, plain).filter(is_other) {
            return misspelt(site);
        }
    }
    let owned = owner.and_then(|(agent, it)| Some((agent, it.owns.iter().find(|it| it.name == token.name)?)));
    if let Some((agent, owned)) = owned.filter(|_| !sites().any(|site| is_own(&site))) {
        let message = format!("{agent} owns {name}, but none of its plans does");
        let help = format!("connect {name} to the plan of {agent} that should produce it");
        return cause(CauseKind::NotInAPlan, expected(message).at(owned.span, "").help(help));
    }
    let unnamed = index
        .bodies
        .iter()
        .filter(|body| agent.is_none_or(|agent| body.agent == agent))
        .flat_map(|body| &index.sites[body.sites.clone()]);
    let unnamed = unnamed.filter(|site| {
        site.verb.has_event() && site.verb != Verb::Wait && words.graph.wiring.library.mentions(site.name).is_empty()
    });
    let near = || words.misspelling(token.name, unnamed.map(|site| site.name));
    if let Some(site) = sites().find(is_own).or(sites().next()) {
        let to = words
            .graph
            .wiring
            .ways(site)
            .iter()
            .filter_map(|way| way.to)
            .map(|to| words.agent(to).to_owned())
            .collect::<Vec<_>>();
        let to = if to.is_empty() { String::new() } else { format!(" to {}", list(to, "or")) };
        let role = if token.kind == TokenKind::Step { " in the role that the scenario gives" } else { "" };
        let message = format!("{nothing}{role}; {} {}{to}", words.owner(site), words.doing(site));
        cause(CauseKind::WrongParty, Diagnostic::new(message).at(words.span(site), "").at(written, "expected here"))
    } else if let Some(site) = near().and_then(|near| index.makers(near).iter().copied().find(is_own)) {
        misspelt(site)
    } else {
        cause(CauseKind::NothingMakes, expected(nothing))
    }
}

/// The messages, named by no protocol, with which the sender of `label` can answer in its place.
pub(super) fn other_answers(replay: &Replay, label: Label) -> Option<Cause> {
    let words = Words::new(replay.lowered.graph);
    let (index, wiring) = (words.index, &words.graph.wiring);
    let TokenKind::Message { from, to } = wiring.tokens[label].kind else { return None };
    let leading = words.graph.leading_to([label]);
    let leads = |&inbox: &InboxId| {
        index.inboxes[inbox].agent == from
            && wiring.plans_on([inbox]).any(|plan| index.bodies[plan].sites.clone().any(|site| leading[site]))
    };
    let delivered = replay.steps.iter().rev().filter_map(|step| match step.deed? {
        Deed::Statement(_, way) => way.inbox,
        Deed::Gift(inbox) => Some(inbox),
        _ => None,
    });
    let request = { delivered }.find(leads)?;
    let (mut open, mut seen, mut answers) = (vec![request], ahash::AHashSet::from([request]), Vec::new());
    while let Some(inbox) = open.pop() {
        for site in wiring.plans_on([inbox]).flat_map(|plan| index.bodies[plan].sites.clone()) {
            let it = &index.sites[site];
            let is_unnamed = wiring.library.mentions(it.name).is_empty();
            // What a plan sends on its way to the token is no rival of it.
            let is_rival =
                || !index.bodies[it.body].sites.clone().any(|other| leading[other] && runs_with(index, site, other));
            answers.extend(
                (is_unnamed && wiring.ways(site).iter().any(|way| way.to == Some(to)) && is_rival()).then_some(site),
            );
            let posted = wiring.deliveries(site).filter(|_| matches!(it.verb, Verb::Post | Verb::Achieve));
            open.extend(posted.filter(|&inbox| seen.insert(inbox)));
        }
    }
    answers.sort_by_key(|&site| words.span(site));
    answers.dedup_by_key(|&mut site| words.span(site));
    let names = list(answers.iter().map(|&site| words.name(index.sites[site].name)), "or");
    let (agent, request) = (words.agent(from), words.name(index.inboxes[request].name));
    let message = format!("{agent} can answer {request} with {names}, which the protocol does not have");
    let diagnostic =
        answers.iter().fold(Diagnostic::new(message), |it, &site| it.at(words.span(site), words.doing(site)));
    let diagnostic = diagnostic.at(wiring.tokens[label].span, "the protocol has only this");
    let help = "if that is meant, give the protocol an `alt` of the answers".to_owned();
    (!answers.is_empty()).then(|| cause(CauseKind::OtherAnswer, diagnostic.help(help)))
}

/// Whether no `alt` parts two statements of one plan.
fn runs_with(index: &Index, one: SiteId, other: SiteId) -> bool {
    let holder = |regions: &[Block<SiteId>], site| regions.iter().position(|it| leaves(it).any(|(&it, _)| it == site));
    steps(&index.bodies[index.sites[one].body].steps).all(|step| match &step.shape {
        Shape::Alt(regions) => holder(regions, one).zip(holder(regions, other)).is_none_or(|(a, b)| a == b),
        _ => true,
    })
}

/// The waits that hold the token up, once the hidden steps that keep it pending have been taken.
fn blocked(replay: &Replay, label: Label) -> Vec<Cause> {
    let Replay { lowered, stepper, .. } = replay;
    let words = Words::new(lowered.graph);
    let mut marking = replay.last.clone();
    // No step is taken twice, as hidden work may go on for ever.
    let mut taken = ahash::AHashSet::new();
    while taken.len() < MOST_HIDDEN_STEPS {
        let hidden = stepper.enabled(&marking).filter(|id| stepper.transition(*id).is_hidden() && !taken.contains(id));
        let mut after = hidden.map(|id| (id, stepper.transition(id).fire(&marking)));
        let Some((id, next)) = after.find(|(_, next)| lowered.lookahead.is_pending(label, next)) else { break };
        drop(after);
        taken.insert(id);
        marking = next;
    }
    let is_stuck = |place: u32| {
        marking.contains(&place) && !stepper.enabled(&marking).any(|id| stepper.transition(id).inputs[0] == place)
    };
    let waits =
        lowered.waits.iter().filter(|(place, _)| is_stuck(*place) && lowered.lookahead.is_ahead_of(label, *place));
    let mut waits: Vec<SiteId> = waits.map(|&(_, wait)| wait).collect();
    waits.sort_unstable();
    waits.dedup();
    waits.into_iter().take(3).flat_map(|wait| blocked_at(words, wait)).collect()
}

fn blocked_at(words: Words, wait: SiteId) -> Vec<Cause> {
    let site = &words.index.sites[wait];
    let blocks = |why: &str| {
        Diagnostic::new(format!("{} {}, {why}", words.owner(wait), words.doing(wait))).at(site.span, "it stays here")
    };
    let Some(inbox) = words.index.awaited(wait).next().filter(|_| site.verb == Verb::Wait) else {
        return vec![cause(CauseKind::Blocked, blocks("which does not hold after this run"))];
    };
    match words.index.awaited(wait).flat_map(|inbox| words.graph.wiring.deliverers(inbox)).next() {
        Some(sender) => {
            let text = format!("{} {} here", words.owner(sender), words.doing(sender));
            let mut causes =
                vec![cause(CauseKind::Blocked, blocks("which does not come in this run").at(words.span(sender), text))];
            causes.extend(not_started(words, sender).filter(|it| it.kind == CauseKind::Misspelling));
            causes
        }
        None if words.graph.wiring.tokens.named(site.name).iter().any(|&it| words.graph.environment.gives(it)) => {
            vec![cause(CauseKind::Blocked, blocks("which does not come in this run"))]
        }
        None => vec![match words.misspelt_inbox(inbox) {
            Some(misspelling) => cause(CauseKind::Misspelling, misspelling),
            None => {
                let is_unknown = words.graph.wiring.library.mentions(site.name).is_empty();
                let help = format!("if it comes from outside, declare `percept {}`", words.index.spelling(site.name));
                cause(CauseKind::Blocked, blocks("which nothing delivers").help(is_unknown.then_some(help)))
            }
        }],
    }
}

/// The choice nearest to the token, on the way to it, that has a way past it.
fn passed_by(words: Words, label: Label, maker: SiteId) -> Option<Cause> {
    let (index, wiring) = (words.index, &words.graph.wiring);
    let leading = words.graph.leading_to([label]);
    let (mut queue, mut seen) = (std::collections::VecDeque::from([maker]), ahash::AHashSet::from([maker]));
    let token = words.token(label);
    while let Some(site) = queue.pop_front() {
        if let Some(choice) = avoidable_by(&index.bodies[index.sites[site].body].steps, site, &|site| leading[site]) {
            let message = format!("{} can take a way that does not lead to {token}", words.owner(site));
            return Some(cause(
                CauseKind::Skipped,
                Diagnostic::new(message).at(choice, "this choice").at(words.span(site), "can pass this by"),
            ));
        }
        for trigger in wiring.triggers(site) {
            if let Some(other) =
                wiring.plans_on([trigger]).find(|&plan| !index.bodies[plan].sites.clone().any(|it| leading[it]))
            {
                let message = format!(
                    "{} can be chosen for {}, and does not lead to {token}",
                    words.body(other),
                    words.name(index.inboxes[trigger].name)
                );
                let diagnostic = Diagnostic::new(message).at(index.bodies[other].span, "this plan");
                return Some(cause(
                    CauseKind::Skipped,
                    diagnostic.at(index.bodies[index.sites[site].body].span, "may run in place of this one"),
                ));
            }
            queue.extend(wiring.deliverers(trigger).filter(|&it| leading[it] && seen.insert(it)));
        }
    }
    not_started(words, maker)
}

/// The innermost choice around `site` that has a way on which no statement `leads` on.
fn avoidable_by(block: &Block<SiteId>, site: SiteId, leads: &impl Fn(SiteId) -> bool) -> Option<Span> {
    let holds = |region: &&Block<SiteId>| leaves(region).any(|(&it, _)| it == site);
    let (step, region) = block.iter().find_map(|step| Some((step, step.shape.regions().iter().find(holds)?)))?;
    let can_avoid = match &step.shape {
        Shape::Opt(_) => true,
        Shape::Alt(regions) => regions.iter().any(|region| !leaves(region).any(|(&it, _)| leads(it))),
        _ => false,
    };
    avoidable_by(region, site, leads).or(can_avoid.then_some(step.span))
}

/// Why the plan of a statement does not run, or has nothing left to make.
fn not_started(words: Words, site: SiteId) -> Option<Cause> {
    let wiring = &words.graph.wiring;
    let is_entry = |inbox: &InboxId| words.graph.entry_sets.iter().any(|entries| entries.contains(inbox));
    let is_given = |inbox: &InboxId| words.graph.environment.gifts.iter().any(|gift| gift.1 == *inbox);
    let upstream = wiring.upstream([site], |_| true, |_| true);
    let roots = upstream.ones().flat_map(|site| wiring.triggers(site));
    let mut roots =
        roots.filter(|it| wiring.deliverers(*it).next().is_none() && !is_entry(it) && !is_given(it)).peekable();
    let root = roots.peek().copied();
    if let Some(misspelling) = roots.find_map(|root| words.misspelt_inbox(root)) {
        return Some(cause(CauseKind::Misspelling, misspelling));
    }
    let trigger = root.or(wiring.triggers(site).next())?;
    let inbox = &words.index.inboxes[trigger];
    let why = match root {
        Some(_) => format!("nothing delivers that to {}", words.agent(inbox.agent)),
        None => "this run brings no further one".to_owned(),
    };
    let message =
        format!("{} {} only after {}, and {why}", words.owner(site), words.doing(site), words.name(inbox.name));
    Some(cause(
        CauseKind::NotTriggered,
        Diagnostic::new(message).at(words.inbox_span(trigger), "").at(words.span(site), ""),
    ))
}
