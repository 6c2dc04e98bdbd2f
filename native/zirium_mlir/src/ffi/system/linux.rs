//! What only Linux does this way. `macos.rs` has the same names.

use super::convert;
use libc::{c_int, c_void, siginfo_t};
use std::ffi::CStr;
use std::ops::Range;

pub use libc::__errno_location as errno;

/// The code of a signal that came from `raise`.
pub const RAISED: c_int = libc::SI_TKILL;
/// A function from each file of the C library.
pub const C_LIBRARY: &[&CStr] = &[c"gnu_get_libc_version"];
/// A function of the loader.
pub const LOADER: &CStr = c"__tls_get_addr";
/// Whether `RLIMIT_DATA` bounds what a process can allocate.
pub const BOUNDS_MEMORY: bool = true;

/// Whether a signal came from a program, and not from a fault.
pub fn was_sent(info: &siginfo_t) -> bool {
    info.si_code <= 0
}

/// The mapping of a loaded file that holds `address`, or none.
pub fn code_around(address: usize) -> Range<usize> {
    unsafe extern "C" fn search(
        file: *mut libc::dl_phdr_info,
        _: usize,
        found: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader describes a file, and `found` is the range below.
        let (file, found) = unsafe { (&*file, &mut *found.cast::<Range<usize>>()) };
        // SAFETY: the file has that many segments.
        let segments = unsafe { convert::slice(file.dlpi_phdr, file.dlpi_phnum.into()) };
        let mapped = segments
            .iter()
            .filter(|it| it.p_type == libc::PT_LOAD)
            .map(|it| {
                let start = (file.dlpi_addr + it.p_vaddr) as usize;
                start..start + it.p_memsz as usize
            });
        let around = mapped.into_iter().find(|it| it.contains(&found.start));
        around.map(|it| *found = it).is_some().into()
    }
    let mut found = address..address;
    // SAFETY: `search` is made for this range.
    unsafe { libc::dl_iterate_phdr(Some(search), std::ptr::from_mut(&mut found).cast()) };
    found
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
