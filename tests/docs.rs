//! Every `console` example in the README and the manual runs from the repository's root, and prints what it shows.
//! Those of the tutorial run in a folder of their own.
//!
//! The syntax is trycmd's: `? 1` gives an exit status, `...` stands for any lines and `[..]` for any text. Beyond that,
//! timings need not agree. Other commands belong in `sh` blocks.

use std::fs;
use std::path::{Path, PathBuf};

fn pages() -> Vec<PathBuf> {
    let manual = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let pages = manual.chain(["README.md", "datasets/README.md"].map(PathBuf::from));
    pages.filter(|page| page.extension().is_some_and(|extension| extension == "md") && page.exists()).collect()
}

fn runnable(line: &str) -> String {
    if let Some((work, _)) = line.rsplit_once(" in ").filter(|_| line.starts_with("searched ")) {
        format!("{work} in [..] s")
    } else if let Some((indentation, _)) = line.split_once("\"seconds\": ") {
        format!("{indentation}\"seconds\": [..]")
    } else {
        line.to_owned()
    }
}

/// The lines of the blocks that open with `fence`.
fn fenced<'a>(lines: &'a [String], fence: &'a str) -> impl Iterator<Item = &'a String> {
    let blocks = lines.split(move |line| line == fence).skip(1);
    blocks.flat_map(|block| block.iter().take_while(|line| !line.starts_with("```")))
}

/// trycmd passes over a program that it does not know, which would leave the example untested.
fn count_commands(page: &Path, lines: &[String]) -> usize {
    let commands = fenced(lines, "```console").filter(|line| line.starts_with("$ "));
    commands.inspect(|line| assert!(line.starts_with("$ plancheck"), "{}: cannot run {line}", page.display())).count()
}

/// A newcomer has no checkout, but a folder with the design that the page's `mas` blocks make.
fn set_up_newcomer(folder: &Path, lines: &[String]) {
    fs::create_dir(folder).unwrap();
    fs::write(folder.join("dinner.mas"), Vec::from_iter(fenced(lines, "```mas").map(|it| format!("{it}\n"))).concat())
        .unwrap();
}

#[test]
fn console_examples_print_what_they_show() {
    let copies = tempfile::tempdir().unwrap();
    let cases = trycmd::TestCases::new();
    cases.register_bin("plancheck", Path::new(env!("CARGO_BIN_EXE_plancheck")));
    let mut commands = 0;
    for page in pages() {
        let lines: Vec<_> = fs::read_to_string(&page).unwrap().lines().map(runnable).collect();
        commands += count_commands(&page, &lines);
        let copy = copies.path().join(&page);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(&copy, lines.join("\n") + "\n").unwrap();
        if page.ends_with("tutorial.md") || page == Path::new("README.md") {
            set_up_newcomer(&copy.with_extension("in"), &lines);
        }
        cases.case(copy);
    }
    assert!(commands > 0, "no example was found");
    cases.run();
}

#[test]
fn each_promise_names_tests_that_exist() {
    let entries = ["src", "tests"].into_iter().flat_map(walkdir::WalkDir::new).map(Result::unwrap);
    let sources = entries.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "rs"));
    let code = String::from_iter(sources.map(|entry| fs::read_to_string(entry.path()).unwrap()));
    let rows = include_str!("README.md").lines().filter_map(|row| row.strip_suffix("` |")?.rsplit_once("| `"));
    let names = Vec::from_iter(rows.flat_map(|(_, tests)| tests.split("`, `")));
    assert!(!names.is_empty());
    assert_eq!(Vec::from_iter(names.into_iter().filter(|name| !code.contains(&format!("fn {name}()")))), [""; 0]);
}
