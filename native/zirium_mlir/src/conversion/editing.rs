//! The changes that only a conversion pattern can make.

use super::Converter;
use crate::edit::{Editor, Mode};
use crate::{Node, Op, Region, Result, Value, ensure, refuse};

impl Editor {
    fn check_converting(&self) -> Result<()> {
        ensure!(
            matches!(self.mode(), Mode::Conversion { .. }),
            "only a conversion pattern can do this, and only to the IR that is being converted"
        );
        Ok(())
    }

    /// Replaces each result with any number of values.
    pub fn replace_op_with_lists(
        &mut self,
        op: Op,
        lists: &[Vec<Value>],
        forget: impl FnOnce(Node),
    ) -> Result<()> {
        self.check_converting()?;
        self.check_replacement(op, lists.len(), &lists.concat())?;
        self.retire(op, |index| &lists[index], forget);
        self.rewriter().replace_op_with_lists(op, lists);
        Ok(())
    }

    /// Replaces each block whose argument types convert to others. The ops in it stay.
    ///
    /// `converter` must have seen those types already, so that it makes no callback.
    pub fn convert_region_types(
        &mut self,
        region: Region,
        converter: Converter,
        forget: &mut impl FnMut(Node),
    ) -> Result<()> {
        self.check_converting()?;
        self.check_may_alter(region.into())?;
        let blocks: Vec<_> = region.blocks().collect();
        for block in blocks {
            if block.arguments().all(|it| converter.is_legal(it.ty())) {
                continue;
            }
            block.arguments().for_each(|it| forget(it.into()));
            forget(block.into());
            self.note_reshaped(region.parent());
            self.rewriter().clear_point();
            if self.rewriter().retype_block(converter, block).is_none() {
                refuse!("no conversion accepts the type of a block argument");
            }
        }
        Ok(())
    }
}
