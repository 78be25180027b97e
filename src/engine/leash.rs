//! Ends work that was left behind, in loops that lie too deep to be handed a [`Supervisor`](super::Supervisor).
//!
//! Without it, such a loop would go on taking memory in a program that has long had its report.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, OnceLock};

use super::Halt;

thread_local! {
    static LEASH: RefCell<Leash> = RefCell::default();
    static LENGTH: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// Ties the threads of one piece of work to the thread that waits for it.
#[derive(Clone, Default)]
pub(crate) struct Leash(Arc<OnceLock<Halt>>);

impl Leash {
    pub fn tie_this_thread(&self) {
        LEASH.set(self.clone());
    }

    /// Call it only once nobody waits for the work, since the halt may be raised outside any guard.
    pub fn pull(&self, halt: Halt) {
        self.0.get_or_init(|| halt);
    }

    /// Lets no such loop in this pool meet more than `length` states. Unlike a pull, that does not depend on a clock.
    pub fn shorten_in_this_pool(length: usize) {
        rayon::broadcast(|_| LENGTH.set(length));
    }

    /// Leaves the work that is under way, if this thread's leash was pulled or is too short for the `states` met.
    pub fn heed(states: usize) {
        if states > LENGTH.get() {
            Halt::States(LENGTH.get() as u64).raise();
        }
        if let Some(halt) = LEASH.with_borrow(|leash| leash.0.get().cloned()) {
            halt.raise();
        }
    }
}
