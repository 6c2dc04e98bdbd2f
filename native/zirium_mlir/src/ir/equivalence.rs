//! Whether two ops have the same structure, by the rules of MLIR's `OperationEquivalence`.
//!
//! That class cannot be told to mind the order of commutative operands, nor take unverified IR.

use crate::{Attribute, Location, Node, Op, OpName, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// What does not count.
#[derive(Clone, Copy, Default)]
pub struct Equivalence {
    pub ignore_locations: bool,
    pub ignore_discardable_attributes: bool,
    pub ignore_properties: bool,
    pub ignore_commutativity: bool,
}

/// What must be equal in two nodes, apart from what they use.
#[derive(PartialEq, Hash)]
enum Outline {
    Op(OpName, Option<Location>, [Option<Attribute>; 2], [usize; 4]),
    Block(usize),
    Region(usize),
    Value(Type, Option<Location>),
}

impl Equivalence {
    pub fn holds(self, left: Op, right: Op) -> bool {
        let nodes = |op: Op| {
            let mut nodes = Vec::new();
            Node::Op(op).walk(&mut |it| nodes.push(it));
            nodes
        };
        if self.outline(left.into()) != self.outline(right.into()) {
            return false;
        }
        let (lefts, rights) = (nodes(left), nodes(right));
        let pairs = || lefts.iter().copied().zip(rights.iter().copied());
        if lefts.len() != rights.len() || pairs().any(|(a, b)| self.outline(a) != self.outline(b)) {
            return false;
        }
        let twins: FxHashMap<_, _> = pairs().collect();
        let twin = |node| twins.get(&node).copied().unwrap_or(node);
        let mut ops = pairs().filter_map(|(a, b)| a.as_op().zip(b.as_op()));
        ops.all(|(a, b)| {
            self.operands(a, |it| twin(it.into()).address()) == self.operands(b, Value::address)
                && (a.successors().map(|it| twin(it.into()))).eq(b.successors().map(Node::Block))
        })
    }

    /// Equal for equivalent ops. It leaves out what is in their regions.
    pub fn hash(self, op: Op) -> u64 {
        let types: Vec<_> = op.results().map(Value::ty).collect();
        let is_own = |value: Value| Node::Op(op).contains(value.into());
        let operands = self.operands(op, |it| if is_own(it) { 0 } else { it.address() });
        FxBuildHasher.hash_one((self.outline(op.into()), types, operands))
    }

    fn operands(self, op: Op, identify: impl Fn(Value) -> usize) -> Vec<Option<usize>> {
        let operands = (0..op.operand_count()).map(|it| op.operand(it).map(&identify));
        let mut operands: Vec<_> = operands.collect();
        if !self.ignore_commutativity && op.name().commutes() {
            operands.sort_unstable();
        }
        operands
    }

    fn outline(self, node: Node) -> Outline {
        let place = |location| (!self.ignore_locations).then_some(location);
        match node {
            Node::Op(op) => Outline::Op(
                op.name(),
                place(op.location()),
                [
                    (!self.ignore_discardable_attributes).then(|| op.discardable_attributes()),
                    (!self.ignore_properties).then(|| op.properties()).flatten(),
                ],
                [
                    op.operand_count(),
                    op.result_count(),
                    op.region_count(),
                    op.successor_count(),
                ],
            ),
            Node::Block(block) => Outline::Block(block.ops().count()),
            Node::Region(region) => Outline::Region(region.blocks().count()),
            Node::Value(value) => Outline::Value(value.ty(), place(value.location())),
        }
    }
}
