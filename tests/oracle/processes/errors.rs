//! What is wrong with a process, or with the events of its property.

use plancheck::Verdict;

use super::outcomes;

/// Those of the last check, each with the text that it points at and its help.
fn errors(text: &str) -> Vec<String> {
    let outcome = outcomes(text, |_| ()).pop().unwrap();
    assert_eq!(outcome.verdict(), Verdict::Error, "{text}");
    let help = |help: &Option<String>| {
        help.iter().filter(|it| it.ends_with('?')).map(|it| format!(" ({it})")).collect::<String>()
    };
    let place = |error: &plancheck::source::Diagnostic| &text[error.span().unwrap().range()];
    outcome.errors.iter().map(|it| format!("{}: {}{}", place(it), it.message, help(&it.help))).collect()
}

#[test]
fn all_mistakes_of_a_process_come_at_once() {
    let text = "process P {
        var paid: bool
        var paid: bool
        resource Clerk[-1]
        step Sell = sequential Pya, Ship[true] { throws E; by Ann; by Bob }
        step Pay { handle E continue; locks Clark }
        step Ship { set payd = true; require 1 else E }
        step Ship
    }";
    assert_eq!(
        errors(text),
        [
            "paid: the variable `paid` is declared twice",
            "-1: the number of units must be at least 0",
            "Pya: no step is called `Pya` (did you mean `Pay`?)",
            "true: expected a number, found a condition",
            "throws E: only a leaf can have `throws`, and `Sell` has substeps",
            "by Bob: `Sell` already has an agent",
            "handle E continue: only a step with substeps can have `handle`, and `Pay` is a leaf",
            "Clark: no resource is called `Clark` (did you mean `Clerk`?)",
            "payd: no variable is called `payd` (did you mean `paid`?)",
            "1: expected a condition, found a number",
            "Ship: the step `Ship` is declared twice",
        ]
    );
}

#[test]
fn a_property_names_only_what_exists() {
    let error = |claim: &str| {
        let process = "process P { var paid: bool\n step Pay { by Bank; throws Declined } }";
        errors(&format!("{process}\nproperty C of P {{ {claim} }}")).join("\n")
    };
    assert_eq!(error("never ended Pya"), "Pya: no step is called `Pya` (did you mean `Pay`?)");
    assert_eq!(error("never started Pay by Bnak"), "Bnak: no agent is called `Bnak` (did you mean `Bank`?)");
    assert_eq!(error("never started Pay by Bank[1]"), "1: the agents of a process have no numbers");
    assert_eq!(error("never thrown Declind"), "Declind: no exception is called `Declind` (did you mean `Declined`?)");
    assert_eq!(error("never send Pay"), "send Pay: a process has no such event");
    assert_eq!(error("invariant any"), "any: `any` cannot stand here, where one value is needed");
    assert!(error("invariant payd").ends_with("(did you mean `paid`?)"));
}

#[test]
fn a_process_that_is_too_large_is_refused() {
    let error = |declarations: &str| errors(&format!("process P {{\n{declarations}\n}}")).remove(0);
    assert_eq!(error("step P = parallel A[10001]\n step A"), "10001: the number of copies must be at most 10000");
    assert!(
        error("step P = parallel A[999]\n step A = parallel B[999]\n step B").contains("more than 100000 instances")
    );
    assert!(error(&format!("step P = sequential A{}\n step A", ", A[10000]".repeat(200))).contains("at most 1000000"));
    assert!(error(&format!("var x: bool\n step P {{ {} }}", "set x = any\n".repeat(17))).contains("at most 16 times"));
}
