//! Values and their uses.

use crate::session::Call;
use crate::terms::Result;
use zirium_mlir::ir::Definition;
use zirium_mlir::{Block, Location, Node, Op, OpOperand, Type, Value};

natives! {
    quick: [
        value_type / 1,
        value_location / 1,
        value_definition / 1,
        value_uses / 1,
        value_is_used / 1,
        value_set_type / 2,
        value_replace_uses / 2,
        value_replace_some_uses / 4,
        use_parts / 1,
    ],
}

fn value_type(_: &mut Call, value: Value) -> Result<Type> {
    Ok(value.ty())
}

fn value_location(_: &mut Call, value: Value) -> Result<Location> {
    Ok(value.location())
}

/// The op or block that defines the value, and its position there.
fn value_definition(_: &mut Call, value: Value) -> Result<(Node, usize)> {
    Ok(match value.definition() {
        Definition::Result(op, index) => (op.into(), index),
        Definition::Argument(block, index) => (block.into(), index),
    })
}

fn value_uses(call: &mut Call, value: Value) -> Result<Vec<OpOperand>> {
    call.collect(value.uses())
}

fn value_is_used(_: &mut Call, value: Value) -> Result<bool> {
    Ok(value.first_use().is_some())
}

fn value_set_type(call: &mut Call, value: Value, ty: Type) -> Result<()> {
    call.check_users(value)?;
    Ok(call.editor(value)?.set_type(value, ty)?)
}

fn value_replace_uses(call: &mut Call, from: Value, to: Value) -> Result<()> {
    call.check_users(from)?;
    Ok(call.editor(from)?.replace_all_uses(from, to)?)
}

/// Replaces the uses that are not by `except`, and that are directly in `within` if it is given.
fn value_replace_some_uses(
    call: &mut Call,
    from: Value,
    to: Value,
    except: Vec<Op>,
    within: Option<Block>,
) -> Result<()> {
    let mut uses = call.collect(from.uses().map(|it| (it.owner(), it.index())))?;
    uses.retain(|(user, _)| !except.contains(user) && (within.is_none() || user.block() == within));
    // A refusal must come before the first change.
    for &(user, _) in &uses {
        call.editor(user)?;
    }
    for (user, index) in uses {
        call.editor(user)?.set_operand(user, index, to)?;
    }
    Ok(())
}

fn use_parts(_: &mut Call, operand: OpOperand) -> Result<(Op, Option<Value>)> {
    Ok((operand.owner(), operand.value()))
}
