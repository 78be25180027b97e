//! The instances of a design, with their roles and variables.

use super::{Index, Instance, Variable};
use crate::data::{MOST_INSTANCES, Value, Vocabulary};
use crate::model::{Agent, Construct, Design, Form, Shape, declared_twice, steps};
use crate::source::Diagnostic;

impl<'d> Index<'d> {
    /// An index with no plan yet.
    pub(super) fn declared(design: &'d Design) -> Self {
        let (instances, variables, formulas, sites, bodies, inboxes, starts, errors) = Default::default();
        let (agents, players, inbox_ids, origins, takers, makers, untaken) = Default::default();
        let mut index = Self {
            design,
            vocabulary: Vocabulary::empty(&design.names),
            is_singled_out: vec![false; design.agents.len()],
            actors: design.actors.iter().map(|actor| actor.name).collect(),
            declared_percepts: design.percepts.iter().map(|percept| percept.name).collect(),
            errors,
            instances,
            variables,
            formulas,
            sites,
            bodies,
            inboxes,
            starts,
            agents,
            players,
            inbox_ids,
            origins,
            takers,
            makers,
            untaken,
            own_posts: design.agents.iter().map(super::senders::posted_anywhere).collect(),
            copies: 0,
        };
        let kinds = design.agents.iter().map(|agent| (agent.name, agent.counts.first()));
        match Vocabulary::new(design, kinds, design.agents.iter().flat_map(|agent| &agent.variables)) {
            Ok(vocabulary) => index.vocabulary = vocabulary,
            Err(error) => index.complain(error),
        }
        for (kind, agent) in design.agents.iter().enumerate().take(index.vocabulary.agents.len()) {
            index.disagreements(kind, agent).into_iter().for_each(|error| index.complain(error));
            (1..=index.vocabulary.agents[kind].count).for_each(|number| index.add_instance(kind, number as Value));
        }
        index.note_numbered_participants();
        index
    }

    fn disagreements(&self, kind: usize, agent: &Agent) -> Vec<Diagnostic> {
        let (names, count) = (&self.design.names, self.vocabulary.agents[kind].count as Value);
        let other_counts = agent.counts.iter().skip(1).filter_map(|other| {
            match self.vocabulary.count(other, 1..=MOST_INSTANCES, "the number of instances") {
                Ok(same) if same == count => None,
                Ok(different) => Some(
                    Diagnostic::new(format!("`{}` has {different} instances here", &names[agent.name.name]))
                        .at(other.span, "")
                        .at(agent.counts[0].span, format!("it has {count} here")),
                ),
                Err(error) => Some(error),
            }
        });
        other_counts.chain(declared_twice("variable", agent.variables.iter().map(|it| it.name), names)).collect()
    }

    fn add_instance(&mut self, kind: usize, number: Value) {
        let (id, first, written) = (self.instances.len(), self.variables.len(), &self.design.agents[kind]);
        let own = self.vocabulary.agents[kind].instances();
        for variable in &written.variables {
            match self.vocabulary.declare(variable, Some((number, own))) {
                Ok((of, initial)) => {
                    self.variables.push(Variable { agent: id, name: variable.name, of, initial, writers: Vec::new() });
                }
                Err(error) => self.complain(error),
            }
            variable.initial.iter().for_each(|initial| self.note_numbered(initial));
        }
        let (name, variables) = (self.vocabulary.show(own, number), first..self.variables.len());
        // A diagram has no expressions, so there a lifeline called `Bidder[2]` is that instance.
        if let Some(lifeline) = self.design.names.get(&name).filter(|_| !written.counts.is_empty()) {
            self.agents.entry(lifeline).or_insert(id);
            self.is_singled_out[kind] = true;
        }
        self.instances.push(Instance { kind, number, name, variables });
        self.agents.extend(written.counts.is_empty().then_some((written.name.name, id)));
        for role in Vec::from_iter(self.roles(id)) {
            let players = self.players.entry(role).or_default();
            players.extend((players.last() != Some(&id)).then_some(id));
        }
    }

    fn note_numbered_participants(&mut self) {
        for step in self.design.references.iter().flat_map(|reference| steps(&reference.body)) {
            if let Shape::Derived(construct, _) = &step.shape {
                Construct::expressions(construct).into_iter().for_each(|expression| self.note_numbered(expression));
            }
        }
    }

    /// Notes the agent types whose instances `expression` names by their numbers.
    pub(super) fn note_numbered(&mut self, expression: &crate::model::Expression) {
        expression.walk(&mut |part| {
            let Form::Path(path) = &part.form else { return };
            for kind in path.iter().filter(|it| it.index.is_some()).flat_map(|it| self.vocabulary.agent(it.name)) {
                self.is_singled_out[kind] = true;
            }
        });
    }
}
