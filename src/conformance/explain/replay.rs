//! Confirms a failing run on the unreduced net, and finds one execution that gives it.

use crate::conformance::lower::{Deed, Lowered};
use crate::conformance::search::{Ending, Judge, Machine, Prospect, Situation};
use crate::engine::Label;
use crate::monitor::Outlook;
use crate::outcome::FaultKind;
use crate::system::{Cut, Marking, Scratch, Stepper};

/// The effort that one step of a replay may take, if the search itself was cut short.
const EFFORT_AFTER_A_LIMIT: usize = 400_000;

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
    /// What the reference allows in place of the offending token, or else after the run.
    pub outlook: Outlook,
    /// The tokens that the design can make, or the environment give, at that point.
    pub possible: Vec<Label>,
}

impl<'a> Replay<'a> {
    /// Nothing, if the run does not end so.
    pub fn new(judge: Judge<'a>, ending: Ending, run: &[Label], is_exact: bool) -> Option<Self> {
        let (lowered, stepper) = (judge.machine.lowered, &judge.machine.stepper);
        let scratch = &mut scratch(stepper, is_exact);
        let offender = if let Ending::Deviates(_, label) = ending { Some(label) } else { None };
        let mut passed: Vec<(Situation, Prospect)> = Vec::new();
        let mut now = judge.opening();
        for &label in &run[..run.len() - usize::from(offender.is_some())] {
            let mut prospect = judge.prospect(scratch, &now);
            scratch.effort = 0;
            let next = std::mem::take(&mut prospect.next).into_iter().find(|(taken, _)| *taken == label)?.1;
            prospect.firings.retain(|firing| firing.label == label);
            passed.push((
                std::mem::replace(&mut now, next),
                Prospect { firings: prospect.firings, ..Prospect::default() },
            ));
        }
        let mut prospect = judge.prospect(scratch, &now);
        if ending != Ending::NeverEnds && !prospect.endings.contains(&(ending, offender)) {
            return None;
        }
        scratch.effort = 0;
        let outlook = std::mem::take(&mut prospect.outlook);
        let mut possible: Vec<Label> = prospect.firings.iter().map(|firing| firing.label).collect();
        possible.dedup();

        let first_marking = || now.markings.first().cloned().unwrap_or_default();
        let mut steps = Vec::new();
        let offences = || prospect.firings.iter().filter(|firing| Some(firing.label) == offender);
        let shows_order = |after| outlook.allowed().any(|it| lowered.lookahead.is_pending(it.label, after));
        let offence = offences().find(|firing| shows_order(&firing.after)).or(offences().next());
        let (last, mut marking) = match (offence, offender) {
            (Some(firing), _) => (firing.after.clone(), now.markings[firing.before].clone()),
            (None, None) if ending.fault() == Some(FaultKind::TooShort) => {
                let silent = now.markings.iter().find_map(|it| Some((stepper.silence(scratch, it)?, it.clone())));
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
        for (situation, prospect) in passed.iter().rev() {
            let firing = prospect.firings.iter().find(|firing| firing.after == marking)?;
            marking = situation.markings[firing.before].clone();
            steps.push(Step { label: firing.label, deed: Some(deed(firing.transition)), before: marking.clone() });
        }
        steps.reverse();
        Some(Self { lowered, stepper, steps, last, outlook, possible })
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
        runs.iter().flat_map(|run| cuts_along(Judge { machine: &machine, ..judge }, run, is_exact)).collect()
    })
}

fn cuts_along(judge: Judge, run: &[Label], is_exact: bool) -> Vec<Cut> {
    let scratch = &mut scratch(&judge.machine.stepper, is_exact);
    let (mut now, mut labels, mut cuts) = (Some(judge.opening()), run.iter(), Vec::new());
    while let Some(situation) = now {
        let (Prospect { next, endings, .. }, label) = (judge.prospect(scratch, &situation), labels.next());
        scratch.effort = 0;
        cuts.extend(endings.into_iter().filter_map(|it| if let (Ending::Cut(cut), _) = it { Some(cut) } else { None }));
        now = next.into_iter().find(|(taken, _)| Some(taken) == label).map(|(_, next)| next);
    }
    cuts
}

fn scratch(stepper: &Stepper, is_exact: bool) -> Scratch {
    stepper.scratch(if is_exact { usize::MAX } else { EFFORT_AFTER_A_LIMIT })
}
