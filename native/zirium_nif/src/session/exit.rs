//! The VM halts without waiting for workers, and `exit` would destroy LLVM's globals under them.
#![allow(unsafe_code)]

use super::{crash, pool};
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::Once;

unsafe extern "C" {
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    fn fflush(stream: *mut c_void) -> c_int;
    safe fn _exit(status: c_int) -> !;
}

/// Protects the globals that exist now: exit handlers run in the reverse order of their making.
pub fn protect_globals() {
    // SAFETY: the handler lives as long as the process, since the library is never unloaded.
    unsafe { on_exit(leave_early_if_busy, null_mut()) };
}

extern "C" fn leave_early_if_busy(status: c_int, _: *mut c_void) {
    static FIRST: Once = Once::new();
    FIRST.call_once(|| {
        // An abandoned worker may still be running.
        if crash::count() > 0 || !pool::close_if_idle() {
            // SAFETY: a null stream stands for all of them.
            unsafe { fflush(null_mut()) };
            _exit(status);
        }
    });
}
