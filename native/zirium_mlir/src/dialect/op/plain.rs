//! The quick way to accept the commonest op: one with a few operands and results, and no regions
//! or successors. What it does not accept takes the general way, which also words the error.

use super::Signature;
use super::segments::Segments;
use crate::dialect::constraint::Matcher;
use crate::dialect::schema::{Count, OpShape, Slot};
use crate::dialect::{Subject, builtin};
use crate::ffi::shim::IntoShim;
use crate::{Op, Type};

/// The shim's `PlainTypes`: those of an op's operands, and then of its results.
#[derive(Default)]
#[repr(C)]
struct Types {
    operands: usize,
    results: usize,
    all: [Option<Type>; 12],
}

impl IntoShim for &mut Types {
    type Abi = Self;

    fn into_shim(self) -> Self {
        self
    }
}

shim! {
    /// False if the types do not fit, or the op has regions or successors.
    fn read_types(op: Op, types: &mut Types) -> bool = zirium_op_plain_types;
}

/// Mixed groups that share a constraint must agree as lists, which only the general way checks.
pub fn suits(shape: &OpShape) -> bool {
    let mixed = || shape.value_slots().filter(|it| it.count == Count::Mixed);
    shape.regions.is_empty()
        && shape.successors.is_empty()
        && mixed().all(|slot| {
            mixed()
                .filter(|it| it.constraint == slot.constraint)
                .count()
                == 1
        })
}

#[inline]
pub fn accepts(signature: &Signature, op: Op) -> bool {
    let mut types = Types::default();
    if !read_types(op, &mut types) {
        return false;
    }
    let (operands, results) = types.all[..types.operands + types.results].split_at(types.operands);
    let (shape, matcher) = (&signature.shape, &mut signature.program.matcher());
    let mut attributes = shape.attributes.iter().zip(&signature.attribute_names);
    attributes.all(|(slot, &name)| match op.attribute_named(name) {
        Some(value) => matcher.accepts(slot.constraint, value.into()),
        None => slot.optional,
    }) && match_groups(matcher, op, &signature.operands, &shape.operands, operands).is_some()
        && match_groups(matcher, op, &signature.results, &shape.results, results).is_some()
}

#[inline(always)]
fn match_groups(
    matcher: &mut Matcher<'_>,
    op: Op,
    segments: &Segments,
    slots: &[Slot],
    mut types: &[Option<Type>],
) -> Option<()> {
    let spare = (types.len() + 1).checked_sub(slots.len());
    let stored = match segments.attribute {
        Some(name) => Some(
            builtin::as_sizes(op.attribute_named(name)?).filter(|it| it.len() == slots.len())?,
        ),
        None => None,
    };
    for (index, slot) in slots.iter().enumerate() {
        let size = match (&stored, slot.count) {
            (Some(sizes), _) => usize::try_from(sizes[index]).ok()?,
            (None, Count::Single) => 1,
            (None, _) => spare?,
        };
        slot.count.allows(size).then_some(())?;
        for &ty in types.split_off(..size)? {
            let accepted = match slot.count {
                Count::Mixed => matcher.accepts_mixed(slot.constraint, ty?),
                _ => matcher.accepts(slot.constraint, Subject::Type(ty?)),
            };
            accepted.then_some(())?;
        }
    }
    types.is_empty().then_some(())
}
