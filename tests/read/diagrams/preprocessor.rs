//! PlantUML's preprocessor, apart from its includes.

use plancheck::model::leaves;

use super::{error, steps};
use crate::show;

#[test]
fn macros_and_variables_give_lines() {
    for (text, expected) in [
        ("!define S Seller\n!define ASK(a, m) a -> S : m##ing\nASK(A, ask)", "A -> Seller: asking"),
        ("!definelong TWO(m)\nA -> B : m\nB -> A : m\n!enddefinelong\nTWO(\"x, y\")", "A -> B: x, y; B -> A: x, y"),
        ("!$n = 2 + 3 * (4 - 1)\n!$n ?= 0\n!$m = \"m\" + $n\nA -> B : $m $mm", "A -> B: m11 $mm"),
        (
            "!if 1 > 2 || \"a\" != \"a\"\nA -> B : x\n!elseif %not(0)\nA -> B : y\n!else\nA -> B : z\n!endif",
            "A -> B: y",
        ),
        ("!define X\n!ifdef X\n!undef X\n!endif\n!ifndef X\nA -> B : y\n!endif", "A -> B: y"),
        ("!$i = 0\n!while $i < 2\n!$i = $i + 1\nA -> B$i : m\n!endwhile", "A -> B1: m; A -> B2: m"),
        ("!$d = {\"to\": [\n{\"n\": \"B\"}]\n}\n!foreach $x in $d.to\nA -> $x.n : $d.to[0].n\n!endfor", "A -> B: B"),
        (
            "!procedure $p($a, $m=\"hi\")\n$a -> B : $m\n!endprocedure\n$p(A)\n$p(\"C\", $m=\"ho\")",
            "A -> B: hi; C -> B: ho",
        ),
        (
            "!function $f($n)\n!if $n < 2\n!return 1\n!endif\n!return $n * $f($n - 1)\n!endfunction\nA -> B : m$f(4)",
            "A -> B: m24",
        ),
        ("!unquoted function U($x) !return %upper(%substr($x, 1))\nA -> B : U(xy z)", "A -> B: Y Z"),
        ("!$a = -2 * 3\n!$b = 0.8\nA -> B : m$a $b", "A -> B: m-6 0.8"),
        ("!startsub S\nA -> B : m\n!endsub\n!includesub S", "A -> B: m; A -> B: m"),
        ("!theme plain\n!include <logos/rust>\n!$day = %date()\nfooter $day\nA -> B : <$rust> m($day)", "A -> B: m"),
    ] {
        assert_eq!(steps("test.puml", text), expected, "{text}");
    }
}

#[test]
fn a_line_from_a_macro_has_the_place_of_the_call() {
    let input = show::input("test.puml", "!procedure $p()\nA -> B : m\n!endprocedure\n  $p()\nA -> B : n\r\n");
    let places = leaves(&input.design.references[0].body).map(|(_, span)| show::underlined(&input, span));
    assert_eq!(Vec::from_iter(places), ["$p()", "A -> B : n"]);
}

#[test]
fn nothing_outside_the_diagram_decides_a_message() {
    for (text, what) in [
        ("A -> B : %getenv(\"HOME\")", "%getenv"),
        ("!$d = %load_json(\"a.json\")\nA -> $d.to : m", "%load_json"),
        ("!if %file_exists(\"a\") == 1\nA -> B : m\n!endif", "%file_exists"),
        ("!theme plain\n!if $DARK\nA -> B : m\n!endif", "$DARK"),
    ] {
        assert!(
            error("test.puml", text).ends_with(&format!("this depends on `{what}`, which is not evaluated")),
            "{text}"
        );
    }
}

#[test]
fn a_macro_that_blows_up_is_refused() {
    let doubling = String::from_iter((0..40).map(|n| format!("!define M{}(x) M{n}(x)M{n}(x)\n", n + 1)));
    for text in [
        "!while 1\n!endwhile",
        "!$x = \"x\"\n!while 1\n!$x = $x + $x\n!endwhile",
        "!procedure $p()\n$p()\n!endprocedure\n$p()",
        "!define F(x) F(x)\nA -> B : F(1)",
        "!$x = \"%eval($x)\"\n!$y = %eval($x)",
        &format!("!define M0(x) x\n{doubling}A -> B : M40(a)"),
        &format!("!$x = {}", "(".repeat(10_000)),
        &"!if 1\n".repeat(10_000),
    ] {
        // A test's thread has less stack than a program's first.
        let (thread, text) = (std::thread::Builder::new().stack_size(8 << 20), text.to_owned());
        let refusal = thread.spawn(move || error("test.puml", &text)).unwrap().join().unwrap();
        assert!(refusal.contains("the limit of"), "{refusal}");
    }
}
