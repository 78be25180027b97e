//! Every mutant of a design, by the three kinds of mutation of Abushark's thesis. Each changes one plan.

use plancheck::model::{Design, Refinement};

use super::sketch::{Plan, Sketch, statements};
use crate::designs::tree::line;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Add,
    DeleteOrRename,
    Replace,
}

pub struct Mutant {
    pub kind: Kind,
    pub text: String,
}

pub fn all(design: &Design, sketch: &Sketch) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for at in 0..sketch.plans.len() {
        let mut mutator = Mutator { design, sketch, at, kind: Kind::Add, mutants: &mut mutants };
        mutator.add();
        mutator.kind = Kind::DeleteOrRename;
        mutator.delete_and_rename();
        mutator.kind = Kind::Replace;
        mutator.replace();
    }
    mutants
}

struct Mutator<'a> {
    design: &'a Design,
    sketch: &'a Sketch,
    /// The plan to change.
    at: usize,
    kind: Kind,
    mutants: &'a mut Vec<Mutant>,
}

impl Mutator<'_> {
    fn plan(&self) -> Plan {
        self.sketch.plans[self.at].clone()
    }

    /// Adds the mutant that has these plans in place of the one, and these further declarations.
    fn with(&mut self, plans: impl IntoIterator<Item = Plan>, declarations: &str) {
        let mut sketch = self.sketch.clone();
        sketch.plans.splice(self.at..=self.at, plans);
        sketch.declarations += declarations;
        self.mutants.push(Mutant { kind: self.kind, text: sketch.text() });
    }

    fn changing(&mut self, change: impl FnOnce(&mut Plan)) {
        let mut plan = self.plan();
        change(&mut plan);
        self.with([plan], "");
    }

    fn add(&mut self) {
        let plan = self.plan();
        let beginning_with = |statement| Plan { body: [line(statement), plan.body.clone()].concat(), ..plan.clone() };
        let twin = Plan { name: "AddedPlan".to_owned(), ..plan.clone() };
        let empty = Plan { realises: Vec::new(), body: Vec::new(), ..twin.clone() };
        let subgoal = [beginning_with("achieve Extra"), Plan { trigger: "Extra".to_owned(), ..empty.clone() }];
        self.with(subgoal.clone(), "");
        self.with(subgoal, "goal Extra = or ExtraStep\n");
        self.with([plan.clone(), twin], "");
        self.with([plan.clone(), empty], "");
        self.with([beginning_with("act Extra")], "");
        // The next goal or action that the design has elsewhere.
        let others = self.sketch.plans.iter().cycle().skip(self.at + 1).take(self.sketch.plans.len()).cloned();
        let mut steps = others.flat_map(|mut it| {
            let goals = Vec::from_iter(it.realises.iter().map(|goal| format!("post {goal}")));
            let actions = statements(&mut it.body).into_iter().filter(|it| it.starts_with("act ")).map(|it| it.clone());
            Vec::from_iter(goals.into_iter().chain(actions))
        });
        let step = steps.next().expect("the design acts");
        self.changing(|plan| plan.body.extend(line(step)));
    }

    fn delete_and_rename(&mut self) {
        let mut plan = self.plan();
        self.with([], "");
        self.changing(|plan| plan.trigger = "Renamed".to_owned());
        for at in 0..plan.realises.len() {
            self.changing(|plan| _ = plan.realises.remove(at));
            self.changing(|plan| plan.realises[at] = "Renamed".to_owned());
        }
        for (at, statement) in statements(&mut plan.body).into_iter().enumerate() {
            let name = statement.split(' ').nth(1).expect("a statement has a name");
            for changed in [String::new(), statement.replacen(name, "Renamed", 1)] {
                self.changing(|plan| *statements(&mut plan.body)[at] = changed);
            }
        }
    }

    fn replace(&mut self) {
        let mut plan = self.plan();
        for (at, goal) in plan.realises.iter().enumerate() {
            for other in self.relatives(goal) {
                self.changing(|plan| plan.realises[at] = other);
            }
        }
        for other in self.relatives(&plan.trigger) {
            self.changing(|plan| plan.trigger = other);
        }
        for (at, statement) in statements(&mut plan.body).into_iter().enumerate() {
            let Some((verb @ ("post" | "achieve"), goal)) = statement.split_once(' ') else { continue };
            let singly = self.relatives(goal).into_iter().map(|other| format!("{verb} {other}"));
            for changed in singly.chain(self.all_children(verb, goal)) {
                self.changing(|plan| *statements(&mut plan.body)[at] = changed);
            }
        }
    }

    /// A goal's parents and children.
    fn relatives(&self, goal: &str) -> Vec<String> {
        let names = &self.design.names;
        let pairs = self.design.goals.iter().flat_map(|it| it.children.iter().map(|child| [it.name.name, child.name]));
        let both_ways = pairs.flat_map(|[parent, child]| [[parent, child], [child, parent]]);
        both_ways.filter(|pair| &names[pair[0]] == goal).map(|pair| names[pair[1]].to_owned()).collect()
    }

    /// The block that does to a goal's children what `verb` does to the goal.
    fn all_children(&self, verb: &str, goal: &str) -> Option<String> {
        let names = &self.design.names;
        let goal = self.design.goals.iter().find(|it| &names[it.name.name] == goal)?;
        let steps = Vec::from_iter(goal.children.iter().map(|child| format!("{verb} {}", &names[child.name])));
        Some(match goal.refinement {
            Refinement::Seq => steps.join("; "),
            Refinement::And => format!("par {{ {} }}", steps.join(" } and { ")),
            Refinement::Or => format!("alt {{ {} }}", steps.join(" } or { ")),
        })
    }
}
