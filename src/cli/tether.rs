//! What this process owes to the sweep that started it as one of its points.

use std::{env, io, process, thread};

use plancheck::job::sweep::{SWEPT_VARIABLE, peak_memory_line};

use super::{Exit, output};

/// Ends the process when the sweep ends. When dropped, it tells the sweep the peak memory.
pub struct Tether;

impl Tether {
    pub fn if_swept() -> Option<Self> {
        env::var_os(SWEPT_VARIABLE)?;
        thread::spawn(|| {
            // The sweep writes nothing, so this returns only when it is gone.
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            process::exit(Exit::Interrupted as i32);
        });
        Some(Self)
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        output::remarks(&peak_memory_line().unwrap_or_default());
    }
}
