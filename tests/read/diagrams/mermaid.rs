//! Mermaid's statements.

use plancheck::model::leaves;

use super::{error, steps};
use crate::show;

fn diagram(body: &str) -> String {
    format!("sequenceDiagram\n{body}")
}

#[test]
fn an_arrow_goes_the_way_that_it_points() {
    for arrow in ["->", "-->", "->>+", "-->>-", "-x", "--x", "-)", "--)", "-|\\", "--//", "()->>()"] {
        assert_eq!(steps("test.mmd", &diagram(&format!("A{arrow}B: ask(1)"))), "A -> B: ask", "{arrow}");
    }
    assert_eq!(steps("test.mmd", &diagram("B/|-A: ask; B\\\\--A: tell")), "A -> B: ask; A -> B: tell");
    assert_eq!(steps("test.mmd", &diagram("A<<->>B: m")), "par{A -> B: m}{B -> A: m}");
}

#[test]
fn lifelines_and_labels_lose_their_dress() {
    let text = "---\r\nconfig:\r\n  title: no\r\ntitle: 'The sale'\r\n---\r\n%%{init: {\r\n'a': 1}}%%\r\nsequenceDiagram
        autonumber\nbox Aqua Shop\nparticipant s as Big<br/>Seller\nparticipant k@{ \"type\": \"actor\", \"alias\": \"Bank\" }
        end\n%% s->>k: no\ncreate actor Größe\ns->>Größe:wrap: <b>pay</b> #40;cash#41; (now)\r\nNote over s,k: s->>k
        activate s\nrect rgb(1, 2, 3)\nk-->>order desk: ok\nend\ndeactivate s\nlink s: a @ https://example.org";
    let input = show::input("test.mmd", text);
    let protocol = "Protocol The sale {Big Seller -> Größe: pay (cash); Bank -> order desk: ok}";
    assert_eq!(show::design(&input.design), ["actor Bank, Größe", protocol]);
    let (_, span) = leaves(&input.design.references[0].body).next().unwrap();
    assert_eq!(show::underlined(&input, span), "s->>Größe:wrap: <b>pay</b> #40;cash#41; (now)");
}

#[test]
fn an_error_has_its_place_and_cause() {
    for (body, expected) in [
        ("loop\nA->>B: m", "2:1 this has no `end`"),
        ("A->>B: m\nend", "3:1 Mermaid cannot read `end`"),
        ("opt\nelse\nend", "3:1 Mermaid cannot read `else`"),
        ("A->>B: m\nA->>B\nA->>B: n", "3:6 Mermaid cannot read `A->>B`"),
        (&"opt\n".repeat(100_000), "201:1 blocks are nested deeper than the limit of 200"),
    ] {
        assert_eq!(error("test.mmd", &diagram(body)), expected);
    }
    assert_eq!(error("test.mmd", "sequencediagram\nA->>B: m"), "1:1 a sequence diagram begins with `sequenceDiagram`");
}
