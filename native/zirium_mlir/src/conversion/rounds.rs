//! A large module is converted a few functions at a time, where nothing can tell.
//!
//! The driver's tables, and the old ops that it keeps until its end, then stay in the CPU's cache.
//! That saves `defpat` a fifth of its time on the mixed workload.

use super::{Body, Pattern};
use crate::rewrite::Snapshot;
use crate::{Op, OpName};
use once_cell::unsync::OnceCell;
use rustc_hash::FxHashSet;

/// A round takes ops of the module until it has this many, with those inside them.
const ROUND_SIZE: usize = 512;

/// What the driver is given in one call.
#[derive(Default)]
pub(super) struct Round {
    pub ops: Vec<Op>,
    /// The ops that outlast the round, and hold all that it changes.
    pub trees: Vec<Op>,
    /// The ops that the round begins with, at any depth.
    originals: Vec<Op>,
    original_set: OnceCell<FxHashSet<Op>>,
}

impl Round {
    pub fn whole(root: Op, ops: Vec<Op>, snapshot: &Snapshot) -> Self {
        Self {
            ops,
            trees: vec![root],
            originals: snapshot.ops().map(|(op, ..)| op).collect(),
            original_set: OnceCell::new(),
        }
    }

    /// False of an op that the run has made.
    pub fn began_with(&self, op: Op) -> bool {
        let index = || self.originals.iter().copied().collect();
        self.original_set.get_or_init(index).contains(&op)
    }
}

/// The ops that the patterns may replace. `None` if one may be tried on any op, or may look or
/// reach further than the uses of values lead.
pub(super) fn local_roots(patterns: &[Pattern]) -> Option<FxHashSet<OpName>> {
    let mut roots = FxHashSet::default();
    for pattern in patterns {
        match pattern {
            Pattern::Rooted {
                root,
                body: Body::Rename { .. },
                ..
            } => roots.extend([*root]),
            Pattern::Declared { patterns, .. } => {
                for pattern in patterns {
                    roots.insert(pattern.root_name()?);
                }
            }
            // A function is changed in place.
            Pattern::Structural { .. } => {}
            Pattern::Rooted { .. } | Pattern::Llvm { .. } => return None,
        }
    }
    Some(roots)
}

/// Deals the ops of `module` out, unless values link them or a pattern may replace one.
pub(super) fn divide(
    module: Op,
    roots: &FxHashSet<OpName>,
    snapshot: &Snapshot,
) -> Option<Vec<Round>> {
    let stands_alone =
        |op: Op| op.operand_count() + op.result_count() == 0 && !roots.contains(&op.name());
    if !(stands_alone(module) && module.children().all(stands_alone)) {
        return None;
    }
    let (mut rounds, mut round) = (Vec::new(), Round::default());
    let mut children = module.children().peekable();
    for (op, ..) in snapshot.ops().skip(1) {
        if children.next_if_eq(&op).is_some() {
            if round.originals.len() >= ROUND_SIZE {
                rounds.push(std::mem::take(&mut round));
            }
            round.ops.push(op);
            round.trees.push(op);
        }
        round.originals.push(op);
    }
    rounds.push(round);
    Some(rounds)
}
