//! The two files of rows. They only ever grow, except that a line which was never finished is cut off.
//!
//! The JSON lines are the record: a row exists once its line is whole. The CSV follows them, and catches up on opening.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::SweepError;
use crate::outcome::sweep::Row;
use crate::write::sweep::{self, BadLine};

const JSON_LINES: &str = "results.jsonl";
const CSV: &str = "results.csv";

pub(super) struct Journal {
    json_lines: Log,
    csv: Log,
}

impl Journal {
    /// Takes the folder for this sweep alone, and gives the rows that are there.
    pub fn open(folder: &Path) -> Result<(Self, Vec<Row>), SweepError> {
        fs::create_dir_all(folder).map_err(SweepError::cannot("create", folder))?;
        let mut json_lines = Log::open(folder.join(JSON_LINES))?;
        json_lines.lock()?;
        let mut journal = Self { json_lines, csv: Log::open(folder.join(CSV))? };
        let rows = journal.recover_rows()?;
        journal.complete_csv(&rows)?;
        Ok((journal, rows))
    }

    pub fn append(&mut self, row: &Row) -> Result<(), SweepError> {
        self.json_lines.append(sweep::json_line(row).as_bytes())?;
        self.csv.append(&sweep::csv_line(row))
    }

    pub fn paths(&self) -> [PathBuf; 2] {
        [self.csv.path.clone(), self.json_lines.path.clone()]
    }

    fn recover_rows(&mut self) -> Result<Vec<Row>, SweepError> {
        let log = &mut self.json_lines;
        let bytes = log.read()?;
        let mut rows = Vec::new();
        for (number, line) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
            let is_ended = line.ends_with(b"\n");
            match sweep::parse_json_line(line) {
                Ok(row) => {
                    rows.push(row);
                    if !is_ended {
                        log.append(b"\n")?;
                    }
                }
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(BadLine::CutShort) if !is_ended => log.truncate(bytes.len() - line.len())?,
                Err(why) => {
                    let message = format!("{}:{number}: {why}", log.path.display());
                    return Err(SweepError::with_help(message, "mend or delete that line, or use another folder"));
                }
            }
        }
        Ok(rows)
    }

    fn complete_csv(&mut self, rows: &[Row]) -> Result<(), SweepError> {
        let whole = Vec::from_iter(sweep::csv_header().into_iter().chain(rows.iter().flat_map(sweep::csv_line)));
        match whole.strip_prefix(self.csv.read()?.as_slice()) {
            Some(missing) => self.csv.append(missing),
            None => Err(SweepError::with_help(
                format!("{} does not match the rows in {JSON_LINES}", self.csv.path.display()),
                "move it away, and it will be written again from those rows",
            )),
        }
    }
}

impl Drop for Journal {
    /// Closing is not enough while another thread starts a process, which holds a copy of the handle for a moment.
    fn drop(&mut self) {
        let _ = self.json_lines.file.unlock();
    }
}

struct Log {
    path: PathBuf,
    file: File,
}

impl Log {
    fn open(path: PathBuf) -> Result<Self, SweepError> {
        // Windows cannot cut a file that is open for appending.
        let opened = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let file = opened.map_err(SweepError::cannot("open", &path))?;
        Ok(Self { path, file })
    }

    fn lock(&mut self) -> Result<(), SweepError> {
        match self.file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(SweepError::with_help(
                format!("another sweep is writing to {}", self.path.display()),
                "wait for it to end, or use another folder",
            )),
            // Some network file systems have no locks, and that is no reason to refuse them.
            Err(TryLockError::Error(cause)) if cause.kind() != ErrorKind::Unsupported => {
                Err(SweepError::cannot("lock", &self.path)(cause))
            }
            _ => Ok(()),
        }
    }

    fn read(&mut self) -> Result<Vec<u8>, SweepError> {
        let mut bytes = Vec::new();
        let read = self.file.metadata().and_then(|it| (&self.file).take(it.len()).read_to_end(&mut bytes));
        read.map_err(SweepError::cannot("read", &self.path))?;
        Ok(bytes)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<(), SweepError> {
        let mut write = || -> io::Result<()> {
            self.file.seek(SeekFrom::End(0))?;
            self.file.write_all(bytes)?;
            self.file.sync_data()
        };
        write().map_err(SweepError::cannot("write", &self.path))
    }

    fn truncate(&mut self, length: usize) -> Result<(), SweepError> {
        self.file.set_len(length as u64).map_err(SweepError::cannot("write", &self.path))
    }
}
