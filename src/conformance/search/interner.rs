//! Numbers for the situations that fit no packed state.

use std::sync::Mutex;

use dashmap::DashMap;
use twox_hash::XxHash3_64;

use super::Ending;
use super::judge::{Phase, Situation};
use crate::engine::{Annex, Halt, Kept, Supervisor, take};

/// A number is a hash of its situation, so that every process gives it the same one. Situations are still compared
/// whole: one whose hash is taken gets the next free number.
pub(super) struct Interner<'a> {
    annex: Annex<'a>,
    written: DashMap<u64, Kept, ahash::RandomState>,
    /// The numbers that no other process has been told of, if any is to be.
    untold: Option<Mutex<Vec<u64>>>,
}

/// Numbers and their situations, on the way to another process.
pub(super) type Entries = Vec<(u64, Box<[u8]>)>;

impl<'a> Interner<'a> {
    pub fn new(supervisor: &'a Supervisor, is_followed: bool) -> Self {
        Self { annex: Annex::new(supervisor), written: DashMap::default(), untold: is_followed.then(Mutex::default) }
    }

    /// It has 63 bits. `bytes` is scratch memory.
    pub fn number(&self, situation: &Situation, bytes: &mut Vec<u8>) -> u64 {
        let phase = match situation.phase {
            Phase::Opening => (0u8, 0),
            Phase::Conforming => (1, 0),
            Phase::Deviated(ending) => (2, ending.class()),
            Phase::Completing { goal, is_due } => (3 + u8::from(is_due), goal),
        };
        bytes.clear();
        let written = postcard::to_extend(&(phase, &situation.markings, &situation.positions), std::mem::take(bytes));
        *bytes = written.expect("it is plain data");
        let mut number = XxHash3_64::oneshot(bytes) >> 1;
        while !self.written.get(&number).map_or_else(|| self.add(number, bytes), |known| self.is(&known, bytes)) {
            number = (number + 1) % (1 << 63);
        }
        number
    }

    /// Whether `number` now stands for `bytes`.
    fn add(&self, number: u64, bytes: &[u8]) -> bool {
        let new = || {
            self.untold.iter().for_each(|untold| untold.lock().expect("nothing panics with it").push(number));
            self.annex.keep(bytes)
        };
        self.is(&self.written.entry(number).or_insert_with(new), bytes)
    }

    fn is(&self, kept: &Kept, bytes: &[u8]) -> bool {
        self.annex.read(kept, |known| known == bytes)
    }

    pub fn len(&self) -> usize {
        self.written.len()
    }

    pub fn situation(&self, number: u64) -> Situation {
        let written = self.written.get(&number).expect("a number is told before its state is expanded");
        let (phase, markings, positions) = self.annex.read(&written, |mut bytes| take(&mut bytes));
        let phase = match phase {
            (0u8, _) => Phase::Opening,
            (2, class) => Phase::Deviated(Ending::of(class)),
            (tag @ (3 | 4), goal) => Phase::Completing { goal, is_due: tag == 4 },
            _ => Phase::Conforming,
        };
        Situation { phase, markings, positions }
    }

    /// The entries that this process has made since the last call.
    pub fn tell(&self) -> Entries {
        let untold = self.untold.iter().flat_map(|it| std::mem::take(&mut *it.lock().expect("nothing panics with it")));
        untold
            .filter_map(|number| {
                Some((number, self.annex.read(self.written.get(&number)?.value(), |bytes| bytes.into())))
            })
            .collect()
    }

    pub fn learn(&self, entries: Entries) {
        for (number, bytes) in entries {
            if !self.is(&self.written.entry(number).or_insert_with(|| self.annex.keep(&bytes)), &bytes) {
                Halt::Cluster("two hosts gave one number to two states; try another number of hosts".to_owned())
                    .raise();
            }
        }
    }
}
