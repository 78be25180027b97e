//! A design's plans as text that is easy to change.

use plancheck::model::{Design, Ident, Shape, Statement, Step};

use crate::designs::tree::Keyword::Par;
use crate::designs::tree::{Body, Tree, braced};

#[derive(Clone)]
pub struct Plan {
    pub agent: String,
    pub name: String,
    pub trigger: String,
    pub realises: Vec<String>,
    pub body: Body,
}

#[derive(Clone)]
pub struct Sketch {
    /// The references and the goals, and each agent with no plans.
    pub declarations: String,
    pub plans: Vec<Plan>,
}

impl Sketch {
    /// The agents must stand last in `text`, and have nothing but plans with one trigger each.
    pub fn of(text: &str, design: &Design) -> Self {
        let spell = |it: &Ident| design.names[it.name].to_owned();
        let mut sketch = Self { declarations: text.split("\nagent ").next().unwrap().to_owned(), plans: Vec::new() };
        for agent in &design.agents {
            sketch.declarations += &format!("\nagent {} {{}}\n", spell(&agent.name));
            sketch.plans.extend(agent.plans.iter().map(|plan| Plan {
                agent: spell(&agent.name),
                name: spell(&plan.name),
                trigger: spell(&plan.triggers[0]),
                realises: plan.realises.iter().map(spell).collect(),
                body: body(design, &plan.body),
            }));
        }
        sketch
    }

    pub fn text(&self) -> String {
        let plans = self.plans.iter().map(|Plan { agent, name, trigger, realises, body }| {
            let goals = if realises.is_empty() { String::new() } else { format!(" realises {}", realises.join(", ")) };
            format!("agent {agent} {{ {} }}\n", braced(&format!("plan {name} on {trigger}{goals}"), body))
        });
        self.declarations.clone() + &plans.collect::<String>()
    }
}

/// The statements of a body, at any depth.
pub fn statements(body: &mut Body) -> Vec<&mut String> {
    let inside = body.iter_mut().flat_map(|step| match step {
        Tree::Leaf(statement) => vec![statement],
        Tree::Block(_, regions) => regions.iter_mut().flat_map(statements).collect(),
    });
    inside.collect()
}

fn body(design: &Design, steps: &[Step<Statement>]) -> Body {
    let names = &design.names;
    let step = |step: &Step<Statement>| match step.shape {
        Shape::Leaf(Statement::Post(event)) => Tree::Leaf(format!("post {}", &names[event])),
        Shape::Leaf(Statement::Achieve(goal)) => Tree::Leaf(format!("achieve {}", &names[goal])),
        Shape::Leaf(Statement::Act(action)) => Tree::Leaf(format!("act {}", &names[action])),
        Shape::Leaf(Statement::Wait(event)) => Tree::Leaf(format!("wait {}", &names[event])),
        Shape::Leaf(Statement::Send { message, to: Some(to) }) => {
            Tree::Leaf(format!("send {} to {}", &names[message], &names[to.name]))
        }
        Shape::Par(ref regions) => Tree::Block(Par, regions.iter().map(|it| body(design, it)).collect()),
        ref other => panic!("the study cannot write {other:?}"),
    };
    steps.iter().map(step).collect()
}
