//! `plancheck sweep`, run as a researcher runs it.

mod agreement;
mod grid;
mod manual;
mod plots;
#[cfg(target_os = "linux")]
mod processes;
mod resuming;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_plancheck");

/// It has two runs, which pass.
const DESIGN: &str = "actor W protocol P { par { A -> W: x } and { A -> W: y } } agent A { start { post go } plan p on go { act x, y } }";

/// An input that no engine or reduction finishes.
const ENDLESS: &str = "--family mutex --size 40x2 --threads 1";

/// A temporary folder in which sweeps run. It has `design.mas`, and their results go to `out`.
struct Lab(TempDir);

#[derive(Debug)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Lab {
    fn new() -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        lab.write("design.mas", DESIGN);
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    fn copy(&self, path: &str) {
        self.write(path, fs::read(path).unwrap());
    }

    /// The `arguments` are split as a shell would split them.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path()).env("NO_COLOR", "1");
        command
    }

    fn run(&self, arguments: &str) -> Run {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    fn sweep(&self, arguments: &str, status: i32) -> Run {
        let run = self.run(&format!("sweep --out out {arguments}"));
        assert_eq!(run.status, status, "{run:#?}");
        run
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, reason: &str) {
        let run = self.sweep(arguments, 2);
        assert!(run.stdout.is_empty() && run.stderr.contains(reason), "no {reason:?} in {run:#?}");
    }

    fn rows(&self) -> Vec<Value> {
        self.read("out/results.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Some fields of each row, joined by spaces.
    fn columns(&self, fields: &[&str]) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let cells = |row: &Value| Vec::from_iter(fields.iter().map(|&field| text(&row[field]))).join(" ");
        self.rows().iter().map(cells).collect()
    }

    /// Replaces the stored rows, as if they had been measured so.
    fn rewrite_rows(&self, change: impl Fn(&mut Value)) {
        let mut rows = self.rows();
        rows.iter_mut().for_each(change);
        self.write("out/results.jsonl", String::from_iter(rows.iter().map(|row| format!("{row}\n"))));
        fs::remove_file(self.path("out/results.csv")).unwrap();
    }

    fn csv(&self) -> Vec<BTreeMap<String, String>> {
        csv::Reader::from_path(self.path("out/results.csv")).unwrap().deserialize().map(Result::unwrap).collect()
    }
}

/// A stand-in for the program, which misbehaves as the value of `--reduce` tells it to.
#[cfg(unix)]
fn stand_in() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/sweep/stand_in.sh")
}
