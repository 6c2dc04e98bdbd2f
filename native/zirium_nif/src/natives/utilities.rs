//! Unrolling a loop, and inlining a call.

use super::operation::op_erase;
use crate::session::Call;
use crate::terms::Result;
use zirium_mlir::edit::Mode;
use zirium_mlir::utilities::{Inlining, Unrolling};
use zirium_mlir::{Node, Op, ensure};

natives!(job: [loop_unroll / 2, call_inline / 1]);

fn loop_unroll(call: &mut Call, op: Op, factor: Option<u64>) -> Result<()> {
    check_may_replace(call, op)?;
    let unrolling = Unrolling::plan(op, factor)?;
    let top = Node::Op(op).top();
    call.remove(op, |_, table| {
        table.forget_tree(op.into());
        Ok(())
    })?;
    change(call, top, || unrolling.apply())
}

fn call_inline(call: &mut Call, op: Op) -> Result<()> {
    check_may_replace(call, op)?;
    let inlining = call.read(op, || Inlining::plan(op))??;
    call.ensure_verified(inlining.callee)?;
    change(call, Node::Op(op).top(), || inlining.apply())?;
    op_erase(call, op)
}

fn check_may_replace(call: &mut Call, op: Op) -> Result<()> {
    call.ensure_verified(op)?;
    call.check_users(op)?;
    call.remove(op, |editor, _| {
        ensure!(
            matches!(editor.mode(), Mode::Direct),
            "a pattern cannot unroll or inline, since its driver would not see the changes: \
             do it in a pass"
        );
        Ok(())
    })
}

/// The callbacks of dialects may read the IR meanwhile.
fn change(
    call: &mut Call,
    top: Node,
    work: impl FnOnce() -> zirium_mlir::Result<()>,
) -> Result<()> {
    call.session().memo.clear();
    let changed = call.read(top, work);
    call.forget_checks(top);
    Ok(changed??)
}
