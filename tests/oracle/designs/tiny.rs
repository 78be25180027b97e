//! Every design of a small grammar, with each of a few references.
//!
//! ```text
//! design ::= agent A { start { body } plan p on E { reply } }
//! body   ::= s | s s | opt { s } s | loop { s } s | alt { s } or { s } | par { s } and { s }
//! s      ::= one of STATEMENTS
//! reply  ::= one of REPLIES
//! ```

const STATEMENTS: [&str; 6] = ["act X", "act Y", "post E", "achieve E", "wait E", "wait P"];

const REPLIES: [&str; 4] = ["", "act Y", "wait P act X", "act X opt { post E }"];

const REFERENCES: [&str; 8] = [
    "action X action Y",
    "opt { action X } action Y",
    "loop { action X } action Y",
    "alt { action X } or { action Y }",
    "par { action X stop } and { action Y }",
    "percept P action X",
    "action X opt { percept P } action Y",
    "goal E loop { alt { action X } or { action Y stop } }",
];

pub fn designs() -> Vec<String> {
    let mut designs = Vec::new();
    for reference in REFERENCES {
        for body in bodies() {
            for reply in REPLIES {
                let agent = format!("agent A {{ start {{ {body} }} plan p on E {{ {reply} }} }}");
                designs.push(format!("scenario S {{ {reference} }}\n{agent}\n"));
            }
        }
    }
    designs
}

fn bodies() -> Vec<String> {
    let mut bodies = Vec::from(STATEMENTS.map(str::to_owned));
    for (at, a) in STATEMENTS.into_iter().enumerate() {
        for b in STATEMENTS {
            bodies.extend([format!("{a} {b}"), format!("opt {{ {a} }} {b}"), format!("loop {{ {a} }} {b}")]);
        }
        // The order of regions means nothing.
        for b in &STATEMENTS[at..] {
            bodies.extend([format!("alt {{ {a} }} or {{ {b} }}"), format!("par {{ {a} }} and {{ {b} }}")]);
        }
    }
    bodies
}
