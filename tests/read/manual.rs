//! The examples in the manual can be read.

use crate::show;

const PAGES: [&str; 2] = [include_str!("../../docs/language.md"), include_str!("../../docs/formats.md")];

/// Each fenced example, with a file name of its format.
pub fn examples() -> Vec<(String, &'static str)> {
    let fences = PAGES.iter().flat_map(|page| page.split("```").skip(1).step_by(2));
    let fences = fences.filter_map(|fence| fence.split_once('\n')).map(|(format, text)| (format.trim(), text));
    let known = fences.filter(|(format, _)| ["mas", "auml"].contains(format));
    known.map(|(format, text)| (format!("example.{format}"), text)).collect()
}

#[test]
fn every_example_is_read_without_errors() {
    assert!(examples().len() >= 3);
    for (path, text) in examples() {
        let input = show::input(&path, text);
        assert!(input.design.references.len() + input.design.systems.len() > 0, "{text}");
        assert_eq!(show::reference_errors(&input), [""; 0]);
    }
}
