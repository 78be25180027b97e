//! The object graph that a `.pd` file's XML encodes. Nothing here recurses, so depth costs no stack.

use ahash::{AHashMap, AHashSet};
use roxmltree::{Document, Node};

use super::text::Text;
use crate::read::errors::quote;
use crate::read::xml;
use crate::source::{Diagnostic, FileId, Span};

/// An object's identity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Object(usize);

struct Fields<'a> {
    element: Node<'a, 'a>,
    /// Its own and those that it inherits.
    by_name: AHashMap<&'a str, Node<'a, 'a>>,
}

pub(super) struct Graph<'a> {
    file: FileId,
    objects: Vec<Fields<'a>>,
    by_id: AHashMap<&'a str, Object>,
    root: Node<'a, 'a>,
}

impl<'a> Graph<'a> {
    pub fn new(file: FileId, document: &'a Document<'a>) -> Result<Self, Diagnostic> {
        let mut graph = Self { file, objects: Vec::new(), by_id: AHashMap::new(), root: document.root_element() };
        let elements = || document.descendants().filter(|node| node.has_tag_name("object"));
        for (element, id) in elements().filter_map(|element| Some((element, element.attribute("id")?))) {
            if graph.by_id.insert(id, Object(graph.objects.len())).is_some() {
                return Err(graph.damaged(element, &format!("two objects have the id {}", quote(id))));
            }
            graph.objects.push(Fields { element, by_name: fields(element) });
        }
        match elements().find(|&element| graph.object(element).is_none()).filter(|_| graph.root.has_tag_name("jacob")) {
            Some(element) => Err(graph.damaged(element, "this object is defined nowhere")),
            None => Ok(graph),
        }
    }

    /// The object whose lists hold the project's entities.
    pub fn model(&self) -> Result<Object, Diagnostic> {
        let projects =
            self.root.children().filter(|_| self.root.has_tag_name("jacob")).filter_map(|it| self.object(it));
        let mut models =
            projects.filter(|&it| self.kind(it) == "PrometheusProject").flat_map(|it| self.list(it, "model"));
        models.next().ok_or_else(|| {
            Diagnostic::new("this is not a project of the Prometheus Design Tool")
                .at(xml::tag(self.file, self.root), "expected `<jacob>`, holding a `PrometheusProject` with a `model`")
        })
    }

    pub fn kind(&self, object: Object) -> &'a str {
        self.objects[object.0].element.attribute("type").unwrap_or_default()
    }

    /// The start of the element that defines the object.
    pub fn span(&self, object: Object) -> Span {
        xml::tag(self.file, self.objects[object.0].element)
    }

    /// The objects in a field, whether it holds a list, one object or nothing.
    pub fn list(&self, object: Object, field: &str) -> impl Iterator<Item = Object> + use<'_, 'a> {
        let field = self.field(object, field);
        let holder = field.map(|field| field.children().find(|child| child.has_tag_name("list")).unwrap_or(field));
        holder.into_iter().flat_map(|holder| holder.children()).filter_map(|element| self.object(element))
    }

    /// Every object, paired with each object in its `field`.
    pub fn pairs(&self, field: &str) -> AHashSet<(Object, Object)> {
        let objects = (0..self.objects.len()).map(Object);
        objects.flat_map(|object| self.list(object, field).map(move |member| (object, member))).collect()
    }

    pub fn text(&self, object: Object, field: &str) -> Option<Text> {
        self.field(object, field).map(|field| Text::of(field, self.file))
    }

    pub fn flag(&self, object: Object, field: &str) -> bool {
        self.field(object, field).and_then(|field| field.text()).is_some_and(|text| text.trim() == ":true")
    }

    fn field(&self, object: Object, name: &str) -> Option<Node<'a, 'a>> {
        self.objects[object.0].by_name.get(name).copied()
    }

    fn object(&self, element: Node) -> Option<Object> {
        self.by_id.get(element.attribute("id").or_else(|| element.attribute("ref"))?).copied()
    }

    fn damaged(&self, element: Node, how: &str) -> Diagnostic {
        Diagnostic::new(format!("this project is damaged: {how}")).at(xml::tag(self.file, element), "")
    }
}

/// A field of the object itself hides one of the same name in a `base`.
fn fields<'a>(object: Node<'a, 'a>) -> AHashMap<&'a str, Node<'a, 'a>> {
    let mut by_name = AHashMap::new();
    let mut holders = vec![object];
    while let Some(holder) = holders.pop() {
        for child in holder.children() {
            match (child.tag_name().name(), child.attribute("name")) {
                ("base", _) => holders.push(child),
                ("field", Some(name)) => _ = by_name.entry(name).or_insert(child),
                _ => {}
            }
        }
    }
    by_name
}
