//! What a pattern does once its structure has matched. All that can decline comes before any change.

use super::expression::Datum;
use super::matching::{Bindings, Outcome};
use super::{Bound, Calculation, Declared, Miss, Purpose, Removal, Shape, Slot, Variable};
use crate::edit::{Editor, Point};
use crate::ir::OpState;
use crate::{Location, NamedAttribute, Node, Op, Region, Result, Type, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

type Few<T> = SmallVec<[T; 4]>;

/// How the rewrite sees what was matched.
pub(crate) trait Setting {
    /// What is to become of a region's argument types.
    type RegionPlan;

    /// The op that the driver was called on, if a pattern could reach it or what is around it.
    fn boundary(&self) -> Option<Op>;
    /// `None` unless it becomes exactly one.
    fn ty(&self, matched: Type) -> Option<Type>;
    /// Whether `add_values` can give what stands for it: one value, or any number in a range.
    fn admits(&self, matched: Value, in_range: bool) -> bool;
    fn add_values(&self, matched: Value, values: &mut Few<Value>);
    /// Fails with the type of an argument that does not convert.
    fn plan_region(&self, matched: Region) -> std::result::Result<Self::RegionPlan, Type>;
    /// `region` has taken the blocks that the plan was made for.
    fn carry_out(&self, plan: Self::RegionPlan, region: Region, editor: &mut Editor) -> Result<()>;
}

pub(crate) struct Unconverted(pub Option<Op>);

impl Setting for Unconverted {
    type RegionPlan = ();

    fn boundary(&self) -> Option<Op> {
        self.0
    }

    fn ty(&self, matched: Type) -> Option<Type> {
        Some(matched)
    }

    fn admits(&self, _: Value, _: bool) -> bool {
        true
    }

    fn add_values(&self, matched: Value, values: &mut Few<Value>) {
        values.push(matched);
    }

    fn plan_region(&self, _: Region) -> std::result::Result<(), Type> {
        Ok(())
    }

    fn carry_out(&self, (): (), _: Region, _: &mut Editor) -> Result<()> {
        Ok(())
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
        let gifts = bindings.plan_gifts(setting)?;
        let location = bindings.location(root);
        for slot in self.rewrite..self.variables.len() {
            if let Variable::Op(shape) = &self.variables[slot] {
                let gift = gifts.iter().find(|it| it.taker == slot);
                let regions = gift.map_or(0, |it| it.plans.len());
                let op = bindings.create((slot, shape), regions, location, setting)?;
                let inserted = Point::before(root).and_then(|point| editor.insert_op(op, point));
                inserted.inspect_err(|_| Node::free_all(&[op.into()]))?;
                bindings.slots[slot] = Some(Bound::Op(op));
            }
        }
        for gift in gifts {
            let taker = bindings.op(gift.taker).expect("it was just made");
            editor.move_regions(gift.donor, taker)?;
            for (plan, region) in gift.plans.into_iter().zip(taker.regions()) {
                setting.carry_out(plan, region, editor)?;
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
        used.extend(self.removals.iter().flat_map(Removal::replacements));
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
                let mut types = Few::new();
                self.add_types(ty.as_slice(), setting, &mut types)?;
                let ty = types.first().copied();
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
            let mut refused = None;
            let is_values = self.each_value(slot, |value| {
                refused = refused.or_else(|| (!setting.admits(value, in_range)).then_some(value));
            });
            if let Some(value) = refused {
                return Err(not_one_to_one(value.ty()));
            } else if !is_values {
                self.add_types(&[slot], setting, &mut Few::new())?;
            }
        }
        Ok(())
    }

    /// Two parts of a pattern may match one op, which must not be removed twice or used afterwards.
    fn check_removals(&self, editor: &Editor, setting: &impl Setting) -> Outcome {
        let mut removed = SmallVec::<[Op; 4]>::new();
        for removal in &self.pattern.removals {
            let Some(op) = self.op(removal.op()) else {
                continue;
            };
            let mut kept = Few::new();
            for &slot in removal.replacements() {
                self.each_value(slot, |value| kept.push(value));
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
            let allowed = editor.check_may_give_way(op, &kept, self.pattern.is_donor(removal.op()));
            allowed.map_err(|error| Miss::Said(error.to_string()))?;
            removed.push(op);
        }
        Ok(())
    }

    /// That of all the ops that matched.
    fn location(&self, root: Op) -> Location {
        let matched = self
            .pattern
            .matched_ops
            .iter()
            .rev()
            .filter_map(|&slot| self.op(slot));
        let mut others = matched.filter(|&op| op != root).peekable();
        if others.peek().is_none() {
            return root.location();
        }
        let ops = [root].into_iter().chain(others);
        Location::fused(root.context(), &Vec::from_iter(ops.map(Op::location)), None)
    }

    /// Adds the types as the rewrite sees them. False if a variable stands for none.
    fn add_types(
        &self,
        slots: &[Slot],
        setting: &impl Setting,
        all: &mut Few<Type>,
    ) -> Outcome<bool> {
        for &slot in slots {
            let (bound, variable) = (&self.slots[slot], &self.pattern.variables[slot]);
            let types = match (bound, variable) {
                (Some(Bound::Type(ty)), _) | (None, Variable::Constant(Bound::Type(ty))) => {
                    std::slice::from_ref(ty)
                }
                (Some(Bound::Types(types)), _)
                | (None, Variable::Constant(Bound::Types(types))) => types,
                (
                    _,
                    Variable::Range {
                        parts,
                        of_types: true,
                    },
                ) if self.add_types(parts, setting, all)? => continue,
                _ => return Ok(false),
            };
            let converts = bound.is_some() && self.pattern.is_matched(slot);
            for &ty in types {
                match converts {
                    true => all.push(setting.ty(ty).ok_or_else(|| not_one_to_one(ty))?),
                    false => all.push(ty),
                }
            }
        }
        Ok(true)
    }

    /// Adds the values as the rewrite sees them.
    fn add_values(&self, slots: &[Slot], setting: &impl Setting, all: &mut Few<Value>) -> Outcome {
        for &slot in slots {
            if let Variable::Range { parts, .. } = &self.pattern.variables[slot] {
                self.add_values(parts, setting, all)?;
                continue;
            }
            let is_matched = self.pattern.is_matched(slot);
            let is_known = self.each_value(slot, |value| match is_matched {
                true => setting.add_values(value, all),
                false => all.push(value),
            });
            if !is_known {
                return Err(Miss::Broke("it uses a result that its op lacks".into()));
            }
        }
        Ok(())
    }

    /// Makes the op with so many empty regions.
    fn create(
        &self,
        (slot, shape): (Slot, &Shape),
        regions: usize,
        location: Location,
        setting: &impl Setting,
    ) -> Outcome<Op> {
        let name = shape
            .name
            .expect("PDL's verifier asks for the name of a new op");
        let mut attributes = Few::new();
        for &(name, slot) in &shape.attributes {
            let Some(Bound::Attribute(value)) = self.get(slot) else {
                return Err(Miss::Broke(
                    "it uses an attribute that it never matched".into(),
                ));
            };
            attributes.push(NamedAttribute { name, value });
        }
        let mut types = Few::new();
        let mut has_types = self.add_types(&shape.types, setting, &mut types)?;
        if shape.types.is_empty() || !has_types {
            // Inference would look in the regions, which are still empty.
            let infers = name.infers_result_types() && regions == 0;
            has_types = match self.replaced_by(slot) {
                _ if infers => false,
                Some(old) => {
                    types = old.results().map_while(|it| setting.ty(it.ty())).collect();
                    types.len() == old.result_count()
                }
                None => has_types && !self.has_used_results(slot),
            };
        }
        let mut operands = Few::new();
        self.add_values(&shape.operands, setting, &mut operands)?;
        let state = OpState {
            operands: &operands,
            results: has_types.then_some(&types),
            attributes: &attributes,
            ..OpState::new(name, location)
        };
        Ok(state.create_with_empty_regions(regions)?)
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
        let (removals, mut values, mut ends) = (&self.pattern.removals, Few::new(), Few::new());
        for removal in removals {
            self.add_values(removal.replacements(), setting, &mut values)?;
            ends.push(values.len());
        }
        let op_of = |removal: &Removal| self.op(removal.op()).expect("every op is known by now");
        let mut start = 0;
        for (index, (removal, &end)) in removals.iter().zip(&ends).enumerate() {
            let op = op_of(removal);
            let later_ops = removals[index + 1..].iter().map(|it| Node::Op(op_of(it)));
            let mut later = later_ops.chain(values[end..].iter().map(|&it| Node::Value(it)));
            if later.any(|it| Node::Op(op).contains(it)) {
                return Err(Miss::Broke(format!(
                    "it needs '{}' after that has gone",
                    op.name()
                )));
            }
            match removal {
                Removal::Replace(..) => {
                    editor.replace_op_retyping(op, &values[start..end], |_| {})?
                }
                Removal::Erase(_) => editor.erase_op(op, |_| {})?,
            }
            start = end;
        }
        Ok(())
    }
}

fn not_one_to_one(ty: Type) -> Miss {
    Miss::Said(format!("{ty} does not convert to exactly one type"))
}
