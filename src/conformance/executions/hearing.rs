//! What a property's events and conditions stand for in a design.

use std::cell::RefCell;

use ahash::AHashMap;

use crate::conformance::graph::PlanGraph;
use crate::conformance::index::{AgentId, BodyId, Index, SiteId, VariableId, Verb};
use crate::conformance::lower::{Deed, Lowered, Stage, Watched};
use crate::data::{Scope, Term, Type, Value, Who};
use crate::machine::{Atom, Letter, Watch};
use crate::model::{self, EventPattern, Expression, Ident, Indexed, unknown};
use crate::source::{Diagnostic, Name};
use crate::system::Marking;

#[derive(Default)]
pub(super) struct Hearing {
    events: AHashMap<Source, Letter>,
    conditions: Vec<Condition>,
    /// The agent types whose instances it tells apart.
    pub singled_out: Vec<usize>,
}

/// What makes an event.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Statement(SiteId),
    Plan(BodyId, Stage),
}

struct Condition {
    letter: Letter,
    term: Term,
    variables: Vec<Slot>,
}

/// A variable of one instance or of each, by its position among those of its owner.
type Slot = (Who, usize);

impl Hearing {
    pub fn new(index: &Index, watch: &Watch) -> Result<Self, Vec<Diagnostic>> {
        let mut hearing = Self::default();
        let errors = Vec::from_iter(watch.atoms.iter().enumerate().filter_map(|(at, atom)| match atom {
            Atom::Event(pattern) => hearing.add_event(index, pattern, 1 << at).err(),
            Atom::Condition(written) => hearing.add_condition(index, written, 1 << at).err(),
        }));
        if errors.is_empty() { Ok(hearing) } else { Err(errors) }
    }

    /// What the lowering must keep for its events.
    pub fn watched(&self, graph: &PlanGraph) -> Watched {
        let mut watched = Watched::new();
        watched.add_sites(graph.sites().filter(|&site| self.events.contains_key(&Source::Statement(site))));
        for stage in [Stage::Started, Stage::Completed, Stage::Failed] {
            let bodies = graph.bodies.ones().filter(|&body| self.events.contains_key(&Source::Plan(body, stage)));
            watched.add_stage(graph, stage, bodies);
        }
        watched
    }

    /// The statements that can change a condition.
    pub fn writers<'a>(&'a self, index: &'a Index) -> impl Iterator<Item = SiteId> {
        let slots = self.conditions.iter().flat_map(|condition| &condition.variables);
        let variables = slots.flat_map(move |&(who, position)| {
            instances(index, who).map(move |agent| index.instances[agent].variables.start + position)
        });
        variables.flat_map(move |variable| index.writers(variable)).copied()
    }

    pub fn letter(&self, deed: Deed) -> Letter {
        let source = match deed {
            Deed::Statement(site, _) => Source::Statement(site),
            Deed::Plan(body, stage) => Source::Plan(body, stage),
            _ => return 0,
        };
        self.events.get(&source).copied().unwrap_or(0)
    }

    pub fn conditions(&self, lowered: &Lowered, marking: &Marking) -> Letter {
        let index = lowered.graph.wiring.index;
        let holds = |condition: &&Condition| {
            let value =
                |slot: usize, number| lowered.value(variable(index, condition.variables[slot], number), marking);
            index.vocabulary.holds_for_all(&condition.term, condition.variables.iter().map(|slot| slot.0), value)
        };
        self.conditions.iter().filter(holds).fold(0, |letter, condition| letter | condition.letter)
    }

    fn add_event(&mut self, index: &Index, pattern: &EventPattern, letter: Letter) -> Result<(), Diagnostic> {
        let (what, all) = candidates(index, pattern)?;
        let names = &index.design.names;
        let mut named = Vec::from_iter(all.iter().filter(|it| it.0 == pattern.name.name));
        if named.is_empty() {
            return Err(unknown(what, pattern.name, all.iter().map(|it| it.0), names));
        }
        if let Some(by) = &pattern.by {
            let agents = match by.index {
                None => index.all(by.name)?.to_vec(),
                Some(_) => {
                    let who = index.vocabulary.who(by)?;
                    self.singled_out.push(who.agent);
                    instances(index, who).collect()
                }
            };
            named.retain(|it| agents.contains(&it.1));
            if named.is_empty() {
                let (agent, verb, name) = (&names[by.name.name], pattern.verb.keyword(), &names[pattern.name.name]);
                return Err(Diagnostic::new(format!("`{agent}` has no `{verb} {name}`")).at(pattern.span, ""));
            }
        }
        named.into_iter().for_each(|it| *self.events.entry(it.2).or_default() |= letter);
        Ok(())
    }

    fn add_condition(&mut self, index: &Index, written: &Expression, letter: Letter) -> Result<(), Diagnostic> {
        let scope = Everything { index, used: RefCell::default() };
        let term = index.vocabulary.condition(written, &scope)?.term;
        let variables = scope.used.into_inner();
        self.singled_out.extend(variables.iter().filter_map(|(who, _)| who.number.map(|_| who.agent)));
        self.singled_out.extend(term.indexed_agents());
        self.conditions.push(Condition { letter, term, variables });
        Ok(())
    }
}

type Candidate = (Name, AgentId, Source);

/// What the pattern's name is the name of, and all such.
fn candidates(index: &Index, pattern: &EventPattern) -> Result<(&'static str, Vec<Candidate>), Diagnostic> {
    let statements = |fits: fn(Verb) -> bool| {
        let sites = index.sites.iter().enumerate().filter(|(_, site)| fits(site.verb));
        sites.map(|(id, site)| (site.name, site.agent, Source::Statement(id))).collect()
    };
    let plans = |stage| {
        let bodies = index.bodies.iter().enumerate();
        bodies.filter_map(|(id, body)| Some((body.plan?.name.name, body.agent, Source::Plan(id, stage)))).collect()
    };
    Ok(match pattern.verb {
        model::Verb::Send => ("message that a plan sends", statements(|verb| matches!(verb, Verb::Send(_)))),
        model::Verb::Post => ("event that a plan posts", statements(|verb| matches!(verb, Verb::Post | Verb::Achieve))),
        model::Verb::Act => ("action of a plan", statements(|verb| verb == Verb::Act)),
        model::Verb::Started => ("plan", plans(Stage::Started)),
        model::Verb::Completed => ("plan", plans(Stage::Completed)),
        model::Verb::Failed => ("plan", plans(Stage::Failed)),
        verb => {
            let help = "plans have `send`, `post`, `act`, `started`, `completed` and `failed`".to_owned();
            let message = format!("`{}` is no event of a protocol or a scenario", verb.keyword());
            return Err(Diagnostic::new(message).at(pattern.span, "").help(help));
        }
    })
}

fn instances(index: &Index, who: Who) -> impl Iterator<Item = AgentId> {
    let all = index.instances.iter().enumerate();
    all.filter(move |(_, it)| who.includes(it.kind, it.number)).map(|(agent, _)| agent)
}

fn variable(index: &Index, (who, position): Slot, number: Value) -> VariableId {
    index.instances[index.instance(who.agent, number)].variables.start + position
}

/// All variables of a design. Each gets a slot when it is read.
struct Everything<'a> {
    index: &'a Index<'a>,
    used: RefCell<Vec<Slot>>,
}

impl Everything<'_> {
    fn all(&self) -> impl Iterator<Item = (Ident, Slot)> {
        self.index.design.agents.iter().enumerate().flat_map(|(agent, written)| {
            let variables = written.variables.iter().enumerate();
            variables.map(move |(position, variable)| (variable.name, (Who { agent, number: None }, position)))
        })
    }

    fn find(&self, owners: &[Indexed], name: Ident) -> Result<Slot, Diagnostic> {
        let Index { vocabulary, design, .. } = self.index;
        let who = match owners {
            [] => None,
            [agent] => Some(vocabulary.who(agent)?),
            [.., last] => return Err(Diagnostic::new("write `Agent[1].variable`, or less").at(last.name.span, "")),
        };
        let visible = Vec::from_iter(self.all().filter(|(_, (owner, _))| who.is_none_or(|it| it.agent == owner.agent)));
        match Vec::from_iter(visible.iter().filter(|it| it.0.name == name.name))[..] {
            [] => Err(unknown("variable here", name, visible.iter().map(|it| it.0.name), &design.names)),
            [&(_, (owner, position))] => Ok((who.unwrap_or(owner), position)),
            [&(one, (owner, _)), &(other, _), ..] => {
                Err(vocabulary.ambiguous(name, [one, other], &design.names[design.agents[owner.agent].name.name]))
            }
        }
    }
}

impl Scope for Everything<'_> {
    fn variable(&self, path: &[Indexed]) -> Option<Result<(usize, Type), Diagnostic>> {
        let (Indexed { name, index: None }, owners) = path.split_last()? else { return None };
        let is_variable = !owners.is_empty() || self.names().contains(&name.name);
        let slot = is_variable.then(|| self.find(owners, *name))?;
        Some(slot.map(|slot| {
            self.used.borrow_mut().push(slot);
            (self.used.borrow().len() - 1, self.index.variables[variable(self.index, slot, 1)].of)
        }))
    }

    fn names(&self) -> Vec<Name> {
        self.all().map(|(name, _)| name.name).collect()
    }
}
