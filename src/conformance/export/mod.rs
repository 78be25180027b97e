//! A check in the terms of other tools: its reference without copies, and its net as a plain place/transition net.
//!
//! The net that is searched is more than that. Its transitions may have code, which [`variables`] turns into arcs, and
//! the judge says when an outside token may come, which [`environment`] turns into places.

mod environment;
mod plain;
mod variables;

use super::check::on_large_enough_net;
use super::graph::PlanGraph;
use super::lower::Meaning;
use super::reference::unfold;
use super::{Checker, Counting, Settings};
use crate::engine::Supervisor;
use crate::model::{Block, Entry, PetriNet, Reference};
use crate::outcome::Outcome;
use crate::source::{Diagnostic, Name, Names};

impl Checker<'_> {
    /// The steps of `reference`, with the copies of each `each`, `some` and bounded loop written out, and the steps of each
    /// `ref` that it does not keep. The names of instances are added to `names`.
    pub(crate) fn unfolded(
        &self,
        reference: &Reference,
        keeps: &dyn Fn(Name) -> bool,
        names: &mut Names,
    ) -> Result<Block<Entry>, Vec<Diagnostic>> {
        unfold((&self.index, &self.library), reference, keeps, names)
    }

    /// The net of the first binding of roles, and a blank outcome for each binding.
    pub(crate) fn petri_net(&self, reference: &Reference) -> Result<(PetriNet, Vec<Outcome>), Vec<Diagnostic>> {
        let mut first = None;
        let blanks = self.for_each_binding(reference, |blank, graph| {
            first.get_or_insert_with(|| match graph {
                Some(graph) => petri_net(graph, &self.settings).map_err(|error| vec![error]),
                None => Err(blank.errors.clone()),
            });
            blank
        });
        Ok((first.expect("there is a binding, or an error")?, blanks))
    }
}

/// A net with a last copy of a `par`, or a call that is not built, is true to the design only if no run goes past that.
/// Only then is it searched.
fn petri_net(graph: &PlanGraph, settings: &Settings) -> Result<PetriNet, Diagnostic> {
    let settings = Settings { prune: false, counting: Counting::Always, marks_tried_plans: false, ..settings.clone() };
    on_large_enough_net(graph, &settings, false, &Supervisor::default(), |check| {
        let (judge, _) = check.rules();
        let meanings = &judge.machine.lowered.meanings;
        let has_edge = meanings.iter().any(|it| matches!(it, Meaning::LastCopy(_) | Meaning::Unbuilt { .. }));
        if has_edge && let Some(limit) = check.limit(&check.search_all()?) {
            let message = format!("no place/transition net was found that has all runs: {}", limit.message);
            return Ok(Err(Diagnostic { message, ..limit }));
        }
        Ok(plain::net(judge))
    })
}
