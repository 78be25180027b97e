//! AUML text, apart from its jumps.

use plancheck::model::leaves;

use crate::show;

fn design(text: &str) -> Vec<String> {
    let input = show::input("folder/Sale.auml", text);
    assert_eq!(show::reference_errors(&input), [""; 0]);
    show::design(&input.design)
}

#[test]
fn aliases_stand_for_names_and_the_outside_is_actors() {
    let text = "
        START Buy a book  # a comment
        message-sync b S Order #1 in C#  -- another
        agent B The buyer
        role S Seller
        agent S2 Seller
        actor U User
        agsep+ 20
        invis X
        message-async S S2 pre--check
        action S Bank Charge
        percept Clock B Tick
        sub Pay up
        stop B
        Finish";
    assert_eq!(
        design(text),
        [
            "actor User, Bank, Clock",
            "Protocol Buy a book {The buyer -> Seller: Order #1 in C#; Seller -> Seller: pre--check; \
             Seller -> Bank: Charge; Clock -> The buyer: Tick; ref Pay up; stop}"
        ]
    );
}

#[test]
fn boxes_become_blocks() {
    let text = "box alternative\nguard [x > 1]\nref A\nnext\nguard else\nbox loop\nref B\nend\nend alt
                box parallel\nref C\nnext\nbox option\nref D\nend opt\nend par
                box break\nref E\nend break\nbox strict\nref F\nnext\nref G\nend strict";
    assert_eq!(
        design(text),
        ["Protocol Sale {alt{ref A}{loop{ref B}}; par{ref C}{opt{ref D}}; opt{ref E; stop}; ref F; ref G}"]
    );
    let note = "AUML guards are not evaluated: a guarded region may always be taken";
    assert_eq!(show::notes(&show::input("a.auml", text)), [note]);
}

#[test]
fn a_step_underlines_its_line() {
    let input = show::input("a.auml", "agent A Ann\r\n\r\n  message A A Größe  # why\r\n");
    let (_, span) = leaves(&input.design.references[0].body).next().unwrap();
    assert_eq!(show::underlined(&input, span), "message A A Größe");
}

#[test]
fn a_broken_protocol_leaves_the_others_of_its_file_alone() {
    let text =
        "start One\nmessage A B M\nfinish\nstart Two\nmesage A B N\nstart Blank\nagent A Ann\nstart Last\nref One";
    let input = show::input("a.auml", text);
    assert_eq!(show::design(&input.design), ["Protocol One {A -> B: M}", "Protocol Two {}", "Protocol Last {ref One}"]);
    assert_eq!(show::reference_errors(&input), ["5:1 `mesage` is not an AUML directive [did you mean `message`?]"]);
    assert_eq!(show::notes(&input), ["protocols with no messages are skipped: `Blank`"]);
}

#[test]
fn an_error_has_its_place_and_cause() {
    for (text, error) in [
        ("begin loop\nmessage A B M\nend loop", "1:1 `begin` is not an AUML directive [did you mean `box loop`?]"),
        ("loop for each\nend loop", "1:1 `loop` is not an AUML directive [did you mean `box loop`?]"),
        ("  message A B", "1:3 this `message` lacks its NAME [write `message FROM TO NAME`]"),
        ("box lopp\nend", "1:5 a box of kind `lopp` cannot be checked [did you mean `loop`?]"),
        ("box opt\nmessage A B M", "1:1 this box has no `end`"),
        ("box opt\nend loop", "2:1 this ends `loop`, but another kind of box is open"),
        ("end", "1:1 this `end` stands outside any box"),
        ("next", "1:1 this `next` stands outside any box"),
        (
            "box loop\nnext\nend",
            "2:1 `next` stands in a box that has only one region [only `alt` and `par` have several]",
        ),
        ("agent A Ann\nagent A Bob", "2:7 the alias `A` is declared twice"),
        ("finish\nmessage A B M\nmessage A B N", "2:1 this line comes after `finish`"),
        ("label again\ngoto agian", "2:1 there is no label `agian` [did you mean `again`?]"),
        ("label L\nlabel L", "2:1 the label `L` is declared twice"),
        ("box par\ngoto L\nnext\nend\nlabel L", "2:1 a `goto` cannot jump into or out of a region of a `par`"),
        ("goto L\nbox par\nlabel L\nend", "1:1 a `goto` cannot jump into or out of a region of a `par`"),
        (
            "label L\nmessage A B M\ngoto L",
            "3:1 the protocol can never finish once it gets here \
             [give the jumps a way out: put a `goto` inside `box opt` or `box alt`]",
        ),
    ] {
        assert_eq!(show::reference_errors(&show::input("a.auml", text)), [error], "{text}");
    }
}
