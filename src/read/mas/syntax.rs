//! A `.mas` file as it is written, for those who change its text and must keep its comments.
//!
//! The parser says where each item begins and ends, so the grammar is not repeated here.

use std::iter::Peekable;
use std::ops::Range;

use ahash::AHashMap;

use super::lexer::{Kind, Lexer, Token, unquote};
use super::parser::{Parser, RESERVED};
use crate::read::builder::Builder;
use crate::source::{Diagnostic, FileId, LINE_ENDS, Sources};

/// The declarations of a file.
pub(crate) struct Syntax<'a> {
    pub items: Vec<Item<'a>>,
    /// In the order written, without the white space that ends their lines.
    pub comments: Vec<Word<'a>>,
    /// By the offset of a word. Most have none, and follow a space.
    pub joints: AHashMap<usize, Joint>,
}

/// How a word is joined to the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Joint {
    /// With no space, as inside brackets.
    Tight,
    /// With a space or a line break, as the author likes.
    Loose,
    /// It is a `{` that starts a block, and not a set.
    Block,
}

/// What the parser notes about the text, by offset.
#[derive(Default)]
pub(super) struct Layout {
    /// Where the item that starts at an offset ends.
    pub ends: AHashMap<usize, usize>,
    pub joints: AHashMap<usize, Joint>,
}

/// A declaration, a member of an agent, or a step.
pub(crate) struct Item<'a> {
    pub range: Range<usize>,
    /// Its tokens outside its blocks. There is at least one.
    pub words: Vec<Word<'a>>,
    pub blocks: Vec<Braces<'a>>,
}

pub(crate) struct Braces<'a> {
    /// The text between them.
    pub inside: Range<usize>,
    pub items: Vec<Item<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl<'a> Syntax<'a> {
    /// Only the grammar is checked, since other files may declare what this one uses.
    pub fn of(file: FileId, text: &'a str) -> Result<Self, Vec<Diagnostic>> {
        let mut builder = Builder::default();
        let mut parser = Parser::new(file, text, &mut builder);
        parser.layout = Some(Layout::default());
        parser.declarations();
        let layout = parser.layout.unwrap_or_default();
        if !builder.errors.is_empty() {
            return Err(builder.errors.into_vec());
        }
        let (words, comments) = words_and_comments(file, text);
        let mut tree = Tree { words: words.into_iter().peekable(), layout };
        Ok(Self { items: tree.items(), comments, joints: tree.layout.joints })
    }
}

/// The comments of a file, which need not be correct.
pub(crate) fn comments(sources: &Sources, file: FileId) -> Vec<&str> {
    words_and_comments(file, sources.text(file)).1.iter().map(|comment| comment.text).collect()
}

fn words_and_comments(file: FileId, text: &str) -> (Vec<Word<'_>>, Vec<Word<'_>>) {
    let (mut lexer, mut words, mut comments) = (Lexer::new(file, text), Vec::new(), Vec::new());
    let mut gap_start = 0;
    loop {
        let token = lexer.token();
        let Range { start, end } = token.span.range();
        for line in text[gap_start..start].split_inclusive(LINE_ENDS) {
            let comment = line.find(['#', '/']).map(|at| Word { text: line[at..].trim_end(), start: gap_start + at });
            comments.extend(comment);
            gap_start += line.len();
        }
        match token.kind {
            Kind::End => return (words, comments),
            _ if token.text == ";" => {}
            _ => words.push(Word { text: token.text, start }),
        }
        gap_start = end;
    }
}

struct Tree<'a> {
    words: Peekable<std::vec::IntoIter<Word<'a>>>,
    layout: Layout,
}

impl<'a> Tree<'a> {
    fn items(&mut self) -> Vec<Item<'a>> {
        let mut items = Vec::new();
        while let Some(first) = self.words.next_if(|word| word.text != "}") {
            let mut item =
                Item { range: first.start..self.layout.ends[&first.start], words: vec![first], blocks: Vec::new() };
            while let Some(word) = self.words.next_if(|word| word.start < item.range.end) {
                if self.layout.joints.get(&word.start) == Some(&Joint::Block) {
                    let items = self.items();
                    let close = self.words.next().expect("the parser has matched the braces");
                    item.blocks.push(Braces { inside: word.range().end..close.start, items });
                } else {
                    item.words.push(word);
                }
            }
            items.push(item);
        }
        items
    }
}

impl<'a> Item<'a> {
    pub fn keyword(&self) -> &'a str {
        self.words[0].text
    }

    /// The plain names after `keyword`, in a statement or a plan's head, as in `send M, N to Y`. It leaves out `sender`,
    /// `T[2]`, `failed G` and all else that is more than a name.
    pub fn list(&self, keyword: &str) -> Vec<Word<'a>> {
        let parts = self.parts(keyword).into_iter().filter(|part| part.len() == 1 && !RESERVED.contains(&part[0].text));
        parts.map(|part| part[0]).collect()
    }

    /// What stands between the commas after `keyword`, word by word.
    pub fn parts(&self, keyword: &str) -> Vec<&[Word<'a>]> {
        let (mut rest, mut clause, mut parts) = (&self.words[..], "", Vec::new());
        while let [joint, after @ ..] = rest {
            clause = if joint.text == "," { clause } else { joint.text };
            let up_to = |end| after.iter().position(|word| word.text == end).unwrap_or(after.len());
            let length = match (clause, after) {
                ("set" | "if" | "each" | "some" | "loop", _) | (_, [] | [Word { text: "until", .. }, ..]) => break,
                ("when", _) => up_to("realises"),
                ("on", [Word { text: "failed", .. }, _, ..]) => 2,
                (_, [_, Word { text: "[", .. }, ..]) => after.len().min(up_to("]") + 1),
                _ => 1,
            };
            parts.extend((clause == keyword).then_some(&after[..length]));
            rest = &after[length..];
        }
        parts
    }
}

impl Word<'_> {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The name that it stands for, without quotes.
    pub fn spelling(self, file: FileId) -> String {
        let token: Token = Lexer::new(file, self.text).token();
        (token.kind == Kind::Quoted).then(|| unquote(token).ok()).flatten().unwrap_or_else(|| self.text.to_owned())
    }
}

/// A name as a `.mas` file has to write it.
pub(crate) fn written(name: &str) -> String {
    if super::lexer::is_word(name) && !RESERVED.contains(&name) { name.to_owned() } else { quoted(name) }
}

/// A string. It must stay on its line, and white space does not count in a name.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace(LINE_ENDS, " "))
}

/// The line ending that a file uses first.
pub(crate) fn line_ending(text: &str) -> &'static str {
    match text.find(LINE_ENDS).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}
