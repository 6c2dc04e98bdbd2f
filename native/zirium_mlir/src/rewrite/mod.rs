//! Rewrite patterns, and the greedy driver.

mod greedy;
mod oversight;
mod patterns;
mod pdl;
mod snapshot;

pub use crate::ffi::PatternSet;
pub use crate::ffi::patterns::{GreedyOptions, Match, OwnedPatterns};
pub use oversight::Oversight;
pub use snapshot::Snapshot;
