//! What only macOS does this way. `linux.rs` has the same names, and says what they mean.

use libc::{c_char, c_int, c_ulong, c_void, siginfo_t};
use std::ffi::CStr;
use std::ops::Range;

pub use libc::__error as errno;

const SI_USER: c_int = 0x10001;

pub const RAISED: c_int = SI_USER;
pub const C_LIBRARY: &[&CStr] = &[c"abort", c"memcpy", c"pthread_kill", c"__pthread_kill"];
pub const LOADER: &CStr = c"dlopen";
pub const BOUNDS_MEMORY: bool = false;

unsafe extern "C" {
    fn getsegmentdata(header: *const c_void, name: *const c_char, size: *mut c_ulong) -> *mut u8;
}

pub fn was_sent(info: &siginfo_t) -> bool {
    info.si_code >= SI_USER
}

pub fn code_around(address: usize) -> Range<usize> {
    // SAFETY: zeros are a valid `Dl_info`, and a file that `dladdr` finds starts with its header.
    unsafe {
        let mut file: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(address as *const c_void, &mut file) == 0 {
            return address..address;
        }
        let mut size = 0;
        let start = getsegmentdata(file.dli_fbase, c"__TEXT".as_ptr(), &mut size).addr();
        start..start + size as usize
    }
}

/// A Mach port, which unlike a `pthread_t` is safe to use after its thread has ended.
#[derive(Clone, Copy)]
pub struct ThreadId(libc::mach_port_t);

impl ThreadId {
    pub fn current() -> Self {
        // SAFETY: it only asks.
        Self(unsafe { libc::pthread_mach_thread_np(libc::pthread_self()) })
    }

    pub fn demote(self) {
        let mut policy = libc::thread_precedence_policy { importance: -31 };
        // SAFETY: the policy is of the kind and the size that are named.
        unsafe {
            libc::thread_policy_set(
                self.0,
                libc::THREAD_PRECEDENCE_POLICY.cast_unsigned(),
                std::ptr::from_mut(&mut policy).cast(),
                libc::THREAD_PRECEDENCE_POLICY_COUNT,
            )
        };
    }
}
