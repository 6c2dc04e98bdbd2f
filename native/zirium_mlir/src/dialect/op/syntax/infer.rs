//! Works out the types that a format leaves to the op's constraints.

use super::super::OpModel;
use super::super::segments::Sizes;
use super::super::signature::Types;
use crate::NamedAttribute;
use crate::dialect::schema::{Count, Slot, Trait};
use crate::dialect::{Subject, builtin};
use smallvec::{SmallVec, smallvec};

/// One declared group of operands or results.
#[derive(Clone, Default)]
pub struct Group {
    pub size: usize,
    /// `None` until it is written or inferred.
    pub types: Option<Types>,
}

/// The groups of operands, then those of results.
pub type Groups = SmallVec<[Group; 4]>;

pub fn slots(model: &OpModel) -> impl Iterator<Item = &Slot> + Clone {
    model.shape().operands.iter().chain(&model.shape().results)
}

/// Gives the unwritten groups their types. Computed results may get other sizes too.
pub fn infer(
    model: &OpModel,
    groups: &mut [Group],
    attributes: &[NamedAttribute],
) -> Result<(), String> {
    let count = model.shape().operands.len();
    if groups[count..].iter().all(|it| it.types.is_some()) || !model.methods.computes_results() {
        return by_constraints(model, groups, groups.len(), attributes);
    }
    by_constraints(model, groups, count, attributes)?;
    let (operands, results) = groups.split_at_mut(count);
    let sizes: Sizes = operands.iter().map(|it| it.size).collect();
    let (types, sizes) = model.infer_results(all_types(operands), &sizes, attributes)?;
    let mut types = types.into_iter();
    for (group, size) in results.iter_mut().zip(sizes) {
        let computed = types.by_ref().take(size).collect();
        if group.types.is_none() {
            (group.size, group.types) = (size, Some(computed));
        }
    }
    Ok(())
}

pub fn all_types(groups: &[Group]) -> Types {
    groups
        .iter()
        .flat_map(|it| it.types.iter().flatten().copied())
        .collect()
}

/// Only the first `wanted` groups are filled in.
fn by_constraints(
    model: &OpModel,
    groups: &mut [Group],
    wanted: usize,
    attributes: &[NamedAttribute],
) -> Result<(), String> {
    let given = || attributes.iter().chain(model.defaults());
    let attribute = |name| given().find(|it| it.name == name).map(|it| it.value);
    if groups.iter().all(|it| it.types.is_some() || it.size == 0) {
        return Ok(());
    }
    let shape = model.shape();
    let mut check = model.signature.start();
    // A mistake here is the verifier's to report, unless it leaves a type unknown.
    let mut problem = check.attributes(attribute).err();
    let matcher = &mut check.matcher;
    for (slot, group) in slots(model)
        .zip(&*groups)
        .filter(|it| it.0.count != Count::Mixed)
    {
        if let Some(&ty) = group.types.as_ref().and_then(|types| types.first())
            && !matcher.accepts(slot.constraint, Subject::Type(ty))
        {
            let (name, expected) = (&slot.name, matcher.describe(slot.constraint));
            problem.get_or_insert(format!("'{name}' takes {expected}, but has type '{ty}'"));
        }
    }
    for (index, slot) in slots(model).enumerate().take(wanted) {
        if groups[index].types.is_some() || groups[index].size == 0 {
            continue;
        }
        let is_twin =
            |other: &Slot| other.count == Count::Mixed && other.constraint == slot.constraint;
        let twins = slots(model)
            .zip(&*groups)
            .filter(|it| is_twin(slot) && is_twin(it.0));
        let list = twins.filter_map(|it| it.1.types.clone()).next();
        let fixed = matcher.instantiate(model.context, slot.constraint);
        let fixed = fixed.unwrap_or_else(|refusal| {
            problem.get_or_insert(refusal.to_string());
            None
        });
        let fixed = fixed.and_then(Subject::as_type).or_else(|| {
            let is_constant = index >= shape.operands.len() && shape.has(Trait::ConstantLike);
            let value = model.constant_attribute().filter(|_| is_constant);
            builtin::type_of(attribute(value?)?)
        });
        groups[index].types = fixed.map(|ty| smallvec![ty; groups[index].size]).or(list);
    }
    let known = groups
        .iter()
        .find_map(|it| it.types.as_ref()?.first().copied());
    let common = known.filter(|_| shape.has(Trait::SameOperandsAndResultType));
    for (slot, group) in slots(model)
        .zip(groups)
        .take(wanted)
        .filter(|it| it.1.size > 0)
    {
        let name = &slot.name;
        match (&group.types, common) {
            (Some(types), _) if types.len() == group.size => {}
            (Some(types), _) => {
                return Err(format!(
                    "'{name}' has {} values, but {} types",
                    group.size,
                    types.len()
                ));
            }
            (None, Some(ty)) => group.types = Some(smallvec![ty; group.size]),
            (None, None) => {
                return Err(problem.unwrap_or(format!("nothing fixes the type of '{name}'")));
            }
        }
    }
    Ok(())
}

/// The groups that a slot of a format stands for.
pub fn covered(model: &OpModel, slot: zirium_syntax::format::Slot) -> std::ops::Range<usize> {
    use zirium_syntax::format::Slot::{Attribute, Operand, Operands, Result, Results};
    let (operands, results) = (model.shape().operands.len(), model.shape().results.len());
    match slot {
        Operands => 0..operands,
        Operand(index) => index..index + 1,
        Results => operands..operands + results,
        Result(index) => operands + index..operands + index + 1,
        Attribute(_) => 0..0,
    }
}
