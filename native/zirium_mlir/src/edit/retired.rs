//! What a conversion with rollback has replaced so far. MLIR knows, but does not tell, and it
//! crashes or loops when something is replaced twice or by itself.

use crate::{Node, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

#[derive(Default)]
pub(super) struct Retired {
    /// For a value, what replaces it. For an op, nothing.
    entries: FxHashMap<Node, SmallVec<[Value; 1]>>,
    /// What the patterns now in progress added, any of which may be rolled back.
    undoable: Vec<Node>,
}

impl Retired {
    pub fn contains(&self, node: Node) -> bool {
        matches!(node, Node::Op(_)) && self.entries.contains_key(&node)
    }

    pub fn is_forwarded(&self, value: Value) -> bool {
        self.entries.contains_key(&value.into())
    }

    pub fn insert(&mut self, node: Node, replacements: &[Value]) {
        self.entries.insert(node, replacements.into());
        self.undoable.push(node);
    }

    /// Whether following replacements from `start` arrives at a value that `is_goal`.
    pub fn leads_to(&self, start: &[Value], is_goal: impl Fn(Value) -> bool) -> bool {
        let mut pending = SmallVec::<[Value; 4]>::from(start);
        let mut followed = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if is_goal(value) {
                return true;
            }
            if let Some(next) = self.entries.get(&value.into())
                && followed.insert(value)
            {
                pending.extend_from_slice(next);
            }
        }
        false
    }
}

impl super::Editor {
    /// A point that `roll_back` can return to.
    pub fn mark(&self) -> usize {
        self.retired.undoable.len()
    }

    pub fn roll_back(&mut self, mark: usize) {
        let Retired { entries, undoable } = &mut self.retired;
        for node in undoable.drain(mark.min(undoable.len())..) {
            entries.remove(&node);
        }
    }

    /// Says that no pattern is in progress, so nothing so far will be rolled back.
    pub fn settle(&mut self) {
        self.retired.undoable.clear();
    }
}
