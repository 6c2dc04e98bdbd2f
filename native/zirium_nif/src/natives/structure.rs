//! How ops and blocks relate: dominance and equivalence.

use crate::session::{Call, Plain};
use crate::terms::Result;
use rustler::NifMap;
use zirium_mlir::ir::{Equivalence, Memo, dominance};
use zirium_mlir::{Block, Node, Op, Value};

natives! {
    quick: [
        dominance_holds / 4,
        dominance_of_value / 3,
        dominance_common / 3,
        dominance_reaches / 2,
        op_is_equivalent / 3,
        op_structural_hash / 2,
    ],
}

#[derive(NifMap)]
struct Flags {
    ignore_locations: bool,
    ignore_discardable_attributes: bool,
    ignore_properties: bool,
    ignore_commutativity: bool,
}

impl From<Flags> for Equivalence {
    fn from(flags: Flags) -> Self {
        Self {
            ignore_locations: flags.ignore_locations,
            ignore_discardable_attributes: flags.ignore_discardable_attributes,
            ignore_properties: flags.ignore_properties,
            ignore_commutativity: flags.ignore_commutativity,
        }
    }
}

/// The first question about a region of many blocks is for a worker.
fn memo_for<'c>(call: &'c mut Call, nodes: &[Node]) -> Result<&'c mut Memo> {
    let unchecked = dominance::unchecked_regions(&mut call.session().memo, nodes);
    call.collect(unchecked.into_iter().flat_map(|it| it.blocks()))?;
    Ok(&mut call.session().memo)
}

fn dominance_holds(call: &mut Call, _: Op, first: Node, second: Node, post: bool) -> Result<bool> {
    Ok(dominance::dominates(
        memo_for(call, &[first, second])?,
        first,
        second,
        post,
    )?)
}

fn dominance_of_value(call: &mut Call, _: Op, value: Value, op: Op) -> Result<bool> {
    Ok(dominance::value_dominates(
        memo_for(call, &[value.into(), op.into()])?,
        value,
        op,
    )?)
}

fn dominance_common(call: &mut Call, _: Op, first: Block, second: Block) -> Result<Option<Block>> {
    Ok(dominance::nearest_common(
        memo_for(call, &[first.into(), second.into()])?,
        first,
        second,
    )?)
}

fn dominance_reaches(call: &mut Call, _: Op, block: Block) -> Result<bool> {
    Ok(dominance::is_reachable(
        memo_for(call, &[block.into()])?,
        block,
    )?)
}

fn op_is_equivalent(
    call: &mut Call,
    left: Op,
    right: Op,
    Plain(flags): Plain<Flags>,
) -> Result<bool> {
    call.needs_worker_if(!Node::Op(left).is_small() || !Node::Op(right).is_small())?;
    Ok(Equivalence::from(flags).holds(left, right))
}

fn op_structural_hash(call: &mut Call, op: Op, Plain(flags): Plain<Flags>) -> Result<u64> {
    call.collect(op.operands().chain(op.results()))?;
    Ok(Equivalence::from(flags).hash(op))
}
