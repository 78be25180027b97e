//! The transport between the machines of one search: they meet, and then exchange bytes in lock step.
//!
//! Hosts prove to each other that they hold one key, but what they send afterwards is neither encrypted nor signed.
//!
//! The bytes travel on timely dataflow's communication layer. A dataflow on top of it would add nothing, since a
//! round is complete when every peer's parcel has come, and needs no tracking of progress.
//!
//! This module knows nothing of the rest of the crate.

mod courier;
mod handshake;
mod hosts;
mod link;
mod meeting;
mod piece;
mod roll;
mod terms;
#[cfg(test)]
mod tests;
mod watch;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use courier::Courier;
pub use hosts::{BadHosts, Hosts};
use terms::Terms;
pub use watch::Lost;
use watch::Watch;

/// This host's connections to all the others.
///
/// Dropping it delivers what was sent and leaves in good order, within the patience for silence.
pub struct Cluster {
    watch: Arc<Watch>,
    courier: Courier,
    bytes_sent: AtomicU64,
}

impl Cluster {
    /// Waits until all the hosts, which may start in any order, have proved the key and agreed on `terms`.
    ///
    /// `terms` are named values such as the version, and are shown only to a peer that has proved the key.
    /// `is_cancelled` is polled about a hundred times a second, and ends the wait.
    pub fn join(hosts: &Hosts, terms: &[(&str, String)], is_cancelled: &dyn Fn() -> bool) -> Result<Self, Lost> {
        let sockets = meeting::meet(hosts, Terms::new(hosts.count(), terms), is_cancelled)?;
        let watch = Arc::new(Watch::new(hosts.clone()));
        let courier = Courier::start(sockets, &watch)
            .map_err(|error| Lost::new(format!("{} cannot use its connections: {error}", hosts.own_name())))?;
        Ok(Self { watch, courier, bytes_sent: AtomicU64::new(0) })
    }

    /// This host's place in the hosts file, from 0.
    pub fn index(&self) -> usize {
        self.watch.hosts.index()
    }

    /// The number of hosts, this one included.
    pub fn count(&self) -> usize {
        self.watch.hosts.count()
    }

    /// Sends `outgoing[h]` to host `h`, and gives what each host sent to this one in its call of the same number.
    ///
    /// One thread at a time may call this. After an error, every later call gives the same one.
    ///
    /// # Panics
    /// If `outgoing` does not have one entry for each host.
    pub fn exchange(&self, outgoing: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>, Lost> {
        assert_eq!(outgoing.len(), self.count(), "an exchange takes one entry for each host");
        if let Some(lost) = self.lost() {
            return Err(lost);
        }
        if self.count() == 1 {
            return Ok(outgoing);
        }
        let bytes = outgoing.iter().map(Vec::len).sum::<usize>() - outgoing[self.index()].len();
        self.bytes_sent.fetch_add(bytes as u64, Ordering::Relaxed);
        self.courier.exchange(outgoing)
    }

    /// Why the cluster cannot go on, once a host has died, fallen silent or abandoned it. Costs one atomic load.
    ///
    /// A peer that has left in good order is lost only when an exchange waits for it.
    #[inline]
    pub fn lost(&self) -> Option<Lost> {
        self.watch.lost().cloned()
    }

    /// Tells all hosts why this one stops, and ends an exchange that waits here. An earlier loss stands instead.
    pub fn abandon(&self, reason: &str) {
        self.watch.lose(self.index(), format_args!("stopped: {reason}"));
    }

    /// The bytes that [`exchange`](Self::exchange) was given for other hosts, without framing and heartbeats.
    pub fn bytes_sent(&self) -> u64 {
        self.bytes_sent.load(Ordering::Relaxed)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.abandon("an internal error");
        }
    }
}
