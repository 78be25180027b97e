//! A Petri net whose transitions are hidden or labelled.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::engine::Label;

/// A position in [`Net::places`]. Reductions keep it.
pub type PlaceId = u32;

/// A position in [`Net::transitions`].
pub type TransitionId = u32;

/// A list of places.
pub type Places = SmallVec<[PlaceId; 4]>;

/// The marked places in order, each as often as it has tokens.
pub type Marking = SmallVec<[PlaceId; 16]>;

/// A place, with the limits that keep the search of a growing net finite.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// Whether its tokens are threads of control, and not messages or locks.
    pub is_control: bool,
    /// The search does not go on from a marking with more tokens here.
    pub capacity: u32,
    /// So many tokens here suggest that the net grows without bound.
    pub crowd: u32,
    /// Whether it holds a bit of a variable, which only a [`Code`] touches.
    pub is_value: bool,
    /// Whether a token here stops the run with a fault, so that the net is not silent there.
    pub is_fault: bool,
}

/// What an observer sees of a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Nothing.
    Hidden,
    /// The net makes this label.
    Makes(Label),
    /// The environment gives this label. Such a transition fires only when it is asked to.
    Given(Label),
    /// Its outputs are an initial marking, which the environment may or may not be the first to continue.
    Opens {
        /// Whether the environment may give the first label.
        listens: bool,
    },
    /// The net ends at this place, although what it stands for goes on.
    Unbuilt(PlaceId),
}

/// A transition. Where threads of control pass through it, the first input becomes the first output.
#[derive(Clone, Debug)]
pub struct Transition {
    /// Distinct places. It takes one token from each.
    pub inputs: Places,
    /// It adds a token for each mention.
    pub outputs: Places,
    /// What it shows.
    pub effect: Effect,
    /// What it stands for, in the terms of whoever built the net.
    pub origin: u32,
    /// When it may fire.
    pub timing: Timing,
    /// What it does with variables.
    pub code: Option<Arc<dyn Code>>,
}

/// A guard and an effect on variables, whose values are tokens in places that no arc touches.
///
/// For each variable that it reads or writes, its transition takes a token from a place and gives it back. Whoever looks
/// at arcs alone therefore sees all that it depends on.
pub trait Code: std::fmt::Debug + Send + Sync {
    /// Whether the transition may fire.
    fn holds(&self, marking: &Marking) -> bool;

    /// Writes the variables, where it holds.
    fn apply(&self, marking: &mut Marking);

    /// What it is made of, in the terms of whoever built the net: numbers of expressions, each with one for its use.
    fn uses(&self) -> Vec<(usize, u8)>;
}

/// How early a hidden transition may be fired.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Timing {
    /// As soon as it is enabled. Only a reduction says so.
    Urgent,
    /// Whenever that loses no sequence and no silence.
    Free,
    /// Only on demand, as it matters that it may not have fired yet.
    Lingers,
}

/// A place that a reduction has added for a choice not yet made.
#[derive(Clone, Debug)]
pub(super) struct StandIn {
    /// The place whose limits it shares.
    pub like: PlaceId,
    /// The places of the unreduced net that the choice may mark.
    pub ahead: Places,
}

/// Places and transitions.
#[derive(Clone, Debug, Default)]
pub struct Net {
    /// The places. One that no transition mentions is never marked.
    pub places: Vec<Place>,
    /// The transitions.
    pub transitions: Vec<Transition>,
    /// What the last places stand for.
    stand_ins: Vec<StandIn>,
    /// Whether a place whose tokens follow from two threads is packed into no bits. Only a reduction says so.
    pub(super) drops_implied: bool,
}

impl Place {
    /// One that may hold any number of threads, or of other tokens.
    pub(crate) fn unlimited(is_control: bool) -> Self {
        Self { is_control, capacity: u32::MAX, crowd: u32::MAX, is_value: false, is_fault: false }
    }

    /// Whether it stands for a part of the net that is held. With a second token there, the net is no longer true to
    /// what it stands for, so no order of steps that would show one may be left out.
    pub fn is_lock(&self) -> bool {
        self.capacity == 1 && !self.is_control
    }
}

impl Effect {
    /// The label that is made or given.
    pub fn label(self) -> Option<Label> {
        if let Effect::Makes(label) | Effect::Given(label) = self { Some(label) } else { None }
    }
}

impl Transition {
    /// A hidden step of one thread, with origin 0.
    pub fn hidden(input: PlaceId, outputs: Places) -> Self {
        Self {
            inputs: smallvec::smallvec![input],
            outputs,
            effect: Effect::Hidden,
            origin: 0,
            timing: Timing::Free,
            code: None,
        }
    }

    pub(super) fn is_opening(&self) -> bool {
        matches!(self.effect, Effect::Opens { .. })
    }

    /// Whether it shows nothing.
    pub fn is_hidden(&self) -> bool {
        self.effect == Effect::Hidden
    }

    /// Whether it has code that stands for something written, and not only for the net's own bookkeeping.
    pub(crate) fn has_expression(&self) -> bool {
        self.code.as_ref().is_some_and(|code| !code.uses().is_empty())
    }

    /// Whether `marking` has all its inputs, and meets its guard.
    pub fn is_enabled(&self, marking: &Marking) -> bool {
        self.inputs.iter().all(|place| marking.binary_search(place).is_ok())
            && self.code.as_ref().is_none_or(|code| code.holds(marking))
    }

    /// The marking after it, from one in which it is enabled.
    pub fn fire(&self, marking: &Marking) -> Marking {
        let mut next = Marking::from_slice(marking);
        for place in &self.inputs {
            next.remove(next.partition_point(|other| other < place));
        }
        for &place in &self.outputs {
            next.insert(next.partition_point(|&other| other <= place), place);
        }
        self.code.iter().for_each(|code| code.apply(&mut next));
        next
    }
}

impl Net {
    /// The locks that a transition releases.
    pub(super) fn locks_of<'a>(&'a self, transition: &'a Transition) -> impl Iterator<Item = PlaceId> {
        transition.inputs.iter().copied().filter(|&place| self.places[place as usize].is_lock())
    }

    /// The transitions with their ids.
    pub fn numbered(&self) -> impl Iterator<Item = (TransitionId, &Transition)> {
        (0..).zip(&self.transitions)
    }

    /// Each initial marking, and whether the environment may be the first to continue it.
    pub fn openings(&self) -> impl Iterator<Item = (Marking, bool)> {
        self.transitions.iter().filter_map(|transition| match transition.effect {
            Effect::Opens { listens } => Some((transition.fire(&Marking::new()), listens)),
            _ => None,
        })
    }

    /// For each place, the transitions that have it among the places that `side` picks.
    pub(crate) fn by_place(&self, side: impl Fn(&Transition) -> &[PlaceId]) -> Vec<SmallVec<[TransitionId; 4]>> {
        let mut lists = vec![SmallVec::new(); self.places.len()];
        for (id, transition) in self.numbered() {
            for &place in side(transition) {
                let list: &mut SmallVec<_> = &mut lists[place as usize];
                if list.last() != Some(&id) {
                    list.push(id);
                }
            }
        }
        lists
    }

    pub(super) fn retain(&mut self, kept: &[bool]) {
        let mut kept = kept.iter();
        self.transitions.retain(|_| kept.next() == Some(&true));
    }

    pub(super) fn add_stand_in(&mut self, stand_in: StandIn) -> PlaceId {
        self.places.push(self.places[stand_in.like as usize]);
        self.stand_ins.push(stand_in);
        self.places.len() as PlaceId - 1
    }

    /// Adds a place that stands for none of the unreduced net.
    pub fn add_place(&mut self, place: Place) -> PlaceId {
        let id = self.places.len() as PlaceId;
        self.places.push(place);
        self.stand_ins.push(StandIn { like: id, ahead: Places::new() });
        id
    }

    /// The same places, with some of the transitions.
    pub fn with_transitions(&self, ids: &[TransitionId]) -> Self {
        let transitions = ids.iter().map(|&id| self.transitions[id as usize].clone()).collect();
        Self { places: self.places.clone(), transitions, stand_ins: self.stand_ins.clone(), ..*self }
    }

    /// Whether transitions that look alike have been merged.
    pub fn is_factored(&self) -> bool {
        !self.stand_ins.is_empty()
    }

    fn stand_in(&self, place: PlaceId) -> Option<&StandIn> {
        self.stand_ins.get((place as usize + self.stand_ins.len()).checked_sub(self.places.len())?)
    }

    pub(crate) fn original(&self, place: PlaceId) -> PlaceId {
        self.stand_in(place).map_or(place, |it| it.like)
    }

    /// The places of the unreduced net that a token here may stand for.
    pub fn originals<'a>(&'a self, place: &'a PlaceId) -> &'a [PlaceId] {
        self.stand_in(*place).map_or(std::slice::from_ref(place), |it| &it.ahead)
    }

    /// A place of the unreduced net that holds more than its capacity.
    pub fn overflow(&self, marking: &Marking) -> Option<PlaceId> {
        tokens(marking)
            .find(|&(place, count)| count > self.places[place as usize].capacity)
            .map(|(place, _)| self.original(place))
    }

    /// What it costs to visit the marking if it suggests that the net grows without bound, and else nothing.
    pub fn effort(&self, marking: &Marking) -> usize {
        let is_crowded = tokens(marking).any(|(place, count)| count >= self.places[place as usize].crowd);
        if is_crowded { marking.len() } else { 0 }
    }
}

/// Each marked place with its number of tokens.
pub(super) fn tokens(marking: &Marking) -> impl Iterator<Item = (PlaceId, u32)> {
    marking.chunk_by(PartialEq::eq).map(|same| (same[0], same.len() as u32))
}
