//! A `.mas` file in the standard layout. Only white space and `;` change.
//!
//! The author still decides what stays on one line, where a long list, transition or expression breaks, and where an empty line stands.

use std::iter::Peekable;
use std::slice::Iter;

use crate::read::syntax::{Braces, Item, Joint, Syntax, Word, line_ending};
use crate::source::LINE_ENDS;

const INDENT: &str = "  ";
const BEFORE_COMMENT: &str = "  ";

/// `syntax` is that of `text`.
pub(crate) fn tidy(text: &str, syntax: &Syntax) -> String {
    let comments = syntax.comments.iter().peekable();
    let mut page = Page { source: text, syntax, comments, read: 0, last: "", lines: Vec::new() };
    syntax.items.iter().for_each(|item| page.item(item, 0, Gap::Line));
    page.comments_before(text.len(), 0);
    page.lines.iter().flat_map(|line| [line, line_ending(text)]).collect()
}

/// What stands before a word, unless a comment forces a new line.
#[derive(Clone, Copy)]
enum Gap {
    Text(&'static str),
    Line,
}

struct Page<'a> {
    source: &'a str,
    syntax: &'a Syntax<'a>,
    comments: Peekable<Iter<'a, Word<'a>>>,
    /// The offset up to which the source has been written.
    read: usize,
    /// The word or comment that ends there.
    last: &'a str,
    lines: Vec<String>,
}

impl<'a> Page<'a> {
    fn item(&mut self, item: &Item<'a>, depth: usize, gap: Gap) {
        let mut blocks = item.blocks.iter().peekable();
        self.word(item.words[0], depth, gap);
        for &word in &item.words[1..] {
            let block = blocks.next_if(|block| block.inside.start <= word.start);
            block.into_iter().for_each(|block| self.block(block, depth));
            let is_on_new_line = self.line_breaks_before(word.start) > 0;
            let gap = match self.syntax.joints.get(&word.start) {
                _ if [",", ":"].contains(&word.text) => Gap::Text(""),
                Some(Joint::Tight) => Gap::Text(""),
                joint if is_on_new_line && (self.last == "," || joint == Some(&Joint::Loose)) => Gap::Line,
                _ => Gap::Text(" "),
            };
            self.word(word, if block.is_some() { depth } else { depth + 2 }, gap);
        }
        blocks.for_each(|block| self.block(block, depth));
    }

    fn block(&mut self, block: &Braces<'a>, depth: usize) {
        let inside = &self.source[block.inside.clone()];
        let is_one_line = !inside.contains(LINE_ENDS);
        self.word(Word { text: "{", start: block.inside.start - 1 }, depth, Gap::Text(" "));
        for (at, item) in block.items.iter().enumerate() {
            self.item(
                item,
                depth + 1,
                if is_one_line { Gap::Text(if at == 0 { " " } else { "; " }) } else { Gap::Line },
            );
        }
        let has_comments = self.comments_before(block.inside.end, depth + 1);
        let gap = match is_one_line {
            _ if block.items.is_empty() && !has_comments => Gap::Text(""),
            true => Gap::Text(" "),
            false => Gap::Line,
        };
        self.word(Word { text: "}", start: block.inside.end }, depth, gap);
    }

    fn word(&mut self, word: Word<'a>, depth: usize, gap: Gap) {
        let follows_comment = self.comments_before(word.start, depth);
        self.put(word, depth, if follows_comment { Gap::Line } else { gap });
    }

    /// Writes the comments up to `offset`, and says whether there were any.
    fn comments_before(&mut self, offset: usize, depth: usize) -> bool {
        let mut any = false;
        while let Some(&comment) = self.comments.next_if(|comment| comment.start < offset) {
            let is_trailing = self.line_breaks_before(comment.start) == 0;
            self.put(comment, depth, if is_trailing { Gap::Text(BEFORE_COMMENT) } else { Gap::Line });
            any = true;
        }
        any
    }

    fn put(&mut self, word: Word<'a>, depth: usize, gap: Gap) {
        let is_set_apart = self.line_breaks_before(word.start) > 1 && self.last != "{" && word.text != "}";
        match (self.lines.last_mut(), gap) {
            (Some(line), Gap::Text(gap)) => line.extend([gap, word.text]),
            (line, _) => {
                let empty_line = (line.is_some() && is_set_apart).then(String::new);
                self.lines.extend(empty_line.into_iter().chain([INDENT.repeat(depth) + word.text]));
            }
        }
        (self.read, self.last) = (word.range().end, word.text);
    }

    fn line_breaks_before(&self, offset: usize) -> usize {
        let gap = &self.source[self.read..offset];
        gap.matches(LINE_ENDS).count() - gap.matches("\r\n").count()
    }
}
