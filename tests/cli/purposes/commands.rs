//! Purposes in the other commands and reports, and a sweep over seeds.

use super::*;

const PUPPY: [(&str, &str); 3] = [
    ("puppy.mas", include_str!("../../../adapter/puppy.mas")),
    ("puppy.py", include_str!("../../../adapter/puppy.py")),
    ("plancheck_agent.py", include_str!("../../../adapter/plancheck_agent.py")),
];

fn kennel() -> Project {
    Project::new(&[("design.mas", &[KENNEL, PURPOSES].concat())])
}

fn save(project: &Project, arguments: &str) -> Vec<Value> {
    let run = project.run(&format!("{arguments} --format json"));
    fs::write(project.0.path().join("saved.json"), &run.stdout).unwrap();
    run.checks()
}

#[test]
fn flags_that_cannot_apply_are_refused() {
    for flag in ["--allow-exec", "--depth 5", "--seed 1", "--agent-timeout 1s"] {
        check(&passing(), flag).is_refused_with("applies to none of the chosen checks");
    }
    for flag in ["--loops once", "--fair", "--buffer 1", "--no-prune", "--engine stream"] {
        check(SCHOOL, flag).is_refused_with("applies to none of the chosen checks");
    }
    check(SCHOOL, "--checkpoint saved").is_refused_with("cannot be used with a purpose");
    kennel().run("draw design.mas --depth 3").is_refused_with("only with `--fault`");
    kennel().run("seeds design.mas").is_refused_with("no seed changes `Barks`");
}

#[test]
fn every_report_tells_of_the_faults_and_the_witnesses() {
    let project = kennel();
    let text = project.run("check design.mas");
    ["it is feasible in `Kennel`", "it is not certain in `Kennel`", "fault[stuck]", "emit Dog.Bark"]
        .iter()
        .for_each(|it| text.shows(it));
    for (format, words) in
        [("html", "The purpose's automaton"), ("sarif", "\"reaches_success\""), ("junit", "is stuck in `R`")]
    {
        project.run(&format!("check design.mas --format {format}")).shows(words);
    }
    assert_eq!(project.run("check design.mas --only Stuck --allow stuck").status, 0);
}

#[test]
fn a_purpose_and_its_fault_are_drawn() {
    let drawing = kennel().run("draw design.mas --only Fasting --format dot");
    ["Automaton of purpose", "beginning Dog.Food", "skip", "success"].iter().for_each(|words| drawing.shows(words));
    kennel().run("draw design.mas --only Quiet --fault 1").shows("4. emit Dog.Bark");
}

#[test]
fn the_standard_layout_covers_the_new_declarations() {
    let untidy = "environment E{member A,B is K senses S does X\nlink A . X->B.S,A.S\nbehaviour{repeat 2{begin A .S;tick}}}\n\
                  purpose P in E is not certain{\nstate Q{emit A. X,commit if not(A.F or B.F)->success;other->Q}}";
    let tidy = "environment E {\n  member A, B is K senses S does X\n  link A.X -> B.S, A.S\n  \
                behaviour { repeat 2 { begin A.S; tick } }\n}\npurpose P in E is not certain {\n  \
                state Q { emit A.X, commit if not (A.F or B.F) -> success; other -> Q }\n}\n";
    let project = Project::new(&[("a.mas", untidy)]);
    project.run("fmt a.mas");
    assert_eq!(fs::read_to_string(project.0.path().join("a.mas")).unwrap(), tidy);
}

#[test]
fn every_run_that_is_shown_replays() {
    let project = kennel();
    let checks = save(&project, "check design.mas");
    for check in &checks[..5] {
        let flags = format!("--replay saved.json --only {} --format json", check["name"].as_str().unwrap());
        let replay = project.run(&format!("simulate design.mas {flags}")).checks().remove(0);
        let fault = &check["faults"][0];
        let saved = if fault.is_null() {
            [&check["witness"], &check["witness_cycle"]]
        } else {
            [&fault["run"], &fault["cycle"]]
        };
        assert_eq!(([&replay["run"], &replay["cycle"]], &replay["met_again"]), (saved, &true.into()), "{flags}");
    }
}

#[test]
fn a_witness_is_replayed_against_the_live_program() {
    let project = Project::new(&DOG);
    save(&project, "check dog.mas --allow-exec --only Conditioning");
    project
        .run("simulate dog.mas --allow-exec --replay saved.json")
        .shows("after 16 steps, the run shows that the purpose holds");
    fs::write(project.0.path().join("dog.py"), DOG[1].1.replace("\"Bell\" in", "\"Gong\" in")).unwrap();
    project.run("simulate dog.mas --allow-exec --replay saved.json").shows("`emit Dog.PushLever`, does not fit");
}

#[test]
fn guidance_saves_the_steps_that_the_manual_says() {
    let whistle = |at: usize| {
        let next = if at < 5 { format!("Q{}", at + 1) } else { "success".to_owned() };
        format!("state Q{at} {{ beginning Dog.Whistle -> {next}; beginning Dog.Bell -> skip; other -> Q{at} }}\n")
    };
    let design = format!(
        "{} purpose Five in Lab is feasible {{ {} }} purpose Unguided in Lab is feasible {{ state Q {{ any -> Q }} }}",
        DOG[0].1,
        String::from_iter((1..=5).map(whistle))
    );
    let dogs = ["True", "False"]
        .map(|snapshot| Project::new(&[("dog.mas", &design), ("dog.py", &DOG[1].1.replacen("True", snapshot, 1))]));
    let stats = |dog: &Project, flags: String| {
        dog.run(&format!("check dog.mas --allow-exec --format json {flags}")).checks()[0]["stats"].clone()
    };
    for purpose in ["Conditioning", "SecondWhistle", "Untrained", "Five"] {
        let guided = dogs.each_ref().map(|dog| stats(dog, format!("--only {purpose}")));
        let depth = &guided[0]["depth"];
        let unguided = dogs.each_ref().map(|dog| stats(dog, format!("--only Unguided --depth {depth}")));
        let steps = [&guided[0], &unguided[0], &guided[1], &unguided[1]].map(|stats| stats["agent_steps"].to_string());
        let row = format!("| {depth} | {} |", steps.join(" | "));
        assert!(include_str!("../../../docs/purposes.md").contains(&row), "{purpose}: {row}");
    }
}

#[test]
fn an_environment_runs_at_random_with_no_purpose() {
    let project = Project::new(&[("design.mas", KENNEL)]);
    let [one, other, again] =
        [1, 2, 1].map(|seed| save(&project, &format!("simulate design.mas --max-steps 40 --seed {seed}")).remove(0));
    assert_eq!((&one["kind"], &one["ending"], strings(&one["run"]).len()), (&"environment".into(), &"open".into(), 40));
    assert!(one["run"] == again["run"] && one["run"] != other["run"]);
    assert_eq!(project.run("simulate design.mas --replay saved.json --format json").checks()[0]["run"], one["run"]);
    assert_eq!(
        kennel().run("simulate design.mas --only Kennel --max-steps 40 --seed 1 --format json").checks()[0]["run"],
        one["run"]
    );
}

#[test]
fn a_sweep_over_seeds_agrees_with_single_checks_and_with_wilsons_interval() {
    let project = Project::new(&PUPPY);
    let run = project.run("seeds puppy.mas --allow-exec --seeds 0..9 --format json");
    let rate = run.checks().remove(0);
    // The first draw of Python's generator is at least 0.75 for these seeds.
    assert_eq!((run.status, &rate["fail"], &rate["rate"]), (1, &serde_json::json!([0, 2, 6]), &0.7.into()));
    let interval = [0, 1].map(|end| format!("{:.4}", rate["interval"][end].as_f64().unwrap()));
    assert_eq!(interval, ["0.3968", "0.8922"]);
    assert_eq!([2, 1].map(|seed| project.run(&format!("check puppy.mas --allow-exec --seed {seed}")).status), [1, 0]);
    save(&project, "check puppy.mas --allow-exec --seed 1");
    project.run("simulate puppy.mas --allow-exec --replay saved.json").shows("the purpose holds");
    let cut = project.run("seeds puppy.mas --allow-exec --seeds 0..2 --depth 2 --format json");
    assert_eq!((cut.status, &cut.checks()[0]["interval"]), (3, &serde_json::json!([0.0, 1.0])));
}

#[test]
fn the_adapter_takes_any_state_and_no_string_for_a_list() {
    let run = |facts: &str| {
        let step = format!("lambda *_: Answer(actions=['Sit'], facts={facts})");
        let program = format!("from plancheck_agent import *\nserve(lambda _: None, {step}, snapshot=False)");
        Project::new(&[PUPPY[0], ("puppy.py", &program), PUPPY[2]]).run("check puppy.mas --allow-exec")
    };
    assert_eq!(run("['Trained']").status, 0);
    let refused = run("'Trained'");
    assert!(refused.status == 2 && refused.stderr.contains("lists of names"), "{refused:?}");
}
