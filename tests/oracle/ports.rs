//! Ports of this machine for the hosts of a test.

use std::net::TcpListener;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// They lie below those that the system gives to connections. All are tried at once, because a process that another
/// test starts meanwhile can hold on to the trial for a moment.
static FREE: LazyLock<Vec<String>> = LazyLock::new(|| {
    let addresses =
        (0..20_000).map(|at| format!("127.0.0.1:{}", 10_000 + (std::process::id() % 20 * 1000 + at) % 20_000));
    addresses.filter(|address| TcpListener::bind(address).is_ok()).take(1000).collect()
});

pub fn hosts_file(count: usize) -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    (0..count).map(|_| format!("{}\n", FREE[NEXT.fetch_add(1, Relaxed) % FREE.len()])).collect()
}
