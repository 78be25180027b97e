//! The job of `plancheck replay`.

use std::io::Read;

use super::Job;
use crate::model::ReferenceKind;
use crate::outcome::{Replay, Verdict};
use crate::read::{BadInput, Input, Suggestion};
use crate::replay::{self, LogSettings};
use crate::source::{Diagnostic, Sources};
use crate::write::{self, Severity, Text};

/// What came of replaying a log, with the files that its spans point into.
#[derive(Debug)]
#[non_exhaustive]
pub struct ReplayReport {
    /// The text of the protocols.
    pub sources: Sources,
    /// What the readers and the replay assumed or skipped.
    pub notes: Vec<Diagnostic>,
    /// The findings.
    pub replay: Replay,
    /// Declarations for the labels that the log may have under other names. None is applied.
    pub suggestions: Vec<Suggestion>,
}

impl Job {
    /// Checks the conversations in `log` against the job's protocols, as it is read. Reports call it `name`.
    ///
    /// The log is JSON lines, or CSV with a header. The job needs no agents. Of its settings, [`Job::only`], [`Job::set`],
    /// [`Job::include_dir`] and [`Job::threads`] apply.
    ///
    /// ```
    /// use plancheck::{Job, Verdict, job::LogSettings};
    ///
    /// let job = Job::text("sale.mas", "protocol Sale { Buyer -> Seller: order  Seller -> Buyer: goods }");
    /// let log = "sender,receiver,message\nbuyer1,seller,order(12)\nseller,buyer2,goods\n";
    /// let report = job.replay_log("sale.csv", log.as_bytes(), &LogSettings::default())?;
    /// assert_eq!(report.verdict(), Verdict::Fail);
    /// assert_eq!(report.replay.deviations[0].line, 3);
    /// # Ok::<(), plancheck::BadInput>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the files make no design or hold no protocol, or if the log has no message or a line that cannot be read.
    pub fn replay_log(
        &self,
        name: &str,
        mut log: impl Read + Send,
        settings: &LogSettings,
    ) -> Result<ReplayReport, BadInput> {
        let log: &mut (dyn Read + Send) = &mut log;
        let (Input { sources, mut notes, .. }, replayed) = self.with_references("replay", |pool, input, chosen| {
            let protocols = Vec::from_iter(chosen.iter().copied().filter(|it| it.kind == ReferenceKind::Protocol));
            let other = chosen.iter().find(|it| it.kind != ReferenceKind::Protocol);
            if let Some(other) = other.filter(|_| protocols.is_empty() || !self.only.is_empty()) {
                let message =
                    format!("`replay` is for protocols, and `{}` is none", &input.design.names[other.name.name]);
                return Err(Diagnostic::new(message).at(other.name.span, ""));
            }
            pool.install(|| replay::run(&input.design, &protocols, (name, log), settings))
        })?;
        match replayed {
            Ok((replay, assumed, suggestions)) => {
                notes.extend(assumed);
                Ok(ReplayReport { sources, notes, replay, suggestions })
            }
            Err(error) => Err(BadInput { sources, errors: vec![error] }),
        }
    }
}

impl ReplayReport {
    /// The answer.
    pub fn verdict(&self) -> Verdict {
        self.replay.verdict()
    }

    /// The results for a person to read.
    pub fn text(&self) -> Text {
        write::replay_text(&self.sources, &self.replay, &self.suggestions)
    }

    /// The results for a program to read.
    pub fn json(&self) -> String {
        write::replay_json(&self.sources, &self.replay, &self.suggestions, &self.notes)
    }

    /// What the command puts on standard error: the notes, and what is wrong with any protocol.
    pub fn diagnostics(&self) -> Text {
        let errors = self.replay.protocols.iter().flat_map(|it| &it.errors).map(|error| (Severity::Error, error));
        write::diagnostics(&self.sources, self.notes.iter().map(|note| (Severity::Note, note)).chain(errors))
    }
}
