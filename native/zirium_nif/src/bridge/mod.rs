//! The one way from MLIR into Elixir.
//!
//! A worker posts a request in a new scope and waits. The host process takes the request, runs
//! the callback, and replies. Its reply polls briefly for the next request, which spares both
//! sides the cost of waking a thread.

mod callback;
mod failure;
mod host;
mod poll;
mod serve;

pub use callback::{Callback, Exchange, Turn};
pub use failure::Failure;
pub use host::Host;
pub use poll::Poller;
