//! Lowers the statements that read and write variables.

use smallvec::smallvec;

use super::builder::{Builder, Next};
use super::calls::Context;
use super::store::{Access, Wanted};
use super::{Deed, Meaning};
use crate::conformance::graph::Way;
use crate::conformance::index::{FormulaId, Purpose, SiteId, VariableId};
use crate::data::{Term, Type};
use crate::system::{Effect, PlaceId, Places, Transition};

impl Builder<'_, '_> {
    pub(super) fn set(
        &mut self,
        site: SiteId,
        (variable, formula): (VariableId, FormulaId),
        next: Next,
        context: &Context,
    ) -> Next {
        if !self.matters(site) {
            return next;
        }
        let (here, index) = (self.within(context), self.graph.wiring.index);
        let (term, of) = (&index.formulas[formula].typed.term, index.variables[variable].of);
        let mut has_choice = false;
        term.walk(&mut |part| has_choice |= *part == Term::Any);
        let write = |value: &Term, test: Access| test.writing(variable, formula, value);
        let ways = match (has_choice, index.may_misstep(formula)) {
            (true, _) => [false, true]
                .map(|it| write(&Term::Value(it.into()), Access::test(formula, term, Wanted::Truth(it))))
                .into(),
            (false, true) => vec![write(term, Access::test(formula, term, Wanted::Within(of)))],
            (false, false) => vec![write(term, Access::default())],
        };
        ways.iter().for_each(|access| self.pass(site, here, next, access, context));
        self.add_misstep(here, formula, context);
        Some(here)
    }

    /// The thread goes on once the condition can have this value.
    pub(super) fn test(
        &mut self,
        site: SiteId,
        (formula, truth): (FormulaId, bool),
        next: Next,
        context: &Context,
    ) -> PlaceId {
        let here = self.within(context);
        self.pass(site, here, next, &self.condition(formula, truth), context);
        self.add_misstep(here, formula, context);
        here
    }

    /// The thread takes any step that it could at `first`, if the condition holds at that moment.
    pub(super) fn guard(&mut self, formula: FormulaId, first: PlaceId, context: &Context) -> PlaceId {
        let here = self.within(context);
        self.adopt(here, first, &self.condition(formula, true));
        self.follows.push((here, first));
        self.add_misstep(here, formula, context);
        here
    }

    pub(super) fn condition(&self, formula: FormulaId, truth: bool) -> Access {
        Access::test(formula, &self.graph.wiring.index.formulas[formula].typed.term, Wanted::Truth(truth))
    }

    /// If evaluating the formula can be a `range` fault: when it is, and the place at which the net then ends.
    pub(super) fn misstep(&mut self, formula: FormulaId) -> Option<(Access, PlaceId)> {
        let index = self.graph.wiring.index;
        let written = Some(&index.formulas[formula]).filter(|_| index.may_misstep(formula))?;
        let of =
            if let Purpose::Value(variable) = written.purpose { index.variables[variable].of } else { Type::TRUTH };
        let end = self.place(Meaning::Misstep(formula), false);
        self.net.places[end as usize].is_fault = true;
        self.transition(smallvec![end], Places::new(), Effect::Unbuilt(end), Deed::Control);
        Some((Access::test(formula, &written.typed.term, Wanted::Outside(of)), end))
    }

    pub(super) fn add_misstep(&mut self, here: PlaceId, formula: FormulaId, context: &Context) {
        if let Some((access, end)) = self.misstep(formula) {
            self.push_with(context.while_alive(Transition::hidden(here, smallvec![end])), &access);
        }
    }

    fn pass(&mut self, site: SiteId, here: PlaceId, next: Next, access: &Access, context: &Context) {
        let step = self.made(
            smallvec![here],
            next.into_iter().collect(),
            Effect::Hidden,
            Deed::Statement(site, Way::default()),
        );
        self.follows.extend(next.map(|next| (here, next)));
        self.push_with(context.while_alive(step), access);
    }
}
