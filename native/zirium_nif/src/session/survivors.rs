//! Which handles outlast a pass or a driver.

use super::handles::{Held, Table};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use zirium_mlir::ir::witness::{Fate, Witness};
use zirium_mlir::{Attribute, Node, Op, OpName};

/// How we learn what a run erases.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Erasures {
    /// Only callbacks change the IR, and the table hears of each change.
    Direct,
    /// The driver tells a [`Witness`]. With `rollback` it may bring back what a pattern erased.
    Reported { rollback: bool },
    /// Nothing is made, so no address is used again, and what is there afterwards has survived.
    Evident,
    /// Only a module's body and symbols can be recognised afterwards.
    Unknown,
}

/// What tells that a node which a driver could have erased is still the same one.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Symbol(Op, OpName, Attribute),
    ModuleBody(Op),
}

/// The handles beneath the root of a run. Without any, nothing here costs anything.
pub struct Survivors {
    root: Op,
    erasures: Erasures,
    held: Vec<Held>,
    witness: Option<Arc<Witness>>,
    identities: FxHashMap<Identity, Node>,
}

impl Survivors {
    pub fn beneath(root: Op, erasures: Erasures, table: &mut Table) -> Self {
        let stays = |node: &Node| *node == root.into() || node.parent() == Some(root.into());
        let known = table.known_in(root.into()).into_iter();
        let held = table.hold(known.filter(|it| !stays(it)).collect());
        let nodes = || held.iter().map(|it| it.node);
        let (mut witness, mut identities) = (None, FxHashMap::default());
        match erasures {
            Erasures::Direct => {}
            Erasures::Reported { .. } => witness = (!held.is_empty()).then(|| Witness::of(nodes())),
            Erasures::Evident => nodes().for_each(|it| table.lose_held(it, false)),
            Erasures::Unknown => {
                identities.extend(nodes().filter_map(|it| Some((identity(it, root)?, it))));
                nodes().for_each(|it| table.lose_held(it, true));
            }
        }
        Self {
            root,
            erasures,
            held,
            witness,
            identities,
        }
    }

    pub fn witness(&self) -> Option<Arc<Witness>> {
        self.witness.clone()
    }

    pub fn settle(mut self, table: &mut Table) {
        match (self.erasures, self.witness.take()) {
            (Erasures::Direct, _) => table.settle(self.held, |_, present| present),
            (Erasures::Reported { rollback }, Some(witness)) => {
                catch_up(&witness, table);
                // A folder may erase something behind the driver's back.
                let found = self.still_there();
                table.settle(self.held, |node, present| match witness.fate(node) {
                    Fate::Restored(copy) => Some(copy),
                    Fate::Untouched if rollback || present.is_some() => found.get(&node).copied(),
                    _ => None,
                });
            }
            (Erasures::Reported { .. }, None) => {}
            (Erasures::Evident, _) => {
                let found = self.still_there();
                table.settle(self.held, |node, _| found.get(&node).copied());
            }
            (Erasures::Unknown, _) => {
                let found = self.recognised();
                table.settle(self.held, |node, _| found.get(&node).copied());
            }
        }
    }

    /// The held nodes whose addresses are in use beneath the root.
    fn still_there(&self) -> FxHashSet<Node> {
        let mut missing: FxHashSet<_> = self.held.iter().map(|it| it.node).collect();
        let mut found = FxHashSet::default();
        // Those that programs keep, such as functions and their arguments, are near the top.
        let mut pending = std::collections::VecDeque::from([Node::Op(self.root)]);
        while !missing.is_empty()
            && let Some(node) = pending.pop_front()
        {
            found.extend(missing.take(&node));
            match node {
                Node::Op(op) => pending.extend(
                    op.results()
                        .map(Node::Value)
                        .chain(op.regions().map(Node::Region)),
                ),
                Node::Region(region) => pending.extend(region.blocks().map(Node::Block)),
                Node::Block(block) if !missing.is_empty() => {
                    pending.extend(
                        block
                            .arguments()
                            .map(Node::Value)
                            .chain(block.ops().map(Node::Op)),
                    );
                }
                _ => {}
            }
        }
        found
    }

    /// Each held node that has an identity, and the node that has it now.
    fn recognised(&mut self) -> FxHashMap<Node, Node> {
        let (root, mut found) = (self.root, FxHashMap::default());
        let mut pending: Vec<Node> = root.children().map(Node::Op).collect();
        pending.extend(root.body().map(Node::Block));
        while !self.identities.is_empty()
            && let Some(node) = pending.pop()
        {
            let original = identity(node, root).and_then(|it| self.identities.remove(&it));
            found.extend(original.zip(Some(node)));
            if let Node::Op(op) = node
                && op.name().is_symbol_table()
            {
                pending.extend(op.children().map(Node::Op));
            }
        }
        found
    }
}

/// Makes stale the handles of what the driver has erased since it last called back.
pub fn catch_up(witness: &Witness, table: &mut Table) {
    for (node, fate) in witness.take_news() {
        table.lose_held(node, fate == Fate::Unknown);
    }
}

fn identity(node: Node, root: Op) -> Option<Identity> {
    match node {
        Node::Op(op) if op.parent()?.name().is_symbol_table() => {
            Some(Identity::Symbol(op, op.name(), op.symbol_name()?))
        }
        Node::Block(block) if root.is_module() && root.body() == Some(block) => {
            Some(Identity::ModuleBody(root))
        }
        _ => None,
    }
}
