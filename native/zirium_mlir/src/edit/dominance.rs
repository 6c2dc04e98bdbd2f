//! Whether a value's block dominates its users, which MLIR's region simplifier takes on trust.
//!
//! `DominanceInfo` would cost a pass over the region for each pattern. This looks only at the
//! blocks between a value and its user. The order within a block is left to the verifier.

use crate::{Block, Node, Op, Region, Value};
use rustc_hash::FxHashSet;

/// Whether control can reach `user` without passing the block of `value`.
pub(super) fn can_bypass(value: Value, user: Op) -> bool {
    let home = Node::Value(value).ancestry().find_map(Node::as_block);
    home.is_some_and(|home| Search::new(home).can_bypass(user))
}

/// The ops that control can reach without passing the block in `region` of a value they use.
pub(super) fn stranded_users(region: Region) -> Vec<Op> {
    let mut stranded = Vec::new();
    for home in region.blocks().skip(1) {
        let mut search = Search::new(home);
        let values = home.arguments().chain(home.ops().flat_map(Op::results));
        let users = values.flat_map(Value::users);
        stranded.extend(users.filter(|&user| search.can_bypass(user)));
    }
    stranded
}

struct Search {
    home: Block,
    dominated: FxHashSet<Block>,
}

impl Search {
    fn new(home: Block) -> Self {
        let dominated = FxHashSet::default();
        Self { home, dominated }
    }

    fn can_bypass(&mut self, user: Op) -> bool {
        let region = self.home.region();
        let entry = region.and_then(Region::first_block);
        if entry.is_none_or(|entry| entry == self.home) {
            return false;
        }
        let mut around = Node::Op(user).ancestry().filter_map(Node::as_block);
        let mut pending = Vec::from_iter(around.find(|it| it.region() == region));
        while let Some(block) = pending.pop() {
            if Some(block) == entry {
                self.dominated.clear();
                return true;
            }
            if block != self.home && self.dominated.insert(block) {
                let predecessors = block.users().into_iter().filter_map(Op::block);
                pending.extend(predecessors.filter(|it| it.region() == region));
            }
        }
        false
    }
}
