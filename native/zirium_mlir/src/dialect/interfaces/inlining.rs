//! What the inliner may move, where to, and which calls it may replace.

use super::answers::Table;
use super::calls::types;
use super::table::{InlineCall, InlineOp, InlinedReturn};
use super::{Data, Interface};
use crate::dialect::schema::{Count, OpShape, Trait};
use crate::ffi::interfaces::Upstream;
use crate::ffi::questions::attach_inliner;
use crate::{Block, Identifier, Op, OpName, Result, ensure};

#[derive(Clone, Copy)]
pub enum Permission {
    Always(bool),
    /// Refused where the op, or the callee, has this attribute.
    Unless(Identifier),
}

impl Permission {
    fn allows(self, ops: &[Op]) -> bool {
        match self {
            Self::Always(answer) => answer,
            Self::Unless(name) => ops.iter().all(|it| it.attribute_named(name).is_none()),
        }
    }
}

impl Data<InlineOp> for Permission {
    fn answer(&self, &(op,): &(Op,)) -> Result<bool> {
        Ok(self.allows(&[op]))
    }
}

impl Data<InlineCall> for Permission {
    fn answer(&self, &(call, callee): &(Op, Op)) -> Result<bool> {
        Ok(self.allows(&[call, callee]))
    }
}

pub(in crate::dialect) fn prepare(name: OpName) -> Result<()> {
    ensure!(
        attach_inliner::<Table>(name),
        "the dialect of '{name}' has an inliner interface in C++, which decides for all its ops"
    );
    Ok(())
}

/// The inliner makes the branch from a return's operands alone, and simplifies before it verifies.
fn check_branch(name: OpName) -> Result<()> {
    let Some(branch) = name.methods().and_then(|it| it.declared::<InlinedReturn>()) else {
        return Ok(());
    };
    let is_plain = |shape: &OpShape| {
        matches!(&shape.operands[..], [passed] if passed.count != Count::Single)
            && shape.successors.len() == 1
            && shape.results.len() + shape.regions.len() == 0
            && shape.attributes.iter().all(|it| it.optional)
    };
    ensure!(
        branch.text() == "cf.br" || branch.model().is_some_and(|it| is_plain(it.shape())),
        "'{}' cannot replace a return: that takes 'cf.br', or a declared op with one successor, one \
         variadic operand and nothing else",
        *branch
    );
    Ok(())
}

pub(super) fn verify(op: Op) -> Result<()> {
    let can_return = op.name().is_terminator() && op.result_count() + op.successor_count() == 0;
    ensure!(
        can_return || op.declared::<InlinedReturn>().is_none(),
        "returns from a callee, so it must be a terminator with no results and no successors"
    );
    check_branch(op.name())
}

pub(super) fn is_return(op: Op) -> bool {
    op.name().is_return_like() || op.declared::<InlinedReturn>().is_some()
}

/// What takes the place of a return in a callee of several blocks.
pub(super) fn branch_for(op: Op) -> Option<OpName> {
    let usual = || op.context().find_op("cf.br").filter(|_| is_return(op));
    op.declared::<InlinedReturn>().map(|it| *it).or_else(usual)
}

fn permission(op: Op) -> Option<bool> {
    let is_declared = op.name().has_ours(Interface::Inlining);
    let unstated = || is_declared.then_some(true);
    op.ask::<InlineOp, _>((op,), Ok).or_else(unstated)
}

fn is_pure(op: Op) -> bool {
    let shape = op.name().model().map(|it| it.shape());
    shape.is_some_and(|it| it.has(Trait::Pure) || it.has(Trait::RecursivelyPure))
}

pub(super) fn may_move(op: Op) -> bool {
    if !op.name().is_terminator() || op.successor_count() > 0 {
        return permission(op).unwrap_or_else(|| is_pure(op));
    }
    // The end of a nested region goes with its op, which has been asked.
    let Some(callable) = op.parent().and_then(Op::callable_type) else {
        return permission(op).unwrap_or(true);
    };
    let region = op.block().and_then(Block::region);
    let is_alone = region.is_some_and(|it| it.blocks().nth(1).is_none());
    if !is_return(op) {
        // The inliner would erase it.
        return !is_alone && permission(op).unwrap_or_else(|| is_pure(op));
    }
    let (_, results) = callable
        .as_function()
        .expect("a callable has a function type");
    let given = types(op.operands());
    let fits = if is_alone {
        given.len() == results.len()
    } else {
        given == results
    };
    fits && permission(op).unwrap_or(true)
}

pub(super) fn may_replace(call: Op, callee: Op) -> bool {
    let decided = call.ask::<InlineCall, _>((call, callee), Ok);
    decided
        .or_else(|| permission(call))
        .unwrap_or_else(|| is_pure(call))
}

pub(super) fn takes(op: Op, region: usize, several_blocks: bool) -> bool {
    let model = op.name().model();
    let has_fixed_size = model.is_some_and(|it| {
        let slot = it.signature.region_slots(op).nth(region);
        it.shape().has(Trait::GraphRegion) || slot.is_some_and(|it| it.blocks.is_some())
    });
    let usual = || is_pure(op) || op.name().has_interface(Upstream::Callable);
    !(several_blocks && has_fixed_size) && permission(op).unwrap_or_else(usual)
}
