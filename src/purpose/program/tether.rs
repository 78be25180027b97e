//! Ties a program's life to this process's. All that knows an operating system is here.

pub(super) use system::Tether;

/// The program leads a process group of its own, and the kernel kills that group when either end of a pipe is closed.
/// Only this process holds the ends, and it closes them however it dies. So what the program has started dies too.
#[cfg(target_os = "linux")]
mod system {
    use std::io::{self, PipeReader, PipeWriter};
    use std::os::fd::AsRawFd;
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    /// It chooses the signal of `O_ASYNC`. `libc` does not have it for every target.
    const F_SETSIG: libc::c_int = 10;

    /// When it is dropped, the program is killed.
    pub struct Tether {
        _ends: (PipeReader, PipeWriter),
    }

    impl Tether {
        /// For the one process that `command` will start.
        pub fn attach(command: &mut Command) -> io::Result<Self> {
            let ends = io::pipe()?;
            let descriptors = [ends.0.as_raw_fd(), ends.1.as_raw_fd()];
            // The child arms the pipe itself, so that there is no moment at which the program runs untied.
            let arm = move || {
                let group = -(std::process::id() as libc::c_int);
                for (request, value) in
                    [(libc::F_SETOWN, group), (F_SETSIG, libc::SIGKILL), (libc::F_SETFL, libc::O_ASYNC)]
                {
                    // SAFETY: these requests take a number, and touch no memory.
                    if descriptors.iter().any(|&descriptor| unsafe { libc::fcntl(descriptor, request, value) } == -1) {
                        return Err(io::Error::last_os_error());
                    }
                }
                Ok(())
            };
            // SAFETY: `arm` calls only `getpid` and `fcntl`, which are safe between `fork` and `exec`.
            unsafe { command.process_group(0).pre_exec(arm) };
            Ok(Self { _ends: ends })
        }
    }
}

/// Elsewhere a program is killed at the end of its job. If this process is killed first, the program's input is closed.
#[cfg(not(target_os = "linux"))]
mod system {
    pub struct Tether;

    impl Tether {
        pub fn attach(_: &mut std::process::Command) -> std::io::Result<Self> {
            Ok(Self)
        }
    }
}
