//! Searches the parts that a search has handed over and what follows them, and adds it all up.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ahash::AHashMap;
use fixedbitset::FixedBitSet;

use super::handover::{Entrance, Handovers};
use super::judge::{Judge, Machine, Phase, Situation};
use super::lengths::Lengths;
use super::{Ending, Findings, Search, Wish};
use crate::engine::{Count, Label};
use crate::monitor::{Monitor, Pattern};
use crate::reduce::Part;
use crate::system::Marking;

struct Pieces<'a> {
    search: Search<'a>,
    judge: Judge<'a>,
    pattern: &'a Pattern,
    handovers: &'a Handovers<'a>,
    /// What all searches so far have met.
    all: Findings,
    parts: AHashMap<(usize, Part, Option<Label>), Lengths>,
    /// The runs up to the end of a `par`, with the earliest `par` first.
    joined: BTreeMap<(Reverse<usize>, Marking), Lengths>,
    passing: Option<Lengths>,
}

/// What a search of the whole would have found, given the search up to its handovers. Nothing, unless it all passes.
pub(super) fn add_up(
    search: Search,
    judge: Judge,
    pattern: &Pattern,
    handovers: &Handovers,
    first: Findings,
) -> Option<Findings> {
    let search = Search { wish: if search.wish == Wish::Size { Wish::Size } else { Wish::Pass }, ..search };
    let all = Findings::of_no_search(judge.machine.labels());
    let (parts, joined) = Default::default();
    let mut pieces = Pieces { search, judge, pattern, handovers, all, parts, joined, passing: None };
    pieces.add_stretch(judge, first, Lengths::one(0))?;
    while let Some(((Reverse(par), marking), before)) = pieces.joined.pop_first() {
        let positions = judge.monitor.after_par(&judge.monitor.outer_pars()[par]);
        let start = Situation { phase: Phase::Conforming, markings: vec![marking], positions };
        let judge = Judge { start: Some(&start), ..judge };
        pieces.add_stretch(judge, search.guided(judge, pattern, search.limits(Some(handovers))), before)?;
    }
    let mut passing = pieces.passing?;
    if judge.start.is_none() {
        passing = passing.that_have_a_token();
    }
    let mut all = pieces.all;
    let total = passing.total();
    all.is_counted = total.is_some();
    all.reached.runs.insert(Ending::Passes.class(), Some(total.unwrap_or(Count::from(1))).filter(|it| !it.is_zero())?);
    all.passing = Some(passing);
    Some(all)
}

impl Pieces<'_> {
    /// Adds a search from one join to the next forks, which the runs `before` lead to.
    fn add_stretch(&mut self, judge: Judge, mut findings: Findings, before: Lengths) -> Option<()> {
        let mut endings = self.search.lengths(judge, self.pattern, Some(self.handovers), &mut findings)?;
        // The numbers of handovers depend on timing, and every host must search the parts in one order.
        endings
            .sort_by_key(|(it, _)| if let Ending::Divides(it) = it { Some(&self.handovers.get(*it).0) } else { None });
        self.all.absorb(findings, None);
        for (ending, lengths) in endings {
            let runs = lengths.then(&before);
            let Ending::Divides(number) = ending else {
                self.passing = self.passing.take().into_iter().chain([runs]).reduce(Lengths::or);
                continue;
            };
            let (entrance, division) = self.handovers.get(number);
            self.all.reached.labels.extend(entrance.first.map(|label| label as usize));
            let mut inside = Lengths::one(0);
            for part in &division.parts {
                inside = inside.beside(self.part(entrance, part)?);
            }
            let runs = runs.then(&Lengths::one(entrance.first.iter().len())).then(&inside);
            let key = (Reverse(entrance.par), division.after.clone());
            let earlier = self.joined.remove(&key);
            self.joined.insert(key, earlier.into_iter().fold(runs, Lengths::or));
        }
        Some(())
    }

    /// The runs of a part, after the entrance's token.
    fn part(&mut self, entrance: &Entrance, part: &Part) -> Option<&Lengths> {
        let par = &self.judge.monitor.outer_pars()[entrance.par].pattern;
        let own = Vec::from_iter(part.pattern_of(par).labels());
        let key = (entrance.par, part.clone(), entrance.first.filter(|label| own.contains(label)));
        if !self.parts.contains_key(&key) {
            let (pattern, whole) = (part.reference(par), self.judge.machine);
            let (machine, monitor) =
                (Machine::new(whole.lowered, part.net(&whole.stepper.net)), Monitor::new(&pattern));
            let judge = Judge::new(&machine, &monitor, self.judge.aim);
            let mut start = Situation { phase: Phase::Conforming, ..judge.opening() };
            start.positions = key.2.iter().fold(start.positions, |at, &label| monitor.outlook(&at).after(label));
            let judge = Judge { start: Some(&start), ..judge };
            let mut findings = self.search.run(judge, &pattern);
            let (_, runs) = self.search.lengths(judge, &pattern, None, &mut findings)?.pop()?;
            self.all.absorb(findings, Some(&FixedBitSet::from_iter(own.into_iter().map(|label| label as usize))));
            self.parts.insert(key.clone(), runs.without(part.extra_tokens()));
        }
        self.parts.get(&key)
    }
}

impl Search<'_> {
    /// The runs of each ending of a search. Nothing, unless they all pass or are handed over.
    fn lengths(
        &self,
        judge: Judge,
        pattern: &Pattern,
        handovers: Option<&Handovers>,
        findings: &mut Findings,
    ) -> Option<Vec<(Ending, Lengths)>> {
        let endings = Vec::from_iter(findings.endings().map(|(ending, _)| ending));
        if findings.growth.is_some() || !endings.iter().all(|ending| ending.conforms()) {
            return None;
        }
        let same_for_all = match findings.passing.take() {
            Some(passing) => passing,
            None if !findings.is_counted => Lengths::Unknown,
            // Each state leads to an ending and each ending to a pass, so one cycle makes the whole count infinite.
            None if findings.reached.has_cycle => Lengths::Infinite,
            None => {
                let mut lengths = std::mem::take(&mut findings.reached.lengths);
                if lengths.is_empty() {
                    lengths = self.in_layers(judge, pattern, handovers).reached.lengths;
                }
                return Some(lengths.into_iter().map(|(class, it)| (Ending::of(class), Lengths::Finite(it))).collect());
            }
        };
        Some(endings.into_iter().map(|ending| (ending, same_for_all.clone())).collect())
    }
}
