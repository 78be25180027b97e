//! Nests the lines of a diagram by the directives that have an end.

use std::rc::Rc;

use crate::read::errors::{quote, too_deep};
use crate::read::limits;
use crate::read::plantuml::cursor::{Cursor, is_word};
use crate::read::plantuml::lines::Line;
use crate::source::Diagnostic;

/// `!WORD REST`, or a line of the diagram, whose word is empty.
pub(super) struct Node {
    pub line: Line,
    pub word: String,
    /// Where the rest begins in the line.
    rest: usize,
    /// Whether a macro takes its arguments as they are written.
    pub is_unquoted: bool,
    pub body: Rc<[Node]>,
    /// The `!elseif` and `!else` of an `!if`.
    pub branches: Vec<Node>,
}

/// The word that [`Node`] has for `!$name = value`.
pub(super) const ASSIGNMENT: &str = "=";

impl Node {
    pub fn rest(&self) -> &str {
        &self.line.text[self.rest..]
    }

    fn new(line: Line) -> Self {
        let mut cursor = Cursor(&line.text);
        let (mut word, mut is_unquoted) = (String::new(), false);
        if cursor.eat("!") {
            is_unquoted = cursor.keyword("unquoted");
            cursor.keyword("final");
            is_unquoted |= cursor.keyword("unquoted");
            cursor.skip_spaces();
            let before = cursor;
            word = cursor.take_while(|it| is_word(it) || it == '$').to_owned();
            cursor.skip_spaces();
            if cursor.0.starts_with('=') || cursor.0.starts_with("?=") || word.is_empty() {
                (word, cursor) = (ASSIGNMENT.to_owned(), before);
            } else if word == "end" {
                word += cursor.take_while(is_word);
            }
        }
        let rest = line.text.len() - cursor.0.len();
        Self { line, word, rest, is_unquoted, body: Rc::new([]), branches: Vec::new() }
    }

    /// The words that end its body, if it has one.
    fn ends(&self) -> &'static [&'static str] {
        match &self.word[..] {
            "if" | "ifdef" | "ifndef" | "elseif" | "else" => &["endif", "elseif", "else"],
            "while" => &["endwhile"],
            "foreach" => &["endfor"],
            "startsub" => &["endsub"],
            "function" if self.rest().contains(" return ") || self.rest().contains("!return ") => &[],
            "function" | "procedure" | "definelong" => &["endfunction", "endprocedure", "enddefinelong"],
            _ => &[],
        }
    }
}

pub(super) fn nest(lines: &[Line]) -> Result<Rc<[Node]>, Diagnostic> {
    block(&mut lines.iter(), &[], 0).map(|(nodes, _)| nodes)
}

/// The nodes before the first of `ends`, and that one.
fn block(
    lines: &mut std::slice::Iter<Line>,
    ends: &[&str],
    depth: usize,
) -> Result<(Rc<[Node]>, Option<Node>), Diagnostic> {
    let mut nodes = Vec::new();
    while let Some(line) = lines.next() {
        let mut node = Node::new(line.clone());
        if ends.contains(&&node.word[..]) {
            return Ok((nodes.into(), Some(node)));
        }
        if node.word.starts_with("end") || node.word.starts_with("else") {
            return Err(Diagnostic::new(format!("nothing is open for this {}", quote(&line.text))).at(line.span, ""));
        }
        if [ASSIGNMENT, "global", "local"].contains(&&node.word[..]) {
            join_json(&mut node.line, lines);
        }
        let mut next = body(&mut node, lines, depth)?;
        while let Some(mut branch) = next.filter(|it| it.word.starts_with("else")) {
            next = body(&mut branch, lines, depth)?;
            node.branches.push(branch);
        }
        nodes.push(node);
    }
    Ok((nodes.into(), None))
}

/// Reads the body of `node`, if it has one, and gives the directive that ends it.
fn body(node: &mut Node, lines: &mut std::slice::Iter<Line>, depth: usize) -> Result<Option<Node>, Diagnostic> {
    let ends @ [usual, ..] = node.ends() else { return Ok(None) };
    if depth >= limits::BLOCK_DEPTH {
        return Err(too_deep(node.line.span));
    }
    let (body, end) = block(lines, ends, depth + 1)?;
    node.body = body;
    // A condition may last until its diagram ends.
    if *usual == "endif" {
        return Ok(end);
    }
    let usual = if *usual == "endfunction" { format!("end{}", node.word) } else { (*usual).to_owned() };
    end.map(Some).ok_or_else(|| Diagnostic::new(format!("this has no `!{usual}`")).at(node.line.span, ""))
}

/// A value in JSON may go on over several lines.
fn join_json(first: &mut Line, lines: &mut std::slice::Iter<Line>) {
    let opened = |text: &str| {
        let outside_strings = text.replace("\\\"", "").split('"').step_by(2).collect::<String>();
        outside_strings.matches(['{', '[']).count() as isize - outside_strings.matches(['}', ']']).count() as isize
    };
    let is_json = first.text.split_once('=').is_some_and(|(_, value)| value.trim_start().starts_with(['{', '[']));
    let mut depth = if is_json { opened(&first.text) } else { 0 };
    while depth > 0
        && let Some(line) = lines.next()
    {
        depth += opened(&line.text);
        first.text += &line.text;
    }
}
