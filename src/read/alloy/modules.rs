//! Opens modules, each once for each list of arguments, and says which of them a name may come from.

use ahash::{AHashMap, AHashSet};

use super::library::{INTEGER, Library, ORDERING, Parsed};
use super::syntax::{Lineage, Open, Signature, Word};
use super::{Attempt, declared_twice, outside, unknown};
use crate::model::problem::{Column, SignatureId};
use crate::read::includes::Chain;
use crate::source::{Diagnostic, FileId, Span};

/// A position in [`Modules::all`]. The file that was asked for is the first.
pub(super) type ModuleId = usize;

pub(super) struct Module {
    pub file: Parsed,
    /// What reports put before its names, such as `time/`.
    pub prefix: String,
    /// What its parameters stand for.
    pub arguments: Vec<Column>,
    pub signatures: AHashMap<String, SignatureId>,
    opened: Vec<Opened>,
}

struct Opened {
    alias: String,
    module: ModuleId,
    is_private: bool,
}

#[derive(Default)]
pub(super) struct Modules {
    pub all: Vec<Module>,
    /// Every signature, with the module that declares it.
    pub signatures: Vec<(ModuleId, Signature)>,
}

impl Modules {
    pub fn load(root: FileId, library: &mut Library) -> Attempt<Self> {
        let mut modules = Self::default();
        modules.add(library.parsed(root)?, String::new(), Vec::new(), (library, &mut Chain::new(root)))?;
        Ok(modules)
    }

    fn add(
        &mut self,
        file: Parsed,
        prefix: String,
        arguments: Vec<Column>,
        (library, chain): (&mut Library, &mut Chain),
    ) -> Attempt<ModuleId> {
        let (id, syntax) = (self.all.len(), file.syntax.clone());
        let integers =
            (file.built_in.is_none() && syntax.name.as_ref().is_none_or(|it| it.text != INTEGER)).then(|| {
                let path = Word { text: INTEGER.to_owned(), span: Span::new(file.id, 0..0) };
                Open { path, arguments: Vec::new(), alias: None, is_private: false }
            });
        self.all.push(Module { file, prefix, arguments, signatures: AHashMap::new(), opened: Vec::new() });
        // Nothing opens the first file, so its parameters are signatures of its own.
        let parameters = syntax.parameters.iter().filter(|_| id == 0).map(|(name, _)| Signature::plain(name.clone()));
        for signature in parameters.chain(syntax.signatures.iter().cloned()) {
            let name = &signature.name;
            if let Some(first) = self.all[id].signatures.insert(name.text.clone(), SignatureId(self.signatures.len())) {
                return Err(declared_twice(name, self.signatures[first.0].1.name.span));
            }
            self.signatures.push((id, signature));
        }
        // An argument may be a signature of a module that is opened further down.
        let mut waiting = Vec::from_iter(syntax.opens.iter().chain(&integers));
        while !waiting.is_empty() {
            let is_ready = |open: &&Open| open.arguments.iter().all(|name| self.signature(id, name).is_ok());
            let open = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
            self.open(id, open, (library, chain))?;
        }
        Ok(id)
    }

    fn open(&mut self, opener: ModuleId, open: &Open, (library, chain): (&mut Library, &mut Chain)) -> Attempt<()> {
        let arguments = open.arguments.iter().map(|name| self.signature(opener, name)).collect::<Attempt<Vec<_>>>()?;
        let has_own_atoms = |argument: &Column| matches!(argument, Column::Signature(id) if !matches!(self.signatures[id.0].1.lineage, Lineage::In { .. }));
        // What Alloy makes of that depends on how it breaks symmetries.
        if open.path.text == ORDERING && !arguments.iter().all(has_own_atoms) {
            return Err(outside("an ordering of a subset signature, `Int` or `univ`", open.path.span));
        }
        let file = library.open(&self.all[opener].file, &open.path)?;
        let (path, wanted) = (&open.path.text, file.syntax.parameters.len());
        if wanted != arguments.len() {
            let message = format!("`{path}` takes {wanted} in brackets, and is given {}", arguments.len());
            return Err(Diagnostic::new(format!("wrong number of signatures: {message}")).at(open.path.span, ""));
        }
        let alias = self.alias(opener, open);
        chain.enter(file.id, open.path.span, library.files)?;
        let module = match self.all.iter().position(|it| it.file.id == file.id && it.arguments == arguments) {
            Some(known) => known,
            None => self.add(file, format!("{}{alias}/", self.all[opener].prefix), arguments, (library, chain))?,
        };
        chain.leave();
        let opened = &mut self.all[opener].opened;
        if opened.iter().any(|it| it.alias == alias && it.module != module) {
            let span = open.alias.as_ref().unwrap_or(&open.path).span;
            return Err(Diagnostic::new(format!("two modules are opened as `{alias}`")).at(span, ""));
        }
        opened.push(Opened { alias, module, is_private: open.is_private });
        Ok(())
    }

    /// Without `as`, it is the last part of the path, unless that is taken.
    fn alias(&self, opener: ModuleId, open: &Open) -> String {
        let Module { file, opened, .. } = &self.all[opener];
        let stem = open.path.text.rsplit('/').next().unwrap_or_default();
        let written = file.syntax.opens.iter().filter_map(|it| Some(&it.alias.as_ref()?.text));
        match &open.alias {
            Some(alias) => alias.text.clone(),
            None if written.chain(opened.iter().map(|it| &it.alias)).all(|it| it != stem) => stem.to_owned(),
            None => format!("{stem}${}", opened.len()),
        }
    }

    /// The module and all that it opens, however indirectly. What another opens privately is left out.
    pub fn visible(&self, from: ModuleId) -> Vec<ModuleId> {
        let (mut found, mut seen, mut next) = (vec![from], AHashSet::from([from]), 0);
        while let Some(&module) = found.get(next) {
            let opened = self.all[module].opened.iter().filter(|it| module == from || !it.is_private);
            found.extend(opened.map(|it| it.module).filter(|&it| seen.insert(it)));
            next += 1;
        }
        found
    }

    /// What `declared` finds for a name that is written in `from`. A name with a module before it is looked for in that
    /// module, and failing that in those that it opens.
    pub fn find<T>(&self, from: ModuleId, name: &str, declared: impl Fn(ModuleId, &str) -> Vec<T>) -> Vec<T> {
        let (mut module, mut rest) = (from, name.strip_prefix("this/").unwrap_or(name));
        while let Some((alias, after)) = rest.split_once('/') {
            let is_meant = |it: &&Opened| it.alias == alias && (module == from || !it.is_private);
            let Some(opened) = self.all[module].opened.iter().find(is_meant) else { return Vec::new() };
            (module, rest) = (opened.module, after);
        }
        let own = if rest == name { Vec::new() } else { declared(module, rest) };
        if own.is_empty() { self.visible(module).into_iter().flat_map(|it| declared(it, rest)).collect() } else { own }
    }

    /// The signatures that `module` has under this name, for `from` to see. A parameter is seen only in its own module.
    pub fn declared_signatures(&self, from: ModuleId, module: ModuleId, name: &str) -> Vec<Column> {
        let Module { file, arguments, signatures, .. } = &self.all[module];
        let own = signatures.get(name).filter(|id| module == from || !self.signatures[id.0].1.is_private);
        let parameters =
            file.syntax.parameters.iter().zip(arguments).filter(|(it, _)| module == from && it.0.text == name);
        own.map(|&id| Column::Signature(id)).into_iter().chain(parameters.map(|(_, &argument)| argument)).collect()
    }

    /// The one signature that a name in `from` stands for.
    pub fn signature(&self, from: ModuleId, name: &Word) -> Attempt<Column> {
        let mut found = match &name.text[..] {
            "univ" => vec![Column::Universe],
            "Int" => vec![Column::Integers],
            text => self.find(from, text, |module, name| self.declared_signatures(from, module, name)),
        };
        found.dedup();
        match found[..] {
            [only] => Ok(only),
            [] => Err(unknown("signature", name, self.signatures.iter().map(|(_, it)| &it.name.text[..]))),
            _ => Err(Diagnostic::new(format!("several modules have a signature `{}`", name.text)).at(name.span, "")),
        }
    }
}
