//! Reading, creating, parsing, printing and verifying IR.

mod attribute;
mod block;
mod context;
mod create;
mod diagnostic;
pub mod foreign;
mod location;
mod node;
mod operation;
mod parse;
mod print;
mod reach;
mod region;
mod seal;
mod types;
mod value;
mod verify;

pub use create::OpState;
pub use diagnostic::{Diagnostic, Severity};
pub use node::{Crossing, Node};
pub use print::PrintOptions;
pub(crate) use reach::is_in_reach;
pub use value::Definition;
