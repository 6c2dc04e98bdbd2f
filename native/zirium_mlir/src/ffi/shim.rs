//! How Rust values become the shim's arguments. Results come back as they are.
//!
//! | Rust | C++ |
//! |---|---|
//! | an entity, or an `Option` of one | `Operation *`, `Value`, `Type` and so on |
//! | `&str`, `&[u8]` | `StringRef` |
//! | `&[T]` | `ArrayRef<T>` |
//! | `&mut Vec<T>` | `Sink<T>` |
//! | `&Closure<A, R>` | `const Closure<A, R> &` |
//! | `Closure<'static, A, R>` | `Closure<A, R>`, to be kept in an `Owned<A, R>` |

use super::{Closure, Sink, Slice};

pub trait IntoShim {
    type Abi;
    fn into_shim(self) -> Self::Abi;
}

/// A pointer whose `Option` is the null pointer.
pub trait Nullable {}

by_value!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, f32, f64);

impl<T: Nullable> IntoShim for Option<T> {
    type Abi = Self;

    fn into_shim(self) -> Self {
        self
    }
}

impl<'a, T> IntoShim for &'a [T] {
    type Abi = Slice<'a, T>;

    fn into_shim(self) -> Self::Abi {
        self.into()
    }
}

impl<'a> IntoShim for &'a str {
    type Abi = Slice<'a, u8>;

    fn into_shim(self) -> Self::Abi {
        self.as_bytes().into()
    }
}

impl<'a, T: Copy> IntoShim for &'a mut Vec<T> {
    type Abi = Sink<'a, T>;

    fn into_shim(self) -> Self::Abi {
        self.into()
    }
}

impl<A, R> IntoShim for &Closure<'_, A, R> {
    type Abi = Self;

    fn into_shim(self) -> Self {
        self
    }
}

impl<A, R> IntoShim for Closure<'static, A, R> {
    type Abi = Self;

    fn into_shim(self) -> Self {
        self
    }
}
