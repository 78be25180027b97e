//! One part of a `par`, as a check of its own.

use crate::reduce::{Effect, Label, Marking, Net, Pattern, Place, PlaceId, Places, Transition};
use crate::system::TransitionId;

/// Some regions of a `par`, and the part of the design that makes their tokens. Equal parts have equal runs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Part {
    pub(super) regions: Vec<usize>,
    pub(super) transitions: Vec<TransitionId>,
    pub(super) marking: Marking,
    pub(super) exit: Option<Exit>,
}

/// Stands for what follows the `par`, so that a part passes only if it ends as the division has assumed.
///
/// It is a token that the part must have twice at its end. The first comes as soon as the part no longer holds up what
/// follows, so any token of the part after that is a fault. The second needs all that the part hands on, and a third
/// comes if it hands anything on twice. So in a part that passes, the runs before those tokens are exactly the ones after
/// which the whole can go on or end, and each leaves the same behind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Exit {
    /// A label of another part.
    pub label: Label,
    /// The places with which the design makes the first token.
    pub gate: Option<Vec<PlaceId>>,
    /// Whether the environment gives it too, as soon as the regions can end.
    pub is_given: bool,
    pub handed_on: Vec<PlaceId>,
}

impl Part {
    /// The part's regions of `par`.
    pub fn pattern_of(&self, par: &Pattern) -> Pattern {
        Pattern::Par(self.regions.iter().map(|&region| par.parts()[region].clone()).collect())
    }

    /// The tokens that each run against [`Self::reference`] has after the part's own.
    pub fn extra_tokens(&self) -> usize {
        if self.exit.is_some() { 2 } else { 0 }
    }

    /// What the part's net is checked against.
    pub fn reference(&self, par: &Pattern) -> Pattern {
        let span = par.walk().find_map(|it| if let Pattern::Token(_, span) = it { Some(*span) } else { None });
        let exit = self.exit.iter().zip(span).map(|(exit, span)| Pattern::Token(exit.label, span));
        Pattern::Seq([self.pattern_of(par)].into_iter().chain(exit.cycle().take(self.extra_tokens())).collect())
    }

    /// The part's share of `whole`, with one opening.
    pub fn net(&self, whole: &Net) -> Net {
        let mut net = whole.with_transitions(&self.transitions);
        let mut marking = Places::from_slice(&self.marking);
        let mut added = Vec::new();
        let mut add = |effect, inputs: Places, outputs: Places| {
            added.push(Transition { inputs, effect, ..Transition::hidden(0, outputs) });
        };
        if let Some(Exit { label, gate, is_given, handed_on }) = &self.exit {
            let [before, between, after] = [Place::unlimited(true); 3].map(|place| net.add_place(place));
            let led_by = |place: PlaceId, others: &[PlaceId]| Places::from_iter([&[place], others].concat());
            marking.push(before);
            gate.iter().for_each(|gate| add(Effect::Makes(*label), led_by(before, gate), led_by(between, gate)));
            if *is_given {
                add(Effect::Given(*label), led_by(before, &[]), led_by(between, &[]));
            }
            add(Effect::Makes(*label), led_by(between, handed_on), led_by(after, &[]));
            handed_on.iter().for_each(|&place| add(Effect::Makes(*label), led_by(after, &[place]), Places::new()));
        }
        add(Effect::Opens { listens: true }, Places::new(), marking);
        net.transitions.append(&mut added);
        net
    }
}
