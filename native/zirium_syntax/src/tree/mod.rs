//! The lossless tree: flat tables of spans over the untouched source.

mod diagnostics;
mod edit;
mod file;
mod generic;
mod limits;
mod nodes;
mod parser;
mod values;

pub use diagnostics::{Cause, Diagnostic};
pub use edit::{Edit, EditError};
pub use file::Tree;
pub use limits::{LimitError, Limits};
pub(crate) use nodes::{Item, ItemKind};
pub use nodes::{Operation, Region, Syntax};
pub(crate) use values::{Occurrence, Origin, Values};
