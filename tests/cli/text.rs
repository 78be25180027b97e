//! The text report. The manual's examples pin its whole layout.

use crate::*;

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|n| line(n) + "\n").collect()
}

#[test]
fn a_failure_opens_with_its_verdict_and_the_runs_that_do_conform() {
    let run = check(&failing(), "");
    assert!(run.stdout.starts_with("fail: protocol `Sale`: 1 run fails, 1 conforms\n"), "{}", run.stdout);
    run.shows("design.mas:3:");
    run.shows("> 2. Seller -> Buyer: Goods  by plan Sell");
    run.shows("expected instead: `Seller -> Buyer: Invoice`");
    run.shows("likely cause: ");
}

#[test]
fn several_checks_end_with_a_summary() {
    let run = check(&[&failing(), ENDLESS_GROWTH, BROKEN_PROTOCOL].concat(), "--bound 3");
    run.shows("summary: 3 checks\n  1 inconclusive: `Flood`\n  1 fail: `Sale`\n  1 error: `Return`\n");
    run.shows("--bound");
    assert!(!check(&passing(), "").stdout.contains("summary"));
}

#[test]
fn a_run_that_lacks_several_tokens_is_shown_once() {
    let design = "actor W  protocol P { A -> W: X  alt { A -> W: Y } or { A -> W: Z } }  agent A { start { act X } }";
    let run = check(design, "");
    assert_eq!(run.stdout.matches("fault[").count(), 1);
    run.shows("no `Y` or `Z` comes (1 run)");
}

#[test]
fn an_ignored_percept_is_called_so() {
    check("scenario S { percept Alarm }  agent A {}", "").shows("the percept `Alarm` is ignored");
}

#[test]
fn the_middle_of_a_long_run_is_left_out() {
    let (steps, acts) = (numbered(100, |n| format!("A -> W: X{n}")), numbered(99, |n| format!("act X{n}")));
    let run = check(&format!("actor W  protocol P {{ {steps} }}  agent A {{ start {{ {acts} }} }}"), "");
    run.shows(" 5. A -> W: X5   at the start\n    ... 82 more steps\n    88. ");
}

#[test]
fn a_long_list_of_faults_is_cut() {
    let (steps, acts) = (numbered(9, |n| format!("A -> W: X{n}")), numbered(8, |n| format!("or {{ act X{} }}", n + 1)));
    let run =
        check(&format!("actor W  protocol P {{ {steps} }}  agent A {{ start {{ alt {{ act X1 }} {acts} }} }}"), "");
    assert_eq!(run.stdout.matches("fault[").count(), 5);
    run.shows("and 4 more faults");
}

#[test]
fn the_report_is_the_same_on_any_number_of_threads() {
    let report = |threads| {
        let run = check(include_str!("../../datasets/ats-first-version.mas"), threads);
        Vec::from_iter(run.stdout.lines().map(|line| match line.starts_with("searched ") {
            true => line.rsplit_once(" in ").unwrap().0.to_owned(),
            false => line.to_owned(),
        }))
    };
    assert_eq!(report("--threads 1"), report("--threads 4"));
}

#[test]
fn colour_is_off_in_a_pipe_unless_forced_and_no_color_wins() {
    let project = Project::new(&[("design.mas", &failing())]);
    let has_colour = |flags: &str, variables: &[&str]| {
        let mut command = project.command(&format!("check design.mas {flags}"));
        Run::of(command.envs(variables.iter().map(|name| (name, "1")))).stdout.contains("\u{1b}[")
    };
    assert!(!has_colour("", &[]));
    assert!(has_colour("", &["CLICOLOR_FORCE"]));
    assert!(!has_colour("", &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(!has_colour("--format json", &["CLICOLOR_FORCE"]));
}

#[test]
fn nothing_in_a_file_can_steer_the_terminal() {
    let escapes = "\u{1b}[2J\u{7}\u{9b}\u{202e}";
    let in_a_name = failing().replace("Goods", &format!("\"Go{escapes}ods\""));
    let in_a_comment = failing().replace('\n', &format!(" # {escapes}\n"));
    for design in [in_a_name, in_a_comment] {
        for format in ["text", "json"] {
            let project = Project::new(&[("design.mas", &design)]);
            let run = Run::of(project.command(&format!("check . --format {format}")).env("CLICOLOR_FORCE", "1"));
            let output = run.stdout + &run.stderr;
            assert!(output.contains("design.mas"), "{output}");
            assert!(!output.contains("\u{1b}[2J") && !output.contains(['\u{7}', '\u{9b}', '\u{202e}']), "{output:?}");
        }
    }
}
