//! Turns the bytes of a file into text that spans can point into.

use super::limits;
use crate::source::{Diagnostic, FileId, Sources, Span};

/// What to do with bytes that are not valid in the file's encoding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BadBytes {
    Refuse,
    Replace,
}

/// Adds a file to `sources`, and gives a note if any bytes were replaced.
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
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    let damage = malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
    let file = sources.add(path, text);
    let Some(at) = damage else { return Ok((file, None)) };
    let invalid = format!("this file is not valid {}", encoding.name());
    let first = Span::new(file, at..at + char::REPLACEMENT_CHARACTER.len_utf8());
    match bad_bytes {
        BadBytes::Refuse => {
            let error = Diagnostic::new(invalid).at(first, "the first byte that cannot be read");
            Err(error.help("save the file as UTF-8".to_owned()))
        }
        BadBytes::Replace => {
            Ok((file, Some(Diagnostic::new(format!("{invalid}, so some letters read as `\u{fffd}`")).at(first, ""))))
        }
    }
}
