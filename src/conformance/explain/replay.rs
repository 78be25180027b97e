//! Confirms a failing run on the unreduced net, and finds one execution that gives it.

use std::rc::Rc;

use ahash::AHashMap;

use crate::conformance::lower::{Deed, Lowered};
use crate::conformance::search::{Ending, Firing, Judge, Machine, Prospect, Situation};
use crate::engine::Label;
use crate::monitor::Outlook;
use crate::outcome::FaultKind;
use crate::system::{Cut, Marking, Scratch, Stepper};

/// The effort that one step of a replay may take, if the search itself was cut short.
const EFFORT_AFTER_A_LIMIT: usize = 400_000;

/// The markings that a [`Replayer`] remembers.
const MOST_REMEMBERED: usize = 1 << 17;

pub(super) struct Step {
    pub label: Label,
    /// An ignored percept has none.
    pub deed: Option<Deed>,
    pub before: Marking,
}

pub(super) struct Replay<'a> {
    pub lowered: &'a Lowered<'a>,
    pub stepper: &'a Stepper,
    pub steps: Vec<Step>,
    /// Where the execution ends: after the offending token, or where the design is silent.
    pub last: Marking,
    /// What can come in place of the offending token, or else after the run.
    prospect: Rc<Prospect>,
}

/// Replays runs on one net. Those of different faults mostly begin alike, so it remembers what follows a situation.
pub(super) struct Replayer<'a> {
    judge: Judge<'a>,
    scratch: Scratch,
    prospects: AHashMap<Situation, Rc<Prospect>>,
    remembered: usize,
}

impl<'a> Replayer<'a> {
    pub fn new(judge: Judge<'a>, is_exact: bool) -> Self {
        let scratch = judge.machine.stepper.scratch(if is_exact { usize::MAX } else { EFFORT_AFTER_A_LIMIT });
        Self { judge, scratch, prospects: AHashMap::new(), remembered: 0 }
    }

    /// Nothing, if the run does not end so.
    pub fn replay(&mut self, ending: Ending, run: &[Label]) -> Option<Replay<'a>> {
        let (lowered, stepper) = (self.judge.machine.lowered, &self.judge.machine.stepper);
        let offender = if let Ending::Deviates(_, label) = ending { Some(label) } else { None };
        let mut passed: Vec<(Situation, Vec<Firing>)> = Vec::new();
        let mut now = self.judge.opening();
        for &label in &run[..run.len() - usize::from(offender.is_some())] {
            let prospect = self.prospect(&now);
            let firings = prospect.firings.iter().filter(|firing| firing.label == label).cloned().collect();
            passed.push((std::mem::replace(&mut now, after(&prospect, label)?), firings));
        }
        let prospect = self.prospect(&now);
        if ending != Ending::NeverEnds && !prospect.endings.contains(&(ending, offender)) {
            return None;
        }
        let (scratch, outlook) = (&mut self.scratch, &prospect.outlook);

        let first_marking = || now.markings.first().cloned().unwrap_or_default();
        let mut steps = Vec::new();
        let offences = || prospect.firings.iter().filter(|firing| Some(firing.label) == offender);
        let shows_order = |after| outlook.allowed().any(|it| lowered.lookahead.is_pending(it.label, after));
        let offence = offences().find(|firing| shows_order(&firing.after)).or(offences().next());
        let (last, mut marking) = match (offence, offender) {
            (Some(firing), _) => (firing.after.clone(), now.markings[firing.before].clone()),
            (None, None) if ending.fault() == Some(FaultKind::TooShort) => {
                let markings = self.judge.left_alone(&now, outlook).chain(&now.markings);
                let silent = { markings }.find_map(|it| Some((stepper.silence(scratch, it)?, it.clone())));
                silent.unwrap_or_default()
            }
            _ => (first_marking(), first_marking()),
        };
        let deed = |transition| lowered.deeds[stepper.transition(transition).origin as usize];
        steps.extend(offender.map(|label| Step {
            label,
            deed: offence.map(|it| deed(it.transition)),
            before: marking.clone(),
        }));
        for (situation, firings) in passed.iter().rev() {
            let firing = firings.iter().find(|firing| firing.after == marking)?;
            marking = situation.markings[firing.before].clone();
            steps.push(Step { label: firing.label, deed: Some(deed(firing.transition)), before: marking.clone() });
        }
        steps.reverse();
        Some(Replay { lowered, stepper, steps, last, prospect })
    }

    fn cuts_along(&mut self, run: &[Label]) -> Vec<Cut> {
        let (mut now, mut labels, mut cuts) = (Some(self.judge.opening()), run.iter(), Vec::new());
        while let Some(situation) = now {
            let prospect = self.prospect(&situation);
            cuts.extend(prospect.endings.iter().filter_map(|it| it.0.cut()));
            now = labels.next().and_then(|&label| after(&prospect, label));
        }
        cuts
    }

    /// The scratch is reset before and after, so it makes no difference whether the prospect was remembered.
    fn prospect(&mut self, now: &Situation) -> Rc<Prospect> {
        let prospect = self.prospects.get(now).cloned().unwrap_or_else(|| {
            self.reset_scratch();
            let prospect = Rc::new(self.judge.prospect(&mut self.scratch, now));
            if self.remembered > MOST_REMEMBERED {
                (self.prospects, self.remembered) = Default::default();
            }
            self.remembered += now.markings.len() + prospect.firings.len() + prospect.outlook.allowed().count();
            self.prospects.insert(now.clone(), prospect.clone());
            prospect
        });
        self.reset_scratch();
        prospect
    }

    fn reset_scratch(&mut self) {
        self.scratch.effort = 0;
        self.scratch.cuts.clear();
    }
}

impl Replay<'_> {
    /// What the reference allows in place of the offending token, or else after the run.
    pub fn outlook(&self) -> &Outlook {
        &self.prospect.outlook
    }

    /// The tokens that the design can make, or the environment give, at that point.
    pub fn possible(&self) -> impl Iterator<Item = Label> {
        self.prospect.firings.chunk_by(|a, b| a.label == b.label).map(|same| same[0].label)
    }

    pub fn is_possible(&self, label: Label) -> bool {
        self.prospect.firings.binary_search_by_key(&label, |firing| firing.label).is_ok()
    }
}

impl Step {
    /// The statement that makes the token.
    pub fn site(&self) -> Option<usize> {
        if let Some(Deed::Statement(site, _)) = self.deed { Some(site) } else { None }
    }
}

/// A net that has room for `runs` and no more, if the search has added room.
pub(super) fn smaller_net<'a>(judge: Judge<'a>, runs: &[&[Label]], is_exact: bool) -> Option<Lowered<'a>> {
    judge.machine.lowered.with_fewest_copies(|lowered| {
        let machine = Machine::new(lowered, lowered.net.clone());
        let mut replayer = Replayer::new(Judge { machine: &machine, ..judge }, is_exact);
        runs.iter().flat_map(|run| replayer.cuts_along(run)).collect()
    })
}

fn after(prospect: &Prospect, label: Label) -> Option<Situation> {
    prospect.next.iter().find(|(taken, _)| *taken == label).map(|(_, next)| next.clone())
}
