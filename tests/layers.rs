//! Imports go one way: a module uses only those that stand above it in the first table of `docs/architecture.md`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

fn rows_of_modules() -> BTreeMap<String, usize> {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| `")).take_while(|line| line.starts_with('|'));
    let cells = table.map(|line| line.split('|').nth(1).unwrap()).enumerate();
    cells.flat_map(|(row, cell)| cell.split('`').skip(1).step_by(2).map(move |name| (name.to_owned(), row))).collect()
}

/// The first name of each path from the crate's root. Comments may link to anything.
fn imports(code: &str) -> impl Iterator<Item = &str> {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = lines.flat_map(|line| line.split("crate::").skip(1));
    paths.map(|path| path.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap())
}

#[test]
fn a_module_imports_only_from_the_rows_above_it() {
    let rows = rows_of_modules();
    let folders = fs::read_dir("src").unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let mut modules = Vec::from_iter(folders.map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()));
    modules.sort();
    assert_eq!(modules, Vec::from_iter(rows.keys().cloned()), "the table has each module");

    // The binary is a crate of its own, which sees only the library's public names.
    for (module, row) in rows.iter().filter(|(module, _)| *module != "cli") {
        for entry in WalkDir::new(Path::new("src").join(module)) {
            let file = entry.unwrap().into_path();
            if file.extension().is_some_and(|extension| extension == "rs") {
                for import in imports(&fs::read_to_string(&file).unwrap()) {
                    let is_above = rows.get(import).is_some_and(|other| other < row);
                    assert!(import == module || is_above, "{} imports `crate::{import}`", file.display());
                }
            }
        }
    }
}
