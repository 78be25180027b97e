//! Changes to files as a unified diff.

use std::borrow::Cow;

use gix_imara_diff::{BasicLineDiffPrinter, UnifiedDiffConfig};

use super::words::slashed;
use crate::source::{Edit, Sources, compare};

/// What `edits` do to the files, as a unified diff. The lines are the files' own, so they may hold any character.
pub fn diff(sources: &Sources, edits: &[Edit]) -> String {
    sources.edited(edits).iter().map(|(&file, new)| file_diff(sources.path(file), sources.text(file), new)).collect()
}

/// The same for a person, to whom a carriage return ends a line too.
pub(super) fn shown_diff(sources: &Sources, edits: &[Edit]) -> String {
    let fed = |text: &str| text.replace("\r\n", "\n").replace('\r', "\n");
    let of_file = |(&file, new): (_, &String)| file_diff(sources.path(file), &fed(sources.text(file)), &fed(new));
    sources.edited(edits).iter().map(of_file).collect()
}

/// The diff of one file, as `git apply` and `patch -p1` take it. It is empty if nothing changes.
pub(crate) fn file_diff(path: &str, old: &str, new: &str) -> String {
    if old == new {
        return String::new();
    }
    let lines = [old, new].map(patch_lines);
    let [old, new] = lines.each_ref().map(|lines| Vec::from_iter(lines.iter().map(|line| &line[..])));
    let (diff, lines) = compare(&old, &new);
    let printer = BasicLineDiffPrinter(&lines.interner);
    let hunks = diff.unified_diff(&printer, UnifiedDiffConfig::default(), &lines);
    let path = &slashed(path);
    format!("--- {}\n+++ {}\n{hunks}", label("a", path), label("b", path))
}

/// Those programs end a line at a line feed alone. They must be told of a last line that has none, which the printer
/// does not do.
fn patch_lines(text: &str) -> Vec<Cow<'_, str>> {
    let ended = |line| match str::ends_with(line, '\n') {
        true => Cow::Borrowed(line),
        false => Cow::Owned(format!("{line}\n\\ No newline at end of file\n")),
    };
    text.split_inclusive('\n').map(ended).collect()
}

/// A path in the way in which git writes it.
fn label(side: &str, path: &str) -> String {
    let is_special = |byte: u8| byte.is_ascii_control() || byte == b'"' || byte == b'\\';
    if path.bytes().any(is_special) {
        let escape = |byte: u8| match is_special(byte) || !byte.is_ascii() {
            true => format!("\\{byte:03o}"),
            false => char::from(byte).to_string(),
        };
        format!("\"{side}/{}\"", String::from_iter(path.bytes().map(escape)))
    } else {
        format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" })
    }
}
