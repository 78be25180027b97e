//! PlantUML's preprocessor: variables, conditions, loops, macros and includes.
//!
//! All its work is counted, so a macro that blows up is stopped early. A line that a macro makes has the place of
//! the outermost call.

mod builtins;
mod expression;
mod include;
mod macros;
mod substitute;
mod tree;
mod value;

use std::rc::Rc;

use ahash::{AHashMap, AHashSet};

use super::cursor::Cursor;
use super::lines::{Diagram, Line};
use crate::read::errors::quote;
use crate::read::includes::{Chain, Files};
use crate::read::limits;
use crate::read::sequence::Drawing;
use crate::source::{Diagnostic, FileId, Span};
use macros::Macro;
use tree::{ASSIGNMENT, Node};
use value::Value;
pub(super) use value::{depends_on_unknown, without_unknown};

/// The work that a line costs besides its characters.
const LINE_COST: usize = 20;
/// The work that each character of the user's own text pays for.
const EARNINGS: usize = 8;

#[derive(Default)]
pub(super) struct Expansion {
    pub lines: Vec<Line>,
    /// The last library that was not included.
    pub library: Option<String>,
}

type Variables = AHashMap<String, Value>;

struct Preprocessor<'a> {
    files: &'a mut Files,
    drawing: &'a mut Drawing,
    expansion: Expansion,
    globals: Variables,
    /// The parameters and local variables of each macro that is running.
    frames: Vec<Variables>,
    macros: AHashMap<String, Vec<Rc<Macro>>>,
    subs: AHashMap<String, Rc<[Node]>>,
    chain: Chain,
    /// The files that were included, each with the name of the part.
    included: AHashSet<(FileId, String)>,
    /// The files whose text has added to the work that is allowed.
    paid: AHashSet<FileId>,
    /// What stood before the call of a procedure, and goes before its first line.
    prefix: String,
    /// The line that is being run, outside all macros.
    at: Span,
    depth: usize,
    work_left: usize,
}

/// Each of `blow_ups` halves the work that is allowed, down to a floor, so many such diagrams are refused quickly too.
pub(super) fn run(
    diagram: &Diagram,
    files: &mut Files,
    drawing: &mut Drawing,
    blow_ups: &mut usize,
) -> Result<Expansion, Diagnostic> {
    let (expansion, globals, frames, macros, subs, included, paid, prefix) = Default::default();
    let (at, work_left) = (diagram.start, limits::MACRO_WORK >> (*blow_ups).min(8));
    let chain = Chain::new(at.file);
    let mut preprocessor = Preprocessor {
        files,
        drawing,
        expansion,
        globals,
        frames,
        macros,
        subs,
        chain,
        included,
        paid,
        prefix,
        at,
        depth: 0,
        work_left,
    };
    preprocessor.earn(&diagram.lines);
    let result = tree::nest(&diagram.lines).and_then(|nodes| preprocessor.block(&nodes));
    *blow_ups += usize::from(preprocessor.work_left == 0);
    result.map(|_| preprocessor.expansion)
}

impl Preprocessor<'_> {
    /// Gives the value of a `!return`, if it meets one.
    fn block(&mut self, nodes: &[Node]) -> Result<Option<Value>, Diagnostic> {
        self.deeper(|this| {
            for node in nodes {
                if let Some(returned) = this.node(node)? {
                    return Ok(Some(returned));
                }
            }
            Ok(None)
        })
    }

    fn node(&mut self, node: &Node) -> Result<Option<Value>, Diagnostic> {
        self.begin(node)?;
        let rest = node.rest();
        match &node.word[..] {
            "" => self.plain(&node.line)?,
            "if" | "ifdef" | "ifndef" => return self.choose(node),
            "while" => return self.repeat(node),
            "foreach" => return self.for_each(node),
            "return" => return self.evaluate(rest).map(Some),
            "startsub" => {
                self.subs.insert(rest.to_owned(), node.body.clone());
                return self.block(&node.body);
            }
            ASSIGNMENT | "global" | "local" => self.assign(&node.word, rest)?,
            "define" | "definelong" | "function" | "procedure" => self.define(node)?,
            "undef" => _ = (self.globals.remove(rest), self.macros.remove(rest)),
            "include" | "include_once" | "include_many" | "includeurl" | "includesub" => self.include(node)?,
            "theme" => self.pass_library(rest, "themes only style a diagram, and are not read"),
            "assert" if !self.holds(rest.split(" : ").next().unwrap_or(rest))? => {
                return Err(self.error("this assertion does not hold"));
            }
            "assert" | "pragma" | "log" | "dump_memory" | "option" | "transformation" => {}
            word => return Err(self.error(format!("the directive {} is not supported", quote(&format!("!{word}"))))),
        }
        Ok(None)
    }

    fn begin(&mut self, node: &Node) -> Result<(), Diagnostic> {
        if self.frames.is_empty() {
            self.at = node.line.span;
        }
        self.spend(LINE_COST + node.line.text.len())
    }

    fn plain(&mut self, line: &Line) -> Result<(), Diagnostic> {
        let Some(text) = self.substitute_line(&line.text)? else { return Ok(()) };
        let text = std::mem::take(&mut self.prefix) + &text;
        let is_verbatim = line.is_verbatim && self.at == line.span && text == line.text;
        let made = text.lines().map(str::trim).filter(|text| !text.is_empty());
        self.expansion.lines.extend(made.map(|text| Line { text: text.to_owned(), span: self.at, is_verbatim }));
        Ok(())
    }

    fn choose(&mut self, node: &Node) -> Result<Option<Value>, Diagnostic> {
        for branch in [node].into_iter().chain(&node.branches) {
            self.begin(branch)?;
            let is_chosen = match &branch.word[..] {
                "else" => true,
                "ifdef" => self.are_defined(node)?,
                "ifndef" => !self.are_defined(node)?,
                _ => self.holds(branch.rest())?,
            };
            if is_chosen {
                return self.block(&branch.body);
            }
        }
        Ok(None)
    }

    fn repeat(&mut self, node: &Node) -> Result<Option<Value>, Diagnostic> {
        while self.holds(node.rest())? {
            if let Some(returned) = self.block(&node.body)? {
                return Ok(Some(returned));
            }
            self.begin(node)?;
        }
        Ok(None)
    }

    /// `!foreach $item in LIST`
    fn for_each(&mut self, node: &Node) -> Result<Option<Value>, Diagnostic> {
        let mut cursor = Cursor(node.rest());
        let name = substitute::name(&mut cursor);
        cursor.keyword("in");
        let list = self.evaluate(cursor.0)?;
        depends_on_unknown(list.as_str().unwrap_or_default(), self.at)?;
        let Value::Array(items) = list else { return Err(self.error("`!foreach` needs a list")) };
        for item in items {
            self.spend(LINE_COST)?;
            self.set(name, item, "");
            if let Some(returned) = self.block(&node.body)? {
                return Ok(Some(returned));
            }
        }
        Ok(None)
    }

    /// `NAME = VALUE`, or `NAME ?= VALUE` for a default.
    fn assign(&mut self, scope: &str, text: &str) -> Result<(), Diagnostic> {
        let mut cursor = Cursor(text);
        let name = substitute::name(&mut cursor);
        cursor.skip_spaces();
        let operator = cursor.eat_any(&["?=", "="]).ok_or_else(|| self.error("this directive cannot be read"))?;
        if operator == "=" || self.variable(name).is_none() {
            let value = self.evaluate(cursor.0)?;
            self.set(name, value, scope);
        }
        Ok(())
    }

    fn variable(&self, name: &str) -> Option<&Value> {
        self.frames.last().and_then(|locals| locals.get(name)).or_else(|| self.globals.get(name))
    }

    /// In a macro, a variable is local unless it is said to be `global`, or only a global one has its name.
    fn set(&mut self, name: &str, value: Value, scope: &str) {
        let is_global = |locals: &Variables| !locals.contains_key(name) && self.globals.contains_key(name);
        let locals = self.frames.last_mut().filter(|it| scope == "local" || scope != "global" && !is_global(it));
        locals.unwrap_or(&mut self.globals).insert(name.to_owned(), value);
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        if self.depth >= limits::BLOCK_DEPTH {
            let message = format!("macros and expressions are nested deeper than the limit of {}", limits::BLOCK_DEPTH);
            return Err(self.error(message).help("does a macro call itself without end?".to_owned()));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn earn(&mut self, lines: &[Line]) {
        self.work_left += EARNINGS * lines.iter().map(|line| LINE_COST + line.text.len()).sum::<usize>();
    }

    fn spend(&mut self, work: usize) -> Result<(), Diagnostic> {
        self.work_left = self.work_left.saturating_sub(work);
        if self.work_left > 0 {
            return Ok(());
        }
        let most = limits::MACRO_WORK;
        Err(self.error(format!("the macros and loops of this diagram expand past the limit of {most} characters")))
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.at, "")
    }
}
