//! Times every command, through the program and through the library, on a tiny input and on two that are ten times apart.
//! It prints a Markdown table, and needs GNU `time`. `cargo bench --bench growth TEXT` keeps the rows that hold TEXT.

mod commands;
mod shapes;

use std::path::Path;
use std::process::{self, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use commands::Command;
use shapes::{SHAPES, Shape};

const TINY: usize = 3;
/// Quick work is repeated for about this long, and its best time counts.
const PATIENCE: Duration = Duration::from_millis(100);

struct Cost {
    program: Duration,
    library: Duration,
    mebibytes: u64,
}

fn best_time(mut work: impl FnMut()) -> Duration {
    let (began, mut best) = (Instant::now(), Duration::MAX);
    while began.elapsed() < PATIENCE {
        let start = Instant::now();
        work();
        best = best.min(start.elapsed());
    }
    best
}

/// Gives its peak memory in KiB. A child of this process would start from this one's peak, so `time` is its parent.
fn run_program(arguments: &[String]) -> u64 {
    let mut time = process::Command::new("time");
    time.args(["--format=%M", env!("CARGO_BIN_EXE_plancheck")]).args(arguments).stdout(Stdio::null());
    let output = time.output().expect("GNU time is installed");
    let remarks = String::from_utf8_lossy(&output.stderr);
    // A refusal or a limit would be quick, and say nothing of growth.
    assert!(matches!(output.status.code(), Some(0 | 1)), "{arguments:?}: {}\n{remarks}", output.status);
    remarks.lines().last().and_then(|line| line.parse().ok()).expect("it ends with the peak")
}

fn measure(shape: &Shape, command: Command, size: usize, scratch: &Path) -> Cost {
    let folder = tempfile::tempdir_in(scratch).unwrap();
    let files = Vec::from_iter((shape.files)(size).into_iter().map(|(name, text)| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).display().to_string()
    }));
    let mut kibibytes = 0;
    let program = best_time(|| kibibytes = run_program(&command.arguments(&files, size, scratch)));
    Cost { program, library: best_time(|| command.call(&files, size, scratch)), mebibytes: kibibytes >> 10 }
}

fn main() {
    let wanted = env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let scratch = tempfile::tempdir().unwrap();
    println!("| input | n | command | ms at {TINY} | ms at n | ms at 10n | growth | MiB at n | MiB at 10n |");
    println!("|---|--:|---|--:|--:|--:|--:|--:|--:|");
    for (shape, &command) in SHAPES.iter().flat_map(|shape| shape.commands.iter().map(move |it| (shape, it))) {
        let title = format!("{} | {} | `{}`", shape.name, shape.size, command.words());
        if title.contains(&wanted) {
            let costs = [TINY, shape.size, 10 * shape.size].map(|size| measure(shape, command, size, scratch.path()));
            let in_ms = |time: Duration| time.as_secs_f64() * 1e3;
            let times = costs.each_ref().map(|it| format!("{:.0} / {:.1}", in_ms(it.program), in_ms(it.library)));
            let [_, small, large] = costs;
            let growth = large.library.div_duration_f64(small.library);
            println!("| {title} | {} | {growth:.1}x | {} | {} |", times.join(" | "), small.mebibytes, large.mebibytes);
        }
    }
}
