//! Project files of the Prometheus Design Tool.
//!
//! PDT lets a designer save what `.mas` refuses, such as two protocols of one name or a goal below itself. This reader
//! confines such damage to the checks that it touches, so that the rest of the file is still checked.

mod agents;
mod goals;
mod graph;
mod plans;
mod project;
mod protocols;
mod scenarios;
mod text;

use ahash::AHashSet;

use super::builder::Builder;
use super::xml;
use crate::source::{Diagnostic, FileId};
use graph::Graph;
use project::Project;

pub(super) fn read(file: FileId, text: &str, builder: &mut Builder) {
    if let Err(error) = translate(file, text, builder) {
        builder.errors.push(error);
    }
}

fn translate(file: FileId, text: &str, builder: &mut Builder) -> Result<(), Diagnostic> {
    let document = xml::parse(file, text)?;
    let graph = Graph::new(file, &document)?;
    let project = Project::new(&graph, builder)?;
    declare_outside(&project, builder);
    let conversations = protocols::declare(&project, builder);
    let broken_goals = goals::declare(&project, builder);
    scenarios::declare(&project, &broken_goals, builder);
    agents::declare(&project, &conversations, builder)
}

fn declare_outside(project: &Project, builder: &mut Builder) {
    project.all("percepts").for_each(|percept| builder.percept(percept.name));
    let agents: AHashSet<_> = project.all("agents").map(|agent| agent.name.name).collect();
    let (namesakes, actors): (Vec<_>, _) =
        project.all("actors").map(|it| it.name).partition(|it| agents.contains(&it.name));
    actors.into_iter().for_each(|actor| builder.actor(actor));
    builder.note_on("actors with the name of an agent are skipped", &namesakes);
}
