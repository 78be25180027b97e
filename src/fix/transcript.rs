//! The plans of files in other formats, written as `.mas` so that they can be edited.

use crate::model::{Block, Design, Ident, Plan, Shape, Statement};
use crate::read::syntax::written;
use crate::source::{Names, Span};

#[derive(Default)]
pub(super) struct Transcript {
    pub text: String,
    /// Where each line starts, and the agent or plan that it stands for.
    lines: Vec<(usize, Span)>,
}

impl Transcript {
    /// Has the agents and plans that are declared at a span that `is_foreign`.
    pub fn new(design: &Design, is_foreign: impl Fn(Span) -> bool) -> Self {
        let mut transcript = Self::default();
        for agent in &design.agents {
            let plans = Vec::from_iter(agent.plans.iter().filter(|plan| is_foreign(plan.name.span)));
            if is_foreign(agent.name.span) || !plans.is_empty() {
                transcript.line(format!("agent {} {{", written(&design.names[agent.name.name])), agent.name.span);
                plans.iter().for_each(|it| transcript.line(plan(it, &design.names), it.name.span));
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

fn plan(plan: &Plan, names: &Names) -> String {
    let list = |idents: &[Ident]| Vec::from_iter(idents.iter().map(|it| written(&names[it.name]))).join(", ");
    let realises = if plan.realises.is_empty() { String::new() } else { format!(" realises {}", list(&plan.realises)) };
    format!("plan {} on {}{realises} {}", list(&[plan.name]), list(&plan.triggers), block(&plan.body, names))
}

fn block(steps: &Block<Statement>, names: &Names) -> String {
    let steps = steps.iter().map(|step| {
        let (keyword, joint) = match &step.shape {
            Shape::Leaf(it) => return statement(it, names),
            Shape::Par(_) => ("par", " and "),
            Shape::Alt(_) => ("alt", " or "),
            Shape::Opt(_) => ("opt", ""),
            Shape::Loop(_) => ("loop", ""),
            Shape::Forever(_) => ("forever", ""),
            Shape::Derived(..) => unreachable!("only `.mas` has such blocks"),
        };
        format!("{keyword} {}", Vec::from_iter(step.shape.regions().iter().map(|it| block(it, names))).join(joint))
    });
    format!("{{ {} }}", Vec::from_iter(steps).join("; "))
}

fn statement(statement: &Statement, names: &Names) -> String {
    let (verb, name, to) = match *statement {
        Statement::Send { message, to } => ("send", message, to),
        Statement::Post(name) => ("post", name, None),
        Statement::Act(name) => ("act", name, None),
        Statement::Achieve(name) => ("achieve", name, None),
        Statement::Wait(name) => ("wait", name, None),
        Statement::Write(name) => ("write", name, None),
        _ => unreachable!("only `.mas` has such statements"),
    };
    let to = to.map(|to| format!(" to {}", written(&names[to.name]))).unwrap_or_default();
    format!("{verb} {}{to}", written(&names[name]))
}
