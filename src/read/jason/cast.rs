//! The agents of a project, and what can be told of them from their text alone.

use std::collections::{BTreeMap, BTreeSet};

use ahash::{AHashMap, AHashSet};

use super::parse::Word;
use super::program::Program;
use super::syntax::{Deed, Edit, Key, Literal, Node, Sort, Term, Trigger, calls, deeds};
use crate::source::Span;

/// A position among the agents.
pub(super) type AgentId = usize;

/// An agent and the number of one of its instances, from 1.
pub(super) type Instance = (AgentId, usize);

pub(super) struct Agent {
    pub name: Word,
    pub instances: usize,
    pub roles: Vec<Word>,
    pub program: Program,
    pub keeps_plan_order: bool,
    /// Whether it goes on at once after every change of belief.
    pub shifts_focus: bool,
}

/// What can come from beyond the programs.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outside {
    #[default]
    Nothing,
    Percepts,
    /// Goals and further agents too, from Java, a platform or an organisation.
    Anything,
}

impl Outside {
    pub fn widen(&mut self, other: Self) {
        *self = other.max(*self);
    }
}

pub(super) struct Cast {
    pub agents: Vec<Agent>,
    pub outside: Outside,
    by_name: AHashMap<String, Instance>,
    /// The events that some statement spells out, each with its agent. A message may go to any.
    made: AHashSet<(Option<AgentId>, Sort, Key)>,
    /// The beliefs that some statement gives annotations. Those are not followed.
    annotated: AHashSet<Key>,
    /// Who registers each service with the directory facilitator. One that is worked out at run time has no name.
    providers: BTreeMap<Option<String>, BTreeSet<AgentId>>,
}

impl Agent {
    /// What Jason calls an instance.
    pub fn name_of(&self, number: usize) -> String {
        if self.instances == 1 { self.name.0.clone() } else { format!("{}{number}", self.name.0) }
    }

    /// Its calls of an internal action.
    pub fn calls(&self, name: &str) -> impl Iterator<Item = &Literal> {
        self.program.plans.iter().flat_map(|(plan, _)| calls(&plan.body)).filter(move |call| call.name == name)
    }
}

impl Cast {
    pub fn new(agents: Vec<Agent>, outside: Outside) -> Self {
        let (by_name, made, annotated, providers) = Default::default();
        let mut cast = Self { agents: Vec::new(), outside, by_name, made, annotated, providers };
        for (id, agent) in agents.iter().enumerate() {
            cast.by_name.extend((1..=agent.instances).map(|number| (agent.name_of(number), (id, number))));
            for service in agent.calls(".df_register").filter_map(|call| call.arguments.first()) {
                cast.providers.entry(service.word().map(str::to_owned)).or_default().insert(id);
            }
            cast.survey(id, &agent.program);
        }
        Self { agents, ..cast }
    }

    fn survey(&mut self, id: AgentId, program: &Program) {
        let is_not_run = |it: &Trigger| it.sort == Sort::GoalState || it.literal.name == "kqml_received";
        if program.is_obedient || !program.gaps.is_empty() || program.plans.iter().any(|it| is_not_run(&it.0.trigger)) {
            self.outside = Outside::Anything;
        }
        let mut own = Vec::from_iter(program.beliefs.iter().map(|it| (Sort::Addition, it)));
        own.extend(program.goals.iter().chain(program.modules.values().flatten()).map(|it| (Sort::Goal, it)));
        for deed in program.plans.iter().flat_map(|(plan, _)| deeds(&plan.body)) {
            match deed {
                Deed::Achieve { goal, .. } => own.push((Sort::Goal, goal)),
                Deed::Change { edit: Edit::Remove, belief, .. } => self.note_annotations(belief),
                Deed::Change { belief, .. } => own.push((Sort::Addition, belief)),
                Deed::Do(Term { node: Node::Literal(call), .. }) => match call.name.as_str() {
                    ".send" | ".broadcast" => self.survey_message(&call.arguments[..]),
                    ".at" | ".signal" => {
                        own.extend(call.arguments.iter().filter_map(Term::event).map(|it| (it.sort, &it.literal)))
                    }
                    ".asserta" | ".assertz" => {
                        own.extend(call.arguments.iter().filter_map(Term::literal).map(|it| (Sort::Addition, it)))
                    }
                    ".df_subscribe" => _ = self.made.insert((Some(id), Sort::Addition, ("provider".to_owned(), 2))),
                    ".create_agent" | ".clone" => self.outside = Outside::Anything,
                    // A library's internal action is Java.
                    name if call.is_internal_action() && !name.starts_with('.') => self.outside = Outside::Anything,
                    _ => {}
                },
                _ => {}
            }
        }
        own.into_iter().for_each(|(sort, literal)| self.note_made(Some(id), sort, literal));
    }

    fn note_made(&mut self, whose: Option<AgentId>, sort: Sort, literal: &Literal) {
        self.made.insert((whose, sort, literal.key()));
        if sort == Sort::Addition {
            self.note_annotations(literal);
        }
    }

    fn note_annotations(&mut self, belief: &Literal) {
        self.annotated.extend(belief.remarks().next().map(|_| belief.key()));
    }

    /// Whether two beliefs of this key may differ in nothing but annotations other than their sources.
    pub fn is_annotated(&self, key: &Key) -> bool {
        self.annotated.contains(key)
    }

    fn survey_message(&mut self, arguments: &[Term]) {
        for pair in arguments.windows(2) {
            let sort = match pair[0].word() {
                Some("tell" | "signal" | "askOne") => Sort::Addition,
                Some("achieve") => Sort::Goal,
                _ => continue,
            };
            let contents = if matches!(pair[1].node, Node::List(..)) { pair[1].parts() } else { vec![&pair[1]] };
            let is_question = pair[0].word() == Some("askOne");
            // The answer to a question is told only if nothing waits for it.
            if !is_question || arguments.len() <= 3 {
                contents.into_iter().filter_map(Term::literal).for_each(|it| self.note_made(None, sort, it));
            }
        }
    }

    /// Whether a statement spells out this goal or belief for the agent.
    pub fn makes(&self, agent: AgentId, sort: Sort, key: &Key) -> bool {
        [Some(agent), None].into_iter().any(|whose| self.made.contains(&(whose, sort, key.clone())))
    }

    /// Whether the agent may have this belief from the environment.
    pub fn perceives(&self, agent: AgentId, key: &Key) -> bool {
        let has_rule = self.agents[agent].program.rules.contains_key(key);
        self.outside != Outside::Nothing && !has_rule && !self.makes(agent, Sort::Addition, key)
    }

    /// The instance that an atom or a string names.
    pub fn called(&self, name: &str) -> Option<Instance> {
        self.by_name.get(name.trim_start_matches('"')).copied()
    }

    pub fn instances(&self, agents: impl IntoIterator<Item = AgentId>) -> impl Iterator<Item = Instance> {
        agents.into_iter().flat_map(|agent| (1..=self.agents[agent].instances).map(move |number| (agent, number)))
    }

    pub fn names(&self, agents: impl IntoIterator<Item = AgentId>) -> impl Iterator<Item = String> {
        self.instances(agents).map(|(agent, number)| self.agents[agent].name_of(number))
    }

    /// The agents that may offer a service, and whether they surely do.
    pub fn providers(&self, service: Option<&str>) -> (BTreeSet<AgentId>, bool) {
        let fits = |name: &Option<String>| name.as_deref().zip(service).is_none_or(|(one, other)| one == other);
        let agents = self.providers.iter().filter(|it| fits(it.0)).flat_map(|it| it.1).copied().collect();
        let leaves = || self.agents.iter().any(|agent| agent.calls(".df_deregister").next().is_some());
        (agents, service.is_some() && !self.providers.contains_key(&None) && !leaves())
    }

    /// The agents that sends name in full, and that are not here.
    pub fn strangers(&self) -> Vec<(String, Span)> {
        let receivers = self.agents.iter().flat_map(|it| it.calls(".send")).filter_map(|call| call.arguments.first());
        let all = receivers.flat_map(|to| if matches!(to.node, Node::List(..)) { to.parts() } else { vec![to] });
        let mut seen = AHashSet::from(["self"]);
        let named = all.filter_map(|to| Some((to.word()?, to.span)));
        named.filter(|it| self.called(it.0).is_none() && seen.insert(it.0)).map(|it| (it.0.to_owned(), it.1)).collect()
    }
}
