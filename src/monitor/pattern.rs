//! The expressions that a monitor is built from.

use crate::engine::Label;
use crate::source::Span;

/// A set of label sequences.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// One label, and where it is written.
    Token(Label, Span),
    /// Each part, in order.
    Seq(Vec<Pattern>),
    /// Each part, interleaved.
    Par(Vec<Pattern>),
    /// One of the parts. A choice that the user wrote has a span. With no part, nothing matches.
    Alt(Vec<Pattern>, Option<Span>),
    /// One or more times.
    Loop(Box<Pattern>),
    /// The first, the second, or both in order. As an `Alt` it would hold the second twice, at every depth.
    EitherOrBoth(Box<[Pattern; 2]>),
    /// The enclosing `Round`, or else the whole pattern, is complete directly after the label before.
    Stop,
    /// What a `Stop` inside ends. Inside a `Par` it is a whole region, or a round of one, and a stop that comes before
    /// its first label does not count.
    Round(Box<Pattern>),
}

impl Pattern {
    /// Only the empty sequence.
    pub const EMPTY: Pattern = Pattern::Seq(Vec::new());

    /// This pattern any number of times, or not at all.
    pub fn any_times(self) -> Pattern {
        Pattern::Alt(vec![Pattern::Loop(Box::new(self)), Pattern::EMPTY], None)
    }

    /// The patterns directly inside.
    pub fn parts(&self) -> &[Pattern] {
        match self {
            Pattern::Token(..) | Pattern::Stop => &[],
            Pattern::Seq(parts) | Pattern::Par(parts) | Pattern::Alt(parts, _) => parts,
            Pattern::Loop(body) | Pattern::Round(body) => std::slice::from_ref(body),
            Pattern::EitherOrBoth(parts) => &parts[..],
        }
    }

    /// The same pattern with each part replaced.
    pub fn map(&self, mut part: impl FnMut(&Pattern) -> Pattern) -> Pattern {
        match self {
            Pattern::Token(..) | Pattern::Stop => self.clone(),
            Pattern::Seq(parts) => Pattern::Seq(parts.iter().map(part).collect()),
            Pattern::Par(parts) => Pattern::Par(parts.iter().map(part).collect()),
            Pattern::Alt(parts, span) => Pattern::Alt(parts.iter().map(part).collect(), *span),
            Pattern::Loop(body) => Pattern::Loop(Box::new(part(body))),
            Pattern::Round(body) => Pattern::Round(Box::new(part(body))),
            Pattern::EitherOrBoth(parts) => Pattern::EitherOrBoth(Box::new(parts.each_ref().map(part))),
        }
    }

    /// The sequences that it matches without a [`Pattern::Stop`].
    pub fn without_stops(&self) -> Pattern {
        if *self == Pattern::Stop { Pattern::Alt(Vec::new(), None) } else { self.map(Pattern::without_stops) }
    }

    /// This pattern and all inside it, in the order written.
    pub fn walk(&self) -> impl Iterator<Item = &Pattern> {
        let mut open = vec![self];
        std::iter::from_fn(move || open.pop().inspect(|pattern| open.extend(pattern.parts().iter().rev())))
    }

    /// Every label, in the order written.
    pub fn labels(&self) -> impl Iterator<Item = Label> {
        self.walk().filter_map(|pattern| if let Pattern::Token(label, _) = pattern { Some(*label) } else { None })
    }

    /// Whether there is a [`Pattern::Stop`] in it.
    pub fn has_stop(&self) -> bool {
        self.walk().any(|part| *part == Pattern::Stop)
    }

    /// A bound on how much the lengths of two sequences that lead to one position can differ. A loop has none.
    pub fn spread(&self) -> Option<usize> {
        self.lengths().map(|(shortest, longest)| longest - shortest)
    }

    fn lengths(&self) -> Option<(usize, usize)> {
        let parts = self.parts().iter().map(Pattern::lengths).collect::<Option<Vec<_>>>()?;
        let (shortest, longest) = (parts.iter().map(|part| part.0), parts.iter().map(|part| part.1));
        match self {
            Pattern::Token(..) => Some((1, 1)),
            Pattern::Loop(_) => None,
            Pattern::Alt(..) => Some((shortest.min().unwrap_or(0), longest.max().unwrap_or(0))),
            Pattern::EitherOrBoth(_) => Some((shortest.min().unwrap_or(0), longest.sum())),
            // A stop adds only the one position at the end, which has no successors to expand twice.
            Pattern::Seq(_) | Pattern::Par(_) | Pattern::Stop | Pattern::Round(_) => {
                Some((shortest.sum(), longest.sum()))
            }
        }
    }
}
