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
    /// An op or a block that is gone, or a value and one of those that replace it.
    log: Vec<(Node, Option<Value>)>,
    /// The blocks, and those of the ops that have something inside them.
    containers: FxHashSet<Node>,
    index: RefCell<Index>,
    sources: RefCell<Sources>,
}

#[derive(Default)]
struct Sources {
    /// The entries that each value is the replacement in.
    positions: FxHashMap<Value, SmallVec<[usize; 2]>>,
    length: usize,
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

    pub fn has_containers(&self) -> bool {
        !self.containers.is_empty()
    }

    pub fn container_around(&self, node: Node) -> Option<Node> {
        if self.containers.is_empty() {
            return None;
        }
        node.ancestry().find(|it| self.containers.contains(it))
    }

    #[inline(always)]
    pub fn insert(&mut self, node: Node, replacements: &[Value]) {
        if matches!(node, Node::Block(_)) || matches!(node, Node::Op(_) if !node.is_leaf()) {
            self.containers.insert(node);
        }
        match replacements {
            [] => self.log.push((node, None)),
            _ => self
                .log
                .extend(replacements.iter().map(|&it| (node, Some(it)))),
        }
    }

    /// The values that replace `value`.
    pub fn replacements_of(&self, value: Value) -> impl Iterator<Item = Value> {
        let entries = self.start_of(value.into()).map(|start| &self.log[start..]);
        let entries = entries.into_iter().flatten();
        let own = entries.take_while(move |it| it.0 == value.into());
        own.filter_map(|it| it.1)
    }

    /// The values that `value` replaces.
    pub fn replaced_by(&self, value: Value) -> Vec<Value> {
        let sources = &mut *self.sources.borrow_mut();
        for (position, &(_, to)) in self.log.iter().enumerate().skip(sources.length) {
            to.inspect(|&to| sources.positions.entry(to).or_default().push(position));
        }
        sources.length = self.log.len();
        let positions = sources.positions.get(&value).into_iter().flatten();
        let source = |&position: &usize| match self.log[position].0 {
            Node::Value(source) => Some(source),
            _ => None,
        };
        positions.filter_map(source).collect()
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
            sources,
        } = &mut self.retired;
        let sources = sources.get_mut();
        sources.length = sources.length.min(mark);
        let index = index.get_mut();
        index.length = index.length.min(mark);
        for (node, to) in log.drain(mark.min(log.len())..) {
            if let Some(positions) = to.and_then(|to| sources.positions.get_mut(&to)) {
                positions.retain(|position| *position < mark);
            }
            if index.starts.get(&node).is_some_and(|&start| start >= mark) {
                index.starts.remove(&node);
            }
            containers.remove(&node);
        }
    }
}
