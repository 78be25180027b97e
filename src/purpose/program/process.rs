//! One running program, which answers each line with a line.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::tether::Tether;
use crate::engine::Supervisor;

/// The longest reply.
const LINE_BYTES: usize = 16 << 20;

/// The time that a program has to end, once its input or its output is closed.
pub(super) const GRACE: Duration = Duration::from_millis(500);

/// How soon a wait for a reply notices that the job is halted, and one for the end that it has come.
const HALT_INTERVAL: Duration = Duration::from_millis(50);
const EXIT_INTERVAL: Duration = Duration::from_millis(1);

/// How an exchange has gone wrong, as a clause about the program, with what it has written.
pub(super) struct Mishap {
    pub what: String,
    pub reply: String,
}

/// Pipes have no time limit, so a thread of its own reads and writes them.
pub(super) struct Process {
    child: Child,
    /// Without it, the input is closed.
    requests: Option<Sender<String>>,
    replies: Receiver<Reply>,
    _tether: Tether,
}

struct Reply {
    /// With its line break, unless the output ends or the line is too long.
    line: Vec<u8>,
    /// What has come with it.
    surplus: Vec<u8>,
}

impl Process {
    /// `command` is the program and its arguments. No shell reads them.
    pub fn start(command: &[String], folder: &Path) -> io::Result<Self> {
        let (program, folder) = (Path::new(&command[0]), std::path::absolute(folder.join("."))?);
        // Systems differ in which folder a relative path is taken from. A bare name is looked up in `PATH`.
        let mut start =
            Command::new(if program.components().count() > 1 { folder.join(program) } else { program.into() });
        start.args(&command[1..]).current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let tether = Tether::attach(&mut start)?;
        let mut child = start.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let ((requests, asked), (answered, replies)) = (mpsc::channel(), mpsc::channel());
        let process = Self { child, requests: Some(requests), replies, _tether: tether };
        std::thread::Builder::new().spawn(move || relay(pipes, &asked, &answered))?;
        Ok(process)
    }

    /// Neither the request nor the reply has its line break.
    pub fn exchange(&mut self, request: &str, patience: Duration, supervisor: &Supervisor) -> Result<String, Mishap> {
        let began = Instant::now();
        self.requests.iter().for_each(|requests| _ = requests.send(format!("{request}\n")));
        let Reply { line, surplus } = loop {
            supervisor.poll();
            match self.replies.recv_timeout(HALT_INTERVAL.min(patience)) {
                Ok(reply) => break reply,
                Err(RecvTimeoutError::Timeout) if began.elapsed() < patience => {}
                Err(_) => {
                    let what = format!("gave no reply within {}", humantime::format_duration(patience));
                    return Err(Mishap { what, reply: String::new() });
                }
            }
        };
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
        let what = if line.len() > LINE_BYTES {
            format!("wrote a line of more than {} MiB", LINE_BYTES >> 20)
        } else if !line.ends_with(b"\n") {
            let ended = self.wait_until(Instant::now() + GRACE);
            ended.map_or("closed its output".to_owned(), |status| format!("ended before it replied ({status})"))
        } else if !surplus.trim_ascii().is_empty() {
            "wrote more than one line for one request".to_owned()
        } else if str::from_utf8(&line).is_err() {
            "wrote a line that is not UTF-8".to_owned()
        } else {
            return Ok(text(&line));
        };
        Err(Mishap { what, reply: text(&[line, surplus].concat()) })
    }

    pub fn close_input(&mut self) {
        self.requests = None;
    }

    /// How it has ended, if it does so by then.
    pub fn wait_until(&mut self, deadline: Instant) -> Option<ExitStatus> {
        loop {
            match self.child.try_wait() {
                Ok(None) if Instant::now() < deadline => std::thread::sleep(EXIT_INTERVAL),
                ended => return ended.ok().flatten(),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It fails only if the program has ended.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn relay((mut input, output): (ChildStdin, ChildStdout), requests: &Receiver<String>, replies: &Sender<Reply>) {
    let mut output = BufReader::new(output);
    for request in requests {
        // A program that has ended shows that by its output. Nobody listens after a time-out.
        let (_, mut line) = (input.write_all(request.as_bytes()), Vec::new());
        let _ = output.by_ref().take(LINE_BYTES as u64 + 1).read_until(b'\n', &mut line);
        let _ = replies.send(Reply { line, surplus: output.buffer().to_vec() });
    }
    // What it writes as it ends must not break its pipe.
    drop(input);
    let _ = io::copy(&mut output, &mut io::sink());
}
