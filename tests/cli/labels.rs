//! The declarations that pair labels and lifelines with a design, and the suggestions for them.

use crate::*;

const AGENTS: &str = include_str!("../files/tender/agents.mas");
const DIAGRAM: &str = include_str!("../files/tender/tender.auml");

fn run(files: &[(&str, &str)], flags: &str) -> Run {
    Project::new(files).run(&format!("check . --no-fixes {flags}"))
}

fn suggestions(files: &[(&str, &str)]) -> Vec<String> {
    let report: Value = serde_json::from_str(&run(files, "--format json").stdout).unwrap();
    report["suggestions"].as_array().unwrap().iter().map(|it| it["declaration"].as_str().unwrap().to_owned()).collect()
}

fn tender(labels: &str) -> [(&str, &str); 3] {
    [("agents.mas", AGENTS), ("tender.auml", DIAGRAM), ("labels.mas", labels)]
}

#[test]
fn the_suggested_lines_are_not_applied_and_make_the_check_pass_once_pasted() {
    assert_eq!(
        suggestions(&tender("")),
        [
            "lifeline \"Project Manager\" is manager",
            "lifeline \"Station A\" is worker[1]",
            "lifeline \"Station B\" is worker[2]",
            "hide lifeline Dashboard",
            "lifeline Records is outside",
            "label \"Call For Proposals\" is cfp",
            "label \"Make an offer\" is offer",
            "label Award is award_contract",
            "label Finished is done",
            "label \"Archive the result\" is archive",
            "hide self",
        ]
    );
    let before = run(&tender(""), "");
    assert_eq!(before.status, 2);
    let pasted = Vec::from_iter(before.stdout.lines().filter(|line| line.starts_with("    "))).join("\n");
    let after = run(&tender(&pasted), "");
    assert_eq!((after.status, after.stderr.as_str()), (0, ""), "{after:?}");
    assert_eq!(suggestions(&tender(&pasted)), [""; 0]);
}

#[test]
fn a_missing_message_is_never_offered_for_hiding_and_a_wrong_sender_is_no_matter_of_names() {
    let design = "protocol P { Buyer -> Seller: Order  Seller -> Buyer: Invoice  Buyer -> Seller: Goods  Seller -> Buyer: Thanks }";
    assert_eq!(suggestions(&[("p.mas", design), ("b.mas", BUYER), ("s.mas", SELLER)]), [""; 0]);
}

#[test]
fn a_missing_action_does_not_make_its_actor_an_agent() {
    let design = "
        actor Aircraft  protocol P { Crew -> Aircraft: LeaveCabin }
        agent Crew { start { send CleanCabin to Cleaner } }  agent Cleaner { plan Clean on CleanCabin {} }";
    assert_eq!(suggestions(&[("a.mas", design)]), [""; 0]);
}

#[test]
fn a_suggestion_that_would_touch_another_protocol_names_its_own() {
    let design = "
        protocol One { Shop -> Buyer: Invoice }  protocol Two { Shop -> Seller: Order }
        agent Buyer { start { send Order to Seller; wait Invoice } }  agent Seller { plan P on Order { send Invoice to Buyer } }";
    assert_eq!(suggestions(&[("a.mas", design)]), ["lifeline Shop is Seller of One", "lifeline Shop is Buyer of Two"]);
}

#[test]
fn the_most_precise_declaration_holds_and_none_is_applied_to_the_result_of_another() {
    let protocols = "
        protocol One { Buyer -> Seller: OK  Seller -> Buyer: OK  Seller -> Buyer: Invoice }
        protocol Two { Seller -> Buyer: Goods  Seller -> Buyer: OK }
        label OK is Order  label OK from Seller is Invoice  label OK is Goods of Two
        label Invoice is Goods  label Goods is Invoice";
    let checked = check(&[protocols, BUYER, SELLER].join("\n"), "");
    assert_eq!((checked.status, checked.stderr.as_str()), (0, ""), "{checked:?}");
    check(&(passing() + "label Order is A  label order is B"), "").is_refused_with("`order` is given two meanings");
}

#[test]
fn an_alias_of_auml_tells_two_lifelines_of_one_type_apart() {
    let diagram = "agent m manager\nagent a worker\nactor b worker\nmessage b m offer\nmessage m a award_contract";
    let labels = "lifeline a is worker[1]  lifeline b is worker[2]";
    assert_eq!(run(&[("a.mas", AGENTS), ("p.auml", diagram), ("l.mas", labels)], "").status, 0);
    let swapped = "lifeline a is worker[2]  lifeline b is worker[1]";
    assert_eq!(run(&[("a.mas", AGENTS), ("p.auml", diagram), ("l.mas", swapped)], "").status, 1);
}

#[test]
fn a_type_is_renamed_and_hidden_under_each() {
    let protocol = "protocol P { each s: Station { manager -> s: cfp  each l: Lamp { s -> l: on } }  manager -> Station[1]: award_contract }";
    let checked = check(&format!("{AGENTS} {protocol} lifeline Station is worker  hide lifeline Lamp"), "");
    assert_eq!(checked.status, 0, "{checked:?}");
}

#[test]
fn a_declaration_that_matches_nothing_is_said() {
    let checked =
        check(&(passing() + "label Ordre is X\nhide lifeline Bank of Sale\nhide self\nhide label Goods of Sail"), "");
    assert_eq!(checked.status, 0);
    for said in [
        "there is no label `Ordre` (design.mas:4)\n  help: did you mean `Order`?",
        "`Sale` has no lifeline `Bank` (design.mas:5)",
        "there is no arrow from a lifeline to itself",
        "no protocol is called `Sail`",
    ] {
        assert!(checked.stderr.contains(said), "{said} in {}", checked.stderr);
    }
}

#[test]
fn a_protocol_with_nothing_left_is_skipped_and_is_no_pass() {
    check(&(passing() + "hide lifeline Buyer"), "").is_refused_with("nothing to check");
    let noise = "protocol Noise { Buyer -> Log: Line }  protocol All { ref Noise  ref Deal  ref Prose }
        hide lifeline Log  label Deal is Sale  hide label Prose";
    let checks = check(&(passing() + noise), "--format json").checks();
    assert_eq!(
        Vec::from_iter(checks.iter().map(|it| [&it["name"], &it["verdict"]])),
        [["Sale", "pass"], ["All", "pass"]]
    );
}

#[test]
fn the_new_words_are_still_names_and_fmt_keeps_the_declarations() {
    let names =
        "protocol label { hide -> lifeline: is }  agent hide { start { send is to lifeline } }  agent lifeline {}";
    assert_eq!(check(names, "").status, 0);
    let project =
        Project::new(&[("l.mas", "label \"A b\" ,C from X  is d of P,Q # why\nlifeline X is w [ 1 ];hide  self")]);
    assert_eq!(project.run("fmt l.mas").status, 0);
    assert_eq!(
        fs::read_to_string(project.0.path().join("l.mas")).unwrap(),
        "label \"A b\", C from X is d of P, Q  # why\nlifeline X is w[1]\nhide self\n"
    );
}

#[test]
fn a_misspelt_message_to_oneself_is_paired_and_not_hidden() {
    let design = "protocol P { miner -> miner: \"comitted_to(X1,Y)\"  miner -> miner: think }
        agent miner { start { send committed_to to miner } }";
    assert_eq!(suggestions(&[("a.mas", design)]), ["label \"comitted_to(X1,Y)\" is committed_to", "hide label think"]);
}

#[test]
fn another_message_in_a_mas_protocol_is_a_fault_and_a_slip_in_a_diagram_is_called_one() {
    let agents = ("a.mas", "agent A { start { send RejectOffer to B } }  agent B { plan Take on RejectOffer {} }");
    for label in ["Accept", "AcceptOffer", "RejectOfer"] {
        assert_eq!(suggestions(&[agents, ("p.mas", &format!("protocol P {{ A -> B: {label} }}"))]), [""; 0]);
    }
    run(&[agents, ("p.puml", "A -> B : RejectOfer")], "p.puml").shows("if one is misspelt, mend that instead");
}
