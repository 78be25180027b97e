//! Writes a file so that a reader, or a crash, finds either all of the old content or all of the new.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::{Builder, NamedTempFile};

use super::Diagnostic;

/// Replaces the file at `path` by `bytes` in one step, and returns once they are on the disk.
///
/// A link is followed. A file that exists keeps its permissions, and a new one gets the usual ones. A pipe or a device
/// is written to as it is, and so is the file that `/dev/stdout` or `/dev/stderr` leads to.
///
/// # Errors
///
/// If the file or its folder cannot be written. The old content is then still there.
pub fn save(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let saved = Draft::of(path).and_then(|draft| match draft {
        Some(draft) => draft.publish(bytes),
        None if let Some(stream) = own_stream(path) => stream.as_file().write_all(bytes),
        None => fs::write(path, bytes),
    });
    saved.map_err(|cause| unwritable(path, &cause))
}

/// Tries all that [`save`] does short of changing the file, so that long work is not done in vain.
///
/// # Errors
///
/// As [`save`].
pub fn can_save(path: &Path) -> Result<(), Diagnostic> {
    Draft::of(path).map(drop).map_err(|cause| unwritable(path, &cause))
}

/// An empty file that will take the place of `target`. It lies beside it, because a rename cannot cross file systems.
struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// Nothing, for a pipe, a device or a stream, which a rename would destroy.
    fn of(path: &Path) -> io::Result<Option<Self>> {
        let permissions = match path.metadata() {
            Ok(old) if old.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            Ok(old) if !old.is_file() || own_stream(path).is_some() => return Ok(None),
            // A rename asks only the folder, and would replace a file that its owner has protected.
            Ok(old) if old.permissions().readonly() => return Err(io::Error::other("the file is read-only")),
            Ok(old) => File::options().append(true).open(path).map(|_| Some(old.permissions()))?,
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            Err(cause) => return Err(cause),
        };
        let mut target = path.to_owned();
        while let Ok(link) = target.read_link() {
            target = folder(&target).join(link);
        }
        // Opened in the ordinary way, since the library's own files are private to their owner.
        let file = Builder::new().prefix(".plancheck-").make_in(folder(&target), |path| File::create_new(path))?;
        if let Some(permissions) = permissions {
            file.as_file().set_permissions(permissions)?;
        }
        Ok(Some(Self { file, target }))
    }

    fn publish(mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.as_file_mut().write_all(bytes)?;
        self.file.as_file().sync_all()?;
        self.file.persist(&self.target)?;
        // Not every system can sync a folder, and the new content is in place either way.
        let _ = File::open(folder(&self.target)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

/// The standard output or error, if that is a file and `path` is a link to it. Others write to it before and after.
fn own_stream(path: &Path) -> Option<Handle> {
    let linked = (path.is_symlink() && path.is_file()).then(|| Handle::from_path(path))?.ok()?;
    [Handle::stdout(), Handle::stderr()].into_iter().flatten().find(|stream| *stream == linked)
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn unwritable(path: &Path, cause: &io::Error) -> Diagnostic {
    let error = Diagnostic::new(format!("cannot write {}: {cause}", path.display()));
    error.help((!folder(path).exists()).then(|| format!("make the folder {} first", folder(path).display())))
}
