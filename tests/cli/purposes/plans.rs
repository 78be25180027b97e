//! Members that are agents with plans.

use super::*;

/// `A` is poked for ever, and the purpose waits for `event`.
fn poked(members: &str, agents: &str, event: &str, flags: &str) -> Value {
    let design = format!(
        "environment E {{ member A senses Poke does X, Y; {members} behaviour {{ forever {{ stimulate A.Poke }} }} }}
         {agents} purpose P in E is feasible {{ state Q {{ {event} -> success; other -> Q }} }}"
    );
    only_check(&design, flags)
}

fn commits(check: &Value) -> usize {
    strings(&check["witness"]).iter().filter(|&&event| event == "commit").count()
}

#[test]
fn an_agent_keeps_its_variables_and_its_waits_from_commit_to_commit() {
    let counting = "agent A { var n: 0..3; var Full: bool
        plan Count on Poke when n < 3 { set n = n + 1; if n == 3 { set Full = true } } }";
    assert_eq!(commits(&poked("", counting, "stable A.Poke if A.Full", "")), 5);
    assert_eq!(commits(&poked("", "agent A { start { wait Poke; wait Poke; act X } }", "emit A.X", "")), 3);
}

#[test]
fn a_wait_never_passes_by_itself_and_mail_that_none_can_read_does_not_pile_up() {
    let agents = "percept Timeout  agent A { start { wait Poke; act X; wait Timeout; act Y } }";
    assert_eq!(poked("", agents, "emit A.Y", "")["faults"][0]["kind"], "unreachable");
}

#[test]
fn members_and_those_whom_they_send_to_talk_within_one_commit() {
    let agents = "agent A { plan Ask on Poke { send Question to Clerk; wait Answer; send Order to Worker } }
        agent Clerk { start { forever { wait Question; send Answer to A } } }
        agent Worker { plan Work on Order { act Z } }
        agent Stranger { start { send Order to Worker; forever { post Noise } } }";
    for worker in ["B", "C"] {
        assert_eq!(commits(&poked("member B, C is Worker does Z;", agents, &format!("emit {worker}.Z"), "")), 1);
    }
}

#[test]
fn a_members_plans_are_not_dead_for_want_of_a_protocol() {
    let run = check(&[&passing(), KENNEL, PURPOSES].concat(), "");
    assert!(run.status == 1 && !run.stdout.contains("dead_plan"), "{run:?}");
}

#[test]
fn plans_that_overlap_get_as_large_a_net_as_they_need() {
    let agents = "agent A { var n: 0..3
        plan Fork on Poke when n < 3 { set n = n + 1; par { achieve Rest } and { achieve Rest }; act Y }
        plan Rest on Rest { wait until n == 3 } }";
    assert_eq!(commits(&poked("", agents, "emit A.Y", "")), 5);
}

#[test]
fn work_that_cannot_end_is_an_error_that_names_its_cycle() {
    let cases = [
        (
            "plan P on Poke { post T } plan Ping on T { post U } plan Pong on U { post T }",
            "the cycle through the plans",
        ),
        ("plan Spin on Poke { alt { forever { act X } } or {} }", "the loop in A's plan `Spin`"),
        ("plan Deep on Poke { achieve Poke; act X }", "the cycle through A's plan `Deep`"),
        ("plan Twice on Poke { post Poke; post Poke }", "the cycle through A's plan `Twice`"),
    ];
    for (plans, cycle) in cases {
        has_error(
            &poked("", &format!("agent A {{ {plans} }}"), "emit A.Y", ""),
            &[cycle, "cannot end within one commit"],
        );
    }
    let may_nest = "agent A { plan P on Poke { opt { achieve Poke; act X } } }";
    assert_eq!(poked("", may_nest, "emit A.Y", "")["verdict"], "inconclusive");
    let can_end = "agent A { plan P on Poke { loop { post T } } plan Q on T { act X } }";
    assert_eq!(poked("", can_end, "emit A.Y", "")["faults"][0]["kind"], "unreachable");
}

#[test]
fn plans_that_pile_up_meet_the_bound_and_a_value_that_leaves_its_type_is_an_error() {
    let piling = poked("", "agent A { plan Hang on Poke { wait Never; act X } }", "emit A.X", "--bound 3");
    assert_eq!(piling["verdict"], "inconclusive");
    assert!(piling["limit"]["help"].as_str().unwrap().contains("bound of 3"), "{piling}");
    has_error(&poked("", "agent A { var n: 0..2; plan Add on Poke { set n = n + 1 } }", "emit A.X", ""), &["`n`"]);
}
