//! An XML element as PNML uses it: by its local name in any namespace, with labels that hold text or a number.

use std::borrow::Cow;
use std::num::IntErrorKind;

use roxmltree::{Document, Node};

use crate::read::errors::quote;
use crate::read::xml;
use crate::source::{Diagnostic, FileId, Span};

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    file: FileId,
    node: Node<'a, 'a>,
}

/// The text of an attribute or a label, and where it stands.
pub(super) struct Value<'a> {
    pub text: Cow<'a, str>,
    pub span: Span,
}

impl<'a> Element<'a> {
    pub fn root(file: FileId, document: &'a Document<'a>) -> Self {
        Self { file, node: document.root_element() }
    }

    pub fn tag(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn span(self) -> Span {
        xml::tag(self.file, self.node)
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    pub fn all(self, tag: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    pub fn child(self, tag: &str) -> Option<Self> {
        self.all(tag).next()
    }

    /// The parser's own search would find that of another namespace too, as `xsi:type` for `type`.
    pub fn attribute(self, name: &str) -> Option<Value<'a>> {
        let own = [None, self.node.tag_name().namespace()];
        let attribute = self.node.attributes().find(|it| it.name() == name && own.contains(&it.namespace()))?;
        Some(Value { text: attribute.value().into(), span: Span::new(self.file, attribute.range_value()) })
    }

    pub fn has(self, attribute: &str, text: &str) -> bool {
        self.attribute(attribute).is_some_and(|it| it.text == text)
    }

    pub fn required(self, name: &str) -> Result<Value<'a>, Diagnostic> {
        let missing = || Diagnostic::new(format!("this {} has no `{name}`", quote(self.tag()))).at(self.span(), "");
        self.attribute(name).ok_or_else(missing)
    }

    /// Every value given for a label. The standard has it under `text`, PIPE under `value`, and others in an attribute.
    pub fn labels(self, name: &str) -> impl Iterator<Item = Value<'a>> {
        let elements = self.all(name).map(|label| match label.child("text").or_else(|| label.child("value")) {
            Some(holder) => holder.content(),
            None => label.attribute("value").unwrap_or_else(|| label.content()),
        });
        self.attribute(name).into_iter().chain(elements)
    }

    pub fn name(self) -> Option<Cow<'a, str>> {
        self.labels("name").map(|name| name.text).find(|name| !name.is_empty())
    }

    /// The number under any of the labels `names`, which messages call `what`.
    pub fn number(self, names: &[&str], what: &str) -> Result<Option<u64>, Diagnostic> {
        let mut values = names.iter().flat_map(|name| self.labels(name));
        let Some(first) = values.next() else { return Ok(None) };
        match values.find(|other| other.text != first.text) {
            Some(other) => Err(Diagnostic::new(format!("the {what} is given twice"))
                .at(other.span, "")
                .at(first.span, "first here")),
            None => first.number(what).map(Some),
        }
    }

    /// The text directly inside, without the white space around it.
    pub fn content(self) -> Value<'a> {
        let mut pieces = self.node.children().filter(Node::is_text);
        let Some(first) = pieces.next() else { return Value { text: "".into(), span: self.span() } };
        let text = |piece: Node<'a, 'a>| piece.text().unwrap_or_default();
        let rest: String = pieces.map(text).collect();
        let whole = match rest.as_str() {
            "" => text(first).trim().into(),
            rest => [text(first), rest].concat().trim().to_owned().into(),
        };
        let written = &self.node.document().input_text()[first.range()];
        let start = first.range().end - written.trim_start().len();
        Value { text: whole, span: Span::new(self.file, start..start + written.trim().len()) }
    }
}

impl Value<'_> {
    fn number(&self, what: &str) -> Result<u64, Diagnostic> {
        // PIPE puts the name of its only kind of token first.
        let digits = self.text.strip_prefix("Default,").unwrap_or(&self.text).trim();
        digits.parse::<u64>().map_err(|error| {
            let cause = match error.kind() {
                IntErrorKind::Empty => return Diagnostic::new(format!("the {what} is empty")).at(self.span, ""),
                IntErrorKind::PosOverflow => format!("is above the limit of {}", u64::MAX),
                _ if digits.strip_prefix('-').is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit())) => {
                    "is negative".to_owned()
                }
                _ if self.text.starts_with(char::is_alphabetic) && digits.contains(',') => {
                    "has coloured tokens, and only PIPE's `Default` ones are read".to_owned()
                }
                _ => "is not a whole number".to_owned(),
            };
            Diagnostic::new(format!("the {what} {} {cause}", quote(&self.text))).at(self.span, "")
        })
    }
}
