//! A design of plans, as it runs against a protocol or a scenario, as a course.

use super::Ending;
use super::course::{Course, Path};
use crate::conformance::{Outgrown, Spot, Walk};
use crate::outcome::{Change, Fault, RunStep};

impl Course for Walk<'_> {
    type State = Spot;

    fn start(&self) -> Spot {
        self.opening()
    }

    fn turns(&mut self, spot: &Spot) -> Result<Vec<Spot>, Outgrown> {
        self.after(spot)
    }

    fn tell(&self, _: &Spot, _: usize, to: &Spot) -> Option<RunStep> {
        self.token(to)
    }

    fn describe(&self, to: &Spot) -> String {
        if self.limit(to).is_some() { "the design passes a limit" } else { "the run ends here" }.to_owned()
    }

    fn show(&self, _: &Spot) -> Vec<Change> {
        Vec::new()
    }

    fn ending(&mut self, path: &Path<Spot>) -> Ending {
        match (self.limit(path.last()), self.faults(&spots(path))) {
            (Some(limit), _) => Ending::Limit(limit),
            (None, faults) if faults.is_empty() => Ending::Finished,
            (None, faults) => Ending::Faults(faults),
        }
    }

    fn trap(&mut self, path: &Path<Spot>, _: &[Spot]) -> Option<Fault> {
        self.never_ends(&spots(path))
    }

    fn run(&self, path: &Path<Spot>) -> Vec<RunStep> {
        self.steps(&spots(path))
    }
}

fn spots(path: &Path<Spot>) -> Vec<&Spot> {
    path.0.iter().map(|(_, spot)| spot).collect()
}
