//! A process as a machine, for one search.

use std::sync::Arc;

use super::Enactment;
use super::explain;
use super::layout::Phase;
use super::letters::Letters;
use super::moves::{Deed, Move, Occurrence};
use super::order::{Conflicts, Stubborn};
use super::program::{Exception, ROOT};
use super::rewrite::Rewriter;
use super::rules::find_moves;
use super::slice::Slice;
use super::symmetry::{Sorter, Twins};
use super::tree::Tree;
use super::warnings::Races;
use super::work::Bench;
use crate::machine::bits::Writer;
use crate::machine::{Flaw, Letter, Machine, Order, Shortcuts, Stepper, Steps, Stop, Watch};
use crate::model::Verb;
use crate::source::Diagnostic;

pub struct Compiled<'e> {
    enactment: &'e Enactment<'e>,
    letters: Arc<Letters>,
    slice: Option<Slice>,
    conflicts: Option<Conflicts>,
    has_symmetry: bool,
}

/// What one thread needs.
pub struct Enactor<'m> {
    machine: &'m Compiled<'m>,
    pub tree: Tree,
    pub moves: Vec<Move>,
    bench: Bench,
    races: Races,
    stubborn: Stubborn,
    sorter: Sorter,
    twins: Twins,
}

impl<'e> Compiled<'e> {
    pub fn new(enactment: &'e Enactment<'e>, watch: &Watch, shortcuts: Shortcuts) -> Result<Self, Vec<Diagnostic>> {
        let letters = Letters::new(&enactment.program, watch)?;
        Ok(Self {
            enactment,
            slice: shortcuts.slice.then(|| Slice::new(enactment, &letters)).flatten(),
            conflicts: Conflicts::new(&enactment.program, &letters, shortcuts.order),
            has_symmetry: shortcuts.symmetry && Sorter::has_work(&enactment.program),
            letters: Arc::new(letters),
        })
    }

    /// With no property and no shortcut. It costs nothing to make, as each step of a run that is told needs one.
    pub fn plain(enactment: &'e Enactment<'e>) -> Self {
        Self { enactment, letters: enactment.no_letters.clone(), slice: None, conflicts: None, has_symmetry: false }
    }

    pub fn enactor(&self) -> Enactor<'_> {
        Enactor {
            machine: self,
            tree: Tree::default(),
            moves: Vec::new(),
            bench: Bench::new(self.enactment),
            races: Races::default(),
            stubborn: Stubborn::default(),
            sorter: Sorter::default(),
            twins: Twins::default(),
        }
    }

    #[inline]
    fn spell(&self, occurrence: Occurrence, position: usize, out: &mut Steps) {
        let letter = self.letters.of(occurrence);
        if letter != 0 || self.letters.counts_all_events {
            out.letters.push((position, letter));
        }
    }
}

impl Machine for Compiled<'_> {
    fn bits(&self) -> usize {
        self.enactment.layout.guess(&self.enactment.program)
    }

    fn shortcuts(&self) -> Shortcuts {
        let order = self.conflicts.as_ref().map_or(Order::Every, |conflicts| conflicts.order);
        Shortcuts { slice: self.slice.is_some(), symmetry: self.has_symmetry, order, hunch: false }
    }

    fn stepper(&self) -> Box<dyn Stepper + '_> {
        Box::new(self.enactor())
    }
}

impl Enactor<'_> {
    /// Unpacks `state`, and lists all its moves.
    pub fn survey(&mut self, state: &[u64], out: &mut Steps) {
        let enactment = self.machine.enactment;
        self.tree.read(enactment, state);
        find_moves(enactment, &mut self.tree, &mut self.moves, out);
        self.races.note(enactment, &self.tree, &self.moves, out);
    }

    /// Gives the steps of the move at `position`. Only work has more than one.
    pub fn make(&mut self, position: usize, state: &[u64], out: &mut Steps) {
        let (enactment, made) = (self.machine.enactment, &self.moves[position]);
        let (program, tree) = (&enactment.program, &self.tree);
        if made.deed == Deed::Work {
            return self.work(position, state, out);
        }
        let position = self.add(made, None, state, out);
        if let Some(step) = made.cut_step(enactment, tree) {
            return out.stops.push((position, Stop::Cut(step as u32)));
        }
        made.events(program, tree, |occurrence| self.machine.spell(occurrence, position, out));
        match made.deed {
            Deed::Start => enactment.facts.note_start(program, tree, made, out),
            Deed::Terminate if made.node == 0 => {
                out.stops.extend(made.exceptions(tree).iter().map(|&it| (position, Stop::Flaw(explain::uncaught(it)))));
            }
            _ => {}
        }
    }

    fn work(&mut self, position: usize, state: &[u64], out: &mut Steps) {
        let (enactment, made) = (self.machine.enactment, &self.moves[position]);
        let number = self.tree.nodes[made.node].used.step;
        let step = &enactment.program.steps[number];
        loop {
            let result = self.bench.work(enactment, step, state);
            let position = self.add(made, *result.as_ref().unwrap_or(&None), state, out);
            let target = &mut out.targets[position * out.words..];
            for access in step.accesses.iter().filter(|access| access.sets) {
                enactment.layout.assign(target, access.variable, self.bench.values[access.variable]);
            }
            out.stops.extend(result.err().map(|mishap| (position, Stop::Flaw(explain::range(number, mishap.action)))));
            if !self.bench.choices.advance() {
                return;
            }
        }
    }

    #[inline]
    fn add(&self, made: &Move, failure: Option<Exception>, state: &[u64], out: &mut Steps) -> usize {
        let (enactment, tree) = (self.machine.enactment, &self.tree);
        let (position, words) = out.add();
        let length = Rewriter { enactment, tree, state, writer: Writer { words, at: 0 } }.make(made, failure);
        out.longest = out.longest.max(length);
        if let Some(movers) = &mut out.movers {
            movers.push((position, self.mover(made.node)));
        }
        position
    }

    /// Names an instance by its path. Those that have one path are never live at once, so they can share a name.
    fn mover(&self, node: usize) -> usize {
        let path = self.tree.ancestry(node).map(|it| self.tree.nodes[it].slot.map_or(1, |slot| slot as u64 + 2));
        path.fold(0, |name, slot| twox_hash::XxHash3_64::oneshot_with_seed(name, &slot.to_le_bytes())) as usize
    }
}

impl Stepper for Enactor<'_> {
    fn open(&mut self, out: &mut Steps) {
        let Enactment { program, layout, .. } = self.machine.enactment;
        let (position, words) = out.add();
        program.variables.iter().enumerate().for_each(|(at, variable)| layout.assign(words, at, variable.initial));
        layout.begin(&mut Writer { words, at: layout.root }, ROOT, Phase::Posted, 0);
        let agent = program.steps[ROOT].agent.map_or(0, |agent| agent + 1);
        self.machine.spell(Occurrence { verb: Verb::Posted, subject: ROOT, agent }, position, out);
    }

    fn expand(&mut self, state: &[u64], out: &mut Steps) {
        self.survey(state, out);
        let Compiled { enactment, letters, conflicts, .. } = self.machine;
        if let Some(conflicts) = conflicts
            && self.stubborn.narrow(enactment, letters, conflicts, &self.tree, &mut self.moves)
        {
            out.leave_out();
        }
        if self.machine.has_symmetry {
            self.twins.drop_moves(&self.tree, state, &mut self.moves);
        }
        (0..self.moves.len()).for_each(|position| self.make(position, state, out));
    }

    fn simplify(&mut self, state: &mut [u64]) {
        self.machine.slice.iter().for_each(|slice| slice.forget(state));
        if self.machine.has_symmetry {
            self.tree.read(self.machine.enactment, state);
            self.sorter.sort(&self.machine.enactment.program, &self.tree, state);
        }
    }

    fn conditions(&mut self, state: &[u64]) -> Letter {
        let (Compiled { enactment, letters, .. }, Bench { values, choices }) = (self.machine, &mut self.bench);
        letters.variables.iter().for_each(|&variable| values[variable] = enactment.layout.value(state, variable));
        let holding = letters.conditions.iter().filter(|(_, term)| term.evaluate(values, choices) == Ok(1));
        holding.fold(0, |letter, (atom, _)| letter | atom)
    }

    fn unmet_duties(&mut self, _: &[u64], unmet: &mut dyn FnMut(usize)) {
        unmet(0);
    }

    fn flaw_at_rest(&mut self, state: &[u64]) -> Option<Flaw> {
        self.tree.read(self.machine.enactment, state);
        (self.tree.nodes[0].phase != Phase::Completed).then(|| explain::deadlock(&self.tree))
    }

    fn is_finished(&mut self, state: &[u64]) -> bool {
        self.flaw_at_rest(state).is_none()
    }

    fn is_finished_by(&self, flaw: &Flaw) -> bool {
        explain::is_uncaught(flaw)
    }

    fn flaw_of_livelock(&mut self, _: &[u64], _: &[usize]) -> Flaw {
        explain::livelock()
    }
}
