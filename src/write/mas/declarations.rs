//! The declarations that files in other formats make.

use ahash::AHashSet;

use super::Printer;
use super::blocks::clause;
use super::expressions::commas;
use crate::model::{
    Agent, Caveat, Design, Goal, Ident, Place, Plan, Reference, ReferenceKind, Repetition, Shape, Step, leaves,
};
use crate::read::syntax::quoted;
use crate::source::Span;

/// Tells by its place whether a declaration is to be written.
type IsWanted<'a> = &'a dyn Fn(Span) -> bool;

impl Printer<'_> {
    /// The references that it `takes`, and of all else what `is_wanted`, with an empty line between them.
    pub(super) fn declarations(self, design: &Design, takes: IsWanted, is_wanted: IsWanted) -> String {
        let listed = |keyword, all| clause(keyword, self.list(wanted(all, is_wanted)));
        let constants = design.constants.iter().filter(|it| is_wanted(it.name.span));
        let constants =
            constants.map(|it| format!("const {} = {}", self.name(it.name.name), self.expression(&it.value)));
        let mut parts = vec![
            joined(constants, "\n"),
            joined([listed("actor", &design.actors), listed("percept", &design.percepts)], "\n"),
            joined(design.goals.iter().filter(|it| is_wanted(it.name.span)).map(|it| self.goal(it)), "\n"),
        ];
        parts.extend(design.references.iter().filter(|it| takes(it.name.span)).map(|it| self.reference(it)));
        parts.extend(design.agents.iter().filter_map(|agent| self.agent(agent, is_wanted)));
        parts.push(joined(design.caveats.iter().filter(|it| is_wanted(it.span)).map(|it| self.caveat(it)), "\n"));
        joined(parts, "\n\n")
    }

    fn caveat(self, Caveat { is_assumed, text, after, about, .. }: &Caveat) -> String {
        let place =
            |Place { agent, event }: &Place| joined([agent].into_iter().chain(event).map(|it| self.name(it.name)), ".");
        let (after, about) =
            (clause("after", commas(after.iter().map(place))), clause("for", commas(about.iter().map(place))));
        format!("{} {}{after}{about}", if *is_assumed { "assume" } else { "unmodelled" }, quoted(text))
    }

    fn goal(self, Goal { name, refinement, children }: &Goal) -> String {
        format!("goal {} = {} {}", self.name(name.name), refinement.keyword(), self.list(children))
    }

    fn reference(self, Reference { name, kind, repetition, body, is_example, errors }: &Reference) -> String {
        let keyword = if *kind == ReferenceKind::Scenario { "scenario" } else { "protocol" };
        let repetition = match repetition {
            Some(Repetition::Once) => " once",
            Some(Repetition::Repeats) => " repeats",
            None => "",
        };
        let example = if *is_example { " example" } else { "" };
        let broken = clause("broken", commas(errors.iter().map(|error| quoted(&error.message))));
        self.headed(&format!("{keyword} {}{repetition}{example}{broken}", self.name(name.name)), body)
    }

    /// An agent may be declared in several files, and this has the parts that are wanted, if there are any.
    fn agent(self, agent: &Agent, is_wanted: IsWanted) -> Option<String> {
        let beliefs = agent.beliefs.iter().filter_map(|belief| {
            let posts = clause("posts", self.list(wanted(&belief.posts, is_wanted)));
            (is_wanted(belief.name.span) || !posts.is_empty())
                .then(|| format!("belief {}{posts}", self.name(belief.name.name)))
        });
        // That the agent owns what one of its plans makes explains nothing.
        let made = AHashSet::from_iter(agent.bodies().flat_map(|it| leaves(it)).filter_map(|(it, _)| it.made()));
        let owns = clause("owns", self.list(wanted(&agent.owns, is_wanted).filter(|it| !made.contains(&it.name))));
        let starts = agent.starts.iter().filter(|it| is_wanted(it.span)).map(|it| self.headed("start", &it.body));
        let plans = agent.plans.iter().filter(|it| is_wanted(it.name.span)).map(|it| self.plan(it));
        let members = self.variables(agent, is_wanted).chain(beliefs).chain([owns]).chain(starts).chain(plans);
        let (members, head) = (joined(members, "\n"), self.agent_head(agent, is_wanted));
        let adds_nothing = members.is_empty() && head == self.agent_head(agent, &|_| false);
        (is_wanted(agent.name.span) || !adds_nothing).then(|| format!("{head} {{\n{members}\n}}"))
    }

    /// `agent NAME[COUNT] plays ROLES`
    pub(crate) fn agent_head(self, agent: &Agent, is_wanted: IsWanted) -> String {
        let count = agent.counts.iter().find(|it| is_wanted(it.span)).map(|it| format!("[{}]", self.expression(it)));
        let roles = clause("plays", self.list(wanted(&agent.roles, is_wanted)));
        format!("agent {}{}{roles}", self.name(agent.name.name), count.unwrap_or_default())
    }

    pub(crate) fn variables(self, agent: &Agent, is_wanted: IsWanted) -> impl Iterator<Item = String> {
        agent.variables.iter().filter(move |it| is_wanted(it.name.span)).map(move |it| self.variable(it))
    }

    pub(crate) fn plan(self, Plan { name, triggers, failures, context, realises, body, unordered }: &Plan) -> String {
        let failures = failures.iter().map(|it| format!("failed {}", self.name(it.name)));
        let events = commas(triggers.iter().map(|it| self.name(it.name)).chain(failures));
        let context = clause("when", context.as_ref().map(|it| self.expression(it)).unwrap_or_default());
        let head =
            format!("plan {} on {events}{}{context}", self.name(name.name), clause("realises", self.list(realises)));
        match &body[..] {
            [Step { shape: Shape::Par(regions), .. }] if *unordered && regions.len() == 1 => {
                self.headed(&head, &regions[0])
            }
            body => self.headed(&head, body),
        }
    }
}

fn wanted<'a>(idents: &'a [Ident], is_wanted: IsWanted) -> impl Iterator<Item = &'a Ident> {
    idents.iter().filter(move |it| is_wanted(it.span))
}

/// The parts that are not empty.
fn joined(parts: impl IntoIterator<Item = String>, gap: &str) -> String {
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(gap)
}
