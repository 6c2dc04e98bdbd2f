//! Allocations, loads and stores that `mem2reg` can turn into values.

use super::table::{InitialValue, LoadsFrom, Slot, SlotType, StoredValue, StoresTo};
use super::{Data, Declaration, Part};
use crate::dialect::{ConstantOp, ElementModel, Subject, parameters_of};
use crate::ffi::op_model::Folded;
use crate::ffi::questions::Span;
use crate::ir::OpState;
use crate::{Attribute, Op, OpName, Result, Type, Value, ensure, refuse};

/// Where a slot's type comes from.
pub enum Content {
    /// The element of a shaped type, if it has exactly one.
    Element,
    Attribute(Part),
    /// Of the slot's own type, which has a schema.
    Parameter(usize),
}

impl Data<SlotType> for Content {
    fn answer(&self, &(op,): &(Op,)) -> Result<Option<Type>> {
        let ty = pointer(op)?.ty();
        let held = match *self {
            Self::Element => {
                let has_one = ty
                    .shape()
                    .is_some_and(|it| it.iter().all(|&size| size == 1));
                return Ok(ty.element().filter(|_| has_one));
            }
            Self::Attribute(part) => Some(part.attribute(op)?),
            Self::Parameter(index) => parameter(ty, index),
        };
        match held.and_then(Attribute::as_type) {
            Some(held) => Ok(Some(held)),
            None => refuse!("has a slot of type '{ty}', and no type where its content is declared"),
        }
    }
}

fn parameter(ty: Type, index: usize) -> Option<Attribute> {
    ElementModel::of(Subject::Type(ty))?;
    parameters_of(Subject::Type(ty)).get(index).copied()
}

/// What is read before any store is `ub.poison` by default.
pub(super) fn prepare(name: OpName) -> Result<()> {
    name.identifier().context().load_dialect("ub");
    Ok(())
}

fn pointer(op: Op) -> Result<Value> {
    let index = op
        .declared::<Slot>()
        .expect("the method is required")
        .one(op)?;
    Ok(op.result(index).expect("it was checked"))
}

pub(super) fn slot(op: Op) -> Result<Vec<Folded>> {
    let held = match op.ask::<SlotType, _>((op,), Ok) {
        Some(held) => held,
        None => Content::Element.answer(&(op,))?,
    };
    let pointer = Folded::Value(pointer(op)?);
    Ok(held.map_or(Vec::new(), |it| {
        vec![pointer, Folded::Attribute(Attribute::of_type(it))]
    }))
}

pub(super) fn make_initial(op: Op, ty: Type) -> Op {
    let build = |it: Option<ConstantOp>| it.map(|it| it.build(ty, op.location())).transpose();
    let made = op.ask::<InitialValue, _>((op, ty), build).flatten();
    made.unwrap_or_else(|| {
        let context = op.context();
        let stand_in = || context.find_op(crate::edit::CAST);
        let name = context
            .find_op("ub.poison")
            .or_else(stand_in)
            .expect("builtin is loaded");
        OpState::new(name, op.location()).allocate(&[ty], 0)
    })
}

pub(super) fn verify_allocation(op: Op) -> Result<()> {
    pointer(op).map(drop)
}

/// The one operand that `M` names.
pub(super) fn accessed<M: Declaration<Declared = Part>>(op: Op) -> Result<Option<Span>> {
    let found = op.declared_part::<M>().map(|it| it.one(op)).transpose()?;
    Ok(found.map(|at| (at..at + 1).into()))
}

pub(super) fn loaded_from(op: Op) -> Result<Option<Span>> {
    let found = accessed::<LoadsFrom>(op)?;
    ensure!(
        found.is_none() || op.result_count() == 1,
        "is a load, so it must have one result"
    );
    Ok(found)
}

pub(super) fn stored_to(op: Op) -> Result<Option<Span>> {
    let found = accessed::<StoresTo>(op)?;
    ensure!(
        found.is_none() || op.result_count() == 0,
        "is a store, so it must have no results"
    );
    Ok(found)
}

pub(super) fn verify_access(op: Op) -> Result<()> {
    let (loads, stores) = (loaded_from(op)?.is_some(), stored_to(op)?.is_some());
    ensure!(
        loads != stores && stores == accessed::<StoredValue>(op)?.is_some(),
        "is promotable, so it must declare either what it loads, or what it stores and the value"
    );
    Ok(())
}
