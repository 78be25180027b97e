//! The forms that pictures can take.

use std::path::Path;

use crate::source::Diagnostic;

/// A form of [`Drawing`](crate::job::Drawing).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PictureFormat {
    /// Laid out, for any browser.
    #[default]
    Svg,
    /// For Graphviz to lay out.
    Dot,
}

impl PictureFormat {
    /// The format that the extension of `path` stands for. With no extension, it is SVG.
    ///
    /// # Errors
    ///
    /// If it stands for none.
    pub fn of(path: &Path) -> Result<Self, Diagnostic> {
        match path.extension().map(|it| it.to_string_lossy().to_ascii_lowercase()).as_deref() {
            None | Some("svg") => Ok(Self::Svg),
            Some("dot" | "gv") => Ok(Self::Dot),
            Some(_) => {
                Err(Diagnostic::new(format!("the name {} does not say which kind of picture to write", path.display()))
                    .help("end it in .svg or .dot, or give `--format`".to_owned()))
            }
        }
    }
}
