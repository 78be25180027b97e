//! Pictures and the HTML report. The tests that need Chromium or Graphviz run with `-- --include-ignored`.

mod activity;
#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod chromium;
mod geometry;
mod names;
mod page;
mod subjects;
mod traces;
mod views;

use plancheck::picture::{Diagram, Graph};
use plancheck::{Job, View};

const PLANS: View = View::Plans { reduced: false };
const STATES: View = View::States { most: View::DEFAULT_MOST_STATES };
const ACTIVITY: View = View::Activity { shrunk: true };

const VIEWS: [View; 10] = [
    PLANS,
    View::Plans { reduced: true },
    View::Net { reduced: false },
    View::Net { reduced: true },
    STATES,
    View::Sequence,
    View::Run { fault: 0 },
    View::Goals,
    ACTIVITY,
    View::Activity { shrunk: false },
];

fn design(text: &str) -> Job {
    Job::text("design.mas", text).threads(1)
}

fn dataset(name: &str) -> Job {
    Job::files([format!("datasets/{name}")]).threads(1)
}

/// The first picture of a view that is a graph.
#[track_caller]
fn graph(job: &Job, view: View) -> Graph {
    match job.draw(view).unwrap().pictures.remove(0).diagram {
        Diagram::Graph(graph) => graph,
        Diagram::Sequence(_) => panic!("{view:?} is no graph"),
    }
}

/// Two agents pass `length` messages to and fro, with a plan for each. The last one is never sent.
fn broken_rally(length: usize) -> String {
    let ends = |n: usize| if n.is_multiple_of(2) { ("A", "B") } else { ("B", "A") };
    let steps = String::from_iter((1..=length + 1).map(|n| format!("{} -> {}: m{n}\n", ends(n).0, ends(n).1)));
    let plan = |n| format!("agent {} {{ plan p{n} on m{} {{ send m{n} to {} }} }}\n", ends(n).0, n - 1, ends(n).1);
    format!("protocol Rally {{\n{steps}}}\n{}", String::from_iter((1..=length).map(plan)))
}

/// So many protocols, of which every tenth fails.
fn many_checks(count: usize) -> String {
    let conversation = |n: usize| {
        let answer = if n % 10 == 9 { "" } else { &format!("send yes{n} to A") };
        format!(
            "protocol P{n} {{ A -> B: ask{n}  B -> A: yes{n} }}
             agent A {{ plan Ask{n} on go{n} {{ send ask{n} to B }} }}
             agent B {{ plan Answer{n} on ask{n} {{ {answer} }} }}\n"
        )
    };
    (0..count).map(conversation).collect()
}
