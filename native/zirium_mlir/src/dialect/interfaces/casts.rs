//! Cast-like ops, and the casts that the inliner puts around a call.

use super::calls::{agree, types};
use super::table::{CastCompatible, CastsForCalls};
use super::{Data, Lending};
use crate::dialect::op::tuple;
use crate::ir::OpState;
use crate::{Context, Location, Node, Op, OpName, Result, Type, Value, ensure};

/// Which types may stand for each other.
#[derive(Clone, Copy)]
pub enum Likeness {
    Any,
    /// The same element type, and shapes that do not contradict each other.
    Shape,
}

impl<M> Data<M> for Likeness
where
    M: super::Method<Arguments = (Context, Vec<Type>, Vec<Type>), Answer = bool>,
{
    fn answer(&self, (_, from, to): &M::Arguments) -> Result<bool> {
        Ok(match self {
            Self::Any => true,
            Self::Shape => agree(from, to, Type::is_compatible_with),
        })
    }
}

pub(super) fn verify(op: Op) -> Result<()> {
    let (from, to) = (types(op.operands()), types(op.results()));
    ensure!(!to.is_empty(), "is a cast, so it must have a result");
    let arguments = (op.context(), from.clone(), to.clone());
    ensure!(
        op.consult::<CastCompatible>(arguments)? == Some(true),
        "cannot cast {} to {}",
        tuple(&from),
        tuple(&to)
    );
    Ok(())
}

/// The first of the dialect's casts for calls that accepts these types.
pub(super) fn find(dialect: &[u8], from: Type, to: Type) -> Option<OpName> {
    let context = from.context();
    let accepts = |name: &OpName| {
        let Some(methods) = name.methods() else {
            return false;
        };
        let arguments = (context, vec![from], vec![to]);
        let report = |cause| super::methods::report(*name, Location::unknown(context), cause);
        methods.declared::<CastsForCalls>().is_some_and(|it| *it)
            && methods.ask::<CastCompatible, _>(arguments, Lending::default(), Ok, report)
                == Some(true)
    };
    let is_own = |it: &OpName| {
        let rest = it.identifier().bytes().strip_prefix(dialect);
        rest.is_some_and(|it| it.starts_with(b"."))
    };
    context.op_names().into_iter().filter(is_own).find(accepts)
}

pub(super) fn make(dialect: &[u8], input: Value, ty: Type, at: Location) -> Option<Op> {
    let name = find(dialect, input.ty(), ty)?;
    let state = OpState {
        operands: &[input],
        results: Some(&[ty]),
        ..OpState::new(name, at)
    };
    let checked = |op: Op| {
        let verdict = op.verify_shallow();
        verdict
            .inspect_err(|_| Node::free_all(&[op.into()]))
            .map(|()| op)
    };
    let made = state.create().and_then(checked);
    made.map_err(|cause| super::methods::report(name, at, cause))
        .ok()
}
