//! LTL by guessing the future, after Lichtenstein and Pnueli. No automaton is built.
//!
//! Each state is paired with every guess at which temporal parts of the formula hold at the next position. The guess
//! after a step fixes the one before it. A path of guesses is right if it puts no `until` off for ever.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, EdgeRef};
use plancheck::model::Formula;

use super::claims::Judge;
use super::graph::Edge;

/// A bit for each temporal operator, in the order written. In a set of debts, those of the movers follow.
type Bits = u128;

impl<S, E> Judge<'_, S, E> {
    /// Whether some endless run, or finished run that idles, breaks the formula.
    pub(super) fn has_run_against(&self, formula: &Formula) -> bool {
        let (nodes, operators) = (&self.graph.nodes, Position::default().read(formula, &mut |_| false).1.operators);
        // After the nodes come their copies for a run that has stopped there, and one for a stopped opening.
        let (stopped, places) = (nodes.len(), 2 * nodes.len() + 1);
        let state = |place: usize| (place < 2 * stopped).then(|| &nodes[place % stopped].state);
        let pair = |place: usize, guess: Bits| NodeIndex::new(1 + (place << operators) + guess as usize);
        let (mut pairs, start) = (DiGraph::<(), Bits>::new(), NodeIndex::new(0));
        (0..=places << operators).for_each(|_| _ = pairs.add_node(()));

        let mut connect = |source: Option<usize>, events: &[E], target: usize, overlooked: Bits| {
            let letters = self.letters(formula, events, state(target));
            for after in 0..1 << operators {
                let (mut guess, mut debts, mut is_true) = (after, Bits::MAX, false);
                for letter in letters.iter().rev() {
                    let mut atoms = letter.iter();
                    let (truth, now) =
                        Position { guess, ..Position::default() }.read(formula, &mut |_| *atoms.next().unwrap());
                    (guess, debts, is_true) = (now.guess_before, debts & now.debts, truth);
                }
                if let Some(source) = source.map(|place| pair(place, guess)).or((!is_true).then_some(start)) {
                    pairs.add_edge(source, pair(target, after), debts | overlooked << operators);
                }
            }
        };
        for Edge { events, target, .. } in &self.graph.openings {
            connect(None, events, target.unwrap_or(2 * stopped), 0);
        }
        for (at, node) in nodes.iter().enumerate() {
            for Edge { events, movers, target, .. } in &node.edges {
                let overlooked = node.enabled.iter().filter(|mover| self.is_fair && !movers.contains(mover));
                connect(Some(at), events, target.unwrap_or(stopped + at), overlooked.map(|mover| 1 << mover).sum());
            }
            node.is_finished.then(|| connect(Some(at), &[], at, 0));
            node.edges.iter().any(|it| it.target.is_none()).then(|| connect(Some(stopped + at), &[], stopped + at, 0));
        }
        connect(Some(2 * stopped), &[], 2 * stopped, 0);
        has_cycle_without_debt(&pairs, start)
    }

    /// For each position of a step, the truth of each atom in the order written.
    fn letters(&self, formula: &Formula, events: &[E], state: Option<&S>) -> Vec<Vec<bool>> {
        let letter = |event: Option<&E>| {
            let mut letter = Vec::new();
            Position::default().read(formula, &mut |atom| {
                letter.push(match atom {
                    Formula::Event(pattern) => event.is_some_and(|event| (self.matches)(event, pattern)),
                    Formula::Condition(condition) => (self.holds)(state, condition),
                    _ => unreachable!(),
                });
                false
            });
            letter
        };
        (0..events.len().max(1)).map(|at| letter(events.get(at))).collect()
    }
}

/// Whether `start` leads to a component in which every debt is paid by some edge.
fn has_cycle_without_debt(pairs: &DiGraph<(), Bits>, start: NodeIndex) -> bool {
    let mut components = vec![0; pairs.node_count()];
    for (number, members) in kosaraju_scc(pairs).iter().enumerate() {
        members.iter().for_each(|member| components[member.index()] = number);
    }
    let (mut debts, mut walk) = (vec![Bits::MAX; pairs.node_count()], Dfs::new(pairs, start));
    while let Some(node) = walk.next(pairs) {
        let component = components[node.index()];
        let inner = pairs.edges(node).filter(|edge| components[edge.target().index()] == component);
        inner.for_each(|edge| debts[component] &= edge.weight());
    }
    debts.contains(&0)
}

/// One position of a run.
#[derive(Default)]
struct Position {
    /// What is taken to hold at the next position.
    guess: Bits,
    /// What the position before must have guessed.
    guess_before: Bits,
    /// The operators whose truth, or for `always` whose falsehood, rests on the future alone.
    debts: Bits,
    /// How many have been met.
    operators: usize,
}

impl Position {
    fn read(mut self, formula: &Formula, atom: &mut dyn FnMut(&Formula) -> bool) -> (bool, Self) {
        (self.truth(formula, atom), self)
    }

    fn truth(&mut self, formula: &Formula, atom: &mut dyn FnMut(&Formula) -> bool) -> bool {
        let mut of = |inner| self.truth(inner, atom);
        match formula {
            Formula::Event(_) | Formula::Condition(_) => atom(formula),
            Formula::Not(inner) => !of(inner),
            Formula::And(both) => of(&both[0]) & of(&both[1]),
            Formula::Or(both) => of(&both[0]) | of(&both[1]),
            Formula::Implies(both) => !of(&both[0]) | of(&both[1]),
            Formula::Next(inner) => {
                let now = of(inner);
                self.operator(|later| (later, now, false))
            }
            Formula::Until(both) => {
                let (meanwhile, goal) = (of(&both[0]), of(&both[1]));
                self.until(meanwhile, goal)
            }
            Formula::Eventually(inner) => {
                let goal = of(inner);
                self.until(true, goal)
            }
            Formula::Always(inner) => {
                let goal = !of(inner);
                !self.until(true, goal)
            }
        }
    }

    fn until(&mut self, meanwhile: bool, goal: bool) -> bool {
        self.operator(|later| (goal || meanwhile && later, goal || meanwhile && later, !goal && meanwhile && later))
    }

    /// `rule` takes the operator's guess, and gives its truth, the guess before, and whether it is in debt.
    fn operator(&mut self, rule: impl Fn(bool) -> (bool, bool, bool)) -> bool {
        let (truth, before, is_in_debt) = rule(self.guess >> self.operators & 1 == 1);
        self.guess_before |= Bits::from(before) << self.operators;
        self.debts |= Bits::from(is_in_debt) << self.operators;
        self.operators += 1;
        truth
    }
}
