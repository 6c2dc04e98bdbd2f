//! The one way from MLIR into Elixir.
//!
//! A worker posts a request in a new scope and waits. The host process takes the request, runs
//! the callback, and replies. Its reply polls briefly for the next request, which spares both
//! sides the cost of waking a thread; or, in a conversion, it runs the driver up to that request.

mod callback;
pub mod relay;
mod serve;
mod wait;

pub use callback::Callback;
