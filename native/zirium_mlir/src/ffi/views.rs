//! Lists that cross between Rust and the shim.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::Deref;

/// `ArrayRef<T>`, or `StringRef` for bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Slice<'a, T> {
    start: *const T,
    length: usize,
    borrowed: PhantomData<&'a [T]>,
}

impl<'a, T> From<&'a [T]> for Slice<'a, T> {
    fn from(items: &'a [T]) -> Self {
        Self {
            start: items.as_ptr(),
            length: items.len(),
            borrowed: PhantomData,
        }
    }
}

impl<T> Deref for Slice<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        if self.length == 0 {
            // C++ makes empty views with a null pointer, which a Rust slice may not have.
            return &[];
        }
        // SAFETY: a view is made from a Rust slice, or by the shim from a live array.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }
}

impl Slice<'_, u8> {
    pub fn to_text(&self) -> String {
        String::from_utf8_lossy(self).into_owned()
    }
}

/// A list that one side owns and the other appends to.
#[repr(C)]
pub struct Sink<'a, T> {
    list: *mut c_void,
    extend: unsafe extern "C" fn(*mut c_void, Slice<'_, T>),
    borrowed: PhantomData<&'a mut Vec<T>>,
}

impl<T> Sink<'_, T> {
    pub fn append(&self, items: &[T]) {
        // SAFETY: `extend` was made for `list`, which outlives the sink.
        unsafe { (self.extend)(self.list, items.into()) }
    }
}

impl<'a, T: Copy> From<&'a mut Vec<T>> for Sink<'a, T> {
    fn from(list: &'a mut Vec<T>) -> Self {
        unsafe extern "C" fn extend<T: Copy>(list: *mut c_void, items: Slice<'_, T>) {
            // SAFETY: `list` is the vector below, which the sink borrows exclusively.
            unsafe { &mut *list.cast::<Vec<T>>() }.extend_from_slice(&items);
        }
        Self {
            list: std::ptr::from_mut(list).cast(),
            extend: extend::<T>,
            borrowed: PhantomData,
        }
    }
}
