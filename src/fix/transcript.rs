//! The plans of files in other formats, written as `.mas` so that they can be edited.

use crate::model::Design;
use crate::source::Span;
use crate::write::Printer;

#[derive(Default)]
pub(super) struct Transcript {
    pub text: String,
    /// Where each head or plan starts, and the agent or plan that it stands for.
    lines: Vec<(usize, Span)>,
}

impl Transcript {
    /// Has the agents and plans that are declared at a span that `is_foreign`.
    pub fn new(design: &Design, is_foreign: impl Fn(Span) -> bool) -> Self {
        let (mut transcript, printer) = (Self::default(), Printer { names: &design.names });
        for agent in &design.agents {
            let plans = Vec::from_iter(agent.plans.iter().filter(|plan| is_foreign(plan.name.span)));
            if is_foreign(agent.name.span) || !plans.is_empty() {
                transcript.line(printer.agent_head(agent, &is_foreign) + " {", agent.name.span);
                printer.variables(agent, &is_foreign).for_each(|it| transcript.line(it, agent.name.span));
                plans.iter().for_each(|it| transcript.line(printer.plan(it), it.name.span));
                transcript.line("}".to_owned(), agent.name.span);
            }
        }
        transcript
    }

    /// What the text at `offset` stands for.
    pub fn origin(&self, offset: usize) -> Span {
        self.lines[self.lines.partition_point(|&(start, _)| start <= offset) - 1].1
    }

    fn line(&mut self, line: String, origin: Span) {
        self.lines.push((self.text.len(), origin));
        self.text += &(line + "\n");
    }
}
