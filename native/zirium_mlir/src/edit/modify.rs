//! Changing ops in place.

use super::{Editor, Mode};
use crate::ir::Definition;
use crate::{Block, Location, Node, Op, Result, Type, Value, ensure, refuse};

impl Editor {
    /// `change` must leave the op as it was when it fails.
    pub fn modify<R>(&mut self, op: Op, change: impl FnOnce() -> Result<R>) -> Result<R> {
        if self.mode == Mode::Direct {
            return change();
        }
        self.start_modification(op)?;
        let result = change();
        self.end_modification(op, result.is_ok())?;
        result
    }

    pub fn start_modification(&mut self, op: Op) -> Result<()> {
        self.check_may_alter(op.into())?;
        self.check_not_drivers_cast(Some(op))?;
        if self.mode != Mode::Direct {
            self.being_modified.push(op);
            self.rewriter.start_modification(op);
        }
        Ok(())
    }

    /// Finalizes a modification, or cancels it.
    pub fn end_modification(&mut self, op: Op, keep: bool) -> Result<()> {
        if self.mode == Mode::Direct {
            return Ok(());
        }
        let Some(position) = self.being_modified.iter().rposition(|&it| it == op) else {
            refuse!("no modification of '{}' was started", op.name());
        };
        self.being_modified.remove(position);
        if keep {
            self.rewriter.finalize_modification(op);
            self.note_touched(op);
            self.matched_changed |= self.matched == Some(op);
            if self.is_converting() && self.matched != Some(op) {
                self.suspects.insert(op);
            }
        } else {
            self.rewriter.cancel_modification(op);
            // It may have its old successors back, or may keep the changes.
            let changed = self.changed;
            self.note_touched(op);
            self.changed = changed;
        }
        Ok(())
    }

    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) -> Result<()> {
        check_index(op, "operand", index, op.operand_count())?;
        self.check_usable(value)?;
        self.modify(op, || {
            op.set_operand_at(index, value);
            Ok(())
        })
    }

    pub fn set_operands(&mut self, op: Op, values: &[Value]) -> Result<()> {
        // An op of a kind that takes no operands has no room to store any.
        ensure!(
            values.is_empty() || op.operand_count() > 0 || op.name().can_gain_operands(),
            "'{}' takes no operands",
            op.name()
        );
        values.iter().try_for_each(|&it| self.check_usable(it))?;
        self.modify(op, || {
            op.store_operands(values);
            Ok(())
        })
    }

    pub fn set_successor(&mut self, op: Op, index: usize, block: Block) -> Result<()> {
        check_index(op, "successor", index, op.successor_count())?;
        self.modify(op, || {
            op.set_successor_at(index, block);
            Ok(())
        })?;
        self.note_edges(op);
        Ok(())
    }

    pub fn set_type(&mut self, value: Value, ty: Type) -> Result<()> {
        let owner = match value.definition() {
            Definition::Result(op, _) => Some(op),
            Definition::Argument(block, _) => block.parent(),
        };
        self.modify_within(owner, || value.set_type(ty))?;
        if self.mode == Mode::Immediate {
            self.touch_users(value.into());
        } else if self.is_converting() {
            self.suspects.extend(value.users());
            if let Definition::Argument(block, _) = value.definition() {
                self.suspect_branches_to(block);
            }
        }
        Ok(())
    }

    pub fn add_arguments(
        &mut self,
        block: Block,
        arguments: &[(Type, Location)],
    ) -> Result<Vec<Value>> {
        let add = |&(ty, location): &(Type, Location)| block.add_argument(ty, location);
        let added = self.modify_within(block.parent(), || arguments.iter().map(add).collect())?;
        self.suspect_branches_to(block);
        Ok(added)
    }

    /// Changes something that belongs to `owner`, such as one of its blocks.
    pub fn modify_within<R>(&mut self, owner: Option<Op>, change: impl FnOnce() -> R) -> Result<R> {
        match owner {
            Some(op) => self.modify(op, || Ok(change())),
            None => Ok(change()),
        }
    }

    pub fn erase_argument(
        &mut self,
        block: Block,
        index: usize,
        forget: impl FnOnce(Node),
    ) -> Result<()> {
        ensure!(
            matches!(self.mode, Mode::Direct | Mode::Immediate),
            "a conversion pattern cannot erase a block argument: convert the region's types"
        );
        let Some(argument) = block.argument(index) else {
            refuse!("the block has no argument {index}");
        };
        if let Some(user) = argument.users().next() {
            refuse!("cannot erase argument {index}: '{}' uses it", user.name());
        }
        self.modify_within(block.parent(), || {
            forget(argument.into());
            block.drop_argument(index);
        })
    }

    /// Finalizes the modifications that a callback left open.
    pub fn finalize_modifications(&mut self) {
        while let Some(&op) = self.being_modified.last()
            && self.end_modification(op, true).is_ok()
        {}
    }
}

fn check_index(op: Op, what: &str, index: usize, count: usize) -> Result<()> {
    ensure!(
        index < count,
        "'{}' has no {what} {index}: it has {count}",
        op.name()
    );
    Ok(())
}
