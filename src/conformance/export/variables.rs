//! A transition's code as arcs: one case for each way in which the bits of its variables can stand.

use ahash::AHashMap;

use crate::conformance::index::VariableId;
use crate::conformance::lower::{Lowered, Meaning};
use crate::source::Diagnostic;
use crate::system::{Marking, PlaceId, Transition};

/// The cases double with each bit that one transition uses.
const MOST_BITS: usize = 12;

/// For each bit that a transition uses: its place, and whether that is marked before and after.
pub(super) type Case = Vec<(PlaceId, bool, bool)>;

pub(super) struct Variables<'a> {
    lowered: &'a Lowered<'a>,
    /// The places of each variable's bits, in order.
    bits: AHashMap<VariableId, Vec<PlaceId>>,
}

impl<'a> Variables<'a> {
    pub fn new(lowered: &'a Lowered<'a>) -> Self {
        let mut bits = AHashMap::<_, Vec<_>>::new();
        for (place, meaning) in (0..).zip(&lowered.meanings) {
            if let Meaning::Value(variable, _) = *meaning {
                bits.entry(variable).or_default().push(place);
            }
        }
        Self { lowered, bits }
    }

    /// The cases in which a transition may fire. One with no code has the empty one.
    pub fn cases(&self, transition: &Transition) -> Result<Vec<Case>, Diagnostic> {
        let Some(code) = &transition.code else { return Ok(vec![Case::new()]) };
        let mut bits = Vec::from_iter(transition.inputs.iter().flat_map(|&place| self.guarded_by(place)).copied());
        bits.sort_unstable();
        if bits.len() > MOST_BITS {
            let index = self.lowered.graph.wiring.index;
            let message =
                format!("a step uses {} bits of variables, and a net is made for up to {MOST_BITS}", bits.len());
            let error = Diagnostic::new(message).help("give the variables smaller types".to_owned());
            return Err(code.uses().iter().take(1).fold(error, |error, it| error.at(index.formulas[it.0].span, "")));
        }
        let case = |pattern: usize| {
            let before: Marking = (0..bits.len()).filter(|at| pattern >> at & 1 == 1).map(|at| bits[at]).collect();
            let mut after = code.holds(&before).then(|| before.clone())?;
            code.apply(&mut after);
            Some(bits.iter().map(|bit| (*bit, before.contains(bit), after.contains(bit))).collect())
        };
        Ok((0..1 << bits.len()).filter_map(case).collect())
    }

    /// The bits that a transition may use if it holds this place.
    fn guarded_by(&self, place: PlaceId) -> &[PlaceId] {
        let Some(&Meaning::Cell(variable, member)) = self.lowered.meanings.get(place as usize) else { return &[] };
        let bits = self.bits.get(&variable).map_or(&[][..], Vec::as_slice);
        if member == 0 { bits } else { bits.get(member as usize - 1..member as usize).unwrap_or_default() }
    }
}
