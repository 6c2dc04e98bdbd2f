//! Contexts and their handles, whose turn it is to use them, and the workers that jobs run on.

mod call;
mod codec;
pub mod crash;
mod editing;
pub mod exit;
mod failure;
mod guard;
pub mod handles;
mod host;
mod job;
mod names;
mod nesting;
pub mod poll;
pub mod pool;
mod scope;
mod shared;
mod state;
mod survivors;
mod time_limit;
mod turn;

pub use call::{Call, Home};
pub use codec::{Bytes, Choice, FromTerm, IntoTerm, Module, Plain, Tag};
pub use failure::Failure;
pub use host::{Entry, Host};
pub use job::{Job, Run, Ticket};
pub use scope::{Access, Cursor, Exchange, Grant, Lent, Loan, Phase, Scope};
pub use shared::Shared;
pub use state::Session;
pub use survivors::Erasures;
pub use turn::Turn;
