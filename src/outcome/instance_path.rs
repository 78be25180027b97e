//! Where an instance of a step stands in its process.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

/// An instance of a step of a process, and those above it. It shares those with every other path that leads through
/// them, so a run takes no more memory for being deep.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<(String, usize)>", into = "Vec<(String, usize)>")]
pub struct InstancePath(Option<Arc<Link>>);

struct Link {
    above: InstancePath,
    name: String,
    position: usize,
    depth: usize,
    /// A hash of all positions, from the root down to this one.
    digest: u64,
}

impl InstancePath {
    /// From the root down, each step's name, and its position among the instances that its parent can have.
    pub fn steps(&self) -> Vec<(&str, usize)> {
        let mut steps = Vec::from_iter(self.links().map(|link| (link.name.as_str(), link.position)));
        steps.reverse();
        steps
    }

    pub(crate) fn child(&self, name: String, position: usize) -> Self {
        let depth = self.0.as_ref().map_or(0, |link| link.depth + 1);
        let digest = XxHash3_64::oneshot_with_seed(self.digest(), &position.to_le_bytes());
        Self(Some(Arc::new(Link { above: self.clone(), name, position, depth, digest })))
    }

    /// The name of the instance's own step.
    pub(crate) fn name(&self) -> &str {
        self.0.as_ref().map_or("", |link| &link.name)
    }

    /// The number of instances above it.
    pub(crate) fn depth(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.depth)
    }

    /// This path, its parent's, and so on to the root's.
    pub(crate) fn ancestry(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |path| Some(&path.0.as_ref()?.above)).filter(|path| path.0.is_some())
    }

    fn links(&self) -> impl Iterator<Item = &Link> {
        self.ancestry().filter_map(|path| path.0.as_deref())
    }

    fn digest(&self) -> u64 {
        self.0.as_ref().map_or(0, |link| link.digest)
    }
}

impl PartialEq for InstancePath {
    fn eq(&self, other: &Self) -> bool {
        let is_shared = self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr);
        is_shared || self.digest() == other.digest() && self.steps() == other.steps()
    }
}

impl Eq for InstancePath {}

impl Hash for InstancePath {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest().hash(state);
    }
}

impl fmt::Debug for InstancePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps().fmt(f)
    }
}

impl From<Vec<(String, usize)>> for InstancePath {
    fn from(steps: Vec<(String, usize)>) -> Self {
        steps.into_iter().fold(Self::default(), |above, (name, position)| above.child(name, position))
    }
}

impl From<InstancePath> for Vec<(String, usize)> {
    fn from(path: InstancePath) -> Self {
        path.steps().into_iter().map(|(name, position)| (name.to_owned(), position)).collect()
    }
}

/// Left to itself, a long path would be dropped by a recursion as deep.
impl Drop for Link {
    fn drop(&mut self) {
        let mut above = self.above.0.take();
        while let Some(mut link) = above.and_then(Arc::into_inner) {
            above = link.above.0.take();
        }
    }
}
