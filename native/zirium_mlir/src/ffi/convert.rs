//! How Rust values become the C types of the two headers, and back.

use crate::ffi::*;
use std::ffi::c_char;

pub trait ToC<C> {
    fn c(self) -> C;
}

pub trait IntoRust<R> {
    /// # Safety
    /// MLIR must have just given `self`, and what it points to must outlast the result.
    unsafe fn rust(self) -> R;
}

/// Lets a list cross without being copied.
///
/// # Safety
/// `Self` must have the layout of `C`.
pub unsafe trait Twin: Copy {
    type C;
}

/// What `fill` appends to an empty list.
pub fn gather<T>(fill: impl FnOnce(&mut Vec<T>)) -> Vec<T> {
    let mut items = Vec::new();
    fill(&mut items);
    items
}

/// Declares the non-null form of a C handle. `Option` of it is the nullable one.
macro_rules! entity {
    ($(#[$meta:meta])* $Name:ident = $C:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(transparent)]
        pub struct $Name(std::num::NonZeroUsize);

        const _: () = assert!(size_of::<$C>() == size_of::<$Name>());

        impl $Name {
            /// Identifies the entity for as long as it lives.
            #[allow(dead_code)]
            #[inline]
            pub fn address(self) -> usize {
                self.0.get()
            }
        }

        // SAFETY: both are one address.
        unsafe impl Twin for $Name {
            type C = $C;
        }

        impl ToC<$C> for $Name {
            #[inline]
            fn c(self) -> $C {
                Some(self).c()
            }
        }

        impl ToC<$C> for Option<$Name> {
            #[inline]
            fn c(self) -> $C {
                $C { ptr: self.map_or(0, $Name::address) as _ }
            }
        }

        impl IntoRust<Option<$Name>> for $C {
            #[inline]
            unsafe fn rust(self) -> Option<$Name> {
                std::num::NonZeroUsize::new(self.ptr as usize).map($Name)
            }
        }

        impl IntoRust<$Name> for $C {
            #[inline]
            unsafe fn rust(self) -> $Name {
                let address = std::num::NonZeroUsize::new(self.ptr as usize);
                $Name(address.expect(concat!("MLIR gave a null ", stringify!($Name))))
            }
        }
    };
}

/// Pairs a `ZIRIUM_LIST`, or a `ZIRIUM_SINK`, with the Rust type of its items.
macro_rules! list {
    ($Item:ty, $List:ident $(, $Sink:ident)?) => {
        impl ToC<$List> for &[$Item] {
            #[inline]
            fn c(self) -> $List {
                $List { items: self.as_ptr().cast::<<$Item as Twin>::C>(), count: self.len() }
            }
        }

        impl<'a> IntoRust<&'a [$Item]> for $List {
            #[inline]
            unsafe fn rust(self) -> &'a [$Item] {
                // SAFETY: the items are twins, and the caller vouches for the list.
                unsafe { convert::slice(self.items.cast(), self.count) }
            }
        }

        $(impl ToC<$Sink> for &mut Vec<$Item> {
            #[inline]
            fn c(self) -> $Sink {
                unsafe extern "C" fn extend(list: *mut std::ffi::c_void, more: $List) {
                    // SAFETY: this is the vector below, which the sink borrows for the call.
                    unsafe { (*list.cast::<Vec<$Item>>()).extend_from_slice(more.rust()) }
                }
                $Sink { list: std::ptr::from_mut(self).cast(), extend: Some(extend) }
            }
        }

        impl $Sink {
            /// # Safety
            /// The sink must be an argument of the callback that is running.
            #[allow(dead_code)]
            pub(super) unsafe fn append(self, items: &[$Item]) {
                // SAFETY: the shim made `extend` for `list`.
                self.extend.inspect(|extend| unsafe { extend(self.list, items.c()) });
            }
        })?
    };
}

/// For types that are the same on both sides.
macro_rules! own_twin {
    ($($Type:ty),+) => {$(
        // SAFETY: it is the same type.
        unsafe impl Twin for $Type {
            type C = Self;
        }
    )+};
}

own_twin!(bool, i32, i64, u64, usize, MlirStringRef);

// SAFETY: both are one byte.
unsafe impl Twin for u8 {
    type C = c_char;
}

// SAFETY: `None` is the null handle.
unsafe impl Twin for Option<Attribute> {
    type C = MlirAttribute;
}

list!(u8, ZiriumBytes, ZiriumByteSink);
list!(i32, ZiriumInts);
list!(u64, ZiriumWords, ZiriumWordSink);
list!(usize, ZiriumSizes);
list!(MlirStringRef, ZiriumStrings, ZiriumStringSink);
list!(Op, ZiriumOps, ZiriumOpSink);
list!(OpName, ZiriumOpNames, ZiriumOpNameSink);
list!(Block, ZiriumBlocks);
list!(Region, ZiriumRegions, ZiriumRegionSink);
list!(Value, ZiriumValues, ZiriumValueSink);
list!(Type, ZiriumTypes, ZiriumTypeSink);
list!(Attribute, ZiriumAttributes, ZiriumAttributeSink);
list!(Option<Attribute>, ZiriumAttributes);
list!(
    NamedAttribute,
    ZiriumNamedAttributes,
    ZiriumNamedAttributeSink
);

/// C++ makes empty lists with a null pointer, which a Rust slice may not have.
///
/// # Safety
/// Any other list must be valid for `'a`.
#[inline]
pub unsafe fn slice<'a, T>(items: *const T, count: usize) -> &'a [T] {
    match count {
        0 => &[],
        // SAFETY: the caller's promise.
        _ => unsafe { std::slice::from_raw_parts(items, count) },
    }
}

/// The C API takes the length as another argument.
impl<T: Twin> ToC<*const T::C> for &[T] {
    #[inline]
    fn c(self) -> *const T::C {
        self.as_ptr().cast()
    }
}

impl ToC<isize> for usize {
    #[inline]
    fn c(self) -> isize {
        self.cast_signed()
    }
}

impl IntoRust<usize> for isize {
    #[inline]
    unsafe fn rust(self) -> usize {
        self.cast_unsigned()
    }
}

impl ToC<MlirStringRef> for &[u8] {
    #[inline]
    fn c(self) -> MlirStringRef {
        MlirStringRef {
            data: self.as_ptr().cast(),
            length: self.len(),
        }
    }
}

impl ToC<MlirStringRef> for &str {
    #[inline]
    fn c(self) -> MlirStringRef {
        self.as_bytes().c()
    }
}

impl<'a> IntoRust<&'a [u8]> for MlirStringRef {
    #[inline]
    unsafe fn rust(self) -> &'a [u8] {
        // SAFETY: the caller's promise.
        unsafe { slice(self.data.cast(), self.length) }
    }
}

impl IntoRust<String> for MlirStringRef {
    unsafe fn rust(self) -> String {
        // SAFETY: the caller's promise.
        String::from_utf8_lossy(unsafe { self.rust() }).into_owned()
    }
}
