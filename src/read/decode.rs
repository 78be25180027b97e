//! Turns the bytes of a file into text that spans can point into.

use encoding_rs::{UTF_8, WINDOWS_1252};

use super::limits;
use crate::source::{Diagnostic, FileId, Sources, Span};

/// What to do with bytes that are not valid in the file's encoding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BadBytes {
    Refuse,
    Guess,
}

/// Adds a file to `sources`, and gives a note if any letters were guessed.
pub(super) fn add(
    sources: &mut Sources,
    path: &str,
    bytes: &[u8],
    bad_bytes: BadBytes,
) -> Result<(FileId, Option<Diagnostic>), Diagnostic> {
    if bytes.len() > limits::FILE_BYTES {
        let most = limits::FILE_BYTES >> 20;
        return Err(Diagnostic::new(format!("{path} is larger than the limit of {most} MiB")));
    }
    let (mut text, encoding, malformed) = UTF_8.decode(bytes);
    let Some(at) = malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() else {
        return Ok((sources.add(path, text), None));
    };
    let mut reading = "`\u{fffd}`";
    if bad_bytes == BadBytes::Guess && encoding == UTF_8 {
        (text, reading) = (with_western_letters(bytes).into(), "in Windows-1252");
    }
    let first = at..text.ceil_char_boundary(at + 1);
    let file = sources.add(path, text);
    let (invalid, first) = (format!("this file is not valid {}", encoding.name()), Span::new(file, first));
    match bad_bytes {
        BadBytes::Refuse => {
            let error = Diagnostic::new(invalid).at(first, "the first byte that cannot be read");
            Err(error.help("save the file as UTF-8".to_owned()))
        }
        BadBytes::Guess => {
            Ok((file, Some(Diagnostic::new(format!("{invalid}, so some letters read as {reading}")).at(first, ""))))
        }
    }
}

/// UTF-8 as far as it is valid, since a file may mix both. Windows-1252 has a character of its own for every byte. So
/// names in any other code page still differ, where one replacement character would make those of a length one name.
fn with_western_letters(bytes: &[u8]) -> String {
    let chunks = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).utf8_chunks();
    chunks.flat_map(|it| [it.valid().into(), WINDOWS_1252.decode_without_bom_handling(it.invalid()).0]).collect()
}
