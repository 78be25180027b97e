//! The flags that say which design is meant and how it is read, which the commands share.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Arg, Args, ValueEnum, value_parser};
use plancheck::job::Literal;
use plancheck::{Job, Loops, Settings};

#[derive(Args)]
pub struct Design {
    /// The design: .mas, Jason, JaCaMo, PlantUML, Mermaid, Markdown, AUML, Prometheus .pd and Alloy files, or folders
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Let includes come from this folder too; may be repeated
    #[arg(long, value_name = "DIR")]
    include_dir: Vec<PathBuf>,

    /// Take only the check of this name; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,

    /// Also take these protocols and scenarios side by side, as one check; may be repeated
    #[arg(long, value_name = "NAME,...")]
    together: Vec<String>,

    /// Give a constant another value: a number, `true` or `false`; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, Literal)>,

    /// Let each queue of a system hold K messages; with 0, a send waits for its receiver [default: as written, or 0]
    #[arg(long, value_name = "K")]
    buffer: Option<u32>,

    /// Open every run with these triggers, each `Trigger` or `Agent.Trigger` [default: worked out]
    #[arg(long, value_name = "EVENT,...", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    from: Vec<String>,

    /// Take loops as written, or run each of them once
    #[arg(long, value_enum, default_value_t = LoopsFlag::Exact)]
    loops: LoopsFlag,

    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help = bound_help())]
    bound: Option<u32>,

    /// Follow a run past its first deviation, to every way in which it can end
    #[arg(long)]
    no_prune: bool,
}

fn bound_help() -> String {
    let (plans, process) = (Settings::DEFAULT_BOUND, Settings::DEFAULT_PROCESS_BOUND);
    format!(
        "Where work can grow without end, allow this many live copies of it [default: {plans}; in a process, {process}]"
    )
}

pub fn assignment(text: &str) -> Result<(String, Literal), String> {
    let (name, value) = text.split_once('=').ok_or("write a name, `=` and a value, as in `Bidders=5`")?;
    Ok((name.trim().to_owned(), value.trim().parse()?))
}

/// Keeps the flag for systems out of the help of a command that takes none.
pub fn for_plans_alone(flag: Arg) -> Arg {
    if flag.get_id() == "buffer" { flag.hide(true) } else { flag }
}

#[derive(Clone, Copy, ValueEnum)]
enum LoopsFlag {
    Exact,
    Once,
}

impl Design {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.from.clone_from(&self.from);
        settings.loops = match self.loops {
            LoopsFlag::Exact => Loops::Exact,
            LoopsFlag::Once => Loops::Once,
        };
        settings.bound = self.bound;
        settings.prune = !self.no_prune;
        settings
    }

    pub fn only(&self) -> &[String] {
        &self.only
    }

    pub fn job(&self, settings: Settings) -> Job {
        self.job_on(&self.files, settings)
    }

    /// A job for each file or folder by itself, with its path.
    pub fn jobs_apart(&self, settings: Settings) -> impl Iterator<Item = (String, Job)> {
        self.files.chunks(1).map(move |file| (file[0].display().to_string(), self.job_on(file, settings.clone())))
    }

    fn job_on(&self, files: &[PathBuf], settings: Settings) -> Job {
        let job = self.only.iter().fold(Job::files(files).settings(settings), Job::only);
        let job = self.include_dir.iter().fold(job, Job::include_dir);
        let job = self.set.iter().fold(job, |job, (name, value)| job.set(name, *value));
        let job = self.together.iter().fold(job, |job, names| job.together(names.split(',').map(str::trim)));
        self.buffer.into_iter().fold(job, Job::buffer)
    }
}
