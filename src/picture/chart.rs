//! A run of a system, as a message sequence chart.

use ahash::AHashMap;

use super::{Caption, Lifeline, Row, Sequence, Tone};
use crate::outcome::{FaultKind, RunStep, StepKind, Trace};

/// So many stuck tasks get a box on their lifelines.
const MOST_STUCK: usize = 8;

/// The chart of `trace`, less its first `skipped` steps.
pub(super) fn chart(trace: Trace, skipped: usize) -> Sequence {
    let steps = trace.steps().skip(skipped);
    let parties = Trace::parties(steps.clone().map(|(_, step)| step));
    let columns = AHashMap::from_iter(parties.iter().copied().zip(0..));
    let mut chart = Sequence { lifelines: parties.into_iter().map(Lifeline::inside).collect(), rows: Vec::new() };
    chart.rows.extend(Row::skipping(skipped));
    for (number, step) in steps {
        if number == trace.run.len().max(skipped) + 1 {
            chart.rows.push(Row::Open("loop", Caption::new("for ever").toned(Tone::Fault)));
        }
        let mut row = row(step, number, &columns);
        if let (Row::Arrow { caption, .. } | Row::Within(_, caption) | Row::Banner(caption), true) =
            (&mut row, trace.goes_wrong_at(number))
        {
            caption.mark(Tone::Fault, "goes wrong here");
        }
        chart.rows.push(row);
    }
    chart.rows.extend((!trace.cycle.is_empty()).then_some(Row::Close));
    let Some(fault) = trace.fault else { return chart };
    for stuck in fault.stuck.iter().take(MOST_STUCK) {
        let (standing, why) =
            if fault.kind == FaultKind::Unreceived { ("rests", "unread") } else { ("stuck", "waiting for") };
        let caption = Caption::new(format!("{standing} in {}", stuck.state)).toned(Tone::Fault);
        let caption = caption.noted(format!("{why}: {}", stuck.blocked));
        let lifeline = chart.lifeline(Lifeline::inside(&stuck.task));
        chart.rows.push(Row::Within(lifeline, caption));
    }
    let more = fault.stuck.len().saturating_sub(MOST_STUCK);
    let more = if more > 0 { format!("{more} more are stuck") } else { String::new() };
    chart.rows.push(Row::Banner(Caption::new(fault.kind.words()).noted(more).toned(Tone::Fault)));
    chart
}

fn row(step: &RunStep, number: usize, columns: &AHashMap<&str, usize>) -> Row {
    let [from, to] = [&step.event.from, &step.event.to].map(|party| party.as_deref().map(|name| columns[name]));
    let mut caption = Caption::new(format!("{number}. {}", step.deed())).noted(step.remark());
    caption.steps.push(number);
    match (&step.kind, from, to) {
        (StepKind::Dequeue, _, Some(at)) | (_, Some(at), None) => Row::Within(at, caption),
        (StepKind::Enqueue, Some(from), Some(to)) => {
            caption.text.push_str(" (queued)");
            Row::Arrow { from, to, caption }
        }
        (_, Some(from), Some(to)) => Row::Arrow { from, to, caption },
        (_, None, _) => Row::Banner(caption),
    }
}
