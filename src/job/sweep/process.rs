//! Runs one process under a time limit, and measures it.

use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use wait4::Wait4;

use super::memory;

/// Set in the environment of a point's process. It asks the program to end as soon as its standard input does, and to
/// print [`peak_memory_line`](super::peak_memory_line).
///
/// The system closes that pipe however the sweep ends, even by SIGKILL, so no point outlives its sweep.
pub const SWEPT_VARIABLE: &str = "PLANCHECK_SWEPT";

/// A process that has ended.
pub(super) struct Ended {
    /// There is none if it was killed at the time limit.
    pub output: Option<Output>,
    pub elapsed: Duration,
    pub cpu_time: Duration,
    pub peak_bytes: Option<u64>,
}

pub(super) struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

pub(super) fn run(mut command: Command, time_limit: Duration) -> io::Result<Ended> {
    command.env(SWEPT_VARIABLE, "1").env("NO_COLOR", "1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let started = Instant::now();
    let mut child = command.spawn()?;
    // Waiting would close it, were it left with the child.
    let _tether = child.stdin.take();
    let stdout = collect(child.stdout.take().expect("it is piped"));
    let stderr = collect(child.stderr.take().expect("it is piped"));

    // Standard output closes when the process ends. Waiting for that leaves the process unreaped, so that it can still
    // be killed safely, and its use of resources is not lost.
    let stdout = stdout.recv_timeout(time_limit.saturating_sub(started.elapsed()));
    let mut own_peak = None;
    if stdout == Err(RecvTimeoutError::Timeout) {
        own_peak = memory::high_water_mark(child.id());
        child.kill()?;
    }
    let wait4::ResUse { status, rusage } = child.wait4()?;
    let elapsed = started.elapsed();

    let output = stdout.ok().map(|stdout| {
        let mut stderr = stderr.recv().unwrap_or_default();
        own_peak = memory::take_reported(&mut stderr);
        Output { status, stdout, stderr }
    });
    let peak_bytes = own_peak.or_else(|| memory::unless_inherited(rusage.maxrss));
    Ok(Ended { output, elapsed, cpu_time: rusage.utime + rusage.stime, peak_bytes })
}

/// Reads a pipe to its end on another thread, so that the process never waits for room in it.
fn collect(mut pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        // What a broken pipe cuts short is no report, and the row says so. After a timeout no one listens.
        let _ = pipe.read_to_end(&mut bytes);
        let _ = sender.send(String::from_utf8_lossy(&bytes).into_owned());
    });
    receiver
}
