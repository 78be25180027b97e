//! Includes, and diagrams that lie in a folder.

use std::fs;

use plancheck::{Job, Verdict, read};
use tempfile::TempDir;

use crate::show;

const AGENTS: &str = "agent A { start { send m to B } } agent B { plan P on m {} }";

fn project(files: &[(&str, &str)]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

fn errors(root: &TempDir, path: &str) -> String {
    show::reference_errors(&read::files(&[root.path().join(path)]).unwrap()).concat()
}

#[test]
fn an_included_line_has_its_place_in_its_own_file() {
    let root = project(&[
        ("a.puml", "!include parts/b.iuml\n!include parts/b.iuml\n!include parts/c.puml!1\n!includesub parts/c.puml!S"),
        ("parts/b.iuml", "\nP -> Q : b\n!include c.puml"),
        ("parts/c.puml", "@startuml\nP -> Q : c\n@enduml\n@startuml\n!startsub S\nP -> Q : d\n!endsub\n@enduml"),
    ]);
    let input = read::files(&[root.path().join("a.puml")]).unwrap();
    assert_eq!(show::design(&input.design), ["Protocol a {P -> Q: b; P -> Q: c; P -> Q: d; P -> Q: d}"]);
    let at = input.sources.locate(input.design.references[0].body[0].span);
    assert!(at.file.ends_with("b.iuml") && at.line == 2, "{at:?}");
}

#[test]
fn an_include_stays_in_the_project_or_a_folder_that_is_named() {
    let root = project(&[("in/a.puml", "!include ../out/b.puml"), ("out/b.puml", "A -> B : m"), ("in/a.mas", AGENTS)]);
    assert!(errors(&root, "in/a.puml").contains("it is outside the project's folder"));
    let job = Job::files(["in/a.puml", "in/a.mas"].map(|it| root.path().join(it)));
    assert_eq!(job.include_dir(root.path().join("out")).run().unwrap().verdict(), Verdict::Pass);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../out", root.path().join("in/link")).unwrap();
        fs::write(root.path().join("in/a.puml"), "!include link/b.puml").unwrap();
        assert!(errors(&root, "in/a.puml").contains("it is outside the project's folder"));
    }
}

#[test]
fn what_cannot_be_included_is_refused() {
    let root = project(&[
        ("cycle.puml", "!include back.puml"),
        ("back.puml", "!include cycle.puml"),
        ("web.puml", "!include https://example.invalid/steps.puml\nA -> B : m"),
        ("lost.puml", "!include nowhere.puml"),
    ]);
    for level in 0..30 {
        let line = format!("!include_many {}.puml\n", level + 1);
        fs::write(root.path().join(format!("{level}.puml")), line.repeat(2)).unwrap();
    }
    fs::write(root.path().join("30.puml"), "").unwrap();
    for (path, cause) in
        [("cycle", "make a cycle"), ("web", "nothing is fetched"), ("lost", "no such file"), ("0", "the limit")]
    {
        assert!(errors(&root, &format!("{path}.puml")).contains(cause), "{path}");
    }
}

#[test]
fn a_diagram_that_may_lack_something_does_not_pass() {
    for doubt in ["!include https://example.invalid/skin.puml", "!include <a/b>\n!ifdef X\nB -> A : n\n!endif"] {
        let diagrams = format!(
            "@startuml One\n{doubt}\nA -> B : m\n@enduml\n@startuml Two\nref over A : One\n@enduml
            @startuml Three\n!theme plain\nA -> B : m\n@enduml"
        );
        let root = project(&[("a.puml", &diagrams), ("a.mas", AGENTS)]);
        let job = Job::files([root.path()]);
        let verdicts = Vec::from_iter(job.run().unwrap().outcomes.iter().map(|it| it.verdict()));
        assert_eq!(verdicts, [Verdict::Inconclusive, Verdict::Inconclusive, Verdict::Pass]);
        assert_eq!(job.allow("unmodelled").run().unwrap().verdict(), Verdict::Pass);
    }
}

#[test]
fn a_watch_sees_an_included_file_come_and_change() {
    let root = project(&[("a.puml", "!include b.iuml")]);
    let job = Job::files([root.path().join("a.puml")]);
    for text in ["A -> B : m", "A -> B : longer"] {
        let before = job.snapshot();
        fs::write(root.path().join("b.iuml"), text).unwrap();
        job.wait_for_change(&before);
        assert_ne!(job.snapshot(), before);
    }
}

#[test]
fn diagrams_in_a_folder_of_designs_count_only_if_nothing_else_is_checked() {
    let page = "# Drawn\n```mermaid\nsequenceDiagram\nA->>B: m\n```";
    let root = project(&[("a.mas", AGENTS), ("README.md", page), ("part.puml", "A -> B : n")]);
    let names = |paths: &[&str]| {
        let design = read::files(&Vec::from_iter(paths.iter().map(|it| root.path().join(it)))).unwrap().design;
        Vec::from_iter(design.references.iter().map(|it| design.names[it.name.name].to_owned()))
    };
    assert_eq!(names(&["."]), ["Drawn"]);
    fs::write(root.path().join("b.mas"), "protocol Written { A -> B: m }").unwrap();
    assert_eq!(names(&["."]), ["Written"]);
    assert_eq!(names(&[".", "README.md"]), ["Drawn", "Written"]);
}
