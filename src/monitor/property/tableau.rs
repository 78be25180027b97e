//! From a formula to a generalised Büchi automaton with marks on its edges, after Couvreur (1999).
//!
//! A state is a set of formulas that must hold from here on. Each `until` has a mark, which lies on every edge that
//! does not put it off. A run that owes nothing more is decided.

use ahash::AHashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::atoms::{Atoms, each};
use super::formula::{Formulas, Id, Node};
use super::{Decision, Edge, Guard, Place, State};
use crate::machine::Letter;
use crate::source::Diagnostic;

const MOST_OPERATORS: usize = 64;
const MOST_STATES: usize = 4096;
/// The pairs of ways that may be joined or compared. It is a fraction of a second.
const MOST_WORK: usize = 30_000_000;

/// A bit for each of [`Tableau::owable`].
type Debts = u128;

/// One way in which a formula can hold.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Way {
    all: Letter,
    none: Letter,
    /// What must hold at the next position.
    next: Debts,
    /// The marks of the `until`s that it puts off.
    put_off: u64,
}

struct Tableau<'a> {
    nodes: &'a [Node],
    /// For each atom, those that cannot hold beside it.
    excluded: Vec<Letter>,
    /// The formulas that a state can owe.
    owable: Vec<Id>,
    /// For each formula, once they are known.
    ways: Vec<Option<Vec<Way>>>,
    operators: usize,
    work: usize,
}

/// The states that can lead to a decision, and the first in any case.
pub(super) fn states(formulas: &Formulas, root: Id, atoms: &Atoms) -> Result<Vec<State>, Diagnostic> {
    let (nodes, excluded) = (&formulas.nodes, (0..atoms.all().len()).map(|at| atoms.excluded_by(at)).collect());
    let mut tableau =
        Tableau { nodes, excluded, owable: Vec::new(), ways: vec![None; nodes.len()], operators: 0, work: 0 };
    let mut debts = vec![tableau.debt(root)];
    let (mut places, mut states) = (AHashMap::from_iter([(debts[0], 0)]), Vec::new());
    while let Some(&owed) = debts.get(states.len()) {
        let (from, owed) = (states.len() as Place, tableau.owed(owed));
        let mut edges = Vec::new();
        for Way { all, none, next, put_off } in tableau.ways_of_state(&owed)? {
            let mut place = || {
                *places.entry(next).or_insert_with(|| {
                    debts.push(next);
                    debts.len() as Place - 1
                })
            };
            let to = if next == 0 { Err(Decision::Now(from)) } else { Ok(place()) };
            edges.push(Edge { guard: Guard { all, none, any: 0 }, to, marks: !put_off });
        }
        if debts.len() > MOST_STATES {
            return Err(too_large(&format!("its automaton has more than {MOST_STATES} states")));
        }
        states.push(State { name: String::new(), edges, at_end: Some(owed), may_recur: false });
    }
    Ok(without_hopeless(states))
}

fn too_large(reason: &str) -> Diagnostic {
    Diagnostic::new(format!("this formula is too large: {reason}")).help("divide it into several properties".to_owned())
}

impl Tableau<'_> {
    fn debt(&mut self, id: Id) -> Debts {
        let at = self.owable.iter().position(|&it| it == id).unwrap_or(self.owable.len());
        self.owable.extend((at == self.owable.len()).then_some(id));
        1 << at
    }

    fn owed(&self, debts: Debts) -> Vec<Id> {
        self.owable.iter().enumerate().filter_map(|(at, &id)| (debts >> at & 1 == 1).then_some(id)).collect()
    }

    fn ways_of_state(&mut self, owed: &[Id]) -> Result<Vec<Way>, Diagnostic> {
        let mut ways = vec![Way::default()];
        for &id in owed {
            let own = self.ways(id)?;
            ways = self.both(&ways, &own)?;
        }
        // `always F` asks for F again by itself.
        for (at, &id) in self.owable.iter().enumerate() {
            let Node::Release(_, part) = self.nodes[id] else { continue };
            let Some(implied) = self.owable.iter().position(|&it| it == part) else { continue };
            ways.iter_mut().for_each(|way| way.next &= !((way.next >> at & 1) << implied));
        }
        self.fewest(ways)
    }

    fn ways(&mut self, id: Id) -> Result<Vec<Way>, Diagnostic> {
        if let Some(ways) = &self.ways[id] {
            return Ok(ways.clone());
        }
        let ways = match self.nodes[id] {
            Node::Constant(value) => Vec::from_iter(value.then(Way::default)),
            Node::Literal(atom, value) => vec![literal(atom, value)],
            Node::And(left, right) => {
                let (left, right) = (self.ways(left)?, self.ways(right)?);
                self.both(&left, &right)?
            }
            Node::Or(left, right) => [self.ways(left)?, self.ways(right)?].concat(),
            Node::Next(inner) => {
                self.new_mark()?;
                vec![Way { next: self.debt(inner), ..Way::default() }]
            }
            Node::Until(left, right) => {
                let later = Way { put_off: self.new_mark()?, next: self.debt(id), ..self.failing(right) };
                let left = self.ways(left)?;
                [self.ways(right)?, self.both(&left, &[later])?].concat()
            }
            Node::Release(left, right) => {
                self.new_mark()?;
                let later = Way { next: self.debt(id), ..self.failing(left) };
                let (ends, right) = ([self.ways(left)?, vec![later]].concat(), self.ways(right)?);
                self.both(&ends, &right)?
            }
        };
        let ways = self.fewest(ways)?;
        Ok(self.ways[id].insert(ways).clone())
    }

    /// Counts one more temporal operator, and gives a bit that is its own.
    fn new_mark(&mut self) -> Result<u64, Diagnostic> {
        self.operators += 1;
        if self.operators > MOST_OPERATORS {
            let reason = format!("it has more than {MOST_OPERATORS} of `always`, `eventually`, `next` and `until`");
            return Err(too_large(&reason));
        }
        Ok(1 << (self.operators - 1))
    }

    /// That a formula fails, where that is simple to say. To wait only then makes the automaton more deterministic.
    fn failing(&self, id: Id) -> Way {
        if let Node::Literal(atom, value) = self.nodes[id] { literal(atom, !value) } else { Way::default() }
    }

    fn both(&mut self, left: &[Way], right: &[Way]) -> Result<Vec<Way>, Diagnostic> {
        // A way costs more to make and to keep than to compare.
        self.spend(left.len() * right.len() * 64)?;
        let join = |one: &Way, other: &Way| {
            let (all, none) = (one.all | other.all, one.none | other.none);
            let excluded = each(all).fold(0, |excluded, at| excluded | self.excluded[at]);
            let (next, put_off) = (one.next | other.next, one.put_off | other.put_off);
            (all & (none | excluded) == 0).then_some(Way { all, none: none & !excluded, next, put_off })
        };
        self.fewest(left.iter().flat_map(|one| right.iter().filter_map(|other| join(one, other))).collect())
    }

    /// Leaves out each way that asks for all that another does.
    fn fewest(&mut self, ways: Vec<Way>) -> Result<Vec<Way>, Diagnostic> {
        let covers = |weak: &Way, strong: &Way| {
            weak.all & !strong.all | weak.none & !strong.none | weak.put_off & !strong.put_off == 0
                && weak.next & !strong.next == 0
        };
        let mut kept: Vec<Way> = Vec::new();
        for way in ways {
            self.spend(kept.len() + 1)?;
            if !kept.iter().any(|other| covers(other, &way)) {
                kept.retain(|other| !covers(&way, other));
                kept.push(way);
            }
        }
        Ok(kept)
    }

    fn spend(&mut self, work: usize) -> Result<(), Diagnostic> {
        self.work += work;
        if self.work > MOST_WORK { Err(too_large("its automaton has too many edges")) } else { Ok(()) }
    }
}

fn literal(atom: Letter, value: bool) -> Way {
    if value { Way { all: atom, ..Way::default() } } else { Way { none: atom, ..Way::default() } }
}

/// Finds the states that may recur, and drops those that lead neither to one of them nor to a decision.
fn without_hopeless(mut states: Vec<State>) -> Vec<State> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes = Vec::from_iter(states.iter().map(|_| graph.add_node(())));
    for (&from, state) in nodes.iter().zip(&states) {
        graph.extend_with_edges(state.edges.iter().filter_map(|edge| Some((from, nodes[edge.to.ok()? as usize]))));
    }
    let (mut has_hope, mut component) = (vec![false; states.len()], vec![usize::MAX; states.len()]);
    // A component comes after all that it leads to.
    for (number, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        let members = Vec::from_iter(members.into_iter().map(NodeIndex::index));
        members.iter().for_each(|&at| component[at] = number);
        let edges = || members.iter().flat_map(|&at| &states[at].edges);
        let inner = edges().filter(|edge| edge.to.is_ok_and(|to| component[to as usize] == number));
        let may_recur = inner.fold(0, |marks, edge| marks | edge.marks) == u64::MAX;
        let is_hopeful = may_recur || edges().any(|edge| edge.to.ok().is_none_or(|to| has_hope[to as usize]));
        members.iter().for_each(|&at| (states[at].may_recur, has_hope[at]) = (may_recur, is_hopeful));
    }
    let kept = Vec::from_iter((0..states.len()).filter(|&at| at == 0 || has_hope[at]));
    let renumbered = |at: Place| kept.partition_point(|&it| it < at as usize) as Place;
    let rebuilt = |(place, &at): (Place, &usize)| {
        let State { edges, at_end, may_recur, .. } = &states[at];
        let hopeful = edges.iter().filter(|edge| edge.to.ok().is_none_or(|to| has_hope[to as usize]));
        let edges = hopeful.map(|&edge| Edge { to: edge.to.map(renumbered).map_err(|_| Decision::Now(place)), ..edge });
        State { name: place.to_string(), edges: edges.collect(), at_end: at_end.clone(), may_recur: *may_recur }
    };
    (0..).zip(&kept).map(rebuilt).collect()
}
