//! libFuzzer on the target that `TARGET` names. It runs in the repository's root.

#![no_main]

#[path = "../targets.rs"]
mod targets;

use std::path::Path;
use std::sync::LazyLock;

static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("TARGET").expect("TARGET is set"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| targets::feed(&TARGET, bytes, Path::new(".")));
