//! Which plans and deliveries can fail. Only those pay for retries.

use super::{BodyId, InboxId, Index, Verb};
use crate::conformance::Loops;
use crate::data::{Sort, Term, Value};

/// Contexts are tried on every value of their variables if those have at most so many bits.
const MOST_BITS_TRIED: usize = 12;

impl Index<'_> {
    pub(super) fn find_failures(&mut self, loops: Loops) {
        let mut failing =
            Vec::from_iter(self.sites.iter().filter(|site| site.verb == Verb::Fail).map(|site| site.body));
        let mut doubtful =
            Vec::from_iter(self.bodies.iter().filter(|it| it.context.is_some()).flat_map(|it| it.triggers.clone()));
        doubtful.sort_unstable();
        doubtful.dedup();
        while !failing.is_empty() || !doubtful.is_empty() {
            for body in std::mem::take(&mut failing) {
                if !std::mem::replace(&mut self.bodies[body].can_fail, true) {
                    doubtful.extend(&self.bodies[body].triggers);
                }
            }
            for inbox in std::mem::take(&mut doubtful) {
                // Under `--loops once`, the plan that would not fail may be ruled out.
                if !self.inboxes[inbox].can_fail && (loops == Loops::Once || self.is_left_to_fail(inbox)) {
                    self.inboxes[inbox].can_fail = true;
                    let achievers = self
                        .makers(self.inboxes[inbox].name)
                        .iter()
                        .filter(|&&site| self.achieved(site) == Some(inbox));
                    failing.extend(achievers.map(|&site| self.sites[site].body));
                }
            }
        }
    }

    fn is_left_to_fail(&self, inbox: InboxId) -> bool {
        !self.inboxes[inbox].plans.is_empty() && !self.is_covered(inbox, false) && !self.is_covered(inbox, true)
    }

    /// Whether a plan that cannot fail is surely a candidate, among the ordinary ones or those on failure.
    pub(super) fn is_covered(&self, inbox: InboxId, on_failure: bool) -> bool {
        let is_safe = |&plan: &BodyId| self.bodies[plan].handles_failure == on_failure && !self.bodies[plan].can_fail;
        self.has_candidate(&Vec::from_iter(self.inboxes[inbox].plans.iter().copied().filter(is_safe)))
    }

    /// Whether one of `plans` is surely a candidate at any time. Where that is hard to tell, it says no.
    fn has_candidate(&self, plans: &[BodyId]) -> bool {
        let Some(contexts) = plans.iter().map(|&plan| self.bodies[plan].context).collect::<Option<Vec<_>>>() else {
            return true;
        };
        let mut read = Vec::from_iter(contexts.iter().flat_map(|&context| self.reads(context)));
        read.sort_unstable();
        read.dedup();
        let types = Vec::from_iter(read.iter().map(|&variable| self.variables[variable].of));
        let bits: usize = types.iter().map(|of| of.bits()).sum();
        let mut local = |slot| Term::Slot(read.partition_point(|&other| other < slot));
        let contexts =
            Vec::from_iter(contexts.iter().map(|&context| self.formulas[context].typed.term.replacing(&mut local)));
        let has_one = |mut packed: u64| {
            let values = Vec::<Value>::from_iter(types.iter().map(|of| {
                let bits = packed & ((1 << of.bits()) - 1);
                packed >>= of.bits();
                of.decode(bits)
            }));
            let is_possible = types
                .iter()
                .zip(&values)
                .all(|(of, &it)| matches!(of.sort, Sort::Set(_)) || it <= of.high && of.contains(it));
            !is_possible || contexts.iter().any(|context| !context.can(&values, |result| result != Ok(1)))
        };
        bits <= MOST_BITS_TRIED && (0..1 << bits).all(has_one)
    }
}
