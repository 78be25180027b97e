//! The internal actions that wait, raise events, or change the agent itself.

use std::collections::BTreeSet;

use super::Follower;
use super::beliefs::Removal;
use super::scope::{Scope, hash};
use crate::read::jason::cast::{AgentId, Cast};
use crate::read::jason::formula::Fact;
use crate::read::jason::moves::{About, Move, Moves};
use crate::read::jason::parse::{Kind, tokens};
use crate::read::jason::syntax::{Literal, Node, Sort, Term};
use crate::source::{Sources, Span};

const ON_ONE_GOAL: &[&str] = &[
    ".drop_intention",
    ".drop_desire",
    ".drop_event",
    ".drop_future_intention",
    ".succeed_goal",
    ".fail_goal",
    ".suspend",
    ".done",
];
const ON_ALL_GOALS: &[&str] = &[".drop_all_intentions", ".drop_all_desires", ".drop_all_events"];
const WITH_EFFECTS: &[&str] = &[
    ".send",
    ".broadcast",
    ".abolish",
    ".asserta",
    ".assertz",
    ".at",
    ".signal",
    ".include",
    ".add_plan",
    ".remove_plan",
    ".create_agent",
    ".clone",
    ".kill_agent",
];

/// Whether an internal action does more than work out values.
pub(super) fn has_effect(name: &str) -> bool {
    [ON_ONE_GOAL, ON_ALL_GOALS, WITH_EFFECTS].iter().any(|all| all.contains(&name))
}

impl Follower<'_> {
    /// The moves of an internal action, unless it only works out values.
    pub fn effect(&mut self, call: &Literal, scope: &mut Scope, span: Span) -> Option<Moves> {
        let (name, own) = (call.name.as_str(), About::Agents([self.agent].into()));
        let (what, about) = match (name, &call.arguments[..]) {
            (".send", [to, performative, content, rest @ ..]) => {
                return Some(self.send(Some(to), performative, content, rest, scope, span));
            }
            (".broadcast", [performative, content]) => {
                return Some(self.send(None, performative, content, &[], scope, span));
            }
            (".send" | ".broadcast", _) => return Some(Move::Fail.at(span)),
            (".wait", [what, rest @ ..]) => return Some(self.wait(what, rest, scope, span)),
            (".abolish", [belief]) => return Some(self.remove_literal(belief.literal()?, Removal::All, scope, span)),
            (".asserta" | ".assertz", [belief]) => {
                return Some(self.add_literal(belief.literal()?, false, scope, span));
            }
            (".at", [_, event]) | (".signal", [event, ..]) if let Some(it) = event.event() => {
                return Some(self.pursue(it.sort, &it.literal, false, scope, span));
            }
            (".include", _) if let Some(goals) = self.program().modules.get(&call.span) => {
                let space = call.arguments.get(1).map(|it| scope.value(it));
                let module = &mut Scope::default();
                space.into_iter().for_each(|space| module.bind_variable("this_ns", &space, hash(span)));
                return Some(
                    goals.iter().flat_map(|goal| self.pursue(Sort::Goal, goal, false, module, goal.span)).collect(),
                );
            }
            (".add_plan", plans) => return Some(self.edit_plans(&[self.agent], &plans[..plans.len().min(1)], span)),
            (".remove_plan", _) => return Some(self.edit_plans(&[self.agent], &[], span)),
            (".df_subscribe" | ".stopMAS", _) => {
                let text = match name {
                    ".stopMAS" => "`.stopMAS` does not cut the conversation short",
                    _ => "`.df_subscribe` has told of all providers from the start",
                };
                self.assume(text.to_owned(), span);
                self.remarks.last_mut().filter(|it| it.span == span)?.about =
                    if name == ".stopMAS" { About::Anything } else { own };
                return Some(Vec::new());
            }
            (".at" | ".signal", _) => ("raises an event that is not known", own),
            (".include", _) => ("loads plans that are not known", About::Anything),
            (".create_agent" | ".clone", _) => {
                let program = self
                    .program()
                    .created
                    .get(&call.span)
                    .map(|&file| Span::new(file, 0..self.sources.text(file).len()));
                scope.bind_unknown(&call.arguments, hash(span));
                (
                    "makes an agent that the design does not have",
                    program.map_or(About::Anything, |it| reach(self.cast, self.sources, &[self.agent], &[it])),
                )
            }
            (".kill_agent", [victim, ..]) => {
                let victim = scope.value(victim);
                let agents = victim.constants.iter().filter_map(|name| self.cast.called(name)).map(|(agent, _)| agent);
                ("ends an agent", if victim.is_any { About::Anything } else { About::Agents(agents.collect()) })
            }
            (_, goals) if ON_ONE_GOAL.contains(&name) => {
                let about = match goals.first().map(|goal| scope.value(goal)) {
                    None => About::Here,
                    Some(goal) if goal.is_any || goal.is_free => own,
                    Some(goal) => About::Events(
                        goal.literals().into_iter().map(|(key, _)| (self.agent, Sort::Goal, key)).collect(),
                    ),
                };
                ("stops a goal from outside its plan", about)
            }
            _ if ON_ALL_GOALS.contains(&name) => ("stops goals from outside their plans", own),
            _ => return None,
        };
        self.leave_out(format!("{} {what}", self.quoted(span)), span, about);
        Some(Vec::new())
    }

    /// Says that the plans of `agents` change, and that they may get those in `plans`.
    pub fn edit_plans(&mut self, agents: &[AgentId], plans: &[Term], span: Span) -> Moves {
        let is_written = |term: &Term| match &term.node {
            Node::List(items, None) => items.iter().all(|it| matches!(it.node, Node::Braces(_) | Node::Text(..))),
            node => matches!(node, Node::Braces(_) | Node::Text(..)),
        };
        let about = match plans.iter().all(is_written) {
            true => reach(self.cast, self.sources, agents, &Vec::from_iter(plans.iter().map(|plan| plan.span))),
            false => About::Anything,
        };
        self.leave_out(format!("{} changes plans while the program runs", self.quoted(span)), span, about);
        Vec::new()
    }

    /// `.wait(WHAT [, TIMEOUT [, ELAPSED]])`
    fn wait(&mut self, what: &Term, rest: &[Term], scope: &mut Scope, span: Span) -> Moves {
        let is_time = scope.value(what).numbers().is_some()
            || scope.value(what).is_any_number && what.literal().is_none_or(|it| it.name.starts_with("math."));
        if is_time || what.variable().is_some() {
            return Vec::new();
        }
        let event = what.event().filter(|it| it.sort.is_of_belief());
        let condition = event.map_or_else(|| what.clone(), |it| it.literal.clone().into());
        let mut holds = self.condition(&condition, scope);
        scope.bind_unknown(rest, hash(span));
        if event.is_some_and(|it| it.sort == Sort::Removal) {
            holds = holds.negated();
        } else if let Some(it) = condition.literal().filter(|it| rest.is_empty() && !it.is_internal_action())
            && self.cast.perceives(self.agent, &it.key())
        {
            return Move::Perceive(it.name.clone()).at(span);
        }
        match rest.len() {
            0 => {
                if event.is_some() || holds.facts().iter().any(|(fact, _)| matches!(fact, Fact::Open(_))) {
                    self.assume(format!("{} does not wait for ever once it may end", self.quoted(span)), span);
                }
                Move::Until(holds).at(span)
            }
            // The time may run out, which is a failure unless the plan asks how long it has waited.
            1 if event.is_some() => self.require(Fact::Open(hash(span)).into(), false, span),
            1 => self.require(holds, false, span),
            _ => Vec::new(),
        }
    }
}

/// `agents`, and those that the AgentSpeak at `texts` may send to.
pub(in crate::read::jason) fn reach(cast: &Cast, sources: &Sources, agents: &[AgentId], texts: &[Span]) -> About {
    let mut reached = BTreeSet::from_iter(agents.iter().copied());
    for span in texts {
        // A plan may be a string, with strings in it.
        let text = sources.text(span.file)[span.range()].replace(['"', '\\'], " ");
        let Ok(tokens) = tokens(span.file, &text, 0) else { return About::Anything };
        for next in tokens.windows(3) {
            match next[0].text {
                ".send" if next[2].kind == Kind::Atom => {
                    reached.extend(cast.called(next[2].text).map(|(agent, _)| agent))
                }
                "include" if next[2].text == "$" => {}
                ".send" | ".broadcast" | ".create_agent" | ".kill_agent" | ".include" | "include" => {
                    return About::Anything;
                }
                _ => {}
            }
        }
    }
    About::Agents(reached)
}
