//! Shows that long work goes on: as one live line on a terminal, as timed lines in a log, or as JSON lines.

use std::time::Duration;

use clap::ValueEnum;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use plancheck::Verdict;
use plancheck::job::{NoticeKind, Phase, Status, Update};
use plancheck::write::{grouped, verdict_name};
use serde_json::json;

use super::output;

const LIVE_LINE_AFTER: Duration = Duration::from_millis(500);
const FIRST_LOG_LINE_AFTER: Duration = Duration::from_secs(5);
const LONGEST_LOG_SILENCE: Duration = Duration::from_secs(60);
const JSON_LINE_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Style {
    /// A live line on a terminal, and else timed lines
    Auto,
    /// A JSON object a line
    Json,
    /// Nothing
    None,
}

/// Watches one job. The live line is wiped when this is dropped.
pub struct Progress {
    style: Style,
    live_line: Option<ProgressBar>,
    last_line: Duration,
    failed: usize,
    /// Faults to tell of, unless the report comes first.
    untold: Vec<String>,
}

impl Progress {
    pub fn new(style: Style) -> Self {
        Self { style, live_line: None, last_line: Duration::ZERO, failed: 0, untold: Vec::new() }
    }

    pub fn update(&mut self, update: Update) {
        match self.style {
            Style::Auto => self.tell_person(update),
            Style::Json => self.tell_script(update),
            Style::None => {}
        }
    }

    fn tell_person(&mut self, update: Update) {
        match update {
            Update::Finished { outcome, .. } if outcome.verdict() == Verdict::Fail => {
                self.failed += 1;
                self.untold.push(format!("`{}` fails", outcome.name));
            }
            Update::Notice(notice) if notice.kind == NoticeKind::Fault => self.untold.push(notice.message.clone()),
            Update::Notice(notice) if notice.kind == NoticeKind::Resumed => say(&notice.message),
            Update::Progress(status) if status.elapsed >= LIVE_LINE_AFTER => self.show(status),
            _ => {}
        }
    }

    fn show(&mut self, status: Status) {
        let line = describe(status, self.failed);
        let live_line = self.live_line.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}").expect("the template is valid");
            ProgressBar::new_spinner().with_style(style)
        });
        for fault in self.untold.drain(..) {
            live_line.suspend(|| say(&format!("[{} s] {fault}", status.elapsed.as_secs())));
        }
        if !live_line.is_hidden() {
            live_line.set_message(line);
            live_line.tick();
        } else if log_line_is_due(self.last_line, status.elapsed) {
            say(&line);
            self.last_line = status.elapsed;
        }
    }

    fn tell_script(&mut self, update: Update) {
        let line = match update {
            Update::Progress(status)
                if self.last_line.is_zero() || status.elapsed >= self.last_line + JSON_LINE_EVERY =>
            {
                self.last_line = status.elapsed;
                figures("progress", status)
            }
            Update::Ended(status) => figures("end", status),
            Update::Notice(notice) => json!({"event": notice.kind, "message": notice.message}),
            Update::Finished { outcome, .. } => {
                json!({"event": "finished", "name": outcome.name, "verdict": verdict_name(outcome.verdict())})
            }
            _ => return,
        };
        say(&line.to_string());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(live_line) = &self.live_line {
            live_line.finish_and_clear();
        }
    }
}

/// A name in it cannot move the cursor, or begin another line.
fn say(line: &str) {
    output::remarks(&(line.replace(char::is_control, " ") + "\n"));
}

/// The silences double up to a limit, so that a night's work does not flood the log.
fn log_line_is_due(last: Duration, now: Duration) -> bool {
    now >= last + last.clamp(FIRST_LOG_LINE_AFTER, LONGEST_LOG_SILENCE)
}

fn phase(status: Status) -> &'static str {
    if status.is_saving { "saving" } else { status.phase.name() }
}

/// The tokens or states of a second.
fn rate(status: Status) -> u64 {
    let work = if status.phase == Phase::Walking { status.tokens } else { status.states };
    (work as f64 / status.elapsed.as_secs_f64()) as u64
}

fn describe(status: Status, failed: usize) -> String {
    let Status { references, finished, .. } = status;
    let failures = if failed == 0 { String::new() } else { format!(", {failed} failed") };
    let checked =
        if references == 0 { String::new() } else { format!("{finished} of {references} checked{failures}; ") };
    let (work, place) = match status.phase {
        Phase::Walking => (format!("{} tokens", grouped(status.tokens)), String::new()),
        _ => (
            format!("{} states", grouped(status.states)),
            format!("; depth {}, {} wide", grouped(status.depth), grouped(status.queue)),
        ),
    };
    let (seconds, phase, rate) = (status.elapsed.as_secs(), phase(status), grouped(rate(status)));
    let (memory, disk) = (HumanBytes(status.memory), HumanBytes(status.disk));
    format!("[{seconds} s] {checked}{phase}: {work}, {rate} a second{place}; memory {memory}, disk {disk}")
}

fn figures(event: &str, status: Status) -> serde_json::Value {
    let Status { references, finished, states, tokens, depth, behind, queue, memory, disk, sent, .. } = status;
    json!({
        "event": event, "seconds": status.elapsed.as_secs_f64(), "phase": phase(status),
        "seconds_saving": status.time_saving.as_secs_f64(),
        "references": references, "finished": finished, "states": states, "tokens": tokens, "rate": rate(status),
        "depth": depth, "behind": behind, "queue": queue, "memory": memory, "disk": disk, "sent": sent,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn log_lines_thin_out_to_one_a_minute() {
        let mut lines = vec![0];
        for now in 1..=200 {
            if log_line_is_due(Duration::from_secs(lines[lines.len() - 1]), Duration::from_secs(now)) {
                lines.push(now);
            }
        }
        assert_eq!(lines[1..], [5, 10, 20, 40, 80, 140, 200]);
    }
}
