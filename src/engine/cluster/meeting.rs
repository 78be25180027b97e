//! Connecting every pair of hosts.
//!
//! Each host calls every other, though only the call from the higher index is kept. Anyone may call in with a wrong
//! key, so that must not end the meeting. But a wrong key at an address from the hosts file is a real host's, and by
//! calling, each host finds that out for itself.
//!
//! Whatever can block (a name lookup, a connection, a handshake) has a thread of its own, which nobody waits for.

use std::collections::VecDeque;
use std::io;
use std::net::{Shutdown, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::handshake::{Party, Verdict};
use super::roll::{Roll, Sockets};
use super::{Hosts, Lost, Terms};

const POLL: Duration = Duration::from_millis(10);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// How many unproved callers may wait beside the real hosts before the oldest is cut off.
const MOST_STRANGERS: usize = 64;

enum Event {
    Listening(io::Result<TcpListener>),
    Called(usize, io::Result<(Arc<TcpStream>, Verdict)>),
    Answered(Arc<TcpStream>, io::Result<(usize, Verdict)>),
}

/// Gives a proved connection to each peer.
pub(super) fn meet(hosts: &Hosts, terms: Terms, is_cancelled: &dyn Fn() -> bool) -> Result<Sockets, Lost> {
    let start = Instant::now();
    let cannot = |what, error| Lost::new(format!("{} cannot {what}: {error}", hosts.own_name()));
    let (events, inbox) = mpsc::channel();
    let party = Arc::new(Party { hosts: hosts.clone(), terms });
    let mut roll = Roll::new(hosts);
    let mut door: Option<Door> = None;
    if hosts.count() > 1 {
        let (address, events) = (hosts.address(hosts.index()).to_owned(), events.clone());
        spawn(move || drop(events.send(Event::Listening(listen(&address)))))
            .map_err(|error| cannot("start a thread", error))?;
    }
    while !roll.is_settled() && start.elapsed() < hosts.to_meet {
        if is_cancelled() {
            return Err(Lost::new(format!("{} was stopped while it waited for the others", hosts.own_name())));
        }
        let is_busy = door.as_mut().is_some_and(|door| door.admit(&party, &events));
        match inbox.recv_timeout(if is_busy { Duration::ZERO } else { POLL }) {
            Ok(Event::Listening(listener)) => {
                let listener = listener.map_err(|error| cannot("listen on its address", error))?;
                door = Some(Door { listener, unproved: VecDeque::new() });
                for peer in hosts.peers() {
                    let (party, events) = (Arc::downgrade(&party), events.clone());
                    spawn(move || keep_calling(&party, peer, &events))
                        .map_err(|error| cannot("start a thread", error))?;
                }
            }
            Ok(Event::Called(peer, outcome)) => roll.called(peer, outcome),
            Ok(Event::Answered(socket, outcome)) => {
                let is_open = door.as_mut().is_some_and(|door| door.release(&socket));
                if let (true, Ok((peer, verdict))) = (is_open, outcome) {
                    roll.answered(peer, socket, verdict);
                }
            }
            Err(_) => {}
        }
    }
    roll.close()
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name("cluster:meet".to_owned()).spawn(work).map(drop)
}

fn listen(address: &str) -> io::Result<TcpListener> {
    let listener = TcpListener::bind(address)?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

/// Calls until there is a verdict or the meeting is over.
fn keep_calling(party: &Weak<Party>, peer: usize, events: &Sender<Event>) {
    let mut pause = POLL;
    while let Some(party) = party.upgrade() {
        let outcome = connect(party.hosts.address(peer))
            .and_then(|socket| party.call(&socket, peer).map(|verdict| (Arc::new(socket), verdict)));
        let has_verdict = outcome.is_ok();
        if events.send(Event::Called(peer, outcome)).is_err() || has_verdict {
            return;
        }
        drop(party);
        thread::sleep(pause);
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

fn connect(address: &str) -> io::Result<TcpStream> {
    let mut failure = io::Error::other("the name has no address");
    for target in address.to_socket_addrs()? {
        match TcpStream::connect_timeout(&target, CONNECT_TIMEOUT) {
            // A call to a free local port can be given that very port, and the echo would look like a wrong key.
            Ok(socket) if socket.local_addr()? == target => failure = io::ErrorKind::ConnectionRefused.into(),
            Ok(socket) => return Ok(socket),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

/// The listener, and the callers whose handshakes are under way, oldest first.
struct Door {
    listener: TcpListener,
    unproved: VecDeque<Arc<TcpStream>>,
}

impl Door {
    /// Takes a call if there is one, and no more, so that a flood cannot starve the events.
    fn admit(&mut self, party: &Arc<Party>, events: &Sender<Event>) -> bool {
        let Ok((socket, _)) = self.listener.accept() else { return false };
        if self.unproved.len() >= party.hosts.count() + MOST_STRANGERS
            && let Some(oldest) = self.unproved.pop_front()
        {
            let _ = oldest.shutdown(Shutdown::Both);
        }
        let socket = Arc::new(socket);
        let (party, events, caller) = (party.clone(), events.clone(), socket.clone());
        let answer = move || {
            let outcome = party.answer(&caller);
            let _ = events.send(Event::Answered(caller, outcome));
        };
        if spawn(answer).is_ok() {
            self.unproved.push_back(socket);
        }
        true
    }

    /// Forgets a caller whose handshake has ended. False if it was cut off before.
    fn release(&mut self, socket: &Arc<TcpStream>) -> bool {
        let place = self.unproved.iter().position(|waiting| Arc::ptr_eq(waiting, socket));
        place.and_then(|place| self.unproved.remove(place)).is_some()
    }
}

impl Drop for Door {
    fn drop(&mut self) {
        for socket in &self.unproved {
            let _ = socket.shutdown(Shutdown::Both);
        }
    }
}
