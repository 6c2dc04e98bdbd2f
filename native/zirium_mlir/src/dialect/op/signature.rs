//! Checks an op against the constraints on its attributes, operands, results and regions.

use super::Verdict;
use super::segments::{self, Segments, Sizes};
use crate::dialect::constraint::{Matcher, Program, Subject};
use crate::dialect::schema::{Count, Id, OpShape, RegionSlot, Slot, SuccessorSlot, Trait};
use crate::dialect::{builtin, listing};
use crate::{Attribute, Block, Context, Identifier, Op, Region, Type, Value};
use smallvec::SmallVec;

pub type Types = SmallVec<[Type; 8]>;

pub struct Signature {
    pub shape: OpShape,
    pub program: Program,
    pub attribute_names: Vec<Identifier>,
    pub operands: Segments,
    pub results: Segments,
}

impl Signature {
    pub fn new(context: Context, shape: &OpShape, program: Program) -> Self {
        let names = shape.attributes.iter();
        Self {
            attribute_names: names
                .map(|it| builtin::identifier(context, &it.name))
                .collect(),
            operands: Segments::new(
                context,
                "operand",
                &shape.operands,
                shape.has(Trait::SameVariadicOperandSize),
            ),
            results: Segments::new(
                context,
                "result",
                &shape.results,
                shape.has(Trait::SameVariadicResultSize),
            ),
            shape: shape.clone(),
            program,
        }
    }

    /// The declared attributes, and those that hold segment sizes.
    pub fn inherent_names(&self) -> impl Iterator<Item = Identifier> + Clone {
        let sizes = self
            .operands
            .attribute
            .into_iter()
            .chain(self.results.attribute);
        self.attribute_names.iter().copied().chain(sizes)
    }

    pub fn operand_sizes(&self, op: Op) -> Result<Sizes, String> {
        self.operands.sizes(
            |name| op.attribute_named(name),
            &self.shape.operands,
            op.operand_count(),
        )
    }

    pub fn result_sizes(&self, op: Op) -> Result<Sizes, String> {
        self.results.sizes(
            |name| op.attribute_named(name),
            &self.shape.results,
            op.result_count(),
        )
    }

    pub fn successor_sizes(&self, op: Op) -> Result<Sizes, String> {
        let slots = self
            .shape
            .successors
            .iter()
            .map(|it| (&it.name, it.variadic));
        group_sizes("successors", slots, op.successor_count())
    }

    pub fn region_sizes(&self, op: Op) -> Result<Sizes, String> {
        let slots = self.shape.regions.iter().map(|it| (&it.name, it.variadic));
        group_sizes("regions", slots, op.region_count())
    }

    pub fn successor_slot(&self, op: Op, index: usize) -> Option<&SuccessorSlot> {
        let slots = &self.shape.successors;
        if slots.iter().all(|it| !it.variadic) {
            return slots
                .get(index)
                .filter(|_| slots.len() == op.successor_count());
        }
        each_slot(slots, self.successor_sizes(op).ok()?).nth(index)
    }

    /// One for each of the op's regions, or none if it has the wrong number.
    pub fn region_slots(&self, op: Op) -> impl Iterator<Item = &RegionSlot> {
        each_slot(
            &self.shape.regions,
            self.region_sizes(op).unwrap_or_default(),
        )
    }

    pub fn check(&self, op: Op) -> Verdict {
        self.check_with_operands(op, &types_of(op.operands()))
    }

    /// Judges the op as if its operands had these types.
    pub fn check_with_operands(&self, op: Op, operands: &[Type]) -> Verdict {
        let operand_sizes = self.operands.sizes(
            |name| op.attribute_named(name),
            &self.shape.operands,
            operands.len(),
        )?;
        let result_sizes = self.result_sizes(op)?;
        let mut check = self.start();
        check.attributes(|name| op.attribute_named(name))?;
        check.operands(&operand_sizes, operands)?;
        check.results(&result_sizes, &types_of(op.results()))?;
        check.regions(op)
    }

    pub fn start(&self) -> Check<'_> {
        Check {
            signature: self,
            matcher: self.program.matcher(),
        }
    }

    /// The first declared part that involves a constraint, and so the one that bound it.
    fn first_user(&self, id: Id) -> Option<(&'static str, &str)> {
        let shape = &self.shape;
        let attributes = shape
            .attributes
            .iter()
            .map(|it| ("attribute", &it.name, it.constraint));
        let operands = shape
            .operands
            .iter()
            .map(|it| ("operand", &it.name, it.constraint));
        let results = shape
            .results
            .iter()
            .map(|it| ("result", &it.name, it.constraint));
        let mut users = attributes.chain(operands).chain(results);
        let (noun, name, _) = users.find(|user| self.program.reaches(user.2, id))?;
        Some((noun, name))
    }
}

/// For named groups of which at most one is variadic.
fn group_sizes<'a>(
    noun: &str,
    slots: impl Iterator<Item = (&'a String, bool)> + Clone,
    total: usize,
) -> Result<Sizes, String> {
    let fixed = slots.clone().filter(|it| !it.1).count();
    let is_open = slots.clone().any(|it| it.1);
    if total < fixed || total > fixed && !is_open {
        let bound = if is_open { "at least" } else { "exactly" };
        let names = listing(slots.map(|it| it.0));
        return Err(format!(
            "expects {bound} {fixed} {noun} ({names}), but got {total}"
        ));
    }
    Ok(slots
        .map(|it| if it.1 { total - fixed } else { 1 })
        .collect())
}

fn each_slot<T>(slots: &[T], sizes: Sizes) -> impl Iterator<Item = &T> {
    (slots.iter().zip(sizes)).flat_map(|(slot, size)| std::iter::repeat_n(slot, size))
}

pub fn types_of(values: impl Iterator<Item = Value>) -> Types {
    values.map(Value::ty).collect()
}

/// One op's way through its signature.
pub struct Check<'a> {
    signature: &'a Signature,
    pub matcher: Matcher<'a>,
}

impl Check<'_> {
    pub fn attributes(&mut self, find: impl Fn(Identifier) -> Option<Attribute>) -> Verdict {
        let signature = self.signature;
        for (slot, &identifier) in signature
            .shape
            .attributes
            .iter()
            .zip(&signature.attribute_names)
        {
            let name = &slot.name;
            match find(identifier) {
                Some(value) if !self.matcher.accepts(slot.constraint, value.into()) => {
                    let problem = self.mismatch(name, slot.constraint, value.into());
                    return Err(format!("attribute '{name}': {problem}"));
                }
                None if !slot.optional => {
                    let expected = self.matcher.describe(slot.constraint);
                    return Err(format!(
                        "attribute '{name}' is expected but not provided; it takes {expected}"
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn operands(&mut self, sizes: &[usize], types: &[Type]) -> Verdict {
        self.values("operand", &self.signature.shape.operands, sizes, types)
    }

    pub fn results(&mut self, sizes: &[usize], types: &[Type]) -> Verdict {
        self.values("result", &self.signature.shape.results, sizes, types)
    }

    fn values(&mut self, noun: &str, slots: &[Slot], sizes: &[usize], types: &[Type]) -> Verdict {
        let mut start = 0;
        for (slot, &size) in slots.iter().zip(sizes) {
            let (name, id, group) = (&slot.name, slot.constraint, &types[start..start + size]);
            let refused = if slot.count == Count::Mixed {
                self.same_list(slot, group)
                    .map_err(|problem| format!("{noun}s '{name}': {problem}"))?;
                group
                    .iter()
                    .position(|&ty| !self.matcher.accepts_mixed(id, ty))
            } else {
                group
                    .iter()
                    .position(|&ty| !self.matcher.accepts(id, Subject::Type(ty)))
            };
            if let Some(offset) = refused {
                let problem = self.mismatch(name, id, Subject::Type(group[offset]));
                return Err(format!("{noun} #{} ('{name}'): {problem}", start + offset));
            }
            start += size;
        }
        Ok(())
    }

    fn same_list(&mut self, slot: &Slot, types: &[Type]) -> Verdict {
        match self.matcher.list(slot.constraint) {
            None => self
                .matcher
                .bind_list(slot.constraint, types.iter().copied()),
            Some(expected) if expected != types => {
                let (expected, found) = (tuple(expected), tuple(types));
                let reason = self.reason(&slot.name, slot.constraint);
                return Err(format!("expected {expected} but got {found}{reason}"));
            }
            Some(_) => {}
        }
        Ok(())
    }

    fn regions(&mut self, op: Op) -> Verdict {
        let slots = each_slot(
            &self.signature.shape.regions,
            self.signature.region_sizes(op)?,
        );
        for (index, (slot, region)) in slots.zip(op.regions()).enumerate() {
            self.region(slot, region)
                .map_err(|problem| format!("region #{index} ('{}') {problem}", slot.name))?;
        }
        Ok(())
    }

    fn region(&mut self, slot: &RegionSlot, region: Region) -> Verdict {
        if let Some(expected) = slot.blocks {
            let found = region.blocks().count();
            if found != expected {
                return Err(format!("expects {expected} block(s), but got {found}"));
            }
        }
        let Some(slots) = &slot.arguments else {
            return Ok(());
        };
        let types = types_of(region.first_block().into_iter().flat_map(Block::arguments));
        let sizes = segments::by_count("argument", slots, types.len())?;
        self.values("argument", slots, &sizes, &types)
    }

    #[cold]
    fn mismatch(&self, name: &str, id: Id, found: Subject) -> String {
        let reason = self
            .matcher
            .conflict()
            .map(|conflict| self.reason(name, conflict));
        let (expected, reason) = (self.matcher.describe(id), reason.unwrap_or_default());
        format!("expected {expected} but got '{found}'{reason}")
    }

    fn reason(&self, name: &str, conflict: Id) -> String {
        let is_variadic = |slot: &Slot| slot.name == name && slot.count == Count::Variadic;
        match self.signature.first_user(conflict) {
            Some((noun, other)) if other != name => {
                format!("; it must agree with {noun} '{other}'")
            }
            _ if self.signature.shape.value_slots().any(is_variadic) => {
                "; a variadic group has one type throughout, unless it is declared mixed".into()
            }
            _ => String::new(),
        }
    }
}

pub fn tuple(types: &[Type]) -> String {
    let types: Vec<_> = types.iter().map(Type::to_string).collect();
    format!("({})", types.join(", "))
}
