//! The parts of an op, type or attribute, by their declared names.

use super::element::parameters_of;
use super::schema::{Count, Slot};
use super::{ElementModel, OpModel, Subject, listing};
use crate::{Attribute, Block, Error, Op, Region, Result, Type, Value};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Part {
    Value(Value),
    Type(Type),
    Attribute(Attribute),
    Region(Region),
    Block(Block),
}

#[derive(Clone, PartialEq, Debug)]
pub enum Field {
    One(Option<Part>),
    Many(Vec<Part>),
}

pub struct Fields {
    /// Such as `toy.add` or `!toy.pair`.
    pub owner: String,
    pub entries: Vec<(&'static str, Field)>,
}

impl Fields {
    pub fn of_op(op: Op) -> Result<Self> {
        let name = op.name();
        let model = name.model().ok_or_else(|| not_declared(name))?;
        let entries = op_fields(model, op)
            .map_err(|problem| Error::invalid(format!("'{name}' op {problem}")))?;
        let owner = name.to_string();
        Ok(Self { owner, entries })
    }

    pub fn of_element(subject: Subject) -> Result<Self> {
        let model = ElementModel::of(subject).ok_or_else(|| not_declared(subject))?;
        let part = |&value: &Attribute| value.as_type().map_or(Part::Attribute(value), Part::Type);
        let parameters = parameters_of(subject);
        let names = model.parameters.iter().map(|it| it.name.as_str());
        Ok(Self {
            owner: model.element.to_string(),
            entries: names
                .zip(parameters.iter().map(|it| Field::One(Some(part(it)))))
                .collect(),
        })
    }

    pub fn take(self, name: &str) -> Result<Field> {
        let known = || listing(self.entries.iter().map(|entry| entry.0));
        let missing = || {
            format!(
                "'{}' has no part named '{name}'; it has {}",
                self.owner,
                known()
            )
        };
        let found = self.entries.iter().find(|entry| entry.0 == name);
        found
            .map(|entry| entry.1.clone())
            .ok_or_else(|| Error::invalid(missing()))
    }
}

fn not_declared(what: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "'{what}' was not declared in Slang or IRDL, so its parts have no names"
    ))
}

type Entries = Vec<(&'static str, Field)>;

fn op_fields(model: &'static OpModel, op: Op) -> std::result::Result<Entries, String> {
    let (signature, shape) = (&model.signature, model.shape());
    let mut entries = Entries::new();
    let mut add_values = |slots: &'static [Slot], sizes: &[usize], values: Vec<Option<Value>>| {
        let mut values = values.into_iter();
        for (slot, &size) in slots.iter().zip(sizes) {
            let parts = values.by_ref().take(size).flatten().map(Part::Value);
            let many = matches!(slot.count, Count::Variadic | Count::Mixed);
            entries.push((&slot.name, field(parts, many)));
        }
    };
    let operands = (0..op.operand_count())
        .map(|index| op.operand(index))
        .collect();
    add_values(&shape.operands, &signature.operand_sizes(op)?, operands);
    add_values(
        &shape.results,
        &signature.result_sizes(op)?,
        op.results().map(Some).collect(),
    );

    for slot in &shape.attributes {
        entries.push((
            &slot.name,
            Field::One(op.attribute(&slot.name).map(Part::Attribute)),
        ));
    }
    for (index, slot) in shape.regions.iter().enumerate() {
        entries.push((&slot.name, Field::One(op.region(index).map(Part::Region))));
    }
    let mut successors = op.successors();
    for (slot, size) in shape.successors.iter().zip(signature.successor_sizes(op)?) {
        let blocks = successors.by_ref().take(size).map(Part::Block);
        entries.push((&slot.name, field(blocks, slot.variadic)));
    }
    Ok(entries)
}

fn field(parts: impl Iterator<Item = Part>, many: bool) -> Field {
    if many {
        Field::Many(parts.collect())
    } else {
        Field::One(parts.last())
    }
}
