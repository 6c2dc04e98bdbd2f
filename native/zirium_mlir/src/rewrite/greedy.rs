use super::{GreedyOptions, OwnedPatterns};
use crate::ir::witness;
use crate::{Op, Result, ensure};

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
        let witness = witness::current();
        let erased = |op, block| _ = witness.as_ref().inspect(|it| it.erased(op, block));
        Ok(self.drive_greedily(root, options, erased))
    }
}
