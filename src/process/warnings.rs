//! What a search notes, and what looks wrong once it is complete.

use super::Enactment;
use super::moves::{Deed, Move};
use super::program::{Access, Program};
use super::tree::Tree;
use crate::machine::Steps;
use crate::outcome::{Warning, WarningKind};
use crate::source::Diagnostic;

/// The most steps that one warning points at.
const MOST_RACERS: usize = 8;

/// The numbers of the facts. The first are that each step starts.
pub struct Facts {
    first_handler: usize,
    /// For each resource, that one unit is taken. The next is that two are, and so on.
    first_units: Vec<usize>,
    /// For each step, that its first access is in a race.
    first_accesses: Vec<usize>,
    pub count: usize,
}

impl Facts {
    pub fn new(program: &Program) -> Self {
        let mut count = program.steps.len();
        let mut reserve = |more: usize| {
            count += more;
            count - more
        };
        Self {
            first_handler: reserve(program.handlers.len()),
            first_units: program.resources.iter().map(|resource| reserve(resource.units as usize)).collect(),
            first_accesses: program.steps.iter().map(|step| reserve(step.accesses.len())).collect(),
            count,
        }
    }

    pub fn handled(&self, handler: usize) -> usize {
        self.first_handler + handler
    }

    #[inline]
    pub fn note_start(&self, program: &Program, tree: &Tree, start: &Move, out: &mut Steps) {
        let step = tree.nodes[start.node].used.step;
        out.note(step);
        for claim in program.steps[step].claims.iter().filter(|_| start.exceptions.is_empty()) {
            out.note(self.first_units[claim.resource] + (tree.taken[claim.resource] + claim.units - 1) as usize);
        }
    }

    pub fn warnings(&self, program: &Program, is_noted: &dyn Fn(usize) -> bool) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut warn = |kind, diagnostic| warnings.push(Warning { kind, diagnostic });
        for (_, step) in program.steps.iter().enumerate().filter(|&(at, _)| !is_noted(at)) {
            let message = format!("the step `{}` is never started", program.spell(step.name));
            warn(WarningKind::NeverStarted, Diagnostic::new(message).at(step.name.span, ""));
        }
        for (_, &(step, span)) in program.handlers.iter().enumerate().filter(|&(at, _)| !is_noted(self.handled(at))) {
            let message = format!("a handler of `{}` is never run", program.step_name(step));
            warn(WarningKind::NeverHandled, Diagnostic::new(message).at(span, ""));
        }
        for (resource, first) in program.resources.iter().zip(&self.first_units) {
            let (name, units) = (program.spell(resource.name), resource.units as usize);
            let message = match (0..units).take_while(|unit| is_noted(first + unit)).count() {
                taken if taken == units => continue,
                0 => format!("the resource `{name}` is never taken"),
                taken => {
                    format!("a unit of `{name}` is never taken: at most {taken} of its {units} are in use at once")
                }
            };
            warn(WarningKind::NeverTaken, Diagnostic::new(message).at(resource.name.span, ""));
        }
        let mut racers = vec![Vec::new(); program.variables.len()];
        for (at, (step, first)) in program.steps.iter().zip(&self.first_accesses).enumerate() {
            let racing = step.accesses.iter().zip(*first..).filter(|&(_, fact)| is_noted(fact));
            racing.for_each(|(&access, _)| racers[access.variable].push((at, access)));
        }
        racers.iter().filter(|it| !it.is_empty()).for_each(|racers| warn(WarningKind::Race, race(program, racers)));
        warnings
    }
}

fn race(program: &Program, racers: &[(usize, Access)]) -> Diagnostic {
    let variable = program.spell(program.variables[racers[0].1.variable].name);
    let shown = &racers[..racers.len().min(MOST_RACERS)];
    let mut names = Vec::from_iter(shown.iter().map(|&(step, _)| format!("`{}`", program.step_name(step))));
    names.extend((racers.len() > shown.len()).then(|| format!("{} more", racers.len() - shown.len())));
    let who = match &names[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => format!("two instances of {}", names[0]),
    };
    let help = "their work can be enabled at once; if the order matters, let them lock one resource".to_owned();
    shown.iter().fold(Diagnostic::new(format!("{who} race on `{variable}`")).help(help), |race, &(step, access)| {
        race.at(program.steps[step].name.span, if access.sets { "this sets it" } else { "this reads it" })
    })
}

/// Finds the races of a state, in time linear in its enabled work.
#[derive(Default)]
pub struct Races {
    /// For each variable, how many leaves use it and how many set it. They are zero between states.
    counts: Vec<(u32, u32)>,
}

impl Races {
    #[inline]
    pub fn note(&mut self, Enactment { program, facts, .. }: &Enactment, tree: &Tree, moves: &[Move], out: &mut Steps) {
        let leaves = || moves.iter().filter(|it| it.deed == Deed::Work).map(|it| tree.nodes[it.node].used.step);
        if leaves().nth(1).is_none() {
            return;
        }
        let accesses =
            || leaves().flat_map(|step| program.steps[step].accesses.iter().zip(facts.first_accesses[step]..));
        self.counts.resize(program.variables.len(), (0, 0));
        for (access, _) in accesses() {
            let (users, setters) = &mut self.counts[access.variable];
            (*users, *setters) = (*users + 1, *setters + u32::from(access.sets));
        }
        for (_, fact) in accesses().filter(|(it, _)| matches!(self.counts[it.variable], (2.., 1..))) {
            out.note(fact);
        }
        accesses().for_each(|(access, _)| self.counts[access.variable] = (0, 0));
    }
}
