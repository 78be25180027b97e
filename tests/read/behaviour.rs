//! Systems, processes and properties.

use plancheck::model::{Claim, Clause, Continuation, Deed, Design, Formula, Sender, Sequencing, Trigger, Verb};

use crate::expressions::{bracketed, indexed};
use crate::show;

fn claim(text: &str) -> (Claim, Design) {
    let design = show::input("a.mas", &format!("system S {{}} property P of S {{ {text} }}")).design;
    (design.properties[0].claim.clone(), design)
}

fn formula(written: &Formula, design: &Design) -> String {
    let infix =
        |word, [left, right]: &[Formula; 2]| format!("({} {word} {})", formula(left, design), formula(right, design));
    match written {
        Formula::Event(event) => design.names[event.name.name].to_owned(),
        Formula::Condition(condition) => bracketed(condition, design),
        Formula::Not(inner) => format!("!{}", formula(inner, design)),
        Formula::Always(inner) => format!("[]{}", formula(inner, design)),
        Formula::Eventually(inner) => format!("<>{}", formula(inner, design)),
        Formula::Next(inner) => format!("X{}", formula(inner, design)),
        Formula::And(both) => infix("&", both),
        Formula::Or(both) => infix("|", both),
        Formula::Implies(both) => infix(">", both),
        Formula::Until(both) => infix("U", both),
    }
}

#[test]
fn a_system_is_read() {
    let text = "system S { buffer 1 + 1
        task T[3] priority { var n: bool
          progress end state A { do { set n = true; assert n }
            receive M(x, y) from b: T pick i in 1..x pick c in all T if i > 1 send N(i) to c; post E to T -> B
            on E() -> A  timeout -> A  stalled -> A  -> A }
          state B }
        agent G { var m: bool task U { state A { receive M from T[1] -> A } } task V { end state A {} } } }";
    let input = show::input("a.mas", text);
    let (design, system) = (&input.design, &input.design.systems[0]);
    let [alone, agent] = &system.agents[..] else { panic!() };
    assert_eq!([&system.buffer, &alone.count].map(|it| bracketed(it.as_ref().unwrap(), design)), ["(1 + 1)", "3"]);
    let (task, state) = (&alone.tasks[0], &alone.tasks[0].states[0]);
    assert!(task.name.name == alone.name.name && task.has_priority && state.is_end && state.is_progress);
    assert_eq!([alone.variables.len(), task.variables.len(), task.states.len(), state.entry.len()], [0, 1, 2, 2]);
    assert_eq!([agent.variables.len(), agent.tasks.len()], [1, 2]);

    let [first, others @ ..] = &state.transitions[..] else { panic!() };
    assert!(
        matches!(&first.trigger, Some(Trigger::Receive { parameters, sender: Sender::Any { .. }, .. }) if parameters.len() == 2)
    );
    assert_eq!(Vec::from_iter(first.picks.iter().map(|it| it.to.is_some())), [true, false]);
    assert_eq!(
        Vec::from_iter(first.actions.iter().map(|it| show::underlined(&input, it.span))),
        ["send N(i) to c", "post E to T"]
    );
    assert!(matches!(first.actions[1].deed, Deed::Post { .. }) && first.condition.is_some());
    let triggers = Vec::from_iter(others.iter().map(|it| it.trigger.as_ref()));
    assert!(matches!(triggers[..], [Some(Trigger::On { .. }), Some(Trigger::Timeout), Some(Trigger::Stalled), None]));
}

#[test]
fn a_process_is_read() {
    let text = "process P { resource R[2], Q  var v: bool
        step A = try B, B?, B+, B*, B[2] { handle E, F with B restart  handle G continue  needs R else E  needs Q }
        step B { by X pre C post C, A locks R deadline throws E require not v else E set v = true }
        step C  step step }";
    let design = show::input("a.mas", text).design;
    let process = &design.processes[0];
    assert_eq!(Vec::from_iter(process.resources.iter().map(|it| indexed(it, &design))), ["R[2]", "Q"]);
    let variant = |it: &dyn std::fmt::Debug| format!("{it:?}").split('(').next().unwrap().to_owned();
    let [root, leaf, _, _] = &process.steps[..] else { panic!() };
    assert_eq!((root.sequencing, leaf.sequencing), (Some(Sequencing::Try), None));
    assert_eq!(
        Vec::from_iter(root.substeps.iter().map(|it| variant(&it.cardinality))),
        ["Once", "Optional", "Repeated", "Any", "Copies"]
    );
    assert!(
        matches!(&root.clauses[0].0, Clause::Handle(exceptions, Some(_), Continuation::Restart) if exceptions.len() == 2)
    );
    assert!(matches!(root.clauses[2..], [(Clause::Needs(_, Some(_)), _), (Clause::Needs(_, None), _)]));
    let clauses = Vec::from_iter(leaf.clauses.iter().map(|it| variant(&it.0)));
    assert_eq!(clauses, ["By", "Pre", "Post", "Locks", "Deadline", "Throws", "Require", "Set"]);
}

#[test]
fn every_claim_is_read() {
    let (never, design) = claim("never enter T.A by G[2] after (send B or post C) after receive D until thrown E");
    let Claim::Never { sequence, until: Some(_) } = never else { panic!() };
    let verbs = sequence.iter().map(|events| Vec::from_iter(events.iter().map(|it| it.verb)));
    assert_eq!(Vec::from_iter(verbs), [vec![Verb::Receive], vec![Verb::Send, Verb::Post], vec![Verb::Enter]]);
    assert!(sequence[2][0].task.is_some() && indexed(sequence[2][0].by.as_ref().unwrap(), &design) == "G[2]");

    assert!(
        matches!(claim("(started A or ended B) precedes posted C").0, Claim::Precedes(first, _) if first.len() == 2)
    );
    assert!(matches!(claim("completed leads leads to retracted to").0, Claim::LeadsTo(..)));
    assert!(matches!(claim("possible terminated A").0, Claim::Possible(_)));
    assert!(matches!(claim("invariant A.x > 0").0, Claim::Invariant(_)));
    let (Claim::Automaton(states), _) = claim("accept state A { send M -> B (send N or send O) -> A } state B") else {
        panic!()
    };
    assert_eq!(Vec::from_iter(states.iter().map(|it| (it.accepts, it.transitions.len()))), [(true, 2), (false, 0)]);
}

#[test]
fn temporal_operators_have_the_usual_precedences() {
    for (text, tree) in [
        ("always {a} implies eventually {b} implies {c}", "([]a > (<>b > c))"),
        ("{a} or not {b} until {c} until next {d} and {e}", "(a | ((!b U (c U Xd)) & e))"),
        ("always ((send M or post N by G) and {x == {} or true})", "[]((M | N) & ((x == {}) or Truth(true)))"),
    ] {
        let (Claim::Ltl(written), design) = claim(&format!("ltl {text}")) else { panic!() };
        assert_eq!(formula(&written, &design), tree);
    }
}

#[test]
fn the_new_keywords_are_names_where_only_a_name_can_stand() {
    let text = "protocol system { system -> process: const  property -> system: task } actor const
        system task { task task { var var: bool end state end { if if set set = set send to to to -> state } } }";
    let design = show::input("a.mas", text).design;
    assert_eq!(design.systems[0].agents[0].tasks[0].states[0].transitions[0].actions.len(), 2);
}

#[test]
fn each_mistake_makes_one_error() {
    let text = "\
system S {
  task T priorty { state A }
  task U {
    var c: {Red Green}
    var n: 5
    state A {
      recieve M from T -> A
      receive M -> A
      if n = 1 -> A
      timeout sned M to T -> A
      -> A; do { set n = 1 }
      send M to T
    }
    state B { do { send M to T } }
    state C { -> A
  }
}
process P { step A = paralel B
  step B { handle E }
}
property Q of P { always started A }
property R of P { ltl x > 0 }
property V of P { possible started A possible started B }
property W of P {}";
    let order = "a transition is `[TRIGGER] [pick x in SET] [if CONDITION] ACTION... -> STATE`";
    let types = "a type is `bool`, `LOW..HIGH`, `{A, B}`, an agent type, or `set of` one of the last two";
    assert_eq!(
        show::errors("a.mas", text),
        [
            "2:10 expected `{`, found `priorty` [did you mean `priority`?]",
            "4:17 expected `}`, found `Green`",
            &format!("5:12 this is not a type [{types}]"),
            "7:7 expected a transition, found `recieve` [did you mean `receive`?]",
            "8:17 expected `from`, found `->`",
            "9:12 expected an operator, found `=` [to compare, write `==`]",
            "10:15 expected `->`, found `sned` [did you mean `send`?]",
            "11:13 `do` must come before the state's transitions",
            &format!("12:17 this transition leads to no state [{order}]"),
            "14:20 expected `set` or `assert`, found `send` [only a transition can send or post]",
            "15:13 this `{` is not closed",
            "18:22 expected `sequential`, `parallel`, `choice` or `try`, found `paralel` [did you mean `parallel`?]",
            "19:21 expected `continue`, `complete`, `restart` or `rethrow`, found `}`",
            "21:19 expected an event, `never`, `possible`, `invariant`, `ltl` or `state`, found `always` [a formula starts with `ltl`]",
            "22:23 expected an event or a `{condition}`, found `x` [an event is like `send M` or `started S`, and a condition like `{x > 0}`]",
            "23:38 a property makes one claim [give each claim a property of its own]",
            "24:10 this property says nothing [write a claim such as `never send M` or `invariant x < 3`]",
        ]
    );
}

#[test]
fn checks_have_distinct_names_and_a_property_has_a_subject() {
    let text = "protocol Sale {}  system Market {}  process sale {}
property A of Markt { possible send M }
property B of Talk { possible send M }  scenario Talk {}";
    assert_eq!(
        show::errors("a.mas", text),
        [
            "1:45 the name `Sale` is declared twice [every protocol, scenario, system, process, property, environment and purpose needs a name of its own]",
            "2:15 no system, process, protocol or scenario is called `Markt` [did you mean `Market`?]",
        ]
    );
}
