//! Describes this computer. Its name stays out, because results get published.

use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::job::pool::cores;
use crate::outcome::sweep::Machine;

pub(super) fn describe() -> Machine {
    let wanted =
        RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()).with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = System::new_with_specifics(wanted).ok();
    let cpu = system.as_ref().and_then(|system| system.cpus().first()).map(|cpu| cpu.brand().trim().to_owned());
    Machine {
        os: System::long_os_version().unwrap_or_else(|_| std::env::consts::OS.to_owned()),
        arch: std::env::consts::ARCH.to_owned(),
        cpu: cpu.filter(|model| !model.is_empty()),
        cores: cores(),
        memory_bytes: system.map(|system| system.total_memory()).filter(|&bytes| bytes > 0),
    }
}
