//! What a format knows of an operation that has a schema.

use super::{Arity, Slot};

/// A group of operands, results or successors.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub arity: Arity,
    /// Each list names fields whose types together fix this one's. An empty list says that its
    /// constraint alone does.
    pub inferred_from: Vec<Vec<Slot>>,
}

#[derive(Clone, Debug)]
pub struct AttributeField {
    pub name: String,
    pub is_optional: bool,
    pub is_unit: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Fields {
    pub operands: Vec<Field>,
    pub results: Vec<Field>,
    pub attributes: Vec<AttributeField>,
    pub regions: Vec<String>,
    pub successors: Vec<Field>,
}

impl Fields {
    pub(super) fn field(&self, slot: Slot) -> Option<&Field> {
        match slot {
            Slot::Operand(index) => self.operands.get(index),
            Slot::Result(index) => self.results.get(index),
            _ => None,
        }
    }

    /// Every group of operands and results.
    pub(super) fn typed(&self) -> impl Iterator<Item = (Slot, &Field)> {
        let operands = (0..).map(Slot::Operand).zip(&self.operands);
        operands.chain((0..).map(Slot::Result).zip(&self.results))
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&AttributeField> {
        self.attributes.iter().find(|field| field.name == name)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        let groups = self.operands.iter().chain(&self.results);
        let groups = groups.chain(&self.successors).map(|field| &field.name);
        let attributes = self.attributes.iter().map(|field| &field.name);
        groups.chain(attributes).chain(&self.regions)
    }
}
