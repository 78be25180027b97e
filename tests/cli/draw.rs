//! `plancheck draw`, and the HTML report.

use std::fs;

use super::{BROKEN_PROTOCOL, Project, failing, passing};

#[test]
fn a_picture_is_svg_unless_the_flag_or_the_extension_says_dot() {
    let project = Project::new(&[("design.mas", &failing())]);
    let read = |name| fs::read_to_string(project.0.path().join(name)).unwrap();
    let run = project.run("draw design.mas --view plans");
    assert!(run.status == 0 && run.stdout.starts_with("<svg"), "{run:?}");
    assert_eq!(project.run("draw design.mas --view plans -o a.svg").stdout, "");
    assert_eq!(read("a.svg"), run.stdout);
    project.run("draw design.mas --view plans -o a.DOT");
    assert!(read("a.DOT").starts_with("digraph"));
    assert_eq!(project.run("draw design.mas --view plans --format dot").stdout, read("a.DOT"));
}

#[test]
fn each_flag_reaches_its_view() {
    let project = Project::new(&[("design.mas", &failing()), ("s.mas", "goal G = and A, B  scenario S { goal G }")]);
    project.run("draw design.mas --view net --reduce fuse").shows("Reduced net of protocol `Sale`");
    project.run("draw design.mas --view plans --reduce none").shows(">Plan graph of");
    project.run("draw design.mas --view states --max-states 2").shows("more than 2,");
    project.run("draw design.mas --view sequence --fault 1").shows("by plan Sell; deviates");
    let copies = |flags| project.run(&format!("draw s.mas --view activity {flags}")).stdout.matches(">G<").count();
    assert_eq!((copies(""), copies("--no-shrink")), (1, 2));
}

#[test]
fn what_cannot_be_drawn_is_refused_with_the_reason() {
    let project = Project::new(&[("design.mas", &passing()), ("empty.mas", "")]);
    for (arguments, reason) in [
        ("design.mas --view tasks", "none of the chosen checks is a system"),
        ("design.mas --view goals", "no goal has children"),
        ("design.mas --view activity", "no scenario"),
        ("design.mas --view activity --only Sale", "`Sale` is a protocol"),
        ("design.mas --view sequence --fault 1", "no check has a fault 1"),
        ("design.mas --view plans --fault 1", "only with `--view sequence`"),
        ("design.mas --view plans --only Sael", "did you mean `Sale`"),
        ("design.mas --view plans -o a.png", ".svg or .dot"),
        ("design.mas --view plans -o design.mas --format svg", "the design's own file"),
        ("design.mas --view plans -o no/a.svg", "make the folder"),
        ("empty.mas --view plans", "no plan"),
    ] {
        project.run(&format!("draw {arguments}")).is_refused_with(reason);
    }
}

#[test]
fn an_error_in_one_check_leaves_the_other_pictures() {
    let run = Project::new(&[("design.mas", &(passing() + BROKEN_PROTOCOL))]).run("draw design.mas --view plans");
    run.shows("Plan graph of protocol `Sale`");
    assert!(run.status == 2 && run.stderr.contains("`Seler`"), "{run:?}");
}

#[test]
fn the_html_report_keeps_the_exit_status_and_shows_the_fix() {
    let project = Project::new(&[("design.mas", &failing())]);
    let run = project.run("check design.mas --format html -o report.html");
    assert_eq!((run.status, &run.stdout), (1, &fs::read_to_string(project.0.path().join("report.html")).unwrap()));
    run.shows("<code>Goods</code> comes out of turn");
    run.shows("Checked fix: ");
    run.shows("<del>-agent Seller { plan Sell on Order { send Invoice, Goods to Buyer } }</del><ins>+agent Seller");
}
