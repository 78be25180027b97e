//! `plancheck convert`. What SPIN makes of its models, and round trips of random designs, are tested with the oracle.

use crate::fix::pdt;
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

impl Project {
    /// Converts to a file, and gives its text and what was said about it.
    #[track_caller]
    fn convert(&self, arguments: &str, file: &str) -> (String, String) {
        let run = self.run(&format!("convert {arguments} -o {file}"));
        assert_eq!((run.status, &*run.stdout), (0, ""), "{run:?}");
        (fs::read_to_string(self.0.path().join(file)).unwrap(), run.stderr)
    }

    /// Converts to `.mas`, which must have the same answers and the standard layout, and convert to itself.
    #[track_caller]
    fn convert_to_mas(&self, files: &str) -> (String, String) {
        let answers = |files: &str| {
            let checks = self.run(&format!("check {files} --format json")).checks();
            let answer = |check: &Value| {
                let faults = check["faults"].as_array().into_iter().flatten();
                let faults = Vec::from_iter(faults.map(|it| format!("{} {} {}", it["kind"], it["count"], it["run"])));
                (["name", "verdict", "passing", "by_kind", "assumptions"].map(|key| check[key].to_string()), faults)
            };
            Vec::from_iter(checks.iter().map(answer))
        };
        let (text, notes) = self.convert(&format!("{files} --to mas"), "kept.mas");
        assert_eq!(answers("kept.mas"), answers(files), "{text}");
        assert_eq!(self.run("fmt --check kept.mas").status, 0, "{text}");
        assert_eq!(self.run("convert kept.mas --to mas").stdout, text);
        (text, notes)
    }
}

#[test]
fn a_prometheus_project_keeps_its_answers() {
    let mut shop = pdt::shop();
    shop.protocol("Haggling", "begin loop");
    shop.protocol("Advertising", "agent S Seller &amp; Co\nmessage S Buyer Advert");
    let project = Project::new(&[("shop.pd", &shop.xml())]);
    let (text, notes) = project.convert_to_mas("shop.pd");
    for line in [
        "protocol Haggling broken \"`begin` is not an AUML directive\" {}",
        "scenario Checkout example {",
        "agent \"Seller & Co\" plays Cashier {\n  owns Advert\n",
        "  plan Ask on Wish {\n    par { send Request } and { wait Quote }\n  }",
    ] {
        assert!(text.contains(line), "no {line:?} in:\n{text}");
    }
    assert!(notes.contains("`Haggling` is marked `broken`"), "{notes}");
    project.run("check kept.mas --only Advertising").shows("owns `Advert`, but none of its plans does");
}

#[test]
fn files_of_several_kinds_become_one_with_their_comments() {
    let agents = format!("\u{feff}# Who buys.\r\n{BUYER}{HASTY_SELLER}allow too_long // Known.");
    let sale = "start Sale\nmessage Buyer Seller ORDER\nmessage Seller Buyer Invoice\nmessage Seller Buyer Goods";
    let project = Project::new(&[("agents.mas", &agents), ("sale.auml", sale), ("call.mas", CALL)]);
    let (text, _) = project.convert_to_mas("agents.mas sale.auml call.mas");
    assert!(text.starts_with("# Who buys.") && text.contains("too_long  // Known."), "{text}");
    project.run("convert call.mas --to mas --set clerks=5").shows("const Clerks = 5\n");
    project.run("convert agents.mas --to mas").shows("agent Seller");
    project.run("convert sale.auml --to mas").shows("protocol Sale {\n  Buyer -> Seller: ORDER\n");
}

#[test]
fn a_program_and_its_diagram_convert_apart_or_together() {
    let project = Project::new(&[
        ("shop.mas2j", "MAS shop { agents: buyer #2; seller; }"),
        ("buyer.asl", "!buy.\n+!buy <- .send(seller, tell, order(\"tea\")).\n+goods[source(S)] <- .drop_all_desires."),
        ("seller.asl", "+order(X)[source(B)] : X \\== \"gin\" <- .send(B, tell, goods)."),
        ("sale.md", "# Sale\n```mermaid\nsequenceDiagram\nbuyer->>seller: order(X)\nseller->>buyer: goods\n```"),
    ]);
    let (together, _) = project.convert_to_mas("shop.mas2j sale.md");
    assert!(together.contains("agent buyer[2] {") && together.contains("\nunmodelled "), "{together}");
    project.convert("shop.mas2j --to mas", "program.mas");
    project.convert("sale.md --to mas", "diagram.mas");
    let verdict = |files| project.run(&format!("check {files} --format json")).checks()[0]["verdict"].clone();
    assert_eq!(verdict("program.mas diagram.mas"), verdict("shop.mas2j sale.md"));
}

#[test]
fn labels_are_settled_once() {
    let sale = "start Sale\nmessage C S Invoice\nmessage S C Order\nmessage S Log Line\nmessage S C Goods";
    let labels = "label Order is Invoice # Swapped.\nlabel Invoice is Order\nlifeline C is Buyer lifeline S is Seller
        hide lifeline Log
        protocol Opening { # Short.\n C -> S: Invoice }";
    let project = Project::new(&[("a.mas", &[BUYER, SELLER].concat()), ("sale.auml", sale), ("labels.mas", labels)]);
    let (text, _) = project.convert_to_mas("a.mas sale.auml labels.mas");
    assert!(text.contains("# label Order is Invoice\n") && text.contains("# Swapped."), "{text}");
    assert!(text.ends_with("# Short.\nprotocol Opening { Buyer -> Seller: Order }\n"), "{text}");
    assert_eq!(project.run("check kept.mas").status, 0);
}

#[test]
fn the_datasets_convert_to_their_own_text() {
    for file in fs::read_dir("datasets").unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|it| it == "mas") {
            let job = plancheck::Job::files([&file]).threads(1);
            let tidied = job.tidy().unwrap().files().next().map(|(_, text)| text.to_owned());
            let text = job.convert(plancheck::job::Target::Mas).unwrap().text;
            assert_eq!(text, tidied.unwrap_or_else(|| fs::read_to_string(&file).unwrap()));
        }
    }
}

#[test]
fn a_diagram_says_what_it_leaves_out() {
    let more = "protocol Twice once { loop 2..2 { ref Sale } } scenario Story { action Pack } protocol Blank {}";
    let project = Project::new(&[("sale.mas", &(passing() + more)), ("call.mas", CALL)]);
    let (text, notes) = project.convert("sale.mas call.mas --to plantuml", "sale.puml");
    assert_eq!((text.matches("@startuml").count(), text.matches("ref over Buyer, Seller : Sale").count()), (2, 2));
    for part in
        ["`Call` and `Done`", "plans", "names them: `Story`", "out: `Twice`", "numbers: `Twice`", "`Blank` cannot"]
    {
        assert!(notes.contains(part), "no {part:?} in:\n{notes}");
    }
    project.run("convert sale.mas --to auml").shows("agent Seller Seller\nsub Sale\nsub Sale\nfinish");
    project.run("convert sale.mas --to mermaid --only Story").shows("Anyagent->>Environment: Pack");
    project.run("convert sale.mas --to mermaid --only Blank").is_refused_with("needs a message");
}

#[test]
fn several_mermaid_diagrams_make_a_page() {
    let project = Project::new(&[("sale.mas", &(passing() + BROKEN_PROTOCOL))]);
    project.run("convert sale.mas --to mermaid").shows("```\n\n## Return\n\n```mermaid\nsequenceDiagram\n");
    project.run("convert sale.mas --to mermaid -o a.mmd").is_refused_with("choose `Sale` or `Return`");
    assert!(project.convert("sale.mas --to mermaid --only Sale", "a.mmd").0.starts_with("sequenceDiagram"));
    assert!(project.convert("sale.mas --to mermaid --only Sale", "a.md").0.starts_with("## Sale"));
}

#[test]
fn explore_reads_the_net_of_a_check() {
    let echo = "actor Out protocol Echo { loop { Out -> A: \"<Ping>\" A -> Out: Pong } }
        agent A { plan P on \"<Ping>\" { act Pong } }";
    let deep = "actor Out protocol Deep { loop { A -> Out: X } }
        agent A { start { achieve G } plan P on G { act X opt { achieve G } act X } }";
    let project = Project::new(&[("sale.mas", &failing()), ("echo.mas", echo), ("deep.mas", deep)]);
    let explore = |file: &str| {
        project.convert(&format!("{file} --to pnml"), "net.pnml");
        let found: Value = serde_json::from_str(&project.run("explore net.pnml --format json").stdout).unwrap();
        format!("{} {} {}", found["states"], found["edges"], found["deadlock"])
    };
    assert_eq!(explore("sale.mas"), r#""5" "5" true"#);
    // The environment gives one `Ping` at a time, as the protocol has it.
    assert!(explore("echo.mas").ends_with("false"));
    let (again, _) = project.convert("net.pnml --to pnml", "again.pnml");
    assert!(again.contains("<text>Out -&gt; A: &lt;Ping&gt;"), "{again}");

    project.run("convert sale.mas echo.mas --to pnml").is_refused_with("choose `Sale` or `Echo`");
    project.run("convert deep.mas --to pnml --bound 3").is_refused_with("nested calls of A's plan `P`");
    project.run("convert net.pnml --to mas").is_refused_with("only with `--to pnml`");
}

#[test]
fn what_does_not_apply_is_refused() {
    let racing = "protocol Race { par { A -> B: M stop } and { B -> A: N } }";
    let project = Project::new(&[("sale.mas", &passing()), ("call.mas", CALL), ("race.mas", racing), ("a.auml", "")]);
    project.run("convert sale.mas --to mas --only Sale").is_refused_with("`--only` does not apply to `--to mas`");
    project.run("convert sale.mas --to auml --loops once").is_refused_with("`--loops` does not apply");
    project.run("convert . --to mas -o ./sale.mas").is_refused_with("the design's own file");
    project.run("convert call.mas --to pnml").is_refused_with("`Call` is a system");
    project.run("convert race.mas --to plantuml").is_refused_with("a `stop` inside a `par`");
    project.run("convert a.auml --to mas").is_refused_with("nothing to convert");
}
