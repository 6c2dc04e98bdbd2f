//! Rust closures that C++ can call, and that no panic escapes.

use super::*;
use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Spares every call the cost of looking at a thread-local.
static EVER_CAUGHT: AtomicBool = AtomicBool::new(false);

thread_local! {
    static CAUGHT: Cell<Option<String>> = const { Cell::new(None) };
}

/// Makes a `ZIRIUM_CALLBACK` of a closure, whose arguments and result get their types from the
/// header. The shim drops it.
///
/// Whoever passes it on must know that what the closure borrows lasts until then, and that it is
/// `Send` and `Sync` if MLIR may call it from its own threads.
macro_rules! callback {
    ($Name:ident, move || $body:expr) => {
        callback!($Name, move | | $body)
    };
    ($Name:ident, move |$($arg:ident),*| $body:expr) => {{
        use std::ffi::c_void;

        // Each argument's name also stands for its type.
        #[allow(non_camel_case_types)]
        fn bind<F: Fn($($arg),*) -> R, R: callback::Fallback, $($arg),*>(
            slot: &mut Option<unsafe extern "C" fn(*mut c_void $(, $arg)*) -> R>,
            function: F,
        ) -> (*mut c_void, Option<unsafe extern "C" fn(*mut c_void)>) {
            unsafe extern "C" fn call<F: Fn($($arg),*) -> R, R: callback::Fallback, $($arg),*>(
                data: *mut c_void $(, $arg: $arg)*
            ) -> R {
                // SAFETY: `data` is the boxed `F`.
                let function = unsafe { &*data.cast::<F>() };
                callback::contain(|| function($($arg),*))
            }
            *slot = Some(call::<F, R, $($arg),*>);
            callback::give_away(function)
        }
        let mut made = $Name { data: std::ptr::null_mut(), call: None, drop: None };
        (made.data, made.drop) = bind(&mut made.call, move |$($arg),*| $body);
        made
    }};
}

/// The answer of a callback that panics, which must be the conservative one.
pub trait Fallback {
    const ANSWER: Self;
}

impl Fallback for () {
    const ANSWER: Self = ();
}

impl Fallback for bool {
    const ANSWER: Self = false;
}

impl Fallback for MlirOperation {
    const ANSWER: Self = Self {
        ptr: std::ptr::null_mut(),
    };
}

/// The value's address, and the function that drops it.
pub fn give_away<T>(value: T) -> (*mut c_void, Option<unsafe extern "C" fn(*mut c_void)>) {
    unsafe extern "C" fn release<T>(data: *mut c_void) {
        // SAFETY: `data` is the boxed `T`, and its one owner releases it once.
        let value = unsafe { Box::from_raw(data.cast::<T>()) };
        contain(|| drop(value));
    }
    (Box::into_raw(Box::new(value)).cast(), Some(release::<T>))
}

pub fn contain<R: Fallback>(work: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        EVER_CAUGHT.store(true, Relaxed);
        CAUGHT.set(Some(panic_message(&*panic)));
        R::ANSWER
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
    fn a_panic_becomes_the_fallback() {
        let fits = callback!(ZiriumShouldDump, move |_pass, zero| 12 / u8::from(!zero)
            == 12);
        // SAFETY: called as C++ would call it.
        let divide_by =
            |divisor: u8| unsafe { fits.call.unwrap()(fits.data, "".c(), divisor == 0) };
        assert_eq!((divide_by(1), take_panic()), (true, None));
        assert!(!divide_by(0));
        assert!(take_panic().unwrap().contains("divide by zero"));
    }
}
