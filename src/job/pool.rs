//! The threads of one job.

use std::num::NonZeroUsize;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::engine::Budget;
use crate::read::BadInput;
use crate::source::{Diagnostic, Sources};

/// Reading and checking recurse over nested blocks. Only the pages that are used cost memory.
const STACK_BYTES: usize = 64 << 20;

pub(super) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// Starts so many threads, or else one for each core.
pub(super) fn start(threads: Option<NonZeroUsize>) -> Result<ThreadPool, BadInput> {
    start_within(threads, &Budget::default())
}

/// The same, but no more than `budget` has room for.
pub(super) fn start_within(threads: Option<NonZeroUsize>, budget: &Budget) -> Result<ThreadPool, BadInput> {
    let threads = budget.threads(threads.map_or_else(cores, NonZeroUsize::get));
    ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().map_err(|error| {
        let error = Diagnostic::new(format!("cannot start {threads} threads: {error}"))
            .help("ask for fewer with `--threads`".to_owned());
        BadInput { sources: Sources::default(), errors: vec![error] }
    })
}
