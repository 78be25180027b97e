//! Stopping at the first fault.

use plancheck::Verdict;
use plancheck::generate::Family;
use plancheck::outcome::FaultKind;

use crate::*;

fn first_fault(job: Job) -> Outcome {
    only_outcome(job.settings(settings(|it| it.first_fault = true)))
}

/// It has 137,846,528,820 states, and `last_step` stands in place of the step that ends every run.
fn large_pipeline(last_step: &str) -> Job {
    text(Family::Pipeline.design(20, 20).unwrap().replace("act job19x19", last_step))
}

#[test]
fn a_fault_at_the_end_of_a_huge_design_is_found_and_is_the_same_on_any_threads() {
    for (last_step, kind, length) in
        [("", FaultKind::TooShort, 399), ("act job19x19; act job19x0", FaultKind::TooLong, 401)]
    {
        let [one, many] = [1, 5].map(|threads| first_fault(large_pipeline(last_step).threads(threads)));
        let [fault] = &one.faults[..] else { panic!("{:?}", one.faults) };
        assert_eq!((fault.kind, fault.run.len(), fault.shortest, &fault.count), (kind, length, false, &None));
        assert!(one.is_partial() && one.counts.is_none());
        assert!(one.stats.states < 100_000);
        assert_eq!(answers([one]), answers([many]));
    }
}

#[test]
fn an_early_fault_is_one_of_the_full_report_with_its_shortest_run() {
    for job in small_dataset_checks() {
        let (full, first) = (only_outcome(job.clone()), first_fault(job));
        if full.verdict() == Verdict::Fail {
            let [fault] = &first.faults[..] else { panic!("{:?}", first.faults) };
            assert!(fault.shortest && first.is_partial());
            assert!(
                full.faults.iter().any(|it| (it.kind, &it.run, &it.causes) == (fault.kind, &fault.run, &fault.causes))
            );
        } else {
            assert_eq!(answers([first]), answers([full]));
        }
    }
}

#[test]
fn a_search_that_is_not_stopped_gives_the_full_answer() {
    let large_enough_for_dives = Family::Pipeline.design(9, 9).unwrap();
    for design in [&large_enough_for_dives, ONE_WAY_NEVER_ENDS, ANY_NUMBER_OF_TICKS, ENDLESS_GROWTH] {
        assert_eq!(answers([first_fault(text(design))]), answers([only_outcome(text(design))]));
    }
}
