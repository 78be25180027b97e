//! The `plancheck` command, run as a user or a script runs it.

mod alloy;
mod convert;
mod draw;
mod example;
mod explore;
mod fix;
mod input;
mod jason;
mod json;
mod labels;
mod manual;
mod names;
#[cfg(target_os = "linux")]
mod overnight;
#[cfg(target_os = "linux")]
mod process;
mod promises;
mod purposes;
mod replay;
mod reports;
mod runs;
mod schema;
mod simulate;
mod stats;
mod status;
mod subjects;
mod text;
mod traces;
mod uniform;
mod watch;
mod whole;

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const PROTOCOL: &str = "protocol Sale { Buyer -> Seller: Order  Seller -> Buyer: Invoice  Seller -> Buyer: Goods }\n";
const BUYER: &str = "agent Buyer { start { send Order to Seller; wait Invoice, Goods } }\n";
const SELLER: &str = "agent Seller { plan Sell on Order { send Invoice to Buyer; send Goods to Buyer } }\n";
const HASTY_SELLER: &str = "agent Seller { plan Sell on Order { send Invoice, Goods to Buyer } }\n";

/// A protocol with a misspelt participant.
const BROKEN_PROTOCOL: &str = "protocol Return { Buyer -> Seler: Parcel }\n";

/// Each `Tick` starts two more, so no bound is enough.
const ENDLESS_GROWTH: &str = "
    actor World
    protocol Flood { loop { Pump -> World: Drop } }
    agent Pump { start { post Tick } plan Twice on Tick { act Drop; opt { post Tick; post Tick } } }
";

fn passing() -> String {
    [PROTOCOL, BUYER, SELLER].concat()
}

fn failing() -> String {
    [PROTOCOL, BUYER, HASTY_SELLER].concat()
}

/// A temporary folder in which the command runs.
struct Project(TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    /// The command with `arguments`, which are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_plancheck"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env_remove("NO_COLOR").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

/// Checks one file, `design.mas`.
fn check(design: &str, flags: &str) -> Run {
    Project::new(&[("design.mas", design)]).run(&format!("check design.mas {flags}"))
}

#[derive(Debug)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    fn checks(&self) -> Vec<Value> {
        let report: Value = serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {self:?}"));
        report["checks"].as_array().unwrap().clone()
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}{}", self.stdout, self.stderr);
    }

    #[track_caller]
    fn is_refused_with(&self, text: &str) {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{self:?}");
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
    }
}
