//! MLIR's dominance analyses, on IR that need not verify.

use super::Memo;
use crate::ffi::analysis::Dominance;
use crate::{Block, Node, Op, Region, Result, Value, ensure, refuse};
use rustc_hash::FxHashMap;

/// The regions around `nodes` that MLIR is yet to build a tree for, and that must be checked first.
pub fn unchecked_regions(memo: &mut Memo, nodes: &[Node]) -> Vec<Region> {
    let around = nodes.iter().flat_map(|it| it.ancestry());
    let regions = around.filter_map(|it| it.as_block()?.region());
    let branching = regions.filter(|it| it.blocks().nth(1).is_some());
    branching
        .filter(|it| !memo.closed_regions().contains(it))
        .collect()
}

/// Two ops or two blocks. Each dominates itself, and all that is in it.
pub fn dominates(memo: &mut Memo, first: Node, second: Node, post: bool) -> Result<bool> {
    let known = analysis(memo, &[first, second])?;
    Ok(match (first, second) {
        (Node::Op(a), Node::Op(b)) if a.block().is_none() || b.block().is_none() => {
            a.block().is_none()
        }
        (Node::Op(a), Node::Op(b)) => known.of_op(a, b, post),
        (Node::Block(a), Node::Block(b)) => known.of_block(a, b, post),
        _ => refuse!("dominance is asked of two ops or two blocks, got {first} and {second}"),
    })
}

/// Whether `op` may use the value.
pub fn value_dominates(memo: &mut Memo, value: Value, op: Op) -> Result<bool> {
    let known = analysis(memo, &[value.into(), op.into()])?;
    let is_top = |op: Op| op.block().is_none();
    Ok(!is_top(op) && !value.defining_op().is_some_and(is_top) && known.of_value(value, op))
}

pub fn is_reachable(memo: &mut Memo, block: Block) -> Result<bool> {
    Ok(analysis(memo, &[block.into()])?.is_reachable(block))
}

/// `None` if no region holds both, or if control cannot reach one of them.
pub fn nearest_common(memo: &mut Memo, first: Block, second: Block) -> Result<Option<Block>> {
    let known = analysis(memo, &[first.into(), second.into()])?;
    let around = |block: Block| Node::Block(block).ancestry().filter_map(Node::as_block);
    let by_region: FxHashMap<_, _> = around(first).map(|it| (it.region(), it)).collect();
    let siblings = around(second).find_map(|it| Some((*by_region.get(&it.region())?, it)));
    Ok(match siblings {
        Some((a, b)) if a == b => Some(a),
        Some((a, b)) if known.is_reachable(a) && known.is_reachable(b) => known.common(a, b),
        _ => None,
    })
}

fn analysis<'a>(memo: &'a mut Memo, nodes: &[Node]) -> Result<&'a Dominance> {
    let top = nodes[0].top();
    for node in nodes {
        ensure!(
            node.top() == top,
            "{} and {node} are not in the same IR",
            nodes[0]
        );
    }
    ensure!(
        top.as_op().is_some(),
        "dominance is asked of what is in an op: insert {top} first"
    );
    for region in unchecked_regions(memo, nodes) {
        check_closed(region)?;
        memo.closed_regions().insert(region);
    }
    Ok(memo.dominance(top))
}

/// The analyses follow branches both ways, and take for granted that they stay in the region.
fn check_closed(region: Region) -> Result<()> {
    let is_local = |block: Block| block.region() == Some(region);
    for block in region.blocks() {
        let ends = |op: Op| op.next().is_none() && op.block().is_some_and(is_local);
        let stays = |op: Op| op.is_whole() && op.successors().all(is_local);
        let mut branches = block.users().into_iter().chain(block.last_op());
        if let Some(op) = branches.find(|&it| !ends(it) || !stays(it)) {
            let name = op.name();
            refuse!(
                "dominance is undefined: '{name}' does not end a block of the region that it branches in"
            );
        }
    }
    Ok(())
}
