//! Every `console` example in the README and the manual runs from the repository's root, and prints what it shows.
//!
//! The syntax is trycmd's: `? 1` gives an exit status, `...` stands for any lines and `[..]` for any text. Beyond that,
//! `cargo run --release --` stands for `plancheck`, and timings need not agree. Other commands belong in `sh` blocks.

use std::fs;
use std::path::{Path, PathBuf};

fn pages() -> Vec<PathBuf> {
    let manual = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let pages = manual.chain(["README.md", "datasets/README.md"].map(PathBuf::from));
    pages.filter(|page| page.extension().is_some_and(|extension| extension == "md") && page.exists()).collect()
}

fn runnable(line: &str) -> String {
    if let Some(arguments) = line.strip_prefix("$ cargo run --release -- ") {
        format!("$ plancheck {arguments}")
    } else if let Some((work, _)) = line.rsplit_once(" in ").filter(|_| line.starts_with("searched ")) {
        format!("{work} in [..] s")
    } else if let Some((indentation, _)) = line.split_once("\"seconds\": ") {
        format!("{indentation}\"seconds\": [..]")
    } else {
        line.to_owned()
    }
}

/// trycmd passes over a program that it does not know, which would leave the example untested.
fn count_commands(page: &Path, lines: &[String]) -> usize {
    let blocks = lines.split(|line| line == "```console").skip(1);
    let examples = blocks.flat_map(|block| block.iter().take_while(|line| !line.starts_with("```")));
    let commands = examples.filter(|line| line.starts_with("$ "));
    commands.inspect(|line| assert!(line.starts_with("$ plancheck"), "{}: cannot run {line}", page.display())).count()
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
        cases.case(copy);
    }
    assert!(commands > 0, "no example was found");
    cases.run();
}
