//! Defines and calls macros: `!function`, `!procedure`, `!define` and `!definelong`.

use std::rc::Rc;

use super::substitute::name;
use super::tree::Node;
use super::value::Value;
use super::{LINE_COST, Preprocessor, Variables};
use crate::read::errors::quote;
use crate::read::plantuml::cursor::Cursor;
use crate::source::Diagnostic;

pub(super) struct Macro {
    /// Each with its default.
    parameters: Vec<(String, Option<Value>)>,
    is_unquoted: bool,
    body: Body,
}

enum Body {
    /// Gives lines.
    Procedure(Rc<[Node]>),
    /// Gives a value.
    Function(Rc<[Node]>),
    Expression(String),
    Text(String),
}

#[derive(Default)]
pub(super) struct Arguments {
    pub placed: Vec<Value>,
    pub named: Variables,
}

impl Preprocessor<'_> {
    pub(super) fn define(&mut self, node: &Node) -> Result<(), Diagnostic> {
        let mut cursor = Cursor(node.rest());
        let called = name(&mut cursor);
        if node.word == "define" && !cursor.0.starts_with('(') {
            let text = self.substitute(cursor.0.trim())?;
            self.globals.insert(called.to_owned(), text.into());
            return Ok(());
        }
        cursor.skip_spaces();
        let mut parameters = Vec::new();
        self.list(&mut cursor, |this, cursor| {
            let parameter = name(cursor).to_owned();
            cursor.skip_spaces();
            parameters.push((parameter, cursor.eat("=").then(|| this.expression(cursor)).transpose()?));
            Ok(())
        })?;
        cursor.skip_spaces();
        let body = match &node.word[..] {
            "define" => Body::Text(cursor.0.to_owned()),
            "function" if cursor.eat_any(&["!return", "return"]).is_some() => Body::Expression(cursor.0.to_owned()),
            // Before PlantUML had procedures, they were functions that returned nothing.
            "function" if returns(&node.body) => Body::Function(node.body.clone()),
            _ => Body::Procedure(node.body.clone()),
        };
        let is_unquoted = node.is_unquoted || node.word.starts_with("define");
        let overloads = self.macros.entry(called.to_owned()).or_default();
        overloads.retain(|it| it.parameters.len() != parameters.len());
        overloads.push(Rc::new(Macro { parameters, is_unquoted, body }));
        Ok(())
    }

    pub(super) fn is_procedure(&self, name: &str) -> bool {
        self.macros.get(name).is_some_and(|all| all.iter().any(|it| matches!(it.body, Body::Procedure(_))))
    }

    /// Calls the macro or the builtin `called`, with the arguments at `cursor`.
    pub(super) fn call(&mut self, called: &str, cursor: &mut Cursor) -> Result<Value, Diagnostic> {
        let is_unquoted = self.macros.get(called).is_some_and(|all| all.iter().any(|it| it.is_unquoted));
        let mut arguments = Arguments::default();
        self.list(cursor, |this, cursor| {
            let named = cursor.attempt(|it| {
                let parameter = name(it);
                it.skip_spaces();
                let is_known = |it: &Rc<Macro>| it.parameters.iter().any(|(known, _)| known == parameter);
                (it.eat("=") && !it.eat("=") && this.macros.get(called)?.iter().any(is_known)).then_some(parameter)
            });
            let value = if is_unquoted { this.unquoted(cursor)? } else { this.expression(cursor)? };
            match named {
                Some(parameter) => _ = arguments.named.insert(parameter.to_owned(), value),
                None => arguments.placed.push(value),
            }
            Ok(())
        })?;
        self.apply(called, arguments)
    }

    pub(super) fn apply(
        &mut self,
        called: &str,
        Arguments { placed, mut named }: Arguments,
    ) -> Result<Value, Diagnostic> {
        let Some(overloads) = self.macros.get(called).cloned() else { return self.builtin(called, placed) };
        self.spend(overloads.iter().map(|it| LINE_COST * (1 + it.parameters.len())).sum())?;
        let fits = |it: &&Rc<Macro>| {
            let rest = it.parameters.get(placed.len()..);
            rest.is_some_and(|rest| rest.iter().all(|(name, default)| default.is_some() || named.contains_key(name)))
        };
        let Some(chosen) = overloads.iter().filter(fits).min_by_key(|it| it.parameters.len()) else {
            return Err(self.error(format!("no macro {} takes these arguments", quote(called))));
        };
        let (mut placed, mut frame) = (placed.into_iter(), Variables::new());
        for (name, default) in &chosen.parameters {
            let value = named.remove(name).or_else(|| placed.next()).or_else(|| default.clone()).unwrap_or_default();
            self.spend_on(&value)?;
            frame.insert(name.clone(), value);
        }
        self.frames.push(frame);
        let lines = self.expansion.lines.len();
        let value = match &chosen.body {
            Body::Procedure(nodes) | Body::Function(nodes) => self.block(nodes)?.unwrap_or_else(|| "".into()),
            Body::Expression(text) => self.evaluate(text)?,
            Body::Text(text) => {
                self.spend(text.len())?;
                self.deeper(|this| this.substitute(text))?.into()
            }
        };
        if matches!(chosen.body, Body::Function(_)) {
            self.expansion.lines.truncate(lines);
        }
        self.frames.pop();
        Ok(value)
    }

    /// Calls `item` for each of a list in brackets, if there is one.
    fn list(
        &mut self,
        cursor: &mut Cursor,
        mut item: impl FnMut(&mut Self, &mut Cursor) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let mut goes_on = cursor.eat("(");
        while goes_on {
            cursor.skip_spaces();
            if cursor.eat(")") {
                break;
            }
            item(self, cursor)?;
            cursor.skip_spaces();
            goes_on =
                cursor.eat_any(&[",", ")"]).ok_or_else(|| self.error("`,` or `)` is missing in this call"))? == ",";
        }
        Ok(())
    }

    /// An argument as it is written, up to the next `,` or `)` that is not in brackets.
    fn unquoted(&mut self, cursor: &mut Cursor) -> Result<Value, Diagnostic> {
        cursor.skip_spaces();
        let written = cursor.between("\"", "\"").or_else(|| cursor.between("'", "'")).unwrap_or_else(|| {
            let mut depth = 0;
            let length = cursor.0.find(|it| {
                depth += i32::from(it == '(') - i32::from(it == ')');
                depth < 0 || depth == 0 && it == ','
            });
            cursor.take(length.unwrap_or(cursor.0.len())).trim()
        });
        self.spend(written.len())?;
        self.deeper(|this| this.substitute(written)).map(Value::from)
    }

    /// The condition of `!ifdef`: names, with `&&`, `||` and `!`.
    pub(super) fn are_defined(&mut self, node: &Node) -> Result<bool, Diagnostic> {
        if node.rest().contains('(') {
            return Err(self
                .error("brackets in `!ifdef` are not supported")
                .help("use `!if %variable_exists(..)`".to_owned()));
        }
        let has_text =
            [node].into_iter().chain(&node.branches).flat_map(|it| &it.body[..]).any(|it| it.word != "define");
        let mut holds = |term: &str| match term.trim().strip_prefix('!') {
            Some(name) => !self.is_defined(name.trim(), has_text),
            None => self.is_defined(term.trim(), has_text),
        };
        Ok(node.rest().split("||").any(|all| all.split("&&").all(&mut holds)))
    }

    /// If the answer `matters`, and a library that was not read could change it, that leaves a doubt.
    pub(super) fn is_defined(&mut self, name: &str, matters: bool) -> bool {
        let is_defined = self.variable(name).is_some() || self.macros.contains_key(name);
        if let Some(library) = self.expansion.library.as_ref().filter(|_| matters && !is_defined) {
            let doubt = self.error(format!("{} was not read, and may define {}", quote(library), quote(name)));
            self.drawing.doubt(doubt.help(format!("define {} in the diagram, or remove the condition", quote(name))));
        }
        is_defined
    }
}

fn returns(body: &[Node]) -> bool {
    body.iter().any(|node| node.word == "return" || returns(&node.body) || returns(&node.branches))
}
