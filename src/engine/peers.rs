//! The hosts that share one search. Each call here is made by all of them, in the same order.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Halt;
use super::cluster::Cluster;
use super::shard::host;
use super::space::State;

/// With no cluster, this process is alone.
#[derive(Clone, Copy, Default)]
pub(super) struct Peers<'a>(pub Option<&'a Cluster>);

/// What hosts tell each other at each point where the work could be cut. All then do what any of them asks for.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Pulse {
    /// This stage has work left.
    pub has_more: bool,
    pub is_spent: bool,
    /// It is time for a checkpoint.
    pub is_due: bool,
    pub halt: Option<Halt>,
}

impl Pulse {
    pub fn or(self, other: Self) -> Self {
        Self {
            has_more: self.has_more | other.has_more,
            is_spent: self.is_spent | other.is_spent,
            is_due: self.is_due | other.is_due,
            halt: self.halt.or(other.halt),
        }
    }
}

impl Peers<'_> {
    pub fn index(self) -> usize {
        self.0.map_or(0, Cluster::index)
    }

    pub fn count(self) -> usize {
        self.0.map_or(1, Cluster::count)
    }

    pub fn owns<const N: usize>(self, state: &State<N>) -> bool {
        self.0.is_none() || host(state, self.count()) == self.index()
    }

    /// Sends one message to each host, and gives the one from each.
    pub fn exchange(self, messages: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        let Some(cluster) = self.0 else { return messages };
        cluster.exchange(messages).unwrap_or_else(|lost| Halt::Cluster(lost.message).raise())
    }

    /// Every host's value, in the order of the hosts.
    pub fn gather<T: Serialize + DeserializeOwned>(self, own: T) -> Vec<T> {
        if self.0.is_none() {
            return vec![own];
        }
        self.exchange(vec![to_bytes(&own); self.count()]).iter().map(|bytes| take(&mut &bytes[..])).collect()
    }

    pub fn agree_on(self, own: Pulse) -> Pulse {
        if self.0.is_none() { own } else { self.gather(own).into_iter().fold(Pulse::default(), Pulse::or) }
    }
}

/// The same on every machine.
pub fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("it is plain data")
}

/// Reads a value off the front of what [`to_bytes`] gave.
pub fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> T {
    let (value, rest) = postcard::take_from_bytes(bytes).expect("a peer or a checkpoint has the same format");
    *bytes = rest;
    value
}
