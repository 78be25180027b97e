//! Makes a design that shows a disagreement small enough to read.

/// Removes lines, blocks and the braces round blocks for as long as the text `still_shows` the disagreement.
pub fn shrink(text: &str, still_shows: impl Fn(&str) -> bool) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    while let Some(smaller) = (0..lines.len()).flat_map(|at| cuts(&lines, at)).find(|it| still_shows(&it.join("\n"))) {
        lines = smaller;
    }
    lines.join("\n")
}

/// The text without what begins on one line, and with only the inside of it.
fn cuts<'a>(lines: &[&'a str], at: usize) -> Vec<Vec<&'a str>> {
    let mut depth = 0;
    let closes = |line: &&str| {
        depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
        depth <= 0
    };
    let end = at + lines[at..].iter().position(closes).unwrap_or(0);
    let inside = lines.get(at + 1..end).unwrap_or_default();
    // A line such as `} or {` parts the regions of the block.
    let indent = |line: &str| line.len() - line.trim_start().len();
    let regions = inside.split(|line| indent(line) == indent(lines[at]));
    std::iter::once(&[][..]).chain(regions).map(|kept| [&lines[..at], kept, &lines[end + 1..]].concat()).collect()
}
