//! Rust values that MLIR hands back.

use super::shim::IntoShim;
use std::ptr::NonNull;
use std::sync::Arc;

/// The address of a value that the shim keeps alive, by owning a closure that owns the value.
#[repr(transparent)]
pub struct Kept<T>(NonNull<T>);

impl<T: Sync> Kept<T> {
    /// Must reach the shim in the same call as the closure that owns `value`.
    pub(crate) fn new(value: &Arc<T>) -> Self {
        Self(NonNull::from(&**value))
    }

    /// The value lives as long as its context, whatever the lifetime says.
    pub(crate) fn get(self) -> &'static T {
        // SAFETY: the shim returned this address, and keeps its owner until the context ends.
        unsafe { self.0.as_ref() }
    }
}

impl<T> IntoShim for Kept<T> {
    type Abi = Self;

    fn into_shim(self) -> Self {
        self
    }
}
