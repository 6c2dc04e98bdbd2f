//! MLIR's rewriters, which only assert what they need. [`crate::edit::Editor`] checks it first.
//!
//! A `before` of `None` stands for the end.

use super::*;

impl Rewriter {
    pub(crate) fn create(context: Context) -> Rewriter {
        // SAFETY: the context is live.
        unsafe { mlirIRRewriterCreate(context.c()).rust() }
    }

    /// Only for one from `create`.
    pub(crate) fn destroy(self) {
        // SAFETY: its one owner destroys it once.
        unsafe { mlirIRRewriterDestroy(self.c()) }
    }

    /// The block of the insertion point, and the op after it.
    pub(crate) fn position(self) -> Option<(Block, Option<Op>)> {
        // SAFETY: the rewriter is live, and is asked for the op only if it has a block.
        unsafe {
            let block: Option<Block> = mlirRewriterBaseGetInsertionBlock(self.c()).rust();
            Some((
                block?,
                mlirRewriterBaseGetOperationAfterInsertion(self.c()).rust(),
            ))
        }
    }

    pub(crate) fn clear_point(self) {
        // SAFETY: the rewriter is live.
        unsafe { mlirRewriterBaseClearInsertionPoint(self.c()) }
    }

    pub(crate) fn start_modification(self, op: Op) {
        // SAFETY: the editor has checked the change.
        unsafe { mlirRewriterBaseStartOpModification(self.c(), op.c()) }
    }

    pub(crate) fn finalize_modification(self, op: Op) {
        // SAFETY: the editor has started it.
        unsafe { mlirRewriterBaseFinalizeOpModification(self.c(), op.c()) }
    }

    pub(crate) fn cancel_modification(self, op: Op) {
        // SAFETY: the editor has started it.
        unsafe { mlirRewriterBaseCancelOpModification(self.c(), op.c()) }
    }

    pub(crate) fn insert_op(self, op: Op, block: Block, before: Option<Op>) {
        // SAFETY: the editor has detached the op, and checked the place.
        unsafe { zirium_rewriter_insert_op(self.c(), op.c(), block.c(), before.c()) }
    }

    pub(crate) fn move_op(self, op: Op, block: Block, before: Option<Op>) {
        // SAFETY: the editor has checked both places.
        unsafe { zirium_rewriter_move_op(self.c(), op.c(), block.c(), before.c()) }
    }

    pub(crate) fn move_block(self, block: Block, region: Region, before: Option<Block>) {
        // SAFETY: the editor has checked both places.
        unsafe { zirium_rewriter_move_block(self.c(), block.c(), region.c(), before.c()) }
    }

    pub(crate) fn announce_op(self, op: Op) {
        // SAFETY: the op is live, and in the driver's IR.
        unsafe { zirium_rewriter_announce_op(self.c(), op.c()) }
    }

    pub(crate) fn announce_block(self, block: Block) {
        // SAFETY: the block is live, and in the driver's IR.
        unsafe { zirium_rewriter_announce_block(self.c(), block.c()) }
    }

    pub(crate) fn erase_op(self, op: Op) {
        // SAFETY: the editor has checked what uses the op.
        unsafe { mlirRewriterBaseEraseOp(self.c(), op.c()) }
    }

    pub(crate) fn erase_block(self, block: Block) {
        // SAFETY: the editor has checked what uses the block.
        unsafe { mlirRewriterBaseEraseBlock(self.c(), block.c()) }
    }

    pub(crate) fn replace_op(self, op: Op, values: &[Value]) {
        // SAFETY: the editor has checked the values against the results.
        unsafe {
            mlirRewriterBaseReplaceOpWithValues(self.c(), op.c(), values.len().c(), values.c())
        }
    }

    pub(crate) fn replace_uses(self, from: Value, to: Value) {
        // SAFETY: the editor has checked the change.
        unsafe { mlirRewriterBaseReplaceAllUsesWith(self.c(), from.c(), to.c()) }
    }

    pub(crate) fn inline_block(
        self,
        source: Block,
        block: Block,
        before: Option<Op>,
        arguments: &[Value],
    ) {
        // SAFETY: the editor has checked the arguments and the place.
        unsafe {
            zirium_rewriter_inline_block(self.c(), source.c(), block.c(), before.c(), arguments.c())
        }
    }
}
