//! The paths of the instances that have been told of. Each is made once, for all the moves of every run.

use std::sync::Mutex;

use indexmap::IndexMap;

use super::moves::Place;
use super::program::{Program, ROOT};
use crate::outcome::InstancePath;

/// Each is found by its parent's position here, and its own rank under that parent.
#[derive(Default)]
pub struct Paths(Mutex<IndexMap<(Option<usize>, usize), InstancePath, ahash::RandomState>>);

impl Paths {
    /// That of the instance which these places lead to, from the root down.
    pub fn get(&self, program: &Program, places: impl IntoIterator<Item = Place>) -> InstancePath {
        let mut known = self.0.lock().expect("nothing halts with it");
        let mut below = |parent: Option<usize>, rank, step| {
            known.get_index_of(&(parent, rank)).unwrap_or_else(|| {
                let above = parent.map(|parent| known[parent].clone()).unwrap_or_default();
                known.insert_full((parent, rank), above.child(program.step_name(step).to_owned(), rank)).0
            })
        };
        let (mut at, mut step) = (below(None, 0, ROOT), &program.steps[ROOT]);
        for place in places {
            let child = place.child(step);
            (at, step) = (below(Some(at), place.rank(step), child), &program.steps[child]);
        }
        known[at].clone()
    }
}
