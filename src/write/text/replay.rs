//! A replayed log: its verdict, the conversations of each protocol, and then what went wrong, by line.

use super::page::{Heading, Page};
use super::{Text, suggestions};
use crate::outcome::{Lapse, Replay, ReplayedProtocol, Verdict};
use crate::read::Suggestion;
use crate::source::{Label, Sources};
use crate::write::words::{counted, grouped, list, number_of};

const MOST_LAPSES: usize = 20;
const MOST_ARROWS: usize = 10;

pub(crate) fn replay_text(sources: &Sources, replay: &Replay, suggested: &[Suggestion]) -> Text {
    let mut page = Page::new(sources);
    page.title(Heading::verdict(replay.verdict()), &format!("{}: {}", replay.log, finding(replay)));
    let without_id = match replay.messages - replay.with_id {
        _ if replay.with_id == 0 => "no conversation ids, so conversations are told apart by their agents".to_owned(),
        0 => String::new(),
        count => format!("{} with no conversation id", grouped(count)),
    };
    let skipped = (replay.skipped > 0).then(|| format!("{} not checked after a deviation", grouped(replay.skipped)));
    let facts = [counted(&replay.messages.into(), "message"), without_id].into_iter().chain(skipped);
    page.line(&format!("  {}", Vec::from_iter(facts.filter(|it| !it.is_empty())).join("; ")));
    replay.protocols.iter().for_each(|it| protocol(&mut page, it));
    if let Some(limit) = &replay.limit {
        page.diagnostic(Heading::LIMIT, limit);
    }
    let unfinished =
        if replay.allows_unfinished { Heading::warning("unfinished") } else { Heading::fault("unfinished") };
    lapses(&mut page, replay, Heading::fault("deviation"), &replay.deviations, replay.total(|it| it.deviating));
    lapses(&mut page, replay, unfinished, &replay.unfinished, replay.total(|it| it.unfinished));
    unmatched(&mut page, replay);
    suggestions::write(&mut page, suggested, "the log");
    Text(page.finish().trim_end_matches('\n').to_owned() + "\n")
}

fn finding(replay: &Replay) -> String {
    if replay.unmatched == replay.messages {
        return "no message of the log is in a protocol".to_owned();
    }
    let counts =
        outcomes([replay.total(|it| it.conforming), replay.total(|it| it.deviating), replay.total(|it| it.unfinished)]);
    if replay.verdict() == Verdict::Error {
        format!("a protocol cannot be read; of the others, {counts}")
    } else {
        counts
    }
}

fn outcomes(counts: [u64; 3]) -> String {
    let all = counted(&counts.iter().sum::<u64>().into(), "conversation");
    let parts = counts.into_iter().zip(["conforming", "deviating", "unfinished"]).filter(|it| it.0 > 0);
    parts.fold(all, |all, (count, word)| format!("{all}, {} {word}", grouped(count)))
}

fn protocol(page: &mut Page, protocol: &ReplayedProtocol) {
    let ReplayedProtocol { name, conforming, deviating, unfinished, arrows, uncovered, .. } = protocol;
    let counts = [*conforming, *deviating, *unfinished];
    let finding = match counts {
        _ if !protocol.errors.is_empty() => "not checked, because of an error".to_owned(),
        [0, 0, 0] => "no conversation".to_owned(),
        _ => format!("{}; covers {} of {}", outcomes(counts), arrows - uncovered.len(), number_of(*arrows, "arrow")),
    };
    page.line(&format!("  protocol `{name}`: {finding}"));
    if *conforming > 0 {
        for arrow in uncovered.iter().take(MOST_ARROWS) {
            let at = page.sources().locate(arrow.span);
            page.line(&format!("    not covered: `{}` ({}:{})", arrow.exchange, at.file, at.line));
        }
        page.more(uncovered.len().saturating_sub(MOST_ARROWS), "arrow");
    }
}

/// Only the first shows the protocol's text.
fn lapses(page: &mut Page, replay: &Replay, heading: Heading, lapses: &[Lapse], total: u64) {
    for (at, lapse) in lapses.iter().enumerate().take(MOST_LAPSES) {
        let id = lapse.conversation.as_ref().map(|id| format!(" `{id}`")).unwrap_or_default();
        let conversation =
            lapse.began.map(|line| format!("conversation{id} of `{}`, from line {line}", lapse.protocol));
        let message = match (&lapse.found, conversation) {
            (Some(found), Some(conversation)) => format!("`{found}` is not allowed in the {conversation}"),
            (Some(found), None) => format!("`{found}` comes before the start or after the end of a conversation{id}"),
            (None, conversation) => format!("nothing more comes in the {}", conversation.unwrap_or_default()),
        };
        page.gap();
        page.title(heading, &format!("{}:{}: {message}", replay.log, lapse.line));
        let expected = lapse.expected.iter().map(|it| format!("`{}`", it.exchange));
        let start = if lapse.began.is_some() { "" } else { " at the start" };
        page.line(&format!(
            "  expected{start}: {}",
            list(expected.chain(lapse.may_end.then(|| "the end".to_owned())), "or")
        ));
        if let Some(arrow) = lapse.expected.first().filter(|_| at == 0) {
            page.underline(heading, &[Label { span: arrow.span, text: String::new() }]);
        }
    }
    let left_out = total - lapses.len().min(MOST_LAPSES) as u64;
    if left_out > 0 {
        page.gap();
        page.line(&format!(
            "... and {} more; `--format json` lists as many as `--most-listed` says",
            grouped(left_out)
        ));
    }
}

fn unmatched(page: &mut Page, replay: &Replay) {
    if replay.unmatched == 0 {
        return;
    }
    page.gap();
    let heading = if replay.denies_unmatched { Heading::fault("unmatched") } else { Heading::warning("warning") };
    let messages = counted(&replay.unmatched.into(), "message");
    page.title(heading, &format!("{messages} not checked, since no protocol has them between such agents"));
    for kind in replay.unmatched_kinds.iter().take(MOST_ARROWS) {
        let others = if kind.count > 1 { format!(", and {} like it", grouped(kind.count - 1)) } else { String::new() };
        page.line(&format!("  {}:{}: `{}`{others}", replay.log, kind.line, kind.exchange));
    }
    page.more(replay.unmatched_kinds.len().saturating_sub(MOST_ARROWS), "kind");
}
