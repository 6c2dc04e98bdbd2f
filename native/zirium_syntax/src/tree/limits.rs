//! How much input is too much.

/// What parsing refuses. Nothing else makes it fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub max_bytes: usize,
    /// How deeply regions may nest.
    pub max_depth: usize,
}

impl Limits {
    /// For text that MLIR printed, which has passed the limits already.
    pub(crate) const NONE: Self = Self {
        max_bytes: usize::MAX,
        max_depth: usize::MAX,
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_bytes: 1 << 30,
            max_depth: 1024,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LimitError {
    #[error("the input has {size} bytes, more than the limit of {limit} (max_bytes)")]
    Bytes { size: usize, limit: usize },
    #[error("line {line}: regions nest deeper than the limit of {limit} (max_depth)")]
    Depth { line: usize, limit: usize },
}
