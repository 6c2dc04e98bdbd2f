//! The helper program, and bounds on its process.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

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

/// A thread, as the kernel knows it.
#[derive(Clone, Copy)]
pub struct ThreadId(libc::id_t);

impl ThreadId {
    pub fn current() -> Self {
        // SAFETY: it only asks.
        Self(unsafe { libc::gettid() }.cast_unsigned())
    }

    /// Leaves the thread little but the time that no other wants.
    pub fn demote(self) {
        // SAFETY: it touches no memory.
        unsafe { libc::setpriority(libc::PRIO_PROCESS, self.0, 19) };
    }
}
