use super::{OwnedPatterns, PatternSet};
use crate::{Op, Result, ensure};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct GreedyOptions {
    /// This and `max_rewrites` are -1 for no limit.
    pub max_iterations: i64,
    pub max_rewrites: i64,
    pub top_down: bool,
    pub fold: bool,
    pub cse_constants: bool,
}

by_reference!(GreedyOptions);

shim! {
    fn apply(set: PatternSet, root: Op, options: &GreedyOptions) -> bool
        = zirium_patterns_apply_greedily;
}

impl OwnedPatterns {
    /// Rewrites what is beneath `root`, which must verify. False if that did not converge.
    pub fn apply_greedily(self, root: Op, options: &GreedyOptions) -> Result<bool> {
        // The driver follows operands, and would leave any other root.
        ensure!(
            root.name().is_isolated_from_above(),
            "patterns are applied to an op that is isolated from above, such as a module or a \
             function, and '{}' is not",
            root.name()
        );
        Ok(apply(self.get(), root, options))
    }
}
