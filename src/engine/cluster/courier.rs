//! The thread that owns timely's allocator, which cannot move between threads.
//!
//! It sends parcels and heartbeats, and puts together the parcels that come. It does no other work, so heartbeats go
//! out however long the search computes.

use std::collections::VecDeque;
use std::io;
use std::mem;
use std::net::Shutdown;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use timely_communication::allocator::ProcessBuilder;
use timely_communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely_communication::{Allocator, Hooks, Pull, Push};

use super::link::{CHANNEL, Link};
use super::piece::{Kind, Piece};
use super::roll::Sockets;
use super::{Lost, Watch};

const BEATS_PER_PATIENCE: u32 = 15;
const LONGEST_BEAT: Duration = Duration::from_secs(1);

/// After a loss only its message is worth delivering, and a user may be waiting for Ctrl-C to work.
const FAREWELL_AFTER_LOSS: Duration = Duration::from_secs(1);

/// One for each host.
type Parcels = Vec<Vec<u8>>;

enum Order {
    Exchange(Parcels),
    Leave,
}

/// The handle of the thread.
pub(super) struct Courier {
    thread: Thread,
    orders: Sender<Order>,
    /// Closes when the thread and all of timely's have ended.
    replies: Mutex<Receiver<Result<Parcels, Lost>>>,
    sockets: Sockets,
    watch: Arc<Watch>,
}

impl Courier {
    pub fn start(sockets: Sockets, watch: &Arc<Watch>) -> io::Result<Self> {
        let links = (sockets.iter().cloned().enumerate())
            .map(|(peer, socket)| socket.map(|socket| Link::open(socket, peer, watch)).transpose())
            .collect::<io::Result<_>>()?;
        let ((orders, inbox), (outbox, replies)) = (mpsc::channel(), mpsc::channel());
        let shared = watch.clone();
        let thread = thread::Builder::new().name("cluster:courier".to_owned()).spawn(move || {
            if let Err(error) = run(links, &shared, inbox, &outbox) {
                shared.lose(shared.hosts.index(), format_args!("cannot start a thread: {error}"));
            }
        })?;
        let thread = thread.thread().clone();
        Ok(Self { thread, orders, replies: Mutex::new(replies), sockets, watch: watch.clone() })
    }

    pub fn exchange(&self, outgoing: Parcels) -> Result<Parcels, Lost> {
        let replies = self.replies.lock().unwrap_or_else(PoisonError::into_inner);
        self.order(Order::Exchange(outgoing));
        let own = self.watch.hosts.index();
        replies.recv().unwrap_or_else(|_| Err(self.watch.lose(own, "has lost its network thread").clone()))
    }

    fn order(&self, order: Order) {
        let _ = self.orders.send(order);
        self.thread.unpark();
    }
}

impl Drop for Courier {
    fn drop(&mut self) {
        self.order(Order::Leave);
        let of_silence = self.watch.hosts.of_silence;
        let patience = if self.watch.lost().is_some() { of_silence.min(FAREWELL_AFTER_LOSS) } else { of_silence };
        let _ = self.replies.get_mut().unwrap_or_else(PoisonError::into_inner).recv_timeout(patience);
        // This ends any of timely's threads that still waits for a peer.
        for socket in self.sockets.iter().flatten() {
            let _ = socket.shutdown(Shutdown::Both);
        }
    }
}

fn run(
    links: Vec<Option<Link>>,
    watch: &Watch,
    orders: Receiver<Order>,
    replies: &Sender<Result<Parcels, Lost>>,
) -> io::Result<()> {
    watch.subscribe();
    let mut hooks = Hooks::default();
    // Without a limit, timely keeps as many buffers as the largest exchange ever needed.
    hooks.refill.limit = Some(1);
    let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
    let (builders, threads) = initialize_networking_from_sockets(local, links, watch.hosts.index(), 1, hooks)?;
    for builder in builders {
        Post::new(Allocator::Tcp(builder.build()), watch).serve(&orders, replies);
    }
    // With the allocator gone, timely's threads send what is queued and end their streams.
    drop(threads);
    Ok(())
}

/// What has come from one peer, which may be an exchange ahead.
#[derive(Default)]
struct Tray {
    whole: VecDeque<Vec<u8>>,
    partial: Vec<u8>,
    /// A piece had to be dropped, so the rest must not pass for a parcel.
    is_spoilt: bool,
}

/// The thread's own state.
struct Post<'a> {
    watch: &'a Watch,
    allocator: Allocator,
    pushers: Vec<Box<dyn Push<Piece>>>,
    puller: Box<dyn Pull<Piece>>,
    trays: Vec<Tray>,
}

impl<'a> Post<'a> {
    fn new(mut allocator: Allocator, watch: &'a Watch) -> Self {
        let (pushers, puller) = allocator.allocate(CHANNEL);
        Self { watch, allocator, pushers, puller, trays: (0..watch.hosts.count()).map(|_| Tray::default()).collect() }
    }

    fn serve(&mut self, orders: &Receiver<Order>, replies: &Sender<Result<Parcels, Lost>>) {
        let beat = (self.watch.hosts.of_silence / BEATS_PER_PATIENCE).min(LONGEST_BEAT);
        let mut next_beat = Instant::now();
        let (mut is_exchanging, mut has_told_loss) = (false, false);
        loop {
            let is_leaving = match orders.try_recv() {
                Ok(Order::Exchange(outgoing)) => {
                    outgoing.into_iter().enumerate().for_each(|(host, parcel)| self.send(host, parcel, Kind::Parcel));
                    is_exchanging = true;
                    false
                }
                Ok(Order::Leave) | Err(TryRecvError::Disconnected) => true,
                Err(TryRecvError::Empty) => false,
            };
            if !is_exchanging {
                self.receive();
            } else if let Some(reply) = self.try_to_finish() {
                let _ = replies.send(reply);
                is_exchanging = false;
            }
            // Every host passes a loss on, so that none blames a peer that only left because of it.
            if !has_told_loss && let Some(lost) = self.watch.lost() {
                self.tell_peers(lost.message.as_bytes(), Kind::Loss);
                has_told_loss = true;
            }
            if is_leaving {
                return;
            }
            let now = Instant::now();
            if now >= next_beat {
                self.tell_peers(&[], Kind::Nothing);
                next_beat = now + beat;
            }
            // Orders, the watch and timely's receivers all unpark this thread.
            thread::park_timeout(next_beat - now);
        }
    }

    fn send(&mut self, host: usize, content: Vec<u8>, kind: Kind) {
        let own = self.watch.hosts.index();
        if host == own {
            self.trays[own].whole.push_back(content);
        } else {
            Piece::cut(content, own, kind).for_each(|piece| self.pushers[host].send(piece));
        }
    }

    fn tell_peers(&mut self, content: &[u8], kind: Kind) {
        for peer in self.watch.hosts.peers() {
            self.send(peer, content.to_vec(), kind);
        }
    }

    fn receive(&mut self) {
        self.allocator.receive();
        while let Some(piece) = self.puller.recv() {
            match (piece.kind, self.trays.get_mut(piece.source)) {
                (Kind::Parcel, Some(tray)) => {
                    tray.is_spoilt |=
                        tray.partial.try_reserve_exact(piece.body.len().saturating_add(piece.to_follow)).is_err();
                    if tray.is_spoilt {
                        self.watch.lose(piece.source, "sent more than fits in memory");
                        continue;
                    }
                    tray.partial.extend_from_slice(&piece.body);
                    if piece.to_follow == 0 {
                        tray.whole.push_back(mem::take(&mut tray.partial));
                    }
                }
                (Kind::Loss, _) => {
                    self.watch.record(Lost::new(String::from_utf8_lossy(&piece.body).into_owned()));
                }
                _ => {}
            }
        }
        // Timely notes every message here, for a scheduler.
        self.allocator.events().borrow_mut().clear();
    }

    /// The result of the exchange, unless it must wait.
    fn try_to_finish(&mut self) -> Option<Result<Parcels, Lost>> {
        // Read before receiving, so that whatever came ahead of the bad news counts.
        let (watch, lost) = (self.watch, self.watch.lost());
        let left: Vec<_> = watch.hosts.peers().filter(|&peer| watch.has_left(peer)).collect();
        self.receive();
        if self.trays.iter().all(|tray| !tray.whole.is_empty()) {
            return Some(Ok(self.trays.iter_mut().filter_map(|tray| tray.whole.pop_front()).collect()));
        }
        let awaited = left.into_iter().find(|&peer| self.trays[peer].whole.is_empty());
        let lost = lost.or_else(|| awaited.map(|peer| watch.lose(peer, "left before the others had finished")));
        lost.cloned().map(Err)
    }
}
