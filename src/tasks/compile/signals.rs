//! Works out what each message and event carries. Nothing declares that: it follows from what is sent.

use ahash::AHashMap;

use crate::data::{Sort, Type, Value, Vocabulary};
use crate::model::Ident;
use crate::source::{Diagnostic, Name, Span};
use crate::tasks::program::{Route, Signal};

#[derive(Default)]
pub(super) struct Signals {
    all: Vec<Known>,
    positions: AHashMap<(Name, Route), usize>,
    /// For the name of each message, and of each event, its number of arguments and the place that says so.
    arities: AHashMap<(Name, bool), (usize, Span)>,
    /// The transition that is being checked.
    current: usize,
    /// Whether a number that grows now may grow without end.
    widens: bool,
    grown: Vec<usize>,
}

struct Known {
    signal: Signal,
    /// For each argument, what first gave it a sort.
    origins: Vec<Option<Span>>,
    takers: Vec<usize>,
}

impl Signals {
    pub fn begin(&mut self, transition: usize, widens: bool) {
        (self.current, self.widens) = (transition, widens);
    }

    /// The transitions that take a signal whose types have grown since the last call.
    pub fn outdated(&mut self) -> impl Iterator<Item = usize> {
        self.grown.drain(..).flat_map(|signal| self.all[signal].takers.iter().copied())
    }

    /// The position of a signal that is written with `arity` arguments.
    pub fn find(&mut self, name: Ident, route: Route, arity: usize, words: &Vocabulary) -> Result<usize, Diagnostic> {
        let is_event = matches!(route, Route::Event(_));
        let (known, span) = *self.arities.entry((name.name, is_event)).or_insert((arity, name.span));
        if known != arity {
            let counted = |count| if count == 1 { "1 argument".to_owned() } else { format!("{count} arguments") };
            let what = if is_event { "event" } else { "message" };
            let message = format!("the {what} `{}` has {} here", &words.names[name.name], counted(arity));
            return Err(Diagnostic::new(message).at(name.span, "").at(span, format!("it has {} here", counted(known))));
        }
        Ok(*self.positions.entry((name.name, route)).or_insert_with(|| {
            let signal = Signal { name, route, arguments: vec![Type::UNKNOWN; arity] };
            self.all.push(Known { signal, origins: vec![None; arity], takers: Vec::new() });
            self.all.len() - 1
        }))
    }

    /// The types that the current transition gets from a signal, as far as they are known.
    pub fn take(&mut self, signal: usize) -> &[Type] {
        let known = &mut self.all[signal];
        if let Err(place) = known.takers.binary_search(&self.current) {
            known.takers.insert(place, self.current);
        }
        &known.signal.arguments
    }

    /// Makes room in an argument of a signal for the values of `given`.
    pub fn give(
        &mut self,
        (signal, argument): (usize, usize),
        (given, span): (Type, Span),
        words: &Vocabulary,
    ) -> Result<(), Diagnostic> {
        let Known { signal: Signal { name, arguments, .. }, origins, .. } = &mut self.all[signal];
        let before = arguments[argument];
        let Some(mut joined) = before.join(given) else {
            let message = format!("argument {} of `{}` has two types", argument + 1, &words.names[name.name]);
            let error = Diagnostic::new(message).at(span, format!("this is {}", words.describe(given.sort)));
            return Err(error.at(origins[argument].unwrap_or(span), format!("this is {}", words.describe(before.sort))));
        };
        if joined == before {
            return Ok(());
        }
        if self.widens && joined.sort == Sort::Number {
            joined = Type::numbers(Value::MIN, Value::MAX);
        }
        if joined.sort != before.sort {
            origins[argument] = Some(span);
        }
        arguments[argument] = joined;
        self.grown.push(signal);
        Ok(())
    }

    pub fn finish(self) -> Vec<Signal> {
        self.all.into_iter().map(|known| known.signal).collect()
    }
}
