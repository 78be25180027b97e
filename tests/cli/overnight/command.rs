//! The command, in a folder of its own with inputs that take a while.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use plancheck::generate::Family;
use serde_json::Value;

use super::nets;

/// Workers that loop, so that every pass of the engine is needed.
const LOOPS: &str = include_str!("../../cases/checkpoint-1/loops.mas");

pub struct Lab(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Lab {
    pub fn new() -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        let design = |family: Family, breadth, depth| family.design(breadth, depth).unwrap();
        lab.write("pipeline.mas", &design(Family::Pipeline, 10, 10));
        lab.write("endless.mas", &design(Family::Pipeline, 30, 30));
        lab.write("synthetic.mas", &design(Family::Synthetic, 3, 6));
        lab.write("loops.mas", LOOPS);
        lab.write("philosophers.pnml", &philosophers(12));
        lab.write("endless.pnml", &philosophers(25));
        lab
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// `arguments` are split at spaces. It gives JSON on both outputs.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_plancheck"));
        command.args(arguments.split_whitespace()).args(["--format", "json", "--progress", "json"]);
        command.current_dir(self.0.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.env("PLANCHECK_CLUSTER_KEY", "a secret");
        command
    }

    pub fn start(&self, arguments: &str) -> Child {
        self.command(arguments).spawn().unwrap()
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(self.start(arguments))
    }
}

impl Run {
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {self:?}"))
    }

    /// The status and the report, without its times.
    pub fn answer(&self) -> (Option<i32>, String) {
        assert!(self.report().is_object());
        (self.status, self.stdout.lines().filter(|line| !line.contains("\"seconds\"")).collect())
    }

    /// A figure of the last line of progress.
    pub fn figure(&self, name: &str) -> u64 {
        let end = self.stderr.lines().find(|line| line.contains("\"end\"")).unwrap_or_else(|| panic!("{self:?}"));
        serde_json::from_str::<Value>(end).unwrap()[name].as_u64().unwrap()
    }

    #[track_caller]
    pub fn is_refused_with(&self, text: &str) {
        assert!(self.status == Some(2) && self.stdout.is_empty() && self.stderr.contains(text), "{text}: {self:?}");
    }

    #[track_caller]
    pub fn is_cut_short(&self, status: i32, text: &str) {
        assert!(self.status == Some(status) && self.stdout.contains(text), "{text}: {self:?}");
    }
}

/// Reads standard error up to an event of this kind, and gives that unless the process ends first.
pub fn wait_for(child: &mut Child, event: &str) -> Option<Value> {
    let lines = BufReader::with_capacity(1, child.stderr.as_mut().unwrap()).lines();
    lines.filter_map(|line| serde_json::from_str::<Value>(&line.unwrap()).ok()).find(|line| line["event"] == event)
}

/// Sends the signals of these names, one straight after another.
pub fn signal(child: &Child, names: &str) {
    let script = format!("for name in {names}; do kill -$name {}; done", child.id());
    assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

/// Each file of a folder, with its bytes.
pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

pub fn philosophers(seats: usize) -> String {
    let (net, mut nodes) = (nets::philosophers(seats), String::new());
    for (at, place) in net.places.iter().enumerate() {
        writeln!(nodes, "<place id='p{at}'><initialMarking><text>{}</text></initialMarking></place>", place.tokens)
            .unwrap();
    }
    for (at, transition) in net.transitions.iter().enumerate() {
        writeln!(nodes, "<transition id='t{at}'/>").unwrap();
        for (place, _) in &transition.inputs {
            writeln!(nodes, "<arc id='i{at}-{place}' source='p{place}' target='t{at}'/>").unwrap();
        }
        for (place, _) in &transition.outputs {
            writeln!(nodes, "<arc id='o{at}-{place}' source='t{at}' target='p{place}'/>").unwrap();
        }
    }
    format!(
        "<pnml><net id='table' type='http://www.pnml.org/version-2009/grammar/ptnet'><page id='page'>\n{nodes}</page></net></pnml>\n"
    )
}
