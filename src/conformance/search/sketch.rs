//! A product that is small, written out in memory. It answers at once what would take many searches, or a dear one.

use ahash::{AHashMap, AHashSet};

use super::{Ending, Judge, Situation};
use crate::engine::{Label, Supervisor};
use crate::monitor::Pattern;

/// The parts that lead from a pattern to one inside it.
type Path = Vec<usize>;

/// State 0 is the opening.
pub(in crate::conformance) struct Sketch {
    /// For each state, the tokens that can come, in order, each with its target.
    edges: Vec<Vec<(Label, usize)>>,
    /// Whether a run can pass there.
    passes: Vec<bool>,
}

/// A pattern as an automaton that starts at node 0 and accepts at node 1.
struct Automaton {
    edges: Vec<Vec<(Option<Label>, usize)>>,
    /// The node at which each option of a choice begins.
    regions: AHashMap<usize, Path>,
}

impl Sketch {
    /// Nothing, if it meets a limit, or if the targets of its edges have more than `budget` tokens and positions.
    pub fn new(judge: Judge, mut budget: usize, supervisor: &Supervisor) -> Option<Self> {
        let scratch = &mut judge.machine.stepper.scratch(budget);
        let (mut found, mut numbers) = (vec![judge.opening()], AHashMap::<Situation, usize>::new());
        let mut sketch = Self { edges: Vec::new(), passes: Vec::new() };
        while let Some(now) = found.get(sketch.edges.len()) {
            supervisor.poll();
            let (prospect, mut edges) = (judge.prospect(scratch, now), Vec::new());
            if prospect.endings.iter().any(|it| matches!(it.0, Ending::Cut(_))) {
                return None;
            }
            for (label, next) in prospect.next {
                let size = next.markings.iter().chain(&next.positions).map(|it| it.len()).sum::<usize>();
                budget = budget.checked_sub(1 + size)?;
                let number = numbers.entry(next).or_insert_with_key(|next| {
                    found.push(next.clone());
                    found.len() - 1
                });
                edges.push((label, *number));
            }
            sketch.edges.push(edges);
            sketch.passes.push(prospect.endings.iter().any(|it| it.0 == Ending::Passes));
        }
        Some(sketch)
    }

    /// Whether [`Self::regions_taken`] can follow this pattern.
    pub fn can_follow(pattern: &Pattern) -> bool {
        pattern
            .walk()
            .all(|it| matches!(it, Pattern::Token(..) | Pattern::Seq(_) | Pattern::Alt(..) | Pattern::Loop(_)))
    }

    /// The options of the choices in `pattern` that some passing run goes through. Nothing, past `budget` pairs of a
    /// state and a place in the pattern.
    pub fn regions_taken(&self, pattern: &Pattern, budget: usize) -> Option<AHashSet<Path>> {
        let mut automaton = Automaton { edges: vec![Vec::new(); 2], regions: AHashMap::new() };
        automaton.lay(pattern, [0, 1], &mut Path::new());
        let (mut sources, mut open) = (AHashMap::from([((0, 0), Vec::new())]), vec![(0, 0)]);
        while let Some(pair @ (state, node)) = open.pop() {
            for &(label, next) in &automaton.edges[node] {
                let Some(after) = label.map_or(Some(state), |label| self.after(state, label)) else { continue };
                let known = sources.entry((after, next)).or_default();
                open.extend(known.is_empty().then_some((after, next)));
                known.push(pair);
            }
            if sources.len() > budget {
                return None;
            }
        }
        open.extend((0..self.passes.len()).filter(|&state| self.passes[state]).map(|state| (state, 1)));
        let mut taken = AHashSet::new();
        while let Some(pair) = open.pop() {
            if let Some(before) = sources.remove(&pair) {
                taken.extend(automaton.regions.remove(&pair.1));
                open.extend(before);
            }
        }
        Some(taken)
    }

    fn after(&self, state: usize, label: Label) -> Option<usize> {
        let edges = &self.edges[state];
        edges.binary_search_by_key(&label, |edge| edge.0).ok().map(|at| edges[at].1)
    }
}

impl Automaton {
    fn node(&mut self) -> usize {
        self.edges.push(Vec::new());
        self.edges.len() - 1
    }

    /// It adds no edge into `from`, and none out of `to`.
    fn lay(&mut self, pattern: &Pattern, [from, to]: [usize; 2], path: &mut Path) {
        if let Pattern::Token(label, _) = *pattern {
            return self.edges[from].push((Some(label), to));
        }
        let mut last = from;
        for (at, part) in pattern.parts().iter().enumerate() {
            let (first, end) = (self.node(), self.node());
            self.edges[last].push((None, first));
            path.push(at);
            self.lay(part, [first, end], path);
            match pattern {
                Pattern::Alt(..) => {
                    self.regions.insert(first, path.clone());
                    self.edges[end].push((None, to));
                }
                Pattern::Loop(_) => self.edges[end].extend([(None, first), (None, to)]),
                _ => last = end,
            }
            path.pop();
        }
        self.edges[last].extend(matches!(pattern, Pattern::Seq(_)).then_some((None, to)));
    }
}
