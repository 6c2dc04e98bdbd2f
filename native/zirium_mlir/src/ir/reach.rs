//! Which values and blocks an op may use, dominance aside.

use crate::{Block, Node, Op, Region, Result};
use rustc_hash::FxHashSet;

/// A successor is a later block of the user's region. A value is from that region or one around it.
pub(crate) fn is_in_reach(used: Node, user: Op) -> bool {
    let home = used.ancestry().find(|it| matches!(it, Node::Region(_)));
    let mut around = Node::Op(user).ancestry().skip(1);
    match (used, home) {
        (Node::Block(block), Some(Node::Region(region))) => {
            around.nth(1) == home && region.first_block() != Some(block)
        }
        _ => around
            .take_while(|it| !matches!(it, Node::Op(op) if op.name().is_isolated_from_above()))
            .any(|it| Some(it) == home),
    }
}

/// MLIR's verifier skips the operands in an unreachable block, and its passes then free them.
pub(super) fn check_unreachable_blocks(root: Op) -> Result<()> {
    let blocks = root
        .branching_regions()
        .into_iter()
        .flat_map(unreachable_blocks);
    for op in blocks.flat_map(Block::ops) {
        let mut values = op.operands().map(Node::Value);
        if let Some(used) = values.find(|&it| !is_in_reach(it, op)) {
            return Err(op.invalid(&format!("uses {used} that is out of its reach")));
        }
    }
    Ok(())
}

fn unreachable_blocks(region: Region) -> impl Iterator<Item = Block> {
    let (mut pending, mut reached) = (Vec::from_iter(region.first_block()), FxHashSet::default());
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            pending.extend(block.last_op().into_iter().flat_map(Op::successors));
        }
    }
    region.blocks().filter(move |it| !reached.contains(it))
}
