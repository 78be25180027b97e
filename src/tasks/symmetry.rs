//! Gives one state for all that differ only in the numbers of like instances.
//!
//! Instances are alike unless something tells them apart: an index, or the order of a multicast that can still come. They are sorted by
//! what a state says of them, and where that leaves a tie between some that know others, each way is tried.

use smallvec::SmallVec;

use super::Tasks;
use super::bits::{Bits, Field};
use super::layout::Position;
use super::program::Action;
use super::queues::Party;
use super::watch::Watching;
use crate::data::{Family, Sort, Value, members};

pub(super) struct Symmetry<'a> {
    tasks: &'a Tasks<'a>,
    /// For each agent type, whether its instances are alike.
    is_alike: Vec<bool>,
    /// Those that belong to such instances, or can name one.
    blocks: Vec<Block>,
}

/// The bits of an instance or a queue.
struct Block {
    bits: Bits,
    kind: Kind,
    /// The same for all blocks that a renumbering can exchange.
    role: u64,
    /// The like instances that it belongs to, each with the distance to the block of the next instance.
    owners: SmallVec<[(usize, usize); 2]>,
    can_name: bool,
}

#[derive(Clone, Copy)]
enum Kind {
    Instance(usize),
    Queue(usize),
}

/// A field that names like instances.
#[derive(Clone, Copy)]
struct Reference {
    block: usize,
    /// From the start of the block.
    field: Field,
    agent: usize,
    value: Value,
}

/// Something that a state says of up to three instances.
struct Link {
    label: u64,
    instances: SmallVec<[usize; 3]>,
}

impl<'a> Symmetry<'a> {
    /// Nothing, if no instances are alike. It is for the states after the last multicast, unless it `minds_multicasts`.
    pub fn new(tasks: &'a Tasks<'a>, watching: &Watching, minds_multicasts: bool) -> Option<Self> {
        let Tasks { program, layout, .. } = tasks;
        let mut is_alike = Vec::from_iter(program.vocabulary.agents.iter().map(|agent| agent.count > 1));
        watching.singled_out().into_iter().for_each(|agent| is_alike[agent] = false);
        for task in &program.tasks {
            let entries = task.states.iter().flat_map(|state| &state.entry).flat_map(Action::terms);
            let terms =
                task.transitions.iter().flat_map(|it| it.guards().chain(it.actions.iter().flat_map(Action::terms)));
            entries
                .chain(terms)
                .flat_map(|typed| typed.term.indexed_agents())
                .for_each(|agent| is_alike[agent] = false);
            let multicasts = task.transmissions().filter(|it| minds_multicasts && it.is_multicast());
            multicasts.for_each(|multicast| is_alike[program.receiver(multicast.signal)] = false);
        }
        let mut symmetry = Self { tasks, is_alike, blocks: Vec::new() };
        for (at, instance) in layout.instances.iter().enumerate() {
            let shapes = layout.shapes[program.agents[instance.agent].tasks.clone()].iter();
            let mut fields = shapes.flat_map(|shape| shape.fields());
            let can_name = fields.any(|field| symmetry.named_by(field).is_some());
            symmetry.add(Kind::Instance(at), instance.bits, (0, &[(at, instance.bits.count)]), can_name);
        }
        for (at, queue) in layout.queues.all.iter().enumerate() {
            let mut fields = layout.queues.channels[queue.channel].signals.iter().flat_map(|it| &it.1);
            let can_name = fields.any(|&field| symmetry.named_by(field).is_some());
            let ([from, to], size) = ([queue.from, queue.to].map(|party| party.instance(layout)), queue.bits.count);
            let row = size * layout.instances_of(layout.instances[to].agent).len();
            let owners = if let Party::Mover(_) = queue.to { &[(from, size)][..] } else { &[(from, row), (to, size)] };
            symmetry.add(Kind::Queue(at), queue.bits, (1 + queue.channel, owners), can_name);
        }
        symmetry.is_alike.contains(&true).then_some(symmetry)
    }

    fn add(&mut self, kind: Kind, bits: Bits, (family, owners): (usize, &[(usize, usize)]), can_name: bool) {
        let agent = |instance: usize| self.tasks.layout.instances[instance].agent;
        let stand_in = |it: usize| if self.is_alike[agent(it)] { self.tasks.layout.instance(agent(it), 1) } else { it };
        let role = owners.iter().fold(family as u64, |role, owner| mix(role, stand_in(owner.0) as u64));
        let owners = SmallVec::from_iter(owners.iter().copied().filter(|owner| self.is_alike[agent(owner.0)]));
        if bits.count > 0 && (can_name || !owners.is_empty()) {
            self.blocks.push(Block { bits, kind, role, owners, can_name });
        }
    }

    /// The agent type whose like instances a field names.
    fn named_by(&self, field: Field) -> Option<usize> {
        match field.of.sort {
            Sort::Member(Family::Agent(agent)) | Sort::Set(Family::Agent(agent)) if self.is_alike[agent] => Some(agent),
            _ => None,
        }
    }

    /// Calls `found` with the fields that a block has in `state`.
    fn fields(&self, block: &Block, state: &[u64], mut found: impl FnMut(Field)) {
        let layout = &self.tasks.layout;
        match block.kind {
            Kind::Queue(queue) => layout.queues.places(queue, state).for_each(|(place, _, fields)| {
                fields.iter().for_each(|field| found(field.within(place.start - block.bits.start)));
            }),
            Kind::Instance(instance) => {
                let (instance, mut shared) = (&layout.instances[instance], 0);
                for mover in instance.movers.clone() {
                    let shape = &layout.shapes[layout.movers[mover].task];
                    shape.variables[shared..].iter().copied().for_each(&mut found);
                    shared = self.tasks.program.agents[instance.agent].variables.len();
                    if let Position::Transmitting { transition, receivers, .. } = layout.position(mover, state) {
                        shape.transitions[transition].0.iter().copied().chain([receivers]).for_each(&mut found);
                    }
                }
            }
        }
    }
}

/// One thread's scratch.
#[derive(Default)]
pub(super) struct Sorter {
    /// The state, without what its references hold.
    plain: Vec<u64>,
    references: Vec<Reference>,
    /// Those that tie different instances together.
    links: Vec<Link>,
    /// The instances, by type and then by colour.
    sorted: Vec<usize>,
    /// For each instance, the one that it becomes.
    renumbering: Vec<usize>,
    candidate: Vec<u64>,
    best: Vec<u64>,
}

/// For each instance, a hash of all that is known of it.
type Colours = SmallVec<[u64; 32]>;

impl Sorter {
    pub fn sort(&mut self, symmetry: &Symmetry, state: &mut [u64]) {
        let colours = self.read(symmetry, state);
        self.best.clear();
        self.settle(symmetry, colours, state);
        state.copy_from_slice(&self.best);
    }

    fn read(&mut self, symmetry: &Symmetry, state: &[u64]) -> Colours {
        let layout = &symmetry.tasks.layout;
        let mut colours = Colours::from_elem(0, layout.instances.len());
        state.clone_into(&mut self.plain);
        self.references.clear();
        self.links.clear();
        for (at, block) in symmetry.blocks.iter().enumerate() {
            let first = self.references.len();
            if block.can_name {
                symmetry.fields(block, state, |field| {
                    let Some(agent) = symmetry.named_by(field) else { return };
                    let placed = field.within(block.bits.start);
                    self.references.push(Reference { block: at, field, agent, value: placed.get(state) });
                    placed.bits.set(&mut self.plain, 0);
                });
            }
            let mut link = |label: u64, named: Option<usize>| {
                let instances: SmallVec<[usize; 3]> = block.owners.iter().map(|owner| owner.0).chain(named).collect();
                match instances.split_first() {
                    Some((&one, rest)) if rest.iter().all(|&it| it == one) => {
                        colours[one] = colours[one].wrapping_add(label)
                    }
                    Some(_) => self.links.push(Link { label, instances }),
                    None => {}
                }
            };
            if block.bits.pieces().any(|piece| piece.get(&self.plain) != 0) {
                link(block.bits.pieces().fold(block.role, |hash, piece| mix(hash, piece.get(&self.plain))), None);
            }
            for reference in &self.references[first..] {
                let label = mix(!block.role, reference.field.bits.start as u64);
                reference.numbers().for_each(|number| link(label, Some(layout.instance(reference.agent, number))));
            }
        }
        colours
    }

    /// Keeps the least of the states that the instances give in the order of their colours, however ties are broken.
    fn settle(&mut self, symmetry: &Symmetry, mut colours: Colours, state: &[u64]) {
        let mut classes = self.rank(symmetry, &colours);
        while !self.links.is_empty() {
            self.spread(&mut colours);
            if std::mem::replace(&mut classes, self.rank(symmetry, &colours)) == classes {
                break;
            }
        }
        let instances = &symmetry.tasks.layout.instances;
        let is_tied = |&a: &usize, &b: &usize| colours[a] == colours[b] && instances[a].agent == instances[b].agent;
        let is_linked = |instance: &usize| self.links.iter().any(|link| link.instances.contains(instance));
        let tie = self.sorted.chunk_by(is_tied).find(|tie| tie.len() > 1 && is_linked(&tie[0]));
        let Some(tie) = tie.map(<[usize]>::to_vec) else {
            self.sorted.iter().enumerate().for_each(|(new, &old)| self.renumbering[old] = new);
            self.renumber(symmetry);
            if self.best.is_empty() || self.candidate < self.best {
                std::mem::swap(&mut self.best, &mut self.candidate);
            }
            return;
        };
        for &first in &tie {
            if first == tie[0] || !self.are_twins(symmetry, [tie[0], first], state) {
                let mut colours = colours.clone();
                colours[first] = mix(colours[first], 1);
                self.settle(symmetry, colours, state);
            }
        }
    }

    /// Sorts the like instances, and gives the number of their colours.
    fn rank(&mut self, symmetry: &Symmetry, colours: &Colours) -> usize {
        self.sorted.clear();
        self.sorted.extend(0..colours.len());
        self.renumbering.resize(colours.len(), 0);
        let alike = (0..symmetry.is_alike.len()).filter(|&agent| symmetry.is_alike[agent]);
        let ranked = alike.map(|agent| {
            let instances = &mut self.sorted[symmetry.tasks.layout.instances_of(agent)];
            instances.sort_unstable_by_key(|&instance| colours[instance]);
            instances.chunk_by(|&a, &b| colours[a] == colours[b]).count()
        });
        ranked.sum()
    }

    /// Adds to each colour those of the instances that it is linked to.
    fn spread(&self, colours: &mut Colours) {
        let before = colours.clone();
        for Link { label, instances } in &self.links {
            let hash = instances.iter().fold(*label, |hash, &instance| mix(hash, before[instance]));
            for (place, &instance) in instances.iter().enumerate() {
                colours[instance] = colours[instance].wrapping_add(mix(hash, place as u64));
            }
        }
    }

    /// Whether exchanging two instances leaves the state as it is.
    fn are_twins(&mut self, symmetry: &Symmetry, [one, other]: [usize; 2], state: &[u64]) -> bool {
        self.renumbering.iter_mut().enumerate().for_each(|(old, new)| *new = old);
        self.renumbering.swap(one, other);
        self.renumber(symmetry);
        self.candidate == state
    }

    fn renumber(&mut self, symmetry: &Symmetry) {
        let Self { plain, references, renumbering, candidate, .. } = self;
        let layout = &symmetry.tasks.layout;
        let start = |block: &Block| {
            block
                .owners
                .iter()
                .fold(block.bits.start, |start, &(old, step)| start + renumbering[old] * step - old * step)
        };
        candidate.clone_from(plain);
        for block in symmetry.blocks.iter().filter(|block| !block.owners.is_empty()) {
            block.bits.copy(plain, candidate, start(block));
        }
        for reference in references.iter() {
            let numbers = reference
                .numbers()
                .map(|it| layout.instances[renumbering[layout.instance(reference.agent, it)]].number);
            let value =
                if reference.is_set() { numbers.fold(0, |set, number| set | 1 << (number - 1)) } else { numbers.sum() };
            reference.field.within(start(&symmetry.blocks[reference.block])).set(candidate, value);
        }
    }
}

impl Reference {
    fn is_set(&self) -> bool {
        matches!(self.field.of.sort, Sort::Set(_))
    }

    fn numbers(&self) -> impl Iterator<Item = Value> {
        let (set, one) = if self.is_set() { (self.value, 0) } else { (0, self.value) };
        members(set).chain((one != 0).then_some(one))
    }
}

/// A hash that is the same on every machine. A collision would only leave like states apart.
fn mix(hash: u64, more: u64) -> u64 {
    let product = u128::from(hash ^ 0x9E37_79B9_7F4A_7C15) * u128::from(more ^ 0xD6E8_FEB8_6659_FD93);
    product as u64 ^ (product >> 64) as u64
}
