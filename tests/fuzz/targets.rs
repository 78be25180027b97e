//! What the fuzzer feeds. Each target takes any bytes as a user's file, and must neither panic nor hang.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use plancheck::engine::Supervisor;
use plancheck::job::{Hosts, LogSettings, Target};
use plancheck::simulate::{SavedRun, Steering};
use plancheck::write::{self, Format, Severity};
use plancheck::{BadInput, Job, NetJob, Resources, Settings};
use twox_hash::XxHash3_128;

const MOST_STATES: u64 = 2000;

/// `root` is the repository's. A target that is not named here is the extension of a design's file.
pub fn feed(target: &str, bytes: &[u8], root: &Path) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(format!("input.{target}"));
    fs::write(&file, bytes).unwrap();
    let fed = match target {
        "pnml" => net(file),
        "log" => log(bytes, root),
        "record" => check(Job::files([root.join("datasets/negotiation.als")]).recorded(file)),
        "report" => saved_run(&file, root),
        "checkpoint" => checkpoint(bytes, folder.path(), root),
        "rows" => Ok(_ = write::sweep::parse_json_line(bytes).map_err(|why| why.to_string())),
        "hosts" => Ok(_ = Hosts::parse(&String::from_utf8_lossy(bytes), 0, b"a key that is long enough")),
        "jcm" | "mas2j" => design(Job::files([file]).include_dir(root.join("datasets/courier"))),
        _ => design(Job::files([file])),
    };
    if let Err(BadInput { sources, errors }) = fed {
        assert!(!errors.is_empty());
        write::diagnostics(&sources, errors.iter().map(|error| (Severity::Error, error)));
    }
}

fn briefly() -> Resources {
    let mut resources = Resources::default();
    resources.timeout = Some(Duration::from_millis(100));
    resources
}

fn design(job: Job) -> Result<(), BadInput> {
    let job = job.threads(1);
    match job.convert(Target::Mas) {
        Ok(converted) => {
            let again = plancheck::read::text("converted.mas", &converted.text);
            again.unwrap_or_else(|bad| panic!("{bad} in\n{}", converted.text));
        }
        // A relational model is read, but has no form in `.mas`.
        Err(bad) => _ = write::diagnostics(&bad.sources, bad.errors.iter().map(|error| (Severity::Error, error))),
    }
    check(job)
}

fn check(job: Job) -> Result<(), BadInput> {
    let mut settings = Settings::default();
    settings.most_states = Some(MOST_STATES);
    let report = job.settings(settings).resources(briefly()).threads(1).run()?;
    report.diagnostics();
    [Format::Text, Format::Json, Format::Sarif].into_iter().for_each(|format| _ = report.render(format));
    Ok(())
}

fn net(file: PathBuf) -> Result<(), BadInput> {
    let report = NetJob::file(file).most_states(MOST_STATES).resources(briefly()).threads(1).run()?;
    _ = (report.text(), report.json(), report.diagnostics());
    Ok(())
}

fn log(bytes: &[u8], root: &Path) -> Result<(), BadInput> {
    let job = Job::files(["tests/files/logs/auction.mas", "datasets/netbill.mas"].map(|file| root.join(file)));
    let report = job.threads(1).replay_log("log", bytes, &LogSettings::default())?;
    _ = (report.text(), report.json(), report.diagnostics());
    Ok(())
}

fn saved_run(file: &Path, root: &Path) -> Result<(), BadInput> {
    let Ok(run) = SavedRun::open(file, &[], 1) else { return Ok(()) };
    let job = Job::files(["netbill.mas", "contract_net_faulty.mas"].map(|file| root.join("datasets").join(file)));
    let report = job.threads(1).simulate(Steering::Replay(&run), 0)?;
    _ = (report.text(true), report.json(), report.diagnostics());
    Ok(())
}

/// The bytes are laid over the stored sample by exclusive or, from the checkpoint's own file on. What is not refused must
/// have the sample's states.
fn checkpoint(damage: &[u8], folder: &Path, root: &Path) -> Result<(), BadInput> {
    let samples = root.join("tests/cases/checkpoint-1");
    let mut files = Vec::from_iter(fs::read_dir(samples.join("net")).unwrap().map(|entry| entry.unwrap().path()));
    files.sort();
    let (cut, damage) = damage.split_first_chunk().map_or((0, damage), |(cut, rest)| (u16::from_le_bytes(*cut), rest));
    let (mut damage, mut is_whole) = (damage.iter(), true);
    for (number, file) in files.iter().rev().enumerate() {
        let whole = fs::read(file).unwrap();
        let mut bytes = Vec::from_iter(whole.iter().map(|byte| byte ^ damage.next().unwrap_or(&0)));
        if usize::from(cut) % files.len() == number {
            bytes.truncate(whole.len().saturating_sub(usize::from(cut) / files.len()));
        }
        is_whole &= bytes == whole;
        fs::write(folder.join(file.file_name().unwrap()), bytes).unwrap();
    }
    let mut resources = Resources::default();
    resources.checkpoint = Some(folder.to_owned());
    let job = NetJob::file(samples.join("table.pnml")).threads(1);
    let resumed = job.clone().resources(resources).run().inspect_err(|bad| {
        assert!(!is_whole, "{bad}");
        open_with_a_right_checksum(folder);
    })?;
    assert_eq!(resumed.exploration.extent, job.run()?.exploration.extent);
    Ok(())
}

/// The checksum stops nearly all damage, so this is the only way to the code behind it.
fn open_with_a_right_checksum(folder: &Path) -> Option<()> {
    let file = folder.join("plancheck.checkpoint");
    let mut bytes = fs::read(&file).unwrap();
    let after_greeting = bytes.iter().position(|&byte| byte == b'\n')? + 1;
    let (checksum, body) = bytes[after_greeting..].split_first_chunk_mut()?;
    *checksum = XxHash3_128::oneshot(body).to_le_bytes();
    let (terms, _): (Vec<(String, String)>, _) = postcard::take_from_bytes(body).ok()?;
    let work = Vec::from_iter(["command", "input"].into_iter().zip(terms.into_iter().map(|(_, value)| value)));
    fs::write(file, bytes).unwrap();
    Supervisor::default().saving_to(folder, Duration::MAX, &work).ok().map(drop)
}
