//! Rewrite patterns, and the greedy driver.

mod greedy;
mod patterns;
mod pdl;
mod snapshot;

pub use greedy::GreedyOptions;
pub use patterns::{Match, OwnedPatterns, PatternSet};
pub use pdl::Replacement;
pub use snapshot::Snapshot;
