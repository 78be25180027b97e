//! One agent's program, with its includes and directives worked in.

use std::path::PathBuf;

use ahash::{AHashMap, AHashSet};

use super::parse::{Parser, Word};
use super::syntax::{Item, Key, Literal, Plan, Sort, Space, Term, calls};
use crate::read::errors::quote;
use crate::read::includes::{Cause, Chain, Files};
use crate::source::{Diagnostic, FileId, Span};

/// JaCaMo's own plans. They join workspaces and keep obligations, and send nothing.
const QUIET_LIBRARIES: [&str; 4] = ["common-cartago.asl", "common-moise.asl", "org-obedient.asl", "org-rules.asl"];
/// The goals that those have plans for.
const QUIET_GOALS: [&str; 3] = ["focus_env_art", "focus_orgBoard", "initial_roles"];

#[derive(Default)]
pub(super) struct Program {
    pub beliefs: Vec<Literal>,
    pub goals: Vec<Literal>,
    pub rules: AHashMap<Key, Vec<(Literal, Term)>>,
    /// In the order in which Jason tries them, each with the position of the plan that it is a sub-plan of.
    pub plans: Vec<(Plan, Option<usize>)>,
    /// The plans on each event. Those whose trigger is a variable have no key.
    by_trigger: AHashMap<(Sort, Option<Key>), Vec<usize>>,
    /// The goals that each `.include` starts.
    pub modules: AHashMap<Span, Vec<Literal>>,
    /// The program that each `.create_agent` names, if it is found.
    pub created: AHashMap<Span, FileId>,
    /// Whether it has plans that were not read, other than JaCaMo's own.
    has_library: bool,
    /// Whether JaCaMo makes goals of its obligations.
    pub is_obedient: bool,
    pub gaps: Vec<Gap>,
}

/// What loading has left out.
pub(super) struct Gap {
    pub text: String,
    pub span: Span,
    /// The plans that it changes. With none given, it may do anything.
    pub plans: Option<std::ops::Range<usize>>,
}

impl Program {
    /// Whether plans that were not read may be on this event.
    pub fn may_borrow(&self, (functor, _): &Key) -> bool {
        self.has_library || QUIET_GOALS.contains(&functor.as_str())
    }

    /// The positions of the plans that are relevant to an event, in order.
    pub fn plans_on(&self, sort: Sort, key: &Key) -> Vec<usize> {
        let lists = [Some(key.clone()), None].map(|key| self.by_trigger.get(&(sort, key)));
        let mut plans = Vec::from_iter(lists.into_iter().flatten().flatten().copied());
        plans.sort_by_key(|&plan| (self.plans[plan].1.is_none(), plan));
        plans
    }
}

pub(super) struct Loader<'a> {
    pub files: &'a mut Files,
    pub folders: &'a [PathBuf],
    pub program: Program,
    /// Every file that has been read, for this agent or another.
    pub used: &'a mut AHashSet<FileId>,
}

type Loaded<T> = Result<T, Diagnostic>;

impl Loader<'_> {
    /// The file that `written` names. Nothing, if it is in a Java archive or on the web.
    pub fn find(&mut self, (written, at): &Word) -> Loaded<Option<FileId>> {
        let path = written.trim_start_matches("file:").replace('\\', "/");
        let file = path.rsplit('/').next().unwrap_or_default();
        let has_archive =
            self.folders.iter().any(|folder| folder.iter().any(|it| it.as_encoded_bytes().starts_with(b"$")));
        if !path.starts_with('$') && !path.starts_with("jar:") {
            let path = if file.contains('.') { path.clone() } else { format!("{path}.asl") };
            match self.files.include(&path, *at, self.folders) {
                Ok(file) => return Ok(Some(file)),
                Err(refusal) if refusal.cause == Cause::Remote => {}
                Err(refusal) if refusal.cause == Cause::Missing && (QUIET_LIBRARIES.contains(&file) || has_archive) => {
                }
                Err(refusal) => return Err(refusal.error),
            }
        }
        self.program.is_obedient |= file == "org-obedient.asl";
        if !QUIET_LIBRARIES.contains(&file) {
            self.program.has_library = true;
            let text = format!("{} is not a local file, so its plans are not read", quote(written));
            self.program.gaps.push(Gap { text, span: *at, plans: None });
        }
        Ok(None)
    }

    pub fn load(&mut self, file: FileId) -> Loaded<()> {
        let mut chain = Chain::new(file);
        self.file(file, Space::Default, &mut chain)?;
        // A module is read once, into whatever namespace its events have. Its own plans may include others.
        let (mut next, mut modules) = (0, AHashMap::new());
        while let Some((plan, _)) = self.program.plans.get(next) {
            let loads = calls(&plan.body).filter(|it| [".include", ".create_agent"].contains(&it.name.as_str()));
            for call in Vec::from_iter(loads.cloned()) {
                self.load_later(&call, &mut modules, &mut chain)?;
            }
            next += 1;
        }
        Ok(())
    }

    fn load_later(
        &mut self,
        call: &Literal,
        modules: &mut AHashMap<FileId, Vec<Literal>>,
        chain: &mut Chain,
    ) -> Loaded<()> {
        let is_module = call.name == ".include";
        let Some(path) = call.arguments.get(usize::from(!is_module)).and_then(word) else { return Ok(()) };
        if !is_module {
            let file = self.files.include(&path.0, path.1, self.folders).ok();
            self.used.extend(file);
            self.program.created.extend(file.map(|file| (call.span, file)));
            return Ok(());
        }
        let file = self.find(&path)?;
        if let Some(file) = file.filter(|file| !modules.contains_key(file)) {
            let space = if call.arguments.len() > 1 { Space::Variable("this_ns".to_owned()) } else { Space::Default };
            let known = self.program.goals.len();
            self.nested(file, path.1, space, chain)?;
            modules.insert(file, self.program.goals.split_off(known));
        }
        self.program.modules.insert(call.span, file.map(|file| modules[&file].clone()).unwrap_or_default());
        Ok(())
    }

    fn nested(&mut self, file: FileId, at: Span, space: Space, chain: &mut Chain) -> Loaded<()> {
        chain.enter(file, at, self.files)?;
        self.file(file, space, chain)?;
        chain.leave();
        Ok(())
    }

    fn file(&mut self, file: FileId, space: Space, chain: &mut Chain) -> Loaded<()> {
        self.used.insert(file);
        let items = Parser::new(file, &self.files.text(file), space)?.agentspeak()?;
        self.items(items, chain)
    }

    fn items(&mut self, items: Vec<Item>, chain: &mut Chain) -> Loaded<()> {
        for item in items {
            match item {
                Item::Belief(belief, None) => self.program.beliefs.push(belief),
                Item::Belief(head, Some(body)) => self.program.rules.entry(head.key()).or_default().push((head, body)),
                Item::Goal(goal) => self.program.goals.push(goal),
                Item::Plan(plan) => self.plan(*plan, None),
                Item::Directive(directive, items) => self.directive(&directive, items, chain)?,
            }
        }
        Ok(())
    }

    fn plan(&mut self, mut plan: Plan, parent: Option<usize>) {
        let (position, sub_plans) = (self.program.plans.len(), std::mem::take(&mut plan.sub_plans));
        let key = (!plan.trigger.literal.is_variable).then(|| plan.trigger.literal.key());
        self.program.by_trigger.entry((plan.trigger.sort, key)).or_default().push(position);
        self.program.plans.push((plan, parent));
        sub_plans.into_iter().for_each(|plan| self.plan(plan, Some(position)));
    }

    fn directive(&mut self, directive: &Literal, items: Vec<Item>, chain: &mut Chain) -> Loaded<()> {
        let first = self.program.plans.len();
        self.items(items, chain)?;
        match directive.name.as_str() {
            "namespace" | "register_function" => {}
            "include" => {
                let unnamed = || Diagnostic::new("`include` needs the name of a file").at(directive.span, "");
                let path = directive.arguments.first().and_then(word).ok_or_else(unnamed)?;
                let space = match directive.arguments.get(1).and_then(Term::word) {
                    Some("default") => Space::Default,
                    Some(name) => Space::Named(name.to_owned()),
                    None => directive.space.clone(),
                };
                if let Some(file) = self.find(&path)? {
                    self.nested(file, path.1, space, chain)?;
                }
            }
            name => {
                let plans = Some(first..self.program.plans.len()).filter(|plans| !plans.is_empty());
                let text = format!("the directive `{name}` rewrites plans, which are read as they are written");
                self.program.gaps.push(Gap { text, span: directive.span, plans });
            }
        }
        Ok(())
    }
}

fn word(term: &Term) -> Option<Word> {
    Some((term.word()?.to_owned(), term.span))
}
