//! The quick way to accept the commonest op: one with a few operands and results, and no regions
//! or successors. What it does not accept takes the general way, which also words the error.

use super::Signature;
use super::segments::Segments;
use crate::dialect::Subject;
use crate::dialect::constraint::Matcher;
use crate::dialect::schema::{Count, OpShape, Slot};
use crate::{Op, Type};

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
    op.has_plain_types(|operands, results| {
        let (shape, matcher) = (&signature.shape, &mut signature.program.matcher());
        let mut attributes = shape.attributes.iter().zip(&signature.attribute_names);
        attributes.all(|(slot, &name)| match op.attribute_named(name) {
            Some(value) => matcher.accepts(slot.constraint, value.into()),
            None => slot.optional,
        }) && match_groups(matcher, op, &signature.operands, &shape.operands, operands).is_some()
            && match_groups(matcher, op, &signature.results, &shape.results, results).is_some()
    })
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
            op.attribute_named(name)?
                .as_sizes()
                .filter(|it| it.len() == slots.len())?,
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
