//! Safe wrappers, one file for each topic. All of the crate's `unsafe` code is here, and nothing
//! here knows the modules above.
//!
//! A wrapper checks indices and kinds. It takes for granted that its entities are *live*: not
//! freed, all of one context, and used by one thread at a time. A `pub(crate)` wrapper may say what
//! more its caller must see to. Text and lists that MLIR owns are `'static` here, and last as long
//! as the entity that they came from.
//!
//! melior's handles borrow their context, and ours are kept in tables between calls from the VM.
//! So ours have no lifetime, and become melior's for the length of a call. A wrapper calls the C
//! API itself where melior lacks the call, takes ownership, insists on UTF-8, or prints the entity
//! to say that an index or a cast is wrong.
#![allow(unsafe_code)]

#[macro_use]
mod convert;
#[macro_use]
mod callback;

pub(crate) mod actions;
pub(crate) mod analysis;
pub(crate) mod assembly;
pub(crate) mod attribute;
mod block;
mod context;
pub(crate) mod conversion;
pub(crate) mod crash;
pub(crate) mod dataflow;
pub(crate) mod diagnostics;
pub(crate) mod dialect;
mod entities;
pub(crate) mod interfaces;
mod interned;
pub(crate) mod jit;
pub(crate) mod library;
mod location;
pub(crate) mod op;
pub(crate) mod op_model;
pub(crate) mod parts;
pub(crate) mod passes;
pub(crate) mod patterns;
pub(crate) mod pool;
pub(crate) mod process;
pub(crate) mod questions;
mod rewriter;
pub(crate) mod sequence;
#[cfg_attr(target_os = "linux", path = "system/linux.rs")]
#[cfg_attr(target_os = "macos", path = "system/macos.rs")]
mod system;
pub(crate) mod text;
pub(crate) mod types;
pub(crate) mod utilities;
pub(crate) mod value;

pub use analysis::Printer;
pub use callback::{panic_message, take_panic};
pub use context::OwnedContext;
pub use crash::survive;
pub use entities::*;
pub use interned::{Interned, Interner};
pub use system::ThreadId;

use crate::sys::*;
use convert::{IntoRust, ToC, Twin, gather};
