//! The job of `plancheck fmt`.

use std::path::Path;

use super::{Job, Origin, Patch, pool};
use crate::read::syntax::Syntax;
use crate::read::{self, BadInput};
use crate::source::Sources;
use crate::write;

impl Job {
    /// The changes that give the job's `.mas` files the standard layout. Comments and meaning stay as they are.
    ///
    /// ```
    /// let patch = plancheck::Job::text("a.mas", "agent A{start{act X act Y}}# go").tidy()?;
    /// assert_eq!(patch.files().next().unwrap().1, "agent A { start { act X; act Y } }  # go\n");
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a file cannot be read or has a syntax error, or if there is no `.mas` file or one of another kind is named.
    pub fn tidy(&self) -> Result<Patch, BadInput> {
        let (paths, sources) = match &self.origin {
            Origin::Files(paths) => read::mas_files(paths)?,
            Origin::Text { path, text } => {
                let mut sources = Sources::default();
                sources.add(path, text);
                (vec![path.into()], sources)
            }
        };
        let (mut patch, mut errors) = (Patch::default(), Vec::new());
        pool::start(self.threads)?.install(|| {
            for (path, file) in paths.iter().map(Path::new).zip(sources.ids()) {
                let old = sources.text(file);
                match Syntax::of(file, old) {
                    Ok(syntax) => patch.add(path, old, &write::tidy(old, &syntax), self.is_on_disk()),
                    Err(found) => errors.extend(found),
                }
            }
        });
        if errors.is_empty() { Ok(patch) } else { Err(BadInput { sources, errors }) }
    }
}
