//! Tells work that cannot end from work that only passes a limit.

use ahash::AHashMap;
use fixedbitset::FixedBitSet;

use super::rest::Moment;
use crate::conformance::index::SiteId;
use crate::conformance::lower::{Deed, Lowered, Meaning};
use crate::system::{Marking, TransitionId};

/// The statements of a round that work cannot get out of, if there is one. It may pile up more work each time.
pub(super) fn round(lowered: &Lowered, moments: &[Moment]) -> Option<Vec<SiteId>> {
    let trapped = first_not_leading_to(moments, |moment| moment.steps.is_empty());
    let mut at = trapped.or_else(|| first_not_leading_to(moments, Moment::is_at_rest))?;
    let site = |&(_, step): &(usize, TransitionId)| {
        if let Deed::Statement(site, _) = lowered.deed(step) { Some(site) } else { None }
    };
    let (mut way, mut positions) = (Vec::new(), AHashMap::new());
    while let Some(&(step, next)) = moments[at].steps.first() {
        if let Some(first) = positions.insert(at, way.len()) {
            // Where a limit lies ahead too, the way out may be beyond it.
            return trapped.map(|_| way[first..].iter().filter_map(site).collect());
        }
        way.push((at, step));
        at = next;
    }
    let piles_up = way.iter().rposition(|&(earlier, _)| is_outgrown(&moments[earlier].marking, &moments[at].marking));
    // Each call of a recursion has places of its own. It is endless if it comes round with no test and no wait.
    let nests = || {
        let last = way.iter().rposition(|step| site(step).is_some())?;
        let first = way[..last].iter().rposition(|step| site(step) == site(&way[last]))?;
        let mut steps = way[first..].iter().map(|&(_, step)| &lowered.net.transitions[step as usize]);
        let is_own = |place: &u32| matches!(lowered.meanings[*place as usize], Meaning::Trial { .. });
        steps
            .all(|step| step.inputs.split_first().is_some_and(|it| it.1.iter().all(is_own)) && !step.has_expression())
            .then_some(first)
    };
    Some(way[piles_up.or_else(nests)?..].iter().filter_map(site).collect())
}

/// Whether `later` has all the tokens of `earlier`, and more.
fn is_outgrown(earlier: &Marking, later: &Marking) -> bool {
    let mut rest = later.iter();
    earlier.len() < later.len() && earlier.iter().all(|place| rest.any(|other| other == place))
}

/// The position of the first moment from which none can be reached that `is_goal`.
fn first_not_leading_to(moments: &[Moment], is_goal: fn(&Moment) -> bool) -> Option<usize> {
    let mut sources = vec![Vec::new(); moments.len()];
    for (at, moment) in moments.iter().enumerate() {
        moment.steps.iter().for_each(|&(_, next)| sources[next].push(at));
    }
    let mut open = Vec::from_iter((0..moments.len()).filter(|&at| is_goal(&moments[at])));
    let mut reached = FixedBitSet::with_capacity(moments.len());
    while let Some(at) = open.pop() {
        reached.insert(at);
        open.append(&mut sources[at]);
    }
    reached.zeroes().next()
}
