//! Files and folders, and the ways in which editors save text.

use std::fs;
use std::path::Path;

use plancheck::read::{self, BadInput, Input};

use crate::{project, show};

fn read_bytes(name: &str, bytes: &[u8]) -> Result<Input, BadInput> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    read::files(&[folder.path()])
}

#[test]
fn mixed_files_make_one_design_and_each_is_read_once() {
    let input = read::files(&["tests/files/shop", "tests/files/shop/../shop/agents.mas"]).unwrap();
    assert_eq!(
        show::design(&input.design),
        [
            "Protocol sale {Buyer -> Seller: Request; Seller -> Buyer: Quote}",
            "agent Buyer",
            "start {send Request to Seller; wait Quote}",
            "agent Seller",
            "plan Offer on Request {send Quote to Buyer}",
        ]
    );
    let at = input.sources.locate(input.design.agents[1].name.span);
    assert_eq!((Path::new(at.file), at.line, at.column), (Path::new("tests/files/shop/agents.mas"), 5, 7));
}

#[test]
fn a_folder_means_its_visible_known_files_in_order() {
    let folder = tempfile::tempdir().unwrap();
    for (index, path) in
        ["z.mas", "m.mas/deep.MAS", "a.Mas", ".hidden.mas", ".git/x.mas", "notes.txt"].iter().enumerate()
    {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("actor A{index}")).unwrap();
    }
    assert_eq!(show::design(&read::files(&[folder.path()]).unwrap().design), ["actor A2, A1, A0"]);
}

#[test]
fn every_unusable_path_is_reported() {
    let errors = read::files(&["absent.mas", "src/source", "Cargo.toml"]).unwrap_err().to_string();
    let errors: Vec<_> = errors.lines().collect();
    assert!(errors[0].starts_with("cannot read absent.mas: "));
    assert_eq!(
        errors[1..],
        [
            "the folder src/source holds no file that plancheck reads",
            "Cargo.toml is not a kind of file that plancheck reads"
        ]
    );
}

#[cfg(unix)]
#[test]
fn an_endless_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("zero.mas");
    std::os::unix::fs::symlink("/dev/zero", &path).unwrap();
    assert!(read::files(&[path]).unwrap_err().to_string().ends_with("zero.mas is larger than the limit of 64 MiB"));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let samples = [
        ("a.mas", "# é\nagent Käufer {\n  start { act X }\n}\n".to_owned()),
        ("a.auml", "start Kauf\n# é\nagent K Käufer\nmessage K K M\n".to_owned()),
        ("a.puml", "@startuml\n' é\nopt\nKäufer -> B : M\nend\n@enduml\n".to_owned()),
        ("a.mmd", "---\ntitle: Kauf\n---\nsequenceDiagram\n%% é\nKäufer->>B: M\n".to_owned()),
        ("a.pd", project::shop().xml()),
    ];
    for (name, text) in samples {
        let clean = show::design(&show::input(name, &text).design);
        let marked = format!("\u{feff}{text}");
        let variants = [
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.replace('\n', " \n\n\t").into_bytes(),
            text.trim_end().as_bytes().to_vec(),
        ];
        for bytes in variants {
            assert_eq!(show::design(&read_bytes(name, &bytes).unwrap().design), clean, "{name}");
        }
    }
}

#[test]
fn a_code_page_is_an_error_except_in_a_project() {
    let bad = read_bytes("a.mas", b"actor A\nactor Caf\xe9").unwrap_err();
    assert_eq!(
        show::diagnostics(&bad.errors, &bad.sources),
        ["2:10 this file is not valid UTF-8 [save the file as UTF-8]"]
    );

    let xml = project::shop().xml();
    let latin: Vec<u8> = xml.replace("Bank", "Caf\u{e9}").chars().map(|character| character as u8).collect();
    let input = read_bytes("a.pd", &latin).unwrap();
    assert_eq!(show::design(&input.design)[0], "actor Caf\u{fffd}");
    assert_eq!(show::notes(&input)[0], "this file is not valid UTF-8, so some letters read as `\u{fffd}`");
}

#[test]
fn names_that_have_lost_their_letters_give_no_pass() {
    let verdict = |label: &[u8], plan: &str| {
        let folder = tempfile::tempdir().unwrap();
        let diagram = [b"@startuml\nA -> B : ", label, b"\nB -> A : ok\n@enduml\n"].concat();
        fs::write(folder.path().join("talk.puml"), diagram).unwrap();
        let design = format!(
            r#"agent A {{ start {{ send "{plan}" to B }} }} agent B {{ plan P on "{plan}" {{ send ok to A }} }}"#
        );
        fs::write(folder.path().join("plans.mas"), design).unwrap();
        plancheck::Job::files([folder.path()]).run().unwrap().outcomes[0].verdict()
    };
    // "ação" in Latin-1, and "да" in Windows-1251, which reads just as "не" does.
    assert_eq!(verdict(b"a\xe7\xe3o", "a\u{fffd}\u{fffd}o"), plancheck::Verdict::Pass);
    assert_eq!(verdict(b"\xe4\xe0", "\u{fffd}\u{fffd}"), plancheck::Verdict::Inconclusive);
}

#[test]
fn a_page_in_a_folder_is_found_however_its_fence_is_written() {
    for (opening, closing) in [("~~~plantuml", "~~~"), ("``` PlantUML", "```"), ("```{.puml}", "```")] {
        let input = read_bytes("page.md", format!("{opening}\nA -> B : M\n{closing}\n").as_bytes()).unwrap();
        assert_eq!(show::design(&input.design), ["Protocol page {A -> B: M}"]);
    }
}

#[cfg(unix)]
#[test]
fn a_diagram_in_a_folder_that_cannot_be_read_is_an_error() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let [open, locked] = ["a.puml", "b.puml"].map(|name| folder.path().join(name));
    [&open, &locked].into_iter().for_each(|path| fs::write(path, "@startuml\nA -> B : M\n@enduml\n").unwrap());
    fs::set_permissions(&locked, fs::Permissions::from_mode(0o000)).unwrap();
    // The superuser reads it all the same.
    assert_eq!(read::files(&[folder.path()]).is_ok(), fs::read(&locked).is_ok());
}
