use crate::{
    Attribute, Block, Context, Identifier, Location, NamedAttribute, Op, OpName, OpOperand, Region,
    Result, Value, ensure,
};

impl Op {
    c_api! {
        pub fn context(self) -> Context = mlirOperationGetContext;
        pub fn location(self) -> Location = mlirOperationGetLocation;
        pub fn set_location(self, location: Location) = mlirOperationSetLocation;
        pub fn block(self) -> Option<Block> = mlirOperationGetBlock;
        pub fn parent(self) -> Option<Op> = mlirOperationGetParentOperation;
        pub fn operand_count(self) -> usize = mlirOperationGetNumOperands;
        pub fn result_count(self) -> usize = mlirOperationGetNumResults;
        pub fn region_count(self) -> usize = mlirOperationGetNumRegions;
        pub fn successor_count(self) -> usize = mlirOperationGetNumSuccessors;
        fn operand_at(self, index: usize) -> Option<Value> = mlirOperationGetOperand;
        fn result_at(self, index: usize) -> Value = mlirOperationGetResult;
        fn region_at(self, index: usize) -> Region = mlirOperationGetRegion;
        fn successor_at(self, index: usize) -> Option<Block> = mlirOperationGetSuccessor;
        pub(crate) fn set_operand_at(self, index: usize, value: Value)
            = mlirOperationSetOperand;
        pub(crate) fn set_successor_at(self, index: usize, block: Block)
            = mlirOperationSetSuccessor;
        fn set_all_operands(self, count: usize, values: &[Value]) = mlirOperationSetOperands;
        pub(crate) fn unlink(self) = mlirOperationRemoveFromParent;
        pub(crate) fn free(self) = mlirOperationDestroy;
    }

    shim! {
        pub fn name(self) -> OpName = zirium_op_name;
        /// This op, or the last of those around it.
        pub fn outermost(self) -> Op = zirium_op_outermost;
        pub fn next(self) -> Option<Op> = zirium_op_next;
        pub fn previous(self) -> Option<Op> = zirium_op_previous;
        pub fn attribute_named(self, name: Identifier) -> Option<Attribute> = zirium_op_attribute;
        pub fn remove_attribute(self, name: Identifier) = zirium_op_remove_attribute;
        fn store_attribute(self, name: Identifier, value: Attribute) = zirium_op_set_attribute;
        fn list_attributes(self, attributes: &mut Vec<NamedAttribute>) = zirium_op_attributes;
        fn use_at(self, index: usize) -> OpOperand = zirium_op_use;
        pub(crate) fn drop_operand(self, index: usize) = zirium_op_drop_operand;
        pub(crate) fn drop_successor(self, index: usize) = zirium_op_drop_successor;
        pub(crate) fn drop_references(self) = zirium_op_drop_references;
    }

    /// `None` also where the operand's definition was erased.
    pub fn operand(self, index: usize) -> Option<Value> {
        (index < self.operand_count()).then(|| self.operand_at(index))?
    }

    pub fn op_operand(self, index: usize) -> Option<OpOperand> {
        (index < self.operand_count()).then(|| self.use_at(index))
    }

    pub fn result(self, index: usize) -> Option<Value> {
        (index < self.result_count()).then(|| self.result_at(index))
    }

    pub fn region(self, index: usize) -> Option<Region> {
        (index < self.region_count()).then(|| self.region_at(index))
    }

    pub fn successor(self, index: usize) -> Option<Block> {
        (index < self.successor_count()).then(|| self.successor_at(index))?
    }

    /// Leaves out operands whose definitions were erased, which verified IR has none of.
    pub fn operands(self) -> impl Iterator<Item = Value> {
        (0..self.operand_count()).filter_map(move |index| self.operand_at(index))
    }

    pub fn results(self) -> impl ExactSizeIterator<Item = Value> {
        (0..self.result_count()).map(move |index| self.result_at(index))
    }

    pub fn regions(self) -> impl DoubleEndedIterator<Item = Region> {
        (0..self.region_count()).map(move |index| self.region_at(index))
    }

    pub fn successors(self) -> impl Iterator<Item = Block> {
        (0..self.successor_count()).filter_map(move |index| self.successor_at(index))
    }

    /// The op must have room for operands, unless there are none.
    pub(crate) fn store_operands(self, values: &[Value]) {
        self.set_all_operands(values.len(), values);
    }

    /// False once something that the op used has been destroyed.
    pub fn is_whole(self) -> bool {
        (0..self.operand_count()).all(|index| self.operand_at(index).is_some())
            && (0..self.successor_count()).all(|index| self.successor_at(index).is_some())
    }

    /// The ops directly inside this one.
    pub fn children(self) -> impl Iterator<Item = Op> {
        self.regions().flat_map(Region::blocks).flat_map(Block::ops)
    }

    /// Inherent and discardable attributes together, sorted by name.
    pub fn attributes(self) -> Vec<NamedAttribute> {
        let mut attributes = Vec::new();
        self.list_attributes(&mut attributes);
        attributes
    }

    pub fn attribute(self, name: &str) -> Option<Attribute> {
        self.attribute_named(self.context().identifier(name.as_bytes()))
    }

    /// Leaves the op as it was on failure.
    pub fn set_attribute(self, attribute: NamedAttribute) -> Result<()> {
        ensure!(
            !attribute.name.bytes().is_empty(),
            "an attribute's name cannot be empty"
        );
        let previous = self.attribute_named(attribute.name);
        self.store_attribute(attribute.name, attribute.value);
        self.check_stored(attribute).inspect_err(|_| {
            if let Some(previous) = previous {
                self.store_attribute(attribute.name, previous);
            }
        })
    }

    /// An op's properties drop an attribute of the wrong kind without a word.
    pub(crate) fn check_stored(self, attribute: NamedAttribute) -> Result<()> {
        ensure!(
            self.attribute_named(attribute.name) == Some(attribute.value),
            "'{}' cannot hold {} as its attribute \"{}\": it is of the wrong kind or size",
            self.name(),
            attribute.value,
            attribute.name.text()
        );
        crate::dialect::irdl::guard::check_attribute(self, attribute)
    }

    pub fn symbol_name(self) -> Option<Attribute> {
        self.attribute("sym_name")
    }

    pub fn is_module(self) -> bool {
        self.name().identifier().bytes() == b"builtin.module"
    }

    /// The first block of the first region.
    pub fn body(self) -> Option<Block> {
        self.region(0)?.first_block()
    }

    /// Visits this op and those beneath it, parents first. `visit` must not unlink them.
    pub fn walk(self, mut visit: impl FnMut(Op)) {
        crate::Node::Op(self).walk_ops(&mut visit);
    }
}
