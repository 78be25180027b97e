//! Goes through a grid, and runs what has no row yet.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use ahash::AHashMap;

use super::agreement::Witnesses;
use super::findings::{self, Reading, to_microseconds};
use super::input::{self, Content, Input};
use super::journal::Journal;
use super::{Sweep, SweepError, SweepReport, SweepUpdate, machine, process};
use crate::outcome::sweep::{Findings, Machine, Measured, Point, Row, Status};
use crate::source::Diagnostic;
use crate::write::{self, number_of};

/// The exit status of the program after Ctrl-C.
const INTERRUPTED: i32 = 130;

pub(super) fn run(sweep: &Sweep, mut observe: impl FnMut(SweepUpdate<'_>)) -> Result<SweepReport, SweepError> {
    let grid = sweep.grid.points()?;
    let contents = grid.iter().map(|(input, _)| input.content()).collect::<Result<Vec<_>, _>>()?;
    let mut runner = Runner::open(sweep, grid.iter().map(|(input, _)| *input).zip(&contents))?;
    let all_points = Vec::from_iter(grid.iter().flat_map(|(_, points)| points));
    runner.notes(&all_points).iter().for_each(|note| observe(SweepUpdate::Note(note)));

    let mut position = 0;
    for ((input, points), content) in grid.iter().zip(&contents) {
        if points.iter().all(|point| runner.is_done(point)) {
            position += points.len();
            continue;
        }
        let path = input.place(&sweep.folder)?;
        let subject = Subject { input, content, plans: input::plans(&path), path };
        for point in points {
            position += 1;
            while !runner.is_done(point) {
                observe(SweepUpdate::Starting { point, position, points: all_points.len() });
                let row = runner.measure(&subject, point)?;
                runner.journal.append(&row)?;
                observe(SweepUpdate::Written(&row));
                runner.remember(row);
            }
        }
    }

    let disagreements = grid.iter().flat_map(|(_, points)| runner.witnesses.contradictions(&points[0])).collect();
    let points = Vec::from_iter(all_points.into_iter().map(|point| runner.take(point)));
    let files = runner.journal.paths().into_iter().chain(draw(&points, &sweep.folder)?).collect();
    Ok(SweepReport { points, disagreements, files })
}

/// An input that is ready to be run.
struct Subject<'a> {
    input: &'a Input,
    content: &'a Content,
    path: PathBuf,
    plans: Option<usize>,
}

struct Runner<'a> {
    sweep: &'a Sweep,
    version: String,
    machine: Machine,
    journal: Journal,
    rows: AHashMap<Point, Vec<Row>>,
    witnesses: Witnesses,
}

impl<'a> Runner<'a> {
    fn open(sweep: &'a Sweep, inputs: impl Iterator<Item = (&'a Input, &'a Content)>) -> Result<Self, SweepError> {
        let version = version(&sweep.program)?;
        let (journal, stored) = Journal::open(&sweep.folder)?;
        let contents = AHashMap::from_iter(inputs.map(|(input, content)| (input.to_string(), content)));
        let (machine, rows, witnesses) = (machine::describe(), AHashMap::new(), Witnesses::default());
        let mut runner = Self { sweep, version, machine, journal, rows, witnesses };
        for row in stored {
            match contents.get(&row.point.input) {
                Some(content) if !content.fits(&row.digest) => return Err(changed(&row.point.input, &sweep.folder)),
                Some(_) if row.status == Status::Timeout && row.time_limit < runner.time_limit() => {}
                Some(_) => runner.remember(row),
                None => {}
            }
        }
        Ok(runner)
    }

    fn time_limit(&self) -> f64 {
        to_microseconds(self.sweep.time_limit.as_secs_f64())
    }

    fn rows_of(&self, point: &Point) -> &[Row] {
        self.rows.get(point).map_or(&[], Vec::as_slice)
    }

    /// What failed once would most likely fail again, and a timeout takes the longest of all.
    fn is_done(&self, point: &Point) -> bool {
        let rows = self.rows_of(point);
        rows.len() >= self.sweep.repeats.get() as usize || rows.last().is_some_and(|row| row.status != Status::Ok)
    }

    fn remember(&mut self, row: Row) {
        self.witnesses.add(&row);
        let rows = self.rows.entry(row.point.clone()).or_default();
        // Only a timeout under a shorter limit than the next row's is ever followed by one.
        rows.pop_if(|last| last.status != Status::Ok);
        rows.push(row);
    }

    fn take(&mut self, point: &Point) -> Measured {
        let rows = self.rows.remove(point).expect("every point has run");
        Measured { disagrees: rows.iter().any(|row| self.witnesses.against(row).is_some()), rows }
    }

    fn notes(&self, points: &[&Point]) -> Vec<Diagnostic> {
        let kept = || points.iter().flat_map(|point| self.rows_of(point));
        let foreign = kept().filter(|row| row.version != self.version || row.machine != self.machine).count();
        let rows = |number: usize| number_of(number, "row");
        let folder = self.sweep.folder.display();
        let mut notes = Vec::new();
        if kept().next().is_some() {
            notes.push(Diagnostic::new(format!("carrying on from {} in {folder}", rows(kept().count()))));
        }
        if foreign > 0 {
            let message = format!("another version or another machine measured {}", rows(foreign));
            notes.push(Diagnostic::new(message).help("use another folder to measure everything here".to_owned()));
        }
        notes
    }

    fn measure(&self, subject: &Subject, point: &Point) -> Result<Row, SweepError> {
        let Sweep { program, folder, time_limit, command_line, .. } = self.sweep;
        let mut command = Command::new(program);
        command.args(subject.input.arguments(point)).arg(&subject.path);
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        let words = words.map(|word| word.to_string_lossy().into_owned()).collect();

        let started = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let ended = process::run(command, *time_limit).map_err(SweepError::cannot("run", program))?;
        let exit_status = ended.output.as_ref().and_then(|output| output.status.code());
        if exit_status == Some(INTERRUPTED) {
            return Err(SweepError::Interrupted);
        }
        if Content::at(&subject.path)? != *subject.content {
            return Err(changed(&subject.path.to_string_lossy(), folder));
        }
        let Reading { status, findings, message } = match &ended.output {
            Some(output) => findings::read(output, subject.input.is_net()),
            None => Reading {
                status: Status::Timeout,
                findings: Findings::default(),
                message: Some(format!("killed after {}", humantime::format_duration(*time_limit))),
            },
        };
        let row = Row {
            point: point.clone(),
            repeat: self.rows_of(point).len() as u32 + 1,
            status,
            findings,
            seconds: to_microseconds(ended.elapsed.as_secs_f64()),
            cpu_seconds: to_microseconds(ended.cpu_time.as_secs_f64()),
            peak_bytes: ended.peak_bytes,
            time_limit: self.time_limit(),
            exit_status,
            message,
            disagreement: None,
            plans: subject.plans,
            bytes: subject.content.bytes,
            digest: subject.content.digest.clone(),
            started,
            version: self.version.clone(),
            machine: self.machine.clone(),
            command: words,
            sweep: command_line.clone(),
        };
        Ok(Row { disagreement: self.witnesses.against(&row), ..row })
    }
}

/// The program may be another build than this library.
fn version(program: &Path) -> Result<String, SweepError> {
    let output = Command::new(program).arg("--version").stdin(Stdio::null()).output();
    let stdout = output.map_err(SweepError::cannot("run", program))?.stdout;
    match String::from_utf8_lossy(&stdout).trim().strip_prefix("plancheck ") {
        Some(version) => Ok(version.to_owned()),
        None => Err(SweepError::new(format!("{} is not plancheck", program.display()))),
    }
}

fn changed(input: &str, folder: &Path) -> SweepError {
    let message = format!("{input} has changed since the sweep in {} began", folder.display());
    SweepError::with_help(message, "use another folder for the new content, or restore the old to carry on")
}

fn draw(points: &[Measured], folder: &Path) -> Result<Vec<PathBuf>, SweepError> {
    let save = |plot: write::sweep::Plot| {
        let path = folder.join(plot.file_name);
        fs::write(&path, plot.svg).map_err(SweepError::cannot("write", &path))?;
        Ok(path)
    };
    write::sweep::plots(points).into_iter().map(save).collect()
}
