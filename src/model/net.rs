//! A place/transition net.

/// A Petri net with weighted arcs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PetriNet {
    /// Its name.
    pub name: String,
    /// The places, in the order written.
    pub places: Vec<NetPlace>,
    /// The transitions, in the order written.
    pub transitions: Vec<NetTransition>,
    /// Disjoint groups of places, each of which the file says never holds more than one token in all.
    /// They are a hint for packing, and no answer rests on them.
    pub units: Vec<Vec<usize>>,
}

/// A place of a [`PetriNet`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NetPlace {
    /// What reports call it.
    pub name: String,
    /// Its tokens at the start.
    pub tokens: u64,
}

/// A transition of a [`PetriNet`]. Each list has a place at most once, with a weight above zero, in order of place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NetTransition {
    /// What reports call it.
    pub name: String,
    /// The places that it takes from, by position, with how many tokens.
    pub inputs: Vec<(usize, u64)>,
    /// The places that it adds to, likewise.
    pub outputs: Vec<(usize, u64)>,
}
