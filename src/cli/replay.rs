//! `plancheck replay`

use std::fs::File;
use std::path::PathBuf;

use clap::Args;
use plancheck::Job;
use plancheck::job::{Literal, LogSettings};

use super::design::assignment;
use super::flags::{Format, Threads};
use super::{Exit, HELP_TEMPLATE, output};

const COLUMNS: &str = "Columns, as a CSV header or a JSON field has them, with dots between nested fields";

const EXAMPLES: &str = "\
Examples:
  plancheck replay run.jsonl docs/protocol.md                     check a log against a diagram
  plancheck replay run.csv sale.mas --sender src --receiver dst   name its columns
  plancheck replay run.jsonl sale.mas --conversation meta.id      take the id from a nested field
  zcat run.jsonl.gz | plancheck replay - sale.mas --format json   read standard input, for a script";

const EXIT_HELP: &str = "\
Exit status:
  0    every conversation follows a protocol
  1    one deviates, or is unfinished
  2    bad usage, bad input, a log with no message of any protocol, or output that cannot be written
  3    a limit stopped the replay or left a line undecided, and nothing else deviates
  130  interrupted";

/// Check the conversations in a log against the protocols
#[derive(Args)]
#[command(help_template = HELP_TEMPLATE, before_help = EXAMPLES, after_help = EXIT_HELP)]
pub struct Replay {
    /// The log: JSON lines, or CSV with a header; `-` is standard input
    log: PathBuf,

    /// The protocols: files of any format that `check` reads, or folders of them. No agents are needed
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Let includes come from this folder too; may be repeated
    #[arg(long, value_name = "DIR")]
    include_dir: Vec<PathBuf>,

    /// Take only the protocol of this name; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,

    /// Give a constant another value; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, Literal)>,

    /// Let the log end in the middle of a conversation
    #[arg(long)]
    allow_unfinished: bool,

    /// Make it a fault that the log has a message which no protocol has
    #[arg(long)]
    deny_unmatched: bool,

    /// The form of the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    /// List so many deviations, and so many unfinished conversations; text shows at most 20 of each
    #[arg(long, value_name = "N", default_value_t = LogSettings::default().most_listed)]
    most_listed: usize,

    /// Keep at least so many conversations that are complete but could go on
    #[arg(long, value_name = "N", default_value_t = LogSettings::default().most_remembered)]
    remember: usize,

    /// [default: sender, or from]
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    sender: Option<String>,

    /// [default: receiver, or to]
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    receiver: Option<String>,

    /// [default: message, or msg]
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    message: Option<String>,

    /// The conversation's id, which a log need not have [default: conversation, or conversation_id]
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    conversation: Option<String>,

    #[command(flatten)]
    threads: Threads,
}

impl Replay {
    pub fn run(self) -> Exit {
        let job = self.only.iter().fold(Job::files(&self.files).threads(self.threads.count()), Job::only);
        let job = self.include_dir.iter().fold(job, Job::include_dir);
        let job = self.set.iter().fold(job, |job, (name, value)| job.set(name, *value));
        let mut settings = LogSettings::default();
        (settings.sender, settings.receiver) = (self.sender, self.receiver);
        (settings.message, settings.conversation) = (self.message, self.conversation);
        (settings.allow_unfinished, settings.deny_unmatched) = (self.allow_unfinished, self.deny_unmatched);
        (settings.most_listed, settings.most_remembered) = (self.most_listed, self.remember);
        let report = match &self.log.to_string_lossy()[..] {
            "-" => job.replay_log("<stdin>", std::io::stdin(), &settings),
            name => match File::open(&self.log) {
                Ok(file) => job.replay_log(name, file, &settings),
                Err(cause) => return output::error(format!("cannot read {name}: {cause}")),
            },
        };
        let report = match report {
            Ok(report) => report,
            Err(bad) => return output::bad_input(bad),
        };
        output::remarks(report.diagnostics().coloured());
        match self.format {
            Format::Text => output::results(report.text().coloured(), report.verdict().into()),
            Format::Json => output::results(&report.json(), report.verdict().into()),
        }
    }
}
