//! The bodies of functions and predicates, and what commands name.

use std::collections::BTreeSet;

use ahash::AHashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::term::{FunctionId, Term};
use super::{Checker, Goal, Local};
use crate::read::alloy::modules::ModuleId;
use crate::read::alloy::syntax::{Command, Target, Word};
use crate::read::alloy::{Attempt, outside, unknown};
use crate::source::Diagnostic;

pub(super) type Assertions<'m> = AHashMap<(ModuleId, &'m str), (&'m Word, Term)>;

impl Checker<'_> {
    pub(super) fn body(&mut self, id: FunctionId) -> Attempt<Term> {
        let (function, written, types) = (&self.checked.functions[id], self.written_functions[id], self.types());
        self.here.function = Some(id);
        for declared in &function.parameters {
            let of = &declared.bound.term.of;
            let local = |(id, name): &(_, Word)| Local { name: name.clone(), id: *id, of: of.clone(), is_used: false };
            self.here.locals.extend(declared.variables.iter().map(local));
        }
        let Some(result) = function.result.clone().map(|it| it.term) else { return self.formula(&written.body) };
        let what = format!("a relation with the arity of {}", types.show(&result.of));
        let body = self.draft(&written.body)?;
        let body = self.resolve_as(&body, &body.of.shaped_like(&result.of), &what)?;
        if !body.of.is_always_empty() && !result.of.is_always_empty() && !types.intersects(&body.of, &result.of) {
            let message = format!("`{}` never gives what it is declared to", written.name.text);
            self.warn(Diagnostic::new(message).at(body.span, format!("this is {}", types.show(&body.of))));
        }
        Ok(body)
    }

    pub(super) fn refuse_recursion(&self) -> Attempt<()> {
        let graph = DiGraphMap::<_, ()>::from_edges(self.calls.iter().map(|&(caller, called, _)| (caller, called)));
        let components = kosaraju_scc(&graph).into_iter().enumerate();
        let component = AHashMap::from_iter(components.flat_map(|(at, all)| all.into_iter().map(move |it| (it, at))));
        match self.calls.iter().find(|(caller, called, _)| component[caller] == component[called]) {
            Some(&(_, called, span)) => {
                Err(outside(&format!("the recursive call of `{}`", self.written_functions[called].name.text), span))
            }
            None => Ok(()),
        }
    }

    /// A name of the file's own comes before those of the modules that it opens.
    pub(super) fn goal(&mut self, command: &Command, assertions: &Assertions) -> Attempt<Goal> {
        let name = match &command.target {
            Target::Block(block) => return self.formula(block).map(Goal::Formula),
            Target::Named(name) => name,
        };
        let mut found =
            self.modules.find(0, &format!("this/{}", name.text.trim_start_matches("this/")), |module, name| {
                match command.is_check {
                    true => Vec::from_iter(assertions.get(&(module, name)).map(|(_, it)| Goal::Formula(it.clone()))),
                    false => self.declared_functions(module, name).into_iter().map(Goal::Function).collect(),
                }
            });
        match found.len() {
            1 => Ok(found.remove(0)),
            0 if command.is_check => {
                Err(unknown("assertion", name, BTreeSet::from_iter(assertions.keys().map(|it| it.1))))
            }
            0 => Err(unknown("predicate or function", name, self.written_functions.iter().map(|it| &it.name.text[..]))),
            _ => Err(Diagnostic::new(format!("several paragraphs are called `{}`", name.text)).at(name.span, "")),
        }
    }
}
