//! The crate's `unsafe` code: every call into MLIR, and every call back, passes through here.
#![allow(unsafe_code)]

#[macro_use]
mod declare;

pub mod c_api;
mod closure;
pub(crate) mod crash;
mod entities;
mod interned;
mod kept;
mod landing;
pub mod library;
mod owned_context;
pub(crate) mod process;
pub mod shim;
mod views;

pub use closure::{Closure, panic_message, take_panic};
pub use entities::*;
pub use interned::{Interned, Interner};
pub use kept::Kept;
pub use landing::survive;
pub use owned_context::OwnedContext;
pub use views::{Sink, Slice};
