//! What a format knows of an operation that has a schema.

use super::slot::{Arity, Slot};
use super::spelling::Spelling;

/// A constraint, as far as it bears on inferring types. Parts come earlier in the list.
#[derive(Clone, Debug)]
pub enum Constraint {
    /// It accepts one value.
    Exact,
    /// Its value can be built from all its parts, and taken apart again.
    Built(Vec<usize>),
    /// Its value is that of each part.
    Same(Vec<usize>),
    /// Its value gives those of its parts, but cannot be built from them.
    Holding(Vec<usize>),
    Other,
}

/// A group of operands or results.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub arity: Arity,
    /// Whether the types within the group may differ.
    pub is_mixed: bool,
    pub constraint: usize,
}

#[derive(Clone, Debug)]
pub struct AttributeField {
    pub name: String,
    pub is_optional: bool,
    pub is_unit: bool,
    /// Whether it is printed without what its constraint fixes.
    pub is_short: bool,
    pub spelling: Spelling,
    pub constraint: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Fields {
    pub constraints: Vec<Constraint>,
    pub operands: Vec<Field>,
    pub results: Vec<Field>,
    pub attributes: Vec<AttributeField>,
    pub regions: Vec<(String, Arity)>,
    pub successors: Vec<(String, Arity)>,
    /// Whether all operands and results have one type.
    pub has_one_type: bool,
    /// Whether the result has the type of the operation's value.
    pub is_constant: bool,
    /// Whether the results' types follow from the operands and attributes.
    pub computes_results: bool,
    pub has_implicit_terminator: bool,
    /// Whether the constraints rule out that an operand or a result is a function.
    pub lacks_functions: bool,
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
        let groups = self.typed().map(|(_, field)| &field.name);
        let attributes = self.attributes.iter().map(|field| &field.name);
        let others = self.regions.iter().chain(&self.successors);
        groups.chain(attributes).chain(others.map(|(name, _)| name))
    }

    /// The first group whose type neither is written nor follows from those that are.
    pub(super) fn first_untyped(&self, is_written: impl Fn(Slot) -> bool) -> Option<&Field> {
        let written = || self.typed().filter(|it| is_written(it.0)).map(|it| it.1);
        let certain = written().filter(|field| field.arity == Arity::Single);
        let required = self.attributes.iter().filter(|field| !field.is_optional);
        let sources = certain
            .map(|it| it.constraint)
            .chain(required.map(|it| it.constraint));
        let is_fixed = self.fixed_constraints(sources);
        let is_known = |field: &Field| is_fixed.get(field.constraint) == Some(&true);

        let mut singles = self.typed().filter(|(_, it)| it.arity == Arity::Single);
        let has_common_type = self.has_one_type && singles.any(|it| is_known(it.1));
        let mut unwritten = self.typed().filter(|it| !is_written(it.0));
        let untyped = unwritten.find(|(slot, field)| {
            let is_twin = |other: &Field| other.is_mixed && other.constraint == field.constraint;
            !(is_known(field)
                || has_common_type
                || ((self.is_constant || self.computes_results) && slot.is_result())
                || (field.is_mixed && written().any(is_twin)))
        });
        untyped.map(|(_, field)| field)
    }

    /// Which constraints have a known value, once those of `sources` do.
    fn fixed_constraints(&self, sources: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut is_fixed = vec![false; self.constraints.len()];
        let mut pending: Vec<_> = sources.collect();
        while let Some(id) = pending.pop() {
            if is_fixed
                .get_mut(id)
                .is_some_and(|it| !std::mem::replace(it, true))
                && let Constraint::Built(parts)
                | Constraint::Same(parts)
                | Constraint::Holding(parts) = &self.constraints[id]
            {
                pending.extend(parts);
            }
        }
        for (id, constraint) in self.constraints.iter().enumerate() {
            let is_known = |part: &usize| is_fixed.get(*part) == Some(&true);
            is_fixed[id] |= match constraint {
                Constraint::Exact => true,
                Constraint::Built(parts) => parts.iter().all(is_known),
                Constraint::Same(parts) => parts.iter().any(is_known),
                Constraint::Holding(_) | Constraint::Other => false,
            };
        }
        is_fixed
    }
}
