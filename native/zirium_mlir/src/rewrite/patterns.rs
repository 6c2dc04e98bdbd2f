use super::{Match, PatternSet};
use crate::{Identifier, OpName, Result, ensure};

/// MLIR keeps a benefit in 16 bits, and its largest value means "never".
const MAX_BENEFIT: u32 = u16::MAX as u32 - 1;

impl PatternSet {
    /// `rewrite` says whether it rewrote. With no `root` it is tried on every op.
    pub fn add(
        self,
        root: Option<OpName>,
        benefit: u32,
        name: Identifier,
        rewrite: impl Fn(&Match) -> bool + 'static,
    ) -> Result<()> {
        Self::check_benefit(benefit)?;
        let root = root.map(OpName::text).unwrap_or_default();
        self.push(&root, benefit, name, rewrite);
        Ok(())
    }

    pub(crate) fn check_benefit(benefit: u32) -> Result<()> {
        ensure!(
            benefit <= MAX_BENEFIT,
            "a pattern's benefit is at most {MAX_BENEFIT}, not {benefit}"
        );
        Ok(())
    }
}
