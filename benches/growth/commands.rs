//! Each command as a command line, and as the calls of the library that do the same. Both use one thread.

use std::fs::File;
use std::hint::black_box;
use std::path::{Path, PathBuf};

use plancheck::conformance::Wanted;
use plancheck::generate::{Family, Recipe};
use plancheck::job::sweep::{Grid, Sweep};
use plancheck::job::{LogSettings, Target};
use plancheck::simulate::Steering;
use plancheck::write::Format;
use plancheck::{Budget, Job, NetJob, Settings, View};

const SAMPLES: usize = 10;
const MOST_STEPS: usize = 100_000;
const MOST_STATES: u64 = 10_000_000;

/// The text beside a format, a view or a language is what its flag calls it.
#[derive(Clone, Copy)]
pub enum Command {
    Check(&'static str, Format),
    Together,
    Fix,
    Fmt,
    Draw(&'static str, View),
    /// The first file is the log.
    Replay,
    Runs,
    Simulate,
    Stats,
    Convert(&'static str, Target),
    Explore,
    // These take the size itself.
    Seeds,
    Generate,
    Sweep,
}

/// A sweep would pass over the points that an earlier one has left in its folder.
fn empty_folder(scratch: &Path) -> PathBuf {
    tempfile::tempdir_in(scratch).unwrap().keep()
}

impl Command {
    pub fn words(self) -> String {
        match self {
            Self::Check("text", _) => "check".into(),
            Self::Check(format, _) => format!("check --format {format}"),
            Self::Together => "check --together P,Q".into(),
            Self::Fix => "fix".into(),
            Self::Fmt => "fmt --check".into(),
            Self::Draw(view, _) => format!("draw --view {view}"),
            Self::Replay => "replay".into(),
            Self::Runs => format!("runs --sample {SAMPLES}"),
            Self::Simulate => "simulate".into(),
            Self::Stats => "stats".into(),
            Self::Convert(language, _) => format!("convert --to {language}"),
            Self::Explore => "explore".into(),
            Self::Seeds => "seeds".into(),
            Self::Generate => "generate pipeline".into(),
            Self::Sweep => "sweep".into(),
        }
    }

    pub fn arguments(self, files: &[String], size: usize, scratch: &Path) -> Vec<String> {
        let flags = match self {
            Self::Fmt | Self::Convert(..) => String::new(),
            Self::Simulate => format!("--max-steps {MOST_STEPS}"),
            Self::Stats => format!("--threads 1 --max-states {MOST_STATES}"),
            Self::Seeds => format!("--threads 1 --allow-exec --seeds 1..{size}"),
            Self::Generate => format!("10 {size}"),
            Self::Sweep => format!("--threads 1 --repeats 1 --family tree --size 2x2 --seed 1..{size} --out"),
            _ => "--threads 1".into(),
        };
        let words = format!("{} {flags}", self.words());
        let folder = matches!(self, Self::Sweep).then(|| empty_folder(scratch).display().to_string());
        words.split_whitespace().map(String::from).chain(folder).chain(files.iter().cloned()).collect()
    }

    pub fn call(self, files: &[String], size: usize, scratch: &Path) {
        let job = Job::files(files).threads(1);
        let check = |job: Job, format| {
            let mut report = job.run().unwrap();
            job.suggest_fixes(&mut report, Budget::SMALL);
            report.render(format)
        };
        black_box(match self {
            Self::Check(_, format) => check(job, format),
            Self::Together => check(job.together(["P", "Q"]), Format::Text),
            Self::Fix => job.fix(Budget::LARGE, |_| {}).unwrap().text().to_string(),
            Self::Fmt => job.tidy().unwrap().diff(),
            Self::Draw(_, view) => job.draw(view).unwrap().svg(),
            Self::Replay => {
                let (job, log) = (Job::files(&files[1..]).threads(1), File::open(&files[0]).unwrap());
                job.replay_log(&files[0], log, &LogSettings::default()).unwrap().text().to_string()
            }
            Self::Runs => {
                let report = job.runs(Wanted::All).unwrap();
                report.runs.sample(0).unwrap().take(SAMPLES).map(|run| run.tokens.len()).sum::<usize>().to_string()
            }
            Self::Simulate => {
                job.simulate(Steering::Random { seed: 0, steps: MOST_STEPS }, 1).unwrap().text(false).to_string()
            }
            Self::Stats => job.stats(MOST_STATES).unwrap().text().to_string(),
            Self::Convert(_, target) => job.convert(target).unwrap().text,
            Self::Explore => NetJob::file(&files[0]).threads(1).run().unwrap().text().to_string(),
            Self::Seeds => {
                let mut settings = Settings::default();
                settings.allow_exec = true;
                job.settings(settings).seeds(1..=size as u64, |_| {}).unwrap().text().to_string()
            }
            Self::Generate => Family::Pipeline.design(10, size as u32).unwrap(),
            Self::Sweep => {
                let trees = (1..=size as u64).map(|seed| Recipe::new(Family::Tree, 2, 2).seed(seed));
                let grid = Grid::default().generated(trees).threads([1]);
                let sweep = Sweep::new(env!("CARGO_BIN_EXE_plancheck"), grid, empty_folder(scratch));
                sweep.repeats(1).run().unwrap().table()
            }
        });
    }
}
