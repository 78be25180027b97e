//! Which flows of a reference the passing runs take.
//!
//! Each flow is a pattern of its own, and is covered if the design has a run that passes against it.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use ahash::AHashSet;
use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::reference::Tokens;
use super::search::{Aim, Judge, Machine, Search, Sketch};
use crate::engine::Label;
use crate::monitor::{Monitor, Pattern};
use crate::outcome::{Coverage, CoverageUnit, RegionCoverage, Uncovered};
use crate::source::Span;

const MOST_FLOWS: usize = 10_000;

/// The region taken at each written choice that a flow passes through, in the order met, with the choice.
type Choices<'a> = Vec<(usize, &'a Pattern)>;

/// What makes a flow or a region the same in every view: the region taken at each choice, and where that is written.
type Key = Vec<(usize, Span)>;

/// Measures a check in which nothing fails. `seen` holds the tokens of its runs.
pub(super) fn measure(machine: &Machine, search: Search, seen: &FixedBitSet, name: Span) -> Coverage {
    let Tokens { pattern: whole, views, .. } = &machine.lowered.graph.wiring.tokens;
    let mut times = vec![0; seen.len()];
    whole.labels().for_each(|label| times[label as usize] += 1);
    let round = views.first().unwrap_or(whole);
    let meter = Meter { machine, search, seen, times: &times, whole, round, has_stop: whole.has_stop(), name };
    let (unit, mut judged) = meter.judge(&|_| true);
    for round in views.iter().skip(1) {
        let doubtful = AHashSet::from_iter(judged.iter().filter(|it| it.0.is_some()).map(|it| it.1.clone()));
        if doubtful.is_empty() {
            break;
        }
        let (_, again) = Meter { round, ..meter }.judge(&|key| doubtful.contains(key));
        let covered = AHashSet::from_iter(again.into_iter().filter(|it| it.0.is_none()).map(|it| it.1));
        judged.iter_mut().filter(|it| covered.contains(&it.1)).for_each(|it| it.0 = None);
    }
    sum_up(unit, judged)
}

fn key(choices: &Choices) -> Key {
    choices
        .iter()
        .filter_map(
            |&(region, choice)| if let Pattern::Alt(_, span) = choice { Some((region, (*span)?)) } else { None },
        )
        .collect()
}

/// `judged` has each flow or region, with what to say if it is not covered.
fn sum_up(unit: CoverageUnit, judged: Vec<(Option<Uncovered>, Key)>) -> Coverage {
    let mut regions = BTreeMap::new();
    for (uncovered, key) in &judged {
        for &(region, choice) in key {
            let it = regions.entry((choice, region)).or_insert(RegionCoverage { choice, region, total: 0, covered: 0 });
            (it.total, it.covered) = (it.total + 1, it.covered + usize::from(uncovered.is_none()));
        }
    }
    let (total, regions) = (judged.len(), regions.into_values().collect());
    Coverage { unit, total, uncovered: judged.into_iter().filter_map(|it| it.0).collect(), regions }
}

#[derive(Clone, Copy)]
struct Meter<'a> {
    machine: &'a Machine<'a>,
    search: Search<'a>,
    seen: &'a FixedBitSet,
    /// How often each token is written.
    times: &'a [usize],
    whole: &'a Pattern,
    /// The same, or a view of it.
    round: &'a Pattern,
    has_stop: bool,
    name: Span,
}

impl Meter<'_> {
    /// The flows that are wanted, or if there are too many the regions, each with what to say if it is not covered.
    fn judge(&self, is_wanted: &(dyn Fn(&Key) -> bool + Sync)) -> (CoverageUnit, Vec<(Option<Uncovered>, Key)>) {
        let Some(flows) = flows(self.round) else { return (CoverageUnit::Regions, self.regions(is_wanted)) };
        // Every passing run is a trace of some flow.
        let in_doubt = flows.len() > 1;
        let wanted = flows.into_par_iter().with_min_len(self.fewest_together()).filter(|flow| is_wanted(&key(flow)));
        (
            CoverageUnit::Flows,
            wanted.map(|flow| (in_doubt.then(|| self.uncovered_flow(&flow)).flatten(), key(&flow))).collect(),
        )
    }

    /// Searches that are followed go one after another.
    fn fewest_together(&self) -> usize {
        if self.search.supervisor.is_followed() { usize::MAX } else { 1 }
    }

    fn uncovered_flow(&self, choices: &Choices) -> Option<Uncovered> {
        let regions = Vec::from_iter(choices.iter().map(|&(region, choice)| (choice, &choice.parts()[region])));
        let is_nested = regions.windows(2).all(|pair| pair[0].1.walk().any(|part| std::ptr::eq(part, pair[1].0)));
        // Where each choice lies inside the one before, the innermost region belongs to this flow alone.
        if is_nested && !self.has_stop && regions.last().is_some_and(|&(_, region)| self.is_shown(region)) {
            return None;
        }
        let mut resolver = Resolver::new(choices.clone());
        let flow = resolver.resolve(self.round);
        let is_unseen = |&&(region, choice): &&(usize, &Pattern)| self.needs_unseen(&choice.parts()[region]);
        let unseen = choices.iter().find(is_unseen);
        if !self.needs_unseen(&flow) && self.has_run(with_other_rounds(&flow, &mut resolver.loops.into_iter(), true)) {
            return None;
        }
        Some(self.describe(&flow, unseen.or(choices.last()).map(|&(_, choice)| choice)))
    }

    fn regions(&self, is_wanted: &(dyn Fn(&Key) -> bool + Sync)) -> Vec<(Option<Uncovered>, Key)> {
        let mut paths = Vec::new();
        list_regions(self.round, &mut Vec::new(), &mut paths);
        let taken = OnceLock::new();
        let has_run = |path: &Vec<usize>| match taken.get_or_init(|| self.regions_taken(paths.len())) {
            Some(taken) => taken.contains(path),
            None => self.has_run(force(self.round, path)),
        };
        let judged = paths.par_iter().with_min_len(self.fewest_together()).filter_map(|path| {
            let choice = path[..path.len() - 1].iter().fold(self.round, |pattern, &part| &pattern.parts()[part]);
            let region = &choice.parts()[path[path.len() - 1]];
            let key = Some(key(&vec![(path[path.len() - 1], choice)])).filter(is_wanted)?;
            let is_covered = self.is_shown(region) || !self.needs_unseen(region) && has_run(path);
            Some(((!is_covered).then(|| self.describe(region, Some(choice))), key))
        });
        judged.collect()
    }

    /// The paths of all regions that are covered, if that takes no more than one run through each of so many would.
    fn regions_taken(&self, regions: usize) -> Option<AHashSet<Vec<usize>>> {
        if self.machine.lowered.graph.is_repeated || !Sketch::can_follow(self.round) {
            return None;
        }
        let (monitor, budget) = (Monitor::new(self.round), 4 * regions * self.round.labels().count());
        let sketch = Sketch::new(Judge::new(self.machine, &monitor, Aim::Passes), budget, self.search.supervisor)?;
        sketch.regions_taken(self.round, budget)
    }

    /// Whether a token comes that only this region has. As nothing fails, it is part of a passing run.
    fn is_shown(&self, region: &Pattern) -> bool {
        region.labels().any(|label| self.times[label as usize] == 1 && self.seen[label as usize])
    }

    /// Whether every trace of the pattern has a token that no run has. A `stop` may cut any token off.
    fn needs_unseen(&self, pattern: &Pattern) -> bool {
        fn needs(pattern: &Pattern, is_unseen: &impl Fn(Label) -> bool) -> bool {
            match pattern {
                Pattern::Token(label, _) => is_unseen(*label),
                Pattern::Alt(..) | Pattern::EitherOrBoth(_) => {
                    pattern.parts().iter().all(|part| needs(part, is_unseen))
                }
                _ => pattern.parts().iter().any(|part| needs(part, is_unseen)),
            }
        }
        !self.has_stop && needs(pattern, &|label| !self.seen[label as usize])
    }

    fn has_run(&self, mut pattern: Pattern) -> bool {
        if self.machine.lowered.graph.is_repeated {
            let other_rounds = Pattern::Round(Box::new(self.whole.clone())).any_times();
            pattern = Pattern::Seq(vec![other_rounds, Pattern::Round(Box::new(pattern))]);
        }
        self.search.has_passing_run(Judge::new(self.machine, &Monitor::new(&pattern), Aim::Passes), &pattern)
    }

    fn describe(&self, pattern: &Pattern, choice: Option<&Pattern>) -> Uncovered {
        let wiring = &self.machine.lowered.graph.wiring;
        let mut tokens = Vec::new();
        written_labels(pattern, &mut |label| tokens.push(wiring.index.spelling(wiring.tokens[label].name).to_owned()));
        let span = if let Some(&Pattern::Alt(_, Some(span))) = choice { span } else { self.name };
        Uncovered { tokens, span }
    }
}

/// The labels of a pattern, less the descendants of its goals and the copies that a view does not follow.
fn written_labels(pattern: &Pattern, each: &mut impl FnMut(Label)) {
    match pattern {
        Pattern::Token(label, _) => each(*label),
        Pattern::EitherOrBoth(parts) => written_labels(&parts[0], each),
        Pattern::Alt(parts, None) if matches!(parts[..], [Pattern::Loop(_), _]) => {}
        Pattern::Alt(parts, None) => parts.iter().take(1).for_each(|part| written_labels(part, each)),
        Pattern::Par(parts) if parts.iter().any(|part| matches!(part, Pattern::Alt(_, None))) => {
            written_labels(parts.iter().find(|part| !matches!(part, Pattern::Alt(_, None))).unwrap_or(&parts[0]), each)
        }
        _ => pattern.parts().iter().for_each(|part| written_labels(part, each)),
    }
}

/// Whether a flow has a token, beside those of the copies and rounds that its view does not follow.
fn has_own_token(flow: &Pattern) -> bool {
    let is_unfollowed = |it: &Pattern| matches!(it, Pattern::Alt(parts, None) if parts.len() == 1);
    match flow {
        // Where a block has no choice, no copy is followed, and all count.
        Pattern::Token(..) | Pattern::Par(_) | Pattern::Alt(_, None) if flow.parts().iter().all(is_unfollowed) => {
            flow.labels().next().is_some()
        }
        Pattern::Alt(parts, None) if matches!(parts[..], [_] | [Pattern::Loop(_), _]) => false,
        _ => flow.parts().iter().any(has_own_token),
    }
}

/// Every flow that has a token, unless there are too many.
fn flows(round: &Pattern) -> Option<Vec<Choices<'_>>> {
    let (going, stopped) = count_flows(round);
    // Flows without a token are in that count, and are too few to matter in any real reference.
    if going.saturating_add(stopped) > 4 * MOST_FLOWS {
        return None;
    }
    let (mut flows, mut choices) = (Vec::new(), Choices::new());
    loop {
        let mut resolver = Resolver::new(choices);
        let has_token = has_own_token(&resolver.resolve(round));
        choices = resolver.choices;
        flows.extend(has_token.then(|| choices.clone()));
        while choices.pop_if(|(region, choice)| *region + 1 == choice.parts().len()).is_some() {}
        match choices.last_mut() {
            Some((region, _)) => *region += 1,
            None => return (flows.len() <= MOST_FLOWS).then_some(flows),
        }
    }
}

/// How many flows go on after the pattern, and how many stop inside it.
fn count_flows(pattern: &Pattern) -> (usize, usize) {
    let parts = pattern.parts().iter().map(count_flows);
    let sum_of_products =
        |pairs: &[(usize, usize)]| pairs.iter().fold(0usize, |sum, (a, b)| sum.saturating_add(a.saturating_mul(*b)));
    match pattern {
        Pattern::Stop => (0, 1),
        Pattern::EitherOrBoth(_) | Pattern::Alt(_, None) => (1, 0),
        Pattern::Alt(..) => parts.fold((0, 0), |all, it| (all.0.saturating_add(it.0), all.1.saturating_add(it.1))),
        Pattern::Par(_) => parts.fold((1, 0), |all, it| {
            (all.0.saturating_mul(it.0), sum_of_products(&[(all.0, it.1), (all.1, it.0), (all.1, it.1)]))
        }),
        _ => parts.fold((1, 0), |all, it| (all.0.saturating_mul(it.0), sum_of_products(&[(all.0, it.1), (all.1, 1)]))),
    }
}

/// Follows given choices through a pattern. Where they run out, it takes the first region and notes that.
struct Resolver<'a> {
    choices: Choices<'a>,
    met: usize,
    stopped: bool,
    /// The bodies of the loops met, as written.
    loops: Vec<&'a Pattern>,
}

impl<'a> Resolver<'a> {
    fn new(choices: Choices<'a>) -> Self {
        Self { choices, met: 0, stopped: false, loops: Vec::new() }
    }

    fn resolve(&mut self, pattern: &'a Pattern) -> Pattern {
        match pattern {
            Pattern::Alt(regions, Some(_)) => {
                if self.met == self.choices.len() {
                    self.choices.push((0, pattern));
                }
                self.met += 1;
                self.resolve(&regions[self.choices[self.met - 1].0])
            }
            Pattern::Seq(parts) => {
                Pattern::Seq(parts.iter().map_while(|it| (!self.stopped).then(|| self.resolve(it))).collect())
            }
            Pattern::Par(parts) => {
                let mut any_stopped = false;
                let region = |part| (self.resolve(part), any_stopped |= std::mem::take(&mut self.stopped)).0;
                let regions = parts.iter().map(region).collect();
                self.stopped = any_stopped;
                Pattern::Par(regions)
            }
            Pattern::Loop(body) => {
                self.loops.push(body);
                Pattern::Loop(Box::new(self.resolve(body)))
            }
            _ => {
                self.stopped |= *pattern == Pattern::Stop;
                pattern.clone()
            }
        }
    }
}

/// Lets each loop of a flow take it in some round only. `is_last` says that no token follows in the flow.
fn with_other_rounds<'a>(flow: &Pattern, loops: &mut impl Iterator<Item = &'a Pattern>, is_last: bool) -> Pattern {
    match flow {
        Pattern::Alt(_, None) => flow.clone(),
        Pattern::Loop(body) => {
            let written = loops.next().expect("each loop of a flow was met");
            some_round(with_other_rounds(body, loops, is_last), written, is_last)
        }
        _ => {
            let last_with_token = flow.parts().iter().rposition(|part| part.labels().next().is_some()).unwrap_or(0);
            let mut is_last_part =
                (0..).map(|at| is_last && (at >= last_with_token || matches!(flow, Pattern::Par(_))));
            flow.map(|part| with_other_rounds(part, loops, is_last_part.next() == Some(true)))
        }
    }
}

/// One round as `chosen`, among any others. A `stop` may end a later round only if that cuts off nothing.
fn some_round(chosen: Pattern, written: &Pattern, is_last: bool) -> Pattern {
    let later = if is_last { written.clone() } else { written.without_stops() };
    Pattern::Seq(vec![written.without_stops().any_times(), chosen, later.any_times()])
}

/// Adds the path, part by part, to each region of each written choice.
fn list_regions(pattern: &Pattern, path: &mut Vec<usize>, paths: &mut Vec<Vec<usize>>) {
    for (at, part) in pattern.parts().iter().enumerate().filter(|_| !matches!(pattern, Pattern::Alt(_, None))) {
        path.push(at);
        paths.extend(matches!(pattern, Pattern::Alt(_, Some(_))).then(|| path.clone()));
        list_regions(part, path, paths);
        path.pop();
    }
}

/// The traces of `pattern` that pass through the region at `path`.
fn force(pattern: &Pattern, path: &[usize]) -> Pattern {
    let Some((&chosen, rest)) = path.split_first() else { return pattern.clone() };
    let forced = force(&pattern.parts()[chosen], rest);
    match pattern {
        Pattern::Alt(..) => forced,
        Pattern::Loop(written) => some_round(forced, written, true),
        _ => {
            let mut positions = 0..;
            pattern.map(|part| match positions.next().unwrap_or(0) {
                at if at == chosen => forced.clone(),
                at if at > chosen && matches!(pattern, Pattern::Seq(_)) => part.clone(),
                _ => part.without_stops(),
            })
        }
    }
}
