//! The sweeps in the manual run, in a folder of their own because they write files.
//!
//! If a `text` block comes next, each of its lines begins a line of the table, whose last columns vary.

use crate::*;

const MANUAL: &str = include_str!("../../docs/experiments.md");

#[test]
fn the_sweeps_in_the_manual_print_what_it_shows() {
    let lab = Lab::new();
    let datasets = fs::read_dir("datasets").unwrap().map(|entry| entry.unwrap().path());
    datasets.filter(|path| path.is_file()).for_each(|path| lab.copy(path.to_str().unwrap()));
    let blocks = Vec::from_iter(MANUAL.split("```").skip(1).step_by(2));
    let mut shown_lines = 0;
    for (index, block) in blocks.iter().enumerate() {
        let Some(arguments) = block.strip_prefix("sh\nplancheck ") else { continue };
        let run = lab.run(&arguments.replace("\\\n", ""));
        assert_eq!(run.status, 0, "{run:#?}");
        let shown = blocks.get(index + 1).and_then(|next| next.strip_prefix("text\n")).unwrap_or_default();
        for (shown, printed) in shown.lines().zip(run.stdout.lines().chain(std::iter::repeat(""))) {
            assert!(printed.starts_with(shown), "no {shown:?} in:\n{}", run.stdout);
            shown_lines += 1;
        }
    }
    assert!(shown_lines > 21, "the thesis's table was not found");
}
