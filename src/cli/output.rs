//! Results go to standard output, and all else to standard error. Colours reach only a terminal that wants them.

use std::io::{BufWriter, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use plancheck::BadInput;
use plancheck::source::{Diagnostic, Sources};
use plancheck::write::{self, Severity};

use super::Exit;

static IS_UNREAD: AtomicBool = AtomicBool::new(false);

/// Whether results could not be printed, as when their reader has gone.
pub fn is_unread() -> bool {
    IS_UNREAD.load(Relaxed)
}

/// Prints the results, and gives `exit` unless they are lost. A reader that closes the pipe has all that it wants.
pub fn results(text: &str, exit: Exit) -> Exit {
    deliver(anstream::stdout().lock(), [text], exit)
}

/// As [`results`], for plain text that is made as it is printed, and may have no end.
pub fn pieces(pieces: impl IntoIterator<Item = String>, exit: Exit) -> Exit {
    deliver(BufWriter::new(std::io::stdout().lock()), pieces, exit)
}

/// As [`results`], for a diff. A program that applies it needs every byte, and a terminal must not obey any.
pub fn diff(diff: &str, exit: Exit) -> Exit {
    match std::io::stdout().is_terminal() {
        true => results(write::diff_text(diff).coloured(), exit),
        false => pieces([diff.to_owned()], exit),
    }
}

fn deliver(mut stdout: impl Write, pieces: impl IntoIterator<Item = impl AsRef<[u8]>>, exit: Exit) -> Exit {
    let printed =
        pieces.into_iter().try_for_each(|piece| stdout.write_all(piece.as_ref())).and_then(|()| stdout.flush());
    IS_UNREAD.fetch_or(printed.is_err(), Relaxed);
    match printed {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => error(format!("cannot write the results: {cause}")),
        _ => exit,
    }
}

/// All that a host says that does not give the results: why it stopped short, if it did.
pub fn limit(limit: Option<&str>, exit: Exit) -> Exit {
    limit.map(Diagnostic::new).iter().for_each(note);
    exit
}

pub fn note(note: &Diagnostic) {
    remarks(write::diagnostics(&Sources::default(), [(Severity::Note, note)]).coloured());
}

pub fn error(message: String) -> Exit {
    refuse(Diagnostic::new(message))
}

/// For an error that points into no file.
pub fn refuse(error: Diagnostic) -> Exit {
    errors(&Sources::default(), &[error])
}

pub fn bad_input(bad: BadInput) -> Exit {
    errors(&bad.sources, &bad.errors)
}

pub fn errors(sources: &Sources, errors: &[Diagnostic]) -> Exit {
    remarks(write::diagnostics(sources, errors.iter().map(|error| (Severity::Error, error))).coloured());
    Exit::Error
}

/// Prints to standard error. If that fails there is nowhere left to say so.
pub fn remarks(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}
