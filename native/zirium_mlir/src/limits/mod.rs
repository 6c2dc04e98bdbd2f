//! Process-wide bounds that keep MLIR's recursion inside its stacks.

mod built;
mod text;

pub use built::Measures;

use crate::{Result, ensure};
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub stack_bytes: usize,
    pub input_bytes: usize,
    pub nesting: usize,
    pub constraint_depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            stack_bytes: 256 << 20,
            input_bytes: 1 << 30,
            nesting: 4096,
            constraint_depth: 4096,
        }
    }
}

static LIMITS: OnceLock<Limits> = OnceLock::new();

/// Takes effect only before the limits are first read.
pub fn configure(limits: Limits) {
    LIMITS.get_or_init(|| limits);
}

pub fn get() -> Limits {
    *LIMITS.get_or_init(Limits::default)
}

impl Limits {
    pub fn check_size(&self, source: &[u8]) -> Result<()> {
        ensure!(
            source.len() <= self.input_bytes,
            "the input has {} bytes, and the limit is {} (`max_input_bytes`)",
            source.len(),
            self.input_bytes
        );
        Ok(())
    }

    pub fn check_depth(&self, what: &str, depth: usize) -> Result<()> {
        ensure!(
            depth <= self.nesting,
            "{what} nests more than {} levels deep (`max_nesting`)",
            self.nesting
        );
        Ok(())
    }
}
