//! Projects of the Prometheus Design Tool.

use plancheck::model::leaves;
use plancheck::read::Input;

use crate::project::{Project, shop};
use crate::show;

fn read(project: &Project) -> Input {
    show::input("a.pd", &project.xml())
}

fn plans(input: &Input) -> Vec<String> {
    show::design(&input.design).into_iter().filter(|line| line.starts_with("plan ")).collect()
}

#[test]
fn a_project_becomes_a_design() {
    let input = read(&shop());
    assert_eq!(
        show::design(&input.design),
        [
            "actor Bank",
            "percept Wish, Paid",
            "goal Sell = Or Online, By post",
            "Protocol Sale {Buyer -> Seller & Co: Request; Seller & Co -> Buyer: Quote}",
            "Scenario Checkout {Percept Paid; Goal Sell; Action Charge}",
            "agent Buyer",
            "plan Ask on Wish {par{send Request}{wait Quote}}",
            "agent Seller & Co plays Cashier owns Advert, Charge",
            "plan Offer on Request realises Sell {par{send Quote}{act Charge}{post Low}{wait Paid}}",
        ]
    );
    assert_eq!(
        show::notes(&input),
        [
            "PDT records no order inside a plan, so a plan does all its steps, in any order",
            "plans with no trigger start on any input that is not a reply: `Ask`",
            "plans that belong to no agent are skipped: `Unowned`",
        ]
    );
    assert!(input.design.agents.iter().flat_map(|agent| &agent.plans).all(|plan| plan.unordered));
}

#[test]
fn spans_see_through_escapes_and_line_ends() {
    let input = show::input("a.pd", &shop().xml().replace('\n', "\r\n"));
    assert_eq!(show::underlined(&input, input.design.agents[1].name.span), "Seller &amp; Co");
    let lines: Vec<_> = leaves(&input.design.references[0].body).map(|it| show::underlined(&input, it.1)).collect();
    assert_eq!(lines, ["message B S Request", "message S B Quote"]);

    let mut pd = Project::default();
    pd.protocol("P", "guard a &lt; b&#10;<![CDATA[guard &\n]]>\nbox&#32;lopp\nend");
    let error = "4:9 a box of kind `lopp` cannot be checked [did you mean `loop`?]";
    assert_eq!(show::reference_errors(&read(&pd)), [error]);
}

#[test]
fn a_plan_with_nothing_to_start_it_gets_a_trigger_of_its_own() {
    let mut pd = Project::default();
    let ([agent], [ask, idle, either]) = (pd.add("Agent", ["A"]), pd.add("Plan", ["Ask", "Idle", "Either"]));
    let [ask_message, tell, other] = pd.messages(["Ask", "Tell", "Ask (start)"]);
    pd.protocol("P", "message A A Ask\nmessage A A Think\nmessage A A Tell");
    pd.list(agent, "includedPlans", &[ask, idle, either]);
    pd.list(ask, "outgoingMessages", &[ask_message]);
    pd.list(ask, "incomingMessages", &[tell]);
    pd.list(either, "incomingMessages", &[ask_message, other]);
    pd.list(either, "outgoingMessages", &[tell]);
    assert_eq!(
        plans(&read(&pd)),
        [
            "plan Ask on Ask (start) (2) {par{send Ask}{wait Tell}}",
            "plan Idle on Idle (start) {}",
            "plan Either on Ask, Ask (start) {par{send Tell}}",
        ]
    );
}

#[test]
fn a_shared_plan_sends_to_each_receiver_that_one_protocol_gives_its_owner() {
    let mut pd = Project::default();
    let ([a, b, _], [plan]) = (pd.add("Agent", ["A", "B", "C"]), pd.add("Plan", ["Call"]));
    let [go, bid] = pd.messages(["Go", "Bid"]);
    pd.protocol("P", "message A B Bid\nmessage A C Bid\nmessage A Renamed Bid\nmessage B A Bid");
    pd.protocol("Q", "message B C Bid");
    pd.list(plan, "triggers", &[go]);
    pd.list(plan, "outgoingMessages", &[bid]);
    pd.list(a, "includedPlans", &[plan, plan]);
    pd.list(b, "includedPlans", &[plan]);
    assert_eq!(
        plans(&read(&pd)),
        ["plan Call on Go {par{send Bid to B}{send Bid to C}}", "plan Call on Go {par{send Bid}}"]
    );
}

#[test]
fn scenario_steps_keep_what_can_be_checked() {
    let mut pd = Project::default();
    let ([agent], [played, unplayed]) = (pd.add("Agent", ["A"]), pd.add("Role", ["Played", "Unplayed"]));
    let [goal] = pd.add("Goal", ["G"]);
    pd.list(agent, "roles", &[played]);
    let (blank, inner) = (pd.scenario("Blank", &[]), pd.scenario("Inner", &[goal]));
    let only_blank = pd.scenario("Only blank", &[blank]);
    let deleted = pd.unlisted("Goal", "");
    let steps = [goal, goal, goal, deleted, only_blank, inner].map(|subject| pd.link("Step", "step", subject));
    pd.list(steps[0], "roles", &[played]);
    pd.list(steps[1], "roles", &[unplayed]);
    pd.list(steps[2], "roles", &[played, unplayed]);
    let [outer] = pd.add("Scenario", ["Outer"]);
    pd.list(outer, "steps", &steps);
    let input = read(&pd);
    assert_eq!(
        show::design(&input.design)[..2],
        ["Scenario Inner {Goal G}", "Scenario Outer {Goal G by Played; Goal G; Goal G; ref Inner}"]
    );
    assert_eq!(show::notes(&input)[0], "scenarios with no steps are skipped: `Blank`, `Only blank`");
    assert_eq!(input.notes.len(), 3);
}

#[test]
fn damage_is_confined_to_the_checks_that_it_touches() {
    let mut pd = Project::default();
    let [top, ring, back, twin, other_twin, sound] = pd.add("Goal", ["Top", "Ring", "Back", "Twin", "twin", "Sound"]);
    let [leaf] = pd.add("Goal", ["Leaf"]);
    for (parent, child) in [(top, ring), (ring, back), (back, ring), (twin, leaf), (other_twin, sound), (sound, leaf)] {
        pd.list(parent, "subGoals", &[child]);
    }
    pd.add("Agent", ["Clerk", "clerk", ""]);
    pd.add("Actor", ["Clerk"]);
    pd.protocol("Sale", "message Clerk Clerk M");
    pd.protocol("Sale", "action Clerk Clerk X");
    pd.protocol("Blank", "");
    pd.scenario("Sale", &[sound]);
    pd.scenario("Cyclic", &[top]);
    pd.scenario("Ambiguous", &[twin]);
    let input = read(&pd);
    let first_errors = input.design.references.iter().map(|reference| {
        (&input.design.names[reference.name.name], reference.errors.first().map_or("", |it| it.message.as_str()))
    });
    assert_eq!(
        first_errors.collect::<Vec<_>>(),
        [
            ("Sale", ""),
            ("Sale (2)", "`Clerk` is both an agent and an actor"),
            ("Sale (3)", ""),
            ("Cyclic", "the goal `Ring` is its own descendant"),
            ("Ambiguous", "two goals called `Twin` have different children"),
        ]
    );
    assert!(show::design(&input.design).ends_with(&["agent Clerk".to_owned(), "agent unnamed Agent".to_owned()]));
}

#[test]
fn a_file_that_is_no_project_is_refused() {
    for (text, error) in [
        ("<jacob>\n  <a></b>", "2:6 this file is not well-formed XML: expected 'a' tag, not 'b'"),
        ("<jacob>\n<object>\n", "2:9 this file is cut short"),
        ("\n<html><object/></html>", "2:1 this is not a project of the Prometheus Design Tool"),
        ("<jacob>\n <object ref='7'/></jacob>", "2:2 this project is damaged: this object is defined nowhere"),
        (
            "<jacob><object id='1'/><object id='1'/></jacob>",
            "1:24 this project is damaged: two objects have the id `1`",
        ),
    ] {
        assert_eq!(show::errors("a.pd", text), [error]);
    }
}
