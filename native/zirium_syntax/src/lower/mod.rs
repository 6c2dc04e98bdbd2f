//! Lowers a tree to text that MLIR can parse: registered syntax becomes generic, and the rest
//! stays as it is. Every line keeps its number, so locations are those of the user's file.

mod emit;
mod excerpt;
mod output;
mod rejection;
mod retry;
mod state;
mod types;

pub(crate) use emit::RECOVERED;
pub use rejection::Rejection;
pub use retry::{Mode, Outcome, lower};
