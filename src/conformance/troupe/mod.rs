//! Agents of a design as members of an environment: they get percepts, run until they rest, and have then acted.
//!
//! A *troupe* is those who can send to each other. Each has a net of its own, from the lowering that every check uses.
//! The reference that this needs only lists what the members sense and do.

mod company;
mod endless;
mod rest;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ahash::AHashMap;

pub(crate) use company::Playbill;
pub(crate) use rest::Rest;

use super::graph::PlanGraph;
use super::index::{Index, VariableId};
use super::lower::{Extent, Lowered, Watched};
use super::search::Machine;
use super::walk::Outgrown;
use super::{Loops, Settings};
use crate::engine::Label;
use crate::model::{Design, Ident};
use crate::source::Diagnostic;
use company::{Company, with_copies};

/// One member. Its stimuli, actions and facts each have a number of the caller's.
pub(crate) struct Part {
    pub name: Ident,
    /// What it is a copy of.
    pub agent: Ident,
    pub senses: Vec<(u32, Ident)>,
    pub does: Vec<(u32, Ident)>,
    /// Each is a variable of the type `bool`.
    pub facts: Vec<(u32, Ident)>,
}

pub(crate) struct Troupe<'a> {
    /// The positions of its members among the parts.
    pub parts: Vec<usize>,
    /// Every step of the agents is hidden in its net.
    machine: Machine<'a>,
    percepts: AHashMap<u32, Label>,
    actions: AHashMap<Label, u32>,
    facts: Vec<(u32, VariableId)>,
    is_outgrown: AtomicBool,
}

/// Gives `work` the troupes of `parts`, again and again for as long as one of them outgrows its net.
pub(crate) fn with_troupes<T>(
    design: &Design,
    playbill: &Playbill,
    parts: &[Part],
    settings: &Settings,
    work: &mut dyn FnMut(&[Troupe]) -> Result<T, Outgrown>,
) -> Result<T, Vec<Diagnostic>> {
    if parts.is_empty() {
        return Ok(work(&[]).expect("there is no net to outgrow"));
    }
    let design = with_copies(design, playbill, parts)?;
    let index = Index::new(&design, Loops::Exact);
    let company = Company::new(&index, parts)?;
    let circles = company.circles();
    let graphs = circles.iter().map(|agents| company.plan_graph(agents)).collect::<Result<Vec<_>, _>>()?;
    let settings = Settings { loops: Loops::Exact, ..settings.clone() };
    let mut extents = Vec::from_iter(graphs.iter().map(Extent::new));
    loop {
        let lower = |(graph, extent)| Lowered::watching(graph, extent, &settings, &every_statement(graph));
        let nets = Vec::from_iter(graphs.iter().zip(&extents).map(lower));
        let troupes = nets.iter().zip(&circles).map(|(net, agents)| company.troupe(net, agents));
        let troupes = troupes.collect::<Result<Vec<_>, _>>()?;
        if let Ok(result) = work(&troupes) {
            return Ok(result);
        }
        for (troupe, extent) in troupes.iter().zip(&mut extents).filter(|(it, _)| it.is_outgrown.load(Relaxed)) {
            *extent = troupe.machine.lowered.widened_extent();
        }
    }
}

/// Work that leads to no action must end too, so none is sliced away.
fn every_statement(graph: &PlanGraph) -> Watched {
    let mut watched = Watched::new();
    watched.add_sites(graph.sites());
    watched
}
