//! A multicast goes by the numbers of its receivers, which `symmetry` changes.

use fastrand::Rng;
use plancheck::{Job, Verdict};

use super::agreement::compare;
use crate::plain::trial::agree;

/// A boss polls its workers twice. By then they differ, and some of them may be slow to make room in their queues.
fn poll(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut any = |options: &[&'static str]| options[rng.usize(..options.len())];
    let (buffer, workers) = (any(&["1", "1", "2"]), any(&["2", "3", "3"]));
    let heard = any(&["size(waiting) == 0", "size(waiting) == 0", "size(waiting) <= 1"]);
    let told = any(&["all Worker", "all Worker", "keen", "(all Worker) - keen"]);
    let claim = any(&["", "", "assert size(keen) != 1", "assert size(keen) != 2"]);
    let [after_yes, after_no] = [(); 2].map(|()| any(&["", "", "", "", "assert go", "send Thanks to Boss"]));
    let [keen, shy] = [(); 2].map(|()| any(&["end state", "end state", "state"]));
    format!(
        "system Poll {{
          buffer {buffer}
          task Boss {{
            var waiting: set of Worker = all Worker
            var keen: set of Worker
            state Begin {{ send Ask to all Worker -> Count }}
            state Count {{
              receive Yes from w: Worker set waiting = waiting - w set keen = keen + w -> Count
              receive No from w: Worker set waiting = waiting - w -> Count
              if {heard} send Result(size(keen) > 1) to {told} {claim} -> Rest
            }}
            end state Rest {{
              receive Yes from w: Worker -> Rest
              receive No from w: Worker -> Rest
              receive Thanks from w: Worker -> Rest
            }}
          }}
          task Worker[{workers}] {{
            state Idle {{ receive Ask from Boss -> Think }}
            state Think {{ if any send Yes to Boss -> Keen  if any send No to Boss -> Shy }}
            {keen} Keen {{ receive Result(go) from Boss {after_yes} -> Over }}
            {shy} Shy {{ receive Result(go) from Boss {after_no} -> Over }}
            end state Over {{}}
            state Never {{ send Thanks to Boss -> Over }}
          }}
        }}"
    )
}

#[test]
fn on_random_polls() {
    agree("POLL_SEEDS", 30, poll, compare, &["no fault", "assertion", "deadlock"]);
}

/// Each participant votes either way, so the states double with each one unless they are taken as alike.
#[test]
fn the_receivers_of_a_burst_are_alike() {
    let report = Job::files(["benches/race/systems/commit.mas"]).set("Participants", 16).run().unwrap();
    assert_eq!(report.verdict(), Verdict::Pass);
    assert!(report.outcomes[0].stats.states < 1 << 15, "{}", report.text());
}

/// One helper is chosen, and leaves `First` in its queue until another has had `Second`. So the second multicast gets
/// stuck if it comes to the chosen one first, and a search that takes the helpers as alike may never see that.
#[test]
fn where_the_order_of_a_multicast_decides() {
    let design = |buffer: u32| {
        format!(
            "system Trial {{
              buffer {buffer}
              task Boss {{
                state Choose {{ receive Offer from h: Helper send Wait to h send Go to (all Helper) - h -> Tell }}
                state Tell {{ send First to all Helper send Second to all Helper -> Listen }}
                end state Listen {{ receive Offer from h: Helper -> Listen }}
              }}
              task Helper[2] {{
                state Begin {{ send Offer to Boss -> Hear }}
                state Hear {{ receive Wait from Boss -> Hold  receive Go from Boss -> Quick }}
                state Hold {{ receive Nudge from h: Helper -> Slow }}
                state Slow {{ receive First from Boss -> Last }}
                state Last {{ receive Second from Boss -> Over }}
                state Quick {{ receive First from Boss -> Next }}
                state Next {{ receive Second from Boss send Nudge to (all Helper) - self -> Over }}
                end state Over {{}}
              }}
            }}"
        )
    };
    for (buffer, verdict) in [(1, "deadlock"), (3, "no fault")] {
        let features = compare(&design(buffer)).unwrap();
        assert!(features.iter().any(|it| it == verdict), "buffer {buffer}: {features:?}");
    }
}
