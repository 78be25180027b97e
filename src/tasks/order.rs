//! Tries one order of steps that cannot affect each other.
//!
//! A set of movers is *stubborn* in a state if, whatever the others do meanwhile, its steps stay the same and commute
//! with theirs. It is enough to try the steps of such a set. Each mover says which others it needs beside it.

use ahash::AHashMap;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Tasks;
use super::layout::Position;
use super::moves::NONE;
use super::program::{Action, Deed, Receivers, Route, Sender, Task, Transition, Trigger};
use super::steps::{Finder, Part, Step};
use crate::data::{Choices, Term};
use crate::machine::Order;

/// A set of movers. Where there are more than it has bits, those that share a bit are taken together.
type Movers = u64;

fn bit(mover: usize) -> Movers {
    1 << (mover % Movers::BITS as usize)
}

pub(super) struct Needs {
    pub order: Order,
    /// For each mover and position, those that it needs whatever the queues hold.
    fixed: Vec<Vec<Movers>>,
    /// For each queue, those that can add to it, and those that can take from it.
    ends: Vec<[Movers; 2]>,
    /// For each task, the transitions of which each cycle of states fires one, if that is wanted.
    closers: Vec<Vec<bool>>,
}

/// What the tasks can do to each other.
struct Contacts<'a> {
    tasks: &'a Tasks<'a>,
    /// For each signal, the tasks that transmit it, and those that take it.
    users: Vec<[Vec<usize>; 2]>,
    /// For each task, the shared slots that it reads anywhere, and those that it writes.
    touches: Vec<[Vec<usize>; 2]>,
}

impl Needs {
    /// Nothing, if every order is to be tried.
    pub fn new(tasks: &Tasks, order: Order) -> Option<Self> {
        let (layout, contacts) =
            (&tasks.layout, (order != Order::Every && tasks.layout.movers.len() > 1).then(|| Contacts::new(tasks))?);
        let positions = |mover: usize| layout.shapes[layout.movers[mover].task].positions.iter();
        let fixed = (0..layout.movers.len()).map(|mover| {
            let always = bit(mover) | contacts.prioritised_receivers(mover);
            positions(mover).map(|&position| always | contacts.needs(mover, position)).collect()
        });
        let ends = layout.queues.all.iter().map(|queue| {
            let signals = &layout.queues.channels[queue.channel].signals;
            let uses = |side: usize, mover: usize| {
                signals.iter().any(|it| contacts.users[it.0][side].contains(&layout.movers[mover].task))
            };
            [(0, queue.from), (1, queue.to)].map(|(side, party)| all(party.movers(layout).filter(|&it| uses(side, it))))
        });
        let closers =
            tasks.program.tasks.iter().filter(|_| order == Order::FewOffCycles).map(|task| closers(tasks, task));
        Some(Self { order, fixed: fixed.collect(), ends: ends.collect(), closers: closers.collect() })
    }

    pub fn closes_cycle(&self, task: usize, transition: usize) -> bool {
        self.closers.get(task).is_some_and(|closers| closers[transition])
    }

    /// Whether the steps that `mover` makes in `state` are a stubborn set with nothing visible.
    pub fn lets_go_alone(&self, finder: &Finder, mover: usize, state: &[u64]) -> bool {
        let mut own = finder.steps.iter().filter(|step| step.maker.mover as usize == mover).peekable();
        finder.situations.len() <= Movers::BITS as usize
            && needed_now(finder, self, mover, state) == bit(mover)
            && own.peek().is_some()
            && own.all(|step| !step.is_visible(finder))
    }
}

impl Step {
    fn is_visible(&self, finder: &Finder) -> bool {
        let [one, other] = self.both_acts().map(|act| &finder.tables.moves[act as usize]);
        one.is_visible | other.is_visible
            || !finder.machine.watching.is_deaf() && finder.transfers(self).any(|letter| letter != 0)
    }

    fn movers(&self) -> Movers {
        let of = |part: Part| if part.is_there() { bit(part.mover as usize) } else { 0 };
        of(self.maker) | of(self.taker)
    }
}

fn all(movers: impl Iterator<Item = usize>) -> Movers {
    movers.fold(0, |all, mover| all | bit(mover))
}

impl<'a> Contacts<'a> {
    fn new(tasks: &'a Tasks<'a>) -> Self {
        let mut users = vec![[Vec::new(), Vec::new()]; tasks.program.signals.len()];
        let mut touches = Vec::new();
        for (at, task) in tasks.program.tasks.iter().enumerate() {
            task.transmissions().for_each(|transmission| users[transmission.signal][0].push(at));
            task.transitions.iter().filter_map(Transition::taken).for_each(|signal| users[signal][1].push(at));
            touches.push(Self::touched(tasks, task, task.transitions.iter().map(|it| (it, None))));
        }
        users.iter_mut().flatten().for_each(Vec::dedup);
        Self { tasks, users, touches }
    }

    /// The shared slots that are read, and those that are written, by transitions from their starts or from a transmission on.
    fn touched<'t>(
        tasks: &Tasks,
        task: &'t Task,
        parts: impl Iterator<Item = (&'t Transition, Option<usize>)>,
    ) -> [Vec<usize>; 2] {
        let mut slots = [Vec::new(), Vec::new()];
        for (transition, from) in parts {
            let actions =
                || transition.actions[from.unwrap_or(0)..].iter().chain(&task.states[transition.target].entry);
            let terms = transition.guards().filter(|_| from.is_none()).chain(actions().flat_map(Action::terms));
            slots[0].extend(terms.flat_map(|typed| typed.term.reads()));
            slots[1]
                .extend(actions().filter_map(|it| if let Deed::Set(slot, _) = it.deed { Some(slot) } else { None }));
        }
        for slots in &mut slots {
            slots.retain(|slot| (1..=tasks.program.agents[task.agent].variables.len()).contains(slot));
            slots.sort_unstable();
            slots.dedup();
        }
        slots
    }

    fn needs(&self, mover: usize, position: Position) -> Movers {
        let Tasks { program, layout, .. } = self.tasks;
        let (instance, task) = (layout.movers[mover].instance, &program.tasks[layout.movers[mover].task]);
        let parts = match position {
            Position::Resting(state) => Vec::from_iter(task.states[state].transitions.clone().map(|it| (it, None))),
            Position::Transmitting { transition, action, .. } => vec![(transition, Some(action))],
        };
        let parts = || parts.iter().map(|&(transition, from)| (&task.transitions[transition], from));
        let [reads, writes] = Self::touched(self.tasks, task, parts());
        let conflicts = |&sibling: &usize| {
            let [their_reads, their_writes] = &self.touches[layout.movers[sibling].task];
            reads.iter().chain(&writes).any(|it| their_writes.contains(it))
                || writes.iter().any(|it| their_reads.contains(it))
        };
        let senders =
            parts().filter(|(_, from)| from.is_none() && program.buffer == 0).map(|it| self.senders(instance, it.0));
        senders.fold(all(layout.instances[instance].movers.clone().filter(conflicts)), |needs, senders| needs | senders)
    }

    /// Those whose transmissions a transition of `instance` can take.
    fn senders(&self, instance: usize, transition: &Transition) -> Movers {
        let Tasks { program, layout, .. } = self.tasks;
        let Trigger::Take(signal, sender) = &transition.trigger else { return 0 };
        let instances = match (program.signals[*signal].route, sender) {
            (Route::Event(_), _) => instance..instance + 1,
            (Route::Message(from, _), Sender::One(sender))
                if let Some(number) = self.fixed_instance(instance, &sender.term) =>
            {
                layout.instance(from, number)..layout.instance(from, number) + 1
            }
            (Route::Message(from, _), _) => layout.instances_of(from),
        };
        all(instances.flat_map(|instance| self.users[*signal][0].iter().map(move |&task| layout.mover(instance, task))))
    }

    /// The instance that `term` gives in `instance`, if it reads no variable.
    fn fixed_instance(&self, instance: usize, term: &Term) -> Option<i64> {
        let own = [self.tasks.layout.instances[instance].number];
        term.reads()
            .iter()
            .all(|&slot| slot == 0)
            .then(|| term.evaluate(&own, &mut Choices::default()).ok())?
            .filter(|&it| it > 0)
    }

    /// A task with priority loses steps as soon as a transmission waits for it.
    fn prioritised_receivers(&self, mover: usize) -> Movers {
        let Tasks { program, layout, .. } = self.tasks;
        let own = layout.movers[mover].instance;
        let receivers = program.tasks[layout.movers[mover].task].transmissions().flat_map(|sent| {
            let instances = if let Receivers::Own = sent.to {
                own..own + 1
            } else {
                layout.instances_of(program.receiver(sent.signal))
            };
            let takers = self.users[sent.signal][1].iter().filter(|&&task| program.tasks[task].has_priority);
            takers.flat_map(move |&task| instances.clone().map(move |instance| layout.mover(instance, task)))
        });
        all(receivers)
    }
}

/// In a cycle of states, each task that moves goes round. A transition that surely talks to an earlier agent type
/// makes that go round too, so only the cycles without such a transition need one of their own.
fn closers(tasks: &Tasks, task: &Task) -> Vec<bool> {
    let program = &tasks.program;
    let rank = |agent: usize| (program.vocabulary.agents[agent].count, agent);
    let is_earlier = |signal: usize| matches!(program.signals[signal].route, Route::Message(from, to) if rank(from).min(rank(to)) < rank(task.agent));
    let talks_to_earlier = |transition: &Transition| {
        let sent = transition.transmissions().filter(|it| !matches!(it.to, Receivers::Set(_))).map(|it| it.signal);
        transition.taken().into_iter().chain(sent).any(is_earlier)
    };
    let mut graph = DiGraph::<(), ()>::new();
    task.states.iter().for_each(|_| _ = graph.add_node(()));
    let own = task.transitions.iter().filter(|it| !talks_to_earlier(it));
    graph.extend_with_edges(own.map(|it| (NodeIndex::new(it.source), NodeIndex::new(it.target))));
    let mut finished = AHashMap::new();
    let mut search = petgraph::visit::DfsPostOrder::empty(&graph);
    for start in graph.node_indices() {
        search.move_to(start);
        while let Some(state) = search.next(&graph) {
            finished.insert(state.index(), finished.len());
        }
    }
    task.transitions.iter().map(|it| !talks_to_earlier(it) && finished[&it.source] <= finished[&it.target]).collect()
}

/// One thread's scratch for finding stubborn sets.
#[derive(Default)]
pub(super) struct Stubborn {
    /// For each step, its movers.
    movers: Vec<Movers>,
}

impl Stubborn {
    /// Keeps the steps of the stubborn set that has fewest.
    pub fn narrow(&mut self, finder: &mut Finder, needs: &Needs, state: &[u64]) {
        if finder.steps.len() < 2 || finder.steps[0].parts().any(|part| finder.act(part).is_stalled) {
            return;
        }
        self.movers.clear();
        self.movers.extend(finder.steps.iter().map(|step| step.movers()));
        let active = self.movers.iter().fold(0, |all, movers| all | movers);
        // A set with one of these is of no use: it has a visible step, or is no smaller than one that was tried.
        let mut spoilt =
            finder.steps.iter().zip(&self.movers).filter(|it| it.0.is_visible(finder)).fold(0, |all, it| all | it.1);
        let (mut best, mut fewest) = (active, finder.steps.len());
        let mut known = [0; Movers::BITS as usize];
        while active & !spoilt != 0 && fewest > 1 {
            let seed = bit((active & !spoilt).trailing_zeros() as usize);
            let (mut set, mut done) = (seed, 0);
            while set != done && set & spoilt == 0 {
                let next = (set & !done).trailing_zeros() as usize;
                if known[next] == 0 {
                    let movers = (next..finder.situations.len()).step_by(Movers::BITS as usize);
                    known[next] = movers.fold(0, |all, mover| all | needed_now(finder, needs, mover, state));
                }
                (set, done) = (set | known[next], done | bit(next));
            }
            let count =
                if set & spoilt == 0 { self.movers.iter().filter(|&movers| movers & set != 0).count() } else { fewest };
            if count < fewest {
                (best, fewest) = (set, count);
            }
            spoilt |= seed;
        }
        let mut movers = self.movers.iter();
        finder.steps.retain(|_| movers.next().is_some_and(|movers| movers & best != 0));
    }
}

/// Those that `mover` needs in `state`.
fn needed_now(finder: &Finder, needs: &Needs, mover: usize, state: &[u64]) -> Movers {
    let (tables, queues) = (&finder.tables, &finder.machine.tasks.layout.queues);
    let situation = &tables.situations[finder.situations[mover] as usize];
    let mut needed = needs.fixed[mover][situation.position as usize];
    let parcel = situation.moves.clone().map(|act| tables.moves[act as usize].parcel).find(|&parcel| parcel != NONE);
    match parcel.map(|parcel| &tables.parcels[parcel as usize]) {
        Some(parcel) if queues.all.is_empty() => needed |= all(parcel.receivers.clone()),
        Some(parcel) => {
            let [adders, takers] = needs.ends[parcel.queue];
            needed |= adders | if queues.all[parcel.queue].is_full(state) { takers } else { 0 };
        }
        None if situation.listens != 0 => {
            for &queue in &queues.incoming[mover] {
                let [adders, takers] = needs.ends[queue];
                needed |= takers | if queues.all[queue].is_empty(state) { adders } else { 0 };
            }
        }
        None => {}
    }
    needed
}
