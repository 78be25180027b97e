//! Takes an automaton through the letters of one step.

use super::{Automaton, Decision, Place, Reads};
use crate::machine::Letter;

/// Scratch memory, so that reading allocates nothing.
#[derive(Default)]
pub struct Reader {
    now: Vec<(Place, u64)>,
    before: Vec<(Place, u64)>,
}

impl Reader {
    /// Each state that a step can lead to from `place`, with the marks on the ways there. `conditions` are those after
    /// the step.
    ///
    /// Marks of different ways to one state are put together. A run that takes the step again and again can take each.
    #[inline]
    pub fn step(
        &mut self,
        automaton: &Automaton,
        place: Place,
        mut events: impl Iterator<Item = Letter>,
        conditions: Letter,
    ) -> Result<&[(Place, u64)], Decision> {
        self.now.clear();
        match automaton.reads {
            Reads::States => self.now.push((place, 0)),
            Reads::Events => self.now.push((events.try_fold(place, |place, event| automaton.read(place, event))?, 0)),
            Reads::Positions { counts_quiet } => {
                let mut events = events.filter(|&event| counts_quiet || event != 0);
                self.add_all(automaton, (place, 0), events.next().unwrap_or(0) | conditions)?;
                for event in events {
                    std::mem::swap(&mut self.now, &mut self.before);
                    self.now.clear();
                    for at in 0..self.before.len() {
                        self.add_all(automaton, self.before[at], event | conditions)?;
                    }
                }
            }
        }
        Ok(&self.now)
    }

    #[inline]
    fn add_all(&mut self, automaton: &Automaton, (from, marks): (Place, u64), letter: Letter) -> Result<(), Decision> {
        for edge in automaton.states[from as usize].edges.iter().filter(|edge| edge.guard.takes(letter)) {
            let to = edge.to?;
            match self.now.iter_mut().find(|(known, _)| *known == to) {
                Some((_, known)) => *known |= marks | edge.marks,
                None => self.now.push((to, marks | edge.marks)),
            }
        }
        Ok(())
    }
}

impl Automaton<'_> {
    /// Where one that is deterministic goes on `letter`.
    #[inline]
    pub fn read(&self, place: Place, letter: Letter) -> Result<Place, Decision> {
        self.states[place as usize].edges.iter().find(|edge| edge.guard.takes(letter)).map_or(Ok(place), |edge| edge.to)
    }
}
