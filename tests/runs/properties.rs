//! Properties of protocols and scenarios, against known answers and against the listed runs.

use plancheck::Verdict::{self, Error, Fail, Inconclusive, Pass};
use plancheck::conformance::Wanted;

use crate::*;

const CONTRACT_NET: &str = "
    protocol P {
      each b: Bidder { Manager -> b: Call  alt { b -> Manager: Propose } or { b -> Manager: Refuse } }
      opt { some w: Bidder { Manager -> w: Accept  w -> Manager: Done } }
    }
    agent Bidder[3] plays Seller {
      var won: bool
      plan Bid on Call { alt { send Propose to sender } or { send Refuse to sender } }
      plan Work on Accept { set won = true  send Done to sender }
    }
    agent Manager {
      var offers: set of Bidder
      start {
        each b: Bidder { send Call to b  alt { wait Propose from b  set offers = offers + b } or { wait Refuse from b } }
        achieve Award
      }
      plan Pick on Award when size(offers) > 0 { some w in offers { send Accept to w } }
      plan GiveUp on Award when size(offers) == 0 {}
    }
";

fn outcome(design: &str, claim: &str, settings: Settings) -> Outcome {
    only_outcome(text(format!("{design} property Q of P {{ {claim} }}")).only("Q").settings(settings))
}

#[track_caller]
fn assert_verdicts(design: &str, claims: &[(&str, Verdict)]) {
    for &(claim, verdict) in claims {
        assert_eq!(outcome(design, claim, Settings::default()).verdict(), verdict, "{claim}");
    }
}

#[test]
fn the_contract_net_has_its_known_answers() {
    assert_verdicts(
        CONTRACT_NET,
        &[
            ("send Propose precedes send Accept", Pass),
            ("send Propose by Bidder[2] precedes send Done by Bidder[2]", Pass),
            ("send Propose by Bidder[2] precedes send Done by Seller", Fail),
            ("send Propose leads to send Done", Pass),
            ("send Refuse leads to send Done", Fail),
            ("never send Accept after send Accept", Pass),
            ("never started GiveUp after send Propose", Pass),
            ("completed Bid precedes post Award", Pass),
            ("possible started GiveUp", Pass),
            ("possible failed Pick", Fail),
            ("invariant size(offers) < 3", Fail),
            ("invariant not (Bidder[1].won and Bidder[3].won)", Pass),
            ("invariant not won or size(Manager.offers) > 0", Pass),
            ("ltl always (started Pick implies {size(offers) > 0})", Pass),
            ("ltl eventually (completed Work or completed GiveUp)", Pass),
            ("ltl always (send Accept implies next started Work)", Pass),
            ("accept state Idle { started Work -> Busy } state Busy { completed Work -> Idle }", Pass),
            ("never send Acept", Error),
            ("never act Accept", Error),
            ("never send Accept by Bidder", Error),
            ("never send Done by Bidder[4]", Error),
            ("never receive Done", Error),
            ("invariant Manager.won", Error),
        ],
    );
}

#[test]
fn a_violation_shows_its_steps_and_variables() {
    let fault = outcome(CONTRACT_NET, "invariant not Bidder[2].won", Settings::default()).faults.remove(0);
    let last = fault.run.last().unwrap();
    assert_eq!((fault.run.len(), last.to_string()), (8, "Bidder[2]: set won".to_owned()));
    assert_eq!(last.changes[0].to_string(), "Bidder[2].won = true");
}

#[test]
fn plans_fail_and_are_retried_and_a_region_that_is_ended_does_neither() {
    let design = "
        scenario P { action Done }
        agent A {
          start { achieve G  act Done }
          plan Both on G { par { achieve Slow } and { fail } }
          plan Idle on Slow { wait Never }
          plan Rescue on failed G {}
        }";
    assert_verdicts(
        design,
        &[
            ("failed Both precedes started Rescue", Pass),
            ("completed Rescue precedes act Done", Pass),
            ("possible started Idle", Pass),
            ("possible (completed Idle or failed Idle or completed Both)", Fail),
        ],
    );
}

#[test]
fn a_run_finishes_where_the_environment_may_stop_and_not_where_it_deviates() {
    let server =
        "actor W  protocol P repeats { W -> A: Ask  A -> W: Tell }  agent A { plan Serve on Ask { act Tell } }";
    assert_verdicts(
        server,
        &[("started Serve leads to completed Serve", Pass), ("completed Serve leads to act Tell", Fail)],
    );
    let wrong = "scenario P { action X action Y action Z } agent A { start { act X  act Z  act Y } }";
    assert_verdicts(wrong, &[("possible act Z", Pass), ("possible act Y", Fail), ("act X leads to act Y", Pass)]);
}

#[test]
fn each_binding_is_checked() {
    let design = "
        protocol P { Asker -> B: Ask }
        agent Good plays Asker { start { act Think  send Ask to B } }
        agent Hasty plays Asker { start { send Ask to B } }
        agent B { plan Hear on Ask {} }
        property Q of P { act Think precedes send Ask }";
    let outcomes = text(design).only("Q").run().unwrap().outcomes;
    let verdicts = Vec::from_iter(outcomes.iter().map(|it| (it.binding[0].1.as_str(), it.verdict())));
    assert_eq!(verdicts, [("Good", Pass), ("Hasty", Fail)]);
}

#[test]
fn the_net_grows_on_demand_and_a_real_cut_never_passes() {
    let copies = "
        scenario P { action Go }
        agent A { var n: 0..3  start { act Go  post G  post G  post G } plan Both on G { par { achieve H } and { act Y }  set n = n + 1 } plan One on H { act X } }";
    assert_verdicts(copies, &[("invariant n < 3", Fail), ("ltl eventually {n == 3}", Pass)]);
    let flood = format!("{ENDLESS_GROWTH} protocol P {{ ref Flood }}");
    assert_verdicts(
        &flood,
        &[("started Twice precedes act Drop", Inconclusive), ("never act Drop after act Drop", Fail)],
    );
}

#[test]
fn fairness_lets_each_plan_move_but_makes_no_choice() {
    let design = "
        scenario P { action Go }
        agent A { start { act Go  post G  loop { act Tick }  post H } plan Side on G { act X } plan Last on H { act Y } }";
    let verdict = |claim, fair| outcome(design, claim, settings(|it| it.fair = fair)).verdict();
    assert_eq!(verdict("ltl eventually act X and eventually act Tick", false), Fail);
    assert_eq!(verdict("ltl eventually act X and eventually act Tick", true), Pass);
    assert_eq!(verdict("ltl eventually act Y", true), Fail);
    assert_eq!(verdict("ltl eventually next next act X", true), Error);
}

#[test]
fn a_property_is_checked_again_with_the_patch_of_a_fix() {
    let design = "scenario P { action X action Y } agent A { start { act X, Y } }";
    let after = |claim| {
        text(format!("{design} property Q of P {{ {claim} }}")).fix(plancheck::Budget::LARGE, |_| {}).unwrap().verdict()
    };
    assert_eq!((after("act X precedes act Y"), after("ltl eventually act Y")), (Pass, Pass));
    assert_eq!(after("never act Y after act X"), Fail);
}

/// The statements of a plan that may call the goals from `level` on.
fn block(seed: &mut u64, level: u64, depth: u32) -> String {
    let mut pick = |options: u64| {
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (*seed >> 33) % options
    };
    let (kind, action, goes_on) = (pick(if depth == 0 { 9 } else { 13 }), pick(3), pick(3) == 0);
    let mut inner = || block(seed, level, depth - 1);
    let first = match kind {
        0 if level < 2 => format!("post G{level}"),
        1 | 2 if level < 2 => format!("achieve G{level}"),
        3 => "set b = not b".to_owned(),
        4 => ["fail", "wait until b", "post E"][action as usize].to_owned(),
        9 | 10 => format!("par {{ {} }} and {{ {} }}", inner(), inner()),
        11 => format!("alt {{ {} }} or {{ wait E; {} }}", inner(), inner()),
        12 => format!("if b {{ {} }} else {{ {} }}", inner(), inner()),
        _ => format!("act X{action}"),
    };
    if goes_on && depth > 0 { format!("{first}; {}", block(seed, level, depth - 1)) } else { first }
}

/// A scenario that allows every order lists all that a design can do. The properties are of one to which that is hidden.
#[test]
fn properties_of_hidden_actions_agree_with_the_listed_runs() {
    const PLANS: &str = "(started Last or completed One or failed One or completed Last or started Rescue)";
    let mut verdicts = [0; 2];
    for mut seed in 0..40 {
        let [start, one, other, rescue, last] = [0, 1, 1, 1, 2].map(|level| block(&mut seed, level, 1));
        let design = format!(
            "scenario P {{ action Go }}
             scenario All once {{ action Go  opt {{ loop {{ alt {{ action X0 }} or {{ action X1 }} or {{ action X2 }} }} }} }}
             agent A {{ var b: bool  start {{ act Go; par {{ {start} }} and {{ achieve G0 }} }}
               plan One on G0 {{ {one} }}  plan Other on G0 when b {{ {other} }}  plan Rescue on failed G0 {{ {rescue} }}
               plan Last on G1 {{ {last} }}  plan Unused on Nothing {{ act X0, X1, X2 }} }}"
        );
        let listed = text(&design).only("All").runs(Wanted::All).unwrap().runs;
        let runs =
            Vec::from_iter(listed.in_order().map(|run| Vec::from_iter(run.tokens.iter().map(|it| it.name.clone()))));
        for (a, b) in [("X0", "X1"), ("X1", "X2"), ("X2", "X0")] {
            let in_all = |holds: &dyn Fn([Option<usize>; 4]) -> bool| {
                runs.iter().all(|run| {
                    let first = |name| run.iter().position(|it| it == name);
                    let last = |name| run.iter().rposition(|it| it == name);
                    holds([first(a), last(a), first(b), last(b)])
                })
            };
            let answered = in_all(&|[_, a, _, b]| a.is_none() || a < b);
            for (claim, holds) in [
                (format!("possible act {a}"), !in_all(&|[a, ..]| a.is_none())),
                (format!("act {a} precedes act {b}"), in_all(&|[a, _, b, _]| b.is_none() || a.is_some() && a < b)),
                (format!("never act {b} after act {a}"), in_all(&|[a, _, _, b]| a.is_none() || b < a)),
                (format!("act {a} leads to act {b}"), answered),
                (format!("ltl always (act {a} implies eventually act {b})"), answered),
                // Plans that are watched as well must change no answer.
                (
                    format!("ltl always (act {a} implies eventually act {b}) and always ({PLANS} implies not act Go)"),
                    answered,
                ),
            ] {
                let verdict = outcome(&design, &claim, Settings::default()).verdict();
                assert_eq!(verdict, if holds { Pass } else { Fail }, "{claim}\n{design}");
                verdicts[usize::from(holds)] += 1;
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 60), "{verdicts:?}");
}
