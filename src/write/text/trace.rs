//! A run of a system as a message sequence chart, or one of a process indented by its step tree.

use std::ops::Range;

use ahash::AHashMap;
use unicode_width::UnicodeWidthStr;

use super::chart::Chart;
use super::page::Page;
use super::steps::Steps;
use crate::outcome::{Change, InstancePath, RunStep, Trace};
use crate::write::phrases::run_title;
use crate::write::words::{grouped, printable};

/// These runs tell of every move, so more of them is shown than of a run of tokens.
const FIRST_STEPS: usize = 15;
const LAST_STEPS: usize = 65;

/// What does not fit in so many columns goes on in the next line, and past so many lines it is only counted.
const LINE_WIDTH: usize = 120;
const MOST_LINES_OF_A_STEP: usize = 4;

/// A step that lies deeper is indented no further.
const DEEPEST: usize = 20;

pub(super) fn write(page: &mut Page, trace: Trace) {
    page.line(&format!("  {}:{}", run_title(trace), if trace.len() == 0 { " no step at all" } else { "" }));
    draw(page, trace, |part| Steps::keeping(part.len(), FIRST_STEPS, LAST_STEPS), &[]);
}

/// With no title and no step left out. Below each step stands the state of its number, if there is one.
pub(super) fn write_whole(page: &mut Page, trace: Trace, states: &[Vec<Change>]) {
    draw(page, trace, |part| Steps::keeping(part.len(), part.len(), 0), states);
}

/// All of them, on as many lines as it takes.
pub(super) fn variables(page: &mut Page, margin: &str, variables: &[Change]) {
    let lines = fill(variables.iter().map(Change::to_string), LINE_WIDTH.saturating_sub(margin.len()), usize::MAX);
    lines.iter().for_each(|line| page.line(&format!("{margin}{line}")));
}

/// Says which steps of the run or of the cycle are shown.
type Cut = fn(&Range<usize>) -> Steps;

fn draw(page: &mut Page, trace: Trace, cut: Cut, states: &[Vec<Change>]) {
    let steps = Vec::from_iter(trace.steps().map(|(_, step)| step));
    let parts = [0..trace.run.len(), trace.run.len()..trace.len()];
    let shown = parts.iter().flat_map(|part| cut(part).shown().map(|index| steps[part.start + index]));
    let layout = match trace.is_of_process() {
        true => Layout::Tree(trace.instance_numbers()),
        false => Layout::Chart(Chart::new(&Vec::from_iter(shown))),
    };
    let writer = Writer { trace, steps, cut, states, layout, digits: trace.len().to_string().len() };
    if let Layout::Chart(chart) = &writer.layout {
        chart.heads().iter().for_each(|head| page.line(&format!("{}{head}", writer.margin())));
    }
    writer.part(page, &parts[0]);
    if !trace.cycle.is_empty() {
        page.emphasised_line("  this cycle goes round for ever:");
        writer.part(page, &parts[1]);
        page.emphasised_line(&format!("  back to step {}", trace.run.len() + 1));
    }
}

enum Layout<'a> {
    Chart(Chart<'a>),
    /// With the numbers that tell instances of one step apart.
    Tree(AHashMap<&'a InstancePath, usize>),
}

struct Writer<'a> {
    trace: Trace<'a>,
    steps: Vec<&'a RunStep>,
    cut: Cut,
    states: &'a [Vec<Change>],
    layout: Layout<'a>,
    digits: usize,
}

impl Writer<'_> {
    /// As wide as a step's number with what stands around it.
    fn margin(&self) -> String {
        " ".repeat(self.digits + "    . ".len())
    }

    fn part(&self, page: &mut Page, part: &Range<usize>) {
        let (cut, mut next) = ((self.cut)(part), 0);
        for index in cut.shown() {
            if index > next {
                page.line(&format!("    ... {} more steps", grouped(index - next)));
            }
            next = index + 1;
            self.step(page, part.start + next);
        }
    }

    fn step(&self, page: &mut Page, number: usize) {
        let step = self.steps[number - 1];
        let (row, below, words) = match &self.layout {
            Layout::Chart(chart) => {
                let (row, words) = chart.row(step);
                (row, chart.idle(), words)
            }
            Layout::Tree(numbers) => {
                let indentation = ". ".repeat(step.depth().min(DEEPEST));
                let instance = step.path().and_then(|path| numbers.get(path)).map(|number| format!(" #{number}"));
                let row = format!("{indentation}{step}{}   ", instance.unwrap_or_default());
                (row, indentation + "    ", None)
            }
        };
        let room = LINE_WIDTH.saturating_sub(self.margin().len() + printable(&row).width());
        let mut lines = fill(words.into_iter().chain(step.effects()), room, MOST_LINES_OF_A_STEP).into_iter();
        let first = format!("{number:>digits$}. {row}{}", lines.next().unwrap_or_default(), digits = self.digits);
        match self.trace.goes_wrong_at(number) {
            true => page.emphasised_line(&format!("  > {first}")),
            false => page.line(&format!("    {first}")),
        }
        lines.for_each(|line| page.line(&format!("{}{below}{line}", self.margin())));
        self.states.get(number).into_iter().for_each(|state| variables(page, &(self.margin() + &below), state));
    }
}

/// Puts as many clauses on each line as `room` allows, and breaks none.
fn fill(mut clauses: impl Iterator<Item = String>, room: usize, most_lines: usize) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    while let Some(clause) = clauses.next() {
        let is_full = lines.len() == most_lines;
        match lines.last_mut() {
            Some(line) if line.width() + "; ".len() + clause.width() <= room => *line += &format!("; {clause}"),
            _ if is_full => lines.push(format!("... and {} more", grouped(1 + clauses.by_ref().count()))),
            _ => lines.push(clause),
        }
    }
    lines
}
