//! `plancheck convert`. What SPIN makes of its models is tested with the oracle.

use crate::*;

const CALL: &str = "
    const Clerks = 2
    system Call {
      task Desk { state Ask { send Job to all Clerk -> Done } end state Done }
      task Clerk[Clerks] { end state Idle { receive Job from Desk -> Idle } }
    }
    property Done of Call { ltl eventually enter Desk.Done }
";

#[test]
fn the_flags_shape_the_model() {
    let project = Project::new(&[("call.mas", CALL)]);
    let run = project.run("convert call.mas --to promela --set Clerks=5 --buffer 3");
    run.shows("active [5] proctype Clerk()");
    run.shows("chan Desk_to_Clerk_[5] = [3] of { mtype };");
    assert!(run.status == 0 && run.stderr.contains("leaves out `Done`"), "{run:?}");

    let saved = project.run("convert call.mas --to promela --only done --fair -o done.pml");
    assert_eq!((saved.status, &*saved.stdout, &*saved.stderr), (0, "", ""));
    let model = fs::read_to_string(project.0.path().join("done.pml")).unwrap();
    assert!(model.contains("ltl Done") && model.contains("[] <> (turn == 0)"), "{model}");
}

#[test]
fn what_cannot_be_written_is_refused() {
    let project =
        Project::new(&[("call.mas", CALL), ("sale.mas", &passing()), ("bad.mas", &CALL.replace("-> Done", "-> Gone"))]);
    project.run("convert call.mas").is_refused_with("--to");
    project.run("convert call.mas --to promela -o call.mas").is_refused_with("the design's own file");
    project.run("convert call.mas --to promela --only Call --fair").is_refused_with("`--fair` applies to none");
    project.run("convert sale.mas --to promela").is_refused_with("only a system of tasks");
    project.run("convert bad.mas --to promela").is_refused_with("bad.mas:4:");
}
