//! A message sequence chart in characters.
//!
//! Where there is room, the names of the lifelines stand side by side and each message stands on its arrow. Otherwise
//! the lifelines move close together under names that are staggered, and each step is spelt out beside them. Past what
//! an eye can follow, only those words are left.

use unicode_width::UnicodeWidthStr;

use crate::outcome::{RunStep, StepKind, Trace};
use crate::write::words::printable;

/// The most columns that a chart takes, without the words beside it.
const WIDEST: usize = 72;

/// From one lifeline to the next, where they stand close.
const CLOSE: usize = 3;

/// The columns of an arrow that its label does not take, as in `o-Bid->|`.
const ARROW: usize = 5;

pub(super) struct Chart<'a> {
    /// From left to right, each with its column.
    lifelines: Vec<(&'a str, usize)>,
    is_roomy: bool,
}

impl<'a> Chart<'a> {
    /// One that has room for these steps.
    pub fn new(steps: &[&'a RunStep]) -> Self {
        let parties = Trace::parties(steps.iter().copied());
        if parties.len() > WIDEST / CLOSE {
            return Self { lifelines: Vec::new(), is_roomy: false };
        }
        let close = Self { lifelines: parties.into_iter().zip((0..).step_by(CLOSE)).collect(), is_roomy: false };
        let arrows =
            Vec::from_iter(steps.iter().filter_map(|step| Some((close.arrow(step)?, width(&step.event.name)))));
        let (mut lifelines, mut edge) = (Vec::<(&str, usize)>::new(), 0);
        for (at, &(name, _)) in close.lifelines.iter().enumerate() {
            let ending_here = arrows.iter().filter(|((from, to), _)| at == *from.max(to));
            let needed = ending_here.map(|&((from, to), label)| lifelines[from.min(to)].1 + label + ARROW);
            let column = needed.fold(edge, usize::max);
            edge = column + width(name) + 2;
            lifelines.push((name, column));
        }
        if edge <= WIDEST { Self { lifelines, is_roomy: true } } else { close }
    }

    /// The lines that name the lifelines.
    pub fn heads(&self) -> Vec<String> {
        if self.is_roomy {
            let append = |line: String, &(name, column): &(&str, usize)| {
                format!("{line}{}{}", " ".repeat(column.saturating_sub(width(&line))), printable(name))
            };
            return Vec::from_iter(
                (!self.lifelines.is_empty()).then(|| self.lifelines.iter().fold(String::new(), append)),
            );
        }
        self.lifelines.iter().map(|&(name, column)| format!("{}{name}", &self.idle()[..column])).collect()
    }

    /// A row in which nothing happens, with the gap before the words beside it. It is all ASCII.
    pub fn idle(&self) -> String {
        let Some(&(_, last)) = self.lifelines.last() else { return String::new() };
        let mut row = " ".repeat(last + CLOSE);
        self.lifelines.iter().for_each(|&(_, column)| row.replace_range(column..=column, "|"));
        row
    }

    /// The row of a step, and what there is to say of it that the row does not show.
    pub fn row(&self, step: &RunStep) -> (String, Option<String>) {
        let mut row = self.idle();
        let actor = if step.kind == StepKind::Dequeue { &step.event.to } else { &step.event.from };
        let Some(at) = self.position(actor).map(|at| self.lifelines[at].1) else {
            return (row, Some(step.to_string()));
        };
        row.replace_range(at..=at, "o");
        let Some((_, to)) = self.arrow(step) else {
            let is_plain = self.is_roomy && matches!(step.kind, StepKind::Local | StepKind::Dequeue);
            return (row, Some(if is_plain { step.deed() } else { step.to_string() }));
        };
        let (to, stroke) = (self.lifelines[to].1, if step.kind == StepKind::Enqueue { "." } else { "-" });
        let (between, shaft) = (at.min(to) + 1..at.max(to), stroke.repeat(at.abs_diff(to) - 2));
        row.replace_range(between.clone(), &if at < to { shaft + ">" } else { format!("<{shaft}") });
        if !self.is_roomy {
            return (row, Some(step.to_string()));
        }
        let label = width(&step.event.name);
        let start = between.start + (between.len() - label) / 2;
        row.replace_range(start..start + label, &printable(&step.event.name));
        (row, None)
    }

    /// The positions of the two lifelines, if the step is drawn as an arrow from one to another.
    fn arrow(&self, step: &RunStep) -> Option<(usize, usize)> {
        let (from, to) = (self.position(&step.event.from)?, self.position(&step.event.to)?);
        (from != to && step.kind != StepKind::Dequeue).then_some((from, to))
    }

    fn position(&self, party: &Option<String>) -> Option<usize> {
        self.lifelines.iter().position(|&(name, _)| Some(name) == party.as_deref())
    }
}

fn width(text: &str) -> usize {
    printable(text).width()
}
