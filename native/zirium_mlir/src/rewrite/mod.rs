//! Rewrite patterns, and the greedy driver.

pub mod declared;
mod greedy;
mod oversight;
mod patterns;
mod snapshot;
mod trace;

pub use crate::ffi::PatternSet;
pub use crate::ffi::patterns::{GreedyOptions, Match, OwnedPatterns};
pub use oversight::{Oversight, Reply};
pub use snapshot::Snapshot;
pub use trace::{Ending, Trace, Trial};
