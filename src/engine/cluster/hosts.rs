//! The settings of a cluster: the hosts file, this host's place in it, the key, and how long to wait.

use std::fmt;
use std::net::Ipv6Addr;
use std::time::Duration;

use crate::source;

/// A host's index travels as one byte.
const MOST_HOSTS: usize = 256;

/// Who is in a cluster, and which of them this process is.
#[derive(Clone)]
pub struct Hosts {
    addresses: Vec<String>,
    index: usize,
    pub(super) key: Vec<u8>,
    pub(super) to_meet: Duration,
    pub(super) of_silence: Duration,
}

/// Why settings were refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadHosts {
    /// The line of the hosts file, from 1, if one line is at fault.
    pub line: Option<usize>,
    /// What is wrong, without the line number.
    pub message: String,
}

impl Hosts {
    /// Reads a hosts file: one `host:port` a line, IPv6 in brackets, with blank lines and `#` comments.
    ///
    /// `index` counts hosts from 0. Names are not looked up until the hosts meet.
    pub fn parse(text: &str, index: usize, key: &[u8]) -> Result<Self, BadHosts> {
        let mut addresses = Vec::new();
        let mut lines = Vec::new();
        for (line, content) in (1..).zip(source::lines(text.trim_start_matches('\u{feff}'))) {
            let entry = content.split_once('#').map_or(content, |(before, _)| before).trim();
            if entry.is_empty() {
                continue;
            }
            let refuse = |message| BadHosts { line: Some(line), message };
            let address = normal_address(entry).map_err(refuse)?;
            if let Some(earlier) = addresses.iter().position(|known| *known == address) {
                return Err(refuse(format!("`{entry}` is already on line {}", lines[earlier])));
            }
            if addresses.len() == MOST_HOSTS {
                return Err(refuse(format!("a cluster has at most {MOST_HOSTS} hosts")));
            }
            addresses.push(address);
            lines.push(line);
        }
        let message = match addresses.len() {
            0 => "the hosts file names no host; write one `host:port` a line".to_owned(),
            count if index >= count => format!("there is no host {index}: the hosts file has hosts 0 to {}", count - 1),
            _ if key.is_empty() => "the cluster key is empty".to_owned(),
            _ => {
                let (to_meet, of_silence) = (Duration::from_secs(60), Duration::from_secs(15));
                return Ok(Self { addresses, index, key: key.to_vec(), to_meet, of_silence });
            }
        };
        Err(BadHosts { line: None, message })
    }

    /// This host's place in the file, from 0.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The number of hosts, this one included.
    pub fn count(&self) -> usize {
        self.addresses.len()
    }

    /// Sets how long to wait for all hosts to come (60 s by default), and for a sign of life from one (15 s).
    pub fn patience(self, to_meet: Duration, of_silence: Duration) -> Self {
        // Sockets refuse a timeout of zero.
        Self { to_meet, of_silence: of_silence.max(Duration::from_millis(1)), ..self }
    }

    pub(super) fn peers(&self) -> impl Iterator<Item = usize> {
        (0..self.count()).filter(|&host| host != self.index)
    }

    pub(super) fn address(&self, host: usize) -> &str {
        &self.addresses[host]
    }

    /// What messages call a host, which may be one that only a peer's hosts file has.
    pub(super) fn name(&self, host: usize) -> String {
        format!("host {host} ({})", self.addresses.get(host).map_or("not in this hosts file", String::as_str))
    }

    pub(super) fn own_name(&self) -> String {
        self.name(self.index)
    }
}

/// One spelling for each address, so that duplicates show.
fn normal_address(entry: &str) -> Result<String, String> {
    let Some((host, port)) = entry.rsplit_once(':').filter(|_| !entry.ends_with(']')) else {
        return Err(format!("`{entry}` has no port; write `host:port`"));
    };
    let Some(port) = port.parse::<u16>().ok().filter(|&port| port != 0) else {
        return Err(format!("the port in `{entry}` is not a number from 1 to 65535"));
    };
    let bracketed = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    if let Some(Ok(ip)) = bracketed.map(str::parse::<Ipv6Addr>) {
        Ok(format!("[{ip}]:{port}"))
    } else if !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c)) {
        Ok(format!("{}:{port}", host.to_ascii_lowercase()))
    } else {
        Err(format!("`{entry}` is not `host:port`; write one host a line, and IPv6 in brackets, as in `[::1]:7000`"))
    }
}

impl fmt::Debug for Hosts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hosts")
            .field("addresses", &self.addresses)
            .field("index", &self.index)
            .field("to_meet", &self.to_meet)
            .field("of_silence", &self.of_silence)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for BadHosts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for BadHosts {}
