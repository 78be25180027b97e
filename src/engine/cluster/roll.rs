//! Who has come to a meeting, when it is over, and what to say if it failed.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, TcpStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::handshake::Verdict;
use super::{Hosts, Lost};

/// How long a failed meeting stays open, so that hosts that start a little later also learn why.
const LINGER: Duration = Duration::from_secs(3);

/// How many absent hosts a message names.
const MOST_NAMED: usize = 8;

/// By host, with `None` for this one.
pub(super) type Sockets = Vec<Option<Arc<TcpStream>>>;

#[derive(Default)]
struct Seat {
    socket: Option<Arc<TcpStream>>,
    was_reached: bool,
    has_called: bool,
    last_failure: Option<io::Error>,
}

pub(super) struct Roll<'a> {
    hosts: &'a Hosts,
    seats: Vec<Seat>,
    /// The first reason why the meeting cannot succeed, and when it was found.
    fault: Option<(String, Instant)>,
    /// The last caller with a wrong key: where it was, and who it claimed to be.
    suspect: Option<(IpAddr, usize)>,
}

impl<'a> Roll<'a> {
    pub fn new(hosts: &'a Hosts) -> Self {
        Self { hosts, seats: (0..hosts.count()).map(|_| Seat::default()).collect(), fault: None, suspect: None }
    }

    /// Notes how this host's call to `peer` went.
    pub fn called(&mut self, peer: usize, outcome: io::Result<(Arc<TcpStream>, Verdict)>) {
        self.seats[peer].was_reached = outcome.is_ok();
        self.seats[peer].last_failure = None;
        match outcome {
            Ok((socket, Verdict::Agreed)) if peer < self.hosts.index() => self.seats[peer].socket = Some(socket),
            Ok((_, Verdict::Agreed)) => {}
            Ok((_, Verdict::OtherKey)) => self.fail(peer, "has another key"),
            Ok((_, Verdict::Differs(how))) => self.fail(peer, &how),
            Err(error) => self.seats[peer].last_failure = Some(error),
        }
    }

    /// Notes a call from someone who claimed to be `peer`.
    pub fn answered(&mut self, peer: usize, socket: Arc<TcpStream>, verdict: Verdict) {
        if let Some(seat) = self.seats.get_mut(peer) {
            seat.has_called = true;
        }
        match verdict {
            Verdict::Agreed if peer > self.hosts.index() => self.seats[peer].socket = Some(socket),
            Verdict::Agreed => {}
            Verdict::OtherKey => self.suspect = socket.peer_addr().ok().map(|from| (from.ip(), peer)).or(self.suspect),
            Verdict::Differs(how) => self.fail(peer, &how),
        }
    }

    /// Whether there is nothing more to wait for: all have come, or all have had the chance to see a fault.
    pub fn is_settled(&self) -> bool {
        let mut seats = self.hosts.peers().map(|peer| &self.seats[peer]);
        match &self.fault {
            None => seats.all(|seat| seat.socket.is_some()),
            Some((_, found)) => found.elapsed() >= LINGER || seats.all(|seat| seat.was_reached && seat.has_called),
        }
    }

    pub fn close(self) -> Result<Sockets, Lost> {
        let unseated = self.hosts.peers().filter(|&peer| self.seats[peer].socket.is_none());
        if let Some((fault, _)) = &self.fault {
            let is_absent = |&peer: &usize| !self.seats[peer].was_reached && !self.seats[peer].has_called;
            return Err(Lost::new(match self.list(unseated.filter(is_absent)) {
                Some(absent) => format!("{fault}; {absent} did not come"),
                None => fault.clone(),
            }));
        }
        let Some(absent) = self.list(unseated) else {
            return Ok(self.seats.into_iter().map(|seat| seat.socket).collect());
        };
        let mut message = format!("{absent} did not come within {} s", self.hosts.to_meet.as_secs_f32());
        if let Some((ip, peer)) = self.suspect {
            message += &format!("; a peer at {ip} that claimed to be host {peer} had another key");
        }
        Err(Lost::new(message))
    }

    fn fail(&mut self, peer: usize, how: &str) {
        self.fault.get_or_insert_with(|| (format!("{} {how}", self.hosts.name(peer)), Instant::now()));
    }

    fn list(&self, mut peers: impl Iterator<Item = usize>) -> Option<String> {
        let mut names: Vec<_> = peers.by_ref().take(MOST_NAMED).map(|peer| self.describe(peer)).collect();
        let last = match peers.count() {
            0 => names.pop()?,
            rest => format!("{rest} more"),
        };
        Some(if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) })
    }

    /// The host's name, with the trouble in calling it unless that is just that it has not started.
    fn describe(&self, peer: usize) -> String {
        let trouble = match self.seats[peer].last_failure.as_ref().map(|error| (error.kind(), error)) {
            None | Some((ErrorKind::ConnectionRefused, _)) => return self.hosts.name(peer),
            Some((ErrorKind::WouldBlock | ErrorKind::TimedOut, _)) => "no answer".to_owned(),
            Some((ErrorKind::UnexpectedEof, _)) => "it hung up".to_owned(),
            Some((_, error)) => error.to_string(),
        };
        format!("host {peer} ({}: {trouble})", self.hosts.address(peer))
    }
}
