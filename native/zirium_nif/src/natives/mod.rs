//! The functions that Elixir calls, one file for each concept.

#[macro_use]
mod entry;

mod analysis;
mod block;
mod building;
mod builtin;
mod cell;
mod context;
mod conversion;
mod declared;
mod dialect;
mod enif;
mod execution;
mod forms;
mod host;
mod interfaces;
mod interned;
mod items;
mod lent_patterns;
mod module;
mod operation;
mod parts;
mod passes;
mod plugins;
mod print;
mod rewrite;
mod rewriter;
mod schema_terms;
mod schemas;
mod sequence;
mod start;
mod structure;
mod text;
mod utilities;
mod value;

use crate::terms::Result;
use zirium_mlir::{Diagnostic, Location};

/// `{:ok, value}` or `{:error, diagnostics}`.
pub type Checked<T> = std::result::Result<T, Vec<Diagnostic>>;

/// Makes MLIR's refusal a result. Other errors still raise.
pub fn checked<T>(result: Result<T>, location: Location) -> Result<Checked<T>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(error) => Ok(Err(error.into_refusal()?.into_diagnostics(location))),
    }
}
