//! The entities of a project: the objects that its model lists. Deleted ones linger elsewhere in the file.

use ahash::{AHashMap, AHashSet};

use super::graph::{Graph, Object};
use crate::model::Ident;
use crate::read::builder::Builder;
use crate::source::Diagnostic;

/// The model's lists. Of two spellings of one name, reports use the one in the earlier list.
const LISTS: &[&str] = &[
    "agents",
    "actors",
    "protocols",
    "messages",
    "percepts",
    "actions",
    "scenarios",
    "goals",
    "roles",
    "plans",
    "capabilities",
    "data",
];

/// Objects that stand for the message or the data in their field `type`.
const LINKS: &[&str] = &["MessageDistributionPair", "DataConnection", "PostedEvent"];

#[derive(Clone, Copy)]
pub(super) struct Entity {
    pub object: Object,
    pub name: Ident,
}

pub(super) struct Project<'a> {
    pub graph: &'a Graph<'a>,
    model: Object,
    names: AHashMap<Object, Ident>,
}

impl<'a> Project<'a> {
    pub fn new(graph: &'a Graph<'a>, builder: &mut Builder) -> Result<Self, Diagnostic> {
        let model = graph.model()?;
        let mut names = AHashMap::new();
        for object in LISTS.iter().flat_map(|list| graph.list(model, list)) {
            names.entry(object).or_insert_with(|| name(graph, object, builder));
        }
        let mut project = Self { graph, model, names };
        project.tell_references_apart(builder);
        Ok(project)
    }

    /// The entities in one of the model's lists.
    pub fn all(&self, list: &str) -> impl Iterator<Item = Entity> + use<'_, 'a> {
        let mut seen = AHashSet::new();
        self.entities(self.model, list).filter(move |entity| seen.insert(entity.object))
    }

    /// The entities in a field.
    pub fn entities(&self, object: Object, field: &str) -> impl Iterator<Item = Entity> + use<'_, 'a> {
        self.graph.list(object, field).filter_map(|member| self.entity(member))
    }

    /// The names of the entities in a field.
    pub fn names(&self, object: Object, field: &str) -> impl Iterator<Item = Ident> + use<'_, 'a> {
        self.entities(object, field).map(|entity| entity.name)
    }

    /// The entity that `object` is or links to, unless that was deleted.
    pub fn entity(&self, object: Object) -> Option<Entity> {
        let is_link = LINKS.contains(&self.graph.kind(object));
        let object = if is_link { self.graph.list(object, "type").next()? } else { object };
        Some(Entity { object, name: *self.names.get(&object)? })
    }

    fn tell_references_apart(&mut self, builder: &mut Builder) {
        let mut taken = AHashSet::new();
        let references = self.all("protocols").chain(self.all("scenarios"));
        let namesakes: Vec<_> = references.filter(|reference| !taken.insert(reference.name.name)).collect();
        let mut renamed = Vec::new();
        for Entity { object, name } in namesakes {
            let stem = builder.names()[name.name].to_owned();
            let name = builder.fresh_name(&stem, name.span);
            self.names.insert(object, name);
            renamed.push(name);
        }
        builder.note_on("protocols and scenarios that share a name are numbered", &renamed);
    }
}

/// An entity with no usable name still has its connections, so it gets a name made from its kind.
fn name(graph: &Graph, object: Object, builder: &mut Builder) -> Ident {
    let written = graph.text(object, "name").and_then(|text| {
        let (spelling, end) = (text.value.trim(), text.value.trim_end().len());
        builder.ident(spelling, text.span(end - spelling.len()..end)).ok()
    });
    written.unwrap_or_else(|| {
        let note = "entities without a usable name are called `unnamed` and their kind";
        builder.note(Diagnostic::new(note).at(graph.span(object), ""));
        builder.fresh_name(&format!("unnamed {}", graph.kind(object)), graph.span(object))
    })
}
