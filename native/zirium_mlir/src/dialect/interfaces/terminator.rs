//! The terminator that an op's regions end in, which its format leaves out.

use super::table::ImplicitTerminator;
use crate::ir::OpState;
use crate::{Block, Location, Op, OpName, Region, Result, ensure};

impl OpName {
    pub(crate) fn implicit_terminator(self) -> Option<OpName> {
        Some(*self.methods()?.declared::<ImplicitTerminator>()?)
    }

    /// Adds the op's implicit terminator to a region of one block that has no terminator.
    pub(crate) fn end_region(self, region: Region, at: Location) {
        let Some(name) = self.implicit_terminator() else {
            return;
        };
        let is_open = |it: &Block| !it.last_op().is_some_and(|it| it.name().is_terminator());
        if let Some(block) = region
            .first_block()
            .filter(|it| it.next().is_none())
            .filter(is_open)
            && let Ok(end) = OpState::new(name, at).create()
        {
            block.push(end);
        }
    }

    /// Whether [`Self::end_region`] would make the region's terminator again.
    pub(crate) fn implies_end(self, region: Region) -> bool {
        let block = region.first_block().filter(|it| it.next().is_none());
        block.and_then(Block::last_op).is_some_and(|end| {
            Some(end.name()) == self.implicit_terminator()
                && end.operand_count() + end.result_count() + end.region_count() == 0
                && end.attributes().is_empty()
                && !end.previous().is_some_and(|it| it.name().is_terminator())
        })
    }
}

pub(super) fn verify(op: Op) -> Result<()> {
    let wanted = op
        .name()
        .implicit_terminator()
        .expect("the method is required");
    for (index, region) in op.regions().enumerate() {
        for end in region.blocks().map(|it| it.last_op().map(Op::name)) {
            ensure!(
                end == Some(wanted),
                "region #{index} must end in '{wanted}'{}",
                end.map_or(String::new(), |it| format!(", but ends in '{it}'"))
            );
        }
    }
    Ok(())
}
