//! The peak memory of a point's process, and of nothing else.
//!
//! On Linux the figure that comes with a child's exit status starts at its parent's peak, so every small point would
//! seem as large as the sweep. `VmHWM` starts afresh with each program, but it is gone once the process has ended. So a
//! point reads its own as its last act, and the sweep reads that of a point that it is about to kill.

use std::fmt::Display;

const IS_LINUX: bool = cfg!(any(target_os = "linux", target_os = "android"));

/// Linux counts resident pages on each core apart, so two readings of one peak may differ a little.
const LINUX_COUNTER_SLACK: u64 = 4 << 20;

const LINE_START: &str = "peak resident bytes: ";

/// What a point's process puts last on standard error, on systems where only it can know its peak memory.
pub fn peak_memory_line() -> Option<String> {
    high_water_mark("self").map(|bytes| format!("{LINE_START}{bytes}\n"))
}

/// Takes that line out of `stderr`, and gives its figure.
pub(super) fn take_reported(stderr: &mut String) -> Option<u64> {
    let start = stderr.rfind(LINE_START)?;
    let bytes = stderr[start + LINE_START.len()..].trim_end().parse().ok()?;
    stderr.truncate(start);
    Some(bytes)
}

/// The peak so far of a running process, on a system with Linux's `/proc`.
pub(super) fn high_water_mark(process: impl Display) -> Option<u64> {
    if !IS_LINUX {
        return None;
    }
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let figure = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    figure.trim().strip_suffix(" kB")?.parse::<u64>().ok().map(|kibibytes| kibibytes * 1024)
}

/// The figure that came with a child's exit status, unless it may be this process's.
pub(super) fn unless_inherited(bytes: u64) -> Option<u64> {
    let inherited = if IS_LINUX { high_water_mark("self")? + LINUX_COUNTER_SLACK } else { 0 };
    (bytes > inherited).then_some(bytes)
}
