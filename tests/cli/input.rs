//! Files, folders, the choice of checks, and bad input.

use crate::*;

#[test]
fn files_and_folders_make_one_design() {
    let project = Project::new(&[
        ("sale.mas", PROTOCOL),
        ("agents/buyer.mas", BUYER),
        ("agents/shop/seller.mas", HASTY_SELLER),
        ("agents/notes.md", "not a design"),
    ]);
    for arguments in ["check sale.mas agents --format json", "check . --format json"] {
        let file = project.run(arguments).checks()[0]["faults"][0]["file"].clone();
        assert!(file.as_str().unwrap().ends_with("seller.mas"), "{file}");
    }
}

#[test]
fn formats_can_be_mixed() {
    let protocol = "start Sale\nagent B Buyer\nagent S Seller\nmessage B S Order\nmessage S B Invoice\nmessage S B Goods\nfinish\n";
    let project = Project::new(&[("sale.auml", protocol), ("agents.mas", &[BUYER, SELLER].concat())]);
    project.run("check sale.auml agents.mas").shows("pass: protocol `Sale`: 1 run conforms");
}

#[test]
fn errors_come_together_with_their_places_and_leave_standard_output_empty() {
    let design =
        [PROTOCOL, BUYER, "agent Seller {\n  start { send A to Nobody }\n  start { send B to Else }\n}"].concat();
    for format in ["--format text", "--format json"] {
        let run = check(&design, format);
        run.is_refused_with("design.mas:4:21");
        run.is_refused_with("design.mas:5:21");
    }
}

#[test]
fn a_missing_file_is_named() {
    Project::new(&[]).run("check absent.mas").is_refused_with("absent.mas");
}

#[test]
fn files_without_a_protocol_or_scenario_are_bad_input() {
    check("", "").is_refused_with("nothing to check");
    check("agent Idle {}", "--format json").is_refused_with("nothing to check");
}

#[test]
fn only_picks_checks_by_any_spelling_of_their_names() {
    let design = passing() + BROKEN_PROTOCOL;
    let run = check(&design, "--only s_a-LE --format json");
    assert_eq!((run.status, run.checks().len()), (0, 1));
    assert_eq!(check(&design, "--only Return --only Sale --format json").checks().len(), 2);
}

#[test]
fn only_helps_with_a_name_that_is_not_there() {
    let design = passing() + BROKEN_PROTOCOL;
    check(&design, "--only Retrun").is_refused_with("did you mean `Return`?");
    check(&design, "--only Buyer").is_refused_with("the design has `Sale` and `Return`");
}

#[test]
fn a_type_of_another_language_gets_the_types_that_there_are() {
    let run = check(&(passing() + "agent Seller { var stock: int }"), "");
    assert!(run.status == 2 && run.stderr.contains("a range such as `0..9`"), "{run:?}");
}
