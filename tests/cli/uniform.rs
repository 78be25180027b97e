//! What is the same in every command.

use std::collections::{BTreeMap, BTreeSet};

use plancheck::generate::Family;

use crate::*;

/// Each command with its help.
fn helps() -> Vec<(String, String)> {
    let project = Project::new(&[]);
    let help = project.run("--help").stdout;
    let rows = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = rows.filter_map(|row| row.split_whitespace().next()).filter(|command| *command != "help");
    commands.map(|command| (command.to_owned(), project.run(&format!("{command} -h")).stdout)).collect()
}

#[test]
fn every_help_leads_with_examples_and_the_manual_has_every_command() {
    let helps = helps();
    assert!(helps.len() > 10);
    for (command, help) in helps {
        let (head, _) = help.split_once("Usage:").unwrap();
        assert!(head.contains("Examples:") && head.contains(&format!("plancheck {command}")), "{help}");
        assert!(include_str!("../../docs/commands.md").contains(&format!("`plancheck {command}`")), "{command}");
    }
}

#[test]
fn a_flag_takes_one_kind_of_value() {
    let mut values = BTreeMap::<String, BTreeSet<String>>::new();
    // A sweep takes lists of what the others take one of.
    for (_, help) in helps().iter().filter(|(command, _)| command != "sweep") {
        for row in help.lines().map(str::trim_start).filter(|row| row.starts_with('-')) {
            let head = row.split("  ").next().unwrap();
            let (flag, value) = head.split_once(" <").unwrap_or((head, ""));
            values.entry(flag.to_owned()).or_default().insert(value.to_owned());
        }
    }
    assert!(values.len() > 40);
    values.retain(|_, kinds| kinds.len() > 1);
    assert_eq!(values, BTreeMap::new());
}

#[test]
fn a_flag_that_would_change_nothing_is_refused() {
    let net = include_str!("../../datasets/producer.pnml");
    let others = "goal G = and A, B  system Idle { task Clerk { end state Done {} } }";
    let project = Project::new(&[
        ("a.mas", &failing()),
        ("b.mas", others),
        ("plans.mas", &[BUYER, SELLER].concat()),
        ("dog.mas", include_str!("../../datasets/dog.mas")),
        ("n.pnml", net),
        ("m.als", "sig A {} run {}"),
    ]);
    let of_plans = ["--from Order", "--loops once", "--bound 3"];
    let cases = [
        ("draw n.pnml", &["--only Sale", "--set N=1", "--together A,B", "--buffer 1", "--instances 2"][..]),
        ("draw n.pnml --view net", &["--reduce all", "--include-dir ."]),
        ("draw a.mas --view sequence", &of_plans),
        ("draw a.mas b.mas --view plans", &["--no-prune", "--bound 3", "--buffer 1"]),
        ("draw a.mas b.mas --view goals", &["--buffer 1", "--instances 2"]),
        ("draw plans.mas --view plans", &["--from Order", "--buffer 1"]),
        ("stats a.mas --table", &["--timeout 1s", "--no-prune", "--bound 3"]),
        ("simulate b.mas a.mas --format json", &["--variables", "--loops once"]),
        ("explore n.pnml --checkpoint saved", &["--spill scratch"]),
        ("generate mutex 2 2", &["--seed 1", "--irrelevant 10"]),
        ("check b.mas --first-fault", &["--counts always"]),
        ("check m.als", &["--first-fault", "--counts never", "--engine graph", "--reduce none"]),
    ];
    for (command, flags) in cases {
        assert_eq!(project.run(command).status, 0, "{command}");
        for flag in flags {
            project.run(&format!("{command} {flag}")).is_refused_with(flag.split(' ').next().unwrap());
        }
    }
    for flag in of_plans {
        for view in ["--view net", "--fault 1"] {
            let run = project.run(&format!("draw a.mas {view} {flag}"));
            assert_eq!((run.status, &run.stderr[..]), (0, ""), "{view} {flag}");
        }
    }
    project.run("seeds dog.mas a.mas --loops once").is_refused_with("`--loops` applies to none");
    project.run("check dog.mas --reduce none").is_refused_with("`--reduce` applies to none");
    project.run("sweep --family mutex --size 2x2 --seed 1..3 --out rows").is_refused_with("`--seed` is only for");
}

#[test]
fn together_chooses_the_check_to_simulate() {
    let project = Project::new(&[("w.mas", include_str!("../../datasets/warehouse.mas"))]);
    project.run("simulate w.mas --together Picking,Restocking --seed 1").shows("`Picking + Restocking`");
}

#[test]
fn the_ends_of_lines_change_no_report() {
    let design = failing().replace("{ plan", "{\n  plan").replace("Buyer } }\n", "Buyer }\n}\n");
    let log = "sender,receiver,message\nBuyer,Seller,Order\n\nSeller,Buyer,Goods\n";
    let files = [("a.mas", &design[..]), ("bad.mas", "actor A\n\nagent {\n"), ("log.csv", log)];
    let reports = |ending| {
        let texts = files.map(|(_, text)| text.replace('\n', ending));
        let project = Project::new(&Vec::from_iter(files.iter().zip(&texts).map(|(file, text)| (file.0, &text[..]))));
        ["check a.mas", "check a.mas --format html", "check bad.mas", "replay log.csv a.mas"].map(|command| {
            let run = project.run(command);
            let untimed = run.stdout.lines().filter(|line| !line.ends_with(" s"));
            (run.status, Vec::from_iter(untimed).join("\n"), run.stderr)
        })
    };
    let clean = reports("\n");
    assert!(clean[0].1.contains("--> a.mas:4:") && clean[0].1.contains("@@"), "{}", clean[0].1);
    assert!(clean[2].2.contains("--> bad.mas:3:") && clean[3].1.contains("log.csv:4"), "{clean:?}");
    assert_eq!(reports("\r\n"), clean);
    assert_eq!(reports("\r"), clean);
}

#[test]
fn every_command_that_searches_keeps_to_the_limits() {
    let project = Project::new(&[("a.mas", &Family::Mutex.design(30, 3).unwrap())]);
    for command in ["runs --sample 1", "stats --max-states 9000000000", "draw --fault 1 -o a.svg"] {
        let run = project.run(&format!("{command} a.mas --timeout 300ms --threads 1"));
        assert!(run.status == 3 && run.stderr.contains("`--timeout DURATION` raises it"), "{command}: {run:?}");
    }
    assert!(!project.0.path().join("a.svg").exists());
    assert_eq!(project.run("fix a.mas --timeout 300ms --threads 1").status, 3);

    let project = Project::new(&[("a.mas", &Family::Pipeline.design(10, 10).unwrap())]);
    let run = project.run("runs a.mas --sample 1 --memory 48MiB --threads 1");
    assert!(run.status == 3 && run.stderr.contains("`--memory SIZE` raises it"), "{run:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn either_signal_gives_one_status() {
    use std::io::Read;
    use std::process::Stdio;

    let project = Project::new(&[("a.mas", &Family::Synthetic.design(3, 7).unwrap())]);
    for signal in ["INT", "TERM"] {
        let mut child = project.command("runs a.mas").stdout(Stdio::piped()).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130), "{signal}");
    }
}
