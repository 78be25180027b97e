//! Where lines end: at a line feed, a carriage return, or the two together, as in an editor.

/// The characters that end a line.
pub(crate) const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// Each line of `text`, with its ending if it has one.
pub(crate) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', text.as_bytes());
        let end = end.map_or(text.len(), |at| at + if text[at..].starts_with("\r\n") { 2 } else { 1 });
        let line;
        (line, text) = text.split_at(end);
        (end > 0).then_some(line)
    })
}
