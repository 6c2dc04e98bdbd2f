//! What a pattern does once its structure has matched. All that can decline comes before any change.

use super::expression::Datum;
use super::matching::{Bindings, Outcome};
use super::{Bound, Calculation, Declared, Miss, Purpose, Removal, Shape, Slot, Variable};
use crate::edit::{Editor, Point};
use crate::ir::OpState;
use crate::{Location, NamedAttribute, Node, Op, Type, Value};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

/// How the rewrite sees what was matched.
pub(crate) trait Setting {
    /// The op that the driver was called on, if a pattern could reach it or what is around it.
    fn boundary(&self) -> Option<Op>;
    /// `None` unless it becomes exactly one.
    fn ty(&self, matched: Type) -> Option<Type>;
    /// Whether `add_values` can give what stands for it: one value, or any number in a range.
    fn admits(&self, matched: Value, in_range: bool) -> bool;
    fn add_values(&self, matched: Value, values: &mut SmallVec<[Value; 4]>);
}

pub(crate) struct Unconverted(pub Option<Op>);

impl Setting for Unconverted {
    fn boundary(&self) -> Option<Op> {
        self.0
    }

    fn ty(&self, matched: Type) -> Option<Type> {
        Some(matched)
    }

    fn admits(&self, _: Value, _: bool) -> bool {
        true
    }

    fn add_values(&self, matched: Value, values: &mut SmallVec<[Value; 4]>) {
        values.push(matched);
    }
}

impl Declared {
    /// Only `Miss::Broke` may leave the IR changed.
    pub(crate) fn apply(&self, root: Op, editor: &mut Editor, setting: &impl Setting) -> Outcome {
        let mut bindings = Bindings::new(self);
        bindings.search(root, &|bindings| {
            let mut calculations = self.calculations.iter();
            calculations.try_for_each(|it| bindings.calculate(it, setting))?;
            bindings.check_conversions(setting)?;
            bindings.check_removals(editor, setting)
        })?;
        let location = bindings.location(root);
        for slot in self.rewrite..self.variables.len() {
            if let Variable::Op(shape) = &self.variables[slot] {
                let op = bindings.create(slot, shape, location, setting)?;
                let inserted = Point::before(root).and_then(|point| editor.insert_op(op, point));
                inserted.inspect_err(|_| Node::free_all(&[op.into()]))?;
                bindings.slots[slot] = Some(Bound::Op(op));
            }
        }
        bindings.remove(editor, setting)
    }

    /// The values and types that the rewrite takes from the match, each once.
    pub(super) fn find_inputs(&self) -> Vec<Slot> {
        let mut used = Vec::new();
        for variable in &self.variables[self.rewrite..] {
            match variable {
                Variable::Op(shape) => used.extend(shape.operands.iter().chain(&shape.types)),
                Variable::Range { parts, .. } => used.extend(parts),
                _ => {}
            }
        }
        for removal in &self.removals {
            if let Removal::Replace(_, replacements) = removal {
                used.extend(replacements);
            }
        }
        let mut seen = FxHashSet::default();
        used.retain(|&slot| self.is_matched(slot) && seen.insert(slot));
        used
    }

    fn is_matched(&self, slot: Slot) -> bool {
        self.owner(slot) < self.rewrite && !matches!(self.variables[slot], Variable::Computed)
    }
}

impl Bindings<'_> {
    fn calculate(&mut self, calculation: &Calculation, setting: &impl Setting) -> Outcome {
        let text = &calculation.text;
        let explain = |miss| match miss {
            Miss::Said(problem) => Miss::Said(format!("`{text}` {problem}")),
            other => other,
        };
        let said = |problem: &str| explain(Miss::Said(problem.into()));
        let datum = calculation.expression.evaluate(self).map_err(explain)?;
        let (slot, computed) = match calculation.purpose {
            Purpose::Guard if datum.is_true() => return Ok(()),
            Purpose::Guard => return Err(said("is false")),
            Purpose::Type(into) => match datum.reduced() {
                Datum::Type(ty) => (into, Bound::Type(ty)),
                _ => return Err(said("is not a type")),
            },
            Purpose::Attribute { into, ty } => {
                let ty = ty.map(|slot| self.types(slot, setting)).transpose()?;
                let ty = ty.flatten().and_then(|it| it.first().copied());
                let context = self
                    .op(self.pattern.root)
                    .expect("the root has matched")
                    .context();
                let attribute = datum.into_attribute(ty, context).map_err(explain)?;
                (into, Bound::Attribute(attribute))
            }
        };
        match self.unify(slot, computed) {
            true => Ok(()),
            false => Err(said("differs from what was matched")),
        }
    }

    fn check_conversions(&self, setting: &impl Setting) -> Outcome {
        for &slot in &self.pattern.inputs {
            let in_range = self.pattern.is_range(slot);
            let Some(values) = self.values(slot) else {
                self.types(slot, setting)?;
                continue;
            };
            if let Some(value) = values.iter().find(|&&it| !setting.admits(it, in_range)) {
                return Err(not_one_to_one(value.ty()));
            }
        }
        Ok(())
    }

    /// Two parts of a pattern may match one op, which must not be removed twice or used afterwards.
    fn check_removals(&self, editor: &Editor, setting: &impl Setting) -> Outcome {
        let mut removed = SmallVec::<[Op; 4]>::new();
        for removal in &self.pattern.removals {
            let (slot, replacements) = match removal {
                Removal::Erase(op) => (*op, &[][..]),
                Removal::Replace(op, replacements) => (*op, &replacements[..]),
            };
            let Some(op) = self.op(slot) else { continue };
            let mut kept = SmallVec::<[_; 4]>::new();
            for values in replacements.iter().filter_map(|&it| self.values(it)) {
                kept.extend_from_slice(&values);
            }
            let mut used = kept.iter().filter_map(|it| it.defining_op()).chain([op]);
            if used.any(|it| {
                removed
                    .iter()
                    .any(|&gone| Node::Op(gone).contains(it.into()))
            }) {
                return Err(Miss::Part(op.name(), "would be needed after it has gone"));
            }
            let is_inside = |it: Op| it != op && Node::Op(it).contains(op.into());
            if !setting.boundary().is_none_or(is_inside) {
                return Err(Miss::Part(
                    op.name(),
                    "is not inside the op that is being converted",
                ));
            }
            let allowed = editor.check_may_give_way(op, &kept);
            allowed.map_err(|error| Miss::Said(error.to_string()))?;
            removed.push(op);
        }
        Ok(())
    }

    /// That of all the ops that matched.
    fn location(&self, root: Op) -> Location {
        let matched = (0..self.pattern.rewrite)
            .rev()
            .filter_map(|slot| self.op(slot));
        let mut others = matched.filter(|&op| op != root).peekable();
        if others.peek().is_none() {
            return root.location();
        }
        let ops = [root].into_iter().chain(others);
        Location::fused(root.context(), &Vec::from_iter(ops.map(Op::location)), None)
    }

    /// The types as the rewrite sees them. `None` if the variable stands for none.
    fn types(&self, slot: Slot, setting: &impl Setting) -> Outcome<Option<SmallVec<[Type; 4]>>> {
        let mut types = match (self.get(slot), &self.pattern.variables[slot]) {
            (Some(Bound::Type(ty)), _) => smallvec![ty],
            (Some(Bound::Types(types)), _) => SmallVec::from(types),
            (
                _,
                Variable::Range {
                    parts,
                    of_types: true,
                },
            ) => return self.all_types(parts, setting),
            _ => return Ok(None),
        };
        if self.slots[slot].is_some() && self.pattern.is_matched(slot) {
            for ty in &mut types {
                *ty = setting.ty(*ty).ok_or_else(|| not_one_to_one(*ty))?;
            }
        }
        Ok(Some(types))
    }

    fn all_types(
        &self,
        slots: &[Slot],
        setting: &impl Setting,
    ) -> Outcome<Option<SmallVec<[Type; 4]>>> {
        let mut all = SmallVec::new();
        for &slot in slots {
            match self.types(slot, setting)? {
                Some(types) => types.iter().for_each(|&it| all.push(it)),
                None => return Ok(None),
            }
        }
        Ok(Some(all))
    }

    /// The values as the rewrite sees them.
    fn all_values(&self, slots: &[Slot], setting: &impl Setting) -> Outcome<SmallVec<[Value; 4]>> {
        let mut all = SmallVec::new();
        for &slot in slots {
            match (self.values(slot), &self.pattern.variables[slot]) {
                (_, Variable::Range { parts, .. }) => all.extend(self.all_values(parts, setting)?),
                (Some(values), _) if self.pattern.is_matched(slot) => {
                    values
                        .iter()
                        .for_each(|&it| setting.add_values(it, &mut all));
                }
                (Some(values), _) => values.iter().for_each(|&it| all.push(it)),
                (None, _) => return Err(Miss::Broke("it uses a result that its op lacks".into())),
            }
        }
        Ok(all)
    }

    fn create(
        &self,
        slot: Slot,
        shape: &Shape,
        location: Location,
        setting: &impl Setting,
    ) -> Outcome<Op> {
        let name = shape
            .name
            .expect("PDL's verifier asks for the name of a new op");
        let attribute = |&(name, slot): &(_, Slot)| match self.get(slot) {
            Some(Bound::Attribute(value)) => Ok(NamedAttribute { name, value }),
            _ => Err(Miss::Broke(
                "it uses an attribute that it never matched".into(),
            )),
        };
        let attributes: SmallVec<[_; 4]> = shape
            .attributes
            .iter()
            .map(attribute)
            .collect::<Outcome<_>>()?;
        let mut results = self.all_types(&shape.types, setting)?;
        if shape.types.is_empty() || results.is_none() {
            results = match self.replaced_by(slot) {
                _ if name.infers_result_types() => None,
                Some(old) => old.results().map(|it| setting.ty(it.ty())).collect(),
                None => results.filter(|_| !self.has_used_results(slot)),
            };
        }
        let state = OpState {
            operands: &self.all_values(&shape.operands, setting)?,
            results: results.as_deref(),
            attributes: &attributes,
            ..OpState::new(name, location)
        };
        Ok(state.create()?)
    }

    /// The op whose place the new one takes.
    fn replaced_by(&self, new: Slot) -> Option<Op> {
        self.pattern
            .removals
            .iter()
            .find_map(|removal| match removal {
                Removal::Replace(old, with) if with[..] == [new] => self.op(*old),
                _ => None,
            })
    }

    fn has_used_results(&self, op: Slot) -> bool {
        let mut later = self.pattern.variables[op..].iter();
        later.any(|it| matches!(it, Variable::Result { op: owner, .. } if *owner == op))
    }

    fn remove(&self, editor: &mut Editor, setting: &impl Setting) -> Outcome {
        // Without rollback an op is freed at once, so nothing is looked up after the first has gone.
        let mut work = SmallVec::<[_; 2]>::new();
        for removal in &self.pattern.removals {
            work.push(match removal {
                Removal::Erase(op) => (*op, None),
                Removal::Replace(op, with) => (*op, Some(self.all_values(with, setting)?)),
            });
        }
        for index in 0..work.len() {
            let op = self.op(work[index].0).expect("every op is known by now");
            let mut later = work[index + 1..].iter().flat_map(|(slot, values)| {
                let values = values.iter().flatten().map(|&it| Node::Value(it));
                values.chain(self.op(*slot).map(Node::Op))
            });
            if later.any(|it| Node::Op(op).contains(it)) {
                return Err(Miss::Broke(format!(
                    "it needs '{}' after that has gone",
                    op.name()
                )));
            }
            match &work[index].1 {
                Some(values) => editor.replace_op_retyping(op, values, |_| {})?,
                None => editor.erase_op(op, |_| {})?,
            }
        }
        Ok(())
    }
}

fn not_one_to_one(ty: Type) -> Miss {
    Miss::Said(format!("{ty} does not convert to exactly one type"))
}
