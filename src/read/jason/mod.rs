//! Jason and JaCaMo projects: `.mas2j`, `.jcm` and `.asl`.
//!
//! | part | its job |
//! |---|---|
//! | `parse`, `program`, `cast` | the text, with includes worked in, and the agents that run it |
//! | `follow` | goes through the plans with sets of values for terms, until no set grows, and gives their `moves` |
//! | `emit` | names the events, and turns the moves into plans of the model |

mod cast;
mod emit;
mod follow;
mod formula;
mod moves;
mod parse;
mod program;
mod syntax;
mod value;

use std::path::{Path, PathBuf};

use ahash::{AHashMap, AHashSet};
use indexmap::IndexMap;

use super::builder::Builder;
use super::errors::quote;
use super::includes::{Chain, Files};
use super::limits;
use crate::source::{Diagnostic, FileId, Span};
use cast::{Agent, Cast, Outside};
use parse::{Declaration, Parser, Project};
use program::{Loader, Program};
use syntax::Space;

/// Where Jason and JaCaMo look for programs, below the project's folder.
const USUAL_FOLDERS: [&str; 6] = ["", "src/agt", "src/agt/inc", "src/asl", "src/main/jason", "inc"];

const NOTE: &str = "a Jason program is abstracted: a context that depends on values may or may not hold, and actions \
                    and tests of percepts succeed unless a failure plan could handle them";

/// Reads the builder's projects and programs as one system. Those that are merely found in a folder, and are not among
/// the `paths` that the user gave, count only if there is nothing else that behaves.
pub(super) fn read(paths: &[PathBuf], files: &mut Files, builder: &mut Builder) {
    let is_found = |&file: &FileId| {
        let path = Path::new(files.sources.path(file));
        paths.iter().all(|given| given != path) && paths.iter().any(|given| path.starts_with(given))
    };
    let (found, named): (Vec<FileId>, Vec<FileId>) = std::mem::take(&mut builder.jason).into_iter().partition(is_found);
    let strays_count = !named.is_empty();
    let given = &if strays_count || builder.has_behaviour() { named } else { found };
    if given.is_empty() {
        return;
    }
    let mut reader = Reader { files, agents: Vec::new(), used: AHashSet::new(), outside: Outside::Nothing };
    match reader.read_all(given, strays_count) {
        Ok(has_project) => {
            let cast = reader.into_cast(has_project, builder);
            builder.note(Diagnostic::new(NOTE));
            emit::design(&cast, &follow::all(&cast, &files.sources), &files.sources, builder);
        }
        Err(error) => builder.errors.push(error),
    }
}

struct Reader<'a> {
    files: &'a mut Files,
    /// Each with its program's file.
    agents: Vec<(Agent, Option<FileId>)>,
    used: AHashSet<FileId>,
    outside: Outside,
}

impl Reader<'_> {
    /// Says whether there is a project. A program that none runs is an agent, if `strays_count` or there is none.
    fn read_all(&mut self, given: &[FileId], strays_count: bool) -> Result<bool, Diagnostic> {
        let (programs, projects): (Vec<FileId>, Vec<FileId>) = given.iter().partition(|&&it| self.is_a(it, "asl"));
        let mut parsed = Vec::new();
        for &file in &projects {
            parsed.push((file, self.project(file, &mut Chain::new(file))?));
        }
        parsed.retain(|(file, _)| !self.used.contains(file));
        parsed.into_iter().try_for_each(|(file, project)| self.add_project(file, project))?;
        let mut strays = Vec::new();
        for file in Vec::from_iter(programs.into_iter().filter(|file| !self.used.contains(file))) {
            if strays_count || projects.is_empty() {
                strays.push(self.stray(file)?);
            }
        }
        self.agents.extend(strays.into_iter().filter(|(_, file)| file.is_some_and(|file| !self.used.contains(&file))));
        self.ensure_distinct().map(|()| !projects.is_empty())
    }

    fn path(&self, file: FileId) -> &Path {
        Path::new(self.files.sources.path(file))
    }

    fn is_a(&self, file: FileId, extension: &str) -> bool {
        self.path(file).extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
    }

    fn stem(&self, file: FileId) -> String {
        self.path(file).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn folders(&self, file: FileId, own: &[String]) -> Vec<PathBuf> {
        let home = self.path(file).parent().unwrap_or(Path::new(""));
        own.iter().map(String::as_str).chain(USUAL_FOLDERS).map(|folder| home.join(folder)).collect()
    }

    /// What a project says, after what the projects that it uses say.
    fn project(&mut self, file: FileId, chain: &mut Chain) -> Result<Project, Diagnostic> {
        let text = self.files.text(file);
        let parser = Parser::new(file, &text, Space::Default)?;
        if !self.is_a(file, "jcm") {
            return parser.mas2j();
        }
        let mut project = parser.jcm()?;
        let mut agents = Vec::new();
        for (path, at) in std::mem::take(&mut project.uses) {
            let path = if path.ends_with(".jcm") { path } else { path + ".jcm" };
            let used = self.files.include(&path, at, &[]).map_err(|refusal| refusal.error)?;
            chain.enter(used, at, self.files)?;
            let base = self.project(used, chain)?;
            chain.leave();
            self.used.insert(used);
            agents.extend(base.agents);
            project.source_paths.extend(base.source_paths);
            project.players.extend(base.players);
            project.outside.widen(base.outside);
        }
        agents.append(&mut project.agents);
        Ok(Project { agents: merged(agents), ..project })
    }

    fn add_project(&mut self, file: FileId, project: Project) -> Result<(), Diagnostic> {
        let folders = self.folders(file, &project.source_paths);
        self.outside.widen(project.outside);
        for declared in project.agents.into_iter().filter(|it| it.instances != Some(0)) {
            let Declaration { name, source, instances, beliefs, goals, has_own_class, shifts_focus } = declared;
            let mut loader =
                Loader { files: self.files, folders: &folders, program: Program::default(), used: &mut self.used };
            let source = loader.find(source.as_ref().unwrap_or(&name))?;
            source.map(|file| loader.load(file)).transpose()?;
            let mut program = loader.program;
            program.beliefs.extend(beliefs);
            program.goals.extend(goals);
            let roles = project.players.iter().filter(|it| it.0 == name.0).map(|it| it.1.clone()).collect();
            let instances = instances.unwrap_or(1);
            let keeps_plan_order = !has_own_class;
            self.agents.push((Agent { name, instances, roles, program, keeps_plan_order, shifts_focus }, source));
        }
        Ok(())
    }

    /// The agent that a program is when no project runs it. Nothing tells what is around it.
    fn stray(&mut self, file: FileId) -> Result<(Agent, Option<FileId>), Diagnostic> {
        let (folders, mut used) = (self.folders(file, &[]), AHashSet::new());
        let mut loader = Loader { files: self.files, folders: &folders, program: Program::default(), used: &mut used };
        loader.load(file)?;
        let program = loader.program;
        self.used.extend(used.into_iter().filter(|&other| other != file));
        self.outside = Outside::Anything;
        Ok((Agent { program, ..alone((self.stem(file), Span::new(file, 0..0))) }, Some(file)))
    }

    fn ensure_distinct(&self) -> Result<(), Diagnostic> {
        let (mut names, mut firsts, mut total) = (crate::source::Names::default(), AHashMap::new(), 0);
        for (Agent { name: (name, span), instances, .. }, _) in &self.agents {
            if let Some(first) = firsts.insert(names.intern(name), *span) {
                let error = Diagnostic::new(format!("the agent {} is declared twice", quote(name)));
                let help = (first.file != span.file).then(|| "name the one project file that is meant".to_owned());
                return Err(error.at(*span, "declared again").at(first, "declared before").help(help));
            }
            total += instances;
            if total > limits::JASON_AGENTS {
                let message = format!("there are more agents than the limit of {}", limits::JASON_AGENTS);
                return Err(Diagnostic::new(message).at(*span, ""));
            }
        }
        Ok(())
    }

    /// An agent also plays the role that its program's file is named after.
    fn into_cast(mut self, has_project: bool, builder: &mut Builder) -> Cast {
        let mut agents = Vec::new();
        for (mut agent, file) in std::mem::take(&mut self.agents) {
            agent.roles.extend(file.map(|file| (self.stem(file), agent.name.1)));
            agents.push(agent);
        }
        let mut cast = Cast::new(agents, self.outside);
        let strangers = cast.strangers();
        for (name, span) in &strangers {
            let fate = match cast.outside {
                _ if !has_project => "it is taken to have no plans",
                Outside::Anything => "nothing is sent to it",
                _ => "a `.send` to it fails",
            };
            builder.note(Diagnostic::new(format!("no agent is called {}, so {fate}", quote(name))).at(*span, ""));
        }
        if !has_project {
            cast.agents.extend(strangers.into_iter().map(alone));
            cast = Cast::new(cast.agents, self.outside);
        }
        cast
    }
}

fn alone(name: parse::Word) -> Agent {
    Agent {
        name,
        instances: 1,
        roles: Vec::new(),
        program: Program::default(),
        keeps_plan_order: true,
        shifts_focus: false,
    }
}

/// In JaCaMo, a later declaration of an agent adds to the first.
fn merged(declarations: Vec<Declaration>) -> Vec<Declaration> {
    let mut agents = IndexMap::<String, Declaration>::new();
    for later in declarations {
        let Some(first) = agents.get_mut(&later.name.0) else {
            agents.insert(later.name.0.clone(), later);
            continue;
        };
        first.source = later.source.or(first.source.take());
        first.instances = later.instances.or(first.instances);
        first.beliefs.extend(later.beliefs);
        first.goals.extend(later.goals);
        first.has_own_class |= later.has_own_class;
        first.shifts_focus |= later.shifts_focus;
    }
    agents.into_values().collect()
}
