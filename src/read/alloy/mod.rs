//! Reads a relational model in a subset of Alloy, with the modules that it opens.

mod check;
mod hierarchy;
mod library;
mod lower;
mod modules;
mod parse;
mod scopes;
mod syntax;

use ahash::AHashMap;

use super::includes::Files;
use crate::model::Ident;
use crate::model::alloy::{Command, Model};
use crate::model::problem::Problem;
use crate::source::{Diagnostic, FileId, Names, Span, suggest};
use check::{Checked, Goal};
use library::Library;
use lower::Lowering;
use modules::Modules;
use scopes::Rules;
use syntax::{Target, Word};

type Attempt<T> = Result<T, Diagnostic>;

/// The names of its commands are added to `names`.
pub(super) fn read(file: FileId, files: &mut Files, names: &mut Names) -> Result<Model, Vec<Diagnostic>> {
    let alone = |error| vec![error];
    let mut modules = Modules::load(file, &mut Library::new(files)).map_err(alone)?;
    let signatures = hierarchy::signatures(&mut modules).map_err(alone)?;
    let (by_module, orderings) = hierarchy::orderings(&modules).map(|(module, id, it)| ((module, id), it)).unzip();
    let checked = check::check(&modules, &signatures, &by_module)?;
    let problem = Problem { signatures: signatures.clone(), orderings, ..Problem::default() };
    model(problem, &modules, &checked, &Rules::new(&modules, &signatures), names).map_err(alone)
}

fn model(problem: Problem, modules: &Modules, checked: &Checked, rules: &Rules, names: &mut Names) -> Attempt<Model> {
    let root = &modules.all[0].file;
    let default = [syntax::Command::default(Span::new(root.id, 0..0))];
    let written = if root.syntax.commands.is_empty() { &default[..] } else { &root.syntax.commands };
    let mut lowering = Lowering::new(problem, modules, checked)?;
    let (mut commands, mut uses) = (Vec::new(), AHashMap::<_, usize>::new());
    for (position, command) in written.iter().enumerate() {
        let (span, is_check) = (command.span, command.is_check);
        command.scopes.iter().try_for_each(|scope| modules.signature(0, &scope.signature).map(drop))?;
        let name = match (&command.label, &command.target) {
            (Some(name), _) | (None, Target::Named(name)) => name.text.clone(),
            (None, Target::Block(_)) => format!("{}${}", if is_check { "check" } else { "run" }, position + 1),
        };
        let name = match uses.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => name,
            uses => format!("{name}#{uses}"),
        };
        commands.push(Command {
            name: Ident { name: names.intern_exactly(&name), span },
            is_check,
            expects_instance: command.expects_instance.unwrap_or(!is_check),
            goal: lowering.goal(checked.goals.get(position), is_check, span)?,
            scopes: rules.scopes(command),
        });
    }
    let mut paragraphs = Vec::new();
    for (name, goal) in &checked.claims {
        let (span, is_check) = (name.span, matches!(goal, Goal::Formula(_)));
        let (name, goal) =
            (Ident { name: names.intern_exactly(&name.text), span }, lowering.goal(Some(goal), is_check, span)?);
        paragraphs.push(Command {
            name,
            is_check,
            expects_instance: !is_check,
            goal,
            scopes: commands[0].scopes.clone(),
        });
    }
    let facts_alone = lowering.goal(None, false, default[0].span)?;
    let (problem, places) = lowering.finish();
    // A module that is opened twice is checked twice.
    let mut warnings = checked.warnings.clone();
    warnings.sort_by_key(Diagnostic::span);
    warnings.dedup_by_key(|warning| warning.span());
    let declared = modules.signatures.iter().map(|(_, signature)| signature.name.span).collect();
    Ok(Model { problem, commands, paragraphs, record: None, facts_alone, places, declared, warnings })
}

/// Refuses what Alloy has and this subset has not.
fn outside(what: &str, span: Span) -> Diagnostic {
    Diagnostic::new(format!("{what} is outside the subset of Alloy that plancheck reads")).at(span, "")
}

fn unknown<'a>(what: &str, name: &Word, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    Diagnostic::new(format!("no {what} is called `{}`", name.text)).at(name.span, "").help(suggest(&name.text, known))
}

fn declared_twice(name: &Word, first: Span) -> Diagnostic {
    Diagnostic::new(format!("`{}` is declared twice", name.text)).at(name.span, "").at(first, "first declared here")
}
