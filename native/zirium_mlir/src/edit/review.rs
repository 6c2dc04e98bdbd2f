//! Verifying what a pattern touched, before its driver meets it.

use super::dominance::{can_bypass, stranded_users};
use super::{CAST, Editor, Mode, Point};
use crate::ir::{OpState, is_in_reach};
use crate::{Node, Op, Region, Result, Type, Value, ensure};

impl Editor {
    /// Ends a callback's work: finalizes what it left open, and verifies what it touched.
    ///
    /// A driver cannot be stopped, and would crash on an invalid op. So each one is swapped for an
    /// inert cast, unless it is `root` or lies around it, and the caller must fail the run.
    pub fn finish(&mut self, root: Op) -> Result<()> {
        self.review(root, false)
    }

    /// Starts a greedy pattern's work inside `parent`. The driver's root is the nearest op at or
    /// around that which is isolated from above, or lies further out.
    pub fn begin_greedy(&mut self, parent: Op) {
        let mut around = std::iter::successors(Some(parent), |op| op.parent());
        let isolated = around.find(|op| op.name().is_isolated_from_above());
        self.around = Some(isolated.unwrap_or(parent));
    }

    /// Like `finish`, for the greedy driver. That goes on to walk the blocks of the root and of
    /// the ops around it, so one of those that is invalid loses its blocks.
    pub fn finish_greedy(&mut self) -> Result<()> {
        self.around
            .take()
            .map_or(Ok(()), |root| self.review(root, true))
    }

    /// Keeps the root out of what is about to be erased.
    pub(super) fn step_out_of(&mut self, node: Node) {
        if self.around.is_some_and(|root| node.contains(root.into())) {
            self.around = node.ancestry().skip(1).find_map(Node::as_op);
        }
    }

    fn review(&mut self, mut root: Op, may_empty: bool) -> Result<()> {
        self.finalize_modifications();
        let (top, mut first_error) = (Node::Op(root).top(), None);
        self.touch_stranded_users();
        while !self.touched.is_empty() {
            let mut ops: Vec<_> = self.touched.iter().copied().collect();
            let touched_directly = ops.len();
            for index in 0..touched_directly {
                note_neighbours(ops[index], &mut ops);
            }
            self.touched.extend(&ops[touched_directly..]);
            // An op's verifier takes for granted that those inside it have verified.
            ops.sort_by_cached_key(|&op| std::cmp::Reverse(Node::Op(op).depth()));
            for op in ops {
                // Disarming one op may have erased another.
                if !self.touched.remove(&op) || Node::Op(op).top() != top {
                    continue;
                }
                let Err(error) = verify_in_place(op, top, first_error.is_none()) else {
                    continue;
                };
                first_error.get_or_insert(error);
                if !Node::Op(op).contains(root.into()) {
                    self.disarm(op)?;
                } else if may_empty {
                    self.empty(op);
                    // It may have held `root`.
                    root = op;
                }
            }
        }
        first_error.map_or(Ok(()), Err)
    }

    fn touch_stranded_users(&mut self) {
        for op in std::mem::take(&mut self.rewired) {
            // What is no longer among the touched ops has been erased.
            if self.touched.contains(&op) {
                self.touched.extend(op.regions().flat_map(stranded_users));
            }
        }
    }

    /// Notes all that may become invalid when `node` moves.
    pub(super) fn note_moved(&mut self, node: Node) {
        if self.is_converting() {
            self.note_branches(node);
            self.suspects
                .extend(node.ancestry().skip(1).find_map(Node::as_op));
        }
        if self.mode != Mode::Immediate {
            return;
        }
        node.walk(&mut |node| match node {
            Node::Op(op) => _ = self.touched.insert(op),
            used => self.touch_users(used),
        });
        if let Node::Op(op) = node
            && op.next().is_none()
        {
            self.touched.extend(op.parent());
        }
    }

    fn disarm(&mut self, op: Op) -> Result<()> {
        let name = op.context().op_name(CAST)?;
        let mut types: Vec<_> = op.results().map(Value::ty).collect();
        types.push(Type::none(op.context()));
        let results = Some(&types[..]);
        let state = OpState::new(name, op.location());
        let cast = OpState { results, ..state }.create()?;
        self.insert_op(cast, Point::before(op)?)?;

        self.empty(op);
        // The driver looks at the operands of what is erased, and these may be empty.
        Node::Op(op).drop_references();
        let values: Vec<_> = cast.results().take(op.result_count()).collect();
        self.replace_op(op, &values, |_| {})?;
        self.touched.remove(&cast);
        Ok(())
    }

    /// Erases all that is in `op` from the inside out, since MLIR would follow its branches.
    fn empty(&mut self, op: Op) {
        let mut inside = Vec::new();
        for region in op.regions().map(Node::Region) {
            for crossing in region.uses_from_outside() {
                self.touched.insert(crossing.user);
                crossing.sever();
            }
            region.drop_references();
            region.walk(&mut |node| inside.push(node));
        }
        self.rewriter.clear_point();
        for node in inside.into_iter().rev() {
            match node {
                Node::Op(op) => {
                    self.touched.remove(&op);
                    self.matched.take_if(|matched| *matched == op);
                    self.rewriter.erase_op(op);
                }
                Node::Block(block) => self.rewriter.erase_block(block),
                Node::Region(_) | Node::Value(_) => {}
            }
        }
    }
}

/// Adds the ops that a change to `op` can make invalid without touching them.
fn note_neighbours(op: Op, ops: &mut Vec<Op>) {
    if op.next().is_none() && !op.name().is_isolated_from_above() {
        ops.extend(
            op.parent()
                .filter(|it| it.name().needs_terminators() || has_branches(*it)),
        );
        ops.extend(op.previous().filter(ends_block));
    }
    ops.extend(
        op.regions()
            .flat_map(Region::blocks)
            .filter_map(|it| it.last_op()),
    );
}

fn has_branches(op: Op) -> bool {
    op.regions().any(|region| region.blocks().nth(1).is_some())
}

fn ends_block(op: &Op) -> bool {
    op.name().is_terminator() || op.successor_count() > 0
}

/// `trusts_inside` says that every op inside `op` is valid.
fn verify_in_place(op: Op, top: Node, trusts_inside: bool) -> Result<()> {
    let name = op.name();
    let values = op.operands().map(Node::Value);
    for used in values.chain(op.successors().map(Node::Block)) {
        if !is_in_reach(used, op) {
            ensure!(
                used.top() == top,
                "'{name}' uses {used} that is not in the IR"
            );
            crate::refuse!("'{name}' uses {used} that is out of its reach");
        }
    }
    if let Some(value) = op.operands().find(|&value| can_bypass(value, op)) {
        let value = Node::Value(value);
        crate::refuse!("'{name}' uses {value} from a block that does not dominate it");
    }
    ensure!(
        op.successor_count() == 0 || op.next().is_none(),
        "'{name}' has successors, but does not end its block"
    );
    op.verify_shallow()?;
    op.verify_regions_shallow()?;
    // For these it would take as long as verifying all that is in them.
    let is_large = name.is_isolated_from_above() || name.is_symbol_table();
    if trusts_inside && op.region_count() > 0 && !is_large {
        op.verify_against_regions()?;
    }
    Ok(())
}
