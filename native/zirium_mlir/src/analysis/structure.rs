//! Who uses what, and who calls whom.

use crate::ffi::utilities::{self, SliceOptions};
use crate::{Block, Node, Op, Result, Value, ensure, refuse};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;

pub struct CallGraph {
    /// Each call, the callable around it, and the one that it calls.
    pub calls: Vec<(Op, Option<Op>, Option<Op>)>,
    /// The callables with bodies that call each other, and whether they recurse. Callees come first.
    pub components: Vec<(Vec<Op>, bool)>,
}

/// `root` must verify.
pub fn call_graph(root: Op) -> CallGraph {
    let (calls, components) = (RefCell::new(Vec::new()), RefCell::new(Vec::new()));
    utilities::call_graph(
        root,
        |call, caller, callee| calls.borrow_mut().push((call, caller, callee)),
        |callables, has_cycle| {
            if !callables.is_empty() {
                components
                    .borrow_mut()
                    .push((callables.to_vec(), has_cycle));
            }
        },
    );
    CallGraph {
        calls: calls.take(),
        components: components.take(),
    }
}

/// The values that are live into a block, and out of it.
type Live = (Vec<Value>, Vec<Value>);

/// `root` must verify. Values are in the order of the IR, after any from above `root`.
pub fn live_values(root: Op) -> Vec<(Block, Live)> {
    let mut ranks = FxHashMap::default();
    let mut rank = |node| {
        let next = ranks.len();
        ranks.entry(node).or_insert(next);
    };
    let from_above = Node::Op(root).uses_of_outside();
    from_above.into_iter().for_each(|it| rank(it.used));
    Node::Op(root).walk(&mut rank);

    let in_order = |values: &[Value]| {
        let mut values = values.to_vec();
        values.sort_by_key(|&it| ranks.get(&it.into()));
        values
    };
    let found = RefCell::new(Vec::new());
    utilities::live_values(root, |block, entering, leaving| {
        let live = (in_order(entering), in_order(leaving));
        found.borrow_mut().push((block, live));
    });
    found.take()
}

/// The IR need not verify. `admits` says which ops belong, and the slice ends at the others.
pub fn slice(start: Node, options: SliceOptions, admits: impl Fn(Op) -> bool) -> Result<Vec<Op>> {
    let from = match start {
        Node::Op(op) => (Some(op), None),
        Node::Value(value) => (None, Some(value)),
        _ => refuse!("a slice starts from an op or a value, got {start}"),
    };
    let whole = RefCell::new(Ok(()));
    let found = utilities::slice(from, options, |op| {
        let checked = options.backward.then(|| Node::Op(op).check_whole());
        match checked {
            Some(Err(error)) => {
                *whole.borrow_mut() = Err(error);
                false
            }
            _ => admits(op),
        }
    });
    whole.into_inner()?;
    match found {
        Some(found) => Ok(found),
        None => refuse!("MLIR cannot follow the operands of {start}"),
    }
}

/// Each op once, after those that it uses, or `None` for a cycle. The IR need not verify.
pub fn topological_order(mut ops: Vec<Op>) -> Result<Option<Vec<Op>>> {
    let mut seen = FxHashSet::default();
    ops.retain(|&op| seen.insert(op));
    for &op in &ops {
        Node::Op(op).check_whole()?;
        let mut around = Node::Op(op).ancestry().skip(1).filter_map(Node::as_op);
        ensure!(
            !around.any(|it| seen.contains(&it)),
            "'{}' is inside another of the ops to sort",
            op.name()
        );
    }
    let mut sorted = Vec::new();
    Ok(utilities::sort_topologically(&ops, &mut sorted).then_some(sorted))
}
