//! Finds sets of places that hold at most one token together, so that one small number can say which has it.

use super::effect;
use crate::model::PetriNet;

/// The arcs that the search for groups may follow, for each arc of the net.
const EFFORT_PER_ARC: usize = 64;

/// The search backs up by recursion, so a group that needs more choices than this is not found.
const MOST_CHOICES: usize = 1024;

/// A group's number indexes tables, so a larger one is split.
const LARGEST_GROUP: usize = 1023;

/// Disjoint groups of places: those that the file declares, then those that its arcs show.
/// `most` has, for each place, a number of tokens that it is known to reach.
pub(super) fn groups(net: &PetriNet, most: &[u64]) -> Vec<Vec<usize>> {
    let effects: Vec<_> = net.transitions.iter().map(effect).collect();
    let [mut producers, mut consumers] = [(); 2].map(|()| vec![Vec::new(); net.places.len()]);
    for (transition, effect) in effects.iter().enumerate() {
        for &(place, change) in effect {
            let lists = if change > 0 { &mut producers } else { &mut consumers };
            lists[place].push(transition);
        }
    }
    let effort = EFFORT_PER_ARC * (effects.iter().map(Vec::len).sum::<usize>() + 4096);
    let places = net.places.len();
    let mut search = Search {
        net,
        most,
        added: vec![0; effects.len()],
        effects,
        producers,
        consumers,
        is_taken: vec![false; places],
        is_in: vec![false; places],
        effort,
    };
    let mut groups = Vec::new();
    for unit in &net.units {
        groups.extend(search.take(unit.clone()));
    }
    // A group grows backwards along the arcs, so those that begin at the places written last grow largest.
    for place in (0..places).rev() {
        if !search.is_taken[place] {
            groups.extend(search.grow(place).and_then(|group| search.take(group)));
        }
    }
    groups.iter().flat_map(|group| group.chunks(LARGEST_GROUP)).map(<[usize]>::to_vec).collect()
}

/// A group that is being grown.
#[derive(Default)]
struct Group {
    places: Vec<usize>,
    /// At the start.
    tokens: u64,
    /// Transitions that add to it, and have several places that could belong to it.
    undecided: Vec<usize>,
}

struct Search<'a> {
    net: &'a PetriNet,
    most: &'a [u64],
    effects: Vec<Vec<(usize, i128)>>,
    producers: Vec<Vec<usize>>,
    consumers: Vec<Vec<usize>>,
    is_taken: Vec<bool>,
    /// Marks the group at hand.
    is_in: Vec<bool>,
    /// For each transition, the tokens that it puts into that group.
    added: Vec<i128>,
    effort: usize,
}

impl Search<'_> {
    /// The places of `group` that no other has, unless the start or a single firing puts two tokens in them.
    fn take(&mut self, mut group: Vec<usize>) -> Option<Vec<usize>> {
        group.sort_unstable();
        group.dedup();
        group.retain(|&place| self.is_taken.get(place) == Some(&false) && self.most[place] <= 1);
        group.iter().for_each(|&place| self.mark(place, true));
        let fits = group.iter().map(|&place| self.net.places[place].tokens).sum::<u64>() <= 1
            && group.iter().flat_map(|&place| &self.producers[place]).all(|&transition| self.added[transition] <= 1);
        group.iter().for_each(|&place| self.mark(place, false));
        (fits && group.len() > 1).then(|| {
            group.iter().for_each(|&place| self.is_taken[place] = true);
            group
        })
    }

    /// A set with `first` in it that no transition adds a token to without taking one.
    fn grow(&mut self, first: usize) -> Option<Vec<usize>> {
        let mut group = Group::default();
        let is_closed = self.close(&mut group, first);
        // What a token can go on to joins too, if the set can be closed again with it.
        let mut next = 0;
        while let Some(&place) = group.places.get(next).filter(|_| self.effort > 0) {
            let after = self.consumers[place].iter().flat_map(|&transition| &self.effects[transition]);
            for place in Vec::from_iter(after.filter(|(_, change)| *change > 0).map(|&(place, _)| place)) {
                self.effort = self.effort.saturating_sub(1);
                _ = !self.is_taken[place] && self.close(&mut group, place);
            }
            next += 1;
        }
        group.places.iter().for_each(|&place| self.mark(place, false));
        is_closed.then_some(group.places)
    }

    /// Adds `first` and a source for each token that then comes into the group, or else changes nothing.
    fn close(&mut self, group: &mut Group, first: usize) -> bool {
        let (places, undecided) = (group.places.len(), group.undecided.len());
        let is_closed = self.include(group, first) && self.decide(group);
        if !is_closed {
            self.shrink(group, places, undecided);
        }
        is_closed
    }

    /// Chooses a source for each undecided transition, the one with the fewest first, and backs up where that fails.
    fn decide(&mut self, group: &mut Group) -> bool {
        let choices = group.undecided.iter().filter_map(|&transition| self.sources(group, transition));
        let Some(mut sources) = choices.min_by_key(Vec::len) else {
            group.undecided.clear();
            return true;
        };
        // A place that few transitions add to is likelier to be one thread's own than a lock or a counter.
        sources.sort_by_key(|&place| (self.is_taken[place], self.producers[place].len()));
        group.undecided.len() < MOST_CHOICES && sources.into_iter().any(|source| self.close(group, source))
    }

    /// Adds `first` and each source that has no rival. It fails if a transition is left with none.
    fn include(&mut self, group: &mut Group, first: usize) -> bool {
        let (mut next, mut open) = (Some(first).filter(|&place| self.fits(group, place)), Vec::new());
        next.is_some()
            && loop {
                if let Some(place) = next.take() {
                    group.places.push(place);
                    group.tokens += self.net.places[place].tokens;
                    self.mark(place, true);
                    open.extend(&self.producers[place]);
                }
                let Some(transition) = open.pop() else { break true };
                match self.sources(group, transition).as_deref() {
                    None => {}
                    Some([]) => break false,
                    Some(&[only]) => next = Some(only),
                    Some(_) => group.undecided.push(transition),
                }
            }
    }

    /// The places that could give the token that `transition` adds to the group. Nothing, if it has one already.
    fn sources(&mut self, group: &Group, transition: usize) -> Option<Vec<usize>> {
        self.effort = self.effort.saturating_sub(self.effects[transition].len());
        let taken = || self.effects[transition].iter().filter(|(_, change)| *change < 0).map(|&(place, _)| place);
        (!taken().any(|place| self.is_in[place])).then(|| taken().filter(|&place| self.fits(group, place)).collect())
    }

    fn fits(&self, group: &Group, place: usize) -> bool {
        self.effort > 0
            && !self.is_in[place]
            && self.most[place] <= 1
            && group.tokens + self.net.places[place].tokens <= 1
            && self.producers[place].iter().all(|&producer| self.added[producer] == 0)
    }

    fn shrink(&mut self, group: &mut Group, places: usize, undecided: usize) {
        for place in group.places.drain(places..) {
            group.tokens -= self.net.places[place].tokens;
            self.mark(place, false);
        }
        group.undecided.truncate(undecided);
    }

    /// Puts a place into the group at hand, or takes it out.
    fn mark(&mut self, place: usize, is_in: bool) {
        self.is_in[place] = is_in;
        for &transition in &self.producers[place] {
            let effect = &self.effects[transition];
            let (_, change) = effect[effect.partition_point(|&(other, _)| other < place)];
            self.added[transition] += if is_in { change } else { -change };
        }
    }
}
