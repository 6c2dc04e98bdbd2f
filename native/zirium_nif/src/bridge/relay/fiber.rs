//! Work with a stack of its own, which can pause on one thread and go on on another.
#![allow(unsafe_code)]

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use std::cell::Cell;
use std::ptr;

pub struct Fiber<In: 'static, Out: 'static>(Coroutine<In, Out, ()>);

// SAFETY: one thread runs a fiber at a time, and a lock hands it over, so what is on its stack is
// never shared. `run` says what it must not keep across a pause.
unsafe impl<In: Send, Out: Send> Send for Fiber<In, Out> {}

/// Lets the code in a fiber pause it.
pub struct Pauser<In: 'static, Out: 'static>(Cell<*const Yielder<In, Out>>);

// SAFETY: only the thread that is running the fiber uses its pauser.
unsafe impl<In, Out> Send for Pauser<In, Out> {}
// SAFETY: as above.
unsafe impl<In, Out> Sync for Pauser<In, Out> {}

impl<In, Out> Default for Pauser<In, Out> {
    fn default() -> Self {
        Self(Cell::new(ptr::null()))
    }
}

impl<In, Out> Pauser<In, Out> {
    /// `None` outside the fiber.
    pub fn pause(&self, reason: Out) -> Option<In> {
        // SAFETY: the pointer is set only while the fiber runs, and its yielder lives as long.
        let yielder = unsafe { self.0.replace(ptr::null()).as_ref() }?;
        let input = yielder.suspend(reason);
        self.0.set(yielder);
        Some(input)
    }
}

impl<In, Out> Fiber<In, Out> {
    /// Makes a fiber of `work`, and gives it to `drive`, which must resume it until it ends.
    ///
    /// Across a pause `work` must hold no lock, and no reference to a thread-local. Without memory
    /// for a stack it runs on the caller's, where it cannot pause.
    pub fn run<R>(
        stack_bytes: usize,
        pauser: &Pauser<In, Out>,
        work: impl FnOnce() -> R,
        drive: impl FnOnce(Self),
    ) -> R {
        let Ok(stack) = DefaultStack::new(stack_bytes) else {
            return work();
        };
        let mut outcome = None;
        let body = |yielder: &Yielder<In, Out>, _| {
            pauser.0.set(yielder);
            outcome = Some(std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)));
            pauser.0.set(ptr::null());
        };
        // SAFETY: what the body borrows outlives it, since `drive` runs it to its end.
        drive(Self(unsafe {
            Coroutine::with_stack_unchecked(stack, body)
        }));
        let outcome = outcome.expect("the fiber was driven to its end");
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// `None` once it has ended.
    pub fn resume(&mut self, input: In) -> Option<Out> {
        match self.0.resume(input) {
            CoroutineResult::Yield(reason) => Some(reason),
            CoroutineResult::Return(()) => None,
        }
    }
}
