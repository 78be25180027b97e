//! How each notation spells the lines of a diagram.

use super::lifelines::Lifeline;
use super::parts::Kind;

/// The text of a sequence diagram.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Notation {
    PlantUml,
    Mermaid,
    Auml,
}

impl Notation {
    /// Whether it has UML's `loop` and `break`, and no `stop`.
    pub(crate) fn is_uml(self) -> bool {
        self != Self::Auml
    }

    /// Whether a diagram can take the steps of another one of its file.
    pub(crate) fn has_ref(self) -> bool {
        self != Self::Mermaid
    }

    /// What stands before the lifelines, and after the last step.
    pub(super) fn covers(self, title: &str) -> (String, &'static str) {
        let title = self.text(title);
        match self {
            Self::PlantUml => (format!("@startuml\ntitle {title}\n"), "@enduml\n"),
            Self::Mermaid => (format!("sequenceDiagram\n  title {title}\n"), ""),
            Self::Auml => (format!("start {title}\n"), "finish\n"),
        }
    }

    pub(super) fn lifeline(self, Lifeline { name, alias, is_outside }: &Lifeline) -> String {
        let inside = if self == Self::Auml { "agent" } else { "participant" };
        let (keyword, name) = (if *is_outside { "actor" } else { inside }, self.text(name));
        match self {
            Self::Auml => format!("{keyword} {alias} {name}"),
            _ if name == *alias => format!("{keyword} {alias}"),
            Self::PlantUml => format!("{keyword} \"{name}\" as {alias}"),
            Self::Mermaid => format!("{keyword} {alias} as {name}"),
        }
    }

    pub(super) fn arrow(self, from: &Lifeline, to: &Lifeline, label: &str) -> String {
        let keyword = match (from.is_outside, to.is_outside) {
            (false, true) => "action",
            (true, false) => "percept",
            _ => "message",
        };
        let (from, to, label) = (&from.alias, &to.alias, self.text(label));
        match self {
            Self::PlantUml => format!("{from} -> {to} : {label}"),
            Self::Mermaid => format!("{from}->>{to}: {label}"),
            Self::Auml => format!("{keyword} {from} {to} {label}"),
        }
    }

    /// The steps of another diagram, drawn across `lifelines`.
    pub(super) fn reference(self, target: &str, lifelines: &[Lifeline]) -> String {
        let ends = lifelines.iter().take(1).chain(lifelines.iter().skip(1).next_back());
        let (ends, target) = (Vec::from_iter(ends.map(|it| &*it.alias)).join(", "), self.text(target));
        if self == Self::Auml { format!("sub {target}") } else { format!("ref over {ends} : {target}") }
    }

    /// The lines before a frame's first region, between two, and after the last.
    pub(super) fn frame(self, kind: Kind) -> [String; 3] {
        let keyword = kind.keyword();
        match self {
            Self::Auml => [format!("box {keyword}"), "next".into(), format!("end {keyword}")],
            Self::Mermaid if kind == Kind::Par => [keyword, "and", "end"].map(String::from),
            _ => [keyword, "else", "end"].map(String::from),
        }
    }

    /// A name, so that it is neither markup nor a directive, and reads back as itself.
    fn text(self, name: &str) -> String {
        match self {
            Self::PlantUml => escaped(name, |code| format!("<U+{code:04X}>")),
            Self::Mermaid => escaped(name, |code| format!("#{code};")),
            // AUML has no escapes. A `_` does not count in a name, and keeps a word from starting a comment.
            Self::Auml => {
                let guard = |word: &str| if word.starts_with('#') || word.starts_with("--") { "_" } else { "" };
                Vec::from_iter(name.split_whitespace().map(|word| [guard(word), word].concat())).join(" ")
            }
        }
    }
}

/// A Mermaid diagram as a section of a Markdown page.
pub(crate) fn fenced(title: &str, diagram: &str) -> String {
    format!("## {}\n\n```mermaid\n{diagram}```\n", escaped(title, |code| format!("&#{code};")))
}

/// `name` on one line, with the `entity` of its code for every character that could mean anything but itself. Markup
/// starts a line or doubles a character, so a few marks are safe where they follow a word.
fn escaped(name: &str, entity: fn(u32) -> String) -> String {
    let is_letter = |character: char| character != '_' && unicode_ident::is_xid_continue(character);
    let (mut text, mut follows_word) = (String::new(), false);
    for character in Vec::from_iter(name.split_whitespace()).join(" ").chars() {
        let is_plain = is_letter(character) || character == ' ' || follows_word && "_-.,?!'/[]".contains(character);
        if is_plain {
            text.push(character)
        } else {
            text.push_str(&entity(character.into()))
        }
        follows_word = is_letter(character);
    }
    text
}
