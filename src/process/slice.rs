//! Forgets the variables that can affect no move, fault or condition.

use super::Enactment;
use super::letters::Letters;
use super::program::Effect;
use crate::machine::bits;

/// The bits to forget.
pub struct Slice(Vec<u64>);

impl Slice {
    /// Nothing, if every variable matters.
    pub fn new(Enactment { program, layout, .. }: &Enactment, letters: &Letters) -> Option<Self> {
        let mut sources = vec![Vec::new(); program.variables.len()];
        let mut pending = letters.variables.clone();
        for action in program.steps.iter().flat_map(|step| &step.actions) {
            match action.effect {
                Effect::Set(variable) if action.is_safe => sources[variable].extend(action.term.reads()),
                _ => pending.extend(action.term.reads()),
            }
        }
        let mut matters = vec![false; sources.len()];
        while let Some(variable) = pending.pop() {
            matters[variable] = true;
            pending.append(&mut sources[variable]);
        }
        let mut forgotten = vec![0; layout.root.div_ceil(u64::BITS as usize)];
        for (&(at, of), _) in layout.variables.iter().zip(matters).filter(|&(_, matters)| !matters) {
            bits::write(&mut forgotten, at, of.bits(), bits::read(&[u64::MAX], 0, of.bits()));
        }
        forgotten.iter().any(|&word| word != 0).then_some(Self(forgotten))
    }

    pub fn forget(&self, state: &mut [u64]) {
        state.iter_mut().zip(&self.0).for_each(|(word, forgotten)| *word &= !forgotten);
    }
}
