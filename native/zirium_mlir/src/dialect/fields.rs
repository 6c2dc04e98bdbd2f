//! The parts of an op, type or attribute, by their declared names.

use super::element::parameters_of;
use super::schema::{Count, Slot};
use super::{ElementModel, Notation, OpModel, Subject, listing};
use crate::{Attribute, Block, Error, Op, Region, Result, Type, Value};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Part {
    Value(Value),
    Type(Type),
    Attribute(Attribute),
    /// An attribute that Elixir reads as a bare value.
    Plain(Attribute),
    /// The name that stands for the operand at this position, while a directive prints it.
    Operand(usize),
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

impl Part {
    pub(super) fn attribute(value: Attribute, notation: &Notation) -> Self {
        if notation.is_plain {
            Self::Plain(value)
        } else {
            Self::Attribute(value)
        }
    }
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
        let parameters = model.shape.parameters.iter().enumerate();
        let entries = parameters.map(|(index, slot)| {
            (
                slot.name.as_str(),
                Field::One(model.parameter(subject, index)),
            )
        });
        Ok(Self {
            owner: model.element.to_string(),
            entries: entries.collect(),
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

impl ElementModel {
    pub(super) fn parameter(&self, instance: Subject, index: usize) -> Option<Part> {
        let (slot, value) = (
            &self.shape.parameters[index],
            parameters_of(instance)[index],
        );
        match value.as_type() {
            _ if self.element.cases.is_some() => Some(Part::Plain(instance.into_attribute())),
            _ if slot.optional && slot.default.is_none() && value.is_unit() => None,
            Some(ty) => Some(Part::Type(ty)),
            None => Some(Part::attribute(value, &self.notations[index])),
        }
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

    for (slot, notation) in model.attributes() {
        let part = op
            .attribute(&slot.name)
            .map(|it| Part::attribute(it, notation));
        entries.push((&slot.name, Field::One(part)));
    }
    let mut regions = op.regions();
    for (slot, size) in shape.regions.iter().zip(signature.region_sizes(op)?) {
        let parts = regions.by_ref().take(size).map(Part::Region);
        entries.push((&slot.name, field(parts, slot.variadic)));
    }
    let mut successors = op.successors();
    for (slot, size) in shape.successors.iter().zip(signature.successor_sizes(op)?) {
        let blocks = successors.by_ref().take(size).map(Part::Block);
        entries.push((&slot.name, field(blocks, slot.variadic)));
    }
    Ok(entries)
}

pub(super) fn field(parts: impl Iterator<Item = Part>, many: bool) -> Field {
    if many {
        Field::Many(parts.collect())
    } else {
        Field::One(parts.last())
    }
}
