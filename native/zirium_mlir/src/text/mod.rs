//! Joins the text layer to MLIR: a parsed file becomes a module, and a module becomes text.

mod catalog;
mod dominance;
mod lower;
mod print;
mod reread;
mod symbols;

pub use catalog::Upstream;
pub use dominance::dominates;
pub use lower::{Lowered, lower};
pub use print::{canonical, custom, generic_tree, preserving};
pub use symbols::lookup_symbol;
