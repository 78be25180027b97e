//! A fix looks as if the designer had made it.

use crate::*;

const PROTOCOL: &str = "actor W\nprotocol P { A -> W: X  A -> W: Y  A -> W: Z }\n";

/// Tries each line ending, and tabs as well as spaces.
#[track_caller]
fn becomes(before: &str, after: &str) {
    for (ending, indent) in [("\n", "  "), ("\r\n", "\t"), ("\r", "    ")] {
        let design = |body: &str| {
            let body = String::from_iter(body.lines().map(|line| format!("    {line}\n")));
            let design = format!("{PROTOCOL}agent A {{\n  start {{\n{body}  }}\n}}\n");
            design.replace('\n', ending).replace("  ", indent)
        };
        assert_eq!(mended(&design(before)).1, design(after));
    }
}

#[test]
fn a_comment_moves_with_its_statement() {
    becomes("act Y # second\nact X // first\nact Z", "act X // first\nact Y # second\nact Z");
}

#[test]
fn a_new_statement_gets_a_line_and_leaves_comments_where_they_belong() {
    becomes("act X # first\n# last\nact Z", "act X # first\nact Y\n# last\nact Z");
}

#[test]
fn a_dissolved_block_keeps_its_comments() {
    becomes("act X\nopt {\n  # why\n  act Y # how\n}\nact Z", "act X\n# why\nact Y # how\nact Z");
    becomes("act X\npar {\n  act Z # z\n} and {\n  act Y # y\n}", "act X\nact Y # y\nact Z # z");
}

#[test]
fn a_removed_statement_takes_its_line_along() {
    becomes("act X\nact Y\nact Y\nact Z", "act X\nact Y\nact Z");
}

#[test]
fn a_name_is_quoted_where_it_must_be() {
    let (_, text) = mended(
        r#"actor W  protocol P { A -> W: X  A -> W: "say \"}\" #1"  A -> W: "all" }  agent A { start { act X } }"#,
    );
    assert!(text.ends_with(r#"{ act X; act "say \"}\" #1"; act "all" } }"#), "{text}");
}
