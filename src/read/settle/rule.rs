//! One declaration about a label or a lifeline.

use std::sync::Arc;

use crate::model::{Construct, Ident};
use crate::read::errors::quote;
use crate::source::Span;

/// A name where it is written. It does not become a name of the design, whose spellings it must not decide.
#[derive(Clone)]
pub(in crate::read) struct Spelling {
    pub text: Arc<str>,
    pub span: Span,
}

/// What a protocol has.
#[derive(Clone)]
pub(in crate::read) enum Drawn {
    /// With the sender and the receiver, if it is meant only for those.
    Label(Spelling, [Option<Spelling>; 2]),
    Lifeline(Spelling),
    SelfArrows(Span),
}

/// What that stands for.
#[derive(Clone)]
pub(in crate::read) enum Meaning {
    /// A message, or an agent, a role or an actor.
    Name(Ident),
    /// A name such as `Bidder[2]`, with the `Let` that binds it.
    Instance(Ident, Construct),
    Outside,
    Hidden,
}

pub(in crate::read) struct Rule {
    pub drawn: Drawn,
    pub meaning: Meaning,
    /// The one protocol that it is for, unless it is for all.
    pub protocol: Option<Spelling>,
}

impl Meaning {
    pub fn name(&self) -> Option<Ident> {
        if let Self::Name(name) | Self::Instance(name, _) = *self { Some(name) } else { None }
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && self.name().map(|it| it.name) == other.name().map(|it| it.name)
    }
}

impl Rule {
    pub fn span(&self) -> Span {
        match self.drawn {
            Drawn::Label(Spelling { span, .. }, _) | Drawn::Lifeline(Spelling { span, .. }) => span,
            Drawn::SelfArrows(span) => span,
        }
    }

    /// The sender and the receiver that it asks for.
    pub fn ends(&self) -> [Option<&Spelling>; 2] {
        if let Drawn::Label(_, ends) = &self.drawn { ends.each_ref().map(Option::as_ref) } else { [None; 2] }
    }

    /// Of two rules for one thing, the one with the greater of these holds.
    pub fn precision(&self) -> (bool, usize) {
        (self.protocol.is_some(), self.ends().iter().flatten().count())
    }

    /// What it is about, to follow "no" or "the".
    pub fn subject(&self) -> String {
        let subject = match &self.drawn {
            Drawn::Label(label, _) => format!("label {}", quote(&label.text)),
            Drawn::Lifeline(lifeline) => format!("lifeline {}", quote(&lifeline.text)),
            Drawn::SelfArrows(_) => "arrow from a lifeline to itself".to_owned(),
        };
        let ends = ["from", "to"].into_iter().zip(self.ends());
        ends.filter_map(|(word, end)| Some(format!(" {word} {}", quote(&end?.text)))).fold(subject, |all, it| all + &it)
    }
}
