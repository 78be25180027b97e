//! The folder of checkpoints: its lock, and the one file that says what a checkpoint holds.
//!
//! That file is a line with the format's version, a checksum of the rest in 16 bytes, the terms and the contents.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use twox_hash::{XxHash3_64, XxHash3_128};

use super::{Contents, Stamp};
use crate::engine::Halt;
use crate::engine::peers::{Peers, to_bytes};
use crate::engine::shelf::{Home, Storage, Tape};

const FORMAT: u32 = 1;
const GREETING: &str = "plancheck checkpoint, format ";
const CHECKPOINT: &str = "plancheck.checkpoint";
const LOCK: &str = "plancheck.lock";
/// A run that has been killed keeps its lock until the system has freed its memory.
const TIME_TO_DIE: Duration = Duration::from_secs(3);

/// Something that must be the same for two runs to be of one job: what it is called, and its value.
pub type Term = (&'static str, String);

pub(super) struct Folder {
    path: PathBuf,
    home: Home,
    /// The next checkpoint, before it is published.
    draft: PathBuf,
    terms: Vec<(String, String)>,
    lock: File,
}

impl Folder {
    /// Each host of a cluster has a folder of its own inside `shared`.
    pub fn lock(shared: &Path, terms: &[Term], peers: Peers) -> Result<Self, String> {
        let of_host = |index: usize| shared.join(format!("host-{index}"));
        let (path, other) =
            if peers.0.is_some() { (of_host(peers.index()), shared.into()) } else { (shared.into(), of_host(0)) };
        if other.join(CHECKPOINT).exists() {
            return Err(format!("the checkpoint in {} is of another number of hosts", shared.display()));
        }
        let unusable = |cause| format!("cannot keep checkpoints in {}: {cause}", path.display());
        fs::create_dir_all(&path).map_err(unusable)?;
        let lock = File::options().append(true).create(true).open(path.join(LOCK)).map_err(unusable)?;
        let began = Instant::now();
        while let Err(refusal) = lock.try_lock() {
            match refusal {
                TryLockError::WouldBlock if began.elapsed() < TIME_TO_DIE => thread::sleep(TIME_TO_DIE / 100),
                TryLockError::WouldBlock => return Err(format!("another run is using {}", path.display())),
                TryLockError::Error(cause) => return Err(unusable(cause)),
            }
        }
        let hosts = ("number of hosts", peers.count().to_string());
        let terms = terms.iter().cloned().chain([hosts, ("host index", peers.index().to_string())]);
        let terms = Vec::from_iter(terms.map(|(name, value)| (name.to_owned(), value)));
        let prefix = format!("plancheck-{:016x}", XxHash3_64::oneshot(&to_bytes(&terms)));
        let draft = path.join(format!("{prefix}.draft"));
        Ok(Self { home: Home::Lasting { folder: path.clone(), prefix }, path, draft, terms, lock })
    }

    /// The latest checkpoint that any host has published, and whether this one has it only as its draft.
    pub fn read_agreed(&self, peers: Peers) -> Result<(Contents, bool), String> {
        let published = self.read(&self.path.join(CHECKPOINT))?.unwrap_or_default();
        let latest: Stamp = peers.gather(published.stamp).into_iter().max().unwrap_or_default();
        if published.stamp == latest {
            return Ok((published, false));
        }
        let draft = self.read(&self.draft).ok().flatten().filter(|draft| draft.stamp == latest);
        let lacks = || format!("{} lacks the checkpoint that another host has", self.path.display());
        Ok((draft.ok_or_else(lacks)?, true))
    }

    pub fn storage(&self) -> Result<Storage, String> {
        Ok(Storage::lasting(self.home.clone(), self.tapes()?.into_iter().max().map_or(0, |last| last + 1)))
    }

    /// Finishes what a run that was killed has left: publishes its draft if that is to be, and removes its other files.
    pub fn tidy(&self, needed: &[Arc<Tape>], publishes_draft: bool) -> Result<(), String> {
        if publishes_draft {
            self.publish().map_err(|cause| self.unwritable(&cause))?;
        }
        let unneeded = self.tapes()?.into_iter().filter(|&number| needed.iter().all(|tape| tape.number != number));
        // A file that stays only takes room.
        unneeded.filter_map(|it| self.home.path(it)).chain([self.draft.clone()]).for_each(|it| _ = fs::remove_file(it));
        Ok(())
    }

    pub fn draft(&self, contents: &Contents) -> io::Result<()> {
        let body = to_bytes(&(&self.terms, contents));
        let head = [format!("{GREETING}{FORMAT}\n").as_bytes(), &XxHash3_128::oneshot(&body).to_le_bytes()].concat();
        let mut file = File::create(&self.draft)?;
        let written = file.write_all(&head).and_then(|()| file.write_all(&body)).and_then(|()| file.sync_all());
        written.and_then(|()| self.sync()).inspect_err(|_| _ = fs::remove_file(&self.draft))
    }

    pub fn publish(&self) -> io::Result<()> {
        fs::rename(&self.draft, self.path.join(CHECKPOINT))?;
        self.sync()
    }

    pub fn fail(&self, cause: io::Error) -> ! {
        Halt::Disk(self.unwritable(&cause)).raise()
    }

    pub fn damaged(&self, reason: &str) -> String {
        format!("the checkpoint in {} is damaged: {reason}", self.path.display())
    }

    fn unwritable(&self, cause: &io::Error) -> String {
        format!("cannot write a checkpoint to {}: {cause}", self.path.display())
    }

    /// Makes the names in the folder last. Only Unix needs that, or can open a folder.
    fn sync(&self) -> io::Result<()> {
        if cfg!(unix) { File::open(&self.path)?.sync_all() } else { Ok(()) }
    }

    /// The numbers of this job's files.
    fn tapes(&self) -> Result<Vec<u64>, String> {
        let entries = fs::read_dir(&self.path).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.map_err(|cause| format!("cannot read {}: {cause}", self.path.display()))?;
        Ok(entries.iter().filter_map(|entry| self.home.number_of(entry.file_name().to_str()?)).collect())
    }

    fn read(&self, file: &Path) -> Result<Option<Contents>, String> {
        let bytes = match fs::read(file) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|cause| format!("cannot read {}: {cause}", file.display()))?,
        };
        let (format, rest) =
            split_greeting(&bytes).ok_or_else(|| self.damaged(&format!("{} does not begin as one", file.display())))?;
        let folder = self.path.display();
        if format > FORMAT {
            return Err(format!(
                "the checkpoint in {folder} is of a newer plancheck: its format is {format}, not {FORMAT}"
            ));
        }
        let is_whole = |(sum, body): &(&[u8; 16], &[u8])| XxHash3_128::oneshot(body).to_le_bytes() == **sum;
        let body = rest.split_first_chunk().filter(|it| format == FORMAT && is_whole(it));
        let (terms, contents): (Vec<(String, String)>, Contents) = body
            .and_then(|(_, body)| postcard::from_bytes(body).ok())
            .ok_or_else(|| self.damaged(&format!("{} does not match its checksum", file.display())))?;
        // A term has no value where it has its default, so a later version can add one.
        let value = |terms: &[(String, String)], name| terms.iter().find(|it| it.0 == name).map(|it| it.1.clone());
        let differs = |(name, _): &&(String, String)| value(&terms, name.clone()) != value(&self.terms, name.clone());
        match self.terms.iter().chain(&terms).find(differs) {
            Some((name, _)) => Err(format!("the checkpoint in {folder} is of other work: its {name} is not the same")),
            None => Ok(Some(contents)),
        }
    }
}

impl Drop for Folder {
    /// Closing is not enough while a child that another thread is starting still has the file.
    fn drop(&mut self) {
        let _ = self.lock.unlock();
    }
}

/// The format's version, and what follows its line.
fn split_greeting(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let rest = bytes.strip_prefix(GREETING.as_bytes())?;
    let end = rest.iter().position(|&byte| byte == b'\n')?;
    Some((str::from_utf8(&rest[..end]).ok()?.parse().ok()?, &rest[end + 1..]))
}
