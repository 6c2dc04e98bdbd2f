//! Rewrite patterns, and the greedy driver.

mod greedy;
mod patterns;
mod pdl;
mod snapshot;

pub use crate::ffi::PatternSet;
pub use crate::ffi::patterns::{GreedyOptions, Match, OwnedPatterns};
pub use snapshot::Snapshot;
