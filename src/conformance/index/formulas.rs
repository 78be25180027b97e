//! The expressions of one copy of a plan, in which `self`, `sender` and the bound names are known.

use super::{AgentId, BodyId, InboxId, Index, VariableId};
use crate::data::{Family, Scope, Sort, Term, Type, Typed, Value};
use crate::model::{Expression, Form, Indexed, Quantifier};
use crate::source::{Diagnostic, Name, Span};

pub(in crate::conformance) type FormulaId = usize;

/// The slots from here on stand for the numbers of instances, and not for variables.
const KNOWN: usize = usize::MAX / 2;

/// An expression that is evaluated as the design runs. Its slots are variables.
pub(in crate::conformance) struct Formula {
    pub typed: Typed,
    pub purpose: Purpose,
    pub span: Span,
    pub body: BodyId,
    /// The instances that tell this copy from the others of its text.
    pub parties: Vec<AgentId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::conformance) enum Purpose {
    Condition,
    /// A condition that says whether a message goes to some instance.
    Receiver,
    /// The new value of this variable.
    Value(VariableId),
}

/// Where an expression stands.
#[derive(Clone)]
pub(super) struct Frame {
    pub body: BodyId,
    pub agent: AgentId,
    pub sender: Option<AgentId>,
    pub trigger: Option<InboxId>,
    /// The innermost last.
    pub bound: Vec<(Name, AgentId)>,
}

/// What an expression can name: bound names, and in a plan also what its frame has.
struct Names<'a> {
    index: &'a Index<'a>,
    bound: &'a dyn Fn(Name) -> Option<AgentId>,
    frame: Option<&'a Frame>,
}

impl Frame {
    pub fn bound(&self, name: Name) -> Option<AgentId> {
        self.bound.iter().rfind(|it| it.0 == name).map(|it| it.1)
    }
}

impl Names<'_> {
    fn known(&self, agent: AgentId) -> (usize, Type) {
        let instance = &self.index.instances[agent];
        (KNOWN + instance.number as usize, self.index.vocabulary.agents[instance.kind].instances())
    }

    fn variables(&self) -> std::ops::Range<VariableId> {
        self.frame.map_or(0..0, |frame| self.index.instances[frame.agent].variables.clone())
    }
}

impl Scope for Names<'_> {
    fn variable(&self, path: &[Indexed]) -> Option<Result<(usize, Type), Diagnostic>> {
        let [Indexed { name, index: None }] = path else { return None };
        let variables = &self.index.variables;
        let variable =
            || self.variables().find(|&it| variables[it].name.name == name.name).map(|it| (it, variables[it].of));
        (self.bound)(name.name).map(|agent| self.known(agent)).or_else(variable).map(Ok)
    }

    fn names(&self) -> Vec<Name> {
        let bound = self.frame.iter().flat_map(|frame| &frame.bound).map(|it| it.0);
        bound.chain(self.variables().map(|variable| self.index.variables[variable].name.name)).collect()
    }

    fn own(&self) -> Option<(usize, Type)> {
        self.frame.map(|frame| self.known(frame.agent))
    }

    fn sender(&self, span: Span) -> Result<(usize, Type), Diagnostic> {
        self.frame.and_then(|frame| frame.sender).map(|sender| self.known(sender)).ok_or_else(|| {
            let message = match self.frame.and_then(|frame| frame.trigger) {
                Some(inbox) => format!(
                    "`{}` can come with no `send` before it",
                    self.index.spelling(self.index.inboxes[inbox].name)
                ),
                None => "no `send` comes before this".to_owned(),
            };
            let help =
                "`sender` is the agent whose `send` has led to a plan, through any posts and achieves".to_owned();
            Diagnostic::new(format!("there may be no `sender` here: {message}")).at(span, "").help(help)
        })
    }

    fn allows_any(&self) -> bool {
        self.frame.is_some()
    }
}

fn with_known_values(typed: Typed) -> Typed {
    let mut value =
        |slot: usize| slot.checked_sub(KNOWN).map_or(Term::Slot(slot), |number| Term::Value(number as Value));
    Typed { term: typed.term.replacing(&mut value), ..typed }
}

impl Index<'_> {
    /// The instance that an expression of a reference names.
    pub fn participant(
        &self,
        written: &Expression,
        bound: &dyn Fn(Name) -> Option<AgentId>,
    ) -> Result<AgentId, Diagnostic> {
        let typed = with_known_values(self.vocabulary.term(written, &Names { index: self, bound, frame: None })?);
        self.fixed_agent(&typed).ok_or_else(|| self.vocabulary.mismatch("one agent", typed.of, written.span))
    }

    /// The instances that an `each` or a `some` of a reference goes over.
    pub fn instances_of(
        &self,
        quantifier: &Quantifier,
        bound: &dyn Fn(Name) -> Option<AgentId>,
    ) -> Result<Vec<AgentId>, Diagnostic> {
        let Form::All(role) = quantifier.among.form else { unreachable!("only a plan has sets") };
        let except = quantifier.except.iter().map(|it| self.participant(it, bound)).collect::<Result<Vec<_>, _>>()?;
        Ok(self.all(role)?.iter().copied().filter(|agent| !except.contains(agent)).collect())
    }

    /// Whether evaluating it can be a `range` fault.
    pub fn may_misstep(&self, formula: FormulaId) -> bool {
        match &self.formulas[formula] {
            Formula { typed, purpose: Purpose::Value(variable), .. } => !typed.fits(self.variables[*variable].of),
            Formula { typed, .. } => !typed.is_total,
        }
    }

    /// The variables that it reads.
    pub fn reads(&self, formula: FormulaId) -> Vec<VariableId> {
        self.formulas[formula].typed.term.reads()
    }

    pub(super) fn fixed_agent(&self, typed: &Typed) -> Option<AgentId> {
        match (&typed.term, typed.of.sort) {
            (&Term::Value(number @ 1..), Sort::Member(Family::Agent(kind))) => Some(self.instance(kind, number)),
            _ => None,
        }
    }

    pub(super) fn term(&mut self, written: &Expression, frame: &Frame) -> Result<Typed, Diagnostic> {
        self.note_numbered(written);
        self.in_frame(frame, |names| self.vocabulary.term(written, names)).map(with_known_values)
    }

    pub(super) fn condition(&mut self, written: &Expression, frame: &Frame) -> Result<Typed, Diagnostic> {
        self.note_numbered(written);
        self.in_frame(frame, |names| self.vocabulary.condition(written, names)).map(with_known_values)
    }

    pub(super) fn assignment(
        &mut self,
        set: &crate::model::Assignment,
        frame: &Frame,
    ) -> Result<(VariableId, Typed), Diagnostic> {
        self.note_numbered(&set.value);
        match self.in_frame(frame, |names| self.vocabulary.assignment(set, names))? {
            (KNOWN.., ..) => {
                let message = format!("`{}` is no variable, so it cannot be set", self.spelling(set.variable.name));
                Err(Diagnostic::new(message).at(set.variable.span, "it stands for an instance"))
            }
            (variable, _, typed) => Ok((variable, with_known_values(typed))),
        }
    }

    pub(super) fn add_formula(&mut self, typed: Typed, purpose: Purpose, span: Span, frame: &Frame) -> FormulaId {
        let parties = [frame.agent].into_iter().chain(frame.sender).chain(frame.bound.iter().map(|it| it.1)).collect();
        self.formulas.push(Formula { typed, purpose, span, body: frame.body, parties });
        self.formulas.len() - 1
    }

    fn in_frame<T>(&self, frame: &Frame, check: impl FnOnce(&Names) -> T) -> T {
        check(&Names { index: self, bound: &|name| frame.bound(name), frame: Some(frame) })
    }
}
