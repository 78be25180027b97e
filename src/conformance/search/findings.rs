//! What a search of one machine found.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use super::lengths::Lengths;
use super::lookout::FEW_STATES;
use super::product::Product;
use super::{Aim, Ending, Search, Wish};
use crate::engine::{Catch, Count, Finish, Label, Listing, Reached, Space, Survey};
use crate::system::Cut;

pub(in crate::conformance) struct Findings {
    pub reached: Reached,
    /// Whether `reached` has every ending, with its number of runs. If not, it has enough for the verdict.
    pub is_counted: bool,
    /// Whether the search stopped so that a larger net can be searched instead.
    pub is_too_small: bool,
    /// Whether it stopped because the user asked for one fault only.
    pub is_first_fault: bool,
    /// With [`Aim::Faults`] or [`Aim::Completion`], a run for each fault.
    pub runs: BTreeMap<Ending, Witness>,
    /// Where the design outgrows the net, if the search was given up for that.
    pub growth: Option<Cut>,
    /// Whether some sequence may leave the design in more than one marking.
    pub has_sets: bool,
    /// The optional percepts without which the design may not go on.
    pub needed_percepts: BTreeSet<Label>,
    /// The graphs that were searched, if they were asked for. There are several if the search was in pieces.
    pub listings: Vec<Listing>,
    /// The passing runs, if the search was in pieces.
    pub(super) passing: Option<Lengths>,
}

/// A run that shows a fault.
#[derive(Clone, PartialEq, Eq)]
pub(in crate::conformance) struct Witness {
    pub labels: Vec<Label>,
    /// Whether it is from a breadth-first search of all runs.
    pub is_shortest: bool,
}

impl Findings {
    /// Finds a run for each fault. `is_whole` says that the product has all runs.
    pub(super) fn new<const N: usize>(search: Search, product: &Product<N>, survey: Survey<N>, is_whole: bool) -> Self {
        let classes = || survey.reached.runs.keys().copied();
        let is_too_small = classes().any(|class| product.stops_at(class));
        let wants_runs = matches!(product.judge.aim, Aim::Faults | Aim::Completion)
            && matches!(search.wish, Wish::AllFaults | Wish::FirstFault)
            && !is_too_small;
        let faults = Vec::from_iter(classes().filter(|&class| wants_runs && Ending::of(class).fault().is_some()));
        if let Some(lookout) = search.lookout.filter(|_| survey.reached.states >= FEW_STATES) {
            lookout.announce(product.judge, faults.iter().copied(), search.supervisor);
        }
        // A round that was given up has been expanded in part, and which part depends on timing.
        let is_complete = survey.reached.finish == Finish::Complete;
        let needed_percepts = if is_complete { product.needed_percepts() } else { BTreeSet::new() };
        let runs = product.real_runs(survey.shortest_runs(product, &faults, search.supervisor)).into_iter();
        let runs = runs.map(|(class, labels)| (Ending::of(class), Witness { labels, is_shortest: is_whole })).collect();
        let wants_listing = search.lists && is_whole && survey.reached.finish != Finish::Stopped;
        Self {
            listings: Vec::from_iter(wants_listing.then(|| survey.list(product, search.supervisor))),
            is_counted: survey.reached.finish != Finish::Stopped,
            is_too_small,
            runs,
            has_sets: product.has_sets(),
            needed_percepts,
            reached: product.real_counts(survey.reached),
            ..Self::of_no_search(0)
        }
    }

    pub(super) fn of_no_search(labels: usize) -> Self {
        Self {
            reached: Reached::nothing(labels),
            is_counted: true,
            is_too_small: false,
            is_first_fault: false,
            runs: BTreeMap::new(),
            growth: None,
            has_sets: false,
            needed_percepts: BTreeSet::new(),
            listings: Vec::new(),
            passing: None,
        }
    }

    /// Adds the cost of a piece of the search, and what it met, but not its runs. Only its `own` labels count.
    pub(super) fn absorb(&mut self, piece: Self, own: Option<&FixedBitSet>) {
        let is_own = |label: usize| own.is_none_or(|own| own.contains(label));
        self.reached.states += piece.reached.states;
        self.reached.edges += piece.reached.edges;
        self.reached.has_cycle |= piece.reached.has_cycle;
        self.reached.labels.extend(piece.reached.labels.ones().filter(|&label| is_own(label)));
        self.needed_percepts.extend(piece.needed_percepts.into_iter().filter(|&label| is_own(label as usize)));
        self.has_sets |= piece.has_sets;
        self.listings.extend(piece.listings);
    }

    /// Adds a fault that was found apart from the search, unless that has a run for it.
    pub(super) fn add_fault(&mut self, Catch { run, classes }: Catch) {
        for class in classes {
            self.reached.runs.entry(class).or_default();
            self.runs.entry(Ending::of(class)).or_insert_with(|| Witness { labels: run.clone(), is_shortest: false });
        }
    }

    pub fn endings(&self) -> impl Iterator<Item = (Ending, &Count)> {
        self.reached.runs.iter().map(|(&class, count)| (Ending::of(class), count))
    }

    pub fn has_fault(&self) -> bool {
        self.endings().any(|(ending, _)| ending.fault().is_some())
    }

    pub fn is_in_pieces(&self) -> bool {
        self.passing.is_some()
    }

    /// What the search left out.
    pub fn cuts(&self) -> impl Iterator<Item = Cut> {
        self.endings().filter_map(|(ending, _)| ending.cut()).chain(self.growth)
    }
}
