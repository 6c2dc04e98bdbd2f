//! From `pdl.pattern` ops to patterns.

use super::expression::Expression;
use super::{Bound, Calculation, Declared, Functions, Purpose, Removal, Shape, Slot, Variable};
use crate::builtin::AttributeForm;
use crate::{Op, Result, Value, ensure, refuse};
use rustc_hash::FxHashMap;

/// A native function whose meaning is in the attributes of the op that calls it.
const CALCULATE: &str = "zirium.calculate";
/// A native function of a new op, and of the matched op whose regions it takes.
const TAKE_REGIONS: &str = "zirium.take_regions";

#[derive(Default)]
struct Reader {
    slots: FxHashMap<Value, Slot>,
    variables: Vec<Variable>,
    calculations: Vec<Calculation>,
    removals: Vec<Removal>,
    /// Where the variables of the rewrite start, once it has begun.
    rewrite: Option<Slot>,
}

impl Declared {
    /// The patterns in a module that has verified. They do not refer to it.
    pub fn read_all(module: Op, functions: Option<Functions>) -> Result<Vec<Self>> {
        ensure!(module.is_module(), "PDL patterns must be in a module");
        let read = |pattern| Self::read(pattern, functions.clone());
        module.children().map(read).collect()
    }

    fn read(pattern: Op, functions: Option<Functions>) -> Result<Self> {
        let kind = pattern.name();
        let last = pattern.children().last();
        let Some(rewrite) = last.filter(|_| kind.text() == "pdl.pattern") else {
            refuse!("'{kind}' is not a PDL pattern");
        };
        ensure!(
            rewrite.attribute("name").is_none(),
            "'pdl.rewrite' calls a C++ function, and none is registered"
        );
        let mut reader = Reader::default();
        for op in pattern.children().filter(|&op| op != rewrite) {
            reader.read(op)?;
        }
        let last_op = || {
            reader
                .variables
                .iter()
                .rposition(|it| matches!(it, Variable::Op(_)))
        };
        let root = reader.operands(rewrite).first().copied().or_else(last_op);
        let first_of_rewrite = *reader.rewrite.insert(reader.variables.len());
        rewrite.children().try_for_each(|op| reader.read(op))?;

        let is_op = |&slot: &Slot| matches!(reader.variables[slot], Variable::Op(_));
        let mut declared = Self {
            matched_ops: (0..first_of_rewrite).filter(is_op).collect(),
            name: kind.identifier(),
            benefit: number(pattern, "benefit").unwrap_or(1) as u32,
            variables: reader.variables,
            root: root.expect("a pattern that verifies has an op"),
            rewrite: first_of_rewrite,
            inputs: Vec::new(),
            calculations: reader.calculations,
            removals: reader.removals,
            functions,
        };
        let symbol = pattern.symbol_name().and_then(|it| it.as_string());
        let given = symbol.or_else(|| Some(pattern.location().as_named()?.0.bytes()));
        let root = declared.root_name().map_or("any op".into(), |it| it.text());
        let described = format!("PDL pattern for {root}");
        declared.name = (pattern.context()).identifier(given.unwrap_or(described.as_bytes()));
        declared.check_removals()?;
        declared.check_donors()?;
        declared.inputs = declared.find_inputs();
        Ok(declared)
    }

    fn check_removals(&self) -> Result<()> {
        let mut removed = Vec::new();
        for removal in &self.removals {
            let (op, replacements) = (removal.op(), removal.replacements());
            if let Removal::Replace(..) = removal {
                self.check_count(op, replacements)?;
            }
            let mut used = replacements.iter().chain([&op]).map(|&it| self.owner(it));
            ensure!(
                !used.any(|it| removed.contains(&it)),
                "a PDL pattern uses an op that it has already replaced or erased"
            );
            removed.push(op);
        }
        Ok(())
    }

    /// The op whose results these are, or else the variable itself.
    pub(super) fn owner(&self, slot: Slot) -> Slot {
        match self.variables[slot] {
            Variable::Result { op, .. } | Variable::Results { op, .. } => op,
            _ => slot,
        }
    }

    /// A range, or inferred types, leave a count open until the pattern matches.
    fn check_count(&self, op: Slot, replacements: &[Slot]) -> Result<()> {
        let count = |slot: Slot| match &self.variables[slot] {
            Variable::Op(Shape { types, .. }) => {
                let is_inferred = slot >= self.rewrite && types.is_empty();
                (!is_inferred && !types.iter().any(|&it| self.is_range(it))).then_some(types.len())
            }
            _ => (!self.is_range(slot)).then_some(1),
        };
        let given: Option<usize> = replacements.iter().map(|&it| count(it)).sum();
        if let Some((expected, given)) = count(op).zip(given) {
            ensure!(
                expected == given,
                "a PDL pattern replaces {expected} results with {given} values"
            );
        }
        Ok(())
    }
}

impl Reader {
    fn operands(&self, op: Op) -> Vec<Slot> {
        op.operands().map(|it| self.slots[&it]).collect()
    }

    fn read(&mut self, op: Op) -> Result<()> {
        let (kind, operands) = (op.name().text(), self.operands(op));
        let first = operands.first().copied();
        let result = op
            .result(0)
            .map(|it| it.ty().to_string())
            .unwrap_or_default();
        let is_range = result.starts_with("!pdl.range");
        let variable = match &*kind {
            "pdl.operand" | "pdl.operands" => Variable::Operand {
                ty: first,
                is_range,
            },
            "pdl.type" | "pdl.types" => {
                constant_types(op).map_or(Variable::Type { is_range }, Variable::Constant)
            }
            "pdl.attribute" => match op.attribute("value") {
                Some(value) => Variable::Constant(Bound::Attribute(value)),
                None => Variable::Attribute { ty: first },
            },
            "pdl.operation" => Variable::Op(self.shape(op, &operands)?),
            "pdl.result" => Variable::Result {
                op: operands[0],
                index: number(op, "index").unwrap_or(usize::MAX),
            },
            "pdl.results" => Variable::Results {
                op: operands[0],
                group: number(op, "index"),
                is_range,
            },
            "pdl.range" => Variable::Range {
                parts: operands,
                of_types: result.contains("type"),
            },
            "pdl.erase" => return self.remove(Removal::Erase(operands[0])),
            "pdl.replace" => {
                return self.remove(Removal::Replace(operands[0], operands[1..].to_vec()));
            }
            "pdl.apply_native_rewrite" if text(op, "name").is_some_and(|it| it == TAKE_REGIONS) => {
                return self.take_regions(op, &operands);
            }
            "pdl.apply_native_constraint" | "pdl.apply_native_rewrite" => {
                self.calculation(op, &operands, &result)?;
                Variable::Computed
            }
            _ => refuse!("'{kind}' cannot be part of a PDL pattern"),
        };
        if let Some(result) = op.result(0) {
            self.slots.insert(result, self.variables.len());
            self.variables.push(variable);
        }
        Ok(())
    }

    fn remove(&mut self, removal: Removal) -> Result<()> {
        self.removals.push(removal);
        Ok(())
    }

    fn take_regions(&mut self, call: Op, operands: &[Slot]) -> Result<()> {
        if let &[taker, donor] = operands
            && call.result_count() == 0
            && self.is_created(taker)
            && !self.is_created(donor)
            && matches!(self.variables[donor], Variable::Op(_))
            && let Variable::Op(shape) = &mut self.variables[taker]
            && shape.regions_of.replace(donor).is_none()
        {
            return Ok(());
        }
        refuse!("a new op can take the regions of one op, which the pattern has matched")
    }

    fn shape(&self, op: Op, slots: &[Slot]) -> Result<Shape> {
        let context = op.context();
        let sizes = op
            .attribute("operandSegmentSizes")
            .and_then(|it| it.as_sizes());
        let (operands, rest) = slots.split_at(sizes.map_or(0, |it| it[0] as usize));
        let names = op
            .attribute("attributeValueNames")
            .and_then(|it| it.as_array());
        let names = names
            .unwrap_or_default()
            .iter()
            .filter_map(|it| it.as_string());
        let attributes: Vec<_> = (names.map(|it| context.identifier(it)))
            .zip(rest.iter().copied())
            .collect();
        Ok(Shape {
            name: text(op, "opName")
                .map(|it| context.op_name(&it))
                .transpose()?,
            operands: operands.to_vec(),
            types: rest[attributes.len()..].to_vec(),
            attributes,
            regions_of: None,
        })
    }

    /// Its `expression` refers to its operands by position, and so does its `type`, if it has one.
    fn calculation(&mut self, op: Op, operands: &[Slot], result: &str) -> Result<()> {
        let is_ours = text(op, "name").is_some_and(|it| it == CALCULATE);
        let Some(tree) = op.attribute("expression").filter(|_| is_ours) else {
            refuse!(
                "'{}' calls a C++ function, and none is registered",
                op.name()
            );
        };
        let text = text(op, "text").unwrap_or_default();
        ensure!(
            !operands.iter().any(|&it| self.is_created(it)),
            "`{text}` uses what the rewrite creates, and is worked out before that"
        );
        let into = self.variables.len();
        let ty = number(op, "type").and_then(|it| operands.get(it).copied());
        let purpose = match (op.result_count(), result) {
            (0, _) => Purpose::Guard,
            (1, "!pdl.type") => Purpose::Type(into),
            (1, "!pdl.attribute") => Purpose::Attribute { into, ty },
            _ => refuse!("`{text}` must give one attribute or one type"),
        };
        self.calculations.push(Calculation {
            expression: Expression::read(tree, operands)?,
            text,
            purpose,
        });
        Ok(())
    }

    fn is_created(&self, slot: Slot) -> bool {
        match &self.variables[slot] {
            Variable::Op(_) => self.rewrite.is_some_and(|first| slot >= first),
            Variable::Result { op, .. } | Variable::Results { op, .. } => self.is_created(*op),
            Variable::Range { parts, .. } => parts.iter().any(|&it| self.is_created(it)),
            _ => false,
        }
    }
}

fn constant_types(op: Op) -> Option<Bound> {
    let one = || op.attribute("constantType")?.as_type().map(Bound::Type);
    let many = || {
        let types = op.attribute("constantTypes")?.as_array()?.iter();
        Some(Bound::Types(types.filter_map(|it| it.as_type()).collect()))
    };
    one().or_else(many)
}

fn text(op: Op, name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(op.attribute(name)?.as_string()?).into_owned())
}

fn number(op: Op, name: &str) -> Option<usize> {
    match AttributeForm::of(op.attribute(name)?) {
        AttributeForm::Integer(_, value) => value.try_into().ok(),
        _ => None,
    }
}
