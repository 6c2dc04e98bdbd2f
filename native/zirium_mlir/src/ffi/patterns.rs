//! Sets of rewrite patterns, and the greedy driver.

use super::*;

/// A set that is destroyed when dropped.
pub struct OwnedPatterns(PatternSet);

/// A set that drivers can apply, any number of times.
pub(crate) struct FrozenPatterns(pub(super) MlirFrozenRewritePatternSet);

#[derive(Clone, Copy)]
pub struct Match {
    pub op: Op,
    pub rewriter: Rewriter,
}

#[derive(Clone, Copy)]
pub struct GreedyOptions {
    /// This and `max_rewrites` are -1 for no limit.
    pub max_iterations: i64,
    pub max_rewrites: i64,
    pub top_down: bool,
    pub fold: bool,
    pub cse_constants: bool,
}

impl OwnedPatterns {
    pub fn new(context: Context) -> Self {
        // SAFETY: the context is live.
        Self(unsafe { mlirRewritePatternSetCreate(context.c()).rust() })
    }

    pub fn get(&self) -> PatternSet {
        self.0
    }

    pub(crate) fn freeze(self) -> FrozenPatterns {
        // SAFETY: the set is live, and freezing leaves it empty.
        FrozenPatterns(unsafe { mlirFreezeRewritePattern(self.0.c()) })
    }

    /// `root` must verify, and be isolated from above. False if the rewrites did not converge.
    pub(crate) fn drive_greedily(
        self,
        root: Op,
        options: &GreedyOptions,
        erased: impl Fn(Option<Op>, Option<Block>),
    ) -> bool {
        let config = melior::GreedyRewriteDriverConfig::new();
        config.set_max_iterations(options.max_iterations);
        config.set_max_num_rewrites(options.max_rewrites);
        config.set_use_top_down_traversal(options.top_down);
        config.enable_folding(options.fold);
        config.enable_constant_cse(options.cse_constants);
        let frozen = self.freeze();
        // SAFETY: the shim drops the closure before it returns.
        unsafe {
            let erased = callback!(ZiriumErased, move |op, block| erased(
                op.rust(),
                block.rust()
            ));
            zirium_rewrite_greedily(root.c(), frozen.0, config.to_raw(), erased)
        }
    }
}

impl Drop for OwnedPatterns {
    fn drop(&mut self) {
        // SAFETY: this is the set's one owner.
        unsafe { mlirRewritePatternSetDestroy(self.0.c()) }
    }
}

impl Drop for FrozenPatterns {
    fn drop(&mut self) {
        // SAFETY: this is the set's one owner.
        unsafe { mlirFrozenRewritePatternSetDestroy(self.0) }
    }
}

/// The set must be applied on one thread.
impl PatternSet {
    /// An empty root matches any op.
    pub(crate) fn push(
        self,
        root: &str,
        benefit: u32,
        name: Identifier,
        rewrite: impl Fn(&Match) -> bool + 'static,
    ) {
        // SAFETY: the closure borrows nothing, and its arguments last for the call.
        unsafe {
            let rewrite = callback!(ZiriumRewrite, move |op, rewriter| rewrite(&Match {
                op: op.rust(),
                rewriter: rewriter.rust()
            }));
            zirium_patterns_add(self.c(), root.c(), benefit, name.c(), rewrite);
        }
    }
}
