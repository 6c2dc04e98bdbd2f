//! Loop-like ops.

use super::table::{LoopBody, LoopInduction, LoopInits, LoopLower, LoopStep, LoopUpper};
use super::{Declaration, Part};
use crate::ffi::op_model::Folded;
use crate::{Block, Op, Region, Result, Value, ensure, refuse};
use std::ops::Range;

pub(super) fn regions(op: Op) -> Result<Vec<usize>> {
    let mut found = Vec::new();
    for part in op
        .declared::<LoopBody>()
        .expect("the method is required")
        .iter()
    {
        found.extend(part.range(op)?);
    }
    Ok(found)
}

fn header(op: Op) -> Result<Block> {
    let first = regions(op)?.first().and_then(|&it| op.region(it));
    match first.and_then(Region::first_block) {
        Some(block) => Ok(block),
        None => refuse!("is a loop, so its body needs a block"),
    }
}

/// The induction variables, among the arguments of the first region.
pub(super) fn induction(op: Op) -> Result<Option<Range<usize>>> {
    let find = |part: Part| part.among(op, header(op)?.argument_count());
    op.declared::<LoopInduction>()
        .map(|it| find(*it))
        .transpose()
}

/// The arguments after the induction variables. The last region's terminator passes their next
/// values.
pub(super) fn carried(op: Op) -> Result<Option<Range<usize>>> {
    if op.declared::<LoopInits>().is_none() {
        return Ok(None);
    }
    let arguments = induction(op)?.map_or(0, |it| it.end)..header(op)?.argument_count();
    let last = regions(op)?.last().and_then(|&it| op.region(it));
    let block = last
        .and_then(Region::first_block)
        .filter(|it| it.next().is_none());
    ensure!(
        block
            .and_then(Block::last_op)
            .is_some_and(|it| it.name().is_terminator()),
        "is a loop that carries values, so its last region must be one block with a terminator"
    );
    Ok(Some(arguments))
}

/// One integer for each induction variable, of its type.
pub(super) fn bound<M: Declaration<Declared = Part>>(op: Op) -> Result<Vec<Folded>> {
    let Some(part) = op.declared::<M>() else {
        return Ok(Vec::new());
    };
    let (bounds, header) = (part.read(op)?, header(op)?);
    let variables = induction(op)?
        .unwrap_or_default()
        .filter_map(|it| header.argument(it));
    let wanted: Vec<_> = variables.map(Value::ty).collect();
    let found = bounds.iter().map(|it| match *it {
        Folded::Attribute(value) => value.ty().filter(|_| value.is_integer()),
        Folded::Value(value) => Some(value.ty()),
    });
    ensure!(
        found.eq(wanted.iter().copied().map(Some))
            && wanted
                .iter()
                .all(|it| it.is_index() || it.as_integer().is_some()),
        "is a loop, so {} must be one integer for each induction variable, of its type",
        *part
    );
    Ok(bounds)
}

pub(super) fn verify(op: Op) -> Result<()> {
    regions(op)?;
    induction(op)?;
    carried(op)?;
    op.declared_span::<LoopInits>()?;
    // Range analysis reads all three wherever there is an induction variable.
    let counting = [
        op.declared::<LoopInduction>(),
        op.declared::<LoopLower>(),
        op.declared::<LoopUpper>(),
        op.declared::<LoopStep>(),
    ];
    ensure!(
        counting
            .iter()
            .all(|it| it.is_some() == counting[0].is_some()),
        "is a loop, so it must declare all of induction, lower, upper and step, or none"
    );
    bound::<LoopLower>(op)?;
    bound::<LoopUpper>(op)?;
    bound::<LoopStep>(op).map(drop)
}
