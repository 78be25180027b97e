//! A net and a monitor as one coloured graph, in which instances can be exchanged.
//!
//! Its vertices are the places, then the monitor's nodes, then the transitions. A colour holds all that the judge
//! asks of one, so an exchange that keeps the graph keeps every run.

use super::graph::Colour;
use crate::conformance::index::{AgentId, FormulaId, VariableId};
use crate::conformance::lower::Meaning;
use crate::conformance::reference::TokenKind;
use crate::conformance::search::Judge;
use crate::data::{Family, Sort, Value};
use crate::engine::Label;
use crate::source::Span;
use crate::system::{Effect, PlaceId, Transition};

pub(super) struct Portrait<'a> {
    judge: Judge<'a>,
    /// For each place that can be marked, the labels that are ahead of it.
    ahead: Vec<Option<Vec<Label>>>,
}

/// A portrait in which two instances have each other's names.
pub(super) struct Exchanged<'a> {
    portrait: &'a Portrait<'a>,
    pair: [AgentId; 2],
    /// The image of each label.
    pub labels: Vec<Label>,
}

impl<'a> Portrait<'a> {
    pub fn new(judge: Judge<'a>) -> Self {
        let (net, lookahead) = (&judge.machine.stepper.net, &judge.machine.lowered.lookahead);
        let mut is_used = Vec::from_iter(net.places.iter().map(|place| place.is_value));
        net.transitions
            .iter()
            .flat_map(|it| it.inputs.iter().chain(&it.outputs))
            .for_each(|&it| is_used[it as usize] = true);
        let ahead = |place: PlaceId| {
            let is_ahead = |&label: &Label| net.originals(&place).iter().any(|&it| lookahead.is_ahead_of(label, it));
            (0..judge.machine.labels() as Label).filter(is_ahead).collect()
        };
        Self { judge, ahead: (0..).zip(is_used).map(|(place, is_used)| is_used.then(|| ahead(place))).collect() }
    }

    pub fn edges(&self) -> Vec<Vec<(u32, u32)>> {
        let (net, places) = (&self.judge.machine.stepper.net, self.ahead.len() as u32);
        let mut edges = vec![Vec::new(); net.places.len()];
        // Nothing else tells the flags of an `each` apart than the cells that go with them.
        let meanings =
            || (0..).zip(&self.judge.machine.lowered.meanings).filter(|it| self.ahead[it.0 as usize].is_some());
        let cells = meanings()
            .filter_map(|(place, it)| if let Meaning::Cell(flag, 0) = *it { Some((flag, place)) } else { None });
        let cells = ahash::AHashMap::from_iter(cells);
        for (place, meaning) in meanings() {
            match *meaning {
                Meaning::Value(variable, _) => {
                    edges[place as usize].extend(cells.get(&variable).map(|&cell| (0, cell)))
                }
                Meaning::Tried(chosen) => edges[place as usize].push((0, chosen)),
                _ => {}
            }
        }
        let nodes = self
            .judge
            .monitor
            .vertices()
            .map(|(.., edges)| edges.into_iter().map(|(how, to)| (how, places + to)).collect());
        let arcs = |it: &Transition| {
            it.inputs.iter().map(|&place| (0, place)).chain(it.outputs.iter().map(|&place| (1, place))).collect()
        };
        edges.into_iter().chain(nodes).chain(net.transitions.iter().map(arcs)).collect()
    }

    /// Nothing, if the reference has a token of one of the two that it lacks of the other.
    pub fn exchanging(&'a self, pair: [AgentId; 2]) -> Option<Exchanged<'a>> {
        let (tokens, mut exchanged) =
            (&self.judge.machine.lowered.graph.wiring.tokens, Exchanged { portrait: self, pair, labels: Vec::new() });
        let image = |kind| match kind {
            TokenKind::Message { from, to } => {
                TokenKind::Message { from: exchanged.agent(from), to: exchanged.agent(to) }
            }
            TokenKind::Action { by } => TokenKind::Action { by: exchanged.agent(by) },
            TokenKind::Percept { from, to } => TokenKind::Percept { from, to: exchanged.agent(to) },
            TokenKind::Step => TokenKind::Step,
        };
        exchanged.labels =
            tokens.all.iter().map(|token| tokens.label(token.name, image(token.kind))).collect::<Option<_>>()?;
        Some(exchanged)
    }
}

impl Exchanged<'_> {
    pub fn colours(&self) -> Vec<Colour> {
        let Judge { machine, monitor, .. } = self.portrait.judge;
        let places = (0..).zip(&self.portrait.ahead).map(|(place, ahead)| match ahead {
            Some(ahead) => self.place(place, ahead),
            None => vec![0, place.into()],
        });
        let nodes = monitor.vertices().map(|(kind, label, _)| {
            let ignored = label.map(|label| machine.lowered.graph.environment.ignored[label as usize].into());
            [1, kind.into()].into_iter().chain(label.map(|it| self.label(it))).chain(ignored).collect()
        });
        places.chain(nodes).chain(machine.stepper.net.transitions.iter().map(|it| self.transition(it))).collect()
    }

    fn agent(&self, agent: AgentId) -> AgentId {
        self.pair.iter().position(|&it| it == agent).map_or(agent, |at| self.pair[1 - at])
    }

    fn label(&self, label: Label) -> u64 {
        self.labels[label as usize].into()
    }

    fn transition(&self, transition: &Transition) -> Colour {
        let effect = match transition.effect {
            Effect::Hidden => [0, 0],
            Effect::Makes(label) => [1, self.label(label)],
            Effect::Given(label) => [2, self.label(label)],
            Effect::Opens { listens } => [3, listens.into()],
            Effect::Unbuilt(_) => [4, 0],
        };
        let uses = transition.code.iter().flat_map(|code| code.uses());
        let mut uses = Vec::from_iter(uses.map(|(formula, how)| [vec![how.into()], self.formula(formula)].concat()));
        uses.sort_unstable();
        [2, transition.timing as u64].into_iter().chain(effect).chain(uses.into_iter().flatten()).collect()
    }

    fn place(&self, place: PlaceId, ahead: &[Label]) -> Colour {
        let (lowered, net) = (self.portrait.judge.machine.lowered, &self.portrait.judge.machine.stepper.net);
        let index = lowered.graph.wiring.index;
        let body = |kind: u64, body: usize| {
            [vec![kind, self.agent(index.bodies[body].agent) as u64], written_at(index.bodies[body].span)].concat()
        };
        let meaning = match lowered.meanings.get(place as usize).copied().unwrap_or(Meaning::Other) {
            Meaning::Within(it) => body(0, it),
            Meaning::LastCopy(it) => body(1, it),
            Meaning::Lock(it) => body(2, it),
            Meaning::Unbuilt { plan, .. } => body(3, plan),
            Meaning::Choosing(inbox) | Meaning::Mailbox(inbox) => {
                vec![4, self.agent(index.inboxes[inbox].agent) as u64]
            }
            Meaning::Misstep(formula) => [vec![5], self.formula(formula)].concat(),
            Meaning::Value(variable, offset) => [vec![6], self.variable(variable, offset)].concat(),
            Meaning::Cell(variable, member) => [vec![7], self.variable(variable, member)].concat(),
            Meaning::Trial { inbox, is_last } => vec![9, self.agent(index.inboxes[inbox].agent) as u64, is_last.into()],
            _ => [8]
                .into_iter()
                .chain(lowered.awaited.iter().filter(|it| *it.1 == place).map(|it| self.label(*it.0)))
                .collect(),
        };
        let (limits, mut ahead) = (net.places[place as usize], Vec::from_iter(ahead.iter().map(|&it| self.label(it))));
        ahead.sort_unstable();
        [vec![3, limits.capacity.into(), limits.crowd.into(), meaning.len() as u64], meaning, ahead].concat()
    }

    /// What is written at one place does the same for any instances, unless it names some by their numbers.
    fn formula(&self, formula: FormulaId) -> Colour {
        let formula = &self.portrait.judge.machine.lowered.graph.wiring.index.formulas[formula];
        let parties = formula.parties.iter().map(|&agent| self.agent(agent) as u64);
        written_at(formula.span).into_iter().chain([formula.parties.len() as u64]).chain(parties).collect()
    }

    fn variable(&self, variable: VariableId, part: Value) -> Colour {
        let index = self.portrait.judge.machine.lowered.graph.wiring.index;
        let Some(variable) = index.variables.get(variable) else { return Vec::new() };
        let part = match variable.of.sort {
            Sort::Member(Family::Agent(kind)) | Sort::Set(Family::Agent(kind)) if part > 0 => {
                1 + self.agent(index.instance(kind, part)) as u64
            }
            _ => part as u64,
        };
        [written_at(variable.name.span), vec![self.agent(variable.agent) as u64, part]].concat()
    }
}

fn written_at(span: Span) -> Colour {
    vec![super::graph::hash(span.file), span.range().start as u64, span.range().end as u64]
}
