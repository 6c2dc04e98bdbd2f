//! Rewrites valid IR that upstream's translation to LLVM IR crashes on.

use crate::edit::{Editor, Point};
use crate::ir::OpState;
use crate::{Node, Op, Result};

/// The module is fit only to be translated afterwards.
pub(super) fn for_translation(module: Op) -> Result<()> {
    replace_empty_switches(module)?;
    lower_generic_pointers(module)
}

/// `convert-to-llvm` leaves ops such as `ptr.constant` and `ptr.load` to the translation, behind
/// casts. That knows the ops, but neither the casts nor the generic memory space.
fn lower_generic_pointers(module: Op) -> Result<()> {
    let (mut has_pointers, mut casts) = (false, Vec::new());
    module.walk(|op| match op.name().text().as_ref() {
        "builtin.unrealized_conversion_cast" => casts.push(op),
        name => has_pointers |= name.starts_with("ptr."),
    });
    if !has_pointers {
        return Ok(());
    }
    let context = module.context();
    let generic = context.parse_type(b"!ptr.ptr<#ptr.generic_space>")?;
    let (plain, mut values) = (context.parse_type(b"!llvm.ptr")?, Vec::new());
    Node::Op(module).walk(&mut |node| match node {
        Node::Value(value) if value.ty() == generic => values.push(value),
        _ => {}
    });
    let mut editor = Editor::direct(context);
    for value in values {
        editor.set_type(value, plain)?;
    }
    for cast in casts {
        let inputs: Vec<_> = cast.operands().collect();
        if inputs
            .iter()
            .map(|it| it.ty())
            .eq(cast.results().map(|it| it.ty()))
        {
            editor.replace_op(cast, &inputs, |_| {})?;
        }
    }
    Ok(())
}

/// Turns each `llvm.switch` that has only a default into a branch.
fn replace_empty_switches(module: Op) -> Result<()> {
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
