//! Contexts, whose turn it is to use them, and the workers that long calls run on.

pub mod crash;
mod editing;
mod entry;
pub mod exit;
mod guard;
mod job;
mod names;
mod nesting;
pub mod pool;
mod scope;
mod session;
mod shared;

pub use job::{Job, Ticket};
pub use scope::{Access, Cursor, Grant, Lent, Loan, Phase, Scope};
pub use session::Session;
pub use shared::Shared;
