//! Each input that the fuzzer has found to go wrong. `finds/NAME.TARGET` is fed to that target; `run` looks for more.

mod targets;

use std::fs;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

#[test]
fn no_find_panics_or_hangs() {
    for entry in fs::read_dir("tests/fuzz/finds").unwrap() {
        let (find, (done, is_done)) = (entry.unwrap().path(), mpsc::channel());
        let (target, bytes) = (find.extension().unwrap().to_str().unwrap().to_owned(), fs::read(&find).unwrap());
        std::thread::spawn(move || {
            targets::feed(&target, &bytes, Path::new("."));
            done.send(())
        });
        assert_eq!(is_done.recv_timeout(Duration::from_secs(120)), Ok(()), "{}", find.display());
    }
}
