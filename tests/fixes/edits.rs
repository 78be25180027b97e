//! Each sort of edit, and what is not offered.

use plancheck::generate::Family;
use plancheck::outcome::FixKind::{self, *};
use plancheck::{Settings, Verdict};

use crate::*;

const SALE: &str = "protocol Sale { B -> S: Order  S -> B: Invoice  S -> B: Goods }  agent T {}\n";
const BUYER: &str = "agent B { start { send Order to S } }\n";

#[track_caller]
fn becomes(before: &str, agents: &str, kind: FixKind, after: &str) {
    let (fix, text) = mended(&format!("{before}{agents}"));
    assert_eq!((fix.kind, &text[before.len()..]), (kind, after), "{}", fix.description);
    assert!(fix.keeps_coverage);
}

#[track_caller]
fn seller_becomes(plans: &str, kind: FixKind, after: &str) {
    becomes(&[SALE, BUYER].concat(), &format!("agent S {{ {plans} }}"), kind, &format!("agent S {{ {after} }}"));
}

#[test]
fn a_plan_is_put_right() {
    let right = "plan P on Order { send Invoice to B; send Goods to B }";
    for (wrong, kind) in [
        ("plan P on Order { send Invoice, Goods to B }", Order),
        ("plan P on Order { send Goods to B; send Invoice to B }", Order),
        ("plan P on Order { send Invoise to B; send Goods to B }", Rename),
        ("plan P on Ordre { send Invoice to B; send Goods to B }", Rename),
        ("plan P on Order { send Invoice to B; send Goods to T }", Receiver),
        ("plan P on Order { send Invoice to B }", AddStep),
        ("plan P on Order {}", AddStep),
        ("plan P on Order { send Invoice to B; opt { send Goods to B } }", Unwrap),
        ("plan P on Order { send Invoice to B; send Goods to B; send Goods to B }", Remove),
    ] {
        seller_becomes(wrong, kind, right);
    }
}

#[test]
fn a_missing_plan_is_added_with_all_its_steps() {
    let plan = "agent S {\n  plan OnOrder on Order { send Invoice to B; send Goods to B }\n}";
    becomes(&[SALE, BUYER].concat(), "agent S {}", AddPlan, plan);
}

#[test]
fn two_outputs_become_alternatives_and_neither_is_removed() {
    let protocol = "actor W  protocol P { alt { A -> W: Yes } or { A -> W: No } }\n";
    for wrong in ["act Yes, No", "act Yes; act No", "par { act Yes } and { act No }"] {
        let (wrong, right) =
            (format!("agent A {{ start {{ {wrong} }} }}"), "agent A { start { alt { act Yes } or { act No } } }");
        becomes(protocol, &wrong, Alternatives, right);
    }
}

#[test]
fn a_missing_wait_is_added() {
    let protocol = "actor W  protocol P { A -> W: Ask  W -> A: Answer  A -> W: Thank }\n";
    let right = "agent A { start { act Ask; wait Answer; act Thank } }";
    becomes(protocol, "agent A { start { act Ask; act Thank } }", AddWait, right);
}

#[test]
fn a_server_goes_on_for_ever() {
    let rest =
        "protocol P { loop { C -> S: Ask  S -> C: Tell } }  agent C { start { loop { send Ask to S; wait Tell } } }\n";
    let right = "agent S { start { forever { wait Ask; send Tell to C } } }";
    becomes(rest, "agent S { start { loop { wait Ask; send Tell to C } } }", Forever, right);
    becomes(rest, "agent S { start { wait Ask; send Tell to C } }", Forever, right);
}

#[test]
fn marking_the_reference_is_offered_after_an_edit_of_the_design() {
    let report = checked("actor W  protocol P once { A -> W: X }  agent A { start { loop { act X } } }");
    let fixes = &report.outcomes[0].faults[0].fixes;
    assert_eq!(Vec::from_iter(fixes.iter().map(|fix| fix.kind)), [Unwrap, Repeats]);
    assert!(applied(&report, &fixes[1]).contains("protocol P repeats {"));
}

#[test]
fn an_edit_that_breaks_another_reference_is_not_offered_even_if_that_is_not_being_checked() {
    let design = "actor W  protocol P { A -> W: X  A -> W: Y }  protocol Q { A -> W: Y  A -> W: X }
                  agent A { start { act Y; act X } }";
    for job in [Job::text("design.mas", design), Job::text("design.mas", design).only("P")] {
        let report = with_fixes(&job);
        assert_eq!((report.verdict(), best_fixes(&report).count()), (Verdict::Fail, 0));
    }
}

#[test]
fn a_fix_that_costs_coverage_says_so() {
    let (fix, _) = mended(
        "actor W  protocol P { A -> W: X  opt { A -> W: Y } }  protocol Q { opt { A -> W: Y }  A -> W: X }
         agent A { start { act X; act Y } }",
    );
    assert_eq!((fix.kind, fix.keeps_coverage), (Remove, false));
}

#[test]
fn fixes_are_the_same_on_any_number_of_threads_and_for_any_budget() {
    for budget in [Budget(700_000), Budget(1_500_000)] {
        let fixes = |threads| {
            let job = Job::files(["datasets/ats-first-version.mas"]).threads(threads);
            let mut report = job.run().unwrap();
            job.suggest_fixes(&mut report, budget);
            Vec::from_iter(best_fixes(&report).cloned())
        };
        let on_one_thread = fixes(1);
        assert!(!on_one_thread.is_empty() || budget.0 < 1_000_000);
        assert_eq!(fixes(3), on_one_thread);
    }
}

#[test]
fn a_large_design_gets_no_search_from_check_and_one_from_fix() {
    let design = Family::Pipeline.design(9, 9).unwrap().replace("act job8x8", "act job8x0");
    let job = Job::text("design.mas", design);
    assert_eq!(best_fixes(&with_fixes(&job)).count(), 0);
    assert_eq!(job.fix(Budget::LARGE, |_| {}).unwrap().verdict(), Verdict::Pass);
    assert!(job.fix(Budget(100), |_| {}).unwrap().is_budget_spent);
}

#[test]
fn edits_that_make_work_grow_without_end_are_given_up() {
    let cases = include_str!("../cases/conformance.jsonl").lines();
    let mut cases = cases.map(|case| serde_json::from_str::<serde_json::Value>(case).unwrap());
    let cyclic = cases.find(|case| case["name"] == "random-32").unwrap();
    assert_eq!(checked(cyclic["design"].as_str().unwrap()).verdict(), Verdict::Fail);
}

#[test]
fn a_search_for_the_first_fault_is_not_prolonged() {
    let mut settings = Settings::default();
    settings.first_fault = true;
    let report = with_fixes(&Job::files(["datasets/netbill.mas"]).settings(settings));
    assert_eq!((report.verdict(), best_fixes(&report).count()), (Verdict::Fail, 0));
}
