//! Restates a format that uses an operation's own names in the vocabulary of a registry, so that
//! tools without the dialect can read its text.

use super::compile::Vocabulary;
use super::element::{Element, Format, Style};
use super::fields::{Field, Fields};
use super::slot::{Arity, Slot};
use crate::text::join;

struct Translation<'a> {
    format: &'a Format,
    fields: &'a Fields,
}

impl Format {
    /// `None` if it needs more than a registry has: a region, a successor, an optional group, a
    /// directive, or a type or a spelling that only its constraints know.
    pub fn portable(&self, fields: &Fields) -> Option<String> {
        let translation = Translation {
            format: self,
            fields,
        };
        let elements = self
            .elements
            .iter()
            .filter(|it| !matches!(it, Element::Space(_)));
        let words = elements.map(|it| translation.element(it));
        let text = words.collect::<Option<Vec<_>>>()?.join(" ");
        let compiled = Self::compile(&text, Vocabulary::Registry, "callee").ok()?;
        let has_results = fields.results.is_empty() || compiled.writes_type_of(Slot::Results);
        let varying = fields.typed().filter(|(_, it)| it.arity != Arity::Single);
        let varying: Vec<_> = varying.map(|(slot, _)| slot.is_operand()).collect();
        // Several groups of varying size need their sizes in an attribute.
        (has_results && varying.windows(2).all(|pair| pair[0] != pair[1])).then_some(text)
    }
}

impl Translation<'_> {
    fn element(&self, element: &Element) -> Option<String> {
        let fields = self.fields;
        Some(match element {
            Element::Literal(token) => format!("`{token}`"),
            Element::Operands(slot, _) => self.target(*slot)?,
            Element::Dictionary { keyword: false } => "attr-dict".to_owned(),
            Element::Attribute(index) => {
                let (attribute, capture) = (
                    &self.format.attributes[*index],
                    self.target(Slot::Attribute(*index))?,
                );
                let gives_type = fields.is_constant
                    && !attribute.is_bound
                    && !self.format.writes_type_of(Slot::Results);
                if gives_type && (attribute.name == "value" || fields.attributes.len() == 1) {
                    format!("{capture} `:` type({capture}, $result)")
                } else {
                    capture
                }
            }
            Element::Type(slots) => self.shared_type(slots)?,
            Element::Types(slot, _) if self.is_every_operand(*slot) => {
                "types($operands)".to_owned()
            }
            Element::FunctionType(inputs, results)
                if self.is_every_operand(*inputs)
                    && (*results == Slot::Results || fields.results.len() == 1) =>
            {
                match fields.operands[..] {
                    [] => "`(` `)` `->` type($results)".to_owned(),
                    _ => "`(` types($operands) `)` `->` type($results)".to_owned(),
                }
            }
            _ => return None,
        })
    }

    fn is_every_operand(&self, slot: Slot) -> bool {
        slot == Slot::Operands || (slot.is_operand() && self.fields.operands.len() == 1)
    }

    fn target(&self, slot: Slot) -> Option<String> {
        let is_single = self
            .fields
            .field(slot)
            .is_some_and(|it| it.arity == Arity::Single);
        Some(match slot {
            Slot::Operand(index) if is_single => format!("$operands[{index}]"),
            _ if self.is_every_operand(slot) => "$operands".to_owned(),
            Slot::Result(_) if self.fields.results.len() == 1 && is_single => "$result".to_owned(),
            Slot::Results => "$results".to_owned(),
            Slot::Attribute(index) => {
                let attribute = &self.format.attributes[index];
                match (attribute.style, attribute.name.as_str()) {
                    _ if attribute.is_short => return None,
                    (Style::Literal | Style::Callee, "callee") => "$callee".to_owned(),
                    (Style::Literal, name) => format!("$attr({name})"),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// The type also goes to the groups that the format leaves out because they must equal it.
    fn shared_type(&self, slots: &[Slot]) -> Option<String> {
        let fields = self.fields;
        let is_source = |(slot, _): &(Slot, &Field)| slots.iter().any(|it| it.overlaps(*slot));
        let is_twin = |(slot, field): &(Slot, &Field)| {
            let mut sources = fields.typed().filter(is_source).filter(|it| !it.1.is_mixed);
            !self.format.writes_type_of(*slot)
                && (sources.any(|it| fields.has_one_type || it.1.constraint == field.constraint)
                    || (fields.is_constant
                        && slots.iter().any(|it| matches!(it, Slot::Attribute(_)))))
        };
        let mut all = slots.to_vec();
        all.extend(fields.typed().filter(is_twin).map(|(slot, _)| slot));
        let results = all
            .iter()
            .filter(|slot| matches!(slot, Slot::Result(_)))
            .count();
        if results == fields.results.len()
            && self.target(Slot::Result(0)).is_none()
            && results < all.len()
        {
            all.retain(|slot| !slot.is_result());
            all.extend((results > 0).then_some(Slot::Results));
        }
        let targets: Option<Vec<_>> = all.into_iter().map(|slot| self.target(slot)).collect();
        Some(format!("type({})", join(targets?)))
    }
}
