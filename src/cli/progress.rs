//! Shows that long work goes on: as one live line on a terminal, and as timed lines in a log.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use plancheck::Verdict;
use plancheck::job::{Status, Update};
use plancheck::write::grouped;

use super::output;

const LIVE_LINE_AFTER: Duration = Duration::from_millis(500);
const FIRST_LOG_LINE_AFTER: Duration = Duration::from_secs(5);
const LONGEST_LOG_SILENCE: Duration = Duration::from_secs(60);

/// Watches one job. The live line is wiped when this is dropped.
#[derive(Default)]
pub struct Progress {
    live_line: Option<ProgressBar>,
    last_log_line: Duration,
    failed: usize,
}

impl Progress {
    pub fn update(&mut self, update: Update) {
        match update {
            Update::Finished { outcome, .. } if outcome.verdict() == Verdict::Fail => self.failed += 1,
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
        if !live_line.is_hidden() {
            live_line.set_message(line);
            live_line.tick();
        } else if log_line_is_due(self.last_log_line, status.elapsed) {
            output::remarks(&format!("{line}\n"));
            self.last_log_line = status.elapsed;
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(live_line) = &self.live_line {
            live_line.finish_and_clear();
        }
    }
}

/// The silences double up to a limit, so that a night's work does not flood the log.
fn log_line_is_due(last: Duration, now: Duration) -> bool {
    now >= last + last.clamp(FIRST_LOG_LINE_AFTER, LONGEST_LOG_SILENCE)
}

fn describe(status: Status, failed: usize) -> String {
    let Status { references, finished, states, tokens, elapsed, .. } = status;
    let (work, unit) = if tokens > 0 { (tokens, "tokens") } else { (states, "states") };
    let rate = (work as f64 / elapsed.as_secs_f64()) as u64;
    let failures = if failed == 0 { String::new() } else { format!(", {failed} failed") };
    let checked =
        if references == 0 { String::new() } else { format!("{finished} of {references} checked{failures}; ") };
    let (seconds, work, rate) = (elapsed.as_secs(), grouped(work), grouped(rate));
    format!("[{seconds} s] {checked}{work} {unit}, {rate} a second")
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
