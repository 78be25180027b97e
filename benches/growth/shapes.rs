//! Inputs of any size. The job of each is linear in its size, unless its comment says otherwise.

use plancheck::View;
use plancheck::job::Target;
use plancheck::write::Format;

use crate::commands::Command::{self, *};

/// Each file's name and text.
type Files = Vec<(&'static str, String)>;

pub struct Shape {
    pub name: &'static str,
    /// The smaller of the two sizes that are ten times apart.
    pub size: usize,
    pub files: fn(usize) -> Files,
    pub commands: &'static [Command],
}

const fn shape(name: &'static str, size: usize, files: fn(usize) -> Files, commands: &'static [Command]) -> Shape {
    Shape { name, size, files, commands }
}

const CHECK: Command = Check("text", Format::Text);
const JSON: Command = Check("json", Format::Json);
const SARIF: Command = Check("sarif", Format::Sarif);
const JUNIT: Command = Check("junit", Format::Junit);
const HTML: Command = Check("html", Format::Html);
const OUTLINE: Command = Draw("outline", View::Outline);
const PLANS: Command = Draw("plans", View::Plans { reduced: false });
const TO_MAS: Command = Convert("mas", Target::Mas);
const TO_PLANTUML: Command = Convert("plantuml", Target::PlantUml);
const TO_PNML: Command = Convert("pnml", Target::Pnml);
const TO_PROMELA: Command = Convert("promela", Target::Promela);

pub const SHAPES: &[Shape] = &[
    shape(
        "a rally of plans",
        1000,
        rally,
        &[CHECK, Fmt, Runs, Simulate, Stats, PLANS, OUTLINE, TO_MAS, TO_PLANTUML, TO_PNML],
    ),
    shape("the same, with a fault", 300, faulty_rally, &[CHECK, Fix, HTML]),
    shape("faulty protocols", 200, faulty_protocols, &[JSON, SARIF, JUNIT]),
    shape("protocols that share a message", 200, shared_message, &[CHECK]),
    shape("two conversations", 300, two_conversations, &[Together]),
    shape("regions of an `alt`", 300, wide_alt, &[CHECK]),
    shape("`opt`s in a row", 30, opts, &[CHECK]),
    shape("plans that fail in turn", 10, failing_plans, &[CHECK]),
    shape("instances", 30, instances, &[CHECK]),
    shape("PlantUML arrows", 1000, plantuml, &[TO_MAS]),
    shape("Mermaid arrows", 1000, mermaid, &[TO_MAS]),
    shape("Jason plans", 200, jason, &[CHECK]),
    shape("lines of a log", 30_000, log, &[Replay]),
    shape("states of a task", 1000, long_task, &[CHECK, Simulate, OUTLINE, TO_PROMELA]),
    shape("deadlocks", 200, deadlocks, &[CHECK]),
    shape("steps of a process, in a row", 300, long_process, &[CHECK, OUTLINE]),
    shape("steps of a process, nested", 100, deep_process, &[CHECK]),
    shape("purposes", 200, purposes, &[CHECK]),
    shape("Alloy commands", 100, alloy_commands, &[CHECK]),
    shape("places in a chain", 2000, chain, &[Explore]),
    shape("seeds", 3, dog, &[Seeds]),
    shape("items", 1000, |_| Vec::new(), &[Generate]),
    shape("points", 10, |_| Vec::new(), &[Sweep]),
];

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

fn mas(text: String) -> Files {
    vec![("design.mas", text)]
}

/// Who sends the message of this number in a rally, and who gets it.
fn ends(at: usize) -> (&'static str, &'static str) {
    if at.is_multiple_of(2) { ("A", "B") } else { ("B", "A") }
}

/// Two agents pass messages to and fro, with a plan for each.
fn rally_called(name: &str, length: usize) -> String {
    let arrows = lines(length, |at| format!("  {} -> {}: {name}{}", ends(at).0, ends(at).1, at + 1));
    let plan = |at| {
        let ((sender, receiver), next) = (ends(at), at + 1);
        format!("agent {sender} {{ plan On{name}{at} on {name}{at} {{ send {name}{next} to {receiver} }} }}")
    };
    format!("protocol {name} {{\n{arrows}}}\n{}", lines(length, plan))
}

fn rally(length: usize) -> Files {
    mas(rally_called("P", length))
}

fn faulty_rally(length: usize) -> Files {
    mas(rally_called("P", length).replace(&format!("send P{length} "), "send Other "))
}

fn two_conversations(length: usize) -> Files {
    mas(rally_called("P", length) + &rally_called("Q", 3))
}

fn faulty_protocols(count: usize) -> Files {
    mas(lines(count, |at| {
        format!("protocol P{at} {{ A -> B: ask{at}  B -> A: yes{at}  B -> A: bye{at} }}\n")
            + &format!("agent A {{ plan Ask{at} on go{at} {{ send ask{at} to B }} }}\n")
            + &format!("agent B {{ plan Tell{at} on ask{at} {{ send yes{at}, bye{at} to A }} }}")
    }))
}

fn shared_message(count: usize) -> Files {
    mas(lines(count, |at| {
        format!("protocol P{at} {{ A -> B: ask{at}  B -> A: done }}\n")
            + &format!("agent A {{ plan Ask{at} on go{at} {{ send ask{at} to B }} }}\n")
            + &format!("agent B {{ plan Tell{at} on ask{at} {{ send done to A }} }}")
    }))
}

/// A protocol and a plan of one form, which `block` makes of a step for each number.
fn alike(block: impl Fn(&dyn Fn(usize) -> String) -> String) -> Files {
    let (expected, done) = (block(&|at| format!("A -> W: a{at}")), block(&|at| format!("act a{at}")));
    mas(format!("actor W\nprotocol P once {{\n{expected}}}\nagent A {{ start {{\n{done}}} }}\n"))
}

fn wide_alt(regions: usize) -> Files {
    alike(|step| format!("alt {{ {} }}\n", step(regions)) + &lines(regions, |at| format!("or {{ {} }}", step(at))))
}

/// Any later step may come next, so the edges are quadratic.
fn opts(count: usize) -> Files {
    alike(|step| lines(count, |at| format!("opt {{ {} }}", step(at))) + &step(count))
}

/// Every context is tested again after each failure, so the tests are quadratic.
fn failing_plans(count: usize) -> Files {
    let plan = |at| {
        let body = format!("alt {{ act Done }} or {{ set way = {}  fail }}", at + 1);
        format!("plan Try{at} on Job when way == {at} {{ {body} }}")
    };
    let plans = lines(count, plan) + "plan Rescue on failed Job { act Done }";
    let agent = format!("agent A {{\nvar way: 0..{count} = 0\nstart {{ achieve Job }}\n{plans} }}\n");
    mas(format!("actor W\nprotocol P {{ A -> W: Done }}\n{agent}"))
}

/// There are as many states as instances, and each state is as long.
fn instances(count: usize) -> Files {
    mas(format!("actor W\nprotocol P {{ each a: A {{ a -> W: Go }} }}\nagent A[{count}] {{ start {{ act Go }} }}\n"))
}

fn plantuml(arrows: usize) -> Files {
    let arrows = lines(arrows, |at| format!("{} -> {} : message {at}", ends(at).0, ends(at).1));
    vec![("rally.puml", format!("@startuml\n{arrows}@enduml\n"))]
}

fn mermaid(arrows: usize) -> Files {
    let arrows = lines(arrows, |at| format!("{}->>{}: message {at}", ends(at).0, ends(at).1));
    vec![("rally.mmd", format!("sequenceDiagram\n{arrows}"))]
}

fn jason(rounds: usize) -> Files {
    let arrows = lines(rounds, |at| format!("a -> b: ask{at}  b -> a: answer{at}"));
    let asks = lines(rounds - 1, |at| format!("+answer{at} <- .send(b, achieve, ask{}).", at + 1));
    vec![
        ("rally.mas", format!("protocol P {{\n{arrows}}}\n")),
        ("a.asl", format!("!begin.\n+!begin <- .send(b, achieve, ask0).\n{asks}")),
        ("b.asl", lines(rounds, |at| format!("+!ask{at} <- .send(a, tell, answer{at})."))),
    ]
}

fn log(count: usize) -> Files {
    let entry = |at| format!("c{},{},{},P{}", at / 3, ends(at % 3).0, ends(at % 3).1, at % 3 + 1);
    vec![("log.csv", format!("conversation,from,to,msg\n{}", lines(count, entry))), ("rally.mas", rally_called("P", 3))]
}

fn long_task(states: usize) -> Files {
    let steps = lines(states, |at| format!("state S{at} {{ send Tick to Ear -> S{} }}", at + 1));
    let ear = "task Ear { end state Idle { receive Tick from Clock -> Idle } }";
    mas(format!("system X {{\ntask Clock {{\n{steps}end state S{states} {{}} }}\n{ear} }}\n"))
}

fn deadlocks(count: usize) -> Files {
    let (ways, stuck) = (lines(count, |at| format!("-> D{at}")), lines(count, |at| format!("state D{at} {{}}")));
    mas(format!("system X {{ task T {{\nstate S {{\n{ways}}}\n{stuck}}} }}\n"))
}

fn long_process(steps: usize) -> Files {
    let (names, leaves) = (lines(steps, |at| format!("S{at},")), lines(steps, |at| format!("step S{at}")));
    mas(format!("process P {{\nstep All = sequential {names} Last\n{leaves}step Last }}\n"))
}

/// A state holds every level, so the states' bytes are quadratic.
fn deep_process(depth: usize) -> Files {
    let steps = lines(depth, |at| format!("step S{at} = sequential S{}", at + 1));
    mas(format!("process P {{\n{steps}step S{depth} }}\n"))
}

fn purposes(count: usize) -> Files {
    let lab = "environment Lab { member Ann is Keeper senses Noise does Feed  behaviour { stimulate Ann.Noise } }\n";
    let purpose =
        |at| format!("purpose P{at} in Lab is feasible {{ state Q {{ emit Ann.Feed -> success; other -> Q }} }}");
    mas(format!("{lab}agent Keeper {{ plan Calm on Noise {{ act Feed }} }}\n{}", lines(count, purpose)))
}

fn alloy_commands(count: usize) -> Files {
    let command = |at| format!("C{at}: check {{ all n: Node | n.next in n.^next }} for {}", 2 + at % 3);
    vec![("list.als", format!("sig Node {{ next: lone Node }}\n{}", lines(count, command)))]
}

fn chain(places: usize) -> Files {
    let link = |at| {
        let next = at + 1;
        format!(r#"<place id="p{next}"/><transition id="t{at}"/><arc id="a{at}" source="p{at}" target="t{at}"/>"#)
            + &format!(r#"<arc id="b{at}" source="t{at}" target="p{next}"/>"#)
    };
    let net = r#"<net id="N" type="http://www.pnml.org/version-2009/grammar/ptnet">"#;
    let first = r#"<place id="p0"><initialMarking><text>1</text></initialMarking></place>"#;
    vec![("chain.pnml", format!("<pnml>{net}<page id=\"page\">{first}\n{}</page></net></pnml>\n", lines(places, link)))]
}

fn dog(_: usize) -> Files {
    let program = concat!(env!("CARGO_MANIFEST_DIR"), "/datasets/dog.py");
    mas(include_str!("../../datasets/dog.mas").replace("\"dog.py\"", &format!("{program:?}")))
}
