//! Merges the declarations of all files into one design.

use ahash::{AHashMap, AHashSet};
use indexmap::IndexMap;

use super::errors::{Errors, note_on};
use super::sequence::Catalogue;
use super::settle::Settlement;
use super::syntax::written;
use super::{limits, validate};
use crate::model::alloy::Model;
use crate::model::purpose::{Environment, Purpose};
use crate::model::{
    Agent, Belief, Caveat, Constant, Design, Goal, Ident, Process, Property, Reference, Ruling, System,
};
use crate::source::{Diagnostic, Name, Names, Span, is_illegible, is_name};

#[derive(Default)]
pub(super) struct Builder {
    design: Design,
    agent_positions: AHashMap<Name, usize>,
    /// For each reference, the participants that its own text makes actors.
    lifeline_actors: Vec<Vec<Ident>>,
    /// How many names have been made from each stem, so that making another starts where the last one ended.
    fresh_counts: AHashMap<String, usize>,
    copied_steps: usize,
    /// The first name that may stand for several, because of the letters that it has lost.
    illegible: Option<Span>,
    /// The protocols that come from sequence diagrams.
    pub drawings: Catalogue,
    notes: Vec<Diagnostic>,
    /// What labels and lifelines stand for.
    pub settlement: Settlement,
    /// The Jason projects and programs. They are read last, because they are one system.
    pub jason: Vec<crate::source::FileId>,
    /// Errors that spoil the whole input.
    pub errors: Errors,
}

impl Builder {
    /// Goes on from a design that was accepted.
    pub fn extending(design: Design) -> Self {
        let agent_positions = design.agents.iter().enumerate().map(|(at, agent)| (agent.name.name, at)).collect();
        let (lifeline_actors, settlement) = (vec![Vec::new(); design.references.len()], Settlement::after(&design));
        Self { agent_positions, lifeline_actors, settlement, design, ..Self::default() }
    }

    pub fn names(&self) -> &Names {
        &self.design.names
    }

    /// The name written at `span`, if it is one.
    pub fn ident(&mut self, spelling: &str, span: Span) -> Result<Ident, Diagnostic> {
        if !is_name(spelling) {
            let help = "spaces, `_` and `-` do not count in a name".to_owned();
            return Err(Diagnostic::new("this name is empty")
                .at(span, "")
                .help((!spelling.is_empty()).then_some(help)));
        }
        if spelling.chars().nth(limits::NAME_LENGTH).is_some() {
            let message = format!("this name is longer than the limit of {} characters", limits::NAME_LENGTH);
            return Err(Diagnostic::new(message).at(span, ""));
        }
        self.illegible = self.illegible.or(is_illegible(spelling).then_some(span));
        Ok(Ident { name: self.design.names.intern(spelling), span })
    }

    /// A name that nothing has so far: `stem`, with a number if need be.
    pub fn fresh_name(&mut self, stem: &str, span: Span) -> Ident {
        let count = self.fresh_counts.entry(stem.to_owned()).or_default();
        loop {
            *count += 1;
            let spelling = if *count == 1 { stem.to_owned() } else { format!("{stem} ({count})") };
            if self.design.names.get(&spelling).is_none() {
                return Ident { name: self.design.names.intern(&spelling), span };
            }
        }
    }

    /// Says what a reader assumed or skipped.
    pub fn note(&mut self, note: Diagnostic) {
        self.notes.push(note);
    }

    /// Says the same of all of `subjects`, if there are any.
    pub fn note_on(&mut self, what: &str, subjects: &[Ident]) {
        self.notes.extend(note_on(what, subjects, &self.design.names));
    }

    pub fn actor(&mut self, name: Ident) {
        self.design.actors.push(name);
    }

    pub fn percept(&mut self, name: Ident) {
        self.design.percepts.push(name);
    }

    pub fn caveat(&mut self, caveat: Caveat) {
        self.design.caveats.push(caveat);
    }

    /// Whether anything has been declared that behaves: an agent, a system or a process.
    pub fn has_behaviour(&self) -> bool {
        !self.design.agents.is_empty() || !self.design.systems.is_empty() || !self.design.processes.is_empty()
    }

    pub fn goal(&mut self, goal: Goal) {
        self.design.goals.push(goal);
    }

    pub fn constant(&mut self, constant: Constant) {
        self.design.constants.push(constant);
    }

    pub fn system(&mut self, system: System) {
        self.design.systems.push(system);
    }

    pub fn process(&mut self, process: Process) {
        self.design.processes.push(process);
    }

    pub fn property(&mut self, property: Property) {
        self.design.properties.push(property);
    }

    pub fn environment(&mut self, environment: Environment) {
        self.design.environments.push(environment);
    }

    pub fn purpose(&mut self, purpose: Purpose) {
        self.design.purposes.push(purpose);
    }

    /// Adds the relational model that `read` gives, or its errors.
    pub fn model(&mut self, read: impl FnOnce(&mut Names) -> Result<Model, Vec<Diagnostic>>) {
        match read(&mut self.design.names) {
            Ok(model) => self.design.models.push(model),
            Err(errors) => self.errors.extend(errors),
        }
    }

    pub fn ruling(&mut self, ruling: Ruling) {
        self.design.rulings.push(ruling);
    }

    pub fn reference(&mut self, reference: Reference) {
        self.diagram(reference, Vec::new());
    }

    /// Adds a reference that declares its own actors. If one of them turns out to be an agent, only it is spoilt.
    pub fn diagram(&mut self, reference: Reference, actors: Vec<Ident>) {
        self.design.references.push(reference);
        self.lifeline_actors.push(actors);
    }

    /// Gives a lifeline a second name, by which a declaration finds it, and so does an agent or a role of that name.
    /// `lifeline` is as its arrows have it, with the same span.
    pub fn also_called(&mut self, lifeline: Ident, other: &str) {
        self.settlement.add_name(lifeline, other, true);
    }

    /// The position that the next reference will have.
    pub fn reference_count(&self) -> usize {
        self.design.references.len()
    }

    pub fn has_checks(&self) -> bool {
        let Design { references, systems, processes, purposes, models, .. } = &self.design;
        [references.len(), systems.len(), processes.len(), purposes.len(), models.len()].iter().any(|&count| count > 0)
    }

    /// The agent of this name, to add to. It is declared if it is new.
    pub fn agent(&mut self, name: Ident) -> &mut Agent {
        let agents = &mut self.design.agents;
        let position = *self.agent_positions.entry(name.name).or_insert_with(|| {
            agents.push(Agent::new(name));
            agents.len() - 1
        });
        &mut agents[position]
    }

    /// Asks for room for steps that the text at `span` multiplies out to.
    pub fn reserve_copies(&mut self, steps: usize, span: Span) -> Result<(), Diagnostic> {
        if steps > limits::COPIED_STEPS - self.copied_steps {
            return Err(limits::too_many_copies(span));
        }
        self.copied_steps += steps;
        Ok(())
    }

    /// The design and the notes on it, or the errors.
    pub fn finish(mut self) -> Result<(Design, Vec<Diagnostic>), Vec<Diagnostic>> {
        // Declarations are missing after an error, so validation would blame text that is right.
        if self.errors.is_empty() {
            self.notes.extend(self.drawings.finish(&mut self.design, &mut self.lifeline_actors));
            self.notes.extend(self.settlement.apply(&mut self.design, &mut self.lifeline_actors, &mut self.errors));
            self.drawings.add_caveats(&mut self.design);
            self.add_caveat_on_lost_letters();
            self.declare_lifeline_actors();
            merge_repeats(&mut self.design);
            validate::design(&self.design, &mut self.errors);
        }
        let mut said = AHashSet::new();
        self.notes.retain(|note| said.insert(note.message.clone()));
        if self.errors.is_empty() { Ok((self.design, self.notes)) } else { Err(self.errors.into_vec()) }
    }

    fn add_caveat_on_lost_letters(&mut self) {
        let text = "names that have lost their letters may have been taken for one; save their files as UTF-8";
        // A design that was converted has it already.
        if let Some(span) = self.illegible.filter(|_| self.design.caveats.iter().all(|it| it.text != text)) {
            self.caveat(Caveat { is_assumed: false, text: text.to_owned(), span, after: None, about: Vec::new() });
        }
    }

    fn declare_lifeline_actors(&mut self) {
        let Design { names, actors, agents, references, .. } = &mut self.design;
        for (reference, lifelines) in references.iter_mut().zip(&self.lifeline_actors) {
            for &actor in lifelines {
                match self.agent_positions.get(&actor.name) {
                    Some(&agent) => {
                        let name = written(&names[actor.name]);
                        let help = format!("if it is that agent, put `lifeline {name} is {name}` in a .mas file");
                        reference.errors.push(validate::agent_and_actor(actor, agents[agent].name, names).help(help));
                    }
                    None => actors.push(actor),
                }
            }
        }
    }
}

/// Keeps the first of each name.
pub(super) fn distinct(idents: &mut Vec<Ident>) {
    if idents.len() > 1 {
        let mut seen = AHashSet::new();
        idents.retain(|ident| seen.insert(ident.name));
    }
}

/// Merges what may be declared more than once.
fn merge_repeats(design: &mut Design) {
    distinct(&mut design.actors);
    distinct(&mut design.percepts);
    for agent in &mut design.agents {
        distinct(&mut agent.roles);
        distinct(&mut agent.owns);
        merge_beliefs(&mut agent.beliefs);
        agent.plans.iter_mut().for_each(|plan| [&mut plan.triggers, &mut plan.failures].into_iter().for_each(distinct));
    }
}

fn merge_beliefs(beliefs: &mut Vec<Belief>) {
    let mut merged = IndexMap::<Name, Belief>::new();
    for Belief { name, posts } in beliefs.drain(..) {
        merged.entry(name.name).or_insert(Belief { name, posts: Vec::new() }).posts.extend(posts);
    }
    beliefs.extend(merged.into_values());
    beliefs.iter_mut().for_each(|belief| distinct(&mut belief.posts));
}
