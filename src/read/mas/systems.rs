//! The grammar of a system, down to its states.

use super::declarations::FILE;
use super::parser::{Parsed, Parser, Scope};
use super::transitions::STATE;
use crate::model::{Indexed, System, Task, TaskAgent, TaskState};
use crate::source::Diagnostic;

pub(super) const SYSTEM: Scope =
    Scope { item: "`task`, `agent` or `buffer`", keywords: &["task", "agent", "buffer"], outer: &[FILE.keywords] };

const AGENT: Scope =
    Scope { item: "`task` or `var`", keywords: &["task", "var"], outer: &[FILE.keywords, SYSTEM.keywords] };

pub(super) const TASK: Scope = Scope {
    item: "`state` or `var`",
    keywords: &["state", "end", "progress", "var"],
    outer: &[FILE.keywords, SYSTEM.keywords],
};

impl Parser<'_> {
    /// `system NAME { MEMBER... }`
    pub fn system(&mut self) -> Parsed<System> {
        self.advance();
        let mut system = System { name: self.name("a system")?, buffer: None, agents: Vec::new() };
        self.braces(&SYSTEM, |parser| parser.system_member(&mut system))?;
        Ok(system)
    }

    fn system_member(&mut self, system: &mut System) -> Parsed<()> {
        if self.eat("buffer") {
            let size = self.expression()?;
            let span = size.span;
            if let Some(first) = system.buffer.replace(size) {
                return Err(Diagnostic::new("this system has two buffer sizes")
                    .at(span, "")
                    .at(first.span, "the first"));
            }
        } else if self.eat("task") {
            let Indexed { name, index: count } = self.indexed("a task")?;
            let tasks = vec![self.task(Indexed { name, index: None })?];
            system.agents.push(TaskAgent { name, count, variables: Vec::new(), tasks });
        } else if self.eat("agent") {
            system.agents.push(self.task_agent()?);
        } else {
            return Err(self.no_item(&SYSTEM));
        }
        Ok(())
    }

    /// `NAME[COUNT] { VARIABLE|TASK... }`
    fn task_agent(&mut self) -> Parsed<TaskAgent> {
        let Indexed { name, index: count } = self.indexed("an agent")?;
        let mut agent = TaskAgent { name, count, variables: Vec::new(), tasks: Vec::new() };
        self.braces(&AGENT, |parser| {
            if parser.at("var") {
                agent.variables.push(parser.variable()?);
            } else if parser.eat("task") {
                let head = parser.indexed("a task")?;
                agent.tasks.push(parser.task(head)?);
            } else {
                return Err(parser.no_item(&AGENT));
            }
            Ok(())
        })?;
        Ok(agent)
    }

    /// `[priority] { VARIABLE|STATE... }`
    fn task(&mut self, Indexed { name, index }: Indexed) -> Parsed<Task> {
        if let Some(count) = index {
            let help = "give the number to the agent; or is the agent's `}` missing before this task?".to_owned();
            return Err(Diagnostic::new("a task inside an agent has no instances of its own")
                .at(count.span, "")
                .help(help));
        }
        let mut task = Task { name, has_priority: self.eat("priority"), variables: Vec::new(), states: Vec::new() };
        self.end_of_head(&["priority"])?;
        self.braces(&TASK, |parser| {
            match parser.current.text {
                "var" => task.variables.push(parser.variable()?),
                "state" | "end" | "progress" => task.states.push(parser.task_state()?),
                _ => return Err(parser.no_item(&TASK)),
            }
            Ok(())
        })?;
        Ok(task)
    }

    /// `[end] [progress] state NAME [{ ... }]`
    fn task_state(&mut self) -> Parsed<TaskState> {
        let (is_end, is_progress) = (self.eat("end"), self.eat("progress"));
        let is_end = is_end || self.eat("end");
        self.expect("state")?;
        let name = self.name("a state")?;
        let mut state = TaskState { name, is_end, is_progress, entry: Vec::new(), transitions: Vec::new() };
        self.optional_braces(&STATE, |parser| parser.state_member(&mut state))?;
        Ok(state)
    }
}
