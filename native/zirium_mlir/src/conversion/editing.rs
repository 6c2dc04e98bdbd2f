//! The changes that only a conversion pattern can make.

use super::Converter;
use crate::edit::{Editor, Mode};
use crate::{Block, Node, Op, Region, Result, Type, Value, ensure};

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

    /// Replaces each block whose argument types change. The ops in it stay.
    pub fn retype_region(
        &mut self,
        Retyping { region, blocks }: &Retyping,
        converter: Converter,
        forget: &mut impl FnMut(Node),
    ) -> Result<()> {
        self.check_converting()?;
        self.check_may_alter((*region).into())?;
        for (block, types) in blocks {
            block.arguments().for_each(|it| forget(it.into()));
            forget((*block).into());
            self.note_reshaped(region.parent());
            self.rewriter().clear_point();
            self.rewriter().retype_block(converter, *block, types);
        }
        Ok(())
    }
}

/// The new argument types of those blocks of a region whose types change. Finding them may call
/// back, and editing may not.
pub struct Retyping {
    region: Region,
    blocks: Vec<(Block, Vec<Vec<Type>>)>,
}

impl Retyping {
    /// Fails with the type of an argument that `convert` declines.
    pub fn of(
        region: Region,
        mut convert: impl FnMut(Value) -> Option<Vec<Type>>,
    ) -> std::result::Result<Self, Type> {
        let mut blocks = Vec::new();
        for block in region.blocks() {
            let types = block.arguments().map(|it| convert(it).ok_or(it.ty()));
            let types = types.collect::<std::result::Result<Vec<_>, _>>()?;
            if block
                .arguments()
                .zip(&types)
                .any(|(old, new)| new[..] != [old.ty()])
            {
                blocks.push((block, types));
            }
        }
        Ok(Self { region, blocks })
    }

    /// The same blocks, which have moved to `region`.
    pub(super) fn moved_to(self, region: Region) -> Self {
        Self { region, ..self }
    }
}
