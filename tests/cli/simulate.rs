//! `plancheck simulate`

use std::collections::BTreeSet;

use plancheck::conformance::Wanted;
use plancheck::simulate::{Ending, SavedRun, Steering};
use plancheck::{Job, Verdict};
use serde_json::json;

use crate::*;

/// Its two draws have one string, and only the higher one breaks the assertion.
const DICE: &str = "
    const Faces = 2
    const Highest = Faces + 0
    system Dice {
      task Player {
        var face: 0..Faces
        state Throw { pick x in 1..Faces set face = x -> Look }
        state Look { assert face < Highest -> Done }
        end state Done {}
      }
    }
    property Low of Dice { invariant face < 2 }
    property Ends of Dice { possible enter Player.Done }
";

const SPINNER: &str = "
    system Spin {
      task A { end state Idle { -> Ping }  state Ping { -> Pong }  state Pong { -> Ping } }
      task B { state Go { -> Done }  end state Done {} }
    }
    property Served of Spin { ltl eventually enter B.Done }
";

fn project(design: &str) -> Project {
    Project::new(&[("design.mas", design)])
}

impl Project {
    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    /// Keeps what the command prints as `saved.json`.
    fn save(&self, command: &str, flags: &str) -> Run {
        let run = self.run(&format!("{command} design.mas --format json {flags}"));
        self.write("saved.json", &run.stdout);
        run
    }

    fn replay(&self, flags: &str) -> Run {
        self.run(&format!("simulate design.mas --replay saved.json {flags}"))
    }

    fn steer(&self, input: &str, flags: &str) -> Run {
        self.write("input", input);
        let input = fs::File::open(self.0.path().join("input")).unwrap();
        Run::of(self.command(&format!("simulate design.mas --interactive {flags}")).stdin(input))
    }
}

#[test]
fn a_seed_decides_the_run_and_is_printed() {
    let project = project(DICE);
    let first = project.run("simulate design.mas");
    let seed = first.stdout.split("`--seed ").nth(1).unwrap().split('`').next().unwrap();
    assert_eq!(project.run(&format!("simulate design.mas --seed {seed}")).stdout, first.stdout);

    let runs = Vec::from_iter((0..8).map(|seed| project.run(&format!("simulate design.mas --seed {seed}"))));
    assert_eq!(BTreeSet::from_iter(runs.iter().map(|run| run.status)), BTreeSet::from([0, 1]));
    for run in runs {
        run.shows(["the run is finished, with no fault", "fault[assertion]"][run.status as usize]);
        assert!(!run.stdout.contains("pass"));
    }
}

#[test]
fn an_endless_run_stops_at_a_limit() {
    for (flags, steps) in [("", 500), ("--max-steps 7", 7)] {
        let run = project(SPINNER).run(&format!("simulate design.mas --format json {flags}"));
        let check = &run.checks()[0];
        assert_eq!((run.status, &check["ending"]), (3, &json!("limit")));
        assert_eq!(["run", "states"].map(|list| check[list].as_array().unwrap().len()), [steps, steps + 1]);
    }
    let recursion = project("process P { step Again = sequential Again }").run("simulate design.mas --bound 3");
    assert_eq!(recursion.status, 3);
    recursion.shows("`--bound");
}

#[test]
fn only_a_plain_random_run_gets_through_a_state_with_very_many_steps() {
    let project = project(&DICE.replace("Faces = 2", "Faces = 6000"));
    assert_eq!(project.save("simulate", "--seed 1").status, 0);
    for run in [project.replay(""), project.steer("1\n", ""), project.run("simulate design.mas --seed 1 --only Low")] {
        assert_eq!(run.status, 3);
        run.shows("6000 steps are possible at once");
    }
}

#[test]
fn each_binding_of_roles_can_be_run_and_replayed() {
    let project =
        project(&[PROTOCOL, &BUYER.replace("Buyer", "Ann plays Buyer"), "agent Bob plays Buyer {}", SELLER].concat());
    assert_eq!(project.save("simulate", "--binding 2").checks()[0]["binding"][0]["agent"], "Bob");
    project.replay("").shows("with `Bob` as `Buyer`");
    assert!(project.run("simulate design.mas").stderr.contains("have 2 bindings"));
}

#[test]
fn steps_can_be_chosen_and_undone() {
    let project = project(DICE);
    let run = project.steer("undo\n7\nwhat\n1\ns\n1\nu\nu\n2\n1\n", "--format json");
    assert_eq!((run.status, &run.checks()[0]["faults"][0]["kind"]), (1, &json!("assertion")));
    for said in ["a run of `Dice`", "  2. Player: ", "numbered from 1 to 2", "\n  Player.face = 1\n", "no fault"] {
        assert!(run.stderr.contains(said), "no {said:?} in:\n{}", run.stderr);
    }
    for input in ["1", "1\nq\n1\n"] {
        let run = project.steer(input, "");
        assert_eq!(run.status, 0);
        run.shows("after 1 step, the run could go on");
    }
    project.steer("2\n", "--only Low").shows("fault[violation]");
    project.steer(&"1\n".repeat(50), "--only Ends").shows("the run shows the property");
}

#[test]
fn plans_run_token_by_token() {
    let hasty = project(&failing());
    let run = hasty.steer("1\n2\n", "");
    assert_eq!(run.status, 1);
    ["> 2. Seller -> Buyer: Goods", "by plan Sell", "fault[wrong_order]"].iter().for_each(|it| run.shows(it));
    hasty.steer("1\n1\n1\n", "").shows("after 3 steps, the run is finished");
    project(&[PROTOCOL, BUYER, "agent Seller {}"].concat()).run("simulate design.mas").shows("fault[too_short]");
}

#[test]
fn plans_that_pile_up_work_go_on_to_the_bound() {
    let design = "actor World  protocol Nest { loop { A -> World: Open } loop { A -> World: Close } }
        agent A { start { achieve Deeper } plan P on Deeper { act Open; opt { achieve Deeper }; act Close } }";
    let depth = |flags: &str| {
        let run = project(design).steer(&"1\n".repeat(20), &format!("--format json {flags}"));
        run.checks()[0]["run"].as_array().unwrap().iter().take_while(|token| *token == "Open").count()
    };
    assert_eq!([depth(""), depth("--bound 4")], [20, 4]);
}

#[test]
fn random_runs_of_plans_are_those_that_are_listed() {
    for name in ["netbill", "netbill-repaired"] {
        let job = Job::files([format!("datasets/{name}.mas")]);
        let listed = job.runs(Wanted::All).unwrap().runs;
        let listed =
            listed.in_order().map(|run| (Vec::from_iter(run.tokens.iter().map(|it| it.name.clone())), run.fault));
        let simulated = (0..400).map(|seed| {
            let simulation = job.simulate(Steering::Random { seed, steps: 50 }, 1).unwrap().simulated.simulation;
            let tokens = Vec::from_iter(simulation.run.iter().map(ToString::to_string));
            (tokens, simulation.ending.faults().first().map(|fault| fault.kind))
        });
        assert_eq!(BTreeSet::from_iter(simulated), BTreeSet::from_iter(listed));
    }
}

#[test]
fn every_counterexample_of_the_datasets_replays() {
    let mut replays = 0;
    for path in fs::read_dir("datasets").unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        if !name.ends_with(".mas") || name.starts_with("synthetic") {
            continue;
        }
        let mut settings = plancheck::Settings::default();
        settings.allow_exec = name == "dog.mas";
        let job = Job::files([&path]).settings(settings);
        let report = job.run().unwrap();
        let json = report.json();
        let faults = report.outcomes.iter().flat_map(|outcome| &outcome.faults).map(|fault| &fault.run);
        let runs = faults.chain(report.outcomes.iter().flat_map(|outcome| &outcome.witness));
        for (number, run) in (1..).zip(runs) {
            let saved = SavedRun::parse(&json, &[], number).unwrap();
            let simulated = job.simulate(Steering::Replay(&saved), 1).unwrap().simulated;
            assert_eq!(simulated.is_met_again(), Some(true), "{name}, run {number}");
            assert_eq!(simulated.simulation.run, *run, "{name}, run {number}");
            replays += 1;
        }
        if report.verdict() == Verdict::Pass && report.outcomes[0].pursuit.is_none() {
            let random = job.simulate(Steering::Random { seed: 1, steps: 100 }, 1).unwrap().simulated;
            assert!(matches!(random.simulation.ending, Ending::Finished | Ending::Limit(_)), "{name}");
        }
    }
    assert!(replays > 15, "{replays}");
}

#[test]
fn a_replay_follows_every_run_that_fits_the_strings() {
    let project = project(DICE);
    let mut report: Value = serde_json::from_str(&project.save("check", "").stdout).unwrap();
    report["checks"][0]["faults"][0]["steps"] = json!([]);
    project.write("saved.json", &report.to_string());
    let run = project.replay("--variables");
    assert_eq!(run.status, 1);
    ["Player = Look; Player.face = 2", "the saved `assertion` is met again"].iter().for_each(|it| run.shows(it));
    project.replay("--fault 2").shows("the saved `violation` is met again");
    project.replay("--only ends").shows("the run shows the property");
}

#[test]
fn a_replay_uses_the_saved_constants_and_buffer() {
    let project = project(DICE);
    project.save("check", "--set Faces=5 --buffer 2");
    let run = project.replay("--format json");
    assert_eq!((run.status, &run.checks()[0]["buffer"]), (1, &json!(2)));
    assert_eq!(run.checks()[0]["steps"][0]["changes"][0]["value"], "5");
    assert!(run.stderr.contains("`--set Faces=5`") && !run.stderr.contains("Highest"), "{run:?}");
    assert_eq!(project.replay("--format json --set Faces=3").checks()[0]["constants"][1]["value"], "3");
}

#[test]
fn a_replay_tells_what_a_change_has_done() {
    let project = project(DICE);
    project.save("check", "");
    project.write("design.mas", &DICE.replace("face < Highest", "face <= Highest").replace("face < 2", "face < 3"));
    for (flags, kind) in [("", "assertion"), ("--only Low", "violation")] {
        let run = project.replay(flags);
        assert_eq!(run.status, 0);
        run.shows(&format!("the saved `{kind}` is not met"));
    }

    project.write("design.mas", &failing());
    project.save("check", "");
    project.write("design.mas", &passing());
    let run = project.replay("");
    assert_eq!(run.status, 2);
    ["step 2 of the saved run, `Goods`, does not fit", "possible there: `Invoice`"].iter().for_each(|it| run.shows(it));
}

#[test]
fn endless_faults_replay_with_their_cycles() {
    let project = project(SPINNER);
    project.save("check", "");
    for (flags, kind) in [("--only Spin", "livelock"), ("--only Served", "violation")] {
        let run = project.replay(flags);
        ["back to step", &format!("the saved `{kind}` is met again")].iter().for_each(|it| run.shows(it));
    }
    let report = fs::read_to_string(project.0.path().join("saved.json")).unwrap();
    project.write("saved.json", &report.replace("\"fair\": false", "\"fair\": true"));
    project.replay("--only Served").shows("the saved `violation` is not met");
    project.write("design.mas", &SPINNER.replace("Pong { -> Ping", "Pong { -> Ping; timeout -> Idle"));
    project.replay("--only Spin").shows("the saved `livelock` is not met");

    project.write(
        "design.mas",
        "actor World  protocol Song { loop { A -> World: La } A -> World: End }
        agent A { start { post Sing } plan P on Sing { act La; post Sing } }",
    );
    project.save("check", "");
    project.replay("").shows("the saved `never_ends` is met again");
}

#[test]
fn a_simulation_replays_as_it_was() {
    let process =
        "process P { var n: 0..9  step Root = parallel A[2], B  step A { throws Oops }  step B { set n = 1 } }";
    for (design, seed) in [DICE, SPINNER, process, &failing()].into_iter().flat_map(|it| [(it, 1), (it, 2), (it, 5)]) {
        let project = project(design);
        let first = project.save("simulate", &format!("--seed {seed} --max-steps 20")).checks().remove(0);
        let again = project.replay("--format json").checks().remove(0);
        ["run", "steps", "states", "faults"]
            .iter()
            .for_each(|field| assert_eq!(again[field], first[field], "{design}"));
    }
}

#[test]
fn bad_input_is_refused() {
    let project = project(DICE);
    project.replay("").is_refused_with("cannot read saved.json");
    for (report, why) in [("{", "no JSON report"), (r#"{"format": 2, "checks": []}"#, "format 2"), ("[1]", "no JSON")] {
        project.write("saved.json", report);
        project.replay("").is_refused_with(why);
    }
    project.save("check", "");
    project.replay("--fault 4").is_refused_with("the last is `--fault 3`");
    project.replay("--only Other").is_refused_with("no run of `Other`");
    project.replay("--seed 1").is_refused_with("cannot be used with");
    project.run("simulate design.mas --only Die").is_refused_with("did you mean `Dice`?");
    project.run("simulate design.mas --binding 2").is_refused_with("binding");
    project.write("design.mas", &DICE.replace("face < 2", "face"));
    project.steer("", "--only Low").is_refused_with("expected a condition");
    project.write("design.mas", &passing());
    project.replay("").is_refused_with("`Dice`");
}

#[test]
fn a_run_that_a_range_fault_stops_breaks_no_leads_to() {
    let project = project(
        "process Count { var n: 0..0  step Root = sequential Bump, Last  step Bump { set n = n + 1 }  step Last }
         property Ends of Count { started Bump leads to completed Last }",
    );
    assert_eq!(project.run("check design.mas --only Ends").status, 0);
    assert_eq!(project.save("simulate", "--only Ends --seed 1").checks()[0]["faults"][0]["kind"], "range");
}

#[test]
fn a_denied_warning_is_no_run_to_replay() {
    let project = project("system S { task A { end state Here {} state Nowhere {} } }");
    assert_eq!(project.save("check", "--deny never_entered").status, 1);
    project.replay("").is_refused_with("it holds no run");
}
