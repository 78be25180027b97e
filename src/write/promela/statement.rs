//! Promela statements, and their layout.

use std::fmt::Display;

use super::code::Code;

const WIDTH: usize = 110;

/// What does nothing. SPIN refuses a loop of `skip` or `true` alone, and this is always true as well.
pub(super) const NOTHING: &str = "_pid >= 0";

/// SPIN merges the statements that follow each other with no choice between them, and gives up at 256 assignments. So
/// after this many there is a choice that does nothing. It leaves room for macros, and for the ends of nested blocks.
const LONGEST_ROW: usize = 32;
const EMPTY_CHOICE: &str = "if :: _pid >= 0 :: _pid < 0 fi";

#[derive(Clone, PartialEq)]
pub(super) enum Statement {
    Simple(String),
    Goto(String),
    /// Any one of the sequences whose first statement can run.
    If(Vec<Sequence>),
    /// The same, again and again.
    Do(Vec<Sequence>),
    Atomic(Sequence),
}

pub(super) type Sequence = Vec<Statement>;

pub(super) fn simple(text: impl Display) -> Statement {
    Statement::Simple(text.to_string())
}

pub(super) fn assign(place: impl Display, value: impl Display) -> Statement {
    simple(format_args!("{place} = {value}"))
}

/// `rest`, once `guard` holds.
pub(super) fn when(guard: &Code, rest: impl IntoIterator<Item = Statement>) -> Sequence {
    (!guard.is_true()).then(|| simple(guard)).into_iter().chain(rest).collect()
}

/// Any one of `options`, of which there is at least one.
pub(super) fn one_of(mut options: Vec<Sequence>) -> Sequence {
    options.dedup();
    if options.len() == 1 { options.remove(0) } else { vec![Statement::If(options)] }
}

/// `yes` if `condition` holds, and otherwise `no`. It has no `else`, which at the start of an option would be one of the
/// choice around it.
pub(super) fn branch(condition: &Code, yes: Sequence, no: Sequence) -> Sequence {
    match condition.known() {
        Some(0) => no,
        Some(_) => yes,
        None => vec![Statement::If(vec![when(condition, yes), when(&condition.not(), no)])],
    }
}

impl Statement {
    /// Its text, for a place in the column `indent`.
    pub fn text(&self, indent: usize) -> String {
        let margin = " ".repeat(indent);
        let choice = |open, options: &[Sequence], close| {
            let options = options.iter().map(|option| format!("\n{margin}:: {}", sequence(option, indent + 3)));
            format!("{open}{}\n{margin}{close}", String::from_iter(options))
        };
        match self {
            Self::Simple(text) => text.clone(),
            Self::Goto(label) => format!("goto {label}"),
            Self::If(options) | Self::Do(options) if options.is_empty() => "false".to_owned(),
            Self::If(options) => choice("if", options, "fi"),
            Self::Do(options) => choice("do", options, "od"),
            Self::Atomic(inside) => match sequence(inside, indent + 2) {
                text if text.contains('\n') => format!("atomic {{\n{margin}  {text}\n{margin}}}"),
                text => format!("atomic {{ {text} }}"),
            },
        }
    }
}

/// The text of some statements, on one line if they fit.
pub(super) fn sequence(statements: &[Statement], indent: usize) -> String {
    let rows = statements.chunks(LONGEST_ROW).map(|row| Vec::from_iter(row.iter().map(|it| it.text(indent))));
    let texts = Vec::from_iter(rows).join(&EMPTY_CHOICE.to_owned());
    match texts.join("; ") {
        line if line.is_empty() => NOTHING.to_owned(),
        line if indent + line.len() <= WIDTH && !line.contains('\n') => line,
        _ => texts.join(&format!(";\n{}", " ".repeat(indent))),
    }
}
