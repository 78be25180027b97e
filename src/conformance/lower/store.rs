//! Variables as tokens, and the code of the transitions that use them.

use std::sync::Arc;

use ahash::AHashMap;
use smallvec::SmallVec;

use super::Meaning;
use super::builder::Builder;
use crate::conformance::index::{FormulaId, VariableId};
use crate::data::{Family, Operation, Sort, Term, Type, Value};
use crate::system::{Code, Marking, PlaceId, Places, Transition};

/// Where a variable's value lies. No place is marked while it has its first value.
#[derive(Clone, Copy, Debug)]
pub(in crate::conformance) struct Stored {
    /// Its places are adjacent: one for each member of a set, for each instance, or for each bit of a number.
    first: PlaceId,
    count: PlaceId,
    of: Type,
    initial: Value,
}

/// The variables that a net uses. Those beyond the design's own hold what an `each` has found as it began, and the
/// marks of tried plans.
#[derive(Default)]
pub(super) struct Store {
    pub stored: AHashMap<VariableId, Stored>,
    /// The place that a transition holds to use a variable. A set has one for each member, so that they are independent.
    cells: AHashMap<(VariableId, Value), PlaceId>,
    flags: usize,
}

/// What a transition asks of the variables and does to them.
#[derive(Clone, Debug, Default)]
pub(super) struct Access {
    pub tests: Vec<(Term, Wanted)>,
    pub writes: Vec<(VariableId, Term)>,
    /// The formulas that these come from, each with a number that tells its uses apart.
    pub uses: Vec<(FormulaId, u8)>,
}

/// What a term must be able to give.
#[derive(Clone, Copy, Debug)]
pub(super) enum Wanted {
    Truth(bool),
    Within(Type),
    /// No value, or one that is not of this type.
    Outside(Type),
}

/// An access whose slots are positions in `variables`, after the guard of another.
#[derive(Debug)]
struct Command {
    access: Access,
    variables: Vec<Stored>,
    then: Option<Arc<dyn Code>>,
}

impl Stored {
    pub fn get(self, marking: &[PlaceId]) -> Value {
        let from = marking.partition_point(|&place| place < self.first);
        let mut marked =
            marking[from..].iter().map(|place| place - self.first).take_while(|&offset| offset < self.count);
        if self.is_instance() {
            let Some(first) = marked.next() else { return self.initial };
            return [first]
                .into_iter()
                .chain(marked)
                .map(|it| Value::from(it) + 1)
                .find(|&it| it != self.initial)
                .unwrap_or(0);
        }
        self.of.decode(marked.fold(self.of.encode(self.initial), |bits, offset| bits ^ 1 << offset))
    }

    fn set(self, marking: &mut Marking, value: Value) {
        marking.retain(|place| !(self.first..self.first + self.count).contains(place));
        let offsets: SmallVec<[Value; 8]> = match self.is_instance() {
            true => [value, self.initial].into_iter().filter(|&it| it != 0 && value != self.initial).collect(),
            false => crate::data::members((self.of.encode(value) ^ self.of.encode(self.initial)) as Value).collect(),
        };
        for place in offsets.into_iter().map(|offset| self.first + offset as PlaceId - 1) {
            marking.insert(marking.partition_point(|&other| other < place), place);
        }
    }

    /// A place for each instance lets a renumbering of instances be one of places.
    fn is_instance(self) -> bool {
        matches!(self.of.sort, Sort::Member(Family::Agent(_)))
    }
}

impl Access {
    /// `term` is that of `formula`, or stands for it.
    pub fn test(formula: FormulaId, term: &Term, wanted: Wanted) -> Self {
        let how = match wanted {
            Wanted::Truth(truth) => truth.into(),
            Wanted::Within(_) => 2,
            Wanted::Outside(_) => 3,
        };
        Self { tests: vec![(term.clone(), wanted)], writes: Vec::new(), uses: vec![(formula, how)] }
    }

    /// Adds the tests of `other`, which writes nothing.
    pub fn require(&mut self, other: Self) {
        self.tests.extend(other.tests);
        self.uses.extend(other.uses);
    }

    /// Gives a variable the value of `term`, which is that of `formula` or stands for it.
    pub fn writing(mut self, variable: VariableId, formula: FormulaId, term: &Term) -> Self {
        self.writes.push((variable, term.clone()));
        self.uses.push((formula, 4));
        self
    }

    /// Makes a flag true.
    pub fn raising(flag: VariableId) -> Self {
        Self { writes: vec![(flag, Term::Value(1))], ..Self::default() }
    }

    /// The same, but ruled out while the flag is true, if there is one.
    pub fn unless(mut self, flag: Option<VariableId>) -> Self {
        self.tests.splice(..0, flag.map(|flag| (Term::Slot(flag), Wanted::Truth(false))));
        self
    }

    /// Holds if the flag is true, or else if `denial` does, which tests that one condition is false. Nothing, for neither.
    pub fn ruling_out(flag: Option<VariableId>, denial: Option<Self>) -> Option<Self> {
        let Some(flag) = flag else { return denial };
        let Self { mut tests, writes, uses } = denial.unwrap_or_default();
        let mut is_in = Term::Not(Box::new(Term::Slot(flag)));
        if let Some((condition, _)) = tests.pop() {
            is_in = Term::Binary(Operation::And, Box::new([is_in, condition]));
        }
        Some(Self { tests: vec![(is_in, Wanted::Truth(false))], writes, uses })
    }

    fn terms(&self) -> impl Iterator<Item = &Term> {
        self.tests.iter().map(|test| &test.0).chain(self.writes.iter().map(|write| &write.1))
    }

    fn holds(&self, slots: &[Value]) -> bool {
        self.tests.iter().all(|(term, wanted)| {
            term.can(slots, |result| match *wanted {
                Wanted::Truth(truth) => result == Ok(truth.into()),
                Wanted::Within(of) => result.is_ok_and(|value| of.contains(value)),
                Wanted::Outside(of) => !result.is_ok_and(|value| of.contains(value)),
            })
        })
    }
}

impl Command {
    fn slots(&self, marking: &Marking) -> SmallVec<[Value; 8]> {
        self.variables.iter().map(|stored| stored.get(marking)).collect()
    }
}

impl Code for Command {
    fn holds(&self, marking: &Marking) -> bool {
        self.access.holds(&self.slots(marking)) && self.then.as_ref().is_none_or(|code| code.holds(marking))
    }

    fn apply(&self, marking: &mut Marking) {
        let slots = self.slots(marking);
        for (slot, term) in &self.access.writes {
            let value = term.evaluate(&slots, &mut Default::default()).expect("the guard has tried it");
            self.variables[*slot].set(marking, value);
        }
        self.then.iter().for_each(|code| code.apply(marking));
    }

    fn uses(&self) -> Vec<(usize, u8)> {
        self.access.uses.iter().copied().chain(self.then.iter().flat_map(|code| code.uses())).collect()
    }
}

impl Builder<'_, '_> {
    /// A condition's value that no plan can name. It starts false.
    pub(super) fn flag(&mut self) -> VariableId {
        self.store.flags += 1;
        self.graph.wiring.index.variables.len() + self.store.flags - 1
    }

    /// A flag that says that the plan which is `chosen` there has been tried. Its cell is the `lock` of its trial.
    pub(super) fn mark(&mut self, chosen: PlaceId, lock: PlaceId) -> VariableId {
        let (flag, first) = (self.flag(), self.place(Meaning::Tried(chosen), false));
        self.net.places[first as usize].is_value = true;
        self.store.stored.insert(flag, Stored { first, count: 1, of: Type::TRUTH, initial: 0 });
        self.store.cells.insert((flag, 0), lock);
        flag
    }

    /// Whether the tests hold while every variable has its first value.
    pub(super) fn holds_at_first(&mut self, access: &Access) -> bool {
        self.command(access, None).holds(&Marking::new())
    }

    /// Adds `transition` with `access` in front of any code that it has, unless that can never hold.
    pub(super) fn push_with(&mut self, mut transition: Transition, access: &Access) {
        let mut cells = Vec::new();
        access.tests.iter().for_each(|(term, _)| touched(term, &mut cells));
        for (variable, term) in &access.writes {
            match changed_member(term) {
                Some(cell) if cell.0 == *variable => cells.push(cell),
                _ => (cells.push((*variable, 0)), touched(term, &mut cells)).0,
            }
        }
        let cells: Places = cells.into_iter().flat_map(|cell| self.cells(cell)).collect();
        if !cells.is_empty() {
            transition.code = Some(Arc::new(self.command(access, transition.code.take())));
        } else if !access.holds(&[]) {
            return;
        }
        for cell in cells {
            if !transition.inputs.contains(&cell) {
                transition.inputs.push(cell);
                transition.outputs.push(cell);
            }
        }
        self.push(transition);
    }

    fn command(&mut self, access: &Access, then: Option<Arc<dyn Code>>) -> Command {
        let mut used = Vec::from_iter(access.terms().flat_map(Term::reads).chain(access.writes.iter().map(|it| it.0)));
        used.sort_unstable();
        used.dedup();
        let position = |variable: VariableId| used.partition_point(|&other| other < variable);
        let local = |term: &Term| term.replacing(&mut |variable| Term::Slot(position(variable)));
        let tests = access.tests.iter().map(|(term, wanted)| (local(term), *wanted)).collect();
        let writes = access.writes.iter().map(|(variable, term)| (position(*variable), local(term))).collect();
        Command {
            access: Access { tests, writes, uses: access.uses.clone() },
            variables: used.iter().map(|&it| self.stored(it)).collect(),
            then,
        }
    }

    fn stored(&mut self, variable: VariableId) -> Stored {
        if let Some(&stored) = self.store.stored.get(&variable) {
            return stored;
        }
        let (of, initial) =
            self.graph.wiring.index.variables.get(variable).map_or((Type::TRUTH, 0), |it| (it.of, it.initial));
        let mut stored = Stored { first: self.net.places.len() as PlaceId, count: of.bits() as PlaceId, of, initial };
        if stored.is_instance() {
            stored.count = of.high as PlaceId;
        }
        for offset in 1..=stored.count {
            let place = self.place(Meaning::Value(variable, offset.into()), false);
            self.net.places[place as usize].is_value = true;
        }
        *self.store.stored.entry(variable).or_insert(stored)
    }

    /// Member 0 stands for the whole variable.
    fn cells(&mut self, (variable, member): (VariableId, Value)) -> Places {
        let of = self.stored(variable).of;
        let members =
            if member == 0 && matches!(of.sort, Sort::Set(_)) { 1..=of.bits() as Value } else { member..=member };
        let cell = |member| match self.store.cells.get(&(variable, member)) {
            Some(&cell) => cell,
            None => {
                let cell = self.marked_place(Meaning::Cell(variable, member));
                *self.store.cells.entry((variable, member)).or_insert(cell)
            }
        };
        members.map(cell).collect()
    }
}

/// The set variable and its one member, if `term` adds or removes a member that is known beforehand.
fn changed_member(term: &Term) -> Option<(VariableId, Value)> {
    let Term::Binary(Operation::Insert | Operation::Remove, operands) = term else { return None };
    if let [Term::Slot(set), Term::Value(member)] = **operands { Some((set, member)) } else { None }
}

/// Adds the variables that a term reads, or of a set the one member that it asks about.
fn touched(term: &Term, cells: &mut Vec<(VariableId, Value)>) {
    match term {
        Term::Binary(Operation::In, operands) if let [Term::Value(member), Term::Slot(set)] = **operands => {
            cells.push((set, member))
        }
        Term::Binary(_, operands) => operands.iter().for_each(|operand| touched(operand, cells)),
        Term::Not(inner) => touched(inner, cells),
        _ => cells.extend(term.reads().into_iter().map(|variable| (variable, 0))),
    }
}
