//! A simulated run with how it ends, and the choices of one that is being steered.

use super::page::{Heading, Page};
use super::steps::Steps;
use super::{Text, fault, trace};
use crate::outcome::{Change, CheckKind, RunStep, StepKind, Trace};
use crate::simulate::{Crossroads, Ending, Simulated};
use crate::source::Sources;
use crate::write::phrases::{arrow, subject};
use crate::write::words::{grouped, number_of, quoted_list};

/// The whole run, and then how it ends. `with_variables` adds all of them after each step.
pub fn simulation_text(sources: &Sources, simulated: &Simulated, with_variables: bool) -> Text {
    let (mut page, simulation) = (Page::new(sources), &simulated.simulation);
    let seed = simulated.seed.map(|seed| format!(", with `--seed {seed}`")).unwrap_or_default();
    page.title(Heading::SIMULATION, &(subject(simulated.kind, &simulated.name, &simulated.binding) + &seed));
    let (run, faults) = (&simulation.run, simulation.ending.faults());
    let variables =
        |page: &mut Page, title: &str, at: usize| state(page, title, simulation.states.get(at).map_or(&[], |it| it));
    if simulated.kind.is_conformance() {
        let deviates = faults.iter().any(|fault| fault.found.is_some());
        fault::tokens(&mut page, run, &Steps::keeping(run.len(), run.len(), 0), deviates);
    } else {
        variables(&mut page, "at the start", 0);
        let trace = Trace { run, cycle: &simulation.cycle, fault: faults.first() };
        trace::write_whole(&mut page, trace, if with_variables { &simulation.states } else { &[] });
        (trace.len() > 0).then(|| variables(&mut page, "at the end", trace.len()));
    }
    fault::write_all(&mut page, simulated.kind, faults, false);
    page.gap();
    match &simulation.ending {
        Ending::Limit(limit) => page.diagnostic(Heading::LIMIT, limit),
        Ending::Misfit { wanted, possible } => {
            let step = grouped(run.len() + 1);
            page.title(Heading::ERROR, &format!("step {step} of the saved run, `{wanted}`, does not fit the design"));
            page.line(&match possible.is_empty() {
                true => "  no step is possible there".to_owned(),
                false => format!("  possible there: {}", quoted_list(possible, "or")),
            });
            page.gap();
        }
        _ => {}
    }
    let steps = number_of(run.len() + simulation.cycle.len(), "step");
    let again = match (simulated.sought.as_deref(), simulated.is_met_again()) {
        (Some("witness"), Some(false)) => format!("; it no longer shows the {}", simulated.kind.keyword()),
        (None | Some("witness"), _) | (_, None) => String::new(),
        (Some(kind), Some(is_met)) => {
            format!("; the saved `{kind}` is {}", if is_met { "met again" } else { "not met" })
        }
    };
    let ending = match simulation.ending {
        Ending::Witness if simulated.kind == CheckKind::Purpose => "the run shows that the purpose holds".to_owned(),
        ref other => ending(other),
    };
    page.line(&format!("after {steps}, {ending}{again}"));
    Text(page.finish())
}

/// The numbered choices, or else how the run has ended.
pub fn crossroads_text(Crossroads { steps, options, ending: over, .. }: &Crossroads) -> Text {
    let sources = Sources::default();
    let mut page = Page::new(&sources);
    match over {
        Some(over) => page.emphasised_line(&ending(over)),
        None => page.emphasised_line(&format!("step {}:", grouped(steps + 1))),
    }
    for (number, option) in (1..).zip(options) {
        page.line(&format!("  {number}. {}", option.as_ref().map_or_else(String::clone, offer)));
    }
    Text(page.finish())
}

/// The variables, and where each task or instance stands.
pub fn state_text(variables: &[Change]) -> Text {
    let sources = Sources::default();
    let mut page = Page::new(&sources);
    variables.iter().for_each(|variable| page.line(&format!("  {variable}")));
    variables.is_empty().then(|| page.line("  there is nothing to show"));
    Text(page.finish())
}

fn offer(step: &RunStep) -> String {
    match (&step.kind, step.remark()) {
        (StepKind::Token, _) => arrow(&step.event),
        (_, effects) if effects.is_empty() => step.to_string(),
        (_, effects) => format!("{step} ({effects})"),
    }
}

fn state(page: &mut Page, title: &str, variables: &[Change]) {
    if !variables.is_empty() {
        page.line(&format!("  {title}:"));
        trace::variables(page, "    ", variables);
    }
}

fn ending(ending: &Ending) -> String {
    match ending {
        Ending::Finished => "the run is finished, with no fault".to_owned(),
        Ending::Open => "the run could go on".to_owned(),
        Ending::Faults(faults) => format!("the run has the fault `{}`", faults[0].kind.name()),
        Ending::Witness => "the run shows the property".to_owned(),
        Ending::Limit(_) => "a limit stops the run".to_owned(),
        Ending::Misfit { .. } => "the saved run no longer fits".to_owned(),
    }
}
