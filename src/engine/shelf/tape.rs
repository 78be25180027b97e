//! A file that only grows at its end, and goes when nothing needs it.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use memmap2::MmapOptions;

use super::storage::View;

const EXTENSION: &str = ".states";

/// Ending a mapping interrupts every other thread, which costs more than copying fewer bytes.
#[cfg(unix)]
const FEWEST_BYTES_TO_MAP: usize = 256 << 10;

/// Where the files lie.
#[derive(Clone)]
pub(in crate::engine) enum Home {
    /// They have no names, so the system frees them however the process ends.
    Scratch(Option<PathBuf>),
    /// They are part of checkpoints. Only this job's files have the prefix.
    Lasting { folder: PathBuf, prefix: String },
}

pub(in crate::engine) struct Tape {
    pub number: u64,
    file: File,
    path: Option<PathBuf>,
    len: AtomicU64,
    is_synced: AtomicBool,
    /// Whether it outlives the process, because a checkpoint needs it.
    pub is_published: AtomicBool,
    account: Arc<AtomicU64>,
}

impl Default for Home {
    fn default() -> Self {
        Home::Scratch(None)
    }
}

impl Home {
    pub fn is_lasting(&self) -> bool {
        matches!(self, Home::Lasting { .. })
    }

    pub fn folder(&self) -> PathBuf {
        match self {
            Home::Scratch(Some(folder)) | Home::Lasting { folder, .. } => folder.clone(),
            Home::Scratch(None) => {
                Some(std::env::temp_dir()).filter(|it| !is_in_memory(it)).unwrap_or_else(|| "/var/tmp".into())
            }
        }
    }

    pub fn path(&self, number: u64) -> Option<PathBuf> {
        let Home::Lasting { folder, prefix } = self else { return None };
        Some(folder.join(format!("{prefix}-{number}{EXTENSION}")))
    }

    /// The number of the file of this name, if it is one of this job's.
    pub fn number_of(&self, name: &str) -> Option<u64> {
        let number = name.strip_suffix(EXTENSION)?.rsplit_once('-')?.1.parse().ok()?;
        (self.path(number)?.file_name()? == name).then_some(number)
    }

    pub(super) fn describe(&self, number: u64) -> String {
        self.path(number).unwrap_or_else(|| self.folder()).display().to_string()
    }
}

#[cfg(target_os = "linux")]
fn is_in_memory(folder: &Path) -> bool {
    const TMPFS: u32 = 0x0102_1994;
    rustix::fs::statfs(folder).is_ok_and(|system| system.f_type as u32 == TMPFS)
}

#[cfg(not(target_os = "linux"))]
fn is_in_memory(_: &Path) -> bool {
    false
}

impl Tape {
    pub(super) fn create(home: &Home, number: u64, account: Arc<AtomicU64>) -> io::Result<Self> {
        let path = home.path(number);
        let file = match &path {
            Some(path) => File::create_new(path)?,
            None => tempfile::tempfile_in(home.folder())?,
        };
        Ok(Self { number, file, path, len: 0.into(), is_synced: false.into(), is_published: false.into(), account })
    }

    /// A file of a checkpoint.
    pub(super) fn open(home: &Home, number: u64, account: Arc<AtomicU64>) -> io::Result<Self> {
        let path = home.path(number).ok_or(io::ErrorKind::NotFound)?;
        let file = File::open(&path)?;
        let len = file.metadata()?.len();
        account.fetch_add(len, Relaxed);
        let (path, is_synced, is_published) = (Some(path), true.into(), true.into());
        Ok(Self { number, file, path, len: len.into(), is_synced, is_published, account })
    }

    /// Gives the offset of the bytes. One thread calls it at a time.
    pub(super) fn append(&self, bytes: &[u8]) -> io::Result<u64> {
        // A write that failed may have left a part of its bytes.
        (&self.file).seek(SeekFrom::Start(self.len.load(Relaxed)))?;
        (&self.file).write_all(bytes)?;
        self.is_synced.store(false, Relaxed);
        self.account.fetch_add(bytes.len() as u64, Relaxed);
        Ok(self.len.fetch_add(bytes.len() as u64, Relaxed))
    }

    pub(super) fn view(&self, offset: u64, len: usize) -> io::Result<View> {
        if offset.saturating_add(len as u64) > self.len.load(Relaxed) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        #[cfg(unix)]
        if len < FEWEST_BYTES_TO_MAP {
            let mut bytes = vec![0; len];
            return std::os::unix::fs::FileExt::read_exact_at(&self.file, &mut bytes, offset)
                .map(|()| View::Copied(bytes));
        }
        // SAFETY: the bytes are within the file, and nothing here writes them again or shortens it. No other process
        // does either: the file has no name, or lies in a folder that this one has locked.
        unsafe { MmapOptions::new().offset(offset).len(len).populate().map(&self.file) }.map(View::Mapped)
    }

    /// No thread may append meanwhile.
    pub fn sync(&self) -> io::Result<()> {
        if self.is_synced.swap(true, Relaxed) { Ok(()) } else { self.file.sync_data() }
    }

    /// Has a full file written out beside the search, so that the next checkpoint does not wait for it.
    pub(super) fn start_syncing(&self) {
        if let Some(path) = self.path.clone() {
            // It has a handle of its own, so a failure is still reported to `sync`.
            let _ = std::thread::Builder::new().spawn(|| File::open(path)?.sync_data());
        }
    }
}

impl Drop for Tape {
    fn drop(&mut self) {
        self.account.fetch_sub(*self.len.get_mut(), Relaxed);
        if let Some(path) = self.path.as_ref().filter(|_| !self.is_published.load(Relaxed)) {
            // What stays is removed when the folder is next opened.
            let _ = std::fs::remove_file(path);
        }
    }
}
