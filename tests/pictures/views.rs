//! What each view holds.

use plancheck::picture::{Diagram, Graph, Line, Row, Shape, Tone};
use plancheck::{Job, View};

use super::{PLANS, STATES, VIEWS, broken_rally, dataset, design, graph};

fn edges(graph: &Graph) -> Vec<String> {
    let name = |node: usize| &graph.nodes[node].caption.text;
    let arrow = |line| if line == Line::Dashed { "..>" } else { "->" };
    graph.edges.iter().map(|edge| format!("{} {} {}", name(edge.from), arrow(edge.line), name(edge.to))).collect()
}

fn faulty(graph: &Graph) -> Vec<String> {
    let nodes = graph.nodes.iter().filter(|node| node.caption.tone == Tone::Fault);
    nodes.map(|node| format!("{} {}", node.caption.text, node.caption.note).trim().to_owned()).collect()
}

fn rows(job: &Job, view: View) -> Vec<String> {
    let Diagram::Sequence(sequence) = job.draw(view).unwrap().pictures.remove(0).diagram else { panic!("no sequence") };
    let name = |at: &usize| &sequence.lifelines[*at].caption.text;
    let row = |row: &Row| match row {
        Row::Arrow { from, to, caption } => {
            format!("{} -> {}: {} {}", name(from), name(to), caption.text, caption.note)
        }
        Row::Within(at, caption) => format!("{}: {}", name(at), caption.text),
        Row::Open(keyword, caption) | Row::Divide(keyword, caption) => format!("{keyword} {}", caption.text),
        Row::Close => "end".to_owned(),
        Row::Banner(caption) => caption.text.clone(),
    };
    sequence.rows.iter().map(|it| row(it).trim().to_owned()).collect()
}

#[test]
fn the_plan_graph_has_the_size_that_stats_gives_before_and_after_reduction() {
    for name in ["netbill.mas", "ats.mas", "trading.mas", "synthetic-4-4.mas"] {
        let rows = dataset(name).stats(0).unwrap().checks.remove(0).rows;
        for (reduced, row) in [(false, &rows[0]), (true, &rows[rows.len() - 1])] {
            let graph = graph(&dataset(name), View::Plans { reduced });
            let plans = graph.nodes.iter().filter(|node| node.shape == Shape::Action).count();
            assert_eq!((plans, graph.nodes.len() - plans), (row.plans, row.events), "{name}, {}", row.reduction);
        }
    }
}

#[test]
fn reduction_gives_a_dropped_plans_events_to_the_plan_before_it() {
    let [before, after] = [false, true].map(|reduced| graph(&dataset("netbill.mas"), View::Plans { reduced }));
    assert_eq!(before.lanes, ["Customer", "Merchant", "Bank"]);
    assert!(edges(&before).contains(&"BrowseQuote -> ProductAffordable".to_owned()));
    assert!(edges(&after).contains(&"BrowseQuote -> Accept".to_owned()));
}

#[test]
fn a_design_with_no_reference_has_all_its_plans_drawn() {
    let job = design("agent A { plan P on E { post F; wait W } plan Q on F { post E } plan R on G {} }");
    assert_eq!(edges(&graph(&job, PLANS)), ["P -> F", "W ..> P", "Q -> E", "G -> R", "E -> P", "F -> Q"]);
}

#[test]
fn the_net_has_the_places_that_stats_counts() {
    let rows = dataset("netbill.mas").stats(0).unwrap().checks.remove(0).rows;
    for (reduced, row) in [(false, &rows[0]), (true, &rows[rows.len() - 1])] {
        let net = graph(&dataset("netbill.mas"), View::Net { reduced });
        let is_place = |node: usize| net.nodes[node].shape == Shape::Round;
        assert_eq!((0..net.nodes.len()).filter(|&node| is_place(node)).count(), row.places);
        assert!(net.edges.iter().all(|edge| is_place(edge.from) != is_place(edge.to)));
    }
}

#[test]
fn states_are_erroneous_as_a_check_finds_them() {
    let mut kinds = faulty(&graph(&dataset("netbill.mas"), STATES));
    kinds.sort_unstable();
    assert_eq!(kinds, [vec!["too long"; 2], vec!["wrong order"; 5]].concat());
    assert_eq!(faulty(&graph(&dataset("netbill-repaired.mas"), STATES)), [""; 0]);
    assert_eq!(faulty(&graph(&design(&broken_rally(2)), STATES)), ["2 too short"]);
    let endless = "actor W  protocol P once { loop { A -> W: a }  A -> W: b }  agent A { start { forever { act a } } }";
    assert!(faulty(&graph(&design(endless), STATES)).contains(&"start never ends".to_owned()));
}

#[test]
fn states_are_summarised_just_past_the_stated_size() {
    let [whole, summary] = [17, 16].map(|most| graph(&dataset("netbill.mas"), View::States { most }));
    assert_eq!((whole.nodes.len(), &whole.remarks[..]), (17, &["17 states, 7 erroneous.".to_owned()][..]));
    assert!(summary.remarks[1].contains("more than 16"));
    assert!(faulty(&summary).contains(&"too long: 1 state Accept".to_owned()), "{:?}", faulty(&summary));
}

#[test]
fn a_pnml_net_has_its_arcs_and_its_deadlock_drawn() {
    let markings = graph(&dataset("philosophers-3.pnml"), STATES);
    assert_eq!(markings.nodes.len(), 27);
    assert!(!faulty(&markings).is_empty() && faulty(&markings).iter().all(|it| it.ends_with("deadlock")));
    assert!(!graph(&dataset("philosophers-3.pnml"), View::Net { reduced: false }).edges.is_empty());
    let unbounded = graph(&dataset("producer.pnml"), STATES);
    assert!(unbounded.remarks.iter().any(|it| it.contains("cut the search short")));
}

#[test]
fn a_protocol_is_drawn_as_written_even_with_no_agents() {
    let job = design("protocol P { opt { A -> B: x stop } ref Q } protocol Q { alt { B -> B: y } or {} }");
    let expected = ["opt", "A -> B: x", "stop", "end", "ref Q", "alt", "B -> B: y", "or", "end", "end"];
    assert_eq!(rows(&job, View::Sequence), expected);
}

#[test]
fn a_faults_run_has_its_deviation_marked() {
    let expected = [
        "Merchant -> Customer: 1. Quote by plan Advertise",
        "Customer -> Merchant: 2. Accept by plan ChooseProduct",
        "Customer -> Merchant: 3. ExitSystem by plan BrowseQuote; deviates",
        "expected instead:",
        "Merchant -> Customer: Goods expected",
    ];
    assert_eq!(rows(&dataset("netbill.mas"), View::Run { fault: 1 }), expected);
}

#[test]
fn goals_are_all_drawn_or_only_those_of_a_scenario() {
    let job = design("goal A = seq B, C  goal C = or D, E  goal F = and C, G  scenario S { goal C }");
    assert_eq!(edges(&graph(&job, View::Goals)), ["A -> B", "A -> C", "C -> D", "C -> E", "F -> C", "F -> G"]);
    assert_eq!(edges(&graph(&job.only("S"), View::Goals)), ["C -> D", "C -> E"]);
}

#[test]
fn no_picture_depends_on_the_threads() {
    for view in VIEWS {
        let draw = |threads| {
            let job = Job::files(["datasets/netbill.mas", "datasets/trading.mas"]).threads(threads);
            job.draw(view).map(|drawing| drawing.svg() + &drawing.dot()).unwrap()
        };
        assert!(draw(1) == draw(3), "{view:?}");
    }
}

#[test]
fn the_readmes_picture_is_current() {
    let drawn = dataset("netbill.mas").draw(View::Run { fault: 0 }).unwrap().svg();
    let command = "plancheck draw datasets/netbill.mas --view sequence --fault 1 -o docs/netbill-fault.svg";
    assert!(drawn == include_str!("../../docs/netbill-fault.svg"), "run: {command}");
}
