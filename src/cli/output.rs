//! Results go to standard output, and all else to standard error. Colours reach only a terminal that wants them.

use std::io::{ErrorKind, Write};

use plancheck::source::{Diagnostic, Sources};
use plancheck::write::{self, Severity};

use super::Exit;

/// Prints the results, and gives `exit` unless they are lost. A reader that closes the pipe has all that it wants.
pub fn results(text: &str, exit: Exit) -> Exit {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => error(format!("cannot write the results: {cause}")),
        _ => exit,
    }
}

pub fn error(message: String) -> Exit {
    errors(&Sources::default(), &[Diagnostic::new(message)])
}

pub fn errors(sources: &Sources, errors: &[Diagnostic]) -> Exit {
    remarks(write::diagnostics(sources, errors.iter().map(|error| (Severity::Error, error))).coloured());
    Exit::Error
}

/// Prints to standard error. If that fails there is nowhere left to say so.
pub fn remarks(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}
