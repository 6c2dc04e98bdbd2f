use crate::{Block, Location, Op, Region, Type, Value};
use std::iter::successors;

impl Block {
    c_api! {
        pub fn region(self) -> Option<Region> = mlirBlockGetParentRegion;
        pub fn parent(self) -> Option<Op> = mlirBlockGetParentOperation;
        pub fn first_op(self) -> Option<Op> = mlirBlockGetFirstOperation;
        pub fn argument_count(self) -> usize = mlirBlockGetNumArguments;
        pub fn add_argument(self, ty: Type, location: Location) -> Value = mlirBlockAddArgument;
        fn argument_at(self, index: usize) -> Value = mlirBlockGetArgument;
        fn allocate(count: usize, types: &[Type], locations: &[Location]) -> Block
            = mlirBlockCreate;
        pub(crate) fn push(self, op: Op) = mlirBlockAppendOwnedOperation;
        pub(crate) fn free(self) = mlirBlockDestroy;
    }

    shim! {
        pub fn next(self) -> Option<Block> = zirium_block_next;
        pub fn last_op(self) -> Option<Op> = zirium_block_last_op;
        fn list_users(self, users: &mut Vec<Op>) = zirium_block_users;
        pub(crate) fn drop_references(self) = zirium_block_drop_references;
    }

    /// A detached block, which the caller owns.
    pub fn create(arguments: &[(Type, Location)]) -> Block {
        let block = Self::allocate(0, &[], &[]);
        for &(ty, location) in arguments {
            block.add_argument(ty, location);
        }
        block
    }

    pub fn argument(self, index: usize) -> Option<Value> {
        (index < self.argument_count()).then(|| self.argument_at(index))
    }

    pub fn arguments(self) -> impl ExactSizeIterator<Item = Value> {
        (0..self.argument_count()).map(move |index| self.argument_at(index))
    }

    pub fn ops(self) -> impl Iterator<Item = Op> {
        successors(self.first_op(), |op| op.next())
    }

    pub fn terminator(self) -> Option<Op> {
        self.last_op().filter(|op| op.name().is_terminator())
    }

    /// The ops that have this block as a successor.
    pub fn users(self) -> Vec<Op> {
        let mut users = Vec::new();
        self.list_users(&mut users);
        users
    }
}
