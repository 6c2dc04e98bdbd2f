//! Finds what a pattern's variables stand for, without changing the IR.

use super::{Bound, Declared, Miss, Shape, Slot, Variable};
use crate::ffi::value::Definition;
use crate::{Op, Value};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

pub(super) type Outcome<T = ()> = Result<T, Miss>;

#[derive(Clone)]
pub(super) struct Bindings<'a> {
    pub pattern: &'a Declared,
    pub slots: SmallVec<[Option<Bound>; 16]>,
}

impl<'a> Bindings<'a> {
    #[inline(always)]
    pub fn new(pattern: &'a Declared) -> Self {
        let mut slots = SmallVec::new();
        slots.resize_with(pattern.variables.len(), || None);
        Self { pattern, slots }
    }

    /// Binds the first match of the structure at `root` that `finish` accepts.
    pub fn search(&mut self, root: Op, finish: &impl Fn(&mut Self) -> Outcome) -> Outcome {
        self.bind_op(self.pattern.root, root)?;
        self.search_users(root, finish)
    }

    /// An op that the root does not depend on is looked for among the users of a known value.
    fn search_users(&mut self, root: Op, finish: &impl Fn(&mut Self) -> Outcome) -> Outcome {
        let pattern = self.pattern;
        let is_open = |slot: &Slot| self.slots[*slot].is_none();
        if !pattern.matched_ops.iter().any(is_open) {
            return finish(self);
        }
        let mut miss = Miss::Part(root.name(), "lacks a neighbour that the pattern describes");
        let lead = pattern
            .matched_ops
            .iter()
            .copied()
            .filter(is_open)
            .find_map(|slot| {
                let mut operands = pattern.shape(slot).operands.iter();
                Some((
                    slot,
                    operands.find_map(|&it| self.several_values(it)?.first().copied())?,
                ))
            });
        let Some((slot, value)) = lead else {
            return Err(miss);
        };
        for user in value.users() {
            let mut tried = self.clone();
            if tried.bind_op(slot, user).is_ok() {
                match tried.search_users(root, finish) {
                    Err(fatal @ (Miss::Raised(_) | Miss::Broke(_))) => return Err(fatal),
                    Err(other) => miss = other,
                    Ok(()) => {
                        *self = tried;
                        return Ok(());
                    }
                }
            }
        }
        Err(miss)
    }

    /// What the variable stands for, if that is known by now.
    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Option<Bound> {
        match &self.slots[slot] {
            Some(bound) => Some(bound.clone()),
            None => self.derive(slot),
        }
    }

    fn derive(&self, slot: Slot) -> Option<Bound> {
        match self.pattern.variables[slot] {
            Variable::Constant(ref constant) => Some(constant.clone()),
            Variable::Result { op, index } => self.op(op)?.result(index).map(Bound::Value),
            Variable::Results {
                op,
                group,
                is_range,
            } => {
                let results = result_group(self.op(op)?, group)?;
                match (is_range, &results[..]) {
                    (true, _) => Some(Bound::Values(results)),
                    (false, &[one]) => Some(Bound::Value(one)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub fn op(&self, slot: Slot) -> Option<Op> {
        match self.slots[slot] {
            Some(Bound::Op(op)) => Some(op),
            _ => None,
        }
    }

    /// Visits the values that a variable stands for, as an op does for its results. False if it
    /// stands for something else, or is not known yet.
    #[inline(always)]
    pub fn each_value(&self, slot: Slot, mut visit: impl FnMut(Value)) -> bool {
        match (&self.slots[slot], &self.pattern.variables[slot]) {
            (&Some(Bound::Value(value)), _) => visit(value),
            (None, &Variable::Result { op, index }) => {
                let result = self.op(op).and_then(|op| op.result(index));
                return result.map(visit).is_some();
            }
            (Some(Bound::Type(_)), _) => return false,
            _ => match self.several_values(slot) {
                Some(values) => values.into_iter().for_each(visit),
                None => return false,
            },
        }
        true
    }

    fn several_values(&self, slot: Slot) -> Option<SmallVec<[Value; 4]>> {
        match self.get(slot)? {
            Bound::Value(value) => Some(smallvec![value]),
            Bound::Values(values) => Some(values.into()),
            Bound::Op(op) => Some(op.results().collect()),
            _ => None,
        }
    }

    /// False if the variable stands for something else.
    #[inline(always)]
    pub fn unify(&mut self, slot: Slot, found: Bound) -> bool {
        if matches!(&self.pattern.variables[slot], Variable::Constant(it) if *it != found) {
            return false;
        }
        match &mut self.slots[slot] {
            Some(known) => *known == found,
            open => open.replace(found).is_none(),
        }
    }

    fn bind_op(&mut self, slot: Slot, op: Op) -> Outcome {
        let (shape, name) = (self.pattern.shape(slot), op.name());
        if let Some(known) = self.op(slot) {
            let other = Miss::Part(name, "is not the op that the pattern met before");
            return if known == op { Ok(()) } else { Err(other) };
        }
        if shape.name.is_some_and(|it| it != name) {
            return Err(Miss::Part(name, "is another op than the pattern describes"));
        }
        self.slots[slot] = Some(Bound::Op(op));
        self.bind_attributes(shape, op)?;
        self.bind_types(shape, op)?;
        self.bind_operands(shape, op)
    }

    fn bind_attributes(&mut self, shape: &'a Shape, op: Op) -> Outcome {
        for &(name, slot) in &shape.attributes {
            let miss = |problem| Miss::Attribute(op.name(), name, problem);
            let found = op.attribute_named(name).ok_or_else(|| miss("is missing"))?;
            if !self.unify(slot, Bound::Attribute(found)) {
                return Err(miss("differs"));
            }
            if let Variable::Attribute { ty: Some(ty) } = self.pattern.variables[slot]
                && !found.ty().is_some_and(|it| self.unify(ty, Bound::Type(it)))
            {
                return Err(miss("has another type"));
            }
        }
        Ok(())
    }

    fn bind_types(&mut self, shape: &'a Shape, op: Op) -> Outcome {
        let miss = |problem| Miss::Part(op.name(), problem);
        let spans = self.spans(&shape.types, op.result_count(), op, "resultSegmentSizes");
        let spans = spans.ok_or_else(|| miss("has another number of results"))?;
        let ty = |index| op.result(index).expect("a span is within the count").ty();
        for (&slot, span) in shape.types.iter().zip(spans) {
            let found = match self.pattern.is_range(slot) {
                true => Bound::Types(span.map(ty).collect()),
                false => Bound::Type(ty(span.start)),
            };
            if !self.unify(slot, found) {
                return Err(miss("has a result of another type"));
            }
        }
        Ok(())
    }

    fn bind_operands(&mut self, shape: &'a Shape, op: Op) -> Outcome {
        let mut values = SmallVec::<[_; 4]>::new();
        op.operands().for_each(|it| values.push(it));
        let spans = self.spans(&shape.operands, values.len(), op, "operandSegmentSizes");
        let spans = spans.ok_or_else(|| Miss::Part(op.name(), "has another number of operands"))?;
        for (&slot, span) in shape.operands.iter().zip(spans) {
            let miss = |maker| Miss::Operand(op.name(), span.start, maker);
            let values = &values[span.clone()];
            let is_range = self.pattern.is_range(slot);
            let found = match is_range {
                true => Bound::Values(values.to_vec()),
                false => Bound::Value(values[0]),
            };
            let types = || match is_range {
                true => Bound::Types(values.iter().map(|it| it.ty()).collect()),
                false => Bound::Type(values[0].ty()),
            };
            let owner = self.pattern.owner(slot);
            if owner != slot {
                let wanted = self.pattern.shape(owner).name;
                match values.first().map(|it| it.definition()) {
                    Some(Definition::Result(maker, _))
                        if wanted.is_none_or(|it| it == maker.name()) =>
                    {
                        self.bind_op(owner, maker)?;
                    }
                    _ => return Err(miss(wanted)),
                }
                if self.get(slot).as_ref() != Some(&found) {
                    return Err(miss(None));
                }
            }
            if !self.unify(slot, found) {
                return Err(miss(None));
            }
            if let Variable::Operand { ty: Some(ty), .. } = self.pattern.variables[slot]
                && !self.unify(ty, types())
            {
                return Err(Miss::Part(op.name(), "has an operand of another type"));
            }
        }
        Ok(())
    }

    /// Deals `count` operands or results out to the variables, by the op's `sizes` if it has one
    /// for each, and otherwise with one range taking the rest.
    #[inline(always)]
    fn spans(
        &self,
        slots: &'a [Slot],
        count: usize,
        op: Op,
        sizes: &str,
    ) -> Option<impl Iterator<Item = Range<usize>> + use<'a>> {
        let pattern = self.pattern;
        let ranges = slots.iter().filter(|&&it| pattern.is_range(it)).count();
        let rest = count.checked_sub(slots.len() - ranges)?;
        let sizes = (ranges > 0).then(|| op.attribute(sizes)?.as_sizes());
        let sizes = sizes.flatten().filter(|it| it.len() == slots.len());
        let fits = match sizes {
            Some(sizes) => {
                let suits = |(&slot, &size)| size == 1 || (size >= 0 && pattern.is_range(slot));
                let total: i64 = sizes.iter().map(|&it| i64::from(it)).sum();
                slots.iter().zip(sizes).all(suits) && total == count as i64
            }
            None => ranges == 1 || (ranges == 0 && rest == 0),
        };
        let mut end = 0;
        let span = move |(index, &slot): (usize, &Slot)| {
            let start = end;
            end += match sizes {
                Some(sizes) => sizes[index] as usize,
                None if ranges > 0 && pattern.is_range(slot) => rest,
                None => 1,
            };
            start..end
        };
        fits.then(|| slots.iter().enumerate().map(span))
    }
}

/// Without segment sizes, a group is all the results from its index on.
fn result_group(op: Op, group: Option<usize>) -> Option<Vec<Value>> {
    let sizes = op
        .attribute("resultSegmentSizes")
        .and_then(|it| it.as_sizes());
    let (start, size) = match group.zip(sizes) {
        Some((group, sizes)) => {
            let size = *sizes.get(group)? as usize;
            (
                sizes[..group].iter().map(|&it| it.max(0) as usize).sum(),
                size,
            )
        }
        None => (group.unwrap_or(0), usize::MAX),
    };
    Some(op.results().skip(start).take(size).collect())
}
