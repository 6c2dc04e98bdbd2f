//! What a conversion with rollback has replaced so far. MLIR knows, but does not tell, and it
//! crashes or loops when something is replaced twice or by itself.
//!
//! Most patterns replace their own op with ops that they have just made, which needs no look-up.
//! So this is a log, and it is indexed only when a question is asked.

use crate::{Node, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cell::RefCell;

#[derive(Default)]
pub(super) struct Retired {
    /// An op that is gone, or a value and one of those that replace it.
    log: Vec<(Node, Option<Value>)>,
    /// Those of the ops that have something inside them.
    containers: FxHashSet<Node>,
    index: RefCell<Index>,
}

#[derive(Default)]
struct Index {
    /// Where each node's entries start.
    starts: FxHashMap<Node, usize>,
    length: usize,
}

impl Retired {
    fn start_of(&self, node: Node) -> Option<usize> {
        let index = &mut *self.index.borrow_mut();
        for (position, (node, _)) in self.log.iter().enumerate().skip(index.length) {
            index.starts.entry(*node).or_insert(position);
        }
        index.length = self.log.len();
        index.starts.get(&node).copied()
    }

    /// For an op or a value.
    pub fn contains(&self, node: Node) -> bool {
        self.start_of(node).is_some()
    }

    pub fn container_around(&self, node: Node) -> Option<Node> {
        if self.containers.is_empty() {
            return None;
        }
        node.ancestry().find(|it| self.containers.contains(it))
    }

    pub fn insert(&mut self, node: Node, replacements: &[Value]) {
        if !node.is_leaf() {
            self.containers.insert(node);
        }
        match replacements {
            [] => self.log.push((node, None)),
            _ => self
                .log
                .extend(replacements.iter().map(|&it| (node, Some(it)))),
        }
    }

    /// Whether following replacements from `start` arrives at a value that `is_goal`.
    pub fn leads_to(&self, start: &[Value], is_goal: impl Fn(Value) -> bool) -> bool {
        let mut pending = SmallVec::<[Value; 4]>::from(start);
        let mut followed = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if is_goal(value) {
                return true;
            }
            if let Some(start) = self.start_of(value.into())
                && followed.insert(value)
            {
                let own = self.log[start..]
                    .iter()
                    .take_while(|it| it.0 == value.into());
                pending.extend(own.filter_map(|it| it.1));
            }
        }
        false
    }
}

impl super::Editor {
    /// A point that `roll_back` can return to.
    pub fn mark(&self) -> usize {
        self.retired.log.len()
    }

    pub fn roll_back(&mut self, mark: usize) {
        let Retired {
            log,
            containers,
            index,
        } = &mut self.retired;
        let index = index.get_mut();
        index.length = index.length.min(mark);
        for (node, _) in log.drain(mark.min(log.len())..) {
            if index.starts.get(&node).is_some_and(|&start| start >= mark) {
                index.starts.remove(&node);
            }
            containers.remove(&node);
        }
    }
}
