use crate::edit::Rewriter;
use crate::ffi::Closure;
use crate::{Context, Identifier, Op, OpName, Result, ensure};

entity!(
    /// `RewritePatternSet` in C++.
    pub PatternSet = MlirRewritePatternSet
);

/// A set that is destroyed when dropped.
pub struct OwnedPatterns(PatternSet);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Match {
    pub op: Op,
    pub rewriter: Rewriter,
}

/// MLIR keeps a benefit in 16 bits, and its largest value means "never".
const MAX_BENEFIT: u32 = u16::MAX as u32 - 1;

impl OwnedPatterns {
    pub fn new(context: Context) -> Self {
        Self(PatternSet::create(context))
    }

    pub fn get(&self) -> PatternSet {
        self.0
    }
}

impl Drop for OwnedPatterns {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

impl PatternSet {
    c_api! {
        fn create(context: Context) -> PatternSet = mlirRewritePatternSetCreate;
        fn destroy(self) = mlirRewritePatternSetDestroy;
    }

    shim! {
        fn push(self, root: &str, benefit: u32, name: Identifier, rewrite: Closure<'static, Match, bool>)
            = zirium_patterns_add;
    }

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
        self.push(&root, benefit, name, Closure::new(rewrite));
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
