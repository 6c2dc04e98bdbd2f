use crate::{Block, Op, Region};
use std::iter::successors;

impl Region {
    c_api! {
        /// A detached region, which the caller owns.
        pub fn create() -> Region = mlirRegionCreate;
        pub fn first_block(self) -> Option<Block> = mlirRegionGetFirstBlock;
        /// The block must be detached, and must not contain this region.
        pub(crate) fn push(self, block: Block) = mlirRegionAppendOwnedBlock;
        /// Frees this region's blocks, and moves those of `source` here.
        pub(crate) fn take_body(self, source: Region) = mlirRegionTakeBody;
        pub(crate) fn free(self) = mlirRegionDestroy;
    }

    shim! {
        pub fn parent(self) -> Option<Op> = zirium_region_parent;
        fn clone_into(self, target: Region) = zirium_region_clone_into;
        pub(crate) fn drop_references(self) = zirium_region_drop_references;
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> {
        successors(self.first_block(), |block| block.next())
    }

    /// A detached copy, which uses the same values from above.
    pub fn deep_copy(self) -> Region {
        let copy = Region::create();
        self.clone_into(copy);
        copy
    }
}
