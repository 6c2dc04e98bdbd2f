//! The slots that a run sets aside while MLIR may erase their nodes.

use super::{BORROWED, Table};
use rustc_hash::{FxHashMap, FxHashSet};
use zirium_mlir::Node;

/// A slot that a run has set aside. It stays taken until the run's end, even if its node goes.
pub struct Held {
    index: u32,
    /// The node that it had at the start.
    pub node: Node,
    /// A run around this one holds it too.
    is_shared: bool,
}

impl Table {
    /// Sets aside the slots of these nodes, until `settle`.
    pub fn hold(&mut self, nodes: FxHashSet<Node>) -> Vec<Held> {
        self.file_recent();
        let mut held = Vec::new();
        for node in nodes {
            let slots = self.aside.entry(node).or_default();
            let shared = slots.len();
            slots.extend(self.by_node.remove(&node.address()));
            let hold = |(position, &index)| Held {
                index,
                node,
                is_shared: position < shared,
            };
            held.extend(slots.iter().enumerate().map(hold));
        }
        held
    }

    /// Makes the held handles of a node stale, unless `settle` gives them another.
    pub fn lose_held(&mut self, node: Node, in_doubt: bool) {
        for index in self.aside.remove(&node).unwrap_or_default() {
            let slot = &mut self.slots[index as usize];
            (slot.node, slot.doubts) = (None, slot.doubts | u32::from(in_doubt));
        }
    }

    /// Ends a run. `outcome` gets each slot's first node and its present one, and gives its next.
    pub fn settle(
        &mut self,
        held: Vec<Held>,
        outcome: impl Fn(Node, Option<Node>) -> Option<Node>,
    ) {
        self.file_recent();
        // One slot's next node may have the address of another's present one.
        let mut next = Vec::with_capacity(held.len());
        for slot in &held {
            let present = self.slots[slot.index as usize].node.take();
            present.inspect(|it| _ = self.aside.remove(it));
            next.push(outcome(slot.node, present));
        }
        for (
            Held {
                index, is_shared, ..
            },
            node,
        ) in held.into_iter().zip(next)
        {
            match node {
                Some(node) if is_shared => self.aside.entry(node).or_default().push(index),
                Some(node) => {
                    // A callback may have made an op last, by giving it to something that does.
                    if let Some(lent) = self.by_node.insert(node.address(), index) {
                        let is_root = self.slots[lent as usize].is_root;
                        self.release(lent);
                        self.set_root(node, is_root);
                    }
                }
                None if is_shared => continue,
                None => {
                    self.release(index);
                    continue;
                }
            }
            let slot = &mut self.slots[index as usize];
            (slot.node, slot.doubts) = (node, slot.doubts & !1);
        }
        if self.aside.is_empty() {
            self.aside = FxHashMap::default();
        }
    }

    /// Whether a stale id may name something that is still there.
    pub fn is_in_doubt(&self, id: u64) -> bool {
        self.slots.get(id as u32 as usize).is_some_and(|slot| {
            let age = slot.generation.checked_sub(((id & !BORROWED) >> 32) as u32);
            age.is_some_and(|age| slot.doubts.checked_shr(age).is_some_and(|it| it & 1 == 1))
        })
    }
}
