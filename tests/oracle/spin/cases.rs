//! Designs that are written to reach the corners of the encodings, and those that must be refused.

use plancheck::Job;

use super::compare::{Tally, model};
use super::pan::Pan;

/// Keywords of Promela and C, macros of the verifier, labels that mean something, and text that could end a comment.
const AWKWARD_NAMES: &str = r#"
system "a */ b ??/" {
  buffer 1
  task ROBE {
    var int: 0..2;  var errno: bool;  var np: {skip, run};  var "价格": -3..40000 = -3;  var Café: bool;  var Cafe: bool
    state endless { if int < 2 set int = int + 1 set Café = true send timeout("价格") to "卖 家" -> endless; if int == 2 -> accept }
    state accept { assert Café and not Cafe and np == skip set errno = true -> "1st" }
    end state "1st"
  }
  task "卖 家" { end state do { receive timeout(linux) from ROBE assert linux == -3 -> do } }
  task Referee { end state stopped }
}
property "ltl */" of "a */ b ??/" { ltl eventually {errno} and always {"价格" < 0 or "a*/"} }
property never of "a */ b ??/" { never enter ROBE.accept after send timeout }
const "a*/" = false
"#;

/// A sender's last actions touch what another task reads, and a waiting sender shuts out a transition.
const STEPWISE: &str = "
system Exact {
  agent Shop {
    var open: bool
    task Door { state Shut { send Ring(any) to all Guest set open = true -> Open }; end state Open }
    task Till { end state Idle { receive Pay from g: Guest if g == Guest[2] assert open -> Idle } }
  }
  task Guest[2] priority {
    state Out { receive Ring(loud) from Shop if loud or self == Guest[2] -> In; -> Out }
    state In { if self == Guest[2] send Pay to Shop -> Gone; stalled -> Gone }
    end state Gone
  }
}
property Served of Exact { ltl eventually enter Guest.In by Guest[1] }
property InOrder of Exact { ltl always (send Ring implies next (receive Ring and not next send Ring)) }
";

/// The first statement of a transition is a test, whose failure must not wait until the other transitions are disabled.
const TEST_FIRST: &str = "
system First {
  task T { var s: set of T  var n: 0..1  end state A { -> A; assert n == 1 -> A; send M to s -> B }  state B }
}
";

const FALSE_START: &str = "
system Start { task T { var n: bool = true  state A { do { assert false } } } }
property Kept of Start { ltl always {n} }
property Plain of Start { ltl always {true} }
";

#[test]
#[ignore = "needs SPIN"]
fn awkward_designs_get_the_same_verdicts() {
    for text in [AWKWARD_NAMES, STEPWISE, TEST_FIRST, FALSE_START] {
        assert_eq!(Tally::default().compare(text), Ok(()), "{text}");
    }
}

#[test]
#[ignore = "needs SPIN"]
fn contract_net_has_its_published_verdicts_in_the_direct_encoding() {
    let sound = || Job::files(["datasets/contract_net.mas"]);
    let faulty = Job::files(["datasets/contract_net_faulty.mas"]);
    for (job, fails) in
        [(sound(), false), (sound().buffer(1), false), (sound().set("Contracts", 2), true), (faulty, true)]
    {
        let model = model(&job).unwrap();
        assert!(!model.contains("Referee"), "{model}");
        assert_eq!(Pan::new(&model, &[]).unwrap().fails(&["-q"]), Ok(fails), "{model}");
    }
}

#[test]
fn what_promela_cannot_say_is_refused() {
    let anys = ["any"; 9].join(" == ");
    let sizes = (0..20).fold("s".to_owned(), |set, _| format!("{{U[size({set})]}}"));
    let sizes = format!("var s: set of U state S {{ set s = {sizes} -> S }} }} task U[9] {{ state S");
    for (inside, column, reason) in [
        (&*sizes, 47, "an expression here would take more than 100000 characters"),
        ("var n: 0..3000000000 state S", 25, "this variable needs more than Promela's 32 bits"),
        ("var n: 0..99999 state S { if n * n > 1 -> S }", 47, "a value here may need more than Promela's 32 bits"),
        (
            "state S { pick n in 1..5000 -> S }",
            31,
            "what this transition picks and tests can have more than 4096 values",
        ),
        (&format!("state S {{ if {anys} -> S }}"), 31, "the `any`s here can fall in more than 256 ways"),
        ("state S } task U[300] { state S", 8, "it needs 301 processes, and the limit is 253"),
    ] {
        let error = model(&Job::text("a.mas", format!("system X {{ task T {{ {inside} }} }}"))).unwrap_err();
        assert_eq!(error, format!("a.mas:1:{column}: `X` cannot be written in Promela: {reason}"));
    }
}

/// A stated limit: its size, a design with one system of any size, and what the refusal says.
type Limit = (usize, fn(usize) -> String, &'static str);

fn limits() -> Vec<Limit> {
    fn system(inside: String) -> String {
        format!("system X {{ {inside} }}")
    }
    fn each(count: usize, line: fn(usize) -> String) -> String {
        (0..count).map(|at| line(at) + "\n").collect()
    }
    vec![
        (i32::MAX as usize, |most| system(format!("task T {{ var n: -{most}..{most} state S }}")), "32 bits"),
        (31, |size| system(format!("task T {{ var s: set of U state S }} task U[{size}] {{ state S }}")), "32 bits"),
        (
            30,
            |size| {
                let task =
                    "task T { var s: set of U  var w: U  state S { pick v in s set w = v -> S; if w in s -> S } }";
                system(format!("{task} task U[{size}] {{ state S }}"))
            },
            "32 bits",
        ),
        (253, |count| system(format!("task T[{count}] {{ state S }}")), "254 processes"),
        (
            253,
            |count| {
                let last = "task V { state S { send M to T -> S } }".repeat(count % 2);
                let others = format!("task U[{}] {{ state S {{ receive M from T send M to T -> S }} }}", count / 2);
                system(format!("buffer 1 task T {{ state S {{ send M to all U -> S }} }} {others} {last}"))
            },
            "254 channels",
        ),
        (
            253,
            |count| {
                let sends = each(count, |at| format!("send M{at} to U -> S"));
                system(format!("task T {{ state S {{ {sends} }} }} task U {{ state S }}"))
            },
            "254 kinds of message",
        ),
        (4096, |most| system(format!("task T {{ state S {{ pick n in 1..{most} -> S }} }}")), "4096 values"),
        (
            8,
            |count| system(format!("task T {{ state S {{ if {} -> S }} }}", vec!["any"; count].join(" == "))),
            "256 ways",
        ),
        (
            8,
            |count| {
                let arguments = vec!["any"; count].join(", ");
                system(format!("task T {{ state S {{ send M({arguments}) to U -> S }} }} task U {{ state S }}"))
            },
            "256 different messages",
        ),
        (
            3,
            |depth| {
                let set = (0..depth).fold("s".to_owned(), |set, _| format!("{{U[size({set})]}}"));
                system(format!("task T {{ var s: set of U state S {{ set s = {set} -> S }} }} task U[9] {{ state S }}"))
            },
            "100000 characters",
        ),
        (
            100,
            |count| {
                system(format!("task T {{ state S {{ {} -> S }} }} task U {{ state S }}", "send M to U ".repeat(count)))
            },
            "100 sends and posts",
        ),
        (
            31,
            |count| {
                let conditions = Vec::from_iter((0..count).map(|at| format!("{{n == {at}}}"))).join(" or ");
                system("task T { var n: 0..99 state S }".into()) + &format!("property P of X {{ ltl {conditions} }}")
            },
            "31 events and conditions",
        ),
        (
            64,
            |count| {
                system(format!("task T[64] {{ var a: bool state S }} task U[{count}] {{ var b: bool state S }}"))
                    + "property P of X { ltl always {a or not b} }"
            },
            "4096 choices of instances",
        ),
    ]
}

/// The model for the design's property `P`, or else for its system.
fn export(text: &str) -> Result<String, String> {
    model(&Job::text("a.mas", text).only(if text.contains("property P") { "P" } else { "X" }))
}

#[test]
fn each_limit_is_where_the_manual_says() {
    for (most, design, reason) in limits() {
        assert_eq!(export(&design(most)).err(), None, "{reason}");
        let refusal = export(&design(most + 1)).expect_err(reason);
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
#[ignore = "needs SPIN"]
fn spin_takes_a_model_that_is_at_a_limit() {
    let crowd = "system X { task T[253] { var me: T = self  state S } } property P of X { possible enter T.S }";
    let sets = "set n = 1 - n ".repeat(300);
    let busy = format!("system X {{ task T {{ var n: 0..1  state S {{ {sets} -> S }} }} }}");
    for text in limits().into_iter().map(|(most, design, _)| design(most)).chain([crowd.to_owned(), busy]) {
        assert_eq!(Pan::translate(&export(&text).unwrap(), &[]).err(), None, "{text}");
    }
}

#[test]
fn a_model_is_for_one_system_or_for_its_properties() {
    let text = "system X { task T { state S } }  system Y { task T { state S } }  process P { step S }
                property Of of X { possible enter T.S }";
    let only = |names: &[&str]| model(&names.iter().fold(Job::text("a.mas", text), |job, name| job.only(*name)));
    assert_eq!(only(&[]).unwrap_err(), "a model holds one system");
    assert_eq!(only(&["X", "Of"]).unwrap_err(), "a system and its properties need separate models");
    assert!(
        only(&["P"]).unwrap_err().ends_with("only a system of tasks can be written in Promela, and `P` is a process")
    );
    assert!(!only(&["X"]).unwrap().contains("never Of") && only(&["Of"]).unwrap().contains("never Of"));
}
