//! The promises of tests/README.md that belong to no one command.

use plancheck::generate::Family;
use plancheck::machine::Shortcuts;
use plancheck::reduce::Reduction;
use plancheck::{Job, Reductions, Settings};

use crate::*;

#[test]
fn no_command_leaves_a_file_or_mixes_remarks_into_its_results() {
    let log = r#"{"from": "Buyer", "to": "Seller", "msg": "Order"}"#;
    let design = failing() + "system Idle { task Clerk { end state Done {} } }";
    let project = Project::new(&[
        ("a.mas", &design),
        ("log.jsonl", log),
        ("n.pnml", include_str!("../../datasets/producer.pnml")),
    ]);
    let temporary = tempfile::tempdir().unwrap();
    let run = |command: &str| Run::of(project.command(command).env("TMPDIR", temporary.path()));
    for command in ["check a.mas", "stats a.mas", "simulate a.mas", "explore n.pnml", "replay log.jsonl a.mas"] {
        let report: Value = serde_json::from_str(&run(&format!("{command} --format json")).stdout).unwrap();
        assert!(report["format"] == 1 && report["notes"].is_array(), "{command}");
    }
    for command in ["runs a.mas", "fix a.mas", "draw a.mas", "convert a.mas --to mas", "fmt a.mas --check", "example"] {
        let run = run(command);
        assert!(run.status < 2 && !run.stdout.is_empty() && !run.stdout.contains("note:"), "{run:?}");
    }
    assert_eq!([project.0.path(), temporary.path()].map(|folder| fs::read_dir(folder).unwrap().count()), [3, 0]);
    assert_eq!(fs::read_to_string(project.0.path().join("a.mas")).unwrap(), design);
}

#[test]
fn no_reader_passes_over_what_it_cannot_understand() {
    let files = [
        ("a.mas", "actor W\nagent A { start { act \"Ring } }\n"),
        ("a.asl", "!go.\n+!go <- .print(\"hello).\n"),
        ("a.jcm", "mas a {\n  agent ]\n}\n"),
        ("a.auml", "start P\nmassage A B Hi\nfinish\n"),
        ("a.puml", "@startuml\nA ?? B\nA -> B: Hi\n@enduml\n"),
        ("a.mmd", "sequenceDiagram\n  A ?? B\n"),
        ("a.als", "sig A {}\nfact { some A ) }\n"),
        ("a.pd", "<pdt>\n<a b></pdt>\n"),
    ];
    for (name, text) in files {
        let run = Project::new(&[(name, text)]).run(&format!("check {name}"));
        let (_, column) = run.stderr.split_once(&format!("--> {name}:2:")).unwrap_or_else(|| panic!("{run:?}"));
        assert!(run.status == 2 && column.starts_with(|it: char| it.is_ascii_digit()), "{run:?}");
    }
}

#[test]
#[should_panic(expected = "this worker has failed")]
fn a_worker_that_fails_ends_the_job_with_its_message() {
    struct Faulty;
    impl Reduction for Faulty {
        fn name(&self) -> &str {
            "faulty"
        }

        fn allow(&self, _: &mut Shortcuts) {
            panic!("this worker has failed");
        }
    }
    let mut settings = Settings::default();
    settings.reduce = Reductions::none().with(Faulty);
    let _ = Job::text("a.mas", passing()).settings(settings).threads(2).run();
}

#[cfg(target_os = "linux")]
#[test]
fn the_default_memory_is_a_share_of_the_machine_s_and_of_the_control_group_s() {
    let memory = fs::read_to_string("/proc/meminfo").unwrap();
    let machine = memory.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() << 10;
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let own = groups.lines().find_map(|line| line.strip_prefix("0::"));
    let limit = own.and_then(|own| fs::read_to_string(format!("/sys/fs/cgroup{own}/memory.max")).ok());
    let most = limit.and_then(|limit| limit.trim().parse().ok()).map_or(machine, |limit: usize| limit.min(machine));
    // A group further up may have a lower limit.
    assert!((1..=most / 100 * 70).contains(&plancheck::engine::Budget::of_this_machine().bytes()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_a_live_line_with_every_figure() {
    let project = Project::new(&[("a.mas", &Family::Pipeline.design(30, 30).unwrap())]);
    let check = project.command("check a.mas --engine graph --threads 1 --timeout 2s");
    let mut terminal = Command::new("python3");
    terminal.args([
        "-c",
        "import pty, sys; pty.spawn(sys.argv[1:])",
        "sh",
        "-c",
        "stty cols 200 rows 24; exec \"$@\"",
        "sh",
    ]);
    terminal.arg(check.get_program()).args(check.get_args()).current_dir(project.0.path()).env("TERM", "xterm");
    let run = Run::of(&mut terminal);
    let erases_a_line = "\x1b[2K";
    ["0 of 1 checked; searching: ", " states, ", " a second; depth ", " wide; memory ", erases_a_line]
        .iter()
        .for_each(|part| run.shows(part));
}
