//! Macros that declare foreign functions as Rust functions, one line each.
//!
//! A declaration vouches that the function is sound for live entities of one context. One that
//! has further preconditions stays private, behind a function that checks them.

/// Declares functions of MLIR's C API, whose signatures `mlir-sys` checks.
///
/// ```text
/// impl Op {
///     c_api! {
///         pub fn parent(self) -> Option<Op> = mlirOperationGetParentOperation;
///     }
/// }
/// ```
///
/// A slice becomes a pointer alone: pass its length as the C function asks.
macro_rules! c_api {
    () => {};
    ($(#[$meta:meta])* $vis:vis fn $name:ident($this:ident $(, $arg:ident: $ty:ty)* $(,)?)
        $(-> $ret:ty)? = $function:ident; $($rest:tt)*) => {
        c_api!(@define $(#[$meta])* $vis $name($this $(, $arg: $ty)*) [$($ret)?]
            $function($this $(, $arg)*));
        c_api!($($rest)*);
    };
    ($(#[$meta:meta])* $vis:vis fn $name:ident($($arg:ident: $ty:ty),* $(,)?)
        $(-> $ret:ty)? = $function:ident; $($rest:tt)*) => {
        c_api!(@define $(#[$meta])* $vis $name($($arg: $ty),*) [$($ret)?] $function($($arg),*));
        c_api!($($rest)*);
    };
    (@define $(#[$meta:meta])* $vis:vis $name:ident($($params:tt)*) [$($ret:ty)?]
        $function:ident($($arg:ident),*)) => {
        $(#[$meta])*
        #[inline]
        #[allow(unsafe_code, clippy::too_many_arguments, clippy::wrong_self_convention)]
        $vis fn $name($($params)*) $(-> $ret)? {
            // SAFETY: the declaration vouches for the call; see the module's documentation.
            unsafe {
                $crate::ffi::c_api::FromC::from_c(mlir_sys::$function(
                    $($crate::ffi::c_api::IntoC::into_c($arg)),*
                ))
            }
        }
    };
}

/// Declares functions of the C++ shim, with the syntax of [`c_api!`].
///
/// Nothing checks these signatures: [`crate::ffi::shim`] lists the C++ type of each Rust type.
macro_rules! shim {
    () => {};
    ($(#[$meta:meta])* $vis:vis fn $name:ident($this:ident $(, $arg:ident: $ty:ty)* $(,)?)
        $(-> $ret:ty)? = $function:ident; $($rest:tt)*) => {
        $(#[$meta])*
        #[inline]
        #[allow(unsafe_code, improper_ctypes, clashing_extern_declarations, unused_imports)]
        #[allow(clippy::too_many_arguments, clippy::wrong_self_convention)]
        $vis fn $name($this $(, $arg: $ty)*) $(-> $ret)? {
            use $crate::ffi::shim::IntoShim;
            unsafe extern "C" {
                fn $function(this: usize $(, $arg: <$ty as IntoShim>::Abi)*) $(-> $ret)?;
            }
            // SAFETY: the declaration vouches for the call; see the module's documentation.
            unsafe { $function($this.address() $(, IntoShim::into_shim($arg))*) }
        }
        shim!($($rest)*);
    };
    ($(#[$meta:meta])* $vis:vis fn $name:ident($($arg:ident: $ty:ty),* $(,)?)
        $(-> $ret:ty)? = $function:ident; $($rest:tt)*) => {
        $(#[$meta])*
        #[inline]
        #[allow(unsafe_code, improper_ctypes, clashing_extern_declarations, unused_imports)]
        #[allow(clippy::too_many_arguments)]
        $vis fn $name($($arg: $ty),*) $(-> $ret)? {
            use $crate::ffi::shim::IntoShim;
            unsafe extern "C" {
                fn $function($($arg: <$ty as IntoShim>::Abi),*) $(-> $ret)?;
            }
            // SAFETY: the declaration vouches for the call; see the module's documentation.
            unsafe { $function($(IntoShim::into_shim($arg)),*) }
        }
        shim!($($rest)*);
    };
}

/// Declares a non-null pointer to something of MLIR's, with its C API struct if it has one.
/// `Option` of it is the nullable pointer.
macro_rules! entity {
    ($(#[$meta:meta])* $vis:vis $name:ident $(= $raw:ident)?) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(transparent)]
        $vis struct $name(std::num::NonZeroUsize);

        impl $name {
            /// Identifies the entity for as long as it lives.
            #[inline]
            #[allow(dead_code)]
            pub fn address(self) -> usize {
                self.0.get()
            }
        }

        by_value!($name);

        impl $crate::ffi::shim::Nullable for $name {}

        $(
            impl $crate::ffi::c_api::Wraps for $name {
                type Raw = mlir_sys::$raw;

                #[inline]
                fn raw(entity: Option<Self>) -> mlir_sys::$raw {
                    mlir_sys::$raw { ptr: entity.map_or(0, Self::address) as _ }
                }

                #[inline]
                fn wrap(raw: mlir_sys::$raw) -> Option<Self> {
                    std::num::NonZeroUsize::new(raw.ptr as usize).map(Self)
                }
            }

            impl $crate::ffi::c_api::IntoC<mlir_sys::$raw> for $name {
                #[inline]
                fn into_c(self) -> mlir_sys::$raw {
                    $crate::ffi::c_api::Wraps::raw(Some(self))
                }
            }

            #[allow(unsafe_code)]
            impl $crate::ffi::c_api::FromC<mlir_sys::$raw> for $name {
                #[inline]
                unsafe fn from_c(raw: mlir_sys::$raw) -> Self {
                    $crate::ffi::c_api::Wraps::wrap(raw)
                        .expect(concat!("MLIR gave a null ", stringify!($name)))
                }
            }
        )?
    };
}

/// Lets `#[repr(C)]` types be passed to the shim as they are.
macro_rules! by_value {
    ($($ty:ty),+) => {$(
        impl $crate::ffi::shim::IntoShim for $ty {
            type Abi = Self;

            #[inline]
            fn into_shim(self) -> Self {
                self
            }
        }
    )+};
}

/// Lets `#[repr(C)]` types be lent to the shim, which takes them as `const T &`.
macro_rules! by_reference {
    ($($ty:ty),+) => {$(
        impl $crate::ffi::shim::IntoShim for &$ty {
            type Abi = *const std::ffi::c_void;

            #[inline]
            fn into_shim(self) -> Self::Abi {
                std::ptr::from_ref(self).cast()
            }
        }
    )+};
}
