//! Builds the place/transition net: the design's transitions, in step with the environment wherever they have a token.

use ahash::AHashMap;

use super::environment::{Environment, OVER};
use super::variables::Variables;
use crate::conformance::depict::Describer;
use crate::conformance::explain;
use crate::conformance::search::Judge;
use crate::engine::Label;
use crate::model::{NetPlace, NetTransition, PetriNet};
use crate::picture::Caption;
use crate::source::{Diagnostic, Span};
use crate::system::{Effect, Marking, PlaceId, Places, Transition};

/// A larger net would make a file past the limit of what can be read.
const MOST_ARCS: usize = 500_000;

/// What a place of the plain net stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Spot {
    Design(PlaceId),
    /// It is marked while this place of a variable's bit is not.
    Clear(PlaceId),
    Environment(usize),
    /// It is marked until one of several openings is chosen.
    Unopened,
}

pub(super) fn net(judge: Judge) -> Result<PetriNet, Diagnostic> {
    let (lowered, searched) = (judge.machine.lowered, &judge.machine.stepper.net);
    let reference = lowered.graph.wiring.reference.name;
    let mut builder = Builder {
        net: PetriNet { name: lowered.graph.wiring.index.spelling(reference.name).to_owned(), ..PetriNet::default() },
        describer: Describer::new(lowered, searched),
        variables: Variables::new(lowered),
        positions: AHashMap::new(),
        arcs: 0,
        span: reference.span,
    };
    let mut environment = Environment::new(judge);
    let mut openings =
        Vec::from_iter(searched.openings().map(|(marking, listens)| (marking, environment.opening(listens))));
    if openings.is_empty() {
        // Nothing runs, but a first percept may still be ignored.
        openings.push((Marking::new(), environment.opening(true)));
    }
    // An environment that never gives anything needs no place.
    let has_environment = openings.iter().any(|&(_, state)| state != OVER);
    let at = |state| has_environment.then_some(Spot::Environment(state));
    for (marking, state) in &openings {
        let marked = marking.iter().map(|&place| Spot::Design(place)).chain(at(*state));
        match openings.len() {
            1 => marked.for_each(|spot| builder.mark(spot)),
            _ => builder.push("(a run opens)", vec![Spot::Unopened], marked.collect())?,
        }
    }

    let ignored = Vec::from_iter(lowered.graph.environment.ignored.ones().map(|label| ignoring(label as Label)));
    let (shown, hidden): (Vec<_>, Vec<_>) =
        searched.transitions.iter().chain(&ignored).partition(|it| it.effect.label().is_some());
    for transition in hidden.into_iter().filter(|it| it.is_hidden()) {
        let (_, Caption { text, .. }, _) = builder.describer.transition(transition);
        builder.add(&format!("({})", if text.is_empty() { "hidden" } else { &text }), transition, [None; 2])?;
    }
    let tokens = Vec::from_iter(explain::tokens(lowered.graph).into_iter().map(|it| match (it.from, it.to) {
        (Some(from), Some(to)) => format!("{from} -> {to}: {}", it.name),
        _ => it.name,
    }));
    for (number, state) in (OVER..).map_while(|number| Some((number, environment.state(number)?))) {
        for transition in &shown {
            let (label, next) = match transition.effect {
                Effect::Makes(label) => (label, state.made.get(&label).copied().unwrap_or(OVER)),
                Effect::Given(label) if let Some(&next) = state.given.get(&label) => (label, next),
                _ => continue,
            };
            builder.add(&tokens[label as usize], transition, [at(number), at(next)])?;
        }
    }
    Ok(builder.net)
}

/// The environment gives a percept that no agent can take.
fn ignoring(label: Label) -> Transition {
    Transition { inputs: Places::new(), effect: Effect::Given(label), ..Transition::hidden(0, Places::new()) }
}

struct Builder<'a> {
    net: PetriNet,
    describer: Describer<'a>,
    variables: Variables<'a>,
    positions: AHashMap<Spot, usize>,
    arcs: usize,
    span: Span,
}

impl Builder<'_> {
    /// Adds each case of `transition`, which also moves the environment's token.
    fn add(&mut self, name: &str, transition: &Transition, [from, to]: [Option<Spot>; 2]) -> Result<(), Diagnostic> {
        let bit = |place, is_set| if is_set { Spot::Design(place) } else { Spot::Clear(place) };
        for case in self.variables.cases(transition)? {
            let [inputs, outputs] =
                [&transition.inputs, &transition.outputs].map(|it| it.iter().copied().map(Spot::Design));
            let inputs = inputs.chain(from).chain(case.iter().map(|&(place, before, _)| bit(place, before)));
            let outputs = outputs.chain(to).chain(case.iter().map(|&(place, _, after)| bit(place, after)));
            self.push(name, inputs.collect(), outputs.collect())?;
        }
        Ok(())
    }

    fn push(&mut self, name: &str, inputs: Vec<Spot>, outputs: Vec<Spot>) -> Result<(), Diagnostic> {
        self.arcs += inputs.len() + outputs.len();
        if self.arcs > MOST_ARCS {
            let message = format!("the place/transition net would have more than the limit of {MOST_ARCS} arcs");
            return Err(Diagnostic::new(message).at(self.span, ""));
        }
        let [inputs, outputs] = [inputs, outputs].map(|spots| {
            let mut places = Vec::from_iter(spots.into_iter().map(|spot| self.place(spot)));
            places.sort_unstable();
            places.chunk_by(PartialEq::eq).map(|same| (same[0], same.len() as u64)).collect()
        });
        self.net.transitions.push(NetTransition { name: name.to_owned(), inputs, outputs });
        Ok(())
    }

    fn mark(&mut self, spot: Spot) {
        let place = self.place(spot);
        self.net.places[place].tokens += 1;
    }

    fn place(&mut self, spot: Spot) -> usize {
        *self.positions.entry(spot).or_insert_with(|| {
            let name = match spot {
                Spot::Design(place) => self.describer.place_name(place),
                Spot::Clear(place) => format!("not {}", self.describer.place_name(place)),
                Spot::Environment(OVER) => "the environment gives no more".to_owned(),
                Spot::Environment(state) => format!("environment {state}"),
                Spot::Unopened => "no run has opened".to_owned(),
            };
            self.net.places.push(NetPlace { name, tokens: matches!(spot, Spot::Clear(_) | Spot::Unopened).into() });
            self.net.places.len() - 1
        })
    }
}
