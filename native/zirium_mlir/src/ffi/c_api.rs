//! How Rust values become the C API's arguments, and its results become Rust values.

use super::NamedAttribute;
use mlir_sys::{MlirLogicalResult, MlirNamedAttribute, MlirStringRef};
use std::ffi::c_void;

pub trait IntoC<Raw> {
    fn into_c(self) -> Raw;
}

pub trait FromC<Raw> {
    /// # Safety
    /// `raw` must be what MLIR has just returned.
    unsafe fn from_c(raw: Raw) -> Self;
}

/// An entity with the layout of a C API struct.
pub trait Wraps: Copy {
    type Raw;
    fn raw(entity: Option<Self>) -> Self::Raw;
    fn wrap(raw: Self::Raw) -> Option<Self>;
}

impl<T: Wraps> IntoC<T::Raw> for Option<T> {
    #[inline]
    fn into_c(self) -> T::Raw {
        T::raw(self)
    }
}

impl<T: Wraps> FromC<T::Raw> for Option<T> {
    #[inline]
    unsafe fn from_c(raw: T::Raw) -> Self {
        T::wrap(raw)
    }
}

impl<T: Wraps> IntoC<*const T::Raw> for &[T] {
    #[inline]
    fn into_c(self) -> *const T::Raw {
        self.as_ptr().cast()
    }
}

impl IntoC<*const MlirNamedAttribute> for &[NamedAttribute] {
    #[inline]
    fn into_c(self) -> *const MlirNamedAttribute {
        self.as_ptr().cast()
    }
}

impl FromC<MlirNamedAttribute> for NamedAttribute {
    #[inline]
    unsafe fn from_c(raw: MlirNamedAttribute) -> Self {
        // SAFETY: both halves come from MLIR with `raw`.
        let (name, value) = unsafe { (FromC::from_c(raw.name), FromC::from_c(raw.attribute)) };
        Self { name, value }
    }
}

macro_rules! unchanged {
    ($($ty:ty),+) => {$(
        impl IntoC<$ty> for $ty {
            #[inline]
            fn into_c(self) -> $ty {
                self
            }
        }

        impl IntoC<*const $ty> for &[$ty] {
            #[inline]
            fn into_c(self) -> *const $ty {
                self.as_ptr()
            }
        }

        impl FromC<$ty> for $ty {
            #[inline]
            unsafe fn from_c(raw: $ty) -> $ty {
                raw
            }
        }
    )+};
}

unchanged!(
    (),
    bool,
    u8,
    u16,
    u32,
    u64,
    usize,
    i8,
    i16,
    i32,
    i64,
    isize,
    f32,
    f64
);

macro_rules! counts {
    ($($ty:ty),+) => {$(
        impl IntoC<$ty> for usize {
            #[inline]
            fn into_c(self) -> $ty {
                self.try_into().expect("a count beyond MLIR's range")
            }
        }

        impl FromC<$ty> for usize {
            #[inline]
            unsafe fn from_c(raw: $ty) -> usize {
                raw.try_into().expect("a negative count from MLIR")
            }
        }
    )+};
}

counts!(isize, u32, i64);

impl IntoC<*const c_void> for &[u8] {
    #[inline]
    fn into_c(self) -> *const c_void {
        self.as_ptr().cast()
    }
}

impl IntoC<MlirStringRef> for &[u8] {
    #[inline]
    fn into_c(self) -> MlirStringRef {
        MlirStringRef {
            data: self.as_ptr().cast(),
            length: self.len(),
        }
    }
}

impl IntoC<MlirStringRef> for &str {
    #[inline]
    fn into_c(self) -> MlirStringRef {
        self.as_bytes().into_c()
    }
}

/// The bytes live as long as the entity they came from, whatever the lifetime says.
impl FromC<MlirStringRef> for &'static [u8] {
    #[inline]
    unsafe fn from_c(raw: MlirStringRef) -> Self {
        if raw.length == 0 {
            return &[];
        }
        // SAFETY: MLIR returned this pointer and length together.
        unsafe { std::slice::from_raw_parts(raw.data.cast(), raw.length) }
    }
}

impl FromC<MlirLogicalResult> for bool {
    #[inline]
    unsafe fn from_c(raw: MlirLogicalResult) -> bool {
        raw.value != 0
    }
}
