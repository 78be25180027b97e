//! Where things stand in an SVG file.

use plancheck::{Job, View};
use roxmltree::{Document, Node};

use super::{PLANS, VIEWS, broken_rally, dataset, design};

/// Left, top, right and bottom.
type Bounds = [i32; 4];

/// The box of a node or a label, in the picture's own coordinates.
fn bounds(rect: Node) -> Option<Bounds> {
    let number = |name| rect.attribute(name)?.parse::<i32>().ok();
    let (mut x, mut y) = (number("x")?, number("y")?);
    for transform in rect.ancestors().filter_map(|it| it.attribute("transform")) {
        let (right, down) = transform.strip_prefix("translate(")?.strip_suffix(')')?.split_once(' ')?;
        (x, y) = (x + right.parse::<i32>().ok()?, y + down.parse::<i32>().ok()?);
    }
    Some([x, y, x + number("width")?, y + number("height")?])
}

#[track_caller]
pub fn assert_tidy(svg: &str, what: &str) {
    let document = Document::parse(svg).unwrap();
    let size = |name| document.root_element().attribute(name).unwrap().parse::<i32>().unwrap();
    let is_box = |it: &Node| it.has_tag_name("rect") && !matches!(it.attribute("class"), Some("lane" | "frame"));
    let boxes = Vec::from_iter(document.descendants().filter(is_box).filter_map(bounds));
    for (at, one) in boxes.iter().enumerate() {
        assert!(one[0] >= 0 && one[1] >= 0 && one[2] <= size("width") && one[3] <= size("height"), "{what}: {one:?}");
        let overlaps =
            |other: &&Bounds| one[0] < other[2] && other[0] < one[2] && one[1] < other[3] && other[1] < one[3];
        assert_eq!(boxes[..at].iter().find(overlaps), None, "{what}: {one:?}");
    }
}

fn assert_views_are_tidy(job: &Job, what: &str) -> usize {
    let drawings = VIEWS.into_iter().filter_map(|view| Some((view, job.draw(view).ok()?)));
    drawings.map(|(view, drawing)| assert_tidy(&drawing.svg(), &format!("{what}, {view:?}"))).count()
}

#[test]
fn no_box_of_a_dataset_overlaps_another_or_the_edge() {
    for name in ["netbill.mas", "ats-first-version.mas", "kiosk.mas", "conference-review.mas"] {
        assert!(assert_views_are_tidy(&dataset(name), name) >= 3);
    }
    assert_eq!(assert_views_are_tidy(&dataset("philosophers-3.pnml"), "a net"), 2);
}

#[test]
fn known_cases_can_be_drawn_and_reported() {
    let cases = include_str!("../cases/conformance.jsonl").lines().enumerate().step_by(7);
    let mut drawn = 0;
    for (number, line) in cases {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let job = design(case["design"].as_str().unwrap());
        drawn += assert_views_are_tidy(&job, &format!("line {}", number + 1));
        assert!(job.run().map_or(true, |report| report.html().ends_with("</html>\n")));
    }
    assert!(drawn > 400);
}

#[test]
fn a_large_graph_is_drawn_in_parts_with_every_edge_once() {
    let hub = String::from_iter((0..300).map(|n| format!("agent A {{ plan p{n} on Go {{ act Done }} }}")));
    for (text, edges) in [(broken_rally(300), 600), (hub, 600)] {
        let svg = design(&text).draw(PLANS).unwrap().svg();
        assert_tidy(&svg, "parts");
        assert!(svg.contains(">part 3 of ") && svg.contains("#1, also in part "));
        assert_eq!(svg.matches("class=\"tip\"").count(), edges);
    }
}

#[test]
fn a_hub_and_a_dense_graph_are_drawn_with_every_edge_once() {
    let task =
        |transitions: String| format!("system S {{ task T {{ end state A {{ {transitions} }} end state B {{}} }} }}");
    let between_two = design(&task("if any -> B ".repeat(900)));
    let dense = Job::text("model.als", "sig A { f: set A } run { f = A -> A } for exactly 12 A");
    // A task has one more arrow, to its first state.
    for (job, edges, is_cut) in [(between_two, 901, true), (dense, 144, false)] {
        let svg = job.draw(View::Outline).unwrap().svg();
        assert_tidy(&svg, "hubs");
        assert_eq!(svg.matches("class=\"tip\"").count(), edges);
        assert_eq!(svg.contains(">part 3 of "), is_cut);
    }
}

#[test]
fn ten_times_the_plans_give_about_ten_times_the_output() {
    let [small, large] = [100, 1000].map(|plans| design(&broken_rally(plans)));
    for view in [PLANS, View::Net { reduced: false }, View::Sequence, View::Run { fault: 0 }] {
        let size = |job: &Job| job.draw(view).unwrap().svg().len();
        assert!(size(&large) < 12 * size(&small), "{view:?}");
    }
    let size = |job: &Job| job.run().unwrap().html().len();
    assert!(size(&large) < 2 * size(&small), "a report shows only what lies around the end of a run");
}
