//! Members that are programs: how they are run, and each way in which they can misbehave.

use super::*;

/// It acts on its second poke, unless a shake has come between. Its arguments say how it misbehaves.
const AGENT: &str = r#"
import json, os, subprocess, sys, time
mode, steps = sys.argv[1:], 0
with open("log", "a") as log:
    print(os.getpid(), json.dumps(mode), file=log)
for line in sys.stdin:
    request, reply = json.loads(line), {"ignored": True}
    if request["op"] == "init":
        pokes, reply["snapshot"] = 0, "replay" not in mode
    elif request["op"] == "save":
        reply["state"] = pokes = 0 if "forget" in mode else pokes
    elif request["op"] == "restore":
        pokes = request["state"]
    else:
        steps += 1
        new = [name for name, stage in request["stimuli"].items() if stage == "beginning"]
        pokes = 0 if "Shake" in new else min(2, pokes + len(new))
        reply["actions"] = ["x"] if pokes == 2 and ("choose" not in mode or request["choice"] == 2) else []
        reply["choices"] = 3 if "choose" in mode else 1
        if "drift" in mode: reply["actions"] += ["Y"] * (steps < 3)
        if "gossip" in mode: reply["facts"] = [f"Step{steps}"]
        if "crash" in mode and pokes: sys.exit("I give up")
        if "stray" in mode: reply["actions"] = ["Fly"]
        if "mute" in mode: del reply["actions"]
        if "undecided" in mode: reply["choices"] = 0
        if "babble" in mode: reply = [[], None, None]
        if "twice" in mode: os.write(1, b'{"actions": []}\n{"actions": []}\n')
        if "bytes" in mode: os.write(1, b'\xff\n'); continue
        if "close" in mode: os.close(1); time.sleep(60)
        while "flood" in mode: os.write(1, b"x" * 65536)
        if "hang" in mode:
            child = subprocess.Popen(["sleep", "60"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
            with open("log", "a") as log:
                print(child.pid, file=log)
            print("hanging", file=sys.stderr, flush=True)
            time.sleep(60)
    print(json.dumps(reply), flush=True)
if "linger" in mode: time.sleep(60)
"#;

const ACTS: &str = "purpose Acts in E is feasible { state Q { emit A.X -> success; other -> Q } }";
const NEVER: &str = "purpose Never in E is not refutable { state Q { any -> Q } }";

/// The design is in a folder of its own, in which the program must be started.
fn lab(mode: &[&str], purposes: &str) -> Project {
    let arguments = String::from_iter(mode.iter().map(|word| format!(", {word:?}")));
    let design = format!(
        r#"const SHAKE = 0  # The program must still be told of `Shake`.
           environment E {{
             member A runs "python3", "-S", "agent.py"{arguments} senses Poke, Shake does X, Y
             behaviour {{ forever {{ alt {{ stimulate A.Shake }} or {{ stimulate A.Poke }} }} }}
           }} {purposes}"#
    );
    Project::new(&[("lab/design.mas", &design), ("lab/agent.py", AGENT)])
}

fn checked(lab: &Project, flags: &str) -> Run {
    lab.run(&format!("check lab --allow-exec --format json {flags}"))
}

/// A line for each process that has been started.
fn log(lab: &Project) -> Vec<String> {
    fs::read_to_string(lab.0.path().join("lab/log")).unwrap_or_default().lines().map(str::to_owned).collect()
}

#[test]
fn no_command_starts_a_program_without_the_flag() {
    let lab = lab(&[], &[ACTS, &failing()].concat());
    for command in ["check", "simulate", "simulate --only E", "fix", "seeds"] {
        lab.run(&format!("{command} lab")).is_refused_with("none is started without `--allow-exec`");
    }
    lab.run("draw lab --only Acts --fault 1").is_refused_with("none is started without `--allow-exec`");
    assert_eq!(lab.run("sweep lab --out rows --repeats 1").status, 3);
    for (command, status) in [("draw", 0), ("stats", 0), ("fmt", 0), ("check --only Sale -o a.html", 1)] {
        assert_eq!(lab.run(&format!("{command} lab")).status, status, "{command}");
    }
    assert_eq!(log(&lab), [""; 0]);
}

#[test]
fn with_the_flag_a_fix_says_how_the_purposes_stand() {
    let statuses = [ACTS, &ACTS.replace("feasible", "refutable")]
        .map(|purpose| lab(&[], &[purpose, &failing()].concat()).run("fix lab --allow-exec").status);
    assert_eq!(statuses, [0, 1]);
}

#[test]
fn a_program_is_started_once_for_a_thread_and_no_shell_reads_its_arguments() {
    let lab = lab(&["$HOME; *", "a b"], &[ACTS, NEVER].concat());
    assert_eq!(checked(&lab, "--threads 1").status, 0);
    assert!(matches!(&log(&lab)[..], [only] if only.ends_with(r#" ["$HOME; *", "a b"]"#)), "{:?}", log(&lab));
}

#[test]
fn replay_finds_the_same_run_as_snapshots_but_no_cycle() {
    let run = |mode, threads| {
        checked(&lab(&[mode, "choose"], &[ACTS, NEVER].concat()), &format!("--depth 10 --threads {threads}"))
    };
    let [snapshots, replay, shared] =
        [("", 1), ("replay", 1), ("replay", 3)].map(|(mode, threads)| run(mode, threads).checks());
    assert_eq!((strings(&snapshots[0]["witness"]).len(), &snapshots[0]["witness"]), (10, &replay[0]["witness"]));
    assert_eq!(
        (&shared[0]["witness"], &shared[1]["stats"]["agent_steps"]),
        (&replay[0]["witness"], &replay[1]["stats"]["agent_steps"])
    );
    let verdicts =
        ["", "replay"].map(|mode| checked(&lab(&[mode], NEVER), "--depth 25").checks()[0]["verdict"].clone());
    assert_eq!(verdicts, ["pass", "inconclusive"]);
}

#[test]
fn a_program_that_misbehaves_is_an_error_with_the_last_exchange() {
    let cases: [(&[&str], _, _); 12] = [
        (&["crash"], "ended before it replied (exit status: 1)", "and wrote nothing"),
        (&["stray"], "did `Fly`", "Fly"),
        (&["mute"], "missing field `actions`", "ignored"),
        (&["undecided"], "has 0 choices", "ignored"),
        (&["babble"], "no JSON object", "and wrote [[], null, null]"),
        (&["twice"], "more than one line", "actions"),
        (&["bytes"], "not UTF-8", "and wrote \u{fffd}"),
        (&["close"], "closed its output", "and wrote nothing"),
        (&["flood"], "a line of more than 16 MiB", "xxx..."),
        (&["drift", "replay"], "answered differently on replay", "ignored"),
        (&["gossip"], "answered differently on replay", "Step"),
        (&["drift"], "answered differently on replay", "ignored"),
    ];
    for (mode, what, reply) in cases {
        let run = checked(&lab(mode, ACTS), "--threads 1");
        has_error(&run.checks()[0], &[what, r#"it was last sent {\"op\":\"step\""#, reply]);
        assert_eq!((run.status, run.stderr.contains("I give up")), (2, mode == ["crash"]));
    }
}

#[test]
fn a_snapshot_that_leaves_state_out_is_an_error_even_if_no_run_is_shown() {
    let quiet = "purpose Quiet in E is not refutable { state Q { emit A.X -> failure; other -> Q } }";
    assert_eq!(checked(&lab(&[], quiet), "").status, 1);
    has_error(&checked(&lab(&["forget"], quiet), "").checks()[0], &["answered differently on replay"]);
}

#[test]
fn a_program_that_is_not_there_is_an_error() {
    let design = format!(r#"environment E {{ member A runs "./nothing here" does X }} {ACTS}"#);
    has_error(&only_check(&design, "--allow-exec"), &["cannot be started as `./nothing here`"]);
}

#[cfg(target_os = "linux")]
mod lifetime {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;
    use std::time::{Duration, Instant};

    use super::*;

    /// A process that nobody has waited for yet is a zombie.
    #[track_caller]
    fn all_are_gone(lab: &Project, at_least: usize) {
        let is_alive = |line: &String| {
            let status = fs::read_to_string(format!("/proc/{}/stat", line.split(' ').next().unwrap()));
            status.is_ok_and(|status| !status.contains(") Z "))
        };
        let (log, began) = (log(lab), Instant::now());
        while log.iter().any(is_alive) {
            assert!(began.elapsed() < Duration::from_secs(20), "one of these lives on: {log:?}");
            std::thread::sleep(Duration::from_millis(5));
        }
        assert!(log.len() >= at_least, "{log:?}");
    }

    #[test]
    fn silence_is_an_error_and_the_jobs_own_time_limit_does_not_wait_for_it() {
        let lab = lab(&["hang"], ACTS);
        has_error(
            &checked(&lab, "--agent-timeout 500ms").checks()[0],
            &["gave no reply within 500ms", "it was last sent"],
        );
        assert_eq!(checked(&lab, "--agent-timeout 1m --timeout 300ms").status, 3);
        all_are_gone(&lab, 0);
    }

    #[test]
    fn a_program_that_lingers_is_killed() {
        let lab = lab(&["linger"], ACTS);
        assert_eq!(checked(&lab, "").status, 0);
        all_are_gone(&lab, 1);
    }

    #[test]
    fn neither_a_program_nor_its_child_outlives_a_signal() {
        for (command, signal, status) in
            [("check", "KILL", None), ("check", "INT", Some(130)), ("simulate", "INT", Some(130))]
        {
            let lab = lab(&["hang"], ACTS);
            let mut command = lab.command(&format!("{command} lab --allow-exec --agent-timeout 1m"));
            let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
            let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
            assert!(lines.any(|line| line.unwrap() == "hanging"));
            Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
            assert_eq!(child.wait().unwrap().code(), status);
            all_are_gone(&lab, 2);
        }
    }
}
