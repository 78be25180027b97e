//! Values that a job puts in place of those that its design gives.

use std::fmt;
use std::str::FromStr;

use super::checks::Check;
use crate::engine::Term;
use crate::model::{Design, Expression, Form, Ruling};
use crate::outcome::Severities;
use crate::source::{Diagnostic, suggest};
use crate::write::quoted_list;

/// A value for a constant. It parses from what `--set` takes after the `=`, and displays as that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Literal {
    /// A whole number.
    Number(i64),
    /// `true` or `false`
    Truth(bool),
}

impl From<i64> for Literal {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Literal {
    fn from(truth: bool) -> Self {
        Self::Truth(truth)
    }
}

impl FromStr for Literal {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = text.parse().map(Self::Number).or_else(|_| text.to_lowercase().parse().map(Self::Truth));
        parsed.map_err(|_| format!("`{}` is not a whole number of 64 bits, `true` or `false`", text.escape_debug()))
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Truth(truth) => truth.fmt(f),
        }
    }
}

/// What `--set`, `--buffer`, `--together`, `--allow` and `--deny` say.
#[derive(Clone, Debug, Default)]
pub(super) struct Overrides {
    /// Of two for one constant, the later holds.
    pub constants: Vec<(String, Literal)>,
    pub buffer: Option<u32>,
    pub together: Vec<Vec<String>>,
    pub rulings: Vec<Ruling>,
}

impl Overrides {
    /// Replaces the expressions. Each keeps its place, so an error about the new value points at the declaration.
    pub fn apply(&self, design: &mut Design) -> Result<(), Vec<Diagnostic>> {
        let mut errors = Vec::new();
        for (spelling, literal) in &self.constants {
            let name = design.names.get(spelling);
            match (design.constants.iter_mut().find(|constant| Some(constant.name.name) == name), *literal) {
                (Some(constant), Literal::Number(number)) => constant.value.form = Form::Number(number),
                (Some(constant), Literal::Truth(truth)) => constant.value.form = Form::Truth(truth),
                (None, _) => errors.push(no_such_constant(design, spelling)),
            }
        }
        if let Some(messages) = self.buffer {
            for system in &mut design.systems {
                let span = system.buffer.as_ref().map_or(system.name.span, |written| written.span);
                system.buffer = Some(Expression { form: Form::Number(messages.into()), span });
            }
        }
        errors.extend(self.together.iter().filter_map(|names| super::together::add(design, names).err()));
        design.rulings.extend(self.rulings.iter().cloned());
        if !design.rulings.is_empty() {
            let checks = Vec::from_iter(Check::all(design).iter().map(|check| &design.names[check.name().name]));
            errors.extend(Severities::of(design).errors(&checks));
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// What a checkpoint depends on, each by its flag. One that is not given is left out.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        let last = std::collections::BTreeMap::from_iter(self.constants.iter().cloned());
        let settings = Vec::from_iter(last.iter().map(|(name, value)| format!("{name}={value}")));
        let constants = (!settings.is_empty()).then(|| ("`--set`", settings.join(" ")));
        let together = (!self.together.is_empty()).then(|| ("`--together`", format!("{:?}", self.together)));
        constants.into_iter().chain(together).chain(self.buffer.map(|messages| ("`--buffer`", messages.to_string())))
    }
}

fn no_such_constant(design: &Design, name: &str) -> Diagnostic {
    let names = || design.constants.iter().map(|constant| &design.names[constant.name.name]);
    let help = match suggest(name, names()) {
        Some(help) => help,
        None if design.constants.is_empty() => "the design declares none with `const`".to_owned(),
        None => format!("the design has {}", quoted_list(names(), "and")),
    };
    Diagnostic::new(format!("no constant is called `{name}`")).help(help)
}
