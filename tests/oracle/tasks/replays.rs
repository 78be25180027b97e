//! Simulations of random systems: every run in a report replays, and random runs are the interpreter's.

use plancheck::simulate::{Ending, SavedRun, Steering};
use plancheck::{Job, Settings};

use super::answers::Searched;
use super::compare::labels;
use super::random;

#[test]
fn on_random_systems() {
    let mut replays = 0;
    for seed in crate::seeds("TASK_SEEDS", 100) {
        let text = random::design(seed);
        let input = plancheck::read::text("design.mas", &text).unwrap();
        let Some(searched) = Searched::new(&input, 500) else { continue };
        let (job, mut settings) = (Job::text("design.mas", &text).threads(1), Settings::default());
        settings.fair = seed % 2 == 0;
        let json = job.clone().settings(settings).run().unwrap().json();
        for (number, saved) in (1..).map_while(|number| Some((number, SavedRun::parse(&json, &[], number).ok()?))) {
            let report = job.simulate(Steering::Replay(&saved), 1).unwrap();
            assert_eq!(
                report.simulated.is_met_again(),
                Some(true),
                "seed {seed}, run {number}\n{}",
                report.text(false)
            );
            replays += 1;
        }

        let simulation = job.simulate(Steering::Random { seed, steps: 30 }, 1).unwrap().simulated.simulation;
        let run = labels(&simulation.run);
        let along = searched.graph.along(&run, &[]);
        let mut ends = along.nodes.iter().filter(|node| node.depth == run.len());
        let is_real = match &simulation.ending {
            Ending::Finished => ends.any(|node| node.is_finished && searched.at_rest(&node.state).is_none()),
            Ending::Limit(_) => ends.any(|node| !node.is_finished),
            ending => ending.faults().iter().any(|fault| searched.ends_in(fault, &[])),
        };
        assert!(is_real, "seed {seed}: {simulation:?}");
    }
    assert!(replays > 0);
}
