//! What MLIR works out about a tree. Each holds only while that tree is unchanged.

use super::text::PrintOptions;
use super::*;

entity!(RawDominance = ZiriumDominance);
entity!(RawPrinter = MlirAsmState);

/// It is filled in as it is asked. Both sides of a question must be in blocks of one tree.
pub struct Dominance(RawDominance);

/// The names of the values and blocks in an op, and how to print.
pub struct Printer {
    state: RawPrinter,
}

impl Dominance {
    pub fn new() -> Self {
        // SAFETY: it needs nothing.
        Self(unsafe { zirium_dominance_create().rust() })
    }

    pub fn of_op(&self, first: Op, second: Op, post: bool) -> bool {
        // SAFETY: the ops are live, and in blocks.
        unsafe { zirium_op_dominates(self.0.c(), first.c(), second.c(), post) }
    }

    pub fn of_block(&self, first: Block, second: Block, post: bool) -> bool {
        // SAFETY: the blocks are live, and in regions.
        unsafe { zirium_block_dominates(self.0.c(), first.c(), second.c(), post) }
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        // SAFETY: the block is live, and in a region.
        unsafe { zirium_block_is_reachable(self.0.c(), block.c()) }
    }

    /// The two must be reachable blocks of one region.
    pub fn common(&self, first: Block, second: Block) -> Option<Block> {
        // SAFETY: both are in the region's tree of dominators.
        unsafe { zirium_common_dominator(self.0.c(), first.c(), second.c()).rust() }
    }

    pub fn of_value(&self, value: Value, op: Op) -> bool {
        // SAFETY: both are live, and in blocks.
        unsafe { zirium_value_dominates(self.0.c(), value.c(), op.c()) }
    }
}

impl Drop for Dominance {
    fn drop(&mut self) {
        // SAFETY: this is its one owner, and it does not look at the IR as it goes.
        unsafe { zirium_dominance_destroy(self.0.c()) }
    }
}

impl Printer {
    pub fn new(scope: Op, options: PrintOptions) -> Self {
        // SAFETY: the op is live.
        let state = unsafe { zirium_printer_create(scope.c(), options).rust() };
        Self { state }
    }

    /// Prints the generic form, but with the names that `options` would give the values.
    pub(crate) fn generic_with_names(scope: Op, options: PrintOptions) -> Self {
        let printer = Self::new(scope, options);
        // SAFETY: the state is live, and nothing is printing with it.
        unsafe { zirium_printer_turn_generic(printer.state.c()) };
        printer
    }

    /// The op must be in the scope, or be it.
    pub(crate) fn op(&self, op: Op, text: &mut Vec<u8>) {
        // SAFETY: it is live, and the sink is lent for the call.
        unsafe { zirium_op_print(op.c(), self.state.c(), text.c()) }
    }

    /// The block must be in the scope.
    pub(crate) fn block(&self, block: Block, text: &mut Vec<u8>) {
        // SAFETY: it is live, and the sink is lent for the call.
        unsafe { zirium_block_print(block.c(), self.state.c(), text.c()) }
    }
}

impl Drop for Printer {
    fn drop(&mut self) {
        // SAFETY: this is its one owner, and it does not look at the IR as it goes.
        unsafe { mlirAsmStateDestroy(self.state.c()) }
    }
}
