//! What a search can meet beside states, and the classes by which the engine knows them.

use std::sync::{Mutex, MutexGuard};

use ahash::AHashMap;
use serde::{Deserialize, Serialize};

use crate::engine::{Class, take, to_bytes};
use crate::machine::Flaw;
use crate::monitor::property::Decision;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Ending {
    /// A state shows this.
    In(Finding),
    /// A step does. It is a class apart, as the engine finds the shortest run of a class by its last state.
    By(Finding),
    Cut(u32),
    /// A state has more steps, or a target more bits, than there is room for.
    Cramped {
        bits: usize,
        steps: usize,
    },
    /// The state is one of those that a later pass looks for.
    Goal,
}

/// What a run is shown for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Finding {
    Flaw(Flaw),
    Decision(Decision),
}

/// Numbers endings as they are met, so the numbers depend on threads.
#[derive(Default)]
pub(super) struct Classes(Mutex<(AHashMap<Ending, Class>, Vec<Ending>)>);

impl Classes {
    pub fn class(&self, ending: &Ending) -> Class {
        let (classes, endings) = &mut *self.lock();
        *classes.entry(ending.clone()).or_insert_with(|| {
            endings.push(ending.clone());
            endings.len() as Class - 1
        })
    }

    pub fn ending(&self, class: Class) -> Ending {
        self.lock().1[class as usize].clone()
    }

    pub fn spell(&self, class: Class) -> Vec<u32> {
        to_bytes(&self.ending(class)).into_iter().map(u32::from).collect()
    }

    pub fn spelled(&self, spelling: &[u32]) -> Class {
        self.class(&take(&mut &Vec::from_iter(spelling.iter().map(|&byte| byte as u8))[..]))
    }

    fn lock(&self) -> MutexGuard<'_, (AHashMap<Ending, Class>, Vec<Ending>)> {
        self.0.lock().expect("nothing halts with it")
    }
}
