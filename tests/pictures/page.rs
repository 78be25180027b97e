//! What the HTML report says.

use plancheck::Job;
use roxmltree::Document;

use super::{broken_rally, dataset, design};

fn page(job: &Job) -> String {
    job.run().unwrap().html()
}

/// The words of the parts that have this class, in the first figure of this sort.
fn marked(page: &str, figure: &str, class: &str) -> Vec<String> {
    let figure = &page[page.find(&format!("<figure class=\"{figure}\"")).unwrap()..];
    let svg = Document::parse(&figure[figure.find("<svg").unwrap()..figure.find("</svg>").unwrap() + 6]).unwrap();
    let parts =
        svg.descendants().filter(|it| it.attribute("class").is_some_and(|it| it.split(' ').any(|it| it == class)));
    parts.map(|part| Vec::from_iter(part.children().filter_map(|it| it.text())).join(": ")).collect()
}

#[test]
fn net_bills_report_points_at_the_faulty_plan() {
    let page = page(&dataset("netbill.mas"));
    assert_eq!(marked(&page, "plans", "fault"), ["BrowseQuote: step 2; likely cause"]);
    assert_eq!(marked(&page, "run", "fault"), ["3. Accept: by plan ChooseProduct; deviates"]);
    assert_eq!(marked(&page, "reference", "taken"), ["Quote: step 1", "ExitSystem: step 2"]);
    assert_eq!(marked(&page, "reference", "fault"), ["Accept: step 3 is not allowed"]);
    assert!(page.contains("<mark>send ExitSystem to Merchant</mark>"));
}

#[test]
fn a_step_is_marked_only_where_the_run_takes_it() {
    let page = page(&design(
        "actor W  protocol P { alt { A -> W: a  A -> W: x  A -> W: b } or { A -> W: c  A -> W: x  A -> W: d } }
         agent A { start { act c; act x } }",
    ));
    assert_eq!(marked(&page, "reference", "taken"), ["c: step 1", "x: step 2"]);
    assert_eq!(marked(&page, "reference", "expected"), ["d: expected"]);
}

#[test]
fn a_scenarios_run_is_shown_on_its_goal_trees() {
    let page = page(&design("goal G = and H, I  scenario S { action a  goal G }  agent A { start { act a; post H } }"));
    assert_eq!(marked(&page, "reference", "s2"), ["H: goal; step 2"]);
    assert_eq!(marked(&page, "plans", "s2").len(), 2);
    assert_eq!(marked(&page, "reference", "expected"), ["I: goal; expected"]);
}

#[test]
fn a_step_lights_only_the_agent_that_gets_it() {
    let page = page(&design(
        "scenario S { action m  action n }
         agent A { start { send m } }  agent B { plan P on m {} }  agent C { plan Q on m {} }",
    ));
    assert_eq!(marked(&page, "plans", "s1"), ["start: step 1", "m: step 1"]);
}

#[test]
fn coverage_is_drawn_on_the_regions() {
    let page = page(&design(
        "actor W  protocol P { alt { A -> W: a  opt { A -> W: b } } or { A -> W: c } }
         agent A { start { act a; act b } }",
    ));
    assert_eq!(
        marked(&page, "coverage", "doubtful"),
        ["1 of 2 flows covered", "covered; never skipped", "never taken", "c"]
    );
}

#[test]
fn assumptions_limits_and_errors_are_shown() {
    let mut settings = plancheck::Settings::default();
    settings.bound = Some(2);
    let job = design(
        "actor W  percept Go
         protocol Assumes { A -> W: a }  agent A { start { wait Go; act a } }
         protocol Grows { loop { B -> W: b } }
         agent B { start { post T } plan Twice on T { act b; opt { post T; post T } } }
         protocol Wrong { Nobody -> W: c }",
    );
    let page = page(&job.settings(settings));
    for text in ["<h3>Assumptions</h3>", "<code>Go</code>", "Limit: ", "Error: ", "<mark>Nobody</mark>"] {
        assert!(page.contains(text), "no {text}");
    }
}

#[test]
fn a_long_run_is_shown_by_its_end() {
    let page = page(&design(&broken_rally(150)));
    assert!(page.contains("steps 1 to 50 are left out") && page.contains("49 steps left out"));
    assert_eq!(marked(&page, "run", "s50"), ["150. m150: by plan p150"]);
    assert_eq!(marked(&page, "plans", "s50"), ["p150: step 150", "m150: step 150"]);
}
