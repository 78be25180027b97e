//! Which searches a check makes. It starts with all shortcuts that keep the verdict, and gives up one after another
//! where a search cannot tell enough.

use super::Check;
use super::findings::Findings;
use super::room::Room;
use super::rules::{Notes, Rules};
use super::search::{self, Finish};
use crate::machine::{Machine, Order, Shortcuts};
use crate::monitor::property::{Automaton, Reads};
use crate::outcome::{Warning, WarningKind};
use crate::source::Diagnostic;

pub(super) fn make(check: Check, findings: &mut Findings) -> Result<(), Vec<Diagnostic>> {
    let watch = check.automaton.map(Automaton::watch).unwrap_or_default();
    let (mut shortcuts, mut room) = (allowed(check), Room::LEAST);
    loop {
        let machine = check.subject.machine(&watch, shortcuts)?;
        let (finish, notes) = with_enough_room(check, &*machine, &mut room, findings).map_err(|error| vec![error])?;
        match finish {
            Finish::Ignoring => shortcuts.order = Order::FewOffCycles,
            Finish::Symmetric => shortcuts.symmetry = false,
            Finish::Refuted => shortcuts.hunch = false,
            Finish::GivenUp | Finish::Cramped(_) => findings.is_given_up = finish == Finish::GivenUp,
            Finish::Complete | Finish::Stopped => {
                findings.is_complete = finish == Finish::Complete;
                if findings.is_complete && !findings.is_cut() {
                    findings.warnings = warnings(check, &notes, findings);
                }
                if findings.is_complete && !notes.is_partial {
                    findings.drop_late_livelocks();
                }
                let is_last = machine.shortcuts().order == Order::Every || check.options.first_fault;
                if is_last || findings.are_all_shortest() {
                    return Ok(());
                }
                shortcuts.order = Order::Every;
            }
        }
        findings.is_given_up |= findings.has_runs() && check.options.most_states_to_shorten == Some(0);
        if findings.is_given_up || matches!(finish, Finish::Cramped(_)) {
            return Ok(());
        }
    }
}

fn allowed(check: Check) -> Shortcuts {
    let options = check.options;
    // Fairness tells instances apart, and speaks of the very steps that are put off.
    let order = match check.automaton.map(|automaton| automaton.reads) {
        _ if !options.order || check.is_fair() => Order::Every,
        Some(Reads::Positions { counts_quiet: true }) => Order::Every,
        Some(Reads::Positions { .. }) => Order::FewOffCycles,
        _ => Order::Few,
    };
    Shortcuts {
        slice: options.slice,
        symmetry: options.symmetry && !check.is_fair(),
        order,
        hunch: !check.needs_cycles(),
    }
}

/// It ends cramped only if there is no room for the first state.
fn with_enough_room(
    check: Check,
    machine: &dyn Machine,
    room: &mut Room,
    findings: &mut Findings,
) -> Result<(Finish, Notes), Diagnostic> {
    match room.widened(check, machine.bits(), 0) {
        Ok(wider) => *room = wider,
        Err(outgrown) => {
            findings.outgrown = Some(outgrown);
            return Ok((Finish::Cramped(*room), Notes::default()));
        }
    }
    let gives_up = findings.has_runs();
    loop {
        let rules = Rules::new(check, machine, *room);
        match search::run(&rules, findings, gives_up)? {
            Finish::Cramped(wider) => *room = wider,
            finish => return Ok((finish, rules.notes.into_inner().expect("nothing halts with it"))),
        }
    }
}

fn warnings(check: Check, notes: &Notes, findings: &Findings) -> Vec<Warning> {
    let Some(automaton) = check.automaton else {
        return check.subject.warnings(&|fact| notes.facts.get(fact) == Some(&true));
    };
    let vacuity = automaton.vacuity(notes.seen).filter(|_| !findings.has_runs());
    Vec::from_iter(vacuity.map(|diagnostic| Warning { kind: WarningKind::Vacuous, diagnostic }))
}
