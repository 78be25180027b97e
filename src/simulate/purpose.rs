//! An environment, guided by a purpose or not, as a course.

use super::course::{Course, Path};
use super::{Ending, Simulation, Simulator, Steering};
use crate::conformance::Outgrown;
use crate::outcome::{Change, Fault, RunStep};
use crate::purpose::{Evidence, Finish, Product, Spot, Turn, Turns};
use crate::source::Diagnostic;

struct Guided<'a> {
    product: &'a Product<'a>,
    /// In a replay of a run that goes round: the steps before its cycle, and all of them.
    lasso: Option<(usize, usize)>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Standing {
    last: Option<Turn>,
    /// These two are kept only for a lasso: the steps so far, and where its cycle has begun.
    steps: usize,
    anchor: Option<Spot>,
}

impl Standing {
    fn spot(&self) -> Spot {
        self.last.map_or(Spot::START, |turn| turn.to)
    }
}

impl Simulator<'_> {
    /// Runs an environment. The error within is that of a member that has failed.
    pub fn environment(&mut self, product: &Product) -> Result<Result<Simulation, Diagnostic>, Outgrown> {
        let lasso = match self.steering {
            Steering::Replay(saved) => {
                Some((saved.script.stem, saved.script.cues.len())).filter(|(stem, all)| stem < all)
            }
            _ => None,
        };
        let mut simulation = self.run(&mut Guided { product, lasso })?;
        if let (Some((stem, _)), Ending::Faults(_) | Ending::Witness) = (lasso, &simulation.ending) {
            simulation.cycle = simulation.run.split_off(stem.min(simulation.run.len()));
        }
        if let Ending::Faults(faults) = &mut simulation.ending {
            (faults[0].run, faults[0].cycle) = (simulation.run.clone(), simulation.cycle.clone());
        }
        Ok(product.failure().map(|()| simulation))
    }
}

impl Guided<'_> {
    fn has_gone_round(&self, standing: &Standing) -> bool {
        self.lasso.is_some_and(|(_, all)| standing.steps == all)
    }
}

impl Course for Guided<'_> {
    type State = Standing;

    fn start(&self) -> Standing {
        Standing::default()
    }

    fn turns(&mut self, now: &Standing) -> Result<Vec<Standing>, Outgrown> {
        let turns = if self.has_gone_round(now) { Vec::new() } else { self.product.turns(now.spot()).each };
        self.product.fits()?;
        let anchor = if self.lasso.is_some_and(|(stem, _)| now.steps == stem) { Some(now.spot()) } else { now.anchor };
        let steps = now.steps + usize::from(self.lasso.is_some());
        Ok(turns.into_iter().map(|turn| Standing { last: Some(turn), steps, anchor }).collect())
    }

    fn tell(&self, from: &Standing, _: usize, to: &Standing) -> Option<RunStep> {
        Some(self.product.step(from.spot(), to.last?))
    }

    fn describe(&self, _: &Standing) -> String {
        unreachable!("every turn has a step")
    }

    fn show(&self, standing: &Standing) -> Vec<Change> {
        self.product.show(standing.spot())
    }

    fn ending(&mut self, path: &Path<Standing>) -> Ending {
        let now = path.last();
        let finish = match self.product.turns(now.spot()) {
            _ if self.has_gone_round(now) && now.anchor == Some(now.spot()) => Finish::Round(now.spot()),
            Turns { each, .. } if !each.is_empty() => return Ending::Open,
            Turns { limit: Some(limit), .. } => return Ending::Limit(limit),
            _ => Finish::After(now.last),
        };
        match self.product.evidence(finish) {
            Some(Evidence::Witness) => Ending::Witness,
            Some(Evidence::Fault(fault)) => Ending::Faults(vec![*fault]),
            None => Ending::Finished,
        }
    }

    fn trap(&mut self, _: &Path<Standing>, _: &[Standing]) -> Option<Fault> {
        None
    }
}
