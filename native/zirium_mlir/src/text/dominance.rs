//! MLIR's dominance analysis, with its preconditions checked.

use crate::ir::Memo;
use crate::{Node, Op, Result, ensure, refuse};

/// An op dominates itself and the ops within it. A value dominates the ops that may use it.
pub fn dominates(memo: &mut Memo, root: Op, first: Node, second: Op) -> Result<bool> {
    let (top, user) = (Node::Op(root), Node::Op(second));
    ensure!(
        top.contains(first) && top.contains(user),
        "dominance is asked of what is in the document"
    );
    // The analysis takes for granted that an op is in a block, which the root is not.
    let known = memo.dominance(top.top());
    Ok(match first {
        Node::Op(op) if op == root || second == root => op == root,
        Node::Op(op) => known.of_op(op, second, false),
        Node::Value(value) => second != root && known.of_value(value, second),
        Node::Block(_) | Node::Region(_) => refuse!("only an op or a value dominates an op"),
    })
}
