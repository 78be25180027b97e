//! The queues of a system with a buffer: one for each pair that has anything to say.

use std::collections::BTreeMap;
use std::ops::Range;

use super::bits::{Bits, Field, bits_for};
use super::layout::{Layout, MOST_BITS};
use super::program::{Program, Route};
use crate::data::Value;

#[derive(Default)]
pub(super) struct Queues {
    pub all: Vec<Queue>,
    pub channels: Vec<Channel>,
    /// For each mover, the queues from which it takes anything.
    pub incoming: Vec<Vec<usize>>,
    /// The bit after the last queue.
    pub end: usize,
    positions: ahash::AHashMap<(usize, Party, Party), usize>,
    /// For a task and a signal that it transmits, the channel and the signal's tag there.
    tags: ahash::AHashMap<(usize, usize), (usize, u64)>,
}

/// What is at one end of a queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Party {
    /// Any task of this instance, for messages.
    Instance(usize),
    /// This one, for events.
    Mover(usize),
}

pub(super) struct Queue {
    pub channel: usize,
    pub from: Party,
    pub to: Party,
    pub bits: Bits,
    /// The first place. The others follow it, and those that are in use come first.
    pub head: Bits,
    /// The bits of the head that tell its signal. They are zero in an empty place.
    pub tag: Bits,
}

/// How the queues between two agent types, or two tasks, hold a signal in a place.
pub(super) struct Channel {
    /// By tag, from 1, each with the fields of its arguments.
    pub signals: Vec<(usize, Vec<Field>)>,
    bits: usize,
}

/// A message or an event on its way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Message {
    pub signal: usize,
    pub from: Party,
    pub to: Party,
    pub arguments: Vec<Value>,
}

impl Party {
    pub fn movers(self, layout: &Layout) -> Range<usize> {
        match self {
            Party::Instance(instance) => layout.instances[instance].movers.clone(),
            Party::Mover(mover) => mover..mover + 1,
        }
    }

    pub fn instance(self, layout: &Layout) -> usize {
        layout.movers[self.movers(layout).start].instance
    }
}

impl Queues {
    /// They come after the bits that `layout` has so far. Past the limit on bits, some are left out.
    pub fn new(program: &Program, layout: &Layout) -> Self {
        let mut queues = Self { incoming: vec![Vec::new(); layout.movers.len()], end: layout.bits, ..Self::default() };
        // A channel is known by what sends, and by the route.
        let mut routes = BTreeMap::<(Option<usize>, usize, usize), Vec<(usize, usize)>>::new();
        for (task, written) in program.tasks.iter().enumerate().filter(|_| program.buffer > 0) {
            for signal in written.transmissions().map(|transmission| transmission.signal) {
                let key = match program.signals[signal].route {
                    Route::Message(from, to) => (None, from, to),
                    Route::Event(to) => (Some(task), written.agent, to),
                };
                routes.entry(key).or_default().push((task, signal));
            }
        }
        for ((poster, from, to), uses) in routes {
            let channel = queues.add_channel(program, &uses);
            for sender in layout.instances_of(from) {
                let pairs = match poster {
                    Some(task) => vec![[task, to].map(|task| Party::Mover(layout.mover(sender, task)))],
                    None => layout.instances_of(to).map(|to| [sender, to].map(Party::Instance)).collect(),
                };
                pairs.into_iter().for_each(|pair| queues.add(program, layout, channel, pair));
                if queues.end > MOST_BITS {
                    return queues;
                }
            }
        }
        queues
    }

    /// The queue that a message of `task` goes into, and the bits of a place that holds it.
    pub fn encode(&self, task: usize, message: &Message) -> (usize, Vec<u64>) {
        let (channel, tag) = self.tags[&(task, message.signal)];
        let queue = self.positions[&(channel, message.from, message.to)];
        let mut place = vec![0; self.channels[channel].bits.div_ceil(64)];
        place[0] = tag;
        let fields = &self.channels[channel].signals[tag as usize - 1].1;
        fields.iter().zip(&message.arguments).for_each(|(field, &value)| field.set(&mut place, value));
        (queue, place)
    }

    /// The places of a queue that are in use, each with its signal and the fields of the arguments within it.
    pub fn places(&self, queue: usize, state: &[u64]) -> impl Iterator<Item = (Bits, usize, &[Field])> {
        let queue = &self.all[queue];
        queue.offsets().map_while(|offset| {
            let tag = queue.tag.within(offset).get(state).checked_sub(1)?;
            let (signal, fields) = &self.channels[queue.channel].signals[tag as usize];
            Some((queue.head.within(offset), *signal, &fields[..]))
        })
    }

    /// What a queue holds, from its head on.
    pub fn messages(&self, queue: usize, state: &[u64]) -> impl Iterator<Item = Message> {
        let Queue { from, to, .. } = self.all[queue];
        self.places(queue, state).map(move |(place, signal, fields)| {
            let arguments = fields.iter().map(|field| field.within(place.start).get(state)).collect();
            Message { signal, from, to, arguments }
        })
    }

    fn add_channel(&mut self, program: &Program, uses: &[(usize, usize)]) -> usize {
        let mut used = Vec::from_iter(uses.iter().map(|&(_, signal)| signal));
        used.sort_unstable();
        used.dedup();
        for &(task, signal) in uses {
            let tag = used.partition_point(|&other| other <= signal) as u64;
            self.tags.insert((task, signal), (self.channels.len(), tag));
        }
        let mut channel = Channel { signals: Vec::new(), bits: 0 };
        for &signal in &used {
            let mut next = bits_for(used.len());
            let fields = program.signals[signal].arguments.iter().map(|&of| Field::take(&mut next, of)).collect();
            channel.signals.push((signal, fields));
            channel.bits = channel.bits.max(next);
        }
        self.channels.push(channel);
        self.channels.len() - 1
    }

    fn add(&mut self, program: &Program, layout: &Layout, channel: usize, [from, to]: [Party; 2]) {
        let Channel { signals, bits: width } = &self.channels[channel];
        let bits = Bits::take(&mut self.end, program.buffer * width);
        let is_carried = |taken: usize| signals.binary_search_by_key(&taken, |it| it.0).is_ok();
        for mover in to.movers(layout) {
            let transitions = &program.tasks[layout.movers[mover].task].transitions;
            if transitions.iter().filter_map(|transition| transition.taken()).any(is_carried) {
                self.incoming[mover].push(self.all.len());
            }
        }
        self.positions.insert((channel, from, to), self.all.len());
        let (head, tag) = (Bits { count: *width, ..bits }, Bits { count: bits_for(signals.len()), ..bits });
        self.all.push(Queue { channel, from, to, bits, head, tag });
    }
}

impl Queue {
    #[inline(always)]
    pub fn is_empty(&self, state: &[u64]) -> bool {
        self.tag.get(state) == 0
    }

    #[inline(always)]
    pub fn is_full(&self, state: &[u64]) -> bool {
        self.tag.within(self.bits.count - self.head.count).get(state) != 0
    }

    /// Adds a place as [`Queues::encode`] gives it. There must be room.
    #[inline(always)]
    pub fn push(&self, state: &mut [u64], place: &[u64]) {
        let mut free = 0;
        while self.tag.within(free).get(state) != 0 {
            free += self.head.count;
        }
        Bits { start: 0, ..self.head }.copy(place, state, self.head.start + free);
    }

    /// Writes the queue of `state` to `target`, less its head.
    #[inline(always)]
    pub fn pop(&self, state: &[u64], target: &mut [u64]) {
        let rest = Bits { start: self.head.end(), count: self.bits.count - self.head.count };
        rest.copy(state, target, self.bits.start);
        self.head.within(rest.count).fill(target, false);
    }

    fn offsets(&self) -> impl Iterator<Item = usize> {
        (0..self.bits.count).step_by(self.head.count)
    }
}
