//! Confirms a failing run on the unreduced net, and finds one execution that gives it.

use crate::conformance::lower::{Deed, Lowered};
use crate::conformance::search::{Ending, Judge, Prospect, Situation};
use crate::engine::Label;
use crate::monitor::Outlook;
use crate::outcome::FaultKind;
use crate::system::{Marking, Stepper};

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
        let scratch = &mut stepper.scratch(if is_exact { usize::MAX } else { EFFORT_AFTER_A_LIMIT });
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
