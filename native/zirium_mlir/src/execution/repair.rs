//! Rewrites valid IR that upstream's translation to LLVM IR crashes on.

use crate::edit::{Editor, Point};
use crate::ir::OpState;
use crate::{Op, Result};

/// Turns each `llvm.switch` that has only a default into a branch.
pub(super) fn replace_empty_switches(module: Op) -> Result<()> {
    let mut switches = Vec::new();
    module.walk(|op| {
        if op.successor_count() == 1 && op.name().text() == "llvm.switch" {
            switches.push(op);
        }
    });
    let context = module.context();
    for switch in switches {
        let operands: Vec<_> = switch.operands().skip(1).collect();
        let successors: Vec<_> = switch.successors().collect();
        let branch = OpState {
            operands: &operands,
            successors: &successors,
            ..OpState::new(context.op_name("llvm.br")?, switch.location())
        };
        let mut editor = Editor::direct(context);
        editor.insert_op(branch.create()?, Point::before(switch)?)?;
        editor.erase_op(switch, |_| {})?;
    }
    Ok(())
}
