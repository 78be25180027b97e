//! `!include` and its kin.

use std::rc::Rc;

use super::tree::{self, Node};
use super::{Preprocessor, depends_on_unknown};
use crate::read::errors::quote;
use crate::read::includes::{Cause, Refusal};
use crate::read::plantuml::lines;
use crate::read::sequence::Excerpt;
use crate::source::{Diagnostic, FileId};

/// A URL with one of these in it most likely only styles a diagram.
const STYLE_WORDS: &[&str] = &["skin", "theme", "style", "sprite", "icon", "color", "colour", "font", "stdlib", "c4"];

impl Preprocessor<'_> {
    /// `!include FILE[!PART]`, `!include <LIBRARY>`, or `!includesub [FILE!]PART`
    pub(super) fn include(&mut self, node: &Node) -> Result<(), Diagnostic> {
        let (written, at, is_sub) = (self.substitute(node.rest())?, self.at, node.word == "includesub");
        depends_on_unknown(&written, at)?;
        let written = written.trim().trim_matches('"');
        if written.starts_with('<') {
            self.pass_library(written, "PlantUML's standard library draws no messages by itself, and is not read");
            return Ok(());
        }
        let (path, part) = match written.rsplit_once('!') {
            Some(both) => both,
            None if is_sub => {
                let body = self.subs.get(written).cloned().ok_or_else(|| self.no_part(written))?;
                return self.block(&body).map(drop);
            }
            None => (written, ""),
        };
        // In a macro, the path is still relative to the file that has the directive.
        let file = match self.files.include(path, node.line.span, &[]) {
            Ok(file) => file,
            Err(refusal) => return self.refused(path, refusal),
        };
        let is_own_part = file == node.line.span.file && !part.is_empty();
        if !is_own_part {
            self.chain.enter(file, at, self.files)?;
        }
        let is_new = self.included.insert((file, part.to_owned()));
        if is_new || is_sub || node.word == "include_many" {
            let nodes = self.part(file, part, is_sub)?;
            self.block(&nodes)?;
        }
        if !is_own_part {
            self.chain.leave();
        }
        Ok(())
    }

    pub(super) fn pass_library(&mut self, name: &str, why: &str) {
        self.drawing.assume(why, None, self.at);
        self.expansion.library = Some(name.to_owned());
    }

    /// A diagram is still read without a style from the web. As that could hold messages too, a doubt remains.
    fn refused(&mut self, path: &str, Refusal { cause, error }: Refusal) -> Result<(), Diagnostic> {
        let lower = path.to_ascii_lowercase();
        if cause != Cause::Remote || !STYLE_WORDS.iter().any(|word| lower.contains(word)) {
            return Err(error);
        }
        self.drawing.doubt(error);
        self.expansion.library = Some(path.to_owned());
        Ok(())
    }

    /// A `!startsub` of the file, or else the diagram of that number or id, which by default is the first.
    fn part(&mut self, file: FileId, part: &str, is_sub: bool) -> Result<Rc<[Node]>, Diagnostic> {
        let excerpt = Excerpt::whole(file, self.files.sources.text(file));
        let diagrams = lines::diagrams(&excerpt);
        if self.paid.insert(file) {
            diagrams.iter().for_each(|diagram| self.earn(&diagram.lines));
        }
        self.spend(excerpt.text.len())?;
        if is_sub {
            let all = Vec::from_iter(diagrams.into_iter().flat_map(|diagram| diagram.lines));
            let mut lines = Vec::new();
            let mut is_inside = false;
            for line in all {
                match line.text.strip_prefix("!startsub") {
                    Some(name) => is_inside = name.trim() == part,
                    None if line.text == "!endsub" => is_inside = false,
                    None => lines.extend(is_inside.then_some(line)),
                }
            }
            return if lines.is_empty() { Err(self.no_part(part)) } else { tree::nest(&lines) };
        }
        let chosen = match part.parse::<usize>() {
            _ if part.is_empty() => return tree::nest(diagrams.first().map_or(&[], |first| &first.lines)),
            Ok(number) => diagrams.get(number),
            Err(_) => diagrams.iter().find(|diagram| diagram.name == part),
        };
        tree::nest(&chosen.ok_or_else(|| self.no_part(part))?.lines)
    }

    fn no_part(&self, part: &str) -> Diagnostic {
        self.error(format!("there is no part {} to include", quote(part)))
    }
}
