//! Edits that add a statement or a goal to a plan.

use super::{Editor, quote, statement_for};
use crate::fix::clues::Form;
use crate::fix::ranking::Doubt;
use crate::outcome::FixKind;
use crate::read::syntax::{Braces, Item};
use crate::source::Name;

impl Editor<'_, '_> {
    pub(super) fn add(&mut self) {
        for &(output, doubt) in &self.clues.outputs {
            let Some(statement) = statement_for(self.plans, output, self.body.agent) else { continue };
            let has_plan = self.plans.takers_of(output.event, Some(self.body.agent)).next().is_some();
            if output.form == Form::Goal {
                self.realise(output.event, 2 + doubt + usize::from(has_plan));
            }
            let doubt = 2 + doubt + usize::from(output.form == Form::Goal && !has_plan);
            for instance in Vec::from_iter(output.form.receiver().into_iter().flat_map(|to| self.instance_names(to))) {
                let statement = format!("send {} to {instance}", self.plans.written(output.event));
                self.add_statement(FixKind::AddStep, &statement, doubt);
            }
            self.add_statement(FixKind::AddStep, &statement, doubt);
            if let Some(goal) = statement.strip_prefix("post ").filter(|_| has_plan) {
                self.add_statement(FixKind::AddStep, &format!("achieve {goal}"), doubt + 1);
            }
        }
        self.add_waits();
        self.write_beliefs();
    }

    fn add_waits(&mut self) {
        let (plans, agent) = (self.plans, self.body.agent);
        let inputs = Vec::from_iter(self.clues.inputs.iter().filter(|it| it.0.agent.is_none_or(|it| it == agent)));
        for (input, doubt) in &inputs {
            self.add_statement(FixKind::AddWait, &format!("wait {}", plans.written(input.event)), 2 + doubt);
        }
        let loose = Vec::from_iter(inputs.iter().filter(|it| it.0.is_loose).map(|it| plans.written(it.0.event)));
        if loose.len() > 1 {
            self.add_statement(FixKind::AddWait, &format!("wait {}", loose.join(", ")), 3);
        }
    }

    fn write_beliefs(&mut self) {
        let (plans, agent) = (self.plans, self.body.agent);
        for belief in plans.design.agents.iter().filter(|it| it.name.name == agent).flat_map(|it| &it.beliefs) {
            let outputs =
                self.clues.outputs.iter().filter(|it| belief.posts.iter().any(|post| post.name == it.0.event));
            if let Some(doubt) = outputs.map(|it| it.1).min() {
                self.add_statement(FixKind::AddStep, &format!("write {}", plans.written(belief.name.name)), 1 + doubt);
            }
        }
    }

    fn realise(&mut self, goal: Name, doubt: Doubt) {
        let head = self.body.item;
        if head.keyword() == "plan" {
            let (end, goal) = (head.words[head.words.len() - 1].range().end, self.plans.written(goal));
            let joint = if head.list("realises").is_empty() { " realises" } else { "," };
            let edit = self.layout().replace(end..end, &format!("{joint} {goal}"));
            self.propose(FixKind::AddStep, doubt, format!("also realise `{goal}`"), vec![edit]);
        }
    }

    /// Beside the parts of each `par` or list, since that takes away no order, and then at each point.
    fn add_statement(&mut self, kind: FixKind, statement: &str, doubt: Doubt) {
        self.steps().into_iter().for_each(|step| self.add_beside(kind, statement, doubt, step));
        let is_wait = kind == FixKind::AddWait;
        for block in self.body.blocks().into_iter().filter(|it| it.items.is_empty() && !is_wait).take(4) {
            self.add_at(kind, statement, doubt, block, 0);
        }
        for (block, at) in self.places() {
            let (step, depth) = (&block.items[at], usize::from(block.inside != self.body.block().inside));
            if at + 1 == block.items.len() && !is_wait {
                self.add_at(kind, statement, doubt + 2 * depth, block, at + 1);
            }
            self.add_at(
                kind,
                statement,
                doubt + 2 * depth + self.innocence(step) / if is_wait { 1 } else { 2 },
                block,
                at,
            );
        }
    }

    fn add_at(&mut self, kind: FixKind, statement: &str, doubt: Doubt, block: &Braces, position: usize) {
        let words = match (block.items.get(position), block.items.last()) {
            (Some(next), _) => format!("add {} before {}", quote(statement), self.quote(next)),
            (None, Some(last)) => format!("add {} after {}", quote(statement), self.quote(last)),
            (None, None) => format!("also do {}", quote(statement)),
        };
        self.propose(kind, doubt, words, vec![self.layout().insert(block, position, statement)]);
    }

    fn add_beside(&mut self, kind: FixKind, statement: &str, doubt: Doubt, step: &Item) {
        let (layout, names) = (self.layout(), step.list(step.keyword()));
        let (end, code) = if step.keyword() == "par" {
            let is_one_line = !layout.piece(&step.range).contains('\n');
            let block = layout.style(&step.range).block("and", &[statement.to_owned()]);
            (step.range.end, if is_one_line { format!(" and {{ {statement} }}") } else { format!(" {block}") })
        } else if let (Some(last), true) = (names.last(), step.blocks.is_empty() && names.len() > 1) {
            let receivers = &layout.text[last.range().end..step.range.end];
            let name = statement.strip_prefix(step.keyword()).and_then(|it| it.strip_suffix(receivers));
            let Some(name) = name.filter(|name| !name.contains(" to ")) else { return };
            (last.range().end, format!(",{name}"))
        } else {
            return;
        };
        let beside = if self.is_transcribed { String::new() } else { format!(", beside {}", self.quote(step)) };
        let words = format!("also do {}{beside}", quote(statement));
        self.propose(kind, doubt, words, vec![layout.replace(end..end, &code)]);
    }
}
