//! Finds the file that an `open` names, and parses each file once.

use std::path::Path;
use std::rc::Rc;

use ahash::AHashMap;

use super::parse::parse;
use super::syntax::{File, Word};
use super::{Attempt, outside};
use crate::read::includes::{Cause, Files};
use crate::source::FileId;

pub(super) const INTEGER: &str = "util/integer";
pub(super) const ORDERING: &str = "util/ordering";

const BUILT_IN: &[(&str, &str)] = &[
    (INTEGER, include_str!("util/integer.als")),
    (ORDERING, include_str!("util/ordering.als")),
    ("util/boolean", include_str!("util/boolean.als")),
    ("util/graph", include_str!("util/graph.als")),
    ("util/relation", include_str!("util/relation.als")),
];

/// The rest of Alloy's own modules.
const NOT_BUILT_IN: &[&str] =
    &["util/natural", "util/seqrel", "util/sequence", "util/sequniv", "util/ternary", "util/time"];

#[derive(Clone)]
pub(super) struct Parsed {
    pub id: FileId,
    pub syntax: Rc<File>,
    /// Its path, if it is built in.
    pub built_in: Option<&'static str>,
}

pub(super) struct Library<'f> {
    pub files: &'f mut Files,
    parsed: AHashMap<FileId, Rc<File>>,
    built_in: AHashMap<&'static str, FileId>,
}

impl<'f> Library<'f> {
    pub fn new(files: &'f mut Files) -> Self {
        Self { files, parsed: AHashMap::new(), built_in: AHashMap::new() }
    }

    pub fn parsed(&mut self, id: FileId) -> Attempt<Parsed> {
        if !self.parsed.contains_key(&id) {
            self.parsed.insert(id, parse(id, &self.files.text(id))?.into());
        }
        Ok(Parsed { id, syntax: self.parsed[&id].clone(), built_in: None })
    }

    /// The module that `opener` calls `path`.
    pub fn open(&mut self, opener: &Parsed, path: &Word) -> Attempt<Parsed> {
        let built_in = BUILT_IN.iter().find(|(name, _)| *name == path.text);
        let Some(&(name, text)) = built_in else { return self.file(opener, path).and_then(|id| self.parsed(id)) };
        let id = *self
            .built_in
            .entry(name)
            .or_insert_with(|| self.files.sources.add(format!("{name}.als (built in)"), text));
        Ok(Parsed { built_in: Some(name), ..self.parsed(id)? })
    }

    /// `module a/b/c` says that the file lies two folders below the root, and paths start at the root.
    fn file(&mut self, opener: &Parsed, path: &Word) -> Attempt<FileId> {
        let own = opener.syntax.name.as_ref().and_then(|name| name.text.rsplit_once('/')).map_or("", |it| it.0);
        let own = Vec::from_iter(own.split_terminator('/'));
        let wanted = Vec::from_iter(path.text.split('/'));
        let shared = own.iter().zip(&wanted[..wanted.len() - 1]).take_while(|(own, wanted)| own == wanted).count();
        self.allow_root(opener.id, &own);
        let from_here = format!("{}{}.als", "../".repeat(own.len() - shared), wanted[shared..].join("/"));
        self.files.include(&from_here, path.span, &[]).or_else(|refusal| {
            let elsewhere = self.files.include(&format!("{}.als", path.text), path.span, &[]);
            elsewhere.map_err(|_| match refusal.cause == Cause::Missing && NOT_BUILT_IN.contains(&&path.text[..]) {
                true => outside(&format!("the module `{}`", path.text), path.span),
                false => refusal.error,
            })
        })
    }

    /// The root counts as the project's folder only if the file does lie in these `folders`.
    fn allow_root(&mut self, file: FileId, folders: &[&str]) {
        let Ok(path) = Path::new(self.files.sources.path(file)).canonicalize() else { return };
        let lies_there = path.parent().is_some_and(|folder| folder.ends_with(folders.join("/")));
        if let Some(root) = path.ancestors().nth(folders.len() + 1).filter(|_| lies_there && !folders.is_empty()) {
            self.files.allow(root);
        }
    }
}
