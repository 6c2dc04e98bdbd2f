//! Inserting and moving ops and blocks.

use super::{Editor, Mode, Point};
use crate::{Block, Node, Op, Region, Result, ensure};

impl Editor {
    /// Puts an op that is new to this editor's IR at `point`, taking it out of any other block.
    pub fn insert_op(&mut self, op: Op, point: Point) -> Result<()> {
        self.check_destination(op.into(), point.block.into())?;
        if point.before == Some(op) {
            return Ok(());
        }
        if self.is_converting() {
            self.check_newcomer(op.into(), point.block)?;
        }
        op.unlink();
        self.rewriter.insert_op(op, point.block, point.before);
        if self.fresh.len() == self.fresh.inline_size() {
            self.fresh.remove(0);
        }
        self.fresh.push(op);
        self.note_touched(op);
        self.note_edges(op);
        if op.region_count() > 0 {
            self.announce(&op.regions().map(Node::Region).collect::<Vec<_>>());
        }
        Ok(())
    }

    /// Moves an op within this editor's IR.
    pub fn move_op(&mut self, op: Op, point: Point) -> Result<()> {
        self.check_may_alter(op.into())?;
        self.check_destination(op.into(), point.block.into())?;
        Point::before(op)?;
        if point.before != Some(op) {
            self.note_moved(op.into());
            self.rewriter.move_op(op, point.block, point.before);
            self.note_touched(op);
            self.note_edges(op);
        }
        Ok(())
    }

    /// Like `insert_op`. `before` must be in `region`, or `None` for its end.
    pub fn insert_block(
        &mut self,
        block: Block,
        region: Region,
        before: Option<Block>,
    ) -> Result<()> {
        self.check_may_alter(region.into())?;
        self.check_destination(block.into(), region.into())?;
        if before == Some(block) {
            return Ok(());
        }
        if self.is_converting() {
            self.check_new_tree(block.into(), region.into())?;
        }
        block.unlink();
        region.insert(block, before);
        self.announce(&[block.into()]);
        if self.is_converting() {
            self.note_branches(block.into());
        }
        self.note_reshaped(region.parent());
        Ok(())
    }

    /// Like `move_op`. `before` must be in `region`, or `None` for its end.
    pub fn move_block(
        &mut self,
        block: Block,
        region: Region,
        before: Option<Block>,
    ) -> Result<()> {
        self.check_may_alter(block.into())?;
        self.check_destination(block.into(), region.into())?;
        ensure!(block.region().is_some(), "the block is in no region");
        if before != Some(block) {
            self.note_reshaped(block.parent());
            self.note_moved(block.into());
            self.rewriter.move_block(block, region, before);
            self.note_reshaped(region.parent());
        }
        Ok(())
    }

    /// Moves the blocks of each of `donor`'s regions to the end of the same region of `taker`.
    pub(crate) fn move_regions(&mut self, donor: Op, taker: Op) -> Result<()> {
        for (from, to) in donor.regions().zip(taker.regions()) {
            while let Some(block) = from.first_block() {
                self.move_block(block, to, None)?;
            }
        }
        Ok(())
    }

    /// Takes an op out of its block. The caller then owns it.
    pub fn detach_op(&mut self, op: Op) -> Result<()> {
        ensure!(
            self.mode == Mode::Direct,
            "a pattern cannot detach an op: move it or erase it"
        );
        Point::before(op)?;
        op.unlink();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn check_destination(&self, moved: Node, destination: Node) -> Result<()> {
        ensure!(
            matches!(moved, Node::Op(op) if op.region_count() == 0) || !moved.contains(destination),
            "{moved} cannot be put inside itself"
        );
        self.check_not_retired(destination)
    }

    pub(crate) fn note_reshaped(&mut self, parent: Option<Op>) {
        parent.into_iter().for_each(|op| self.note_touched(op));
        if self.is_converting() {
            self.reshaped = true;
            self.suspects.extend(parent);
        } else if self.mode == Mode::Immediate {
            self.rewired.extend(parent);
        }
    }

    /// For an op that is new at its place, or has a new successor.
    pub(super) fn note_edges(&mut self, op: Op) {
        if self.mode == Mode::Immediate && op.successor_count() > 0 {
            self.note_reshaped(op.parent());
        }
    }

    /// Tells the driver of what came in with a new op or block, so that it visits those too.
    fn announce(&mut self, nodes: &[Node]) {
        if self.mode == Mode::Direct {
            return;
        }
        // A rollback goes backwards, and must free each op before any block whose arguments it uses.
        for node in nodes {
            node.walk(&mut |node| {
                if let Node::Block(block) = node {
                    self.rewriter.announce_block(block);
                }
            });
        }
        for node in nodes {
            node.walk_ops(&mut |op| {
                self.rewriter.announce_op(op);
                self.note_touched(op);
            });
        }
    }
}
