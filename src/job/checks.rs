//! The checks that a design declares, whatever their kind.

use ahash::AHashSet;

use crate::model::alloy::{Command, Model};
use crate::model::purpose::Purpose;
use crate::model::{Claim, Design, Ident, Process, Property, Reference, System};
use crate::outcome::{CheckKind, Outcome, Verdict};
use crate::read::{self, Suggestion};
use crate::source::Sources;

/// A declaration that is checked.
#[derive(Clone, Copy)]
pub(super) enum Check<'d> {
    Reference(&'d Reference),
    System(&'d System),
    Process(&'d Process),
    Property(&'d Property),
    Purpose(&'d Purpose),
    Command(&'d Model, &'d Command),
}

impl<'d> Check<'d> {
    /// In the order written.
    pub fn all(design: &'d Design) -> Vec<Self> {
        let mut others = Vec::from_iter(Self::subjects(design).chain(design.properties.iter().map(Self::Property)));
        others.extend(design.purposes.iter().map(Self::Purpose));
        others.sort_by_key(|check| check.name().span);
        others.extend(
            design.models.iter().flat_map(|model| model.commands.iter().map(move |it| Self::Command(model, it))),
        );
        // References keep the order that their reader gave them, which in a `.pd` file is not that of their places.
        let (mut others, mut all) = (others.into_iter().peekable(), Vec::new());
        for reference in &design.references {
            all.extend(std::iter::from_fn(|| others.next_if(|other| other.name().span < reference.name.span)));
            all.push(Self::Reference(reference));
        }
        all.extend(others);
        all
    }

    /// The systems, and then the processes.
    pub fn subjects(design: &'d Design) -> impl Iterator<Item = Self> {
        design.systems.iter().map(Self::System).chain(design.processes.iter().map(Self::Process))
    }

    pub fn name(self) -> Ident {
        match self {
            Self::Reference(reference) => reference.name,
            Self::System(system) => system.name,
            Self::Process(process) => process.name,
            Self::Property(property) => property.name,
            Self::Purpose(purpose) => purpose.name,
            Self::Command(_, command) => command.name,
        }
    }

    pub fn kind(self) -> CheckKind {
        match self {
            Self::Reference(reference) => reference.kind.into(),
            Self::System(_) => CheckKind::Tasks,
            Self::Process(_) => CheckKind::Process,
            Self::Property(_) => CheckKind::Property,
            Self::Purpose(_) => CheckKind::Purpose,
            Self::Command(model, _) if model.record.is_some() => CheckKind::Recorded,
            Self::Command(_, command) if command.is_check => CheckKind::Check,
            Self::Command(..) => CheckKind::Run,
        }
    }

    pub fn reference(self) -> Option<&'d Reference> {
        if let Self::Reference(reference) = self { Some(reference) } else { None }
    }

    pub fn property(self) -> Option<&'d Property> {
        if let Self::Property(property) = self { Some(property) } else { None }
    }

    pub fn purpose(self) -> Option<&'d Purpose> {
        if let Self::Purpose(purpose) = self { Some(purpose) } else { None }
    }

    pub fn is_formula(self) -> bool {
        self.property().is_some_and(|property| matches!(property.claim, Claim::Ltl(_)))
    }

    /// The name of what it is, or is a property of.
    pub fn subject_name(self) -> Ident {
        self.property().map_or(self.name(), |property| property.subject)
    }

    /// The protocol or scenario that it is, or is a property of.
    pub fn conversation(self, design: &'d Design) -> Option<&'d Reference> {
        let named = |property: &Property| design.references.iter().find(|it| it.name.name == property.subject.name);
        self.reference().or_else(|| named(self.property()?))
    }

    /// That system or process, if there is one.
    pub fn subject(self, design: &'d Design) -> Option<Self> {
        match self {
            Self::Reference(_) | Self::Purpose(_) | Self::Command(..) => None,
            Self::System(_) | Self::Process(_) => Some(self),
            Self::Property(property) => Self::subjects(design).find(|it| it.name().name == property.subject.name),
        }
    }

    /// What is known before the check.
    pub fn blank(self, design: &Design) -> Outcome {
        Outcome::blank(design, self.name(), self.kind())
    }
}

/// For the protocols whose checks show that something may match nothing: they do not pass, or a token never comes.
pub(super) fn suggestions(design: &Design, sources: &Sources, outcomes: &[Outcome]) -> Vec<Suggestion> {
    let is_doubtful =
        |it: &&Outcome| it.kind == CheckKind::Protocol && (it.verdict() != Verdict::Pass || !it.unseen.is_empty());
    let doubtful = AHashSet::from_iter(outcomes.iter().filter(is_doubtful).map(|it| it.name.as_str()));
    if doubtful.is_empty() {
        return Vec::new();
    }
    let mut all = read::suggestions(design, |it| doubtful.contains(&design.names[it.name.name]));
    all.retain(|it| !it.renames_code(sources));
    all
}
