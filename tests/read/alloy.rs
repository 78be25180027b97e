//! Relational models: what their language means, and what is refused.

use std::fs;

use plancheck::outcome::WarningKind;
use plancheck::{Job, Report, Verdict};

fn run(model: &str) -> Report {
    Job::text("model.als", model).threads(1).run().unwrap_or_else(|bad| panic!("{bad}\n{model}"))
}

#[track_caller]
fn passes(model: &str) {
    let report = run(model);
    assert_eq!(report.verdict(), Verdict::Pass, "{}{}", report.diagnostics(), report.text());
}

#[track_caller]
fn is_refused(model: &str, start: &str) {
    let error = Job::text("model.als", model).threads(1).run().map(drop).expect_err(model).to_string();
    assert!(error.strip_prefix("model.als:").is_some_and(|it| it.starts_with(start)), "{error}");
}

#[test]
fn every_answer_that_alloy_gives_is_given() {
    for entry in fs::read_dir("tests/cases/alloy").unwrap() {
        passes(&fs::read_to_string(entry.unwrap().path()).unwrap());
    }
}

#[test]
fn names_may_have_primes_and_quotes_and_differ_only_in_case() {
    let model = "sig A {} sig a {} pred p[x, x', x\": A] { x != x' } pred P { some a and no a } run p run P expect 0";
    passes(model);
    let names = |only| {
        Vec::from_iter(Job::text("m.als", model).only(only).run().unwrap().outcomes.into_iter().map(|it| it.name))
    };
    assert_eq!([names("p"), names("P")], [["p"], ["P"]]);
}

#[test]
fn the_module_line_may_follow_an_open() {
    passes("open util/boolean module late run { some True }");
}

#[test]
fn a_command_is_called_by_its_label_its_paragraph_or_its_position() {
    let names = |model| Vec::from_iter(run(model).outcomes.into_iter().map(|it| it.name));
    let model = "pred p {} assert a {} run p for 2 Named: run p run {} check a check {} run p run Other {} run Last p";
    assert_eq!(names(model), ["p", "Named", "run$3", "a", "check$5", "p#2", "Other", "Last"]);
    assert_eq!(names("-- nothing /* at all"), ["Default"]);
}

#[test]
fn what_lies_outside_the_subset_is_refused_by_name_and_position() {
    for (model, start) in [
        ("var sig A {}", "1:1: `var`"),
        ("sig A {}\nfact { always some A }", "2:8: `always`"),
        ("sig A {} fact { A' = A }", "1:17: `'` for the next value of `A`"),
        ("sig A {} fact { (A)' = A }", "1:20: `'`"),
        ("sig A {} run {} for 3 steps", "1:23: `steps`"),
        ("sig A { f: seq A }", "1:12: `seq`"),
        ("sig A { f: String }", "1:12: `String`"),
        ("fact { some \"text\" }", "1:13: a `String` in quotes"),
        ("let twice[x] = x + x", "1:1: a macro"),
        ("pred p { q } pred q { p }", "1:10: the recursive call of `q`"),
        ("fact { 1 << 2 = 4 }", "1:10: `<<`"),
        ("sig A {} fact { some A$ }", "1:22: `A$`"),
        ("sig A {} run {} for 1..3 A", "1:21: a scope that grows"),
        ("open util/ordering[B] sig A {} sig B in A {}", "1:6: an ordering of a subset"),
        ("open util/sequniv", "1:6: the module `util/sequniv`"),
    ] {
        is_refused(model, start);
        assert!(plancheck::read::text("m.als", model).unwrap_err().to_string().contains("outside the subset"));
    }
}

#[test]
fn a_mistake_is_named_with_its_place() {
    for (model, start) in [
        ("sig A { f: A } fact { f = A }", "1:23: `=` takes relations of the same arity"),
        ("sig A {} fact { some A.A }", "1:22: a join takes two relations"),
        ("sig A {} fact { some ^A }", "1:23: `^` takes a binary relation"),
        ("sig A {} fact { A }", "1:17: expected a formula"),
        ("sig A {} fact { A < 1 }", "1:17: a comparison takes integers"),
        ("sig A { f: A } sig B { f: B } fact { some f }", "1:43: this name is ambiguous"),
        ("sig A { f: A } sig B extends A { f: B }", "1:34: the field `f` is in two signatures that overlap"),
        ("sig A, B {} pred p[a: A] {} run { p[B] }", "1:37: `p` takes `A` here"),
        ("sig A {} pred p[a: A] {} run { p }", "1:32: wrong number of arguments"),
        ("sig A {} fun f: A { A -> A }", "1:21: expected a relation with the arity of `A`"),
        ("sig A {} fact { some A -> one A }", "1:22: a multiplicity can stand only"),
        ("sig A extends B {} sig B extends A {}", "1:24: `B` is its own ancestor"),
        ("sig A {} sig A {}", "1:14: `A` is declared twice"),
        ("sig A { f: Thing }", "1:12: no signature, field, function or variable is called `Thing`"),
        ("pred p {} check p", "1:17: no assertion is called `p`"),
        ("run {} for 3 B", "1:14: no signature is called `B`"),
        ("open util/ordering", "1:6: wrong number of signatures"),
        ("sig A { f: A", "1:13: expected `,` or `}`"),
        ("/* open", "1:1: this comment is never closed"),
    ] {
        is_refused(model, start);
    }
}

#[test]
fn a_wrong_scope_or_a_higher_order_quantifier_spoils_only_its_command() {
    let report =
        run("sig A, B {} one sig C {} run {} for 2 A  run {} for 3 but 2 C  run { all s: set A | some s }  run {}");
    let errors = Vec::from_iter(report.outcomes.iter().map(|it| it.errors.first().map(|error| &error.message[..])));
    let expected = [
        Some("the command gives `B` no scope"),
        Some("`C` has a multiplicity that rules out a scope of 2"),
        Some("the higher-order quantifier over `s` cannot be skolemised"),
        None,
    ];
    assert_eq!(errors, expected);
}

#[test]
fn a_relation_too_wide_for_its_scope_is_an_error_that_names_the_limit() {
    let error = |columns: usize| {
        let report = run(&format!("one sig A {{ f: {} }} run {{ some f }}", vec!["A"; columns - 1].join(" -> ")));
        report.outcomes[0].errors.first().map(|error| error.message.clone())
    };
    // The 16 integers and one atom take five bits.
    assert_eq!(error(12), None);
    assert_eq!(error(13).as_deref(), Some("a relation has 13 columns, and the limit in this scope is 12"));
}

#[test]
fn a_term_that_its_types_make_pointless_gets_a_warning() {
    for (formula, message) in [
        ("no B.f.g.f.f", "this join is always empty"),
        ("no A & B", "this `&` is always empty"),
        ("A != B", "this `=` compares relations that never share a tuple"),
        ("A - B = A", "this `-` never takes anything away"),
        ("all a: A | some B", "`a` is never used"),
    ] {
        let report = run(&format!("sig A {{ f: B }} sig B {{ g: A }} run {{ {formula} }}"));
        let warnings =
            Vec::from_iter(report.outcomes[0].warnings.iter().map(|it| (it.kind, &it.diagnostic.message[..])));
        assert_eq!(warnings, [(WarningKind::Redundant, message)]);
    }
}

#[test]
fn a_long_table_is_read_and_a_deep_or_exploding_model_is_refused() {
    let names = Vec::from_iter((0..300).map(|number| format!("N{number}")));
    let pairs = Vec::from_iter(names.windows(2).map(|pair| pair.join(" -> "))).join(" + ");
    let table =
        format!("abstract sig N {{}} one sig {} extends N {{}} fun chain: N -> N {{ {pairs} }}", names.join(", "));
    passes(&format!("{table} check {{ N0.chain = N1 and no N299.chain }}"));

    let error = |model: String| Job::text("m.als", model).run().map(drop).unwrap_err().to_string();
    assert!(error(format!("fact {{ some {}univ }}", "(".repeat(100_000))).contains("deeper than the limit"));
    assert!(error(format!("fact {{ some univ{} }}", ".iden".repeat(100_000))).contains("deeper than the limit"));
    let calls = (0..2000).map(|number| format!("pred p{number} {{ not p{} }}\n", number + 1));
    assert!(error(String::from_iter(calls) + "pred p2000 {}").contains("1000 levels"));
    let overloaded = format!("sig A {{ f: univ }} sig B {{ f: univ }} fact {{ some univ{} }}", ".f".repeat(60));
    assert!(error(overloaded).contains("ambiguous"));
}

#[test]
fn terms_and_levels_are_read_up_to_their_limits_and_refused_past_them() {
    let refusal = |model: String| plancheck::read::text("m.als", &model).err().map(|bad| bad.errors[0].message.clone());
    // Each call has a new argument, and writes out 1,000 terms and one more.
    let calls = |count: usize| {
        let sigs = String::from_iter((0..count).map(|at| format!("sig S{at} in A {{}}\n")));
        let calls = String::from_iter((0..count).map(|at| format!("p[S{at}]\n")));
        format!("sig A {{}} {sigs} pred p[x: set A] {{ {} }} run {{ {calls} }}", ["some x"; 499].join(" and "))
    };
    assert_eq!(refusal(calls(1980)), None);
    assert!(refusal(calls(2000)).unwrap().ends_with("the limit of 2000000 terms"));
    // A call and its `not` are two levels.
    let nested = |count: usize| {
        let calls = String::from_iter((0..count).map(|at| format!("pred p{at} {{ not p{} }}\n", at + 1)));
        format!("sig A {{}} {calls} pred p{count} {{ some A }} run {{ p0 }}")
    };
    passes(&nested(498));
    assert!(Job::text("m.als", nested(500)).run().unwrap_err().to_string().contains("the limit of 1000 levels"));
}

#[test]
fn no_damage_to_a_model_makes_the_reader_panic() {
    let model = fs::read_to_string("tests/cases/alloy/declarations.als").unwrap();
    let (words, mut random) = (Vec::from_iter(model.split_inclusive([' ', '\n', '.'])), fastrand::Rng::with_seed(1));
    let refused = (0..300).filter(|_| {
        let mut damaged = words.clone();
        damaged[random.usize(..words.len())] = words[random.usize(..words.len())];
        damaged.truncate(random.usize(..4 * words.len()));
        plancheck::read::text("m.als", &damaged.concat())
            .inspect_err(|bad| assert!(bad.errors[0].span().is_some()))
            .is_err()
    });
    assert!((150..300).contains(&refused.count()));
}
