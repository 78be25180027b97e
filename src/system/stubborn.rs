//! Stubborn sets: the few hidden transitions that need be tried first on the way to, or away from, a goal.

use smallvec::SmallVec;

use super::net::{Effect, Marking, Net, PlaceId, Transition, TransitionId, tokens};

pub(super) type Ids = SmallVec<[TransitionId; 16]>;

type ByPlace = Vec<SmallVec<[TransitionId; 4]>>;

/// The arcs of the transitions that a net fires by itself.
pub(super) struct Arcs {
    pub consumers: ByPlace,
    pub hidden_consumers: ByPlace,
    pub hidden_producers: ByPlace,
    /// Each transition under its first input only.
    led: ByPlace,
}

impl Arcs {
    pub fn new(net: &Net) -> Self {
        fn own_inputs(transition: &Transition) -> &[PlaceId] {
            if matches!(transition.effect, Effect::Given(_)) { &[] } else { &transition.inputs }
        }
        Self {
            consumers: net.by_place(own_inputs),
            hidden_consumers: net.by_place(|it| if it.is_hidden() { &it.inputs } else { &[] }),
            hidden_producers: net.by_place(|it| if it.is_hidden() { &it.outputs } else { &[] }),
            led: net.by_place(|it| own_inputs(it).get(..1).unwrap_or_default()),
        }
    }

    pub fn enabled(&self, net: &Net, marking: &Marking) -> impl Iterator<Item = TransitionId> {
        self.led_by(marking).filter(|&id| net.transitions[id as usize].is_enabled(marking))
    }

    /// The transitions whose first input is marked.
    pub fn led_by(&self, marking: &Marking) -> impl Iterator<Item = TransitionId> {
        tokens(marking).flat_map(|(place, _)| &self.led[place as usize]).copied()
    }

    /// The enabled hidden members of a stubborn set that holds `goal`, among the `allowed` hidden transitions.
    ///
    /// With a member that has its inputs the set holds all that could disable it, and with a disabled one all that could mark
    /// one of its empty inputs. So no transition outside can enable or disable a member, and a sequence that has
    /// a member can be reordered to begin with one. It also holds all that could take a lock before a member releases it.
    pub fn stubborn(
        &self,
        net: &Net,
        marking: &Marking,
        goal: TransitionId,
        members: &mut Stamps,
        allowed: impl Fn(TransitionId) -> bool,
    ) -> Ids {
        members.clear();
        let (mut open, mut steps) = (Ids::from_slice(&[goal]), Ids::new());
        while let Some(id) = open.pop() {
            let inputs = || net.transitions[id as usize].inputs.iter().copied();
            let mut add = |ids: &[TransitionId]| {
                open.extend(ids.iter().copied().filter(|&id| allowed(id) && members.raise(id) == 1))
            };
            let producers = |place: PlaceId| &self.hidden_producers[place as usize];
            let empty = inputs().filter(|place| marking.binary_search(place).is_err());
            match empty.min_by_key(|&place| producers(place).iter().filter(|&&id| allowed(id)).count()) {
                Some(scapegoat) => add(producers(scapegoat)),
                None => {
                    inputs().for_each(|place| add(&self.hidden_consumers[place as usize]));
                    net.locks_of(&net.transitions[id as usize]).for_each(|lock| add(producers(lock)));
                    steps.extend((id != goal && net.transitions[id as usize].is_enabled(marking)).then_some(id));
                }
            }
        }
        steps
    }
}

/// A counter for each id, all of which can be cleared at once.
pub(super) struct Stamps {
    /// A cell below `zero` was written before the last clearing.
    cells: Vec<u64>,
    zero: u64,
}

impl Stamps {
    pub fn new(ids: usize) -> Self {
        Self { cells: vec![0; ids], zero: 0 }
    }

    pub fn clear(&mut self) {
        self.zero = self.zero.wrapping_add(1 << 32);
        if self.zero == 0 {
            self.cells.fill(0);
        }
    }

    pub fn get(&self, id: u32) -> u32 {
        self.cells[id as usize].saturating_sub(self.zero) as u32
    }

    /// Adds one, and returns the new count.
    pub fn raise(&mut self, id: u32) -> u32 {
        let cell = &mut self.cells[id as usize];
        *cell = (*cell).max(self.zero) + 1;
        (*cell - self.zero) as u32
    }
}
