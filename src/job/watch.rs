//! Waits for a job's files to change.
//!
//! It looks at them a few times a second. A design has few files, and unlike the system's notifications this also works
//! on network drives, in containers' shared folders, and when an editor or a checkout replaces a file or its folder.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use super::Job;

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// Looking through a large folder takes at most one part in so many of the time.
const PAUSE_PER_LOOK: u32 = 50;

/// Which files a job had at some moment, with their sizes and the times of their last changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    stamps: Vec<(PathBuf, Option<(u64, SystemTime)>)>,
    included: Vec<PathBuf>,
}

impl Job {
    /// How the job's files stand now. Taken before a run, it lets no change during the run go unnoticed.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot_with(self.included_files())
    }

    /// What is included cannot change unless a file does, so it need not be worked out at each look.
    fn snapshot_with(&self, included: Vec<PathBuf>) -> Snapshot {
        let stamp = |path: &PathBuf| path.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok();
        let stamps = self.input_files().iter().chain(&included).map(|path| (path.clone(), stamp(path))).collect();
        Snapshot { stamps, included }
    }

    /// Blocks until a file has changed, come or gone since `known`, and all have then been at rest for a moment.
    pub fn wait_for_change(&self, known: &Snapshot) {
        let mut last = known.clone();
        loop {
            let began = Instant::now();
            let now = self.snapshot_with(known.included.clone());
            if now != *known && now == last {
                return;
            }
            last = now;
            sleep(SHORTEST_PAUSE.max(began.elapsed() * PAUSE_PER_LOOK));
        }
    }
}
