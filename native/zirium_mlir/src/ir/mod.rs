//! Reading, creating, parsing, printing and verifying IR.

mod context;
mod create;
mod diagnostic;
pub mod dominance;
mod equivalence;
pub mod foreign;
mod inferred;
mod location;
mod memo;
mod node;
mod operation;
mod parse;
mod print;
mod reach;
mod resources;

mod seal;

mod verify;
pub mod witness;

pub use crate::ffi::diagnostics::{Diagnostic, Severity};
pub use crate::ffi::text::PrintOptions;
pub use crate::ffi::value::Definition;
pub use create::OpState;
pub use equivalence::Equivalence;
pub use inferred::Inferred;
pub use memo::{Item, Memo};
pub use node::{Crossing, Node};
pub(crate) use reach::is_in_reach;
