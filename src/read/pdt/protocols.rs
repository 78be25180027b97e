//! A project's protocols, and what their text tells about plans that PDT does not record.

use ahash::{AHashMap, AHashSet};

use super::project::Project;
use crate::model::{Block, Entry, Ident, leaves};
use crate::read::auml::Diagram;
use crate::read::builder::{Builder, distinct};
use crate::read::errors::SKIPPED;
use crate::source::Name;

pub(super) fn declare(project: &Project, builder: &mut Builder) -> Conversations {
    let agents = project.all("agents");
    let inside = agents.flat_map(|agent| project.names(agent.object, "roles").chain([agent.name]));
    let inside: AHashSet<Name> = inside.map(|participant| participant.name).collect();
    let mut conversations = Conversations::default();
    let mut blank = Vec::new();
    for (number, protocol) in project.all("protocols").enumerate() {
        let text = project.graph.text(protocol.object, "aumlText");
        let diagram = text.map(|text| Diagram::read(&text.value, &|range| text.span(range), builder));
        match diagram.filter(|diagram| !diagram.is_blank()) {
            Some(diagram) => {
                conversations.learn_order(number, &diagram.body);
                conversations.learn_audiences(&diagram.body, &inside);
                diagram.declare(protocol.name, builder);
            }
            None => blank.push(protocol.name),
        }
    }
    builder.note_on(SKIPPED, &blank);
    conversations
}

/// The first and the last arrow with some name, counted in the text of one protocol.
struct Mention {
    protocol: usize,
    first: usize,
    last: usize,
}

#[derive(Default)]
pub(super) struct Conversations {
    mentions: AHashMap<Name, Vec<Mention>>,
    /// By sender and message, the receivers in the first protocol that has more than one.
    audiences: AHashMap<(Name, Name), Vec<Ident>>,
}

impl Conversations {
    /// A test for the inputs that come after one of `outputs` in some protocol's text.
    pub fn replies_to(&self, outputs: &[Ident]) -> impl Fn(Name) -> bool + use<'_> {
        let mentions = |name| self.mentions.get(&name).into_iter().flatten();
        let mut earliest = AHashMap::new();
        for mention in outputs.iter().flat_map(|output| mentions(output.name)) {
            let first = earliest.entry(mention.protocol).or_insert(mention.first);
            *first = mention.first.min(*first);
        }
        move |input| mentions(input).any(|it| earliest.get(&it.protocol).is_some_and(|&output| output < it.last))
    }

    /// The several agents that one protocol has `sender` send `message` to.
    pub fn audience(&self, sender: Name, message: Name) -> Option<&[Ident]> {
        self.audiences.get(&(sender, message)).map(Vec::as_slice)
    }

    fn learn_order(&mut self, protocol: usize, body: &Block<Entry>) {
        for (position, (_, _, name)) in arrows(body).enumerate() {
            let mentions = self.mentions.entry(name).or_default();
            match mentions.last_mut().filter(|mention| mention.protocol == protocol) {
                Some(mention) => mention.last = position,
                None => mentions.push(Mention { protocol, first: position, last: position }),
            }
        }
    }

    /// Only receivers `inside` the system count, since a plan cannot send to an actor or to an agent that is gone.
    fn learn_audiences(&mut self, body: &Block<Entry>, inside: &AHashSet<Name>) {
        let mut audiences = AHashMap::<_, Vec<Ident>>::new();
        for (from, to, name) in arrows(body).filter(|(_, to, _)| inside.contains(&to.name)) {
            audiences.entry((from.name, name)).or_default().push(to);
        }
        for (sending, mut receivers) in audiences {
            distinct(&mut receivers);
            if receivers.len() > 1 {
                self.audiences.entry(sending).or_insert(receivers);
            }
        }
    }
}

fn arrows(body: &Block<Entry>) -> impl Iterator<Item = (Ident, Ident, Name)> {
    leaves(body).filter_map(|(entry, _)| match *entry {
        Entry::Arrow { from, to, name } => Some((from, to, name)),
        _ => None,
    })
}
