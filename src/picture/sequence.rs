//! Sequence diagrams.

use super::{Caption, Tone};
use crate::outcome::Coverage;
use crate::source::Span;

/// Lifelines, and rows that are read from the top down.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sequence {
    /// From left to right.
    pub lifelines: Vec<Lifeline>,
    /// Each [`Row::Open`] has a later [`Row::Close`].
    pub rows: Vec<Row>,
}

/// One that takes part.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lifeline {
    /// Its name.
    pub caption: Caption,
    /// Whether it is no part of the design.
    pub is_outside: bool,
}

/// One row of a [`Sequence`]. Numbers are positions in [`Sequence::lifelines`].
#[derive(Clone, Debug)]
pub enum Row {
    /// A message, an action or a percept.
    Arrow {
        /// The sender.
        from: usize,
        /// The receiver.
        to: usize,
        /// What is sent.
        caption: Caption,
    },
    /// Something that occurs within one participant.
    Within(usize, Caption),
    /// A frame begins, with its keyword and the caption of its first region.
    Open(&'static str, Caption),
    /// The frame's next region begins, likewise.
    Divide(&'static str, Caption),
    /// The frame ends.
    Close,
    /// Words across all lifelines.
    Banner(Caption),
}

impl Row {
    /// What stands for the first steps of a run, if any are `skipped`.
    pub(super) fn skipping(skipped: usize) -> Option<Self> {
        (skipped > 0).then(|| Row::Banner(Caption::new(format!("steps 1 to {skipped} are left out"))))
    }
}

impl Lifeline {
    pub(super) fn inside(name: &str) -> Self {
        Self { caption: Caption::new(name), is_outside: false }
    }

    /// The source of a scenario's percepts, and the target of its actions.
    pub(crate) fn environment() -> Self {
        Self { caption: Caption::new("(outside)"), is_outside: true }
    }
}

impl Sequence {
    /// The position of the lifeline with this name, which is added if it is new.
    pub(crate) fn lifeline(&mut self, lifeline: Lifeline) -> usize {
        let known = self.lifelines.iter().position(|it| it.caption == lifeline.caption);
        known.unwrap_or_else(|| {
            self.lifelines.push(lifeline);
            self.lifelines.len() - 1
        })
    }

    /// The captions of the rows that are tokens.
    pub(crate) fn tokens(&mut self) -> impl Iterator<Item = &mut Caption> {
        self.rows.iter_mut().filter_map(|row| match row {
            Row::Arrow { caption, .. } | Row::Within(_, caption) => Some(caption),
            _ => None,
        })
    }

    /// Says of each region of a choice how far passing runs cover it, and fades the steps that none takes.
    pub(crate) fn show(&mut self, coverage: &Coverage) {
        let find = |span: Span, region| {
            let position = coverage.regions.binary_search_by_key(&(span, region), |it| (it.choice, it.region));
            position.ok().map(|position| &coverage.regions[position])
        };
        // For each open frame, the number of its current region, and whether no run comes there.
        let mut frames: Vec<(usize, bool)> = Vec::new();
        for row in &mut self.rows {
            let region = if let Row::Divide(..) = row { frames.pop().map_or(0, |frame| frame.0 + 1) } else { 0 };
            let is_unused = frames.last().is_some_and(|frame| frame.1);
            match row {
                Row::Open(keyword, caption) | Row::Divide(keyword, caption) => {
                    let of = |region| caption.spans.first().and_then(|&span| find(span, region));
                    let (taken, skipped) = (of(region), of(1).filter(|_| *keyword == "opt"));
                    frames.push((region, is_unused || taken.is_some_and(|it| it.covered == 0)));
                    match taken {
                        None => {}
                        Some(it) if it.covered == 0 => caption.mark(Tone::Doubtful, "never taken"),
                        Some(it) if it.covered == it.total => caption.mark(Tone::Passing, "covered"),
                        Some(it) => {
                            caption.mark(Tone::Doubtful, &format!("{} of {} flows covered", it.covered, it.total));
                        }
                    }
                    if skipped.is_some_and(|it| it.covered == 0) {
                        caption.mark(Tone::Doubtful, "never skipped");
                    }
                }
                Row::Close => drop(frames.pop()),
                Row::Arrow { caption, .. } | Row::Within(_, caption) | Row::Banner(caption) => {
                    caption.mark(if is_unused { Tone::Doubtful } else { Tone::Plain }, "");
                }
            }
        }
    }
}
