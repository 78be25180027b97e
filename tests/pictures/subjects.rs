//! Pictures of systems, processes and properties, and of their runs.

use plancheck::View;
use plancheck::picture::{Diagram, Graph, Row, Tone};

use super::geometry::assert_tidy;
use super::{design, graph};

const SYSTEM: &str = "const Guests = 2
system Party {
  agent Host {
    var seats: 0..1
    task Door priority {
      end state Open { receive Knock(n) from g: Guest if n > 0 post Seat to Hall -> Open; stalled -> Shut }
      end state Shut { -> Shut }
    }
    task Hall { end progress state Ready { do { assert seats < 2 } on Seat set seats = seats + 1 -> Ready } }
  }
  task Guest[Guests] { state Outside { pick n in 1..2 send Knock(n) to Host -> Inside }  end state Inside {} }
}
property Shuts of Party { ltl always not enter Door.Shut }
property Busy of Party { ltl always eventually post Seat }";

const PROCESS: &str = "process Order {
  var paid: bool
  resource Clerk[2]
  step Sell = sequential Pay, Ship+, Wrap[2] { pre Greet; handle Declined with Greet rethrow }
  step Pay { by Bank; throws Declined; post Record }
  step Record { set paid = true }
  step Ship { locks Clerk }
  step Wrap {}
  step Greet {}
}
property Ships of Order { possible completed Ship }
property Ordered of Order { accept state Before { completed Pay -> After } accept state After { started Ship -> After } }";

pub const VIEWS: [View; 5] = [View::Outline, View::Tasks, View::Steps, View::Automaton, View::Run { fault: 0 }];

/// Each as `FROM -LABEL-> TO`, sorted.
fn edges(graph: &Graph) -> Vec<String> {
    let name = |node: usize| &graph.nodes[node].caption.text;
    let edges = graph.edges.iter().map(|it| format!("{} -{}-> {}", name(it.from), it.label.join("/"), name(it.to)));
    let mut edges = Vec::from_iter(edges);
    edges.sort();
    edges
}

#[track_caller]
fn note<'g>(graph: &'g Graph, name: &str) -> &'g str {
    &graph.nodes.iter().find(|node| node.caption.text == name).unwrap().caption.note
}

#[test]
fn each_task_is_a_state_machine_with_its_transitions_as_written() {
    let pictures = design(SYSTEM).set("Guests", 5).draw(View::Tasks).unwrap().pictures;
    let titles = ["Host.Door", "Host.Hall", "Guest[Guests]"].map(|task| format!("Task `{task}` of system `Party`"));
    assert!(pictures.iter().map(|picture| &picture.title).eq(&titles));
    let [Diagram::Graph(door), Diagram::Graph(hall), Diagram::Graph(guest)] = [0, 1, 2].map(|at| &pictures[at].diagram)
    else {
        panic!("a task is a graph")
    };
    let knock = "Open -receive Knock(n) from g: Guest/if n > 0/post Seat to Hall-> Open";
    assert_eq!(edges(door), [" --> Open", knock, "Open -stalled-> Shut", "Shut --> Shut"]);
    assert_eq!(edges(guest)[1], "Outside -pick n in 1..2/send Knock(n) to Host-> Inside");
    assert_eq!(note(hall, "Ready"), "end; progress; do assert seats < 2");
    assert_eq!(door.remarks.last().unwrap(), "With Guests = 5; buffer 0.");
}

#[test]
fn a_step_tree_has_kinds_cardinalities_requisites_and_handlers() {
    let tree = graph(&design(PROCESS), View::Steps);
    let below_sell = ["--> handle Declined", "-1-> Pay", "-2 +-> Ship", "-3 [2]-> Wrap", "-pre-> Greet"];
    let all = ["Pay -post-> Record".to_owned()].into_iter().chain(below_sell.map(|edge| format!("Sell {edge}")));
    assert_eq!(edges(&tree), Vec::from_iter(all.chain(["handle Declined -with-> Greet".to_owned()])));
    let notes = ["Sell", "Pay", "handle Declined"].map(|name| note(&tree, name));
    assert_eq!(notes, ["sequential", "by Bank; throws Declined", "rethrow"]);
}

#[test]
fn an_automaton_has_the_states_that_are_written_and_one_for_a_violation() {
    let automaton = graph(&design(PROCESS).only("Ordered"), View::Automaton);
    let expected = [
        " --> Before",
        "After -completed Pay-> violated",
        "After -started Ship-> After",
        "Before -completed Pay-> After",
        "Before -started Ship-> violated",
    ];
    assert_eq!(edges(&automaton), expected);
}

#[test]
fn a_system_s_run_is_a_chart_with_its_changes_and_its_cycle() {
    let rows = |name| match design(SYSTEM).only(name).draw(View::Run { fault: 0 }).unwrap().pictures.remove(0).diagram {
        Diagram::Sequence(chart) => chart.rows,
        Diagram::Graph(_) => panic!("a chart is no graph"),
    };
    let overflow = rows("Party");
    let changes = |row: &Row| matches!(row, Row::Arrow { caption, .. } if caption.note.starts_with("Host.seats = 1"));
    assert_eq!(overflow.iter().filter(|row| changes(row)).count(), 1);
    assert!(matches!(&overflow[overflow.len() - 2], Row::Arrow { caption, .. } if caption.tone == Tone::Fault));

    let endless = design(&SYSTEM.replace("0..1", "0..2").replace("< 2", "< 3")).only("Busy");
    assert!(endless.draw(View::Run { fault: 0 }).unwrap().svg().contains(">loop<"));
}

#[test]
fn a_process_s_run_is_drawn_on_the_tree_of_its_instances() {
    let tree = graph(&design(PROCESS).only("Order"), View::Run { fault: 0 });
    assert_eq!(edges(&tree), ["Sell --> Greet #1", "Sell --> Greet #2", "Sell --> Pay"]);
    assert!(note(&tree, "Pay").ends_with("terminated, thrown Declined"), "{tree:?}");
    let mut numbers = Vec::from_iter(tree.nodes.iter().flat_map(|node| node.caption.steps.clone()));
    numbers.sort_unstable();
    let steps = design(PROCESS).only("Order").run().unwrap().outcomes[0].faults[0].run.len();
    assert_eq!(numbers, Vec::from_iter(1..=steps));
}

#[test]
fn no_box_overlaps_another_and_the_outline_has_every_check() {
    let job = design(&format!("{SYSTEM}\n{PROCESS}"));
    VIEWS.into_iter().for_each(|view| assert_tidy(&job.draw(view).unwrap().svg(), &format!("{view:?}")));
    assert_eq!(job.draw(View::Outline).unwrap().pictures.len(), 3 + 2 + 1 + 2);
}

#[test]
fn a_mistake_in_a_subject_or_a_property_is_reported_and_not_drawn() {
    let errors = |text: String| design(&text).draw(View::Outline).map_or_else(|bad| bad.errors, |it| it.errors);
    assert!(errors(SYSTEM.replace("-> Inside", "-> Indoors"))[0].message.contains("`Indoors`"));
    assert!(
        errors(PROCESS.replace("possible completed Ship", "possible completed Sail"))[0].message.contains("`Sail`")
    );
}

#[test]
fn the_page_has_charts_step_trees_automata_and_witnesses() {
    let page = design(&format!("{SYSTEM}\n{PROCESS}")).run().unwrap().html();
    for part in ["Host.seats = 1", "Task Host.Hall", "run, on the step tree", "s automaton", "A run that shows it"] {
        assert!(page.contains(part), "no {part}");
    }
    assert!(!page.contains("conform"));
}
