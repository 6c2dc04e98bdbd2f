//! Erasing and replacing.
//!
//! Each method takes `forget`, and calls it with a subtree just before that goes.

use super::dominance::can_bypass;
use super::{Editor, Mode, Point};
use crate::ir::is_in_reach;
use crate::{Block, Node, Op, OpOperand, Result, Value, ensure, refuse};
use rustc_hash::FxHashSet;

impl Editor {
    /// In a conversion the op's results may still have users, which are converted later.
    pub fn erase_op(&mut self, op: Op, forget: impl FnOnce(Node)) -> Result<()> {
        self.check_removable(op.into(), |_| self.is_converting())?;
        self.retire(op, |_| &[], forget);
        self.rewriter.erase_op(op);
        Ok(())
    }

    /// Outside a conversion the types must agree.
    pub fn replace_op(
        &mut self,
        op: Op,
        values: &[Value],
        forget: impl FnOnce(Node),
    ) -> Result<()> {
        if !self.is_converting() && op.result_count() == values.len() {
            op.results()
                .zip(values)
                .try_for_each(|(from, &to)| check_same_type(from, to))?;
        }
        self.replace_op_retyping(op, values, forget)
    }

    /// Whether `op` may go, with these existing values among its replacements.
    pub(crate) fn check_may_give_way(
        &self,
        op: Op,
        values: &[Value],
        will_be_emptied: bool,
    ) -> Result<()> {
        match values {
            [] if self.matched == Some(op) && (op.region_count() == 0 || will_be_emptied) => Ok(()),
            _ => self.check_replacement(op, op.result_count(), values),
        }
    }

    /// For a driver that verifies the users afterwards.
    pub(crate) fn replace_op_retyping(
        &mut self,
        op: Op,
        values: &[Value],
        forget: impl FnOnce(Node),
    ) -> Result<()> {
        self.check_replacement(op, values.len(), values)?;
        for (from, &to) in op.results().zip(values) {
            self.spare_wide_users(from, to);
        }
        self.note_users(op.results());
        self.retire(op, |index| &values[index..=index], forget);
        self.rewriter.replace_op(op, values);
        Ok(())
    }

    pub fn erase_block(&mut self, block: Block, forget: impl FnOnce(Node)) -> Result<()> {
        ensure!(block.region().is_some(), "the block is in no region");
        self.check_removable(block.into(), |_| false)?;
        self.note_reshaped(block.parent());
        if self.defers_erasure() {
            self.retired.insert(block.into(), &[]);
        }
        self.prepare_removal(block.into(), forget);
        self.rewriter.erase_block(block);
        Ok(())
    }

    /// Moves the ops of `source` to `point`, with `arguments` for its own, and erases it.
    pub fn inline_block(
        &mut self,
        source: Block,
        point: Point,
        arguments: &[Value],
        forget: &mut impl FnMut(Node),
    ) -> Result<()> {
        self.check_may_alter(source.into())?;
        self.check_destination(source.into(), point.block.into())?;
        ensure!(source.region().is_some(), "the block is in no region");
        let expected = source.argument_count();
        ensure!(
            arguments.len() == expected,
            "the block has {expected} arguments, but {} values were given",
            arguments.len()
        );
        let mut users = source.users().into_iter();
        if let Some(user) = users.find(|&user| self.check_not_retired(user.into()).is_ok()) {
            refuse!("the block is still a successor of '{}'", user.name());
        }
        let is_own = |value| source.arguments().any(|argument| argument == value);
        ensure!(
            !self.leads_to(arguments, is_own),
            "a block's argument cannot replace an argument of the same block"
        );
        for (from, &to) in source.arguments().zip(arguments) {
            self.check_use_replacement(from, to)?;
            if self.is_converting() {
                self.check_inlined(from, to, source, point)?;
            }
        }

        self.note_reshaped(source.parent());
        self.note_users(source.arguments());
        source.ops().for_each(|op| self.note_touched(op));
        self.note_moved(source.into());
        for (from, &to) in source.arguments().zip(arguments) {
            self.note_forwarded(from, to);
            forget(from.into());
        }
        forget(source.into());
        let Point { block, before } = point;
        self.rewriter.inline_block(source, block, before, arguments);
        Ok(())
    }

    pub fn replace_all_uses(&mut self, from: Value, to: Value) -> Result<()> {
        if from != to {
            self.check_use_replacement(from, to)?;
            self.spare_wide_users(from, to);
            self.note_users([from].into_iter());
            self.note_forwarded(from, to);
            self.matched_changed |= from.defining_op() == self.matched;
            self.changed = true;
            self.rewriter.replace_uses(from, to);
        }
        Ok(())
    }

    fn check_use_replacement(&self, from: Value, to: Value) -> Result<()> {
        self.check_may_alter(from.into())?;
        ensure!(
            !self.retired.contains(from.into()),
            "{} was already replaced in this conversion",
            Node::Value(from)
        );
        self.check_in_same_ir(from.into(), &[to])?;
        if self.is_converting() {
            self.check_not_drivers_cast(from.defining_op())?;
            self.check_stand_in(to, from.defining_op())?;
        }
        ensure!(
            !self.leads_to(&[to], |value| value == from),
            "a value cannot be replaced with one that it replaces"
        );
        Ok(())
    }

    /// `count` is how many results `values` stand for.
    pub(crate) fn check_replacement(&self, op: Op, count: usize, values: &[Value]) -> Result<()> {
        let expected = op.result_count();
        ensure!(
            count == expected,
            "'{}' has {expected} results, but {count} replacements were given",
            op.name()
        );
        self.check_removable(op.into(), |_| true)?;
        let is_fresh = |it: &Value| {
            it.defining_op()
                .is_some_and(|it| it != op && self.fresh.contains(&it))
        };
        let is_outside =
            |it: &Value| op.region_count() == 0 || !Node::Op(op).contains((*it).into());
        if self.mode != Mode::Direct && values.iter().all(|it| is_fresh(it) && is_outside(it)) {
            return Ok(());
        }
        ensure!(
            !self.leads_to(values, |it| Node::Op(op).contains(it.into())),
            "'{}' cannot be replaced with a value that it defines",
            op.name()
        );
        self.check_in_same_ir(op.into(), values)?;
        if self.is_converting() {
            let mut values = values.iter();
            values.try_for_each(|&value| self.check_stand_in(value, Some(op)))?;
        }
        Ok(())
    }

    /// Whether following replacements, and the driver's casts, arrives at a value that `is_goal`.
    pub(super) fn leads_to(&self, start: &[Value], is_goal: impl Fn(Value) -> bool) -> bool {
        let (mut pending, mut seen) = (start.to_vec(), FxHashSet::default());
        while let Some(value) = pending.pop() {
            if is_goal(value) {
                return true;
            }
            if seen.insert(value) {
                pending.extend(self.retired.replacements_of(value));
                let cast = value.defining_op().filter(|&op| self.is_drivers_cast(op));
                pending.extend(cast.into_iter().flat_map(Op::operands));
            }
        }
        false
    }

    /// A driver remembers replacements, so they must not be in something that may be discarded.
    fn check_in_same_ir(&self, replaced: Node, values: &[Value]) -> Result<()> {
        if self.mode != Mode::Direct {
            let top = replaced.top();
            if let Some(&stray) = values.iter().find(|&&it| Node::Value(it).top() != top) {
                refuse!(
                    "the replacement, {}, is not in the IR: insert it first",
                    Node::Value(stray)
                );
            }
        }
        Ok(())
    }

    /// `may_stay_in_use` is asked about the op's own results.
    fn check_removable(&self, node: Node, may_stay_in_use: impl Fn(Value) -> bool) -> Result<()> {
        self.check_may_alter(node)?;
        if self.is_script.is_some() {
            let mut inside = Vec::new();
            node.walk_ops(&mut |op| inside.push(Node::Op(op)));
            self.check_not_script(inside.into_iter())?;
        }
        if self.is_converting() {
            self.check_departure(node)?;
        }
        if matches!(node, Node::Op(op) if node.is_leaf() && op.results().all(&may_stay_in_use)) {
            return Ok(());
        }
        for crossing in node.uses_from_outside() {
            let excused = matches!(crossing.used, Node::Value(value)
                if crossing.used.parent() == Some(node) && may_stay_in_use(value));
            // With rollback, uses that are about to be replaced or erased look like any other.
            let is_going = || {
                self.retired.contains(crossing.used)
                    || self.retired.contains(crossing.user.into())
                    || self.check_not_retired(crossing.user.into()).is_err()
            };
            ensure!(
                excused || (self.defers_erasure() && is_going()),
                "cannot erase {node}: '{}' still uses {}",
                crossing.user.name(),
                crossing.used
            );
        }
        Ok(())
    }

    pub(crate) fn retire<'a>(
        &mut self,
        op: Op,
        replacements: impl Fn(usize) -> &'a [Value],
        forget: impl FnOnce(Node),
    ) {
        if self.defers_erasure() {
            self.retired.insert(op.into(), &[]);
            for (index, result) in op.results().enumerate() {
                let is_fresh =
                    |it: &Value| it.defining_op().is_some_and(|it| self.fresh.contains(&it));
                self.has_forwarded |= !replacements(index).iter().all(is_fresh);
                self.retired.insert(result.into(), replacements(index));
            }
        }
        // An op's verifier may look at its terminators.
        if (self.mode == Mode::Immediate || self.matched != Some(op)) && op.next().is_none() {
            self.note_reshaped(op.parent());
        }
        self.prepare_removal(op.into(), forget);
    }

    fn prepare_removal(&mut self, node: Node, forget: impl FnOnce(Node)) {
        self.changed = true;
        let removed = self.matched.take_if(|op| node.contains((*op).into()));
        self.matched_changed |= removed.is_some();
        self.fresh.clear();
        let is_leaf = node.is_leaf();
        self.reshaped |= !is_leaf;
        if !is_leaf || self.around.map(Node::Op) == Some(node) {
            self.step_out_of(node);
        }
        self.being_modified.retain(|&op| !node.contains(op.into()));
        if !self.touched.is_empty() {
            node.walk_ops(&mut |op| _ = self.touched.remove(&op));
        }
        // The rewriter would follow an insertion point left over from an earlier change.
        self.rewriter.clear_point();
        forget(node);
        // MLIR frees ops last to first and regions first to last, as if none were then in use.
        if self.mode == Mode::Direct && !is_leaf {
            node.drop_references();
        }
    }

    fn note_forwarded(&mut self, from: Value, to: Value) {
        self.fresh.clear();
        if self.defers_erasure() {
            self.has_forwarded = true;
            self.retired.insert(from.into(), &[to]);
        }
    }

    /// The greedy driver looks at all of an op's operands each time that it hears of one, which is
    /// quadratic. So it hears ever more rarely of an op with very many, and meets it next sweep.
    fn spare_wide_users(&mut self, from: Value, to: Value) {
        const WIDE: usize = 256;
        if self.around.is_none() || from.ty() != to.ty() {
            return;
        }
        let is_wide = |it: &OpOperand| it.owner().operand_count() > WIDE;
        for operand in from.uses().filter(is_wide).collect::<Vec<_>>() {
            let user = operand.owner();
            let changes = self.wide_users.entry(user).or_default();
            *changes += 1;
            if !changes.is_power_of_two() && is_in_reach(to.into(), user) && !can_bypass(to, user) {
                user.set_operand_at(operand.index(), to);
            }
        }
    }

    fn note_users(&mut self, values: impl Iterator<Item = Value>) {
        if self.mode == Mode::Immediate {
            values.for_each(|value| self.touch_users(value.into()));
        }
    }
}

fn check_same_type(from: Value, to: Value) -> Result<()> {
    ensure!(
        from.ty() == to.ty(),
        "{} has type {}, but its replacement has type {}",
        Node::Value(from),
        from.ty(),
        to.ty()
    );
    Ok(())
}
