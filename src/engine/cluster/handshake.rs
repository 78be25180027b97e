//! How the two ends of one connection prove the key and compare terms.
//!
//! 1. Each sends a hello: the protocol's name, the number of hosts, who it is, whom it means, and a fresh nonce.
//! 2. The caller sends an HMAC of its role and both hellos. The nonces rule out replay, and the role reflection.
//! 3. If that is right the answerer sends its own, and else zeros: a stranger who calls gets nothing against which
//!    to try guesses at the key.
//! 4. Each sends its terms.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{Hosts, Terms};

/// The last character changes with the format of the handshake. Anything later is covered by the terms.
const PROTOCOL: &[u8; 12] = b"plancheck/c1";
const LAST_HOST: usize = PROTOCOL.len();
const FROM: usize = LAST_HOST + 1;
const TO: usize = FROM + 1;
const NONCE: usize = TO + 1;
pub(super) const HELLO_BYTES: usize = NONCE + 32;
pub(super) const PROOF_BYTES: usize = 32;

const CALLER: &[u8] = b"call";
const ANSWERER: &[u8] = b"answ";

/// A real host that runs into this limit calls again.
const STEP_TIMEOUT: Duration = Duration::from_secs(10);

type Hello = [u8; HELLO_BYTES];

pub(super) enum Verdict {
    Agreed,
    OtherKey,
    /// The peer has the key, but cannot work with this host. The text follows the peer's name.
    Differs(String),
}

/// What this host brings to every handshake.
pub(super) struct Party {
    pub hosts: Hosts,
    pub terms: Terms,
}

impl Party {
    /// Shakes hands on a connection that this host made to the address of `peer`.
    pub fn call(&self, mut socket: &TcpStream, peer: usize) -> io::Result<Verdict> {
        prepare(socket)?;
        let ours = self.hello(peer)?;
        socket.write_all(&ours)?;
        let theirs = read_hello(socket)?;
        socket.write_all(&self.proof(CALLER, &ours, &theirs)?.finalize().into_bytes())?;
        if !is_proved(socket, self.proof(ANSWERER, &ours, &theirs)?)? {
            return Ok(Verdict::OtherKey);
        }
        socket.write_all(&self.terms.to_bytes())?;
        Ok(self.judge(peer, &theirs, &Terms::read(&mut socket)?))
    }

    /// Shakes hands with whoever called, and gives the index that it claims.
    pub fn answer(&self, mut socket: &TcpStream) -> io::Result<(usize, Verdict)> {
        prepare(socket)?;
        let theirs = read_hello(socket)?;
        let peer = usize::from(theirs[FROM]);
        let ours = self.hello(peer)?;
        socket.write_all(&ours)?;
        if !is_proved(socket, self.proof(CALLER, &theirs, &ours)?)? {
            socket.write_all(&[0; PROOF_BYTES])?;
            return Ok((peer, Verdict::OtherKey));
        }
        socket.write_all(&self.proof(ANSWERER, &theirs, &ours)?.finalize().into_bytes())?;
        let terms = Terms::read(&mut socket)?;
        socket.write_all(&self.terms.to_bytes())?;
        Ok((peer, self.judge(peer, &theirs, &terms)))
    }

    fn hello(&self, peer: usize) -> io::Result<Hello> {
        let mut hello = [0; HELLO_BYTES];
        hello[..LAST_HOST].copy_from_slice(PROTOCOL);
        hello[LAST_HOST] = (self.hosts.count() - 1) as u8;
        hello[FROM] = self.hosts.index() as u8;
        hello[TO] = peer as u8;
        getrandom::fill(&mut hello[NONCE..]).map_err(|error| io::Error::other(format!("no randomness: {error}")))?;
        Ok(hello)
    }

    fn proof(&self, role: &[u8], callers: &Hello, answerers: &Hello) -> io::Result<Hmac<Sha256>> {
        let mac = Hmac::<Sha256>::new_from_slice(&self.hosts.key).map_err(io::Error::other)?;
        Ok(mac.chain_update(role).chain_update(callers).chain_update(answerers))
    }

    fn judge(&self, peer: usize, hello: &Hello, terms: &Terms) -> Verdict {
        let (from, to, own) = (usize::from(hello[FROM]), usize::from(hello[TO]), self.hosts.index());
        if let Some(difference) = self.terms.difference(terms) {
            Verdict::Differs(difference)
        } else if from != peer || from == own || to != own || from >= self.hosts.count() {
            Verdict::Differs(format!("has another hosts file: it takes itself for host {from} and this one for {to}"))
        } else {
            Verdict::Agreed
        }
    }
}

fn prepare(socket: &TcpStream) -> io::Result<()> {
    // On some systems an accepted socket inherits the listener's mode.
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(STEP_TIMEOUT))?;
    socket.set_write_timeout(Some(STEP_TIMEOUT))
}

fn read_hello(mut socket: &TcpStream) -> io::Result<Hello> {
    let mut hello = [0; HELLO_BYTES];
    socket.read_exact(&mut hello)?;
    if !hello.starts_with(PROTOCOL) {
        return Err(io::Error::other("another program or protocol answers there"));
    }
    Ok(hello)
}

/// Compares in constant time.
fn is_proved(mut socket: &TcpStream, expected: Hmac<Sha256>) -> io::Result<bool> {
    let mut proof = [0; PROOF_BYTES];
    socket.read_exact(&mut proof)?;
    Ok(expected.verify_slice(&proof).is_ok())
}
