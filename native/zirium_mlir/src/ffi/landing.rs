//! A way out of a crash for a thread that cannot be stopped, such as one of the VM's schedulers.
//!
//! The frames in between are left as they are: nothing in them is dropped, and no lock is released.

use super::crash::HandlerStack;
use std::cell::Cell;
use std::ffi::c_void;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

unsafe extern "C" {
    /// False if `zirium_land` was called with what it wrote to `place`.
    fn zirium_attempt(
        place: *mut usize,
        work: extern "C" fn(*mut c_void),
        data: *mut c_void,
    ) -> bool;
    fn zirium_land(place: usize) -> !;
}

/// The thread has yet to be given a stack for the signal handler.
const UNPREPARED: usize = 1;
const NOWHERE: usize = 0;

thread_local! {
    static PLACE: Cell<usize> = const { Cell::new(UNPREPARED) };
    static CAUSE: Cell<String> = const { Cell::new(String::new()) };
}

/// Runs `work`, or says why MLIR crashed in it. What it was using must then never be used again.
#[inline(always)]
pub fn survive<R, F: FnOnce() -> R>(work: F) -> Result<R, String> {
    type Task<F, R> = (ManuallyDrop<F>, MaybeUninit<std::thread::Result<R>>);

    extern "C" fn run<R, F: FnOnce() -> R>(task: *mut c_void) {
        // SAFETY: this is the task below, and it is run once.
        let (work, outcome) = unsafe {
            let (work, outcome) = &mut *task.cast::<Task<F, R>>();
            (ManuallyDrop::take(work), outcome)
        };
        outcome.write(catch_unwind(AssertUnwindSafe(work)));
    }

    let mut task: Task<F, R> = (ManuallyDrop::new(work), MaybeUninit::uninit());
    PLACE.with(|place| {
        if place.get() == UNPREPARED {
            HandlerStack::provide();
        }
        // SAFETY: `run` is made for this task, and has written its outcome if it returned.
        let outcome = unsafe {
            let data = std::ptr::from_mut(&mut task).cast();
            let returned = zirium_attempt(place.as_ptr(), run::<R, F>, data);
            returned.then(|| task.1.assume_init())
        };
        place.set(NOWHERE);
        match outcome {
            Some(outcome) => Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic))),
            None => Err(CAUSE.take()),
        }
    })
}

pub(super) fn is_set() -> bool {
    !matches!(PLACE.get(), NOWHERE | UNPREPARED)
}

/// Makes the `survive` that this thread is in return. Does nothing outside one.
pub(super) fn land(cause: String) {
    if is_set() {
        CAUSE.set(cause);
        super::crash::unblock_signals();
        // SAFETY: the place is in a frame that is still on this thread's stack.
        unsafe { zirium_land(PLACE.get()) }
    }
}
