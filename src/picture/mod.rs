//! Diagrams as plain data, with no positions. [`write`](mod@crate::write) lays them out.

pub(crate) mod activity;
mod atoms;
mod automaton;
mod backdrop;
mod chart;
mod focus;
mod goals;
mod graph;
mod instances;
mod petri;
mod portrait;
mod purpose;
mod quote;
mod run;
mod sequence;
pub(crate) mod states;
mod steps;
mod tasks;

pub(crate) use atoms::instance;
pub(crate) use automaton::automaton;
pub(crate) use backdrop::{Backdrop, MOST_STEPS_SHOWN};
pub(crate) use goals::goal_trees;
pub use graph::{Edge, Graph, Line, Node, NodeId, Shape};
pub(crate) use petri::{NET_LEGEND, markings, petri_net};
pub(crate) use portrait::{Portrait, run_diagram};
pub(crate) use purpose::purpose;
pub(crate) use quote::Quoter;
pub use sequence::{Lifeline, Row, Sequence};
pub(crate) use steps::step_tree;
pub(crate) use tasks::{StateMachine, state_machines};

use crate::source::Span;

/// What to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// The plan graph of each check, with a lane for each agent.
    Plans {
        /// Whether to draw it after the reductions of the settings.
        reduced: bool,
    },
    /// The Petri net that each check lowers its plans to, or the one in a PNML file.
    Net {
        /// Whether to draw it after the reductions of the settings.
        reduced: bool,
    },
    /// The reachability graph, with its erroneous states.
    States {
        /// With more states than this, they are summarised by their distance from the start.
        most: usize,
    },
    /// Each protocol or scenario as a sequence diagram.
    Sequence,
    /// The run that shows one fault of each check, as a sequence diagram. That of a process is drawn on its step tree.
    Run {
        /// The fault's position in [`Outcome::faults`](crate::outcome::Outcome::faults), from 0.
        fault: usize,
    },
    /// The goal trees.
    Goals,
    /// Each scenario with its goal trees, as a UML activity diagram.
    Activity {
        /// Whether to apply the four rules that shrink it.
        shrunk: bool,
    },
    /// The tasks of each system, as state machines.
    Tasks,
    /// The step tree of each process.
    Steps,
    /// The automaton of each property or purpose.
    Automaton,
    /// Each check as it is written: whichever of `Sequence`, `Tasks`, `Steps` and `Automaton` it has. For a PNML file
    /// it is the net, and for a command of a relational model, its instances.
    Outline,
}

impl View {
    /// The states that `plancheck draw` shows one by one, unless it is told otherwise.
    pub const DEFAULT_MOST_STATES: usize = 60;
}

/// A diagram with its title.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// What it shows.
    pub title: String,
    /// The diagram.
    pub diagram: Diagram,
}

/// The two kinds of diagram.
#[derive(Clone, Debug)]
pub enum Diagram {
    /// Nodes and edges.
    Graph(Graph),
    /// Lifelines, and what passes between them.
    Sequence(Sequence),
}

impl Diagram {
    /// How to read it, and what it leaves out.
    pub fn remarks(&self) -> &[String] {
        match self {
            Diagram::Graph(graph) => &graph.remarks,
            Diagram::Sequence(_) => &[],
        }
    }
}

/// What a report draws the results of one check on.
pub(crate) enum Stage {
    /// For a protocol or a scenario.
    Plans(Backdrop),
    /// For a system, a process or a property.
    Subject(Portrait),
}

/// The words on a node or an arrow, and how it stands out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Caption {
    /// A name.
    pub text: String,
    /// A few fainter words beside it. They say what the tone means, so that nothing rests on colour alone.
    pub note: String,
    /// How it stands out.
    pub tone: Tone,
    /// The steps of a run, from 1, in which it takes part.
    pub steps: Vec<usize>,
    /// The places in the files that it stands for.
    pub spans: Vec<Span>,
}

impl Caption {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub(crate) fn noted(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    pub(crate) fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    pub(crate) fn at(self, spans: impl IntoIterator<Item = Span>) -> Self {
        Self { spans: spans.into_iter().collect(), ..self }
    }

    /// Adds to the note, and takes the tone if it is the stronger.
    pub(crate) fn mark(&mut self, tone: Tone, note: &str) {
        self.tone = self.tone.max(tone);
        if !self.note.is_empty() && !note.is_empty() {
            self.note.push_str("; ");
        }
        self.note.push_str(note);
    }
}

/// How a part of a diagram stands out. A later one outweighs an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Tone {
    /// It does not.
    #[default]
    Plain,
    /// The run passes through it.
    Taken,
    /// Runs that conform end here, or cover it.
    Passing,
    /// No run covers it, or it was not searched.
    Doubtful,
    /// The reference allows it where the run goes wrong.
    Expected,
    /// It is the deviation, a likely cause of it, or an erroneous state.
    Fault,
}
