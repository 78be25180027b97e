//! An automaton as plain data, to draw.

use super::atoms::each;
use super::{Automaton, Decision, Edge, Guard, Reads};

/// It starts in the first state.
pub struct Sketch {
    pub states: Vec<SketchedState>,
    /// Each as its source, its target and its label.
    pub edges: Vec<(usize, usize, String)>,
    /// How to read it, as a sentence.
    pub legend: &'static str,
}

pub struct SketchedState {
    pub name: String,
    /// Whether a run may finish here. For a formula: whether a run that breaks it may come back here for ever.
    pub accepts: bool,
    /// Whether a run that comes here has decided the property. At most the last state is such.
    pub decides: bool,
}

impl Automaton<'_> {
    /// Its states and edges, in words.
    pub fn sketch(&self) -> Sketch {
        let is_formula = matches!(self.reads, Reads::Positions { .. });
        let mut states = Vec::from_iter(self.states.iter().map(|state| SketchedState {
            name: state.name.clone(),
            accepts: if is_formula { state.may_recur } else { state.at_end.is_none() && !self.seeks_witness() },
            decides: false,
        }));
        let recurring = self.states.iter().filter(|state| state.may_recur).flat_map(|state| &state.edges);
        let marks_in_use = recurring.fold(0, |used, edge| used | !edge.marks);
        let mut edges = Vec::new();
        for (from, state) in self.states.iter().enumerate() {
            for &Edge { guard, to, marks } in
                state.edges.iter().filter(|it| !matches!(it.to, Err(Decision::Unclear(..))))
            {
                let to = to.map_or(states.len(), |to| to as usize);
                let shows_marks = state.may_recur && self.states.get(to).is_some_and(|it| it.may_recur);
                let marks = (1..).zip(each(marks_in_use)).filter(|(_, at)| shows_marks && marks >> at & 1 == 1);
                edges.push((from, to, marks.fold(self.label(guard), |label, (mark, _)| format!("{label} [{mark}]"))));
            }
        }
        if edges.iter().any(|&(_, to, _)| to == states.len()) {
            let name = if self.seeks_witness() { "found" } else { "violated" };
            states.push(SketchedState { name: name.to_owned(), accepts: self.seeks_witness(), decides: true });
        }
        let legend = match self.reads {
            Reads::Events => "An event with no arrow leaves the state as it is.",
            Reads::States => "The condition is tested in every state.",
            Reads::Positions { .. } => {
                "A run breaks the formula if it can reach `violated`, or go round accepting states for ever, past each \
                 number in brackets."
            }
        };
        Sketch { states, edges, legend }
    }

    fn label(&self, Guard { all, none, any }: Guard) -> String {
        let mut parts = Vec::from_iter(each(all).map(|at| self.atoms.text(at).to_owned()));
        parts.extend(each(none).map(|at| format!("not {}", self.atoms.text(at))));
        let needs_brackets = !parts.is_empty() && any.count_ones() > 1;
        parts.extend(
            (any != 0).then(|| if needs_brackets { format!("({})", self.either(any)) } else { self.either(any) }),
        );
        if parts.is_empty() { "anything".to_owned() } else { parts.join(" and ") }
    }
}
