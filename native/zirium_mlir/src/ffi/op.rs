//! Ops.

use super::*;
use melior::ir::operation::OperationLike;

impl Op {
    /// A detached op with empty regions, made without any check.
    pub(crate) fn allocate(
        (name, location): (OpName, Location),
        operands: &[Value],
        results: &[Type],
        attributes: &[NamedAttribute],
        successors: &[Block],
        regions: usize,
    ) -> Op {
        let parts = ZiriumOpParts {
            name: name.c(),
            location: location.c(),
            operands: operands.c(),
            results: results.c(),
            attributes: attributes.c(),
            successors: successors.c(),
            regions,
        };
        // SAFETY: the parts are live, and MLIR copies the lists.
        unsafe { zirium_op_create(&parts).rust() }
    }

    /// A detached copy that uses the second of each pair in place of the first.
    pub fn copy_with(
        self,
        values: &[(Value, Value)],
        blocks: &[(Block, Block)],
        with_regions: bool,
    ) -> Op {
        fn flat<T: Copy>(pairs: &[(T, T)]) -> Vec<T> {
            pairs.iter().flat_map(|&(from, to)| [from, to]).collect()
        }
        let (values, blocks) = (flat(values), flat(blocks));
        // SAFETY: the op and what the pairs name are live.
        unsafe { zirium_op_clone(self.c(), values[..].c(), blocks[..].c(), with_regions).rust() }
    }

    pub fn context(self) -> Context {
        self.melior().context().ours()
    }

    #[inline]
    pub fn location(self) -> Location {
        self.melior().location().ours()
    }

    #[inline]
    pub fn block(self) -> Option<Block> {
        self.melior().block().map(Ours::ours)
    }

    #[inline]
    pub fn parent(self) -> Option<Op> {
        self.melior().parent_operation().map(Ours::ours)
    }

    #[inline]
    pub fn operand_count(self) -> usize {
        self.melior().operand_count()
    }

    #[inline]
    pub fn result_count(self) -> usize {
        self.melior().result_count()
    }

    #[inline]
    pub fn region_count(self) -> usize {
        self.melior().region_count()
    }

    #[inline]
    pub fn successor_count(self) -> usize {
        self.melior().successor_count()
    }

    pub fn set_location(self, location: Location) {
        // SAFETY: the op is live.
        unsafe { mlirOperationSetLocation(self.c(), location.c()) }
    }

    #[inline]
    pub fn name(self) -> OpName {
        // SAFETY: the op is live.
        unsafe { zirium_op_name(self.c()).rust() }
    }

    /// This op, or the last of those around it.
    pub fn outermost(self) -> Op {
        // SAFETY: the op is live.
        unsafe { zirium_op_outermost(self.c()).rust() }
    }

    #[inline]
    pub fn next(self) -> Option<Op> {
        // SAFETY: the op is live.
        unsafe { zirium_op_next(self.c()).rust() }
    }

    pub fn previous(self) -> Option<Op> {
        // SAFETY: the op is live.
        unsafe { zirium_op_previous(self.c()).rust() }
    }

    /// The two must be in one block.
    pub(crate) fn is_before(self, sibling: Op) -> bool {
        // SAFETY: the ops are live siblings.
        unsafe { mlirOperationIsBeforeInBlock(self.c(), sibling.c()) }
    }

    #[inline]
    fn operand_at(self, index: usize) -> Option<Value> {
        // SAFETY: each caller checks the index.
        unsafe { mlirOperationGetOperand(self.c(), index.c()).rust() }
    }

    #[inline]
    fn result_at(self, index: usize) -> Value {
        // SAFETY: each caller checks the index.
        unsafe { mlirOperationGetResult(self.c(), index.c()).rust() }
    }

    fn region_at(self, index: usize) -> Region {
        // SAFETY: each caller checks the index.
        unsafe { mlirOperationGetRegion(self.c(), index.c()).rust() }
    }

    fn successor_at(self, index: usize) -> Option<Block> {
        // SAFETY: each caller checks the index.
        unsafe { mlirOperationGetSuccessor(self.c(), index.c()).rust() }
    }

    /// `None` also where the operand's definition was erased.
    pub fn operand(self, index: usize) -> Option<Value> {
        (index < self.operand_count()).then(|| self.operand_at(index))?
    }

    pub fn op_operand(self, index: usize) -> Option<OpOperand> {
        // SAFETY: the index is in range.
        (index < self.operand_count()).then(|| unsafe { zirium_op_use(self.c(), index).rust() })
    }

    #[inline]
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
    #[inline]
    pub fn operands(self) -> impl Iterator<Item = Value> {
        (0..self.operand_count()).filter_map(move |index| self.operand_at(index))
    }

    #[inline]
    pub fn results(self) -> impl ExactSizeIterator<Item = Value> {
        (0..self.result_count()).map(move |index| self.result_at(index))
    }

    pub fn regions(self) -> impl DoubleEndedIterator<Item = Region> {
        (0..self.region_count()).map(move |index| self.region_at(index))
    }

    pub fn successors(self) -> impl Iterator<Item = Block> {
        (0..self.successor_count()).filter_map(move |index| self.successor_at(index))
    }

    /// False once something that the op used has been destroyed.
    pub fn is_whole(self) -> bool {
        (0..self.operand_count()).all(|index| self.operand_at(index).is_some())
            && (0..self.successor_count()).all(|index| self.successor_at(index).is_some())
    }

    pub(crate) fn set_operand_at(self, index: usize, value: Value) {
        assert!(index < self.operand_count());
        // SAFETY: the index is in range.
        unsafe { mlirOperationSetOperand(self.c(), index.c(), value.c()) }
    }

    pub(crate) fn set_successor_at(self, index: usize, block: Block) {
        assert!(index < self.successor_count());
        // SAFETY: the index is in range.
        unsafe { mlirOperationSetSuccessor(self.c(), index.c(), block.c()) }
    }

    pub(crate) fn drop_operand(self, index: usize) {
        assert!(index < self.operand_count());
        // SAFETY: the index is in range.
        unsafe { zirium_op_drop_operand(self.c(), index) }
    }

    pub(crate) fn drop_successor(self, index: usize) {
        assert!(index < self.successor_count());
        // SAFETY: the index is in range.
        unsafe { zirium_op_drop_successor(self.c(), index) }
    }

    /// The op must have room for operands, unless there are none.
    pub(crate) fn store_operands(self, values: &[Value]) {
        // SAFETY: the op is live, and has room.
        unsafe { mlirOperationSetOperands(self.c(), values.len().c(), values.c()) }
    }

    pub fn attribute_named(self, name: Identifier) -> Option<Attribute> {
        // SAFETY: the op is live.
        unsafe { zirium_op_attribute(self.c(), name.c()).rust() }
    }

    /// Inherent and discardable attributes together, sorted by name.
    pub fn attributes(self) -> Vec<NamedAttribute> {
        // SAFETY: the op is live.
        gather(|found| unsafe { zirium_op_attributes(self.c(), found.c()) })
    }

    pub(crate) fn store_attribute(self, name: Identifier, value: Attribute) {
        // SAFETY: the op is live.
        unsafe { zirium_op_set_attribute(self.c(), name.c(), value.c()) }
    }

    pub fn remove_attribute(self, name: Identifier) {
        // SAFETY: the op is live.
        unsafe { zirium_op_remove_attribute(self.c(), name.c()) }
    }

    pub(crate) fn drop_references(self) {
        // SAFETY: the op is live.
        unsafe { zirium_op_drop_references(self.c()) }
    }

    pub(crate) fn unlink(self) {
        // SAFETY: the op is live.
        unsafe { mlirOperationRemoveFromParent(self.c()) }
    }

    /// Nothing may use the op, or what is in it, afterwards.
    pub(crate) fn free(self) {
        // SAFETY: the op is live until now.
        unsafe { mlirOperationDestroy(self.c()) }
    }

    /// The ops of these kinds, this one included, parents first.
    pub(crate) fn find_ops(self, names: &[OpName]) -> Vec<Op> {
        // SAFETY: the op is live.
        gather(|found| unsafe { zirium_op_find(self.c(), names.c(), found.c()) })
    }

    /// The regions beneath the op that have several blocks.
    pub(crate) fn branching_regions(self) -> Vec<Region> {
        // SAFETY: the op is live.
        gather(|found| unsafe { zirium_op_branching_regions(self.c(), found.c()) })
    }
}

/// Upstream's checks, which report through diagnostics. The op must be whole.
impl Op {
    pub(crate) fn run_verifier(self) -> bool {
        self.melior().verify()
    }

    pub(crate) fn run_own_verifier(self) -> bool {
        // SAFETY: the op is live.
        unsafe { zirium_op_verify_own_invariants(self.c()) }
    }

    pub(crate) fn run_region_verifier(self) -> bool {
        // SAFETY: the op is live.
        unsafe { zirium_op_verify_region_invariants(self.c()) }
    }

    /// The op must have the parts that the trait is about.
    pub(crate) fn verify_trait(self, which: op_model::Trait) -> bool {
        // SAFETY: the op is live.
        unsafe { zirium_op_verify_trait(self.c(), which) }
    }

    pub(crate) fn infer_types(self, types: &mut Vec<Type>) -> bool {
        // SAFETY: the op is live.
        unsafe { zirium_op_infer_types(self.c(), types.c()) }
    }

    pub(crate) fn emit_error(self, message: &str) {
        // SAFETY: the op is live.
        unsafe { zirium_op_emit_error(self.c(), message.c()) }
    }
}

/// What an op holds that is not IR. It must not outlive its context.
pub struct Husk(ZiriumHusk);

impl Husk {
    pub fn of(op: Op) -> Self {
        // SAFETY: the op is live.
        Self(unsafe { zirium_husk_take(op.c()) })
    }

    pub fn name(&self) -> OpName {
        // SAFETY: a name lives as long as its context.
        unsafe { self.0.name.rust() }
    }

    pub fn location(&self) -> Location {
        // SAFETY: a location lives as long as its context.
        unsafe { self.0.location.rust() }
    }

    pub fn apply(&self, op: Op) {
        assert!(op.name() == self.name());
        // SAFETY: the op has properties of the husk's kind.
        unsafe { zirium_husk_apply(self.0, op.c()) }
    }
}

impl Drop for Husk {
    fn drop(&mut self) {
        if !self.0.properties.is_null() {
            // SAFETY: the husk owns its copy of the properties.
            unsafe { zirium_husk_free(self.0) }
        }
    }
}
