//! The agents of a random design, and the plans that they gather.

use std::fmt;

use fastrand::Rng;

use super::tree::{Body, Tree, braced, chance};

/// An agent that steps of the reference are meant for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Part {
    pub agent: &'static str,
    pub role: &'static str,
    /// Whether protocols and `send`s call it by its role.
    goes_by_role: bool,
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.goes_by_role { self.role } else { self.agent })
    }
}

/// A plan, a `start` block or a belief.
pub struct Member {
    pub part: Part,
    pub head: String,
    /// A belief has none.
    pub body: Option<Body>,
}

pub struct Cast {
    pub parts: Vec<Part>,
    pub members: Vec<Member>,
    /// The hidden events and the triggers, for mutations to use again.
    pub events: Vec<String>,
}

impl Cast {
    pub fn random(rng: &mut Rng) -> Self {
        let names = [("Ann", "Buyer"), ("Bob", "Seller"), ("Cy", "Clerk")].into_iter().take(rng.usize(2..=3));
        let parts = names.map(|(agent, role)| Part { agent, role, goes_by_role: chance(rng, 25) }).collect();
        Self { parts, members: Vec::new(), events: vec!["e0".to_owned()] }
    }

    pub fn new_event(&mut self) -> String {
        let event = format!("e{}", self.events.len());
        self.events.push(event.clone());
        event
    }

    pub fn start(&mut self, part: Part, body: Body) {
        self.members.push(Member { part, head: "start".to_owned(), body: Some(body) });
    }

    /// `on` is the trigger, with anything else that stands in the plan's head after it.
    pub fn plan(&mut self, part: Part, on: &str, body: Body) {
        self.members.push(Member { part, head: format!("plan p{} on {on}", self.members.len()), body: Some(body) });
    }

    /// Declares a belief that posts these events, and gives its name.
    pub fn belief(&mut self, part: Part, posts: &str) -> String {
        let name = format!("b{}", self.members.len());
        self.members.push(Member { part, head: format!("belief {name} posts {posts}"), body: None });
        name
    }

    /// The agents' declarations. Now and then a role has a second player: a twin, or one of the other agents.
    pub fn text(&self, rng: &mut Rng) -> String {
        let mut text = String::new();
        for &part in &self.parts {
            let members = self.members.iter().filter(|it| it.part == part);
            let declare = |it: &Member| it.body.as_ref().map_or_else(|| it.head.clone(), |body| braced(&it.head, body));
            let members: Vec<_> = members.map(|it| Tree::Leaf(declare(it).trim_end().to_owned())).collect();
            let mut roles = part.role.to_owned();
            if part != self.parts[0] && chance(rng, 6) {
                roles += &format!(", {}", self.parts[0].role);
            }
            text += &braced(&format!("agent {} plays {roles}", part.agent), &members);
            if chance(rng, if part.goes_by_role { 25 } else { 2 }) {
                text += &braced(&format!("agent {}Twin plays {}", part.agent, part.role), &members);
            }
        }
        text
    }
}
