//! A user's names stay text.

use std::io::Write;
use std::process::{Command, Stdio};

use plancheck::{Budget, Job};
use roxmltree::Document;

use super::VIEWS;

/// Each as a `.mas` file writes it, and as a picture must show it.
pub const NAMES: [(&str, &str); 6] = [
    ("<script>alert(1)</script>", "<script>alert(1)</script>"),
    ("]]></style></svg><img src=x>", "]]></style></svg><img src=x>"),
    (r#"a\"b'c &amp; \\N {d}"#, r#"a"b'c &amp; \N {d}"#),
    ("日本語 שלום Привет", "日本語 שלום Привет"),
    ("bell\u{7}\u{202e}\u{ffff}", "bell\u{fffd}\u{fffd}\u{fffd}"),
    ("`ticks` -> x; y=[z]", "`ticks` -> x; y=[z]"),
];

/// A failing design in which every name, and the file's, begins with this.
pub fn design_of(name: &str) -> Job {
    let text = "
        goal @G = or @H, @I
        protocol @P { @A -> @B: @M  alt { @B -> @A: @N } or { @B -> @A: @O } }
        scenario @S { percept @Q by @A  goal @G  action @R }
        agent @A { plan @T on @Q { send @M to @B; post @H } }
        agent @B { plan @U on @M { send @N, @O to @A } }";
    named(text, name)
}

/// The same, of a system, a process and a property.
pub fn subjects_of(name: &str) -> Job {
    let text = "
        const @C = 1
        system @S {
          task @A { var @V: bool  state @I { set @V = true send @M to all @B -> @J }  state @J {} }
          task @B[@C] { end state @I { receive @M from @A -> @I } }
        }
        process @P { step @R = sequential @L { by @G }  step @L { throws @E } }
        property @Q of @P { never started @L }";
    named(text, name)
}

/// Each `@` and the letter after it become `name` and that letter.
fn named(text: &str, name: &str) -> Job {
    let spelt = |piece: &str| format!("\"{name}{}\"{}", &piece[..1], &piece[1..]);
    Job::text(
        format!("{name}.mas"),
        String::from_iter(text.split('@').enumerate().map(|(at, it)| if at == 0 { it.to_owned() } else { spelt(it) })),
    )
}

fn texts(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let own = ["svg", "title", "style", "g", "rect", "circle", "path", "text"];
    assert!(document.descendants().filter(|it| it.is_element()).all(|it| own.contains(&it.tag_name().name())));
    document.descendants().filter(|it| it.has_tag_name("text")).filter_map(|it| Some(it.text()?.to_owned())).collect()
}

#[test]
fn svg_shows_names_as_they_are() {
    for ((written, shown), view) in NAMES.into_iter().flat_map(|name| VIEWS.map(|view| (name, view))) {
        let texts = texts(&design_of(written).draw(view).unwrap().svg());
        assert!(texts.iter().any(|text| text.contains(shown)), "{view:?}: no {shown} in {texts:?}");
    }
}

#[test]
fn the_page_has_no_markup_or_control_character_from_a_name() {
    for (written, _) in NAMES {
        let job = design_of(written);
        let mut report = job.run().unwrap();
        job.suggest_fixes(&mut report, Budget::SMALL);
        let page = report.html();
        assert!(page.contains("<ins>"), "no fix for {written}");
        assert_is_plain(&page, written);
    }
}

#[track_caller]
fn assert_is_plain(page: &str, written: &str) {
    assert!(!page.contains("<script") && !page.contains("<img") && !page.contains("]]>"), "{written}");
    assert!(!page.contains(|it: char| it.is_control() && it != '\n' || it == '\u{202e}'), "{written}");
}

#[test]
fn pictures_and_pages_of_systems_and_processes_show_names_as_they_are() {
    for (written, shown) in NAMES {
        let job = subjects_of(written);
        for view in super::subjects::VIEWS {
            let texts = texts(&job.draw(view).unwrap().svg());
            assert!(texts.iter().any(|text| text.contains(shown)), "{view:?}: no {shown} in {texts:?}");
        }
        assert_is_plain(&job.run().unwrap().html(), written);
    }
}

#[test]
fn a_very_long_name_is_cut_and_kept_in_a_tooltip() {
    let name = "Long".repeat(200);
    let svg = design_of(&name).draw(super::PLANS).unwrap().svg();
    assert!(texts(&svg).iter().all(|text| text.len() < 100) && svg.contains(&format!("<title>{name}T</title>")));
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_shows_names_as_they_are() {
    for ((written, shown), view) in NAMES.into_iter().flat_map(|name| VIEWS.map(|view| (name, view))) {
        let mut dot = Command::new("dot");
        let mut dot =
            dot.arg("-Tsvg").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("`dot` is on the path");
        dot.stdin.take().unwrap().write_all(design_of(written).draw(view).unwrap().dot().as_bytes()).unwrap();
        let output = dot.wait_with_output().unwrap();
        assert!(output.status.success(), "{view:?}, {written}");
        let svg = String::from_utf8(output.stdout).unwrap();
        let document = Document::parse(&svg[svg.find("<svg").unwrap()..]).unwrap();
        let mut nodes = document.descendants().filter(|it| matches!(it.attribute("class"), Some("node" | "edge")));
        assert!(
            nodes.any(|it| it.descendants().any(|it| it.text().is_some_and(|text| text.contains(shown)))),
            "{view:?}, {written}"
        );
    }
}
