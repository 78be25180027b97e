//! The channels: an array for the messages from one agent type to another, or the events from one task to another.

use std::collections::BTreeMap;

use super::code::{Code, storage};
use super::model::Mover;
use super::names::Namer;
use crate::data::{Type, Value};
use crate::source::Name;
use crate::tasks::Program;
use crate::tasks::program::{Route, Task};

#[derive(Default)]
pub(super) struct Channels {
    /// The `mtype` of each message and event.
    pub kinds: BTreeMap<Name, String>,
    /// Only those that something is sent on.
    pub all: Vec<Channel>,
}

/// With a buffer, each ordered pair of instances has an element. With none, each receiver has.
pub(super) struct Channel {
    pub name: String,
    pub route: Route,
    /// The tasks that send on it. For events there is one.
    pub senders: Vec<usize>,
    /// The instances that can send to one receiver.
    pub sources: Value,
    pub receivers: Value,
    /// Whether the sender's number goes with each message, as its first argument.
    pub names_sender: bool,
    /// The types that each argument must hold.
    arguments: Vec<Vec<Type>>,
}

impl Channels {
    /// `tasks` are the names of the proctypes.
    pub fn new(program: &Program, tasks: &[String], namer: &mut Namer) -> Self {
        let mut channels = Self::default();
        for (sender, task) in program.tasks.iter().enumerate() {
            for signal in task.transmissions().map(|it| &program.signals[it.signal]) {
                channels.kinds.entry(signal.name.name).or_insert_with(|| namer.word(program.spelling(signal.name)));
                let at = channels.position(signal.route, sender).unwrap_or_else(|| {
                    channels.all.push(Channel::new(program, (signal.route, sender), tasks, namer));
                    channels.all.len() - 1
                });
                let Channel { senders, arguments, .. } = &mut channels.all[at];
                senders.extend((!senders.contains(&sender)).then_some(sender));
                arguments.resize(arguments.len().max(signal.arguments.len()), Vec::new());
                arguments.iter_mut().zip(&signal.arguments).for_each(|(types, &of)| types.push(of));
            }
        }
        channels
    }

    fn position(&self, route: Route, sender: usize) -> Option<usize> {
        self.all
            .iter()
            .position(|it| it.route == route && (matches!(route, Route::Message(..)) || it.senders == [sender]))
    }

    /// The one that the task `sender` uses for `route`.
    pub fn from(&self, route: Route, sender: usize) -> &Channel {
        &self.all[self.position(route, sender).expect("each transmission has a channel")]
    }

    pub fn declarations(&self, buffer: usize) -> String {
        let kinds = Vec::from_iter(self.kinds.values().map(String::as_str)).join(", ");
        let kinds = if kinds.is_empty() { kinds } else { format!("mtype = {{ {kinds} }};\n") };
        self.all.iter().fold(kinds, |text, channel| text + &channel.declaration(buffer))
    }
}

impl Channel {
    fn new(program: &Program, (route, sender): (Route, usize), tasks: &[String], namer: &mut Namer) -> Self {
        let agents = &program.vocabulary.agents;
        let (from, to, sources, receivers) = match route {
            Route::Message(from, to) => {
                let (from, to) = (agents[from], agents[to]);
                (program.spelling(from.name), program.spelling(to.name), from.count, to.count)
            }
            Route::Event(to) => (&*tasks[sender], &*tasks[to], 1, agents[program.tasks[to].agent].count),
        };
        let (name, names_sender) = (namer.variable(&format!("{from}_to_{to}")), program.buffer == 0 && sources > 1);
        let (sources, receivers) = (sources as Value, receivers as Value);
        Self { name, route, senders: Vec::new(), sources, receivers, names_sender, arguments: Vec::new() }
    }

    pub fn len(&self) -> Value {
        self.receivers * if self.names_sender { 1 } else { self.sources }
    }

    fn declaration(&self, buffer: usize) -> String {
        let fields = ["mtype"].into_iter().chain(self.names_sender.then_some("byte"));
        let fields = Vec::from_iter(fields.chain(self.arguments.iter().map(|types| storage(types.iter().copied()))));
        let length = if self.len() > 1 { format!("[{}]", self.len()) } else { String::new() };
        format!("chan {}{length} = [{buffer}] of {{ {} }};\n", self.name, fields.join(", "))
    }

    /// The element for what the instance `from` sends to the instance `to`.
    pub fn element(&self, from: &Code, to: &Code) -> String {
        let index = match (self.names_sender || self.sources == 1, self.receivers) {
            _ if self.len() == 1 => return self.name.clone(),
            (true, _) => to.plus(-1),
            (false, 1) => from.plus(-1),
            (false, receivers) => {
                let row = from.plus(-1).arithmetic("*", &Code::number(receivers), Value::saturating_mul);
                row.arithmetic("+", &to.plus(-1), Value::saturating_add)
            }
        };
        format!("{}[{index}]", self.name)
    }

    /// All fields of a message but its kind, each after a comma. `filler` stands for the arguments that it lacks.
    pub fn fields(&self, sender: String, mut arguments: Vec<String>, filler: &str) -> String {
        arguments.resize(self.arguments.len(), filler.to_owned());
        self.names_sender.then_some(sender).into_iter().chain(arguments).map(|field| format!(",{field}")).collect()
    }
}

impl Mover<'_> {
    /// The channels that only it takes from (`xr`) or sends on (`xs`), each with the symbol for that. No other process
    /// can then get in its way, which SPIN's reduction must be told.
    pub fn exclusive_uses(self) -> Vec<(&'static str, String, char)> {
        let program = self.model.program;
        let has_globals = self.proctype.variables.iter().any(|it| it.is_global);
        let mut uses = Vec::new();
        for channel in self.model.channels.all.iter().filter(|_| program.buffer > 0 && !has_globals) {
            let takes = |task: &Task| {
                task.transitions.iter().filter_map(|it| it.taken()).any(|it| program.signals[it].route == channel.route)
            };
            let takers = Vec::from_iter((0..program.tasks.len()).filter(|&it| takes(&program.tasks[it])));
            // A task with priority looks into its channels without taking, which SPIN does not allow for these.
            if takers.iter().any(|&it| program.tasks[it].has_priority) {
                continue;
            }
            let numbers = |count| (1..=count).map(Code::number);
            if takers == [self.index] {
                uses.extend(numbers(channel.sources).map(|from| ("xr", channel.element(&from, self.own), '?')));
            }
            if channel.senders == [self.index] {
                let is_event = matches!(channel.route, Route::Event(_));
                let receivers = if is_event { vec![self.own.clone()] } else { numbers(channel.receivers).collect() };
                uses.extend(receivers.iter().map(|to| ("xs", channel.element(self.own, to), '!')));
            }
        }
        uses
    }
}
