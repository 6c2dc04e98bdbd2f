//! Rust closures that C++ can call, and that no panic escapes.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Spares every call the cost of looking at a thread-local.
static EVER_CAUGHT: AtomicBool = AtomicBool::new(false);

thread_local! {
    static CAUGHT: Cell<Option<String>> = const { Cell::new(None) };
}

/// `A` and `R` must have the layouts of their C++ twins. A closure that panics answers
/// `R::default()`, so the default must be the conservative answer.
///
/// One that MLIR may call from its own threads must be `Send + Sync`: make it with `shared`.
#[repr(C)]
pub struct Closure<'a, A, R = ()> {
    data: *mut c_void,
    call: unsafe extern "C" fn(*mut c_void, *const A) -> R,
    drop: unsafe extern "C" fn(*mut c_void),
    borrowed: PhantomData<&'a ()>,
}

impl<'a, A, R: Default> Closure<'a, A, R> {
    pub fn new<F: Fn(&A) -> R + 'a>(function: F) -> Self {
        Self {
            data: Box::into_raw(Box::new(function)).cast(),
            call: call::<F, A, R>,
            drop: release::<F>,
            borrowed: PhantomData,
        }
    }

    pub fn shared(function: impl Fn(&A) -> R + Send + Sync + 'a) -> Self {
        Self::new(function)
    }
}

impl<A, R> Drop for Closure<'_, A, R> {
    fn drop(&mut self) {
        // SAFETY: `drop` was made for `data`. A closure moved to C++ is not dropped here.
        unsafe { (self.drop)(self.data) }
    }
}

unsafe extern "C" fn call<F: Fn(&A) -> R, A, R: Default>(data: *mut c_void, args: *const A) -> R {
    // SAFETY: `data` is the boxed `F`, and C++ passes arguments that outlive the call.
    let (function, args) = unsafe { (&*data.cast::<F>(), &*args) };
    contain(|| function(args))
}

unsafe extern "C" fn release<F>(data: *mut c_void) {
    // SAFETY: `data` is the boxed `F`, and its one owner releases it once.
    let function = unsafe { Box::from_raw(data.cast::<F>()) };
    contain(|| drop(function));
}

fn contain<R: Default>(work: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        EVER_CAUGHT.store(true, Relaxed);
        CAUGHT.set(Some(panic_message(&*panic)));
        R::default()
    })
}

/// The last panic that a closure contained on this thread, so that the job can report it.
#[inline]
pub fn take_panic() -> Option<String> {
    EVER_CAUGHT.load(Relaxed).then(|| CAUGHT.take())?
}

pub fn panic_message(panic: &(dyn Any + Send)) -> String {
    let literal = panic.downcast_ref::<&str>().map(|text| text.to_string());
    literal
        .or_else(|| panic.downcast_ref::<String>().cloned())
        .unwrap_or_else(|| "a panic without a message".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_the_default_answer() {
        let closure = Closure::new(|divisor: &u32| 12 / divisor);
        // SAFETY: called as C++ would call it.
        let divide_by = |divisor: u32| unsafe { (closure.call)(closure.data, &divisor) };

        assert_eq!((divide_by(4), take_panic()), (3, None));
        assert_eq!(divide_by(0), 0);
        assert!(take_panic().unwrap().contains("divide by zero"));
    }
}
