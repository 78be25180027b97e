//! Bytes that are written once and then only read: in memory while they are few, and else at the end of a file.

use std::io;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use memmap2::Mmap;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::tape::{Home, Tape};
use crate::engine::team::lock;
use crate::engine::{Budget, Halt};

/// A file is closed at this size, or at a part of all that is on disk, so that the files are few.
const SMALLEST_FULL_TAPE: u64 = 8 << 20;
const TAPES_TO_FILL_THE_DISK: u64 = 32;

/// A checkpoint must write out what is in memory, and a signal waits for that.
const MOST_HELD_BESIDE_CHECKPOINTS: usize = 64 << 20;

/// A file goes when all that is in it has gone, so what has one lifetime shares one.
#[derive(Clone, Copy)]
pub(in crate::engine) enum Lifetime {
    Round,
    Search,
    Check,
}

#[derive(Default)]
pub(in crate::engine) struct Storage {
    home: Home,
    /// For each lifetime, the file that is being filled.
    open: [Mutex<Option<Arc<Tape>>>; 3],
    next_tape: AtomicU64,
    in_memory: Arc<AtomicUsize>,
    on_disk: Arc<AtomicU64>,
}

/// Some bytes. A checkpoint stores only their address.
#[derive(Serialize, Deserialize)]
pub(in crate::engine) struct Slab(Mutex<Place>);

#[derive(Default, Serialize, Deserialize)]
struct Place {
    tape: u64,
    offset: u64,
    len: usize,
    checksum: u64,
    /// Nothing only between reading a checkpoint and [`Storage::attach`].
    #[serde(skip)]
    holder: Option<Holder>,
}

#[derive(Clone)]
enum Holder {
    Memory(Arc<Held>),
    Disk(Arc<Tape>),
}

pub(in crate::engine) struct Held {
    bytes: Box<[u8]>,
    account: Arc<AtomicUsize>,
}

/// A slab's bytes. They count as resident memory only while this lives.
pub(in crate::engine) enum View {
    Memory(Arc<Held>),
    Mapped(Mmap),
    #[cfg(unix)]
    Copied(Vec<u8>),
}

impl Storage {
    pub fn scratch(folder: Option<PathBuf>) -> Self {
        Self { home: Home::Scratch(folder), ..Self::default() }
    }

    /// No file there has a number from `next_tape` on.
    pub fn lasting(home: Home, next_tape: u64) -> Self {
        Self { home, next_tape: next_tape.into(), ..Self::default() }
    }

    pub fn bytes_on_disk(&self) -> u64 {
        self.on_disk.load(Relaxed)
    }

    /// Half the room in memory is kept for slabs that are not `full`, as they cost most to fetch from a file.
    pub fn keep(&self, bytes: &[u8], lifetime: Lifetime, is_full: bool, budget: &Budget) -> Slab {
        let most = if self.home.is_lasting() { MOST_HELD_BESIDE_CHECKPOINTS } else { usize::MAX };
        let held = self.in_memory.load(Relaxed) + bytes.len();
        if held > budget.trifle(1 << 18) && held > budget.portion(8, 0..=most) >> u32::from(is_full) {
            return Slab(self.write(bytes, lifetime).into());
        }
        self.in_memory.fetch_add(bytes.len(), Relaxed);
        let held = Held { bytes: bytes.into(), account: self.in_memory.clone() };
        Slab(Place { len: bytes.len(), holder: Some(Holder::Memory(held.into())), ..Place::default() }.into())
    }

    /// Moves the slab to a file if it is in none, and gives that.
    pub fn persist(&self, slab: &Slab, lifetime: Lifetime) -> Arc<Tape> {
        match slab.holder() {
            Holder::Disk(tape) => tape,
            Holder::Memory(held) => {
                let place = self.write(&held.bytes, lifetime);
                *lock(&slab.0) = place;
                self.persist(slab, lifetime)
            }
        }
    }

    /// Joins a slab of a checkpoint to its file, which is added to `tapes` if it is not there, and verifies it.
    pub fn attach(&self, slab: &Slab, tapes: &mut Vec<Arc<Tape>>) -> Result<(), String> {
        let mut place = lock(&slab.0);
        let name = self.home.describe(place.tape);
        let tape = match tapes.iter().rfind(|tape| tape.number == place.tape) {
            Some(tape) => tape.clone(),
            None => {
                let opened = Tape::open(&self.home, place.tape, self.on_disk.clone());
                tapes.push(opened.map_err(|cause| format!("{name} cannot be opened: {cause}"))?.into());
                tapes[tapes.len() - 1].clone()
            }
        };
        let bytes = tape.view(place.offset, place.len).map_err(|cause| format!("{name} cannot be read: {cause}"))?;
        if XxHash3_64::oneshot(&bytes) != place.checksum {
            return Err(format!("{name} does not match its checksum"));
        }
        place.holder = Some(Holder::Disk(tape));
        Ok(())
    }

    /// A file that is part of no checkpoint.
    pub(super) fn nameless_tape(&self) -> io::Result<Tape> {
        Tape::create(&Home::Scratch(Some(self.home.folder())), 0, self.on_disk.clone())
    }

    pub(super) fn fail(&self, cause: io::Error) -> ! {
        Halt::Disk(format!("cannot write to {}: {cause}", self.home.folder().display())).raise()
    }

    fn write(&self, bytes: &[u8], lifetime: Lifetime) -> Place {
        let checksum = if self.home.is_lasting() { XxHash3_64::oneshot(bytes) } else { 0 };
        let (tape, offset) = self.append(bytes, lifetime).unwrap_or_else(|cause| self.fail(cause));
        Place { tape: tape.number, offset, len: bytes.len(), checksum, holder: Some(Holder::Disk(tape)) }
    }

    fn append(&self, bytes: &[u8], lifetime: Lifetime) -> io::Result<(Arc<Tape>, u64)> {
        let mut open = lock(&self.open[lifetime as usize]);
        // After a failure nothing more goes into that file.
        let tape = match open.take() {
            Some(tape) => tape,
            None => Tape::create(&self.home, self.next_tape.fetch_add(1, Relaxed), self.on_disk.clone())?.into(),
        };
        let offset = tape.append(bytes)?;
        if offset < SMALLEST_FULL_TAPE.max(self.bytes_on_disk() / TAPES_TO_FILL_THE_DISK) {
            *open = Some(tape.clone());
        } else {
            tape.start_syncing();
        }
        Ok((tape, offset))
    }
}

pub(super) fn unreadable(cause: io::Error) -> ! {
    Halt::Disk(format!("cannot read states back from disk: {cause}")).raise()
}

impl Slab {
    pub fn view(&self) -> View {
        match self.holder() {
            Holder::Memory(held) => View::Memory(held),
            Holder::Disk(tape) => {
                let Place { offset, len, .. } = *lock(&self.0);
                tape.view(offset, len).unwrap_or_else(|cause| unreadable(cause))
            }
        }
    }

    fn holder(&self) -> Holder {
        lock(&self.0).holder.clone().expect("a checkpoint's slabs are attached when it is opened")
    }
}

impl Deref for View {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        match self {
            View::Memory(held) => &held.bytes,
            View::Mapped(map) => map,
            #[cfg(unix)]
            View::Copied(bytes) => bytes,
        }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.account.fetch_sub(self.bytes.len(), Relaxed);
    }
}
