//! The `.mas` language, and the rules of a whole design.

use plancheck::model::leaves;

use crate::show;

fn design(text: &str) -> Vec<String> {
    show::design(&show::input("a.mas", text).design)
}

fn errors(text: &str) -> Vec<String> {
    show::errors("a.mas", text)
}

#[test]
fn every_construct_is_read() {
    let text = "
        actor Bank, User; percept Tick  # a comment
        goal G = and H, K  goal H = seq I, J  goal K = or L // another
        protocol P repeats {
          opt { A -> B: M } loop {} alt { ref S } or { stop } or {} par { B -> Bank: X, Y } and {}
        }
        scenario S once { percept Tick by R  goal G; action X }
        agent A plays R, Q {
          belief Stock posts Low, Empty  belief Cash
          start { forever { wait Tick; write Stock } }
          plan One on Low, Empty realises G, H { post E  send M to R  send N  act X  achieve G }
        }";
    assert_eq!(
        design(text),
        [
            "actor Bank, User",
            "percept Tick",
            "goal G = And H, K",
            "goal H = Seq I, J",
            "goal K = Or L",
            "Protocol P Repeats {opt{A -> B: M}; loop{}; alt{ref S}{stop}{}; par{par{B -> Bank: X}{B -> Bank: Y}}{}}",
            "Scenario S Once {Percept Tick by R; Goal G; Action X}",
            "agent A plays R, Q",
            "belief Stock posts Low, Empty",
            "belief Cash",
            "start {forever{wait Tick; write Stock}}",
            "plan One on Low, Empty realises G, H {post E; send M to R; send N; act X; achieve G}",
        ]
    );
}

#[test]
fn a_list_is_one_par_and_each_leaf_underlines_its_own_part() {
    let input =
        show::input("a.mas", "agent A { start { send M, N to A, B  send M to A, B  act X, Y  act Z } } agent B {}");
    assert_eq!(
        show::design(&input.design)[1],
        "start {par{send M to A}{send M to B}{send N to A}{send N to B}; par{send M to A}{send M to B}; \
         par{act X}{act Y}; act Z}"
    );
    let parts: Vec<_> =
        leaves(&input.design.agents[0].starts[0].body).map(|it| show::underlined(&input, it.1)).collect();
    assert_eq!(parts, ["M", "M", "N", "N", "A", "B", "X", "Y", "act Z"]);
}

#[test]
fn names_may_be_hyphenated_quoted_or_in_any_script() {
    let text = r#"protocol "a \"b\" \\ #c"{A->B:tell-price;B->A:"Tell Price" Käufer->卖家:नमस्ते "self"->A:3D}"#;
    assert_eq!(
        design(text),
        [r#"Protocol a "b" \ #c {A -> B: tell-price; B -> A: tell-price; Käufer -> 卖家: नमस्ते; self -> A: 3D}"#]
    );
}

#[test]
fn keywords_are_names_where_only_a_name_can_stand() {
    let protocol = "protocol once once { stop -> ref: par  ref -> stop: ref  stop  par -> agent: stop  ref ref
                    alt {} or -> and: or  par {} and -> or: and  agent -> once: by }";
    assert_eq!(
        design(protocol),
        ["Protocol once Once {stop -> ref: par; ref -> stop: ref; stop; par -> agent: stop; ref ref; \
          alt{}; or -> and: or; par{}; and -> or: and; agent -> once: by}"]
    );
    assert_eq!(
        design("scenario by { goal by by by  goal stop stop }"),
        ["Scenario by {Goal by by by; Goal stop; stop}"]
    );
    assert_eq!(
        design("agent to plays plays { plan on on on realises realises { send to to to  send send  post plan } }"),
        ["agent to plays plays", "plan on on on realises realises {send to to to; send send; post plan}"]
    );
}

#[test]
fn declarations_of_one_agent_are_merged() {
    let text = "agent A plays R { belief B posts E  start {} plan P on E, e {} } actor X
                agent a plays R, S { belief b posts F, E  start { act Y } plan P on F {} } actor x";
    assert_eq!(
        design(text),
        [
            "actor X",
            "agent A plays R, S",
            "belief B posts E, F",
            "start {}",
            "start {act Y}",
            "plan P on E {}",
            "plan P on F {}"
        ]
    );
}

#[test]
fn a_syntax_error_has_its_place_and_cause() {
    for (text, error) in [
        ("agnet A {}", "1:1 expected a declaration, found `agnet` [did you mean `agent`?]"),
        ("Agent A {}", "1:1 expected a declaration, found `Agent` [did you mean `agent`?]"),
        ("agent A {} }", "1:12 expected a declaration, found `}`"),
        ("agent A { plan P { act X } }", "1:18 expected `on`, found `{` [a plan begins with `plan NAME on EVENT`]"),
        (
            "agent A { act X }",
            "1:11 expected `plan`, `start`, `belief` or `var`, found `act` [a statement stands in a plan or a `start` block]",
        ),
        ("agent A { start { receive X } }", "1:19 expected a statement, found `receive` [in a plan, write `wait`]"),
        (
            "agent A { start { x = 1 } }",
            "1:19 expected a statement, found `x` [to change a variable, write `set NAME = VALUE`]",
        ),
        (
            "agent A { start { act X(1) } }",
            "1:24 expected a statement, found `(` [a name takes no arguments; leave them out, or put the whole name in quotes]",
        ),
        (
            "protocol P { A <- B: M }",
            "1:16 expected `->`, found `<` [an arrow points to the right, so write its sender first]",
        ),
        ("agent A { plan P on E realizes G {} }", "1:23 expected `{`, found `realizes` [did you mean `realises`?]"),
        ("agent A { start { act } }", "1:23 expected the name of an action, found `}`"),
        ("agent A { start { action X } }", "1:19 expected a statement, found `action` [in a plan, write `act`]"),
        (
            "agent A { start { send to B } }",
            "1:27 expected a statement, found `B` [`to` was read as a name; is a name missing before it?]",
        ),
        (
            "agent A { start { act Print Bill } }",
            "1:29 expected a statement, found `Bill` [a name with spaces needs quotes, and a list needs commas]",
        ),
        (
            "agent A { start { alt {} and {} } }",
            "1:26 expected `or`, found `and` [the regions of `alt` are joined by `or`]",
        ),
        ("agent all {}", "1:7 `all` is a reserved word [to use it as a name, write \"all\" with the quotes]"),
        ("agent \"\" {}", "1:7 this name is empty"),
        ("agent _ {}", "1:7 this name is empty [spaces, `_` and `-` do not count in a name]"),
        ("agent \"A {\n start {} }", "1:7 this string is not closed"),
        ("actor \"A\\n\"", "1:9 a `\\` in a name must be followed by `\"` or `\\`"),
        ("actor “A”", "1:7 expected the name of an actor, found `“` [a name is quoted with plain `\"`]"),
        ("actor é\0", "1:8 expected a declaration, found `\\0`"),
        ("goal G = A, B", "1:10 expected `and`, `seq` or `or`, found `A`"),
        ("goal G =\n", "1:8 expected `and`, `seq` or `or`, found the end of the file"),
        ("protocol P { A --> B: M }", "1:16 expected `->`, found `-` [did you mean `->`?]"),
        ("protocol P { A -> B M }", "1:21 expected `:`, found `M`"),
        ("protocol P { forever {} }", "1:14 expected a step such as `A -> B: Message`, found `forever`"),
    ] {
        assert_eq!(errors(text), [error], "{text}");
    }
}

#[test]
fn each_mistake_makes_one_error() {
    let text = "\
protocol P {
  A -> B Ask
  atl { A -> B: M }
  or { B -> A: N }
  B -> A: Tell
}
agent A {
  plan One E { act X }
  plan Two on E {
    sned M to B
    wait , N; act
  }
}
scenaro S { goal G }";
    assert_eq!(
        errors(text),
        [
            "2:10 expected `:`, found `Ask`",
            "3:3 expected a step such as `A -> B: Message`, found `atl` [did you mean `alt`?]",
            "8:12 expected `on`, found `E` [a plan begins with `plan NAME on EVENT`]",
            "10:5 expected a statement, found `sned` [did you mean `send`?]",
            "11:10 expected the name of an event, found `,`",
            "12:3 expected the name of an action, found `}`",
            "14:1 expected a declaration, found `scenaro` [did you mean `scenario`?]",
        ]
    );
}

#[test]
fn a_missing_brace_is_blamed_on_the_block_that_lacks_it() {
    let text = "agent A {\n  plan P on E {\n    opt {\n      act X\n  }\n  plan Q on F {}\n}\nagent B {";
    assert_eq!(errors(text), ["3:9 this `{` is not closed", "8:9 this `{` is not closed"]);
    let text = "agent A {\n  plan P on E\n    act X\n    act Y\n  }\n  plan Q on F {}\n}";
    assert_eq!(errors(text), ["3:5 expected `{`, found `act`"]);
}

#[test]
fn errors_stop_at_twenty() {
    let errors = errors(&"actor ,\n".repeat(1000));
    assert_eq!(errors[19..], ["20:7 expected the name of an actor, found `,`", "stopped after 20 errors"]);
}

#[test]
fn the_rules_of_a_whole_design_are_kept() {
    let text = "\
actor Bank, Clerk
goal G = and H  goal H = or K, G
goal Own = seq Own
goal K = or X  goal k = or Y
protocol P {}  scenario P {}
agent Clerk { belief Stock
  start { send Pay to Bank
    send M, N to Clrek
    send M to Nobody
    write Stok } }";
    assert_eq!(
        errors(text),
        [
            "1:13 `Clerk` is both an agent and an actor [an agent is inside the system and has plans; an actor is outside it]",
            "2:6 the goal `G` is its own descendant",
            "3:6 the goal `Own` is its own descendant",
            "4:21 the goal `K` is declared twice",
            "5:25 the protocol or scenario `P` is declared twice",
            "7:23 cannot send to `Bank`, which is an actor [what goes to an actor is an action: write `act Pay`]",
            "8:18 `Clrek` is not an agent or a role [did you mean `Clerk`?]",
            "9:15 `Nobody` is not an agent or a role [declare it: `agent Nobody {}`]",
            "10:5 `Clerk` has no belief `Stok` [did you mean `Stock`?]",
        ]
    );
}

#[test]
fn what_concerns_one_reference_is_left_to_its_check() {
    assert_eq!(design("protocol P { Who -> Else: M  ref P  ref Q }"), ["Protocol P {Who -> Else: M; ref P; ref Q}"]);
}
