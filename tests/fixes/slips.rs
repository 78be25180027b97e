//! Every single slip that a designer could make in the plans of a design. It knows nothing of how fixes are found.

use std::ops::Range;

use fastrand::Rng;
use plancheck::model::{Agent, Block, Design, Ident, Plan, Shape, Statement, Step, leaves};

pub struct Slip {
    pub kind: &'static str,
    edits: Vec<(Range<usize>, String)>,
}

impl Slip {
    pub fn made_in(&self, text: &str) -> String {
        let (mut text, mut edits) = (text.to_owned(), Vec::from_iter(&self.edits));
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        edits.into_iter().for_each(|(range, new)| text.replace_range(range.clone(), new));
        text
    }
}

/// `text` must have no braces in comments or names. Where a slip has a choice, such as of the wrong name, `rng` makes it.
pub fn all(text: &str, rng: &mut Rng) -> Vec<Slip> {
    let design = plancheck::read::text("design.mas", text).unwrap().design;
    let mut slips = Slips { text, design: &design, rng, found: Vec::new() };
    for agent in &design.agents {
        agent.plans.iter().for_each(|plan| slips.plan(plan));
        bodies(agent).for_each(|body| slips.block(agent, body));
    }
    slips.found
}

fn bodies(agent: &Agent) -> impl Iterator<Item = &Block<Statement>> {
    agent.plans.iter().map(|plan| &plan.body).chain(agent.starts.iter().map(|start| &start.body))
}

struct Slips<'a> {
    text: &'a str,
    design: &'a Design,
    rng: &'a mut Rng,
    found: Vec<Slip>,
}

impl<'a> Slips<'a> {
    fn add(&mut self, kind: &'static str, range: Range<usize>, new: impl Into<String>) {
        self.found.push(Slip { kind, edits: vec![(range, new.into())] });
    }

    /// From the first `{` after `offset` to its `}`.
    fn braces(&self, offset: usize) -> Range<usize> {
        let open = offset + self.text[offset..].find('{').unwrap();
        let mut depth = 0;
        let close = self.text[open..].find(|character| {
            depth += i32::from(character == '{') - i32::from(character == '}');
            depth == 0
        });
        open..open + close.unwrap() + 1
    }

    fn is_statement(&self, step: &Step<Statement>) -> bool {
        self.text[step.span.range()].contains(' ')
    }

    fn extent(&self, step: &Step<Statement>) -> Range<usize> {
        let Range { start, end } = step.span.range();
        let regions = if self.is_statement(step) { 0 } else { step.shape.regions().len() };
        start..(0..regions).fold(end, |end, _| self.braces(end).end)
    }

    fn name(&mut self, what: [&'static str; 2], range: Range<usize>) {
        let mut letters = self.text[range.clone()].to_owned();
        letters.remove(self.rng.usize(..letters.len()));
        self.add(what[0], range.clone(), letters);
        let triggers = self.design.agents.iter().flat_map(|agent| &agent.plans).flat_map(|plan| &plan.triggers);
        let other = self.rng.choice(Vec::from_iter(triggers)).unwrap();
        self.add(what[1], range, &self.design.names[other.name]);
    }

    fn plan(&mut self, plan: &Plan) {
        let name = plan.name.span.range();
        self.add("drop a plan", self.text[..name.start].rfind("plan").unwrap()..self.braces(name.end).end, "");
        for trigger in &plan.triggers {
            self.name(["misspell a trigger", "take another trigger"], trigger.span.range());
        }
        if let [goal] = plan.realises[..] {
            let range = goal.span.range();
            self.add("drop a goal", self.text[..range.start].rfind("realises").unwrap()..range.end, "");
            self.name(["misspell a name", "take another name"], range);
        }
    }

    fn block(&mut self, agent: &Agent, block: &Block<Statement>) {
        for step in block {
            if self.is_statement(step) { self.statement(agent, step) } else { self.compound(agent, step) }
        }
        for pair in block.windows(2) {
            let (first, second) = (self.extent(&pair[0]), self.extent(&pair[1]));
            let (one, other, both) = (&self.text[first.clone()], &self.text[second.clone()], first.start..second.end);
            self.add("swap two steps", both.clone(), format!("{other}; {one}"));
            self.add("lose the order of two steps", both.clone(), format!("par {{ {one} }} and {{ {other} }}"));
            self.add("make two steps alternatives", both, format!("alt {{ {one} }} or {{ {other} }}"));
        }
    }

    fn compound(&mut self, agent: &Agent, step: &Step<Statement>) {
        let extent = self.extent(step);
        let code = &self.text[extent.start + 3..extent.end];
        match &step.shape {
            Shape::Par(_) => {
                self.add("confuse `alt` and `par`", extent, format!("alt{}", code.replace("} and {", "} or {")))
            }
            Shape::Alt(_) => {
                self.add("confuse `alt` and `par`", extent, format!("par{}", code.replace("} or {", "} and {")))
            }
            _ => {}
        }
        step.shape.regions().iter().for_each(|region| self.block(agent, region));
    }

    fn statement(&mut self, agent: &Agent, step: &Step<Statement>) {
        let range = step.span.range();
        let code = &self.text[range.clone()];
        self.add("drop a statement", range.clone(), "");
        self.add("repeat a statement", range.clone(), format!("{code}; {code}"));
        self.add("make a statement optional", range.clone(), format!("opt {{ {code} }}"));
        self.add("put a statement in a loop", range.clone(), format!("loop {{ {code} }}"));
        let elsewhere = agent.plans.iter().map(|plan| self.braces(plan.name.span.range().end));
        if let Some(body) = self.rng.choice(Vec::from_iter(elsewhere.filter(|body| !body.contains(&range.start)))) {
            let edits = vec![(range.clone(), String::new()), (body.end - 1..body.end - 1, format!(" {code} "))];
            self.found.push(Slip { kind: "move a statement to another plan", edits });
        }
        if let Some(goal) = code.strip_prefix("achieve") {
            self.add("`post` for `achieve`", range.clone(), format!("post{goal}"));
        }
        let verb = code.find(' ').unwrap() + 1;
        let mut start = range.start + verb;
        for name in code[verb..].split(" to ").next().unwrap().split(", ") {
            self.name(["misspell a name", "take another name"], start..start + name.len());
            if self.text[start + name.len()..].starts_with(", ") {
                self.add("drop a name from a list", start..start + name.len() + 2, "");
            }
            start += name.len() + 2;
        }
        if let Some((Statement::Send { to: Some(to), .. }, _)) = leaves(std::slice::from_ref(step)).next() {
            self.receiver(*to);
        }
    }

    fn receiver(&mut self, to: Ident) {
        let others = self.design.agents.iter().map(|agent| agent.name.name).filter(|&name| name != to.name);
        if let Some(other) = self.rng.choice(Vec::from_iter(others)) {
            self.add("send to another agent", to.span.range(), &self.design.names[other]);
        }
    }
}
