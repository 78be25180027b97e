//! Bytes that a space keeps beside its states: in memory while they are few, and then in a file.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::storage::unreadable;
use super::tape::Tape;
use crate::engine::Supervisor;
use crate::engine::team::lock;

/// It keeps in memory one of so many parts of the budget.
const PARTS: usize = 8;

/// Holds byte strings, which are read back in any order.
pub struct Annex<'a> {
    supervisor: &'a Supervisor,
    in_memory: AtomicUsize,
    tape: Mutex<Option<Arc<Tape>>>,
}

/// One string of an [`Annex`].
pub enum Kept {
    /// It is at hand.
    Here(Box<[u8]>),
    /// It is in the file, at this offset and with this length.
    Filed(u64, u32),
}

impl<'a> Annex<'a> {
    /// It makes no file until it needs one.
    pub fn new(supervisor: &'a Supervisor) -> Self {
        Self { supervisor, in_memory: AtomicUsize::new(0), tape: Mutex::default() }
    }

    /// Takes a copy of `bytes`.
    pub fn keep(&self, bytes: &[u8]) -> Kept {
        let Supervisor { budget, storage, .. } = self.supervisor;
        let held = self.in_memory.fetch_add(bytes.len(), Relaxed);
        if held < budget.trifle(1 << 18) || held < budget.portion(PARTS, 0..=usize::MAX) {
            return Kept::Here(bytes.into());
        }
        let mut open = lock(&self.tape);
        let tape = open.take().map_or_else(|| storage.nameless_tape().map(Arc::new), Ok);
        let offset = tape.and_then(|tape| open.insert(tape).append(bytes));
        Kept::Filed(offset.unwrap_or_else(|cause| storage.fail(cause)), bytes.len() as u32)
    }

    /// Shows `look` the bytes.
    pub fn read<T>(&self, kept: &Kept, look: impl FnOnce(&[u8]) -> T) -> T {
        match *kept {
            Kept::Here(ref bytes) => look(bytes),
            Kept::Filed(offset, len) => {
                let tape = lock(&self.tape).clone().expect("what is filed has a file");
                look(&tape.view(offset, len as usize).unwrap_or_else(|cause| unreadable(cause)))
            }
        }
    }
}
