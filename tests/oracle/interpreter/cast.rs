//! The instances of a design. Each has a name of its own, such as `Bidder[2]`.

use plancheck::model::{Agent, Block, Construct, Design, Expression, Form, Plan, Shape, Statement, leaves, steps};
use plancheck::source::{Name, Names};

use super::graph::reach;
use crate::plain::values::{Value, World};

pub struct Instance<'a> {
    pub name: Name,
    pub value: Value,
    pub kind: &'a Agent,
}

pub struct Cast<'a> {
    pub design: &'a Design,
    /// Those of the design, and those of the instances.
    pub names: Names,
    pub world: World<'a>,
    pub instances: Vec<Instance<'a>>,
}

impl<'a> Cast<'a> {
    pub fn new(design: &'a Design) -> Self {
        let (mut names, mut world, mut instances) = (design.names.clone(), World::new(design), Vec::new());
        for kind in &design.agents {
            let count = kind.counts.first().map(|it| world.constant(it).number());
            world.agents.insert(kind.name.name, count);
            for value in world.instances(kind.name.name) {
                instances.push(Instance { name: names.intern(&world.show(&value)), value, kind });
            }
        }
        Self { design, names, world, instances }
    }

    pub fn instance(&self, name: Name) -> Option<&Instance<'a>> {
        self.instances.iter().find(|it| it.name == name)
    }

    /// The instance that a value is, unless it is `none`.
    pub fn name_of(&self, value: &Value) -> Option<Name> {
        self.instances.iter().find(|it| it.value == *value).map(|it| it.name)
    }

    /// The instances of the type of this name, or else those that play this role.
    pub fn players(&self, name: Name) -> Vec<Name> {
        let is_type = self.world.agents.contains_key(&name);
        let is_meant = |it: &&Instance| if is_type { it.kind.name.name == name } else { it.plays(name) };
        self.instances.iter().filter(is_meant).map(|it| it.name).collect()
    }

    pub fn is_sent(&self, event: Name) -> bool {
        let mut statements = self.design.agents.iter().flat_map(Agent::bodies).flat_map(|body| leaves(body));
        statements.any(|(it, _)| matches!(*it, Statement::Send { message, .. } | Statement::SendTo(message, _) if message == event))
    }

    /// Whether the agent has a plan on the event or a `wait` for it.
    pub fn can_take(&self, agent: Name, event: Name) -> bool {
        let waits = |it: &Statement| matches!(*it, Statement::Wait(it) | Statement::WaitFrom(it, _) if it == event);
        self.instance(agent).is_some_and(|Instance { kind, .. }| {
            kind.plans.iter().flat_map(|plan| &plan.triggers).any(|trigger| trigger.name == event)
                || kind.bodies().flat_map(|body| leaves(body)).any(|(it, _)| waits(it))
        })
    }
}

impl Instance<'_> {
    pub fn plays(&self, role: Name) -> bool {
        self.kind.name.name == role || self.kind.roles.iter().any(|it| it.name == role)
    }

    /// What writing a belief posts.
    pub fn posts(&self, belief: Name) -> Vec<Name> {
        let beliefs = self.kind.beliefs.iter().filter(|it| it.name.name == belief);
        beliefs.flat_map(|it| &it.posts).map(|it| it.name).collect()
    }

    /// Whether anything that a delivery of the event leads to in this agent asks who has made it.
    pub fn minds_sender_of(&self, event: Name) -> bool {
        let plans_on = |event: Name| {
            let is_on = move |plan: &&Plan| plan.triggers.iter().chain(&plan.failures).any(|it| it.name == event);
            self.kind.plans.iter().filter(is_on)
        };
        let handed_on = reach([event], |event| plans_on(event).flat_map(|plan| self.posted_by(&plan.body)));
        let mut statements = self.kind.bodies().flat_map(|body| leaves(body));
        statements.any(|(it, _)| matches!(it, Statement::WaitFrom(event, _) if handed_on.contains(event)))
            || handed_on.iter().flat_map(|&event| plans_on(event)).any(says_sender)
    }

    /// Whether any of its statements posts or achieves the event.
    pub fn posts_to_itself(&self, event: Name) -> bool {
        let sends =
            |it: &Statement| matches!(it, Statement::SendTo(sent, to) if *sent == event && to.form == Form::Own);
        self.kind.bodies().any(|body| self.posted_by(body).contains(&event) || leaves(body).any(|(it, _)| sends(it)))
    }

    fn posted_by(&self, body: &Block<Statement>) -> Vec<Name> {
        let posted = leaves(body).flat_map(|(statement, _)| match *statement {
            Statement::Post(event) | Statement::Achieve(event) => vec![event],
            Statement::Write(belief) => self.posts(belief),
            _ => Vec::new(),
        });
        posted.collect()
    }
}

fn says_sender(plan: &Plan) -> bool {
    let mut expressions: Vec<&Expression> = plan.context.iter().collect();
    for step in steps(&plan.body) {
        match &step.shape {
            Shape::Leaf(statement) => expressions.extend(statement.expression()),
            Shape::Derived(construct, _) => expressions.extend(Construct::expressions(construct)),
            _ => {}
        }
    }
    let mut is_said = false;
    expressions.iter().for_each(|it| it.walk(&mut |part| is_said |= part.form == Form::Sender));
    is_said
}
