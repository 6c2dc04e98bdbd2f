//! Blocks and regions.

use super::*;
use melior::ir::{BlockLike, RegionLike};
use std::iter::successors;

impl Block {
    /// A detached block, which the caller owns.
    pub fn create(arguments: &[(Type, Location)]) -> Block {
        // SAFETY: no list is read.
        let block: Block = unsafe { mlirBlockCreate(0, std::ptr::null(), std::ptr::null()).rust() };
        for &(ty, location) in arguments {
            block.add_argument(ty, location);
        }
        block
    }

    pub fn region(self) -> Option<Region> {
        self.melior().parent_region().map(Ours::ours)
    }

    pub fn parent(self) -> Option<Op> {
        self.melior().parent_operation().map(Ours::ours)
    }

    pub fn first_op(self) -> Option<Op> {
        self.melior().first_operation().map(Ours::ours)
    }

    pub fn last_op(self) -> Option<Op> {
        // SAFETY: the block is live.
        unsafe { zirium_block_last_op(self.c()).rust() }
    }

    pub fn ops(self) -> impl Iterator<Item = Op> {
        successors(self.first_op(), |op| op.next())
    }

    pub fn terminator(self) -> Option<Op> {
        self.last_op().filter(|op| op.name().is_terminator())
    }

    pub fn next(self) -> Option<Block> {
        // SAFETY: the block is live.
        unsafe { zirium_block_next(self.c()).rust() }
    }

    /// The ops that have this block as a successor.
    pub fn users(self) -> Vec<Op> {
        // SAFETY: the block is live.
        gather(|found| unsafe { zirium_block_users(self.c(), found.c()) })
    }

    pub fn argument_count(self) -> usize {
        self.melior().argument_count()
    }

    fn argument_at(self, index: usize) -> Value {
        // SAFETY: each caller checks the index.
        unsafe { mlirBlockGetArgument(self.c(), index.c()).rust() }
    }

    pub fn argument(self, index: usize) -> Option<Value> {
        (index < self.argument_count()).then(|| self.argument_at(index))
    }

    pub fn arguments(self) -> impl ExactSizeIterator<Item = Value> {
        (0..self.argument_count()).map(move |index| self.argument_at(index))
    }

    pub fn add_argument(self, ty: Type, location: Location) -> Value {
        self.melior()
            .add_argument(ty.melior(), location.melior())
            .ours()
    }

    /// Nothing may use the argument.
    pub(crate) fn drop_argument(self, index: usize) {
        assert!(index < self.argument_count());
        // SAFETY: the index is in range.
        unsafe { mlirBlockEraseArgument(self.c(), index as u32) }
    }

    /// The op must be detached.
    pub(crate) fn push(self, op: Op) {
        // SAFETY: both are live, and no other block owns the op.
        unsafe { mlirBlockAppendOwnedOperation(self.c(), op.c()) }
    }

    pub(crate) fn unlink(self) {
        if self.region().is_some() {
            // SAFETY: the block is in a region.
            unsafe { mlirBlockDetach(self.c()) }
        }
    }

    pub(crate) fn drop_references(self) {
        // SAFETY: the block is live.
        unsafe { zirium_block_drop_references(self.c()) }
    }

    /// The block must be detached, and nothing may use it afterwards.
    pub(crate) fn free(self) {
        // SAFETY: no region owns the block.
        unsafe { mlirBlockDestroy(self.c()) }
    }
}

impl Region {
    /// A detached region, which the caller owns.
    pub fn create() -> Region {
        // SAFETY: it only allocates.
        unsafe { mlirRegionCreate().rust() }
    }

    /// A detached copy, which uses the same values from above.
    pub fn deep_copy(self) -> Region {
        let copy = Region::create();
        // SAFETY: the two regions are live, and distinct.
        unsafe { zirium_region_clone_into(self.c(), copy.c()) };
        copy
    }

    pub fn parent(self) -> Option<Op> {
        // SAFETY: the region is live.
        unsafe { zirium_region_parent(self.c()).rust() }
    }

    pub fn first_block(self) -> Option<Block> {
        self.melior().first_block().map(Ours::ours)
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> {
        successors(self.first_block(), |block| block.next())
    }

    /// The block must be detached, and must not contain this region. `before` is one of the region's.
    pub(crate) fn insert(self, block: Block, before: Option<Block>) {
        // SAFETY: all are live, and no other region owns the block.
        unsafe { zirium_region_link_block(self.c(), block.c(), before.c()) }
    }

    pub(crate) fn push(self, block: Block) {
        self.insert(block, None);
    }

    /// Frees this region's blocks, and moves those of `source` here.
    pub(crate) fn take_body(self, source: Region) {
        // SAFETY: the regions are live.
        unsafe { mlirRegionTakeBody(self.c(), source.c()) }
    }

    pub(crate) fn drop_references(self) {
        // SAFETY: the region is live.
        unsafe { zirium_region_drop_references(self.c()) }
    }

    /// The region must be detached, and nothing may use it afterwards.
    pub(crate) fn free(self) {
        // SAFETY: no op owns the region.
        unsafe { mlirRegionDestroy(self.c()) }
    }
}
