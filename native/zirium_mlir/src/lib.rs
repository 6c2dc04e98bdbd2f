//! MLIR without the BEAM.
//!
//! From the bottom up: `sys` has the bindings, [`ffi`] their safe wrappers, [`ir`] and [`builtin`]
//! the IR, [`edit`] changes to it, and [`dialect`] run-time dialects. The rest drive MLIR.
//!
//! Entities ([`Op`], [`Value`], [`Type`] and the rest) are plain copies of MLIR's pointers. Their
//! methods check indices and other preconditions, but not that the entity is still alive or that
//! one thread at a time uses its context: the handle table in `zirium_nif` sees to both.

mod sys;

pub mod ffi;

pub mod analysis;
pub mod builtin;
pub mod conversion;
pub mod dialect;
pub mod edit;
mod error;
pub mod execution;
pub mod ir;
pub mod limits;
pub mod passes;
pub mod plugins;
pub mod rewrite;
pub mod sequence;
mod setup;
pub mod suggest;
pub mod text;
mod threads;
pub mod utilities;
pub mod watch;

pub use error::{Error, Result};
pub use ffi::{
    Attribute, Block, Context, Identifier, Location, NamedAttribute, Op, OpName, OpOperand,
    OwnedContext, Region, Type, TypeId, Value,
};
pub use ir::{Diagnostic, Node, Severity};
pub use setup::initialize;
