//! The datasets that are built into the program.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::*;

fn files_below(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().path().to_owned());
    let files = paths.filter(|path| path.is_file() && !path.ends_with("expected.json"));
    files.map(|path| (path.strip_prefix(folder).unwrap().to_owned(), fs::read(&path).unwrap())).collect()
}

#[test]
fn every_dataset_is_built_in() {
    let project = Project::new(&[]);
    assert_eq!([(); 2].map(|()| project.run("example --folder new/datasets").status), [0, 0]);
    let (written, ours) = (files_below(&project.0.path().join("new/datasets")), files_below(Path::new("datasets")));
    assert!(written.keys().eq(ours.keys()), "list the files of datasets/ in src/cli/example.rs");
    assert!(written == ours);
    assert_eq!(project.run("example").stdout.lines().count(), ours.len());
}

#[test]
fn an_example_is_printed_by_its_name() {
    let project = Project::new(&[]);
    check(&project.run("example NetBill").stdout, "").shows("14 runs fail");
    project.run("example dog").shows("purpose");
    project.run("example dog.py").shows("import json");
    project.run("example netbil").is_refused_with("did you mean `netbill.mas`?");
    project.run("example courier").is_refused_with("is a folder");
}

#[test]
fn a_file_of_the_user_s_is_never_replaced() {
    let project = Project::new(&[("netbill.mas", "# mine")]);
    project.run("example --folder .").is_refused_with("netbill.mas differs");
    assert_eq!(files_below(project.0.path()), BTreeMap::from([("netbill.mas".into(), b"# mine".to_vec())]));
}
