//! The run that shows a fault, as a sequence diagram.

use super::{Caption, Lifeline, Row, Sequence, Tone};
use crate::outcome::{Event, Fault, FaultKind};

const MOST_EXPECTED: usize = 6;

impl Sequence {
    /// The run that `faults` share, less its first `skipped` steps. Those who take part in this diagram of the
    /// reference keep their order, so that the two can be compared.
    pub(crate) fn run_of(&self, faults: &[&Fault], skipped: usize) -> Sequence {
        let fault = faults[0];
        let is_ignored = fault.is_ignored_percept();
        let expected = Vec::from_iter(faults.iter().flat_map(|fault| &fault.expected).filter(|_| !is_ignored));
        let shown = &expected[..expected.len().min(MOST_EXPECTED)];
        let events = || fault.run[skipped..].iter().map(|step| &step.event).chain(shown.iter().copied());
        let parties = ahash::AHashSet::from_iter(events().flat_map(|event| [&event.from, &event.to]).flatten());
        let lifelines = self.lifelines.iter().filter(|it| parties.contains(&it.caption.text));
        let mut run = Sequence { lifelines: lifelines.cloned().collect(), rows: Vec::new() };

        run.rows.extend(Row::skipping(skipped));
        for (number, step) in (1..).zip(&fault.run).skip(skipped) {
            let mut caption = Caption::new(format!("{number}. {}", step.event.name)).noted(step.remark());
            caption.steps.push(number);
            if number == fault.run.len() && fault.found.is_some() {
                caption.mark(Tone::Fault, if is_ignored { "ignored" } else { "deviates" });
            }
            run.add_event(&step.event, caption);
        }
        let (tone, ending) = match fault.kind {
            _ if is_ignored => (Tone::Fault, "no agent takes this percept"),
            FaultKind::TooShort if shown.is_empty() => (Tone::Fault, "the design stops here"),
            FaultKind::TooShort => (Tone::Fault, "the design stops here; expected next:"),
            FaultKind::NeverEnds => (Tone::Fault, "from here it can only go round for ever"),
            FaultKind::TooLong if shown.is_empty() => (Tone::Expected, "expected instead: the end"),
            FaultKind::TooLong => (Tone::Expected, "expected instead: the end, or"),
            _ => (Tone::Expected, "expected instead:"),
        };
        run.rows.push(Row::Banner(Caption::new(ending).toned(tone)));
        for &event in shown {
            let caption = Caption::new(&event.name).noted("expected").toned(Tone::Expected);
            match event.from {
                Some(_) => run.add_event(event, caption),
                // A scenario does not say whose step it is.
                None => run.rows.push(Row::Banner(caption)),
            }
        }
        let more = expected.len() - shown.len();
        run.rows.extend((more > 0).then(|| Row::Banner(Caption::new(format!("or {more} more")).toned(Tone::Expected))));
        run
    }

    fn add_event(&mut self, event: &Event, caption: Caption) {
        let from = match &event.from {
            Some(name) => self.party(name),
            None => self.lifeline(Lifeline::environment()),
        };
        let row = match &event.to {
            Some(name) => Row::Arrow { from, to: self.party(name), caption },
            None => Row::Within(from, caption),
        };
        self.rows.push(row);
    }

    fn party(&mut self, name: &str) -> usize {
        let known = self.lifelines.iter().position(|it| it.caption.text == name);
        known.unwrap_or_else(|| self.lifeline(Lifeline::inside(name)))
    }
}
