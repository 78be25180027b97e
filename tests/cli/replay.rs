//! `plancheck replay`

use serde_json::json;

use crate::*;

const AUCTION: &str = "protocol Auction {
    each b: Bidder { Manager -> b: cfp  alt { b -> Manager: bid } or { b -> Manager: refuse } }
    some w: Bidder { Manager -> w: accept }
}";

/// A CSV log of lines such as `a b hello c1`, with `;` between them.
fn csv(lines: &str) -> String {
    let rows =
        lines.split(';').map(|line| Vec::from_iter(line.split_whitespace().chain([""]).take(4)).join(",") + "\n");
    "sender,receiver,message,conversation\n".to_owned() + &String::from_iter(rows)
}

fn replay(design: &str, log: &str, flags: &str) -> Run {
    Project::new(&[("p.mas", design), ("log", log)]).run(&format!("replay log p.mas {flags}"))
}

fn report(design: &str, log: &str, flags: &str) -> Value {
    let run = replay(design, log, &format!("--format json {flags}"));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"))
}

/// The number of conforming conversations, the lines that deviate, and the last lines of unfinished conversations.
fn outline(design: &str, lines: &str) -> Value {
    let report = report(design, &csv(lines), "");
    let lines = |key: &str| Vec::from_iter(report[key].as_array().unwrap().iter().map(|it| it["line"].clone()));
    json!([report["conversations"]["conforming"], lines("deviations"), lines("unfinished")])
}

#[test]
fn a_deviation_has_its_line_and_what_was_expected() {
    let log = csv("buyer seller order(3) a; buyer seller order b; seller buyer goods a; seller buyer invoice a");
    let run = replay(PROTOCOL, &log, "");
    assert_eq!(run.status, 1);
    run.shows("log:4: `seller -> buyer: goods` is not allowed in the conversation `a` of `Sale`, from line 2");
    run.shows("expected: `seller -> buyer: Invoice`");
    run.shows("unfinished: log:3:");
    let cut = csv("buyer seller order a");
    assert_eq!([replay(PROTOCOL, &cut, "").status, replay(PROTOCOL, &cut, "--allow-unfinished").status], [1, 0]);
}

#[test]
fn without_ids_conversations_are_told_apart_by_their_agents_and_follow_each_other() {
    let sale = |buyer| format!("{buyer} seller order; seller {buyer} invoice; seller {buyer} goods");
    let mixed = format!("buyer2 seller order; {0}; seller buyer2 invoice; {0}; seller Buyer[2] goods", sale("buyer1"));
    assert_eq!(outline(PROTOCOL, &mixed), json!([3, [], []]));
    let recovers = format!("buyer seller order; seller buyer goods; seller buyer invoice; {}", sale("buyer"));
    assert_eq!(outline(PROTOCOL, &recovers), json!([1, [3], []]));
    let twice = [sale("buyer"), sale("buyer")].join(";");
    assert_eq!(outline(&PROTOCOL.replace("Sale", "Sale once"), &twice)[1], json!([5]));
    assert_eq!(outline("protocol P { A -> B: m  opt { A -> B: m  B -> A: n } }", "a b m; a b m")[2], json!([]));
}

#[test]
fn each_has_the_instances_that_take_part_unless_the_files_say_how_many() {
    let two = "manager bidder7 cfp a; bidder7 manager bid(12) a; manager bidder2 cfp a; bidder2 manager refuse a; manager bidder7 accept a";
    assert_eq!(outline(AUCTION, two), json!([1, [], []]));
    assert_eq!(outline(&format!("{AUCTION} agent Bidder[3] {{}}"), two), json!([0, [6], []]));
    assert_eq!(outline(AUCTION, &two.replace("bidder7 accept", "bidder9 accept")), json!([0, [6], []]));
    let one = report(AUCTION, &csv("manager bidder1 cfp; bidder1 manager bid; manager bidder1 accept"), "");
    let coverage = &one["protocols"][0]["coverage"];
    assert_eq!(
        json!([coverage["covered"], coverage["arrows"], coverage["uncovered"][0]["message"]]),
        json!([3, 4, "refuse"])
    );
}

#[test]
fn a_role_has_a_conversation_for_each_agent_and_a_numbered_instance_only_its_own() {
    let role = "protocol P { Manager -> Bidder: cfp  Bidder -> Manager: bid  Manager -> User: result }";
    let log = "manager bidder1 cfp a; manager bidder2 cfp a; bidder2 manager bid a; bidder1 manager bid a; manager user result a";
    assert_eq!(outline(role, log), json!([2, [], []]));
    assert_eq!(outline(role, &log.replace("bidder1 manager bid a;", "")), json!([1, [], [2]]));
    assert_eq!(outline(&role.replace("Bidder", "Bidder[2]"), log), json!([1, [], []]));
}

#[test]
fn strangers_play_only_what_nobody_is_named_for_and_that_is_said() {
    let log = csv("ann bob order; bob ann invoice; bob ann goods");
    let run = replay(PROTOCOL, &log, "");
    assert!(run.status == 0 && run.stderr.contains("may play `Buyer`, such as `ann`"), "{run:?}");
    assert_eq!(
        replay(&format!("{PROTOCOL} agent ann plays Buyer {{}} agent bob plays Seller {{}}"), &log, "").stderr,
        ""
    );
    assert_eq!(replay(&format!("{PROTOCOL} agent eve plays Buyer {{}}"), &log, "").status, 2);
    assert_eq!(outline(PROTOCOL, "ann bob order a; eve ann invoice a")[1], json!([3]));
}

#[test]
fn a_conversation_follows_whichever_protocol_takes_all_its_lines() {
    let design = "protocol Ask { A -> B: ask  B -> A: tell }  protocol Buy { A -> B: ask  B -> A: tell  A -> B: buy  B -> A: ship }";
    let log = "a b ask 1; a b ask 2; b a tell 1; b a tell 2; a b buy 2; b a ship 2";
    let protocols = report(design, &csv(log), "")["protocols"].clone();
    assert_eq!([0, 1].map(|at| protocols[at]["conversations"]["conforming"].clone()), [1, 1]);
    assert_eq!(outline(design, "a b ask 1; b a tell 1; a b buy 1"), json!([0, [], [4]]));
    assert_eq!(outline(design, "a b ask 1; b a tell 1; b a ship 1"), json!([0, [4], []]));
    assert_eq!(report(design, &csv(log), "--only ask")["messages"]["unmatched"], 2);
}

#[test]
fn an_empty_or_unmatched_log_is_no_pass() {
    for empty in ["", "\n \n", "sender,receiver,message\n"] {
        replay(PROTOCOL, empty, "").is_refused_with("log holds no message");
    }
    let run = replay("protocol P { Manager -> Bidder: \"Call For Proposals\" }", &csv("manager bidder1 cfp"), "");
    assert_eq!(run.status, 2);
    run.shows("label \"Call For Proposals\" is cfp");
    let noisy = csv("buyer seller order; buyer seller ping; seller buyer invoice; seller buyer goods");
    assert_eq!([replay(PROTOCOL, &noisy, "").status, replay(PROTOCOL, &noisy, "--deny-unmatched").status], [0, 1]);
    assert_eq!(replay(&format!("{PROTOCOL} protocol Bad {{ ref Nothing }}"), &noisy, "").status, 2);
}

#[test]
fn columns_can_be_named_and_nested_and_a_log_can_come_as_people_save_it() {
    let design = "protocol P { each b: B { A -> b: \"héllo\" } }";
    let nested =
        r#"{"Head": {"src": "a", "dst": ["b1", "b2"]}, "x": [{"src": 1}], "body.text": "h\u00e9llo[x]", "id": 7}"#;
    let found = report(
        design,
        &format!("\u{feff}\r\n{nested}\r\n"),
        "--sender head.src --receiver head.dst --message body.text --conversation id",
    );
    assert_eq!(json!([found["verdict"], found["messages"]["with_id"]]), json!(["pass", 2]));
    for log in ["\u{feff}To;FROM;Msg\r\n\r\nb1; a ;\"héllo(1;\n2)\"\r\n;;", "from\tto\tmessage\na\tb@host\thé_llo"] {
        assert_eq!(replay(design, log, "").status, 0, "{log}");
    }
    let project = Project::new(&[("p.mas", design), ("log", &csv("a b héllo"))]);
    let piped = Run::of(project.command("replay - p.mas").stdin(fs::File::open(project.0.path().join("log")).unwrap()));
    piped.shows("pass: <stdin>: 1 conversation");
}

#[test]
fn a_bad_line_is_refused_by_its_number() {
    let good = "{\"from\": \"buyer\", \"to\": \"seller\", \"message\": \"order\"}\n\n";
    for (log, flags, error) in [
        (format!("{good}{{\"from\": \"buy"), "", "log:3: this line is not valid JSON"),
        (format!("{good}42"), "", "log:3: this line is no JSON object"),
        (format!("{good}{{\"from\": \"a\", \"to\": null}}"), "", "log:3: this line has no receiver"),
        (good.to_owned(), "--conversation id", "no line of log has a conversation id under `id`"),
        ("a,b,c\n".to_owned(), "", "log:1: the CSV header `a,b,c` has no column for the sender"),
        (csv("a b c; a b bid(1,2)"), "", "log:3: the header has 4 fields, and this line has 5"),
        (csv("a b c; a b \"bid; a b c"), "", "log:3: a quote is not closed"),
    ] {
        replay(PROTOCOL, &log, flags).is_refused_with(error);
    }
}

#[test]
fn a_long_log_with_line_breaks_in_its_fields_has_one_report_on_any_number_of_threads() {
    let order = format!("\"order({})\"", "\"\"a\"\",\n".repeat(40));
    let sale = |id| format!("buyer,seller,{order},{id}\nseller,buyer,invoice,{id}\nseller,buyer,goods,{id}\n");
    let log = csv("") + &String::from_iter((0..5_000).map(sale)) + "seller,buyer,goods,7\n";
    let reports = [1, 2, 7].map(|threads| report(PROTOCOL, &log, &format!("--threads {threads}")));
    assert_eq!(reports[0]["conversations"], json!({"conforming": 5_000, "deviating": 1, "unfinished": 0}));
    assert_eq!(reports[0]["deviations"][0]["line"], log.lines().count());
    assert!(reports.iter().all(|it| *it == reports[0]));
}

#[test]
fn a_limit_is_no_pass() {
    let lines = Vec::from_iter((0..2_001).map(|it| format!("a{it} b m"))).join(";");
    let run = replay("protocol P { A -> B: m  opt { B -> C: n } }", &csv(&lines), "");
    assert_eq!(run.status, 3);
    run.shows("log:2002: more than 2000 conversations are open");
}

#[test]
fn complete_conversations_are_forgotten_and_a_line_that_could_go_on_with_one_is_no_fault() {
    let design = "protocol P { A -> B: ask  B -> A: tell  opt { A -> B: thank } }";
    let early = String::from_iter((0..100).map(|id| format!("a b ask {id}; b a tell {id};")));
    for (last, remembered, verdict, conforming) in [
        ("a b thank 99", 5, "pass", 100),
        ("a b ask 0; b a tell 0", 5, "pass", 101),
        ("a b thank 0", 100, "pass", 100),
        ("a b thank 0", 5, "inconclusive", 100),
        ("a b ask 0", 5, "inconclusive", 100),
        ("a b thank 0; a b thank new", 5, "fail", 100),
        ("a b ask new", 5, "fail", 100),
    ] {
        let report = report(design, &csv(&(early.clone() + last)), &format!("--remember {remembered}"));
        assert_eq!(
            json!([report["verdict"], report["conversations"]["conforming"]]),
            json!([verdict, conforming]),
            "{last}"
        );
    }
}
