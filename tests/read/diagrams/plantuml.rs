//! PlantUML's statements.

use super::{error, steps};
use crate::show;

#[test]
fn an_arrow_goes_the_way_that_it_points() {
    for arrow in ["->", "-->>", "-\\", "--//", "->x", "->o", "o->", "-[#red,bold]>", "[#gray]--x", "->(20)"] {
        assert_eq!(steps("test.puml", &format!("A {arrow} B ++ #gold : ask(1)")), "A -> B: ask", "{arrow}");
    }
    for arrow in ["<-", "<<--", "\\\\-", "/-", "x<-", "o<-[#blue]-", "<-x"] {
        assert_eq!(steps("test.puml", &format!("B {arrow} A--:ask")), "A -> B: ask", "{arrow}");
    }
}

#[test]
fn arrows_may_have_several_ends_or_none() {
    for (text, expected) in [
        ("A -> B & C : m", "par{A -> B: m}{A -> C: m}"),
        ("A <-> B : m", "par{A -> B: m}{B -> A: m}"),
        ("[-> A : in\nA ->] : out", "the outside -> A: in; A -> the outside: out"),
        ("[x<- A : out\nA <-? : in", "A -> the outside: out; the outside -> A: in"),
        ("A ->x : m\nA -[hidden]-> B\nA -> A", "A -> x: m; A -> A: unlabelled"),
        ("A -> B : m\n& B -> C : n\n& opt\nC -> D : o\nend", "par{A -> B: m}{B -> C: n}{opt{C -> D: o}}"),
        ("A -> B : m\nnote over A : x\n& B -> C : n", "A -> B: m; B -> C: n"),
    ] {
        assert_eq!(steps("test.puml", text), expected);
    }
}

#[test]
fn a_return_answers_the_call_that_is_active() {
    let answers = "A -> B: ma; B -> C: mb; C -> B: mc; B -> A: md";
    assert_eq!(steps("test.puml", "A -> B ++ : ma\nB -> C : mb\nactivate C\nreturn mc\nreturn #red md"), answers);
    assert_eq!(steps("test.puml", "autoactivate on\nA -> B : ma\nB -> C : mb\nC --> B : mc\nreturn md"), answers);
    assert_eq!(steps("test.puml", "A -> B : ma\nreturn mb"), "A -> B: ma; B -> A: mb");
}

#[test]
fn a_lifeline_is_called_by_its_caption_unless_another_has_that_too() {
    let text = "participant \"Big\\n**Buyer**\" as b <<(C,#ADD1B2) x>> order 2 #red\nactor u as \"The user\"
                database Store as s\nqueue \"Bidder\" as b1\nqueue \"Bidder\" as b2
                u -> b : m\nb -> s : n\nb1 -> b2 : o\nb -> \"Bank Ltd\" as k : p\nk -> b : q";
    let protocol = "Protocol test {The user -> Big Buyer: m; Big Buyer -> Store: n; b1 -> b2: o; \
                    Big Buyer -> Bank Ltd: p; Bank Ltd -> Big Buyer: q}";
    assert_eq!(show::design(&show::input("test.puml", text).design), ["actor The user", protocol]);
}

#[test]
fn a_label_is_its_text_before_any_bracket_less_markup() {
    for (label, name) in [
        ("<color:rgb(1,2,3)>**pay**</color> (cash)", "pay"),
        ("\"\"GET /a\"\"\\n\\\n   now", "GET /a now"),
        ("<<async>> pay", "pay"),
        ("<<create>>", "create"),
        ("[[http://example.org/a(b) the offer]] <&key>", "the offer"),
        ("List<Item>", "List<Item>"),
        ("pay <U+0028>cash<U+0029>", "pay (cash)"),
        ("(1) offer", "(1) offer"),
        ("a__b /' why '/", "a__b"),
    ] {
        assert_eq!(steps("test.puml", &format!("A -> B : {label}")), format!("A -> B: {name}"));
    }
}

#[test]
fn what_only_changes_the_picture_means_nothing() {
    let text = "A -> B : before\n@startuml\n' A -> B : no\n/' A -> B : no\nA -> B : no '/\n!pragma teoz true
        skinparam sequence {\nArrowColor red\n}\n<style>\na { b c }\n</style>\nhide footbox\nautonumber 1 \"<b>0\"
        box \"Shop\" #eee\nparticipant A\nend box\n== Start ==\n...later...\n||20||\ncreate B\nA -> B ** : yes
        note over A, \"x:y\"\nA -> B : no\nend\nend note\n/ hnote left : A -> B : no\nlegend top left\nA -> B\nendlegend
        center footer %date() %getenv(\"USER\")\nB ++\nnewpage\ndestroy B\n@enduml\nA -> B : after";
    assert_eq!(steps("test.puml", text), "A -> B: yes");
}

#[test]
fn each_diagram_of_a_file_stands_alone() {
    let text = "@startuml\ntitle\nThe **sale**\nend title\nref over A, B : Pay\n@enduml
        @startuml Pay\nA -> B : cash\n@enduml\n@startuml\nclass A\nA --> B\n@enduml\n@startmindmap\n* a\n@endmindmap
        @startuml\nA -> B : m\nalt\n@enduml\n@startuml\nstart\n:work;\nstop\n@enduml\n@startuml\nA -> B : n\n@enduml";
    let input = show::input("shop.puml", text);
    let protocols = ["The sale {ref Pay}", "Pay {A -> B: cash}", "shop {}", "shop (2) {A -> B: n}"];
    assert_eq!(show::design(&input.design), protocols.map(|it| format!("Protocol {it}")));
    assert_eq!(show::reference_errors(&input), ["19:1 this has no `end`"]);
}

#[test]
fn an_error_has_its_place_and_cause() {
    for (text, expected) in [
        ("A -> B : m\n  partcipant C", "2:3 `partcipant C` is no statement of a sequence diagram"),
        ("participant A\nA => B : m", "2:1 `A => B : m` is no statement of a sequence diagram"),
        ("A -> B : m\nend", "2:1 this stands outside any fragment"),
        ("A -> B : m\nnote left\nA -> B : n", "2:1 this has no `end note`"),
        ("note left\nA -> B : n", "1:1 this has no `end note`"),
        ("Page -> my shop : m", "1:1 `Page -> my shop : m` is no statement of a sequence diagram"),
        ("A => B : m", "1:1 `A => B : m` is no statement of a sequence diagram"),
        ("A -> B : m\ngroup\nend\nreturn x", "4:1 this `return` answers no message"),
        ("@startuml\nA -> B : m", "1:1 this diagram has no `@enduml`"),
    ] {
        assert_eq!(error("test.puml", text), expected);
    }
}
