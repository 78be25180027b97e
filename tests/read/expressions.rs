//! Constants, types and expressions.

use plancheck::model::{Design, Domain, Expression, Form, Indexed};
use plancheck::read::limits;

use crate::show;

/// With brackets round every operation.
pub fn bracketed(expression: &Expression, design: &Design) -> String {
    let inner = |it| bracketed(it, design);
    match &expression.form {
        Form::Number(number) => number.to_string(),
        Form::Path(path) => Vec::from_iter(path.iter().map(|it| indexed(it, design))).join("."),
        Form::All(agent) => format!("All({})", &design.names[agent.name]),
        Form::Set(members) => format!("{{{}}}", Vec::from_iter(members.iter().map(inner)).join(",")),
        Form::Size(set) => format!("Size({})", inner(set)),
        Form::Not(condition) => format!("(not {})", inner(condition)),
        Form::Negative(number) => format!("(-{})", inner(number)),
        Form::Binary(operator, both) => format!("({} {} {})", inner(&both[0]), operator.symbol(), inner(&both[1])),
        literal => format!("{literal:?}"),
    }
}

pub fn indexed(Indexed { name, index }: &Indexed, design: &Design) -> String {
    index.iter().fold(design.names[name.name].to_owned(), |name, it| format!("{name}[{}]", bracketed(it, design)))
}

fn read(text: &str) -> String {
    let design = show::input("a.mas", &format!("const C = {text}")).design;
    bracketed(&design.constants[0].value, &design)
}

fn errors(text: &str) -> Vec<String> {
    show::errors("a.mas", &format!("const C = {text}"))
}

#[test]
fn operators_bind_as_the_manual_says() {
    for (text, tree) in [
        ("1 - 2 - 3 * 4 / 5 % 6", "((1 - 2) - (((3 * 4) / 5) % 6))"),
        ("not a == b and d or e and not not f", "(((not (a == b)) and d) or (e and (not (not f))))"),
        ("-a * -(b + 1)<-2", "(((-a) * (-(b + 1))) < (-2))"),
        ("self in all T - {T[1], x} != any", "((Own in (All(T) - {T[1],x})) != Any)"),
        ("size(s)>=size + A[n + 1].T.x", "(Size(s) >= (size + A[(n + 1)].T.x))"),
        ("true or \"true\" or x == none or {} <= 007", "(((Truth(true) or true) or (x == Nobody)) or ({} <= 7))"),
        ("set + if + Robot-1 + \"3\"", "(((set + if) + Robot-1) + 3)"),
    ] {
        assert_eq!(read(text), tree);
    }
}

#[test]
fn every_type_is_read() {
    let text = "process P { var a: bool = true var b: -1..N + 1 = 0 var c: {X, Y} var d: set of T var e: set }";
    let design = show::input("a.mas", text).design;
    let types = design.processes[0].variables.iter().map(|it| {
        let domain = match &it.domain {
            Domain::Truth => "truth".to_owned(),
            Domain::Range(low, high) => format!("{} to {}", bracketed(low, &design), bracketed(high, &design)),
            Domain::Enumeration(values) => format!("{} values", values.len()),
            Domain::Agent(agent) => design.names[agent.name].to_owned(),
        };
        format!("{domain} {} {}", it.is_set, it.initial.is_some())
    });
    let wanted =
        ["truth false true", "(-1) to (N + 1) false true", "2 values false false", "T true false", "set false false"];
    assert_eq!(Vec::from_iter(types), wanted);
}

#[test]
fn habits_from_other_languages_are_explained() {
    for (text, error) in [
        ("a = 1", "1:13 expected an operator, found `=` [to compare, write `==`]"),
        ("a && b", "1:13 expected an operator, found `&&` [did you mean `and`?]"),
        ("a <> b", "1:13 expected an operator, found `<` [did you mean `!=`?]"),
        ("!a", "1:11 expected an expression, found `!` [did you mean `not`?]"),
        ("a not in s", "1:13 expected an operator, found `not` [write `not x in s`]"),
        ("n + n-1", "1:15 a subtraction needs spaces round its `-` [write `n - 1` to subtract, or `n_1` for the name]"),
        ("1.5", "1:11 a number must be whole [a range is written `LOW..HIGH`]"),
        ("9223372036854775808", "1:11 this number is larger than the limit of 9223372036854775807"),
        ("(1 + 2\nconst D = 1", "2:1 expected `)`, found `const`"),
        ("1 const c = 2", "1:19 the constant `C` is declared twice"),
    ] {
        assert_eq!(errors(text), [error], "{text}");
    }
}

#[test]
fn depth_is_read_up_to_the_limit_and_refused_past_it() {
    let shapes: [fn(usize) -> String; 7] = [
        |levels| format!("const C = {}1{}", "(".repeat(levels - 1), ")".repeat(levels - 1)),
        |levels| format!("const C = {}true", "not ".repeat(levels - 1)),
        |levels| format!("const C = {}", vec!["1"; levels].join(" + ")),
        |levels| format!("const C = {{{}}}", vec!["a"; levels - 2].join(", ")),
        |levels| format!("const C = {}1{}", "T[".repeat(levels - 1), "]".repeat(levels - 1)),
        |levels| format!("process P {{}} property Q of P {{ ltl {} }}", vec!["{true}"; levels].join(" and ")),
        |levels| format!("process P {{}} property Q of P {{ ltl {}started S }}", "next ".repeat(levels - 1)),
    ];
    for shape in shapes {
        show::input("a.mas", &shape(limits::EXPRESSION_DEPTH));
        for levels in [limits::EXPRESSION_DEPTH + 1, 20_000] {
            let errors = show::errors("a.mas", &shape(levels));
            assert!(matches!(&errors[..], [only] if only.contains("deeper than the limit of 200")), "{errors:?}");
        }
    }
}
