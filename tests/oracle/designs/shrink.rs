//! Makes a design that shows a disagreement small enough to read.

/// Removes lines, blocks and the braces round blocks for as long as the text `still_shows` the disagreement.
pub fn shrink(text: &str, still_shows: impl Fn(&str) -> bool) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    let (mut at, mut in_vain) = (0, 0);
    while in_vain < lines.len() {
        at %= lines.len();
        match cuts(&lines, at).into_iter().find(|it| still_shows(&it.join("\n"))) {
            Some(smaller) => (lines, in_vain) = (smaller, 0),
            None => (at, in_vain) = (at + 1, in_vain + 1),
        }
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
