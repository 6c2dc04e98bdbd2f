//! Bindings to MLIR's C API and to `include/zirium.h`. Only [`crate::ffi`] calls them.
#![allow(dead_code, unsafe_code, non_snake_case, non_upper_case_globals)]
#![allow(clippy::undocumented_unsafe_blocks)]

pub use mlir_sys::*;

include!(concat!(env!("OUT_DIR"), "/zirium.rs"));
