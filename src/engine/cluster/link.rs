//! A socket that never fails, for timely's threads, which panic on any fault.
//!
//! A fault is recorded as a loss instead. Timely then reads zeros to the end of the current message, and the header
//! of zeros with which a stream ends in good order. What it writes from then on is thrown away.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;

use timely_communication::allocator::zero_copy::stream::Stream;

use super::Watch;
use super::piece::LONGEST_PIECE;

/// Timely's `MessageHeader` is six big-endian words. Its own parser wants the whole message first.
const HEADER_BYTES: usize = 48;

/// The channel that all pieces travel on.
pub(super) const CHANNEL: usize = 0;

/// Lets a short message come with its header in one system call. Longer reads bypass the buffer.
const BUFFER_BYTES: usize = 4096;

struct Shared(Arc<TcpStream>);

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.0).read(buffer)
    }
}

pub(super) struct Link {
    peer: usize,
    watch: Arc<Watch>,
    reader: BufReader<Shared>,
    header: [u8; HEADER_BYTES],
    /// How much of the current message timely has yet to read.
    header_left: usize,
    body_left: usize,
    is_broken: bool,
    has_ended: bool,
}

impl Link {
    pub fn open(socket: Arc<TcpStream>, peer: usize, watch: &Arc<Watch>) -> io::Result<Self> {
        socket.set_read_timeout(Some(watch.hosts.of_silence))?;
        // The reader ends a write to a silent peer, by shutting the socket.
        socket.set_write_timeout(None)?;
        Ok(Self::new(socket, peer, watch.clone()))
    }

    fn new(socket: Arc<TcpStream>, peer: usize, watch: Arc<Watch>) -> Self {
        let (reader, header) = (BufReader::with_capacity(BUFFER_BYTES, Shared(socket)), [0; HEADER_BYTES]);
        Self { peer, watch, reader, header, header_left: 0, body_left: 0, is_broken: false, has_ended: false }
    }

    fn socket(&self) -> &Arc<TcpStream> {
        &self.reader.get_ref().0
    }

    fn begin_message(&mut self) {
        self.header_left = HEADER_BYTES;
        if !self.is_broken {
            match self.read_header() {
                Ok(0) => {
                    // Timely has queued every earlier message, since no read spans two.
                    self.watch.see_off(self.peer);
                    // This tells the peer that all has arrived, so it need not wait until this host leaves too.
                    let _ = self.socket().shutdown(Shutdown::Both);
                }
                Ok(length) => self.body_left = length,
                Err(error) => self.break_off(&error),
            }
        }
        if self.body_left == 0 {
            (self.header, self.has_ended) = ([0; HEADER_BYTES], true);
        }
    }

    /// Gives the length of the body, having checked all that timely trusts.
    fn read_header(&mut self) -> io::Result<usize> {
        self.reader.read_exact(&mut self.header)?;
        if self.header == [0; HEADER_BYTES] {
            return Ok(0);
        }
        let (words, _) = self.header.as_chunks();
        let [channel, source, first_target, end_target, length] =
            std::array::from_fn(|word| u64::from_be_bytes(words[word]) as usize);
        let own = self.watch.hosts.index();
        let is_for_us = [channel, source, first_target, end_target] == [CHANNEL, self.peer, own, own + 1];
        if is_for_us && (1..=LONGEST_PIECE).contains(&length) { Ok(length) } else { Err(ErrorKind::InvalidData.into()) }
    }

    fn read_body(&mut self, buffer: &mut [u8]) -> usize {
        while !self.is_broken {
            match self.reader.read(buffer) {
                Ok(0) => self.break_off(&ErrorKind::UnexpectedEof.into()),
                Ok(count) => return count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => self.break_off(&error),
            }
        }
        buffer.fill(0);
        buffer.len()
    }

    fn break_off(&mut self, error: &io::Error) {
        let deed = match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => {
                format!("has been silent for {} s", self.watch.hosts.of_silence.as_secs_f32())
            }
            ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset => "was lost: its connection closed".to_owned(),
            ErrorKind::InvalidData => "sent a damaged message".to_owned(),
            _ => format!("was lost: {error}"),
        };
        self.watch.lose(self.peer, deed);
        self.is_broken = true;
        let _ = self.socket().shutdown(Shutdown::Both);
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.header_left == 0 && self.body_left == 0 {
            if self.has_ended {
                return Ok(0);
            }
            self.begin_message();
        }
        if self.header_left > 0 {
            let count = (&self.header[HEADER_BYTES - self.header_left..]).read(buffer)?;
            self.header_left -= count;
            return Ok(count);
        }
        let wanted = buffer.len().min(self.body_left);
        let count = self.read_body(&mut buffer[..wanted]);
        self.body_left -= count;
        Ok(count)
    }
}

impl Write for Link {
    /// A failure is left for the reader to report, which may first find that the peer left, or why it stopped.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.is_broken && self.socket().as_ref().write_all(bytes).is_err() {
            self.is_broken = true;
            let _ = self.socket().shutdown(Shutdown::Write);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    /// Timely clones a link before it uses it, and reads from only one of the clones.
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self::new(self.socket().clone(), self.peer, self.watch.clone()))
    }

    /// Timely asks only for blocking, which the socket already is.
    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        let _ = self.socket().shutdown(how);
        Ok(())
    }
}
