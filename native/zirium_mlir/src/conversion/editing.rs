//! The changes that only a conversion pattern can make.

use super::Converter;
use crate::edit::{Editor, Mode, Rewriter};
use crate::ffi::Slice;
use crate::{Block, Node, Op, Region, Result, Value, ensure, refuse};

shim! {
    fn replace(rewriter: Rewriter, op: Op, values: &[Slice<'_, Value>]) = zirium_conversion_replace;
    fn retype_block(rewriter: Rewriter, converter: Converter, block: Block) -> Option<Block>
        = zirium_conversion_retype_block;
}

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
        let views: Vec<_> = lists.iter().map(|list| Slice::from(&list[..])).collect();
        replace(self.rewriter(), op, &views);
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
            if retype_block(self.rewriter(), converter, block).is_none() {
                refuse!("no conversion accepts the type of a block argument");
            }
        }
        Ok(())
    }
}
