//! The helper program, and bounds on its process.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

static HELPER: OnceLock<PathBuf> = OnceLock::new();

/// Says where `zirium_reader` is.
pub fn set_helper(path: PathBuf) {
    HELPER.get_or_init(|| path);
}

pub fn helper() -> &'static Path {
    HELPER.get().map_or(Path::new("zirium_reader"), |it| it)
}

/// The process is killed after `seconds` of work, is refused more `memory`, and leaves no core.
pub fn confine(seconds: u64, memory: u64) -> io::Result<()> {
    let bounds = [
        (libc::RLIMIT_CPU, seconds),
        (libc::RLIMIT_DATA, memory),
        (libc::RLIMIT_CORE, 0),
    ];
    for (resource, most) in bounds {
        if resource == libc::RLIMIT_DATA && !super::system::BOUNDS_MEMORY {
            continue;
        }
        let mut limit = libc::rlimit {
            rlim_cur: 0,
            rlim_max: 0,
        };
        // SAFETY: both calls are given a valid `rlimit`.
        let failed = unsafe {
            libc::getrlimit(resource, &mut limit) != 0 || {
                limit.rlim_cur = limit.rlim_cur.min(most);
                limit.rlim_max = limit.rlim_cur;
                libc::setrlimit(resource, &limit) != 0
            }
        };
        if failed {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

/// Makes a fault end the process, once it has sent `!signal` as eight bytes on standard input,
/// which must be a socket.
pub fn report_faults() {
    extern "C" fn report(signal: libc::c_int) {
        let bytes = (!i64::from(signal)).to_le_bytes();
        // SAFETY: both calls are async-signal-safe.
        unsafe {
            libc::write(libc::STDIN_FILENO, bytes.as_ptr().cast(), bytes.len());
            libc::_exit(1)
        }
    }

    for (signal, _) in FAULTS {
        // SAFETY: zeros are a valid `sigaction`. Rust gives each thread the stack that it asks for.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = report as *const () as usize;
            action.sa_flags = libc::SA_ONSTACK;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

/// The signals of faults, and what compiled code has done to get one.
pub const FAULTS: [(libc::c_int, &str); 6] = [
    (
        libc::SIGFPE,
        "divided by zero, or its division overflowed (SIGFPE)",
    ),
    (
        libc::SIGSEGV,
        "used memory that is not its own, or overflowed its stack (SIGSEGV)",
    ),
    (libc::SIGBUS, "used memory that is not its own (SIGBUS)"),
    (
        libc::SIGILL,
        "reached a trap or an illegal instruction (SIGILL)",
    ),
    (libc::SIGTRAP, "reached a trap (SIGTRAP)"),
    (libc::SIGABRT, "aborted (SIGABRT)"),
];

/// Ends the process `grace` after the other end of standard input has closed, whatever it is doing.
pub fn end_with_input(grace: Duration) -> ! {
    let mut input = libc::pollfd {
        fd: libc::STDIN_FILENO,
        events: libc::POLLHUP,
        revents: 0,
    };
    // SAFETY: there is one valid `pollfd`.
    while unsafe { libc::poll(&mut input, 1, -1) } < 1 {}
    std::thread::sleep(grace);
    // SAFETY: it runs no handlers, which the other threads could still be using.
    unsafe { libc::_exit(0) }
}

/// Writes out what C code has printed.
pub fn flush_c_streams() {
    // SAFETY: null stands for every stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}
