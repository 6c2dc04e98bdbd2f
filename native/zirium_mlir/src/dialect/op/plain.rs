//! The quick way to accept the commonest op: one with a few operands and results, all single, and
//! no regions or successors. What it does not accept takes the general way, which words the error.

use super::Signature;
use crate::dialect::Subject;
use crate::dialect::schema::{Count, Id, OpShape};
use crate::{Op, Type};

const MAX_VALUES: usize = 8;

/// The types of an op's operands, and then of its results.
#[derive(Default)]
#[repr(C)]
struct Types([Option<Type>; MAX_VALUES]);

impl crate::ffi::shim::IntoShim for &mut Types {
    type Abi = Self;

    fn into_shim(self) -> Self {
        self
    }
}

shim! {
    /// False unless the op has just these counts, whose sum must fit, and nothing else.
    fn read_types(op: Op, operands: usize, results: usize, types: &mut Types) -> bool
        = zirium_op_plain_types;
}

pub struct Plain {
    operands: usize,
    constraints: Box<[Id]>,
}

impl Plain {
    pub fn of(shape: &OpShape) -> Option<Self> {
        let constraints = shape
            .value_slots()
            .map(|it| (it.count == Count::Single).then_some(it.constraint));
        let constraints: Box<[_]> = constraints.collect::<Option<_>>()?;
        let is_plain = constraints.len() <= MAX_VALUES
            && shape.regions.is_empty()
            && shape.successors.is_empty();
        is_plain.then_some(Self {
            operands: shape.operands.len(),
            constraints,
        })
    }

    #[inline]
    pub fn accepts(&self, signature: &Signature, op: Op) -> bool {
        let mut types = Types::default();
        if !read_types(
            op,
            self.operands,
            self.constraints.len() - self.operands,
            &mut types,
        ) {
            return false;
        }
        let mut matcher = signature.program.matcher();
        let mut attributes = signature
            .shape
            .attributes
            .iter()
            .zip(&signature.attribute_names);
        attributes.all(|(slot, &name)| match op.attribute_named(name) {
            Some(value) => matcher.accepts(slot.constraint, value.into()),
            None => slot.optional,
        }) && self
            .constraints
            .iter()
            .zip(&types.0)
            .all(|(&id, ty)| ty.is_some_and(|ty| matcher.accepts(id, Subject::Type(ty))))
    }
}
